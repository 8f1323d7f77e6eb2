//! Completion of keys and values in layers, `deploy.yaml`, `Chart.yaml` and `helm-layers.yaml`.

use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;
use chart::sources::Change;
use chart::{File, Sources};
use values::contest::contested_keys;
use values::{Step, Value, ValuePath};

use super::{Completion, CompletionKind as Kind, Typed};
use crate::flow::{fits, flow};
use crate::hover::markdown;
use crate::layout::Layout;
use crate::mend::mended;
use crate::schema::Schema;
use crate::symbol::{Home, homes};
use crate::{Snapshot, embedded, show};

/// What is being typed.
pub struct Cursor {
    /// The map that gets a key, or the key that gets a value.
    pub path: ValuePath,
    pub wants_value: bool,
    pub range: Range<usize>,
    /// The keys that the map already has.
    pub taken: Vec<Step>,
    pub has_colon: bool,
}

pub fn completions(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    offset: usize,
) -> Vec<Completion> {
    let line = file.lines().range(file.lines().number_of(offset));
    let schema = Schema::of_file(&snapshot.sources, path);
    if schema.is_none()
        && Typed::at(file.text(), offset).is_some_and(|typed| typed.start > line.start)
    {
        return super::in_template::completions(snapshot, path, file, offset);
    }
    // The half-typed line must not count as a layer's word on anything. A key without a name takes
    // its place, since a parent that is left empty would be a null.
    let mut text = file.text().to_vec();
    let indent = text[line.clone()].iter().take_while(|byte| b" -".contains(byte)).count();
    let placeholder: &[u8] = if schema.is_none() { b"\"\":" } else { b"" };
    text.splice(line.start + indent..line.end, placeholder.iter().copied());
    let without_line = Snapshot {
        sources: snapshot.sources.updated([Change::Edited(path.into(), text.into())]),
        ..snapshot.clone()
    };
    let snapshot = &mended(&without_line, path).0;

    let embedded = embedded::layers(snapshot, path, Some(line.start + indent));
    let embedded = Vec::from_iter(embedded.into_iter().filter(|(layer, _)| !layer.is_assignment()));
    // The block's extent is that with the placeholder, since a blank line belongs to no block.
    let isolated = embedded.first().and_then(|(layer, _)| {
        let typed =
            embedded::isolated(&*snapshot.sources.read(path).ok()?, layer.values.origin.key)?;
        let rest = typed.lines().range(typed.lines().number_of(line.start)).end;
        let text = [&typed.text()[..line.start], &file.text()[line.clone()], &typed.text()[rest..]]
            .concat();
        Some(File::new(file.id, file.path.clone(), file.storage, text.into()))
    });
    let Some(cursor) = Cursor::at(isolated.as_ref().unwrap_or(file), offset) else {
        return Vec::new();
    };
    let below = |(_, home): (_, Home)| Home { key: cursor.path.clone(), ..home };

    let mut found = match schema {
        Some(schema) => cursor
            .by_schema(&schema, &cursor.path)
            .into_iter()
            .chain(cursor.chart_names(snapshot, path))
            .collect(),
        None => homes(snapshot, path, &cursor.path)
            .unwrap_or_default()
            .into_iter()
            .chain(embedded.into_iter().map(below))
            .flat_map(|home| cursor.in_layer(snapshot, &home))
            .collect::<Vec<_>>(),
    };
    if !cursor.wants_value {
        found.retain(|completion| {
            !completion.label.is_empty() && !cursor.taken.contains(&Step::key(&completion.label))
        });
        let quote =
            file.text()[cursor.range.clone()].first().filter(|first| b"\"'".contains(first));
        for completion in found.iter_mut().filter(|completion| completion.kind == Kind::Key) {
            completion.filter =
                quote.map(|quote| format!("{}{}", *quote as char, completion.label));
            completion.text = format!(
                "{}{}",
                show::as_yaml(&Value::from(completion.label.as_str())).trim_end(),
                if cursor.has_colon { "" } else { ": " }
            );
        }
    }
    found
}

