//! Comments of the form `helm-layers: ignore first-rule, second-rule`.

use std::ops::Range;

use bstr::ByteSlice;
use chart::Sources;
use values::Span;

use crate::rules::Rule;

const SILENCER: &str = "helm-layers: ignore ";

/// By a comment on the line, or alone on the line above, that names the rule.
pub fn is_silenced(sources: &Sources, span: Span, rule: &Rule) -> bool {
    let Some(file) = sources.file(span.file) else { return false };
    let number = file.lines().number_of(span.start as usize);
    let is_comment = |line: &&[u8]| {
        line.trim_start_with(|lead| " \t{-".contains(lead))
            .first()
            .is_some_and(|first| b"#/".contains(first))
    };
    let above = number.checked_sub(1).map(|above| file.lines().text(above)).filter(is_comment);
    let names_rule = |line: &[u8]| {
        silenced_names(line).into_iter().any(|name| line[name] == *rule.name.as_bytes())
    };
    above.into_iter().chain([file.lines().text(number)]).any(names_rule)
}

/// Whatever follows the last name is free text.
pub fn silenced_names(text: &[u8]) -> Vec<Range<usize>> {
    let skip = |at: usize, fits: fn(&u8) -> bool| {
        at + text[at..].iter().take_while(|byte| fits(byte)).count()
    };
    let name_at = |at: usize| {
        let start = skip(at, |byte| *byte == b' ');
        let end = skip(start, |byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
        (start < end).then_some(start..end)
    };
    let next =
        |name: &Range<usize>| text[name.end..].starts_with(b",").then(|| name_at(name.end + 1))?;
    text.find_iter(SILENCER)
        .flat_map(|at| std::iter::successors(name_at(at + SILENCER.len()), next))
        .collect()
}
