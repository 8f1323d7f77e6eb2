//! The hover of a Kubernetes field, in a template or on a value that becomes one.

use std::path::Path;

use chart::{File, Target};
use kube::PodSpec;
use template::source_map::Effect;
use values::formats::yaml;
use values::{FileId, Node, Span, Step, ValuePath};

use super::completion::{PROBE, landings, with_probe};
use super::{Field, described, outline, releases, toleration};
use crate::blame::with_copies;
use crate::hover::markdown;
use crate::keys::key_at;
use crate::layout::Layout;
use crate::manifests::{Manifest, Part, manifests};
use crate::symbol::{LENIENT, as_layer};
use crate::usage::role;
use crate::{Snapshot, salvage, show};

/// The place that is described, and blocks of Markdown.
pub fn hover(snapshot: &Snapshot, path: &Path, offset: usize) -> Option<(Span, Vec<String>)> {
    let file = snapshot.sources.read(path).ok().filter(|file| offset <= file.text().len())?;
    let is_template = role(&snapshot.sources, path).is_template();
    releases(snapshot, path).iter().find_map(|target| {
        let hovered = Hovered { snapshot, target, file: &file, offset };
        let found = if is_template { hovered.in_template() } else { hovered.in_values() };
        found.filter(|(_, blocks)| !blocks.is_empty())
    })
}

struct Hovered<'a> {
    snapshot: &'a Snapshot,
    target: &'a Target,
    file: &'a File,
    offset: usize,
}

