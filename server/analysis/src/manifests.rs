//! A release's resources as data, and the way back from a part of one to the line that causes it.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use chart::render::Rendered;
use chart::{Resolved, Target};
use rayon::prelude::*;
use template::source_map::{Source, SourceMap};
use values::{FileId, Node, Problem, Span, Step, ValuePath};

use crate::definition::winner;
use crate::keys::key_at;
use crate::{Snapshot, salvage, show};

pub struct Manifest {
    /// Its spans count from `start`. Every number is a float, as in JSON.
    pub node: Node,
    /// The position of its document in [`Rendered::documents`], and of that one's output.
    pub document: usize,
    pub output: usize,
    /// Where the document starts in the output.
    pub start: usize,
}

/// Which part of a field is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Key,
    Value,
    /// The field is a map that lacks something.
    Missing,
}

/// What made a part of a manifest.
pub struct Author {
    /// The template text or action, and the calls that led there, innermost first.
    pub writer: Span,
    pub via: Vec<Span>,
    pub values: Vec<ValuePath>,
}

/// In the order in which Helm prints them. An instance has none.
pub fn manifests(snapshot: &Snapshot, target: &Target) -> Arc<Vec<Manifest>> {
    let parsed = snapshot.per_target(target, "manifests", |snapshot, _, _| {
        parse(&salvage::rendered(snapshot, target))
    });
    parsed.unwrap_or_default()
}

pub fn parse(rendered: &Rendered) -> Vec<Manifest> {
    parse_with(rendered, false)
}

pub(crate) fn parse_with(rendered: &Rendered, exact: bool) -> Vec<Manifest> {
    let of_document = |position: usize| {
        let document = &rendered.documents[position];
        let (output, start) = (document.output, document.range.start);
        let nodes = document.node(rendered, exact).cloned().map(resources).unwrap_or_default();
        nodes.into_iter().map(move |node| Manifest { node, document: position, output, start })
    };
    (0..rendered.documents.len()).into_par_iter().flat_map_iter(of_document).collect()
}

/// The document itself, or what a `List` holds.
fn resources(node: Node) -> Vec<Node> {
    let is_list =
        node.get("kind").and_then(Node::as_text).is_some_and(|kind| kind.ends_with(b"List"));
    match node.get("items").filter(|_| is_list) {
        Some(items) => {
            items.as_list().unwrap_or_default().iter().cloned().flat_map(resources).collect()
        }
        None => node.is_map().then_some(node).into_iter().collect(),
    }
}

impl Manifest {
    /// Empty where there is no string.
    pub fn text(&self, keys: &[&str]) -> &str {
        let node = keys.iter().try_fold(&self.node, |node, key| node.get(key));
        node.and_then(|node| node.as_text()?.to_str().ok()).unwrap_or_default()
    }

    pub fn api_version(&self) -> &str {
        self.text(&["apiVersion"])
    }

    pub fn kind(&self) -> &str {
        self.text(&["kind"])
    }

    /// As in `Deployment/web`.
    pub fn title(&self) -> String {
        match self.text(&["metadata", "name"]) {
            _ if self.kind().is_empty() => "a manifest without a kind".into(),
            "" => self.kind().into(),
            name => format!("{}/{name}", self.kind()),
        }
    }

    /// Where one of its nodes is written in the output, from its key on.
    pub fn range_of(&self, node: &Node) -> Range<usize> {
        let (key, value) = (node.origin.key, node.origin.value_span());
        self.start + key.start.min(value.start) as usize
            ..self.start + key.end.max(value.end) as usize
    }

    /// The field whose key or scalar is at this offset of the output.
    pub fn field_at(&self, offset: usize) -> Option<ValuePath> {
        Some(key_at(&self.node, offset.checked_sub(self.start)?)?.1)
    }

    /// A problem at the winning line of the value that wrote this part of `field`, or else at the
    /// template's line. It traces the render, so it is for faults that get reported.
    pub fn fault(
        &self,
        snapshot: &Snapshot,
        resolved: &Resolved,
        field: &[Step],
        part: Part,
        message: impl Into<String>,
    ) -> Problem {
        let mut problem = Problem::new(message).note(match field {
            [] => format!("in {}", self.title()),
            _ => format!("in {}, at {}", self.title(), ValuePath::from(field)),
        });
        let Some(author) = self.author(snapshot, &resolved.target, field, part) else {
            return problem;
        };
        let mut lines =
            show::distinct(author.values.iter().filter_map(|key| winner(resolved, key)));
        lines.retain(|line| line.file != FileId::NONE);
        // Of several values, the one that was overridden last is the likeliest cause.
        lines.sort_by_key(|line| resolved.rank_of(*line));
        problem = problem.or_at(lines.first().copied().unwrap_or(author.writer));
        if let Some((_, others)) = lines.split_first() {
            problem = problem.related(author.writer, "written into the manifest here");
            for line in others {
                problem = problem.related(*line, "this value is part of it too");
            }
        }
        author.via.iter().fold(problem, |problem, call| problem.related(*call, "called from here"))
    }

