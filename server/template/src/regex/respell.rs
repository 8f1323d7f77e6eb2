//! Writes a pattern of Go's so that the `regex` crate gives it the same meaning.

use regex_syntax::hir::{Hir, HirKind};
use values::Result;

use super::compile::Fit;
use super::parse::parse;

/// The result matches the same texts, but has no groups.
pub fn respell_pattern(pattern: &str) -> Result<String> {
    Ok(spell(&parse(pattern, Fit::AnyText)?.0))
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
