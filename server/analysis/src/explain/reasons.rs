//! Puts into words the rules that decided a value.

use chart::declared::Unknown;
use chart::groups::{Module, Switch};
use chart::{LayerKind, Resolved, Sources};
use values::merge::{Outcome, Rule};
use values::{Content, Node, Route, Span, Step, Text, Value, ValuePath};

use super::{Explanation, Row};
use crate::show;

/// Prose in which users' text is kept apart, so that each interface can protect it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sentence(pub Vec<Phrase>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Phrase {
    Text(String),
    Code(String),
    Place(Span),
}

impl Sentence {
    pub fn new(text: impl Into<String>) -> Sentence {
        Sentence::default().text(text)
    }

    /// What stands between backticks is code.
    fn with_code(text: &str) -> Sentence {
        let parts = text.split('`').enumerate();
        parts.fold(
            Sentence::default(),
            |it, (at, part)| if at % 2 == 1 { it.code(part) } else { it.text(part) },
        )
    }

    pub fn text(self, text: impl Into<String>) -> Sentence {
        self.and(Phrase::Text(text.into()))
    }

    pub fn code(self, code: impl ToString) -> Sentence {
        self.and(Phrase::Code(code.to_string()))
    }

    pub fn place(self, span: Span) -> Sentence {
        self.and(Phrase::Place(span))
    }

    fn and(mut self, phrase: Phrase) -> Sentence {
        self.0.push(phrase);
        self
    }

    pub fn plain(&self, sources: &Sources) -> String {
        let spell = |phrase: &Phrase| match phrase {
            Phrase::Text(text) => text.clone(),
            Phrase::Code(code) => format!("`{code}`"),
            Phrase::Place(span) => show::place(sources, *span),
        };
        self.0.iter().map(spell).collect()
    }
}

pub fn reasons(resolved: &Resolved, explanation: &Explanation) -> Vec<Sentence> {
    let key = &explanation.key;
    let mut sentences = Vec::new();
    let module =
        resolved.modules.iter().find(|module| key.first() == Some(&Step::Key(module.name.clone())));
    sentences.extend(module.map(module_state));
    for off in resolved.disabled.iter().filter(|off| key.starts_with(&off.mount)) {
        let sentence = Sentence::new("The subchart ")
            .code(&off.mount)
            .text(" is off, because ")
            .code(&off.switch);
        sentences.push(sentence.text(" is false, so its defaults do not apply."));
    }
    let decisive = explanation.decisive();
    sentences.extend(doubts(resolved, explanation));
    for row in &explanation.rows {
        sentences.extend(match (row.outcome, row.rule) {
            (Outcome::Deletes, _) => deletion(row, explanation),
            (_, Rule::NullDefault) => {
                Some(Sentence::new("Helm 4 drops nulls from a chart's own values."))
            }
            (Outcome::Overridden, Rule::Precedence | Rule::SameFile) => {
                decisive.and_then(|winner| precedence(winner, row, explanation))
            }
            (Outcome::Overridden, Rule::Global) => {
                Some(Sentence::new("A parent's ").code("global").text(" outranks a subchart's."))
            }
            (Outcome::Overridden, Rule::Import) => Some(Sentence::new(
                "An imported value only fills a gap: the parent's own wins, then the first import.",
            )),
            _ => None,
        });
    }
    if let Some(winner) = decisive.filter(|row| row.outcome != Outcome::Deletes) {
        sentences.extend(replaced(winner, explanation));
        sentences.extend(route(resolved, winner, key));
        sentences.extend(surprise(explanation));
    }
    if explanation.rows.is_empty() {
        sentences.extend(likely_spelling(resolved, key));
    }
    show::distinct(sentences)
}