impl Cursor {
    pub fn at(file: &File, offset: usize) -> Option<Cursor> {
        let text = file.text();
        let line = file.lines().range(file.lines().number_of(offset));
        let offset = offset.min(line.end);
        let is_word = |byte: &&u8| !b" \t:,{}[]#\"'".contains(byte);
        let range = offset - text[line.start..offset].iter().rev().take_while(is_word).count()
            ..offset + text[offset..line.end].iter().take_while(is_word).count();
        let range = match text[line.start..range.start].trim_start_with(|lead| " -".contains(lead))
        {
            [quote @ (b'"' | b'\'')] => {
                range.start - 1..range.end + usize::from(text.get(range.end) == Some(quote))
            }
            _ => range,
        };
        // With a key at the cursor, the layout tells where one would belong.
        let before = &text[line.start..range.start];
        let layout = Layout::of(&[&text[..range.start], b"x:", &text[line.end..]].concat());
        let entry = layout
            .last_before(range.start)
            .filter(|entry| layout.0[*entry].key.start >= line.start && !before.contains(&b'#'))?;
        let has_colon = text[range.end..].starts_with(b":");
        if layout.0[entry].key.start == range.start {
            let parent = layout.0[entry].parent;
            let taken = layout
                .children(parent)
                .filter(|(other, _)| *other != entry)
                .map(|(_, other)| other.step.clone())
                .collect();
            return Some(Cursor {
                path: layout.path(parent),
                wants_value: false,
                range,
                taken,
                has_colon,
            });
        }
        let mut cursor = Cursor {
            path: layout.path(Some(entry)),
            wants_value: true,
            range,
            taken: Vec::new(),
            has_colon,
        };
        let typed = text.get(layout.0[entry].key.end..cursor.range.start)?;
        cursor.enter_flow(typed.strip_prefix(b":").unwrap_or(typed)).then_some(cursor)
    }

    /// Follows braces and brackets on the line. Returns false in the middle of a scalar.
    fn enter_flow(&mut self, typed: &[u8]) -> bool {
        // For each collection that is open: the length of the path there, and whether it is a map.
        let mut open: Vec<(usize, bool)> = Vec::new();
        let mut word_start = 0;
        for (at, byte) in typed.iter().enumerate().filter(|(_, byte)| b"{}[],:".contains(byte)) {
            match byte {
                b'{' | b'[' => open.push((self.path.len(), *byte == b'{')),
                b'}' | b']' => drop(open.pop()),
                b':' => self
                    .path
                    .0
                    .push(Step::key(typed[word_start..at].trim_with(|edge| " \"'".contains(edge)))),
                _ => {}
            }
            let Some(&(length, is_map)) = open.last() else { return false };
            if *byte != b':' {
                self.path.0.truncate(length);
                self.path.0.extend((!is_map).then_some(Step::Index(0)));
            }
            self.wants_value = *byte == b':' || !is_map;
            word_start = at + 1;
        }
        typed[word_start..].iter().all(|byte| b" \"'".contains(byte)) && !typed.is_empty()
    }

    fn by_schema(&self, schema: &Schema, path: &ValuePath) -> Vec<Completion> {
        if self.wants_value {
            let flags = ["true", "false"]
                .into_iter()
                .filter(|_| schema.has_type(path, "boolean"))
                .map(String::from);
            return schema
                .choices(path)
                .into_iter()
                .map(show::brief)
                .chain(flags)
                .map(|value| Completion::new(Kind::Value, value, &self.range))
                .collect();
        }
        let key = |name: &values::Text| Completion {
            documentation: markdown::prose(
                &schema.description(&path.child(Step::Key(name.clone()))).unwrap_or_default(),
            ),
            ..Completion::new(Kind::Key, name, &self.range)
        };
        schema.keys(path).into_iter().map(key).collect()
    }

