//! Reads a pattern in Go's dialect into the form that the engines compile.
//!
//! The `regex` crate's own parser would misread it: its `\w` and `\b` are not ASCII, it refuses a
//! stray `{`, it lacks `\Q`, and it gives `&&`, `[` and `\<` other meanings.

use std::mem;

use regex_syntax::hir::{Capture, Class, ClassUnicode, ClassUnicodeRange, Hir, Look, Repetition};
use values::Result;

use super::class::{Reader, complement};
use super::compile::Fit;

pub const MAX_HEIGHT: usize = 1000;
const MAX_COPIES: u32 = 1000;

/// Gives the expression, and the names of its groups with their numbers.
pub fn parse(pattern: &str, fit: Fit) -> Result<(Hir, Vec<(String, usize)>)> {
    let mut parser = Parser {
        reader: Reader { rest: pattern, ignores_case: false },
        fit,
        group: Group::default(),
        enclosing: Vec::new(),
        captures: 0,
        names: Vec::new(),
    };
    while !parser.reader.rest.is_empty() {
        parser.step()?;
    }
    if !parser.enclosing.is_empty() {
        return Err("a `(` is never closed".into());
    }
    Ok((parser.group.finish()?.hir, parser.names))
}

struct Parser<'p> {
    reader: Reader<'p>,
    fit: Fit,
    group: Group,
    enclosing: Vec<Group>,
    captures: u32,
    names: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
    lazy: bool,
}

/// A group that is still open, or the whole pattern.
#[derive(Default)]
struct Group {
    number: Option<u32>,
    flags: Flags,
    branches: Vec<Node>,
    sequence: Vec<Node>,
}

/// An expression with the two measures that Go bounds.
struct Node {
    hir: Hir,
    /// The product of the counts of nested repetitions.
    copies: u32,
    height: usize,
}

impl Node {
    fn join(mut parts: Vec<Node>, join: fn(Vec<Hir>) -> Hir) -> Node {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let copies = parts.iter().map(|part| part.copies).max().unwrap_or(1);
        let height = parts.iter().map(|part| part.height).max().unwrap_or(0) + 1;
        Node { hir: join(parts.into_iter().map(|part| part.hir).collect()), copies, height }
    }

    fn wrap(self, count: u32, wrap: impl FnOnce(Box<Hir>) -> Hir) -> Result<Node> {
        let copies = self.copies.saturating_mul(count).max(1);
        if copies > MAX_COPIES {
            return Err(format!("it repeats something over {MAX_COPIES} times").into());
        }
        Node { hir: wrap(Box::new(self.hir)), copies, height: self.height + 1 }.checked()
    }

    fn checked(self) -> Result<Node> {
        if self.height > MAX_HEIGHT { Err("it nests too deeply".into()) } else { Ok(self) }
    }
}

impl Group {
    fn end_branch(&mut self) {
        self.branches.push(Node::join(mem::take(&mut self.sequence), Hir::concat));
    }

    fn finish(mut self) -> Result<Node> {
        self.end_branch();
        let node = Node::join(self.branches, Hir::alternation);
        match self.number {
            Some(index) => node.wrap(1, |sub| Hir::capture(Capture { index, name: None, sub })),
            None => node.checked(),
        }
    }
}

