//! Rename of a key, a define or a variable. It changes no output, or it refuses and says where.

mod doubts;
mod key;
#[cfg(test)]
mod tests;

use std::path::Path;

use chart::Sources;
use chart::sources::Storage;
use values::characters::{is_digit, is_letter};
use values::{Problem, Result, Span, Text};

use crate::edit::{Edit, first_difference};
use crate::flow::Program;
use crate::outline::Outline;
use crate::references::{bare, of_define};
use crate::subject::{Reader, Subject, closure};
use crate::symbol::{Symbol, TemplateRead, symbol_at};
use crate::{Snapshot, show};

/// New text for a span.
type Change = (Span, String);

/// The name under the cursor, if it is one that can be renamed.
pub fn renamable(snapshot: &Snapshot, path: &Path, offset: usize) -> Result<Option<Span>> {
    let sources = &snapshot.sources;
    Ok(match symbol_at(snapshot, path, offset)? {
        Some(Symbol::Define(name, _)) => Some(name.span),
        Some(Symbol::Key { span, homes }) => {
            let is_key = homes.iter().any(|home| {
                Subject::of(&home.resolved, &home.key)
                    .written(&home.resolved)
                    .iter()
                    .any(|(_, node)| node.origin.key == span && span != node.origin.value_span())
            });
            is_key.then(|| bare(sources, span))
        }
        Some(Symbol::Read(symbol)) => {
            let TemplateRead { read, variable, setting, .. } = &*symbol;
            let is_spelled =
                setting.iter().any(|setting| setting.flow(snapshot).spellings.contains(&read.span));
            (variable.is_some() || is_spelled).then(|| bare(sources, read.span))
        }
        _ => None,
    })
}

pub fn rename(snapshot: &Snapshot, path: &Path, offset: usize, name: &str) -> Result<Vec<Edit>> {
    let sources = &snapshot.sources;
    let nothing = || Problem::new("only a key, a define or a variable can be renamed");
    let (symbol, _) = symbol_at(snapshot, path, offset)?
        .zip(renamable(snapshot, path, offset)?)
        .ok_or_else(nothing)?;
    if name.is_empty()
        || name.contains(|character: char| character.is_control() || "\"'`\\".contains(character))
    {
        return Err("a name cannot be empty, or hold quotes, backslashes or line breaks".into());
    }
    if let Symbol::Read(read) = &symbol
        && let Some(places) = &read.variable
    {
        return edits(sources, variable(read, places, name)?);
    }
    let subjects = Subject::at(snapshot, &symbol);
    let (changes, uses) = closure(snapshot, (path, offset), |readers| {
        let readers: Vec<&Reader> = readers
            .iter()
            .map(|reader| reader.as_ref().map_err(Problem::clone))
            .collect::<Result<_>>()?;
        let changes = match &symbol {
            Symbol::Define(old, _) => define(sources, &readers, &old.text, name)?,
            _ => key::changes(sources, &readers, subjects.first().ok_or_else(nothing)?, name)?,
        };
        let spans = changes.iter().map(|(span, _)| *span).collect();
        Ok((changes, spans))
    })?;
    let edits = edits(sources, changes)?;
    match first_difference(snapshot, &edits, &uses) {
        Some(output) => Err(format!("the new name would change {output}").into()),
        None => Ok(edits),
    }
}

fn edits(sources: &Sources, changes: Vec<Change>) -> Result<Vec<Edit>> {
    let edit = |(span, text): Change| match sources
        .file(span.file)
        .filter(|file| file.storage == Storage::Disk)
    {
        Some(file) => Ok(Edit { path: file.path.clone(), range: span.range(), text }),
        None => {
            Err(Problem::at(span, "this use lies inside a packaged chart, which cannot be edited"))
        }
    };
    show::distinct(changes).into_iter().map(edit).collect()
}

/// Whether it can follow a dollar sign.
fn is_word(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|character| character == '_' || is_letter(character) || is_digit(character))
}

pub(crate) fn is_field_name(name: &str) -> bool {
    is_word(name) && !name.starts_with(|first: char| first.is_ascii_digit())
}

fn variable(read: &TemplateRead, places: &[Span], name: &str) -> Result<Vec<Change>> {
    let name = format!("${}", name.strip_prefix('$').unwrap_or(name));
    if !is_word(&name[1..]) {
        return Err("a variable's name holds only letters, digits and underscores".into());
    }
    let outline = Outline::of(read.file.template());
    let scope = outline.variable_at(places[0]).map_or(places[0], |variable| variable.scope);
    let overlaps = |other: Span| other.start <= scope.end && scope.start <= other.end;
    if let Some(other) = outline
        .variables
        .iter()
        .find(|other| other.name == name && other.places != places && overlaps(other.scope))
    {
        return Err(Problem::at(other.places[0], format!("`{name}` is already declared here")));
    }
    Ok(places.iter().map(|span| (*span, name.clone())).collect())
}

fn define(sources: &Sources, readers: &[&Reader], old: &Text, name: &str) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for reader in readers {
        if let Some(taken) = Program::new(sources, &reader.resolved, None)
            .definitions(name.as_bytes())
            .first()
            .filter(|_| old != name)
        {
            return Err(Problem::at(*taken, format!("`{name}` is already defined here")));
        }
        let found = of_define(sources, reader, old);
        let could_be_it = |(_, called): &&(Span, Option<Text>)| {
            !found.is_empty() && called.as_ref().is_none_or(|called| called == old)
        };
        if let Some((span, _)) = reader.flow.computed_calls.iter().find(could_be_it) {
            return Err(Problem::at(
                *span,
                format!("this include computes its name, which may be `{old}`"),
            ));
        }
        doubts::in_unfollowed_text(sources, reader, old)?;
        changes.extend(found.into_iter().map(|reference| (reference.span, name.into())));
    }
    Ok(changes)
}
