//! The `--set` family of flags.

mod assign;
mod parse;
#[cfg(test)]
mod tests;

use super::json;
use crate::merge::{Nulls, Rule};
use crate::{Dialect, FileId, Node, Result, Span, Text};

/// In the order in which Helm applies them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flag {
    Json,
    Typed,
    String,
    File,
    Literal,
}

impl Flag {
    pub fn name(self) -> &'static str {
        match self {
            Flag::Json => "--set-json",
            Flag::Typed => "--set",
            Flag::String => "--set-string",
            Flag::File => "--set-file",
            Flag::Literal => "--set-literal",
        }
    }
}

/// Applies one flag's argument to the map `into`. Spans count in `text`, the whole of `file`.
pub fn apply(
    into: &mut Node,
    flag: Flag,
    file: FileId,
    text: &str,
    dialect: &Dialect,
    read_file: &mut dyn FnMut(&str) -> Result<Text>,
) -> Result<()> {
    let is_object = flag == Flag::Json && text.trim_start().starts_with('{');
    let outcome = if is_object && dialect.set_json_takes_object {
        json::read(file, text.as_bytes()).map(|mut object| {
            object.merge_over(into, Nulls::Keep, Rule::Precedence);
            *into = object;
        })
    } else {
        parse::Assignments::new(flag, file, text, read_file)
            .try_for_each(|assignment| assignment?.apply(into))
    };
    outcome.map_err(|mut problem| {
        problem.message = format!("{}: {}", flag.name(), problem.message);
        if is_object && !dialect.set_json_takes_object {
            problem = problem.help("write `key=JSON`; a whole object needs Helm 4");
        }
        problem.or_at(Span::new(file, 0..text.len()))
    })
}