impl Hovered<'_> {
    fn in_template(&self) -> Option<(Span, Vec<String>)> {
        let text = outline::without_actions(self.file.text(), self.offset)?;
        let unrendered = outline::field_at(&text, self.offset);
        let word = unrendered.as_ref().map(|(_, cursor)| cursor.range.clone());
        let span = Span::new(self.file.id, word.unwrap_or(self.offset..self.offset));
        if let Some(blocks) = self.as_rendered() {
            return Some((span, blocks));
        }
        let (mut field, cursor) = unrendered.filter(|_| !span.is_empty())?;
        if !cursor.wants_value {
            field.path.0.push(Step::key(self.file.slice(span)));
        }
        let mut blocks = self.of_written_toleration(&text).unwrap_or_default();
        blocks.extend(self.of_field(&field));
        Some((span, blocks))
    }

    /// The text at the cursor, where the render first copied it to.
    fn as_rendered(&self) -> Option<Vec<String>> {
        let traced = salvage::traced(self.snapshot, self.target);
        let manifests = manifests(self.snapshot, self.target);
        let is_own = |it: &&Manifest| traced.rendered.outputs[it.output].template == self.file.id;
        let manifests = manifests.iter().filter(|it| it.output < traced.rendered.outputs.len());
        let manifests = manifests.filter(|it| traced.rendered.may_use(it.output, self.file.id));
        let (own, others): (Vec<_>, Vec<_>) = manifests.partition(is_own);
        // Only a helper's text is worth the maps of all other outputs.
        let (manifest, path) =
            if own.is_empty() { others } else { own }.into_iter().find_map(|manifest| {
                let segments = &traced.map(&self.snapshot.sources, manifest.output).segments;
                let mut copies = segments.iter().filter(|it| {
                    it.is_copy
                        && it.writer.file == self.file.id
                        && it.writer.range().contains(&self.offset)
                });
                let path = copies.find_map(|it| {
                    manifest.field_at(it.range.start + self.offset - it.writer.start as usize)
                })?;
                Some((manifest, path))
            })?;
        let mut blocks = self.of_toleration(&manifest.node, &path, Some(manifest));
        blocks.extend(self.of_field(&Field::of(manifest, path)));
        Some(blocks)
    }

    /// One in a branch that does not run, provided that no action has a part in it.
    fn of_written_toleration(&self, text: &[u8]) -> Option<Vec<String>> {
        let layout = Layout::of(text);
        let entry = layout.last_before(self.offset);
        let depth = toleration::depth(&layout.path(entry))?;
        let item = &layout.0[layout.outwards(entry).nth(layout.path(entry).len() - depth)?];
        let range = item.key.start - item.column..item.end;
        let written = Some(&text[range.clone()]).filter(|it| **it == self.file.text()[range])?;
        let list = yaml::read(FileId::NONE, written, LENIENT).ok()?;
        Some(toleration::blocks(self.snapshot, self.target, list.as_list()?, 0, None))
    }

    fn in_values(&self) -> Option<(Span, Vec<String>)> {
        let document = as_layer(self.file)?;
        let (span, written) = key_at(&document, self.offset)?;
        let node = document.at(&written)?;
        let manifests = manifests(self.snapshot, self.target);
        let landed = self.landing(&manifests, &written);
        // The layer's own text counts, since a higher layer may have replaced the list.
        let manifest = landed.as_ref().map(|(manifest, _)| *manifest);
        let mut blocks = self.of_toleration(&document, &written, manifest);
        let field = landed.map(|(manifest, path)| Field::of(manifest, path));
        blocks.extend(field.or_else(|| self.if_filled(node)).and_then(|it| self.of_field(&it)));
        Some((span, blocks))
    }

    /// The first field that holds just this value.
    fn landing<'m>(
        &self,
        manifests: &'m [Manifest],
        written: &[Step],
    ) -> Option<(&'m Manifest, ValuePath)> {
        manifests.first()?;
        let resolved = self.snapshot.resolve(self.target).ok()?;
        let key = resolved.mounts_of(self.file.id).first()?.join(written);
        let value = resolved.values.at(&key)?;
        let traced = salvage::traced(self.snapshot, self.target);
        let keys = with_copies(&resolved, &key);
        let may_hold = |manifest: &&Manifest| {
            manifest.output < traced.rendered.outputs.len()
                && keys.iter().any(|key| traced.rendered.may_hold(manifest.output, key))
        };
        let candidates = Vec::from_iter(manifests.iter().filter(may_hold));
        let shown = show::brief(value);
        let is_value = |node: &Node| {
            node.children().next().is_some() == value.children().next().is_some()
                && show::brief(node) == shown
        };
        candidates.iter().enumerate().find_map(|(tried, &manifest)| {
            // Most values land in the first; one that does not may land nowhere.
            if tried == 1 {
                traced.trace(&self.snapshot.sources, candidates.iter().map(|it| it.output));
            }
            let text = &traced.rendered.outputs[manifest.output].text;
            let holds_value = |path: &&[Step]| {
                let author = || manifest.author(self.snapshot, self.target, path, Part::Value);
                manifest.node.at(path).is_some_and(is_value)
                    && author().is_some_and(|author| author.values.contains(&key))
            };
            let map = traced.map(&self.snapshot.sources, manifest.output);
            map.outputs_of_keys(&keys, Effect::Value).into_iter().find_map(|range| {
                let lead = text[range.start..].iter().take_while(|it| b" \n-".contains(it)).count();
                let path = manifest.field_at(range.start + lead)?;
                let path = (1..=path.len()).rev().map(|depth| &path[..depth]).find(holds_value)?;
                Some((manifest, path.into()))
            })
        })
    }

    /// Where an empty map or list would land, were there something in it to make its `with` run.
    fn if_filled(&self, node: &Node) -> Option<Field> {
        let span = node.origin.value_span();
        let (text, depth) = match self.file.slice(span) {
            b"{}" => (format!("{{{PROBE}: 1}}"), 0),
            b"[]" => (format!("[{{{PROBE}: 1}}]"), 1),
            _ => return None,
        };
        let probed = with_probe(self.snapshot, &self.file.path, span.range(), text);
        let (mut field, _) =
            landings(&probed, self.target).into_iter().find(|it| !it.1.wants_value)?;
        field.path.0.truncate(field.path.len().checked_sub(depth)?);
        Some(field)
    }

    fn of_toleration(
        &self,
        root: &Node,
        path: &[Step],
        manifest: Option<&Manifest>,
    ) -> Vec<String> {
        let found = toleration::depth(path).and_then(|depth| match &path[..depth] {
            [list @ .., Step::Index(index)] => Some((root.at(list)?.as_list()?, *index)),
            _ => None,
        });
        let pod = manifest.and_then(|manifest| PodSpec::of(&manifest.node));
        let blocks =
            |(list, index)| toleration::blocks(self.snapshot, self.target, list, index, pod);
        found.map(blocks).unwrap_or_default()
    }

    fn of_field(&self, field: &Field) -> Option<String> {
        let schemas = field.schemas(self.snapshot, self.target);
        let schema = field.schema(&schemas)?;
        let title = format!(
            "**{}** · {} · {}",
            markdown::code(&field.path.to_string()),
            markdown::text(&field.kind),
            markdown::code(&schema.type_name())
        );
        let description = described(schema);
        let choices: Vec<_> = schema.choices().iter().map(show::brief).collect();
        // The built-in descriptions list their values themselves.
        let choices = match choices.iter().all(|choice| description.contains(choice)) {
            true => String::new(),
            false => {
                format!("One of {}.", show::list(choices.iter().map(|it| markdown::code(it)), 20))
            }
        };
        let parts: Vec<_> =
            [title, description, choices].into_iter().filter(|it| !it.is_empty()).collect();
        Some(parts.join("\n\n"))
    }
}

impl Field {
    fn of(manifest: &Manifest, path: ValuePath) -> Field {
        Field { api_version: manifest.api_version().into(), kind: manifest.kind().into(), path }
    }
}
