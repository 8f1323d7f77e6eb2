//! Functions on regular expressions.

use values::{Draft, List, ListType, Result};

use crate::evaluate::check_length;
use crate::function::{Function, Traced, function};
use crate::regex::{self, Piece, Search};

pub const FUNCTIONS: &[Function] = &[
    function!("regexMatch" => is_match_if_valid(pattern, text), "Whether the pattern matches anywhere in the text. An invalid pattern gives false."),
    function!("mustRegexMatch" => is_match(pattern, text), "Like `regexMatch`, but an invalid pattern fails."),
    function!("regexFind" => find(pattern, text), "The first match, or the empty string."),
    function!("mustRegexFind" => find(pattern, text), "The same as `regexFind`."),
    function!("regexFindAll" => find_all(pattern, text, limit), "A list of the matches, up to the limit. A limit of -1 gives all."),
    function!("mustRegexFindAll" => find_all(pattern, text, limit), "The same as `regexFindAll`."),
    function!("regexReplaceAll" => replace_all(pattern, text, replacement), "Replaces every match; `${1}` and `${name}` stand for groups. A pipe passes the replacement, not the text."),
    function!("mustRegexReplaceAll" => replace_all(pattern, text, replacement), "The same as `regexReplaceAll`."),
    function!("regexReplaceAllLiteral" => replace_all_literal(pattern, text, replacement), "Replaces every match, giving `$` no meaning."),
    function!("mustRegexReplaceAllLiteral" => replace_all_literal(pattern, text, replacement), "The same as `regexReplaceAllLiteral`."),
    function!("regexSplit" => split(pattern, text, limit), "A list of the parts between matches, up to the limit. A limit of -1 gives all."),
    function!("mustRegexSplit" => split(pattern, text, limit), "The same as `regexSplit`."),
    function!("regexQuoteMeta" => regex::quote(text), "A pattern that matches exactly this text."),
];

pub fn is_match(pattern: &[u8], text: &[u8]) -> Result<bool> {
    Ok(Search::new(pattern, text)?.next().is_some())
}

fn is_match_if_valid(pattern: &[u8], text: &[u8]) -> bool {
    is_match(pattern, text).unwrap_or(false)
}

fn find<'t>(pattern: &[u8], text: &'t [u8]) -> Result<&'t [u8]> {
    Ok(&text[Search::new(pattern, text)?.next().unwrap_or_default()])
}

fn find_all(pattern: &[u8], text: &[u8], limit: isize) -> Result<List> {
    let matches = Search::new(pattern, text)?.take(limit.try_into().unwrap_or(usize::MAX));
    list_or_nil(matches.map(|found| &text[found]))
}

fn split(pattern: &[u8], text: &[u8], limit: isize) -> Result<List> {
    let search = Search::new(pattern, text)?;
    let Some(most_cuts) = limit.try_into().unwrap_or(usize::MAX).checked_sub(1) else {
        return Ok(List::nil(ListType::Strings));
    };
    if text.is_empty() {
        return Ok(List::strings((!pattern.is_empty()).then_some("")));
    }
    // An empty match at either end cuts nothing off.
    let cuts = search.filter(|found| found.end > 0 && found.start < text.len()).take(most_cuts);
    let mut start = 0;
    list_or_nil(cuts.chain(std::iter::once(text.len()..text.len())).map(|cut| {
        let part = &text[start..cut.start];
        start = cut.end;
        part
    }))
}

fn list_or_nil<'t>(parts: impl Iterator<Item = &'t [u8]>) -> Result<List> {
    let mut items = Vec::new();
    for part in parts {
        items.push(part.into());
        check_length(size_of_val(items.as_slice()))?;
    }
    let is_nil = items.is_empty();
    Ok(if is_nil { List::nil(ListType::Strings) } else { List::new(ListType::Strings, items) })
}

fn replace_all(pattern: &[u8], text: Traced, replacement: Traced) -> Result<Draft> {
    replace(pattern, text, replacement, &regex::pieces(replacement.text))
}

fn replace_all_literal(pattern: &[u8], text: Traced, replacement: Traced) -> Result<Draft> {
    replace(pattern, text, replacement, &[Piece::Literal(0..replacement.text.len())])
}

