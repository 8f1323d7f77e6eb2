//! The changes that rename a key: in layers, templates, schemas and the conditions of `Chart.yaml`.

use bstr::ByteSlice;
use chart::{LayerKind, Resolved, Sources};
use values::{FileId, Node, Problem, Result, Span, Step, Value, ValuePath};

use super::{Change, doubts, is_field_name};
use crate::flow::fits;
use crate::references::bare;
use crate::schema::Schema;
use crate::show;
use crate::subject::{Reader, Subject};
use crate::symbol::LENIENT;

pub fn changes(
    sources: &Sources,
    readers: &[&Reader],
    subject: &Subject,
    name: &str,
) -> Result<Vec<Change>> {
    // A read inside a loop over a map serves each of its entries, so all of them take the new name.
    let widest = readers.iter().flat_map(|reader| {
        subject.read(reader).into_iter().map(|(_, key)| Subject::of(&reader.resolved, key))
    });
    let narrow = subject;
    let subject = &widest
        .chain([subject.clone()])
        .max_by_key(|wide| wide.path.iter().filter(|step| **step == Step::Each).count())
        .expect("there is one");
    let mut changes = Vec::new();
    for reader in readers {
        let renaming = Renaming {
            sources,
            resolved: &reader.resolved,
            subject,
            keys: subject.keys_in(&reader.resolved),
            name,
        };
        renaming.check(reader, narrow)?;
        changes.extend(
            [
                renaming.in_layers()?,
                renaming.in_templates(reader)?,
                renaming.in_schemas(),
                renaming.in_dependencies()?,
            ]
            .concat(),
        );
    }
    Ok(changes)
}

struct Renaming<'a> {
    sources: &'a Sources,
    resolved: &'a Resolved,
    subject: &'a Subject,
    /// The subject's keys in this target.
    keys: Vec<ValuePath>,
    name: &'a str,
}