fn module_state(module: &Module) -> Sentence {
    let state = if module.is_on { "on" } else { "off" };
    let sentence = Sentence::new("Module ").code(&module.name).text(format!(" is {state}: "));
    let flag = ValuePath::of_keys([&module.name, &Text::new("enabled")]);
    match &module.switch {
        Switch::Above(origin) => sentence
            .code(flag)
            .text(format!(" is {} at ", module.is_on))
            .place(origin.key)
            .text("."),
        Switch::Own(origin) => sentence
            .text("its own ")
            .code("enabled")
            .text(format!(" is {} at ", module.is_on))
            .place(origin.key)
            .text(", and no layer above sets it."),
        Switch::Missing(Some(other)) => sentence
            .code(flag)
            .text(format!(" is {} at ", other.described()))
            .place(other.origin.key)
            .text(", and only the boolean true turns it on."),
        Switch::Missing(None) => sentence.text("no layer sets ").code(flag).text(" to true."),
    }
}

fn deletion(row: &Row, explanation: &Explanation) -> Option<Sentence> {
    Some(match (&row.parent, &explanation.value) {
        (_, Some(_)) => Sentence::new(
            "A null removes only the next value below it and is then used up, so a lower one shows through.",
        ),
        (Some(parent), None) if row.node.is_null() => {
            Sentence::new("A null at ").code(parent).text(" removes everything under it.")
        }
        (Some(parent), None) => Sentence::default()
            .code(parent)
            .text(format!(" is replaced whole by {}.", row.node.described())),
        (None, None) => Sentence::new("A null removes the value below it."),
    })
}

fn doubts(resolved: &Resolved, explanation: &Explanation) -> Vec<Sentence> {
    let settled_at = explanation.settled_at(resolved);
    let doubt = |(rank, unknown): (usize, &Unknown)| {
        // That a chart's defaults are missing is worth knowing even where they would lose.
        let is_chart = resolved.absent.is_some() && rank + 1 == resolved.layers.len();
        let verb = match rank < settled_at {
            true => "This could be changed by",
            false => is_chart.then_some("This leaves out")?,
        };
        let what = Sentence::with_code(&format!("{verb} {} (", unknown.what)).place(unknown.place);
        let help = unknown.help.as_ref().map_or(").".into(), |help| format!("); {help}."));
        unknown
            .could_set(&explanation.key)
            .then(|| Sentence([what.0, Sentence::with_code(&help).0].concat()))
    };
    resolved.unknowns().filter_map(doubt).collect()
}

/// Only orders that people do not expect, or cannot see from the table, are worth a sentence.
fn precedence(winner: &Row, loser: &Row, explanation: &Explanation) -> Option<Sentence> {
    use LayerKind::*;
    let position = |wanted: &Row| explanation.rows.iter().position(|row| std::ptr::eq(row, wanted));
    let is_in_global = explanation.key.iter().skip(1).any(|step| *step == Step::key("global"));
    Some(match (winner.kind, loser.kind) {
        _ if loser.rule == Rule::SameFile => {
            Sentence::new("The key is given twice in one file, and the later wins.")
        }
        _ if position(loser) < position(winner) => match is_in_global {
            true => Sentence::new("A parent's ").code("global").text(" outranks a subchart's."),
            false => return None,
        },
        (ChartDefault, Global) => {
            Sentence::new("Chart defaults outrank ").code("global.yaml").text(".")
        }
        (ServiceFile, Global) if explanation.rows.iter().all(|row| row.kind != ChartDefault) => {
            Sentence::new("A service file outranks the ")
                .code("global.yaml")
                .text(" of every group.")
        }
        (ServiceFile, Global) => {
            Sentence::new("Chart defaults outrank ").code("global.yaml").text(".")
        }
        (ServiceFile, ServiceFile) | (Global, Global) | (Module, Module) => {
            Sentence::new("The later group wins.")
        }
        (ValuesFile, ValuesFile) => Sentence::new("The later file wins."),
        (_, Module) => Sentence::new("Modules rank below every other layer."),
        (Instance, _) => Sentence::new("What ")
            .code("deploy.yaml")
            .text(" gives an instance outranks every file."),
        _ => return None,
    })
}

