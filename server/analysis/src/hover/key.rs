//! The hover of a key: its value in a target, and every layer that sets it.

use std::sync::Arc;

use chart::{Resolved, Sources};
use values::merge::Outcome;
use values::{Span, Value, ValuePath};

use super::markdown;
use crate::explain::{Explanation, Row, Sentence, elsewhere, explain};
use crate::symbol::Home;
use crate::{Snapshot, documentation, show};

/// Further outcomes of a shared layer get one row each.
const MAX_OUTCOMES_IN_FULL: usize = 3;

/// A layer that several charts share has one card for each way it turns out.
pub fn in_layer(snapshot: &Snapshot, cursor: Span, homes: &[Home]) -> Vec<String> {
    let explained: Vec<(&Home, Explanation)> =
        homes.iter().map(|home| (home, explain(&home.resolved, &home.key))).collect();
    let outcomes = show::group_by(&explained, |(_, explanation)| explanation.gist());
    let mut blocks =
        Vec::from_iter((outcomes.len() > 1).then(|| summary(cursor, &explained)).flatten());
    let (in_full, in_brief) = outcomes.split_at(outcomes.len().min(MAX_OUTCOMES_IN_FULL));
    for same in in_full {
        let targets = show::targets(same.iter().map(|(home, _)| &home.resolved.target));
        blocks.extend(card(snapshot, same[0].0, &same[0].1, &targets));
    }
    if !in_brief.is_empty() {
        let row = |same: &Vec<&(&Home, Explanation)>| {
            let [value, from] = value_and_source(&snapshot.sources, &same[0].1);
            [
                markdown::text(&show::targets(same.iter().map(|(home, _)| &home.resolved.target))),
                value,
                from,
            ]
        };
        blocks.push(markdown::table(["also in", "value", ""], in_brief.iter().map(row), 12));
    }
    blocks
}

/// "This line wins for robot, and is overridden for lobby."
fn summary(cursor: Span, explained: &[(&Home, Explanation)]) -> Option<String> {
    let is_under_cursor =
        |row: &&Row| row.node.origin.key == cursor || row.node.origin.value_span() == cursor;
    let fates = explained.iter().filter_map(|(home, explanation)| {
        Some((explanation.rows.iter().find(is_under_cursor)?.outcome, &home.resolved.target.label))
    });
    let clause = |same: &Vec<(Outcome, &String)>| {
        let verb = match same[0].0 {
            Outcome::Wins => "**wins**",
            Outcome::Merged => "is merged",
            Outcome::Overridden => "is **overridden**",
            Outcome::Deletes => "deletes the key",
            Outcome::Inactive => "is inactive",
        };
        format!(
            "{verb} for {}",
            markdown::text(&show::list(same.iter().map(|(_, label)| label), 5))
        )
    };
    let groups = show::group_by(fates, |(outcome, _)| *outcome);
    (groups.len() > 1).then(|| {
        format!("This line {}.", groups.iter().map(clause).collect::<Vec<_>>().join(", and "))
    })
}

pub fn card(
    snapshot: &Snapshot,
    home: &Home,
    explanation: &Explanation,
    targets: &str,
) -> Vec<String> {
    let sources = &snapshot.sources;
    let nested = explanation.value.as_ref().filter(|node| {
        node.children().any(|(_, child)| node.is_map() || child.children().next().is_some())
    });
    let answer = match (&explanation.value, nested) {
        (_, Some(node)) => format!("is {} of {}", node.described(), node.children().count()),
        (Some(node), None) => format!("= {}", markdown::code(&show::brief(node))),
        (None, _) => "is not set".into(),
    };
    let name =
        if explanation.key.is_empty() { ".Values".into() } else { explanation.key.to_string() };
    let mut blocks =
        vec![format!("**{}** {answer} · {}", markdown::code(&name), markdown::text(targets))];

    let is_cut = |node: &&values::Node| show::brief(node).ends_with('…');
    if let Some(node) = nested.or(explanation.value.as_ref().filter(is_cut)) {
        blocks.push(markdown::excerpt("yaml", &show::as_yaml(&Value::thaw(node, None))));
    }
    if !explanation.rows.is_empty() {
        blocks.push(markdown::table(
            ["", "layer", "value", ""],
            explanation.rows.iter().map(|row| table_row(sources, row)),
            20,
        ));
    }

    let counterparts = home.chosen.counterparts(sources, &home.resolved.target);
    let others: Vec<Arc<Resolved>> =
        counterparts.iter().filter_map(|target| snapshot.resolve(target).ok()).collect();
    let sentences = explanation
        .reasons
        .iter()
        .cloned()
        .chain(elsewhere(explanation, others.iter().map(Arc::as_ref)));
    let warnings = home
        .resolved
        .warnings()
        .map(|note| Sentence::new(format!("Note: {}.", note.message.replace('`', ""))));
    let closing: Vec<String> =
        sentences.chain(warnings).map(|sentence| markdown::sentence(sources, &sentence)).collect();
    blocks.extend((!closing.is_empty()).then(|| closing.join(" ")));
    blocks.extend(
        documentation::of_key(sources, &home.resolved, explanation)
            .iter()
            .map(|text| markdown::prose(text)),
    );
    blocks
}

fn table_row(sources: &Sources, row: &Row) -> [String; 4] {
    let outcome = if row.outcome == Outcome::Wins { "**wins**" } else { row.outcome.name() };
    let place = markdown::text(&show::short_place(sources, row.node.origin.key));
    [outcome.into(), row.kind.name().into(), markdown::code_cell(&row.shown_value()), place]
}

/// Two cells: the effective value, and where it is set.
pub fn value_and_source(sources: &Sources, explanation: &Explanation) -> [String; 2] {
    let value = explanation
        .value
        .as_ref()
        .map_or("not set".into(), |node| markdown::code_cell(&show::brief(node)));
    let place = explanation.decisive().map(|row| show::short_place(sources, row.node.origin.key));
    [value, markdown::text(&place.unwrap_or_default())]
}

/// Some keys, each with its effective value and where that is set.
pub fn table_of(sources: &Sources, resolved: &Resolved, title: &str, keys: &[ValuePath]) -> String {
    let row = |key: &ValuePath| {
        let [value, place] = value_and_source(sources, &explain(resolved, key));
        [markdown::code_cell(&key.to_string()), value, place]
    };
    markdown::table([title, "value", ""], keys.iter().map(row), 8)
}