impl Renaming<'_> {
    fn is_subject(&self, path: &[Step]) -> bool {
        self.keys.iter().any(|key| fits(key, path))
    }

    fn check(&self, reader: &Reader, narrow: &Subject) -> Result<()> {
        let Renaming { resolved, subject, name, .. } = *self;
        let old = &narrow.path;
        if old.len() == 1 && [&old[0], &Step::key(name)].contains(&&Step::key("global")) {
            return Err("Helm itself gives `global` its meaning".into());
        }
        if let Some(layer) = resolved.layers.iter().find(|layer| self.is_subject(&layer.mount)) {
            let what = if layer.kind == LayerKind::Module {
                "module, which goes by this file's name"
            } else {
                "subchart; give it an `alias` instead"
            };
            return Err(Problem::at(Span::start_of(layer.file()), format!("`{old}` is a {what}")));
        }
        let mut unknown = resolved.unknowns().map(|(_, unknown)| unknown);
        if let Some(unknown) = unknown.find(|it| self.keys.iter().any(|key| it.could_set(key))) {
            return Err(Problem::at(
                unknown.place,
                format!("`{old}` may also be in {}", unknown.what),
            ));
        }
        let mut renamed = subject.clone();
        *renamed.path.0.last_mut().expect("a key has a name") = Step::key(name);
        let taken = renamed
            .written(resolved)
            .first()
            .map(|(_, node)| node.origin.key)
            .or(renamed.read(reader).first().map(|(span, _)| *span));
        if let Some(span) = taken.filter(|_| renamed != *subject) {
            return Err(Problem::at(span, format!("`{}` is already in use here", renamed.path)));
        }
        // A chart that does not set the key can only be affected where it reads it by name.
        if subject.written(resolved).is_empty() {
            return Ok(());
        }
        let (flow, last) = (&reader.flow, old.last().expect("a key has a name"));
        // Unlike a loop, a computed key may pick some entries only, so renaming all would go too far.
        let widened = |holder: &ValuePath| {
            narrow.keys_in(resolved).iter().zip(&self.keys).any(|(own, wide)| {
                own.get(holder.len()) != wide.get(holder.len())
                    && fits(holder, &own[..holder.len()])
            })
        };
        let computed = |span| {
            Problem::at(span, format!("this may reach `{old}` through keys that are computed"))
        };
        if let Some((span, _)) = flow.computed_reads.iter().find(|(_, holder)| widened(holder)) {
            return Err(computed(*span));
        }
        for escape in &flow.escapes {
            let depth = escape.key.len();
            let is_named = escape.names.as_ref().is_none_or(|names| {
                names.iter().any(|known| Step::Key(known.clone()) == *last || known == name)
            });
            let lies_inside = |key: &ValuePath| {
                key.len() > depth
                    && (escape.is_deep || key.len() == depth + 1)
                    && fits(&escape.key, &key[..depth])
            };
            if is_named && self.keys.iter().any(lies_inside) {
                let holder =
                    if escape.key.is_empty() { ".Values".into() } else { escape.key.to_string() };
                let how = if escape.is_deep {
                    "is used whole"
                } else {
                    "is read by keys that are computed"
                };
                return Err(match escape.key.iter().all(|step| *step == Step::Each) && depth > 0 {
                    true => computed(escape.span),
                    false => Problem::at(
                        escape.span,
                        format!("`{holder}` {how} here, so the name of `{old}` matters"),
                    ),
                });
            }
        }
        if let Some((span, _)) = flow.unsure.iter().find(|(_, step)| *step == last) {
            return Err(Problem::at(
                *span,
                format!(
                    "this reads from a map that is only known at run time, so it may be `{old}`"
                ),
            ));
        }
        if let Step::Key(last) = last {
            doubts::in_unfollowed_text(self.sources, reader, last)
        } else {
            Ok(())
        }
    }

    fn in_layers(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (path, node) in self.subject.written(self.resolved) {
            let span = node.origin.key;
            let rank = self
                .resolved
                .rank_of(span)
                .ok_or_else(|| Problem::at(span, "this key cannot be rewritten"))?;
            let layer = &self.resolved.layers[rank];
            let spells_a_path = layer.kind == LayerKind::Set || layer.is_assignment();
            if matches!(layer.kind, LayerKind::Instance | LayerKind::DeployEntry) {
                return Err(Problem::at(span, format!("deploy.yaml gives `{path}` its name")));
            }
            if let Some(copy) = paths_of(&layer.values, span, &layer.mount)
                .into_iter()
                .find(|other| !self.is_subject(other) && !spells_a_path)
            {
                return Err(Problem::at(span, format!("an alias also makes this line `{copy}`")));
            }
            changes.extend(self.in_comments(span.file, &path[layer.mount.len()..]));
            let inner = bare(self.sources, span);
            changes.push(match layer.kind {
                // A key of `set` may spell several steps.
                _ if spells_a_path => {
                    let first = paths_of(&layer.values, span, &layer.mount)
                        .iter()
                        .map(|spelled| spelled.len())
                        .min()
                        .unwrap_or(path.len());
                    (self.part(inner, path.len() - first)?, self.name.into())
                }
                // A template may compute the key, and a folded or encoded string hides it.
                _ if self.resolved.target.environment.release.is_some()
                    && self
                        .sources
                        .file(span.file)
                        .is_none_or(|file| path.last() != Some(&Step::key(file.slice(inner)))) =>
                {
                    return Err(Problem::at(
                        span,
                        format!("`{path}` is not spelled out here, so it cannot be rewritten"),
                    ));
                }
                _ if inner != span => (inner, self.name.into()),
                // Inside braces these would end a plain key.
                _ if self.name.contains([',', '[', ']', '{', '}', ':', '?']) => {
                    (span, format!("\"{}\"", self.name))
                }
                _ => (span, show::as_yaml(&Value::from(self.name)).trim_end().into()),
            });
        }
        Ok(changes)
    }

    /// `## @param image.tag`, from which a chart's README is generated.
    fn in_comments(&self, file: FileId, written: &[Step]) -> Vec<Change> {
        let (Some(file), Some(Step::Key(old))) = (self.sources.file(file), written.last()) else {
            return Vec::new();
        };
        let tagged = format!("# @param {}", ValuePath::from(written));
        let ends = file
            .text()
            .find_iter(&tagged)
            .map(|start| start + tagged.len())
            .filter(|end| file.text().get(*end).is_none_or(|next| b" .[\r\n".contains(next)));
        ends.filter(|end| file.text()[..*end].ends_with(old))
            .map(|end| (Span::new(file.id, end - old.len()..end), self.name.into()))
            .collect()
    }

    fn in_templates(&self, reader: &Reader) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (span, _) in self.subject.read(reader) {
            let file = self.sources.file(span.file).expect("the template was read");
            if reader.flow.guessed.contains(&span) && file.storage != chart::sources::Storage::Disk
            {
                continue;
            }
            if let Some(other) =
                reader.flow.reads[&span].iter().find(|other| !self.is_subject(other))
            {
                return Err(Problem::at(span, format!("this also reads `{other}`")));
            }
            if reader.flow.from_dicts.contains(&span) {
                return Err(Problem::at(
                    span,
                    "this also reads a key that a template writes into a dict",
                ));
            }
            if file.slice(span).starts_with(b".") && !is_field_name(self.name) {
                return Err(Problem::at(
                    span,
                    format!("`{}` cannot follow a dot, as it would have to here", self.name),
                ));
            }
            changes.push((bare(self.sources, span), self.name.into()));
        }
        Ok(changes)
    }

    fn in_schemas(&self) -> Vec<Change> {
        let mut spans = Vec::new();
        for (schema, path) in
            self.keys.iter().flat_map(|key| Schema::around(self.sources, self.resolved, key))
        {
            let Some((Step::Key(old), parent)) = path.split_last() else { continue };
            for part in schema.constraints(parent) {
                let maps: Vec<&Node> =
                    ["properties", "dependencies", "dependentRequired", "dependentSchemas"]
                        .into_iter()
                        .filter_map(|keyword| part.get(keyword))
                        .collect();
                let lists = part
                    .get("required")
                    .into_iter()
                    .chain(maps.iter().flat_map(|map| map.entries()).map(|(_, node)| node))
                    .filter_map(Node::as_list);
                let listed = lists.flatten().filter(|item| item.as_text() == Some(old));
                spans.extend(
                    maps.iter()
                        .filter_map(|map| map.get(old))
                        .chain(listed)
                        .map(|node| node.origin.key),
                );
            }
        }
        spans.into_iter().map(|span| (bare(self.sources, span), self.name.into())).collect()
    }

    fn in_dependencies(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (mount, chart) in self.resolved.charts() {
            for (position, dependency) in chart.metadata.dependencies().iter().enumerate() {
                let document = self
                    .sources
                    .file(dependency.span.file)
                    .and_then(|file| file.values(LENIENT).ok());
                let Some(entry) = document.as_ref().and_then(|document| {
                    document.get("dependencies")?.child(&Step::Index(position))
                }) else {
                    continue;
                };
                if let Some(condition) = entry.get("condition") {
                    let mut start = bare(self.sources, condition.origin.value_span()).start;
                    for written in dependency.condition.split(',') {
                        let span =
                            Span { start, end: start + written.len() as u32, ..dependency.span };
                        let path = mount.join(&ValuePath::of_keys(written.split('.')));
                        let depth = (mount.len() + 1..=path.len())
                            .find(|depth| self.is_subject(&path[..*depth]));
                        changes.extend(
                            depth
                                .map(|depth| self.part(span, depth - mount.len() - 1))
                                .transpose()?
                                .map(|part| (part, self.name.into())),
                        );
                        start = span.end + 1;
                    }
                }
                let tags =
                    dependency.tags.iter().flatten().map(|tag| ValuePath::of_keys(["tags", tag]));
                let imports = entry
                    .get("import-values")
                    .into_iter()
                    .flat_map(|imports| imported_paths(imports, &mount, dependency.key()));
                let overlaps = |path: &ValuePath| {
                    self.keys.iter().any(|key| {
                        fits(&key[..key.len().min(path.len())], &path[..key.len().min(path.len())])
                    })
                };
                if let Some(path) = tags.chain(imports).find(overlaps) {
                    return Err(Problem::at(
                        dependency.span,
                        format!("this dependency's tags or imports name `{path}`"),
                    ));
                }
            }
        }
        Ok(changes)
    }

    /// One step of a path that is written with dots.
    fn part(&self, path: Span, position: usize) -> Result<Span> {
        let file = self.sources.file(path.file).expect("the file was read");
        let steps: Vec<&[u8]> = file.slice(path).split_str(".").collect();
        let start = path.start as usize
            + steps.iter().take(position).map(|step| step.len() + 1).sum::<usize>();
        let fitting = steps.get(position).filter(|step| {
            self.subject.path.last() == Some(&Step::key(step))
                && !self.name.contains(['.', ',', '['])
        });
        Ok(Span::new(
            path.file,
            start
                ..start
                    + fitting
                        .ok_or_else(|| Problem::at(path, "this path cannot be rewritten"))?
                        .len(),
        ))
    }
}

/// Every path in a layer whose key is written at `span`.
fn paths_of(node: &Node, span: Span, path: &ValuePath) -> Vec<ValuePath> {
    let below = node.children().flat_map(|(step, child)| {
        let path = path.child(step);
        (child.origin.key == span)
            .then(|| path.clone())
            .into_iter()
            .chain(paths_of(child, span, &path))
    });
    below.collect()
}

/// Where the imports of the subchart `name` come from, and where they land unless that is the top.
fn imported_paths(imports: &Node, mount: &ValuePath, name: &str) -> Vec<ValuePath> {
    let path = |prefix: String, node: Option<&Node>| {
        Some(mount.join(&ValuePath::of_keys(format!("{prefix}{}", node?.as_text()?).split('.'))))
    };
    let of_import = |import| {
        [
            path(format!("{name}.exports."), Some(import)),
            path(format!("{name}."), import.get("child")),
            path(String::new(), import.get("parent")),
        ]
    };
    imports.as_list().unwrap_or_default().iter().flat_map(of_import).flatten().collect()
}
