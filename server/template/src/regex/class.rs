//! Reads the parts of a pattern that match one character: escapes and classes.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};
use values::Result;

/// The POSIX classes, as pairs of first and last character.
const NAMED: &[(&str, &str)] = &[
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("ascii", "\0\x7f"),
    ("blank", "\t\t  "),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", DIGIT),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "\t\r  "),
    ("upper", "AZ"),
    ("word", WORD),
    ("xdigit", "09AFaf"),
];
const DIGIT: &str = "09";
const WORD: &str = "09AZ__az";
/// Unlike `[[:space:]]`, `\s` leaves out the vertical tab.
const SPACE: &str = "\t\n\x0c\r  ";
const FOUR_LETTER_SCRIPTS: &[&str] =
    &["ahom", "cham", "kawi", "lisu", "miao", "modi", "newa", "thai", "toto"];

/// The unread part of a pattern.
pub struct Reader<'p> {
    pub rest: &'p str,
    pub ignores_case: bool,
}

impl<'p> Reader<'p> {
    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Reads up to `end` and past it.
    pub fn until(&mut self, end: &str) -> Option<&'p str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    /// Reads a character, an escape or a class in brackets.
    pub fn class(&mut self) -> Result<ClassUnicode> {
        if self.eat("[") {
            return self.bracketed();
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(class);
        }
        let code = self.code_point()?;
        Ok(self.range(code, code))
    }

    /// Surrogates may be written, though no text holds one.
    pub fn range(&self, first: u32, last: u32) -> ClassUnicode {
        let first = char::from_u32(first).unwrap_or('\u{E000}');
        let last = char::from_u32(last).unwrap_or('\u{D7FF}');
        let range = (first <= last).then(|| ClassUnicodeRange::new(first, last));
        self.finish(ClassUnicode::new(range), false)
    }

    fn finish(&self, mut class: ClassUnicode, is_negated: bool) -> ClassUnicode {
        if self.ignores_case {
            class.case_fold_simple();
        }
        if is_negated { complement(&class) } else { class }
    }

    fn bracketed(&mut self) -> Result<ClassUnicode> {
        let is_negated = self.eat("^");
        // The first member may be a `]`.
        let mut class = self.member()?;
        while !self.eat("]") {
            class.union(&self.member()?);
        }
        Ok(if is_negated { complement(&class) } else { class })
    }

    fn member(&mut self) -> Result<ClassUnicode> {
        let named = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
        if let Some((name, rest)) = named {
            self.rest = rest;
            let (name, is_negated) = without_caret(name);
            let found = NAMED.iter().find(|(candidate, _)| *candidate == name);
            let (_, pairs) = found.ok_or_else(|| format!("there is no class `[:{name}:]`"))?;
            return Ok(self.finish(from_pairs(pairs), is_negated));
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(class);
        }
        let first = self.code_point()?;
        let is_range = !self.rest.starts_with("-]") && self.eat("-");
        let last = if is_range { self.code_point()? } else { first };
        if last < first {
            return Err("a range in `[...]` runs backwards".into());
        }
        Ok(self.range(first, last))
    }

    /// Reads `\d`, `\pL` or one of their kin, if that comes next.
    fn escaped_class(&mut self) -> Result<Option<ClassUnicode>> {
        let [b'\\', letter, ..] = *self.rest.as_bytes() else { return Ok(None) };
        let pairs = match letter.to_ascii_lowercase() {
            b'd' => Some(DIGIT),
            b's' => Some(SPACE),
            b'w' => Some(WORD),
            b'p' => None,
            _ => return Ok(None),
        };
        self.rest = &self.rest[2..];
        let (class, has_caret) = match pairs {
            Some(pairs) => (from_pairs(pairs), false),
            None => self.unicode_class()?,
        };
        Ok(Some(self.finish(class, has_caret != letter.is_ascii_uppercase())))
    }

    fn unicode_class(&mut self) -> Result<(ClassUnicode, bool)> {
        let name = if self.eat("{") {
            self.until("}").map(String::from)
        } else {
            self.next_char().map(String::from)
        };
        let name = name.ok_or("`\\p` lacks a name, as in `\\pL` or `\\p{Greek}`")?;
        let (name, has_caret) = without_caret(&name);
        let class =
            unicode_class(name).ok_or_else(|| format!("there is no class `\\p{{{name}}}`"))?;
        Ok((class, has_caret))
    }

    fn code_point(&mut self) -> Result<u32> {
        match self.next_char().ok_or("a `[` is never closed")? {
            '\\' => self.escape(),
            plain => Ok(plain.into()),
        }
    }

    fn escape(&mut self) -> Result<u32> {
        let octal =
            self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        // A lone digit other than 0 would be a back-reference.
        if octal > 1 || self.rest.starts_with('0') {
            return self.number(octal, 8);
        }
        Ok(match self.next_char().ok_or("it ends in a backslash")? {
            'x' if self.eat("{") => {
                let code = self.number(self.rest.find('}').unwrap_or(0), 16)?;
                self.eat("}");
                code
            }
            'x' => self.number(2, 16)?,
            'a' => 0x07,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            '1'..='9' => return Err("Go's patterns have no back-references".into()),
            sign if sign.is_ascii() && !sign.is_ascii_alphanumeric() => sign.into(),
            other => return Err(format!("there is no escape `\\{other}`").into()),
        })
    }

    fn number(&mut self, length: usize, radix: u32) -> Result<u32> {
        let digits = self.rest.get(..length).filter(|digits| !digits.starts_with('+'));
        let code = digits.and_then(|digits| u32::from_str_radix(digits, radix).ok());
        let code = code.filter(|code| *code <= char::MAX.into());
        let code = code.ok_or("`\\x` takes a character's code, as in `\\x41` or `\\x{20AC}`")?;
        self.rest = &self.rest[length..];
        Ok(code)
    }
}

/// The library's own `negate` keeps U+D7FF and U+E000 if a class holds both.
pub fn complement(class: &ClassUnicode) -> ClassUnicode {
    let mut others = ClassUnicode::new([ClassUnicodeRange::new('\0', char::MAX)]);
    others.difference(class);
    others
}

fn without_caret(name: &str) -> (&str, bool) {
    name.strip_prefix('^').map_or((name, false), |name| (name, true))
}

fn from_pairs(pairs: &str) -> ClassUnicode {
    let (pairs, _) = pairs.as_bytes().as_chunks();
    ClassUnicode::new(pairs.iter().map(|&[a, b]| ClassUnicodeRange::new(a.into(), b.into())))
}

/// A general category or a script.
fn unicode_class(name: &str) -> Option<ClassUnicode> {
    let name = name.replace([' ', '_', '-'], "").to_ascii_lowercase();
    if !name.bytes().all(|byte| byte.is_ascii_alphabetic()) || name.starts_with("is") {
        return None;
    }
    if matches!(name.as_str(), "cs" | "surrogate") {
        return Some(ClassUnicode::empty());
    }
    // Go does not know the four-letter codes of scripts, such as `Latn`.
    let is_script_code = name.len() == 4 && !FOUR_LETTER_SCRIPTS.contains(&name.as_str());
    let lookup = |property| regex_syntax::parse(&format!("\\p{{{property}={name}}}")).ok();
    match lookup("gc").or_else(|| lookup("sc").filter(|_| !is_script_code))?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => {
            let only = str::from_utf8(&literal.0).ok()?.chars();
            Some(ClassUnicode::new(only.map(|c| ClassUnicodeRange::new(c, c))))
        }
        _ => None,
    }
}