    fn in_layer(&self, snapshot: &Snapshot, Home { resolved, key, .. }: &Home) -> Vec<Completion> {
        let sources: &Sources = &snapshot.sources;
        let from_schemas = Schema::around(sources, resolved, key)
            .into_iter()
            .flat_map(|(schema, path)| self.by_schema(&schema, &path));
        if self.wants_value {
            let mut written = resolved
                .layers
                .iter()
                .rev()
                .filter_map(|layer| layer.values.at(key.strip_prefix(&layer.mount[..])?));
            let current = resolved
                .values
                .at(key)
                .or_else(|| written.next())
                .filter(|node| node.children().next().is_none());
            let flags = ["true", "false"]
                .into_iter()
                .filter(|_| current.is_some_and(|node| node.as_bool().is_some()))
                .map(String::from);
            let known = flags
                .chain(current.map(show::brief))
                .map(|value| Completion::new(Kind::Value, value, &self.range));
            return from_schemas.chain(known).collect();
        }
        // Every element of a list has the same keys.
        let pattern = ValuePath::in_any_element(key);
        let named = |step: &Step, detail: &str| {
            let Step::Key(name) = step else { return None };
            Some(Completion::new(Kind::Key, name, &self.range).detailed(detail).about_key(
                sources,
                resolved,
                &key.child(step.clone()),
            ))
        };
        let is_child = |path: &ValuePath| {
            path.split_last()
                .filter(|(_, parent)| fits(parent, &pattern))
                .map(|(last, _)| last.clone())
        };

        let mounted = resolved.charts().into_iter().filter_map(|(mount, chart)| {
            Some((is_child(&mount)?, format!("subchart {}", chart.metadata.name)))
        });
        let modules = resolved.modules.iter().filter(|_| key.is_empty()).map(|module| {
            (
                Step::Key(module.name.clone()),
                format!("module, {}", if module.is_on { "on" } else { "off" }),
            )
        });
        let mut found: Vec<Completion> = mounted
            .chain(modules)
            .filter_map(|(step, what)| Some(named(&step, "")?.detailed(what)))
            .collect();

        let off = resolved
            .layers
            .iter()
            .filter_map(|layer| layer.values.at(key.strip_prefix(&layer.mount[..])?))
            .flat_map(|node| node.entries())
            .map(|(name, _)| name);
        let parents = resolved.values.expand(&pattern);
        let set =
            parents.iter().flat_map(|parent| contested_keys(&resolved.values, parent)).chain(off);
        found.extend(
            show::distinct(set).into_iter().filter_map(|name| named(&Step::Key(name.clone()), "")),
        );
        found.extend(from_schemas);
        if let Ok(flow) = flow(snapshot, &resolved.target) {
            let is_new = |found: &[Completion], step: &Step| {
                found.iter().all(|known| Step::key(&known.label) != *step)
            };
            for (span, step) in
                flow.spelled().filter_map(|(span, read)| Some((span, is_child(read)?)))
            {
                if is_new(&found, &step) {
                    found.extend(named(
                        &step,
                        &format!("read at {}", show::short_place(sources, span)),
                    ));
                }
            }
        }
        found
    }

    /// Charts, for `chart_name`, a dependency's `name`, and the lists of folders in the configuration.
    fn chart_names(&self, snapshot: &Snapshot, path: &Path) -> Vec<Completion> {
        let sources = &snapshot.sources;
        let workspaces = snapshot.workspaces(path).unwrap_or_default();
        let charts = workspaces
            .iter()
            .flat_map(|workspace| workspace.charts.iter().map(move |chart| (workspace, chart)));
        let key = self
            .path
            .iter()
            .rev()
            .find_map(|step| if let Step::Key(key) = step { Some(key.lossy()) } else { None })
            .unwrap_or_default();
        let from = |folder: &Path, to: &Path| {
            Some(to.strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/"))
        };
        let names: Vec<String> = match (&*key, self.wants_value) {
            ("chart_name", true) => {
                let deployable =
                    charts.filter(|(_, chart)| !crate::usage::is_library(sources, chart));
                let name = |(workspace, chart): (
                    &std::sync::Arc<chart::Workspace>,
                    &std::path::PathBuf,
                )| {
                    from(
                        workspace
                            .group_set(chart)
                            .filter(|set| path.starts_with(&set.folder))?
                            .chart_root
                            .as_ref()?,
                        chart,
                    )
                };
                deployable.filter_map(name).collect()
            }
            ("name", true) if self.path.first() == Some(&Step::key("dependencies")) => {
                let own = crate::usage::load(sources, path.parent().unwrap_or(path))
                    .into_iter()
                    .flat_map(|chart| chart.subcharts.clone());
                let others = charts.filter(|(_, chart)| !path.starts_with(chart)).filter_map(
                    |(_, chart)| {
                        Some(chart::Metadata::of_folder(sources, chart).ok()?.name.clone())
                    },
                );
                own.map(|chart| chart.metadata.name.clone()).chain(others).collect()
            }
            ("charts", _) => {
                charts.filter_map(|(workspace, chart)| from(&workspace.root, chart)).collect()
            }
            ("groups", _) => workspaces
                .iter()
                .flat_map(|workspace| {
                    workspace
                        .group_sets
                        .iter()
                        .flat_map(|set| &set.groups)
                        .filter_map(|group| from(&workspace.root, group))
                })
                .collect(),
            _ => Vec::new(),
        };
        names.into_iter().map(|name| Completion::new(Kind::Value, name, &self.range)).collect()
    }
}