impl Parser<'_> {
    fn step(&mut self) -> Result<()> {
        let flags = self.group.flags;
        self.reader.ignores_case = flags.ignores_case;
        if let Some(counts) = self.counts() {
            return self.repeat(counts);
        }
        if let Some(look) = self.look() {
            self.push(Hir::look(look));
        } else if self.reader.eat("(") {
            self.open()?;
        } else if self.reader.eat(")") {
            let outer = self.enclosing.pop().ok_or("a `)` closes nothing")?;
            let node = mem::replace(&mut self.group, outer).finish()?;
            self.group.sequence.push(node);
        } else if self.reader.eat("|") {
            self.group.end_branch();
        } else if self.reader.eat(".") {
            let newline = ClassUnicodeRange::new('\n', '\n');
            let refused = ClassUnicode::new((!flags.dot_takes_newline).then_some(newline));
            self.push_class(complement(&refused));
        } else if self.reader.eat(r"\Q") {
            let quoted =
                self.reader.until(r"\E").unwrap_or_else(|| mem::take(&mut self.reader.rest));
            for code in quoted.chars().map(u32::from) {
                self.push_class(self.reader.range(code, code));
            }
        } else {
            let class = self.reader.class()?;
            self.push_class(class);
        }
        Ok(())
    }

    fn push(&mut self, hir: Hir) {
        self.group.sequence.push(Node { hir, copies: 1, height: 1 });
    }

    fn push_class(&mut self, mut class: ClassUnicode) {
        if self.fit == Fit::ShortAscii && !class.is_ascii() {
            class.intersect(&ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]));
        }
        self.push(Hir::class(Class::Unicode(class)));
    }

    fn look(&mut self) -> Option<Look> {
        let multi_line = self.group.flags.multi_line;
        let looks = [
            ("^", if multi_line { Look::StartLF } else { Look::Start }),
            ("$", if multi_line { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        looks.into_iter().find(|(sign, _)| self.reader.eat(sign)).map(|(_, look)| look)
    }

    /// Reads the least and most of a repetition. A `{` that starts none is a plain character.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let signs = [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))];
        if let Some((_, counts)) = signs.into_iter().find(|(sign, _)| self.reader.eat(sign)) {
            return Some(counts);
        }
        let (least, rest) = count(self.reader.rest.strip_prefix('{')?)?;
        let (most, rest) = match rest.strip_prefix(',') {
            Some(rest) => count(rest).map_or((None, rest), |(most, rest)| (Some(most), rest)),
            None => (Some(least), rest),
        };
        self.reader.rest = rest.strip_prefix('}')?;
        Some((least, most))
    }

    fn repeat(&mut self, (min, max): (u32, Option<u32>)) -> Result<()> {
        let greedy = self.reader.eat("?") == self.group.flags.lazy;
        if self.counts().is_some() {
            return Err("one repetition directly follows another".into());
        }
        if max.is_some_and(|max| max < min) {
            return Err("the counts in `{...}` run backwards".into());
        }
        let node = self.group.sequence.pop().ok_or("a repetition has nothing to repeat")?;
        let repeated = |sub| Hir::repetition(Repetition { min, max, greedy, sub });
        self.group.sequence.push(node.wrap(max.unwrap_or(min.max(1)), repeated)?);
        Ok(())
    }

    /// Reads what follows a `(`.
    fn open(&mut self) -> Result<()> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|sign| self.reader.rest.starts_with(sign)) {
            return Err("Go's patterns cannot look ahead or behind".into());
        }
        let mut group = Group { flags: self.group.flags, ..Group::default() };
        if self.reader.eat("?P<") || self.reader.eat("?<") {
            let is_word = |name: &&str| {
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            };
            let name = self.reader.until(">").filter(is_word);
            let name = name.ok_or("a group's name takes letters, digits and `_`, then `>`")?;
            self.captures += 1;
            self.names.push((name.into(), self.captures as usize));
            group.number = Some(self.captures);
        } else if self.reader.eat("?") {
            group.flags = self.flags().ok_or("`(?` takes the flags `imsU`, then `:` or `)`")?;
            if self.reader.next_char() == Some(')') {
                self.group.flags = group.flags;
                return Ok(());
            }
        } else {
            self.captures += 1;
            group.number = Some(self.captures);
        }
        self.enclosing.push(mem::replace(&mut self.group, group));
        Ok(())
    }

    /// Reads changes to the flags, such as `i-s`, up to the `:` or `)`.
    fn flags(&mut self) -> Option<Flags> {
        let changes;
        (changes, self.reader.rest) = self.reader.rest.split_at(self.reader.rest.find([':', ')'])?);
        let (on, off) = changes.split_once('-').unwrap_or((changes, ""));
        let mut flags = self.group.flags;
        for (letters, state) in [(on, true), (off, false)] {
            for letter in letters.chars() {
                match letter {
                    'i' => flags.ignores_case = state,
                    'm' => flags.multi_line = state,
                    's' => flags.dot_takes_newline = state,
                    'U' => flags.lazy = state,
                    _ => return None,
                }
            }
        }
        (!changes.ends_with('-')).then_some(flags)
    }
}

fn count(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let is_count = digits == "0" || digits.starts_with(|first| first != '0');
    is_count.then(|| (digits.parse().unwrap_or(u32::MAX), rest))
}
