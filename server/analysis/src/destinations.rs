//! Where a value ends up: in which output file, or in which resource and field.

use std::cell::OnceCell;

use bstr::ByteSlice;
use chart::sources::Lines;
use chart::{Resolved, Sources};
use template::source_map::Effect;
use values::ValuePath;

use crate::blame::{Traced, with_copies};
use crate::keys::KeyIndex;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    /// The output's path, and the line in it, counted from 1.
    pub path: String,
    pub line: usize,
    /// As in `Deployment/web`, for a release.
    pub resource: Option<String>,
    pub field: Option<ValuePath>,
    /// The value only decides that these lines appear.
    pub is_condition: bool,
}

/// Keeps what it parses, since the leaves of a map mostly end up in the same few documents.
pub struct Destinations<'a> {
    traced: &'a Traced,
    sources: &'a Sources,
    lines: Vec<OnceCell<Lines>>,
    documents: Vec<OnceCell<Option<KeyIndex>>>,
}

impl<'a> Destinations<'a> {
    pub fn new(sources: &'a Sources, traced: &'a Traced) -> Destinations<'a> {
        let rendered = &traced.rendered;
        let lines = rendered.outputs.iter().map(|_| OnceCell::new()).collect();
        Destinations {
            traced,
            sources,
            lines,
            documents: rendered.documents.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    /// Where the value is written, then where it is a condition.
    pub fn of(&self, resolved: &Resolved, key: &ValuePath) -> Vec<Destination> {
        let keys = with_copies(resolved, key);
        let mut found: Vec<Destination> = Vec::new();
        for effect in [Effect::Value, Effect::Condition] {
            let is_condition = effect == Effect::Condition;
            for (position, output) in self.traced.rendered.outputs.iter().enumerate() {
                let mut last_end = None;
                for range in self.traced.map(self.sources, position).outputs_of_keys(&keys, effect)
                {
                    // Only indentation lies between the lines of one block or one list.
                    let is_continuation = last_end.replace(range.end).is_some_and(|end| {
                        output.text[end..range.start].iter().all(|byte| b" :\n".contains(byte))
                    });
                    let text = &output.text[range.clone()];
                    if !(is_continuation || (is_condition && text.trim().is_empty())) {
                        let blanks = if text.trim().is_empty() {
                            0
                        } else {
                            text.len() - text.trim_start().len()
                        };
                        found.push(self.at(position, range.start + blanks, is_condition));
                    }
                }
            }
        }
        let mut seen = std::collections::HashSet::new();
        found.retain(|place| seen.insert((place.path.clone(), place.line)));
        found
    }

    fn at(&self, output: usize, offset: usize, is_condition: bool) -> Destination {
        let rendered = &self.traced.rendered;
        let text = &rendered.outputs[output].text;
        let lines = self.lines[output].get_or_init(|| Lines::new(text.clone()));
        let holder = rendered.documents.iter().zip(&self.documents).find(|(document, _)| {
            document.output == output
                && (document.range.start..=document.range.end).contains(&offset)
        });
        let field = holder.and_then(|(document, parsed)| {
            let keys =
                parsed.get_or_init(|| document.node(rendered, false).map(KeyIndex::of)).as_ref()?;
            // A dash is no key, but what follows it is.
            let skipped = if text[offset..].starts_with(b"- ") { 2 } else { 0 };
            keys.at(offset + skipped - document.range.start).cloned()
        });
        let resource = holder
            .filter(|(document, _)| !document.kind.is_empty())
            .map(|(document, _)| format!("{}/{}", document.kind, document.name));
        Destination {
            path: rendered.outputs[output].path.clone(),
            line: lines.number_of(offset) + 1,
            resource,
            field,
            is_condition,
        }
    }
}