fn replaced(winner: &Row, explanation: &Explanation) -> Option<Sentence> {
    let loser = explanation
        .rows
        .iter()
        .find(|row| row.outcome == Outcome::Overridden && row.rule != Rule::Null)?;
    if loser.node.is_map()
        && !winner.node.is_map()
        && !winner.node.is_null()
        && !loser.node.entries().is_empty()
    {
        return Some(Sentence::new(format!(
            "Only maps merge; here {} replaces a map whole.",
            winner.node.described()
        )));
    }
    let whole = |node: &Node| show::as_yaml(&Value::thaw(node, None));
    let kept: std::collections::HashSet<String> =
        winner.node.as_list()?.iter().map(whole).collect();
    let lost: Vec<&Node> =
        loser.node.as_list()?.iter().filter(|item| !kept.contains(&whole(item))).collect();
    let mut sentence =
        Sentence::new("Lists are replaced, never merged. Lost: ").code(show::brief(lost.first()?));
    for item in lost.iter().skip(1).take(3) {
        sentence = sentence.text(", ").code(show::brief(item));
    }
    Some(sentence.text(if lost.len() > 4 {
        format!(" and {} more.", lost.len() - 4)
    } else {
        ".".into()
    }))
}

/// How the winner got here, if it is not simply written at this key.
fn route(resolved: &Resolved, winner: &Row, key: &ValuePath) -> Option<Sentence> {
    let origin = winner.node.origin;
    let mut layers =
        resolved.layers.iter().filter(|layer| layer.file() == origin.file()).peekable();
    layers.peek()?;
    let is_written_here = layers.any(|layer| {
        let own = key.strip_prefix(&layer.mount[..]).and_then(|path| layer.values.at(path));
        own.is_some_and(|node| node.origin.key == origin.key)
    });
    let through = |what: &str, offset: u32| {
        let alias = Span { start: offset, end: offset, ..origin.key };
        Some(
            Sentence::new(format!("It comes through the {what} at "))
                .place(alias)
                .text(" from the anchored value at ")
                .place(origin.value_span())
                .text("."),
        )
    };
    let mounts = resolved.tree.mounts();
    let is_global =
        mounts.iter().any(|(mount, _)| key.starts_with(&mount.child(Step::key("global"))));
    match origin.route {
        _ if winner.kind == LayerKind::Set && !is_global => None,
        _ if !is_written_here
            && is_global
            && winner.kind == LayerKind::SubchartDefault
            && !is_above(resolved, winner, key) =>
        {
            Some(
                Sentence::new("Maps deep in ")
                    .code("global")
                    .text(" are shared, so what a subchart adds there shows in other charts."),
            )
        }
        _ if !is_written_here && is_global => {
            Some(Sentence::new("It is handed down from a parent's ").code("global").text("."))
        }
        _ if !is_written_here => Some(
            Sentence::new("It is copied by ")
                .code("import-values")
                .text(", which sees only the charts' defaults."),
        ),
        Route::Alias(offset) => through("alias", offset),
        Route::MergeKey(offset) => through("merge key", offset),
        Route::Direct => None,
    }
}

/// Whether the row's layer belongs to a chart that the key lies under.
fn is_above(resolved: &Resolved, row: &Row, key: &ValuePath) -> bool {
    resolved
        .layers
        .iter()
        .any(|layer| layer.file() == row.node.origin.file() && key.starts_with(&layer.mount))
}

fn surprise(explanation: &Explanation) -> Option<Sentence> {
    match explanation.value.as_ref()?.content {
        Content::Float(number) if number.fract() == 0.0 && number.abs() >= 1e6 => Some(
            Sentence::new("A template prints it as ")
                .code(values::float::shortest(number))
                .text(", unless it converts it with ")
                .code("int")
                .text("."),
        ),
        Content::Null => {
            Some(Sentence::new("This null stays, because it meets no default to remove."))
        }
        _ => None,
    }
}

fn likely_spelling(resolved: &Resolved, key: &ValuePath) -> Option<Sentence> {
    let found =
        (0..key.len()).rev().find_map(|length| Some((length, resolved.values.at(&key[..length])?)));
    let (length, parent) = found?;
    let Step::Key(missing) = &key[length] else { return None };
    let likely =
        template::closest(&missing.lossy(), parent.entries().iter().map(|(name, _)| name.lossy()))?;
    let mut corrected = key.clone();
    corrected.0[length] = Step::key(&*likely);
    Some(Sentence::new("Did you mean ").code(corrected).text("?"))
}