fn replace(pattern: &[u8], text: Traced, replacement: Traced, pieces: &[Piece]) -> Result<Draft> {
    let mut search = Search::new(pattern, text.text)?;
    if pieces.iter().any(|piece| matches!(piece, Piece::Group(_))) {
        search = search.with_groups();
    }
    let mut out = Draft::default();
    let mut copy = |source: Traced, range: std::ops::Range<usize>| {
        check_length(out.bytes.len() + range.len())
            .map(|()| out.copy(&source.text[range.clone()], source.cause, range.start))
    };
    let mut copied = 0;
    while let Some(found) = search.next() {
        copy(text, copied..found.start)?;
        copied = found.end;
        for piece in pieces {
            match piece {
                Piece::Literal(range) => copy(replacement, range.clone())?,
                Piece::Group(name) => copy(text, search.group(name).unwrap_or_default())?,
            }
        }
    }
    copy(text, copied..text.text.len())?;
    Ok(out)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    /// Puts angle brackets around every match.
    #[track_caller]
    fn check_matches(pattern: &str, text: &str, marked: &str) {
        check(&format!("{{{{ regexReplaceAll `{pattern}` `{text}` `<$0>` }}}}"), marked);
    }

    #[test]
    fn patterns_are_read_in_the_dialect_of_go() {
        check_matches(r"\w+\b", "héllo", "<h>é<llo>");
        check_matches(r"{{a{,2}", "{{a{,2}", "<{{a{,2}>");
        check_matches(r"[\w-.]+", "a-b.c d", "<a-b.c> <d>");
        check_matches(r"[a&&[]\<", "&< [<", "<&<> <[<>");
        check_matches(r"\Qa.\E+", "a.. ab", "<a..> ab");
        check_matches(r"[[:^alpha:]]\p{Greek}\101", "1αA", "<1αA>");
        check_matches(r"(a(?i)b|c)d", "aBd Cd cD", "<aBd> <Cd> cD");
        check_matches(r"(?U)a+", "aa", "<a><a>");
        check_matches(r"[^ -\x{D7FF}\x{E000}-\x{FFFD}]", "\u{E000}\t", "\u{E000}<\t>");
    }

    #[test]
    fn an_empty_match_never_touches_the_match_before_it() {
        check_matches("a*", "baaé", "<>b<aa>é<>");
        check(r#"{{ index (regexSplit "" "aé" -1) 1 }}"#, "é");
        check(
            r#"{{ regexSplit "," ",a," -1 | len }} {{ index (regexSplit "," "a,b,c" 2) 1 }}"#,
            "3 b,c",
        );
    }

    #[test]
    fn a_stray_byte_is_one_character() {
        check(r#"{{ regexReplaceAll "(.)." "\xe4\xb8a\xffbc" "$1" | b64enc }}"#, "5GFi");
    }

    #[test]
    fn group_names_in_a_replacement_are_greedy() {
        check(
            r#"{{ regexReplaceAll "(a)(?P<n>b)" "ab" "$1x|${1}x|$n|$$1|$9|${n|$" }}"#,
            "|ax|b|$1||${n|$",
        );
        check(r#"{{ regexReplaceAll "(?P<n>a)|(?P<n>b)" "ab" "[$n]" }}"#, "[a][b]");
        check(r#"{{ regexReplaceAllLiteral (regexQuoteMeta "a.") "a.ab" "$0" }}"#, "$0ab");
    }

    #[test]
    fn invalid_patterns_say_why() {
        for (pattern, why) in [
            ("(?!a)", "look ahead"),
            (r"(a)\1", "back-references"),
            ("a**", "follows another"),
            ("(a{100}){11}", "over 1000 times"),
            ("[b-a]", "backwards"),
            ("[a", "never closed"),
            (r"\p{Latn}", "no class"),
            (&format!("{}{}", "(".repeat(2000), ")".repeat(2000)), "too deeply"),
        ] {
            check_fails(&format!("{{{{ regexFind `{pattern}` `` }}}}"), why);
            check(&format!("{{{{ regexMatch `{pattern}` `` }}}}"), "false");
        }
    }

    #[test]
    fn the_deepest_pattern_does_not_overflow_the_stack() {
        check_matches(&format!("{}é{}", "(".repeat(998), ")".repeat(998)), "é", "<é>");
    }
}