    /// Of a field that is not there, the nearest parent counts.
    pub fn author(
        &self,
        snapshot: &Snapshot,
        target: &Target,
        field: &[Step],
        part: Part,
    ) -> Option<Author> {
        let Some(node) = self.node.at(field) else {
            return self.author(snapshot, target, field.split_last()?.1, Part::Missing);
        };
        let traced = salvage::traced(snapshot, target);
        let text = &traced.rendered.outputs.get(self.output)?.text;
        let map = traced.map(&snapshot.sources, self.output);
        let in_output = |span: Span| {
            let range = self.start + span.start as usize..self.start + span.end as usize;
            let line = text.get(range.start..)?.lines().next().unwrap_or_default();
            let line_end = range.start + line.len();
            Some(range.start..if range.is_empty() { line_end } else { range.end })
        };
        let (key, value) = (in_output(node.origin.key)?, in_output(node.origin.value_span())?);
        let keys = |range| values_in(map, range).map(|source| source.key.clone()).collect();
        let (place, values): (_, Vec<_>) = match (part, node.children().next()) {
            (Part::Key, _) => (key.clone(), keys(key)),
            (_, None) if part == Part::Value && !node.is_null() => (value.clone(), keys(value)),
            (_, None) => (key, keys(value)),
            // A map or list comes from the value whose children gave their names to its own.
            (_, Some((step, child))) => {
                let first = match step {
                    Step::Key(_) => in_output(child.origin.key)?.start,
                    _ => value.start,
                };
                let parents = values_in(map, first..first + 1)
                    .filter(|source| source.is_name_only)
                    .filter_map(|source| Some(source.key.split_last()?.1.into()));
                // Or from a text such as `{a}`, which was printed without quotes.
                let whole = values_in(map, value.start..value.start + 1).filter(|source| {
                    !source.is_name_only
                        && part == Part::Value
                        && b"{[".contains(&text[value.start])
                });
                let parents: Vec<_> = parents.collect();
                (
                    key,
                    if parents.is_empty() {
                        whole.map(|it| it.key.clone()).collect()
                    } else {
                        parents
                    },
                )
            }
        };
        let segment = map.source_at(place.start.min(text.len().checked_sub(1)?))?;
        let written = text[place.start..place.end.min(segment.range.end)].lines().next();
        Some(Author {
            writer: segment.writer_of(place.start..place.start + written.map_or(0, <[u8]>::len)),
            via: segment.trail.calls.clone(),
            values: show::distinct(values),
        })
    }
}

fn values_in(map: &SourceMap, range: Range<usize>) -> impl Iterator<Item = &Source> {
    map.touching(range).flat_map(|segment| map.values(segment))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preview::target_for;
    use crate::testing::Project;

    const CHART: &str = "\
-- app/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0}
-- app/values.yaml
port: 80
nothing:
extra:
  list:
    - a: 1
      b: 2
text: '{a}'
-- app/templates/all.yaml
kind: List
items:
- kind: Pod
  metadata: {name: web}
  spec:
    port: {{ .Values.port }}
    fixed: 1
    empty: {{ .Values.nothing }}
    extra:
      {{- toYaml .Values.extra | nindent 6 }}
    text: {{ .Values.text }}
";

    #[test]
    fn a_fault_is_placed_at_the_value_that_wrote_it_or_else_in_the_template() {
        let project = Project::new(CHART);
        let snapshot = &project.snapshot;
        let target = target_for(snapshot, &project.path("app/templates/all.yaml")).unwrap();
        let resolved = snapshot.resolve(&target).unwrap();
        let pod = &manifests(snapshot, &target)[0];
        for (field, part, expected) in [
            ("spec.port", Part::Value, "app/values.yaml:1 app/templates/all.yaml:6"),
            ("spec.port", Part::Key, "app/templates/all.yaml:6"),
            ("spec.fixed", Part::Value, "app/templates/all.yaml:7"),
            ("spec.empty", Part::Value, "app/values.yaml:2 app/templates/all.yaml:8"),
            ("spec.text", Part::Value, "app/values.yaml:7 app/templates/all.yaml:11"),
            ("spec", Part::Missing, "app/templates/all.yaml:5"),
            ("spec.extra", Part::Missing, "app/values.yaml:3 app/templates/all.yaml:9"),
            ("spec.extra.list", Part::Value, "app/values.yaml:4 app/templates/all.yaml:10"),
            ("spec.extra.list[0]", Part::Missing, "app/values.yaml:5 app/templates/all.yaml:10"),
            ("spec.extra.list[0].b", Part::Key, "app/values.yaml:6 app/templates/all.yaml:10"),
        ] {
            let path: ValuePath = field.parse().unwrap();
            let problem = pod.fault(snapshot, &resolved, &path, part, "wrong");
            let spans = problem.span.into_iter().chain(problem.related.iter().map(|it| it.0));
            assert_eq!(project.places(spans).join(" "), expected, "{field} {part:?}");
            assert_eq!(problem.notes, [format!("in Pod/web, at {field}")]);
        }
    }

    #[test]
    fn an_edit_of_a_template_gives_new_manifests() {
        let project = Project::new(CHART);
        let kind = |project: &Project| {
            let target = target_for(&project.snapshot, &project.path("app/values.yaml")).unwrap();
            manifests(&project.snapshot, &target)[0].title()
        };
        assert_eq!(kind(&project), "Pod/web");
        assert_eq!(kind(&project.edited("-- app/templates/all.yaml\nkind: Job")), "Job");
    }
}
