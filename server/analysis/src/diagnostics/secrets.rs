//! Keeps the data of Secrets out of every diagnostic, whichever rule wrote it.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use chart::render::manifests::secret_data;
use chart::{File, Sources};
use rayon::prelude::*;
use values::{Content, Node, Span, Step, ValuePath};

use super::Diagnostic;
use crate::rules::{Family, Member};
use crate::symbol::LENIENT;
use crate::usage;

/// A shorter text is hidden only where it stands alone, since it may be part of any word.
const DISTINCTIVE_LENGTH: usize = 8;
/// A shorter one, such as a `1` among a Secret's settings, is hidden only where its line is marked.
const TELLING_LENGTH: usize = 4;

#[derive(Default)]
pub struct Secrets {
    /// Whether any template writes a Secret.
    exist: bool,
    /// The last steps of the keys that end up in one.
    names: BTreeSet<String>,
    /// Where any layer writes a value for those keys, and each line of those values.
    spans: BTreeSet<Span>,
    texts: BTreeSet<String>,
}

impl Secrets {
    pub fn of(family: &Family) -> Secrets {
        let sources = family.sources;
        let mut secrets = Secrets::default();
        let mut in_templates = Vec::new();
        for chart in family.charts.iter().filter_map(|chart| usage::load(sources, chart).ok()) {
            let templates = chart.with_subcharts().into_iter().flat_map(|chart| &chart.templates);
            for file in templates.filter_map(|file| file.read(sources).ok()) {
                in_templates.extend(
                    secret_data(file.text()).into_iter().map(|range| Span::new(file.id, range)),
                );
            }
        }
        secrets.exist = !in_templates.is_empty();
        let releases =
            family.members.par_iter().filter(|member| member.resolved.target.instance().is_none());
        let keys: Vec<_> =
            releases.flat_map(|member| keys(family, member, &in_templates)).collect();
        for key in crate::show::distinct(keys) {
            if let Some(Step::Key(name)) = key.last() {
                secrets.names.insert(name.to_string());
            }
            for layer in family.members.iter().flat_map(|member| &member.resolved.layers) {
                // A subchart also sees the globals of the charts above it.
                let global =
                    key.iter().position(|step| *step == Step::key("global")).map(|at| &key[at..]);
                let paths = key.strip_prefix(&layer.mount[..]).into_iter().chain(global);
                for path in paths.flat_map(|path| layer.values.expand(path)) {
                    layer.values.at(&path).into_iter().for_each(|node| secrets.add(node));
                }
            }
        }
        secrets
    }

    fn add(&mut self, node: &Node) {
        let text = match &node.content {
            Content::Map(_) | Content::List(_) => {
                return node.children().for_each(|(_, child)| self.add(child));
            }
            Content::Null | Content::Bool(_) => return,
            Content::Str(text) | Content::Number(text) => text.to_string(),
            Content::Int(int) => int.as_i64().to_string(),
            Content::Float(float) => float.to_string(),
        };
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.spans.insert(node.origin.value_span());
            let quoted = format!("{line:?}");
            let escaped = &quoted[1..quoted.len() - 1];
            self.texts.extend([
                line.into(),
                escaped.into(),
                escaped.replace("\\\"", "\"").replace('\'', "\\'"),
            ]);
        }
    }

    pub fn hide_in(&self, sources: &Sources, diagnostic: &mut Diagnostic) {
        let problem = &mut *diagnostic.problem;
        let shown = problem
            .related
            .iter()
            .map(|(span, _)| *span)
            .chain(problem.span)
            .chain([diagnostic.span]);
        diagnostic.hidden = shown
            .filter_map(|span| self.in_line(sources, &*sources.file(span.file)?, span))
            .collect();

        let mut texts: Vec<&String> = self.texts.iter().collect();
        texts.retain(|text| text.len() >= TELLING_LENGTH || !diagnostic.hidden.is_empty());
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let labels = problem.related.iter_mut().map(|(_, label)| label);
        let title = diagnostic.fix.iter_mut().map(|fix| &mut fix.title);
        for words in labels
            .chain([&mut problem.message])
            .chain(&mut problem.notes)
            .chain(&mut problem.help)
            .chain(title)
        {
            texts.iter().for_each(|text| hide(words, text));
        }
    }

    /// The end of the line of `span`, from where it may hold a Secret's data.
    fn in_line(&self, sources: &Sources, file: &File, span: Span) -> Option<Span> {
        let line = file.lines().range(file.lines().number_of(span.start as usize));
        let text = &file.text()[line.clone()];
        let (key, value) = text.split_once_str(": ").unwrap_or((b"", text.trim_start()));
        let is_data = secret_data(file.text())
            .iter()
            .any(|data| data.start < line.end && line.start < data.end);
        let only_reads =
            value.trim_start().starts_with(b"{{") && value.find_byteset("\"`").is_none();
        // A misspelt key, or one in a file that does not load, would reach a Secret once mended.
        let is_meant_for_one = || {
            let key = key.trim().to_str_lossy();
            !usage::role(sources, &file.path).is_template()
                && (self.names.contains(&*key)
                    || template::closest(&key, &self.names).is_some()
                    || file.values(LENIENT).is_err())
        };
        let guessed = ((is_data && !only_reads) || (self.exist && is_meant_for_one()))
            .then(|| line.end - value.len());
        let known = self.spans.iter().filter(|known| {
            known.file == file.id
                && (known.start as usize) < line.end
                && line.start < known.end as usize
        });
        let start = known.map(|known| line.start.max(known.start as usize)).chain(guessed).min()?;
        Some(Span::new(file.id, start..line.end))
    }
}

/// The keys that reach a Secret in the render, and those that would in a branch that did not run.
fn keys(family: &Family, member: &Member, in_templates: &[Span]) -> Vec<ValuePath> {
    let mut keys = Vec::new();
    if family.rendered(member).outputs.iter().any(|output| !secret_data(&output.text).is_empty()) {
        let traced = family.traced(member);
        for (position, output) in traced.rendered.outputs.iter().enumerate() {
            for data in secret_data(&output.text) {
                let map = traced.map(family.sources, position);
                let values = map.touching(data).flat_map(|segment| map.values(segment));
                keys.extend(
                    values.filter(|source| !source.is_name_only).map(|source| source.key.clone()),
                );
            }
        }
    }
    for data in in_templates {
        let (flow, file) = (family.flow(member), family.sources.file(data.file));
        let reads =
            flow.reads.range(Span { end: data.start, ..*data }..Span { start: data.end, ..*data });
        let is_whole = |read: &Span| {
            file.as_ref().is_some_and(|file| file.text().get(read.end as usize) != Some(&b'.'))
        };
        keys.extend(reads.filter(|(read, _)| is_whole(read)).flat_map(|(_, keys)| keys.clone()));
    }
    let mounts = member.resolved.charts();
    keys.retain(|key| mounts.iter().all(|(mount, _)| mount != key));
    keys
}

fn hide(words: &mut String, text: &str) {
    let is_in_word = |next: Option<char>| {
        next.is_some_and(|next| next.is_alphanumeric() || "._-".contains(next))
    };
    let found = words.match_indices(text).map(|(at, _)| at..at + text.len()).filter(|range| {
        text.len() >= DISTINCTIVE_LENGTH
            || !(is_in_word(words[..range.start].chars().next_back())
                || is_in_word(words[range.end..].trim_end_matches('.').chars().next()))
    });
    for range in found.collect::<Vec<_>>().into_iter().rev() {
        words.replace_range(range, Diagnostic::HIDDEN);
    }
}
