//! Helpers that split a text such as `"auth.password"` and look it up, as Bitnami's library does.
//! They could reach any key, but are given paths that the templates spell out.

use bstr::ByteSlice;
use chart::{Resolved, Sources};
use template::Template;
use values::{Span, Step, ValuePath};

use crate::flow::{Flow, Program};

pub struct PathLookups {
    defines: Vec<Span>,
    mounts: Vec<ValuePath>,
    /// The names that their paths may be made of.
    pub names: Vec<Step>,
}

impl PathLookups {
    pub fn new(sources: &Sources, resolved: &Resolved, flow: &Flow) -> PathLookups {
        let program = Program::new(sources, resolved, None);
        let splitting = program.files.iter().flat_map(|file| {
            file.template.defines.iter().map(|define| define.span).filter(|define| {
                let text = file.template.text(*define);
                text.contains_str(r#"split ".""#) || text.contains_str(r#"splitList ".""#)
            })
        });
        let mounts = program.charts.iter().map(|(mount, ..)| mount.clone()).collect();
        let mut lookups = PathLookups { defines: splitting.collect(), mounts, names: Vec::new() };
        let mut reads =
            flow.reads.iter().flat_map(|(span, keys)| keys.iter().map(|key| (*span, key)));
        if reads.any(|(span, key)| key.contains(&Step::Each) && lookups.explain(span, key)) {
            lookups.names =
                program.files.iter().flat_map(|file| quoted_names(&file.template)).collect();
        } else {
            lookups.defines.clear();
        }
        lookups
    }

    /// Whether the read at `span` is one of theirs that stands for any key of a chart.
    pub fn explain(&self, span: Span, key: &ValuePath) -> bool {
        let is_any_key = |mount: &ValuePath| {
            key.strip_prefix(&mount[..]).is_some_and(|rest| matches!(rest, [] | [Step::Each, ..]))
        };
        let holds = |define: &Span| define.file == span.file && define.touches(span.start as usize);
        self.defines.iter().any(holds) && self.mounts.iter().any(is_any_key)
    }
}

/// The parts of every quoted word or dotted path.
fn quoted_names(template: &Template) -> impl Iterator<Item = Step> {
    let is_path =
        |text: &&[u8]| text.iter().all(|c| c.is_ascii_alphanumeric() || b"._-%".contains(c));
    template
        .source
        .split_str("\"")
        .filter(is_path)
        .flat_map(|path| path.split_str("."))
        .map(Step::key)
}
