//! Signature help, which counts the argument that a pipe passes.

use std::ops::Range;
use std::path::Path;

use template::function::Slot;

use crate::Snapshot;
use crate::completion::Typed;
use crate::outline::Outline;
use crate::usage::role;

pub struct Signature {
    pub label: String,
    pub summary: String,
    /// Each parameter's place in the label, which is ASCII.
    pub parameters: Vec<Range<usize>>,
    /// `None` once every parameter has its argument.
    pub active: Option<usize>,
}

pub fn signature(snapshot: &Snapshot, path: &Path, offset: usize) -> Option<Signature> {
    let file = snapshot.sources.read(path).ok().filter(|file| {
        offset <= file.text().len() && role(&snapshot.sources, path).is_template()
    })?;
    let typed = Typed::at(file.text(), offset)?;
    // After a space or a dot, the placeholder is the argument that is about to be typed.
    let needs_placeholder = typed.string.is_none() && b" \t\n.$".contains(&file.text()[offset - 1]);
    let outline =
        Outline::of(&typed.completed(&file, offset, if needs_placeholder { "x" } else { "" }));
    let around = outline.calls.iter().filter_map(|call| {
        Some((call, call.arguments.iter().position(|argument| argument.touches(offset))?))
    });
    let (call, position) = around.max_by_key(|(call, _)| call.name.start)?;

    let label = call.function.signature();
    let parameters: Vec<Range<usize>> = label
        .match_indices(' ')
        .map(|(space, _)| {
            space + 1..label[space + 1..].find(' ').map_or(label.len(), |length| space + 1 + length)
        })
        .collect();
    let is_variadic = matches!(call.function.parameters().last(), Some((_, Slot::Rest(_))));
    let active = match is_variadic {
        true => Some(position.min(parameters.len() - 1)),
        false => Some(position)
            .filter(|position| position + usize::from(call.is_piped) < parameters.len()),
    };
    let piped = call
        .function
        .parameters()
        .last()
        .filter(|_| call.is_piped)
        .map(|(name, _)| format!(" The pipe passes `{name}`."));
    Some(Signature {
        label,
        summary: format!("{}{}", call.function.summary, piped.unwrap_or_default()),
        parameters,
        active,
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    /// The function and its active parameter.
    fn active(template: &str) -> Option<String> {
        let project = Project::new(&format!("-- a.gotmpl\n{template}"));
        let (path, offset) = project.cursor();
        let found = super::signature(&project.snapshot, &path, offset)?;
        Some(format!(
            "{} {}",
            found.label.split(' ').next()?,
            found.active.map_or("-", |active| &found.label[found.parameters[active].clone()])
        ))
    }

    #[test]
    fn the_innermost_call_shows_the_argument_being_typed() {
        assert_eq!(active("{{ trimSuffix $0").unwrap(), "trimSuffix suffix:string");
        assert_eq!(active("{{ trimSuffix \"a b$0\" . }}").unwrap(), "trimSuffix suffix:string");
        assert_eq!(active("{{ trimSuffix \"-\" (trunc 63 .$0) }}").unwrap(), "trunc text:string");
        assert_eq!(active("{{ trimSuffix (upper \"a\") $0 }}").unwrap(), "trimSuffix text:string");
        assert_eq!(active("{{ eq 1 2 3 $0 }}").unwrap(), "eq others:any...");
        assert_eq!(active("{{ upper \"a\" }} $0"), None);
    }

    #[test]
    fn a_pipe_takes_the_last_parameter() {
        assert_eq!(active("{{ . | trimSuffix $0 }}").unwrap(), "trimSuffix suffix:string");
        assert_eq!(active("{{ . | trimSuffix \"-\" $0 }}").unwrap(), "trimSuffix -");
    }
}
