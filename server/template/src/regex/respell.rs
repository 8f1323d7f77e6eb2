//! Writes a pattern of Go's so that the `regex` crate gives it the same meaning.

use regex_syntax::hir::{Class, Hir, HirKind};
use values::Result;

use super::compile::Fit;
use super::parse::parse;

/// The result matches the same texts, but has no groups. The number tells how large it compiles.
pub fn respell_pattern(pattern: &str) -> Result<(String, usize)> {
    let expression = parse(pattern, Fit::AnyText)?.0;
    Ok((spell(&expression), size(&expression)))
}

/// Its ranges of characters, with every count written out.
fn size(expression: &Hir) -> usize {
    values::deeper(|| match expression.kind() {
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(it) => {
            size(&it.sub).saturating_mul(it.max.unwrap_or(it.min + 1) as usize)
        }
        kind => kind.subs().iter().map(size).fold(1, usize::saturating_add),
    })
}

/// The crate's own printer would write `(?:a+)?` as `a+?`, which means something else.
fn spell(expression: &Hir) -> String {
    let each = |parts: &[Hir]| parts.iter().map(spell).collect::<Vec<_>>();
    values::deeper(|| match expression.kind() {
        HirKind::Repetition(repetition) => {
            let max = repetition.max.map_or(String::new(), |max| max.to_string());
            format!("(?:{}){{{},{max}}}", spell(&repetition.sub), repetition.min)
        }
        HirKind::Capture(group) => spell(&group.sub),
        HirKind::Concat(parts) => each(parts).concat(),
        HirKind::Alternation(choices) => format!("(?:{})", each(choices).join("|")),
        _ => expression.to_string(),
    })
}
