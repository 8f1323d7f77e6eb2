//! `configMapGenerator` and `secretGenerator`.

use std::path::Path;
use std::rc::Rc;

use bstr::ByteSlice;
use values::merge::{Nulls, Rule};
use values::{Content, Node, Origin, Span, Step, Table, Text};

use super::transformers::add_pairs;
use super::{Build, Builder, Overlay, Resource};
use crate::declared::repository::{at, is_set, list, text};
use crate::sources::normalize;

/// What one generator reads.
#[derive(Default)]
struct Inputs {
    data: Vec<(Text, Node)>,
    files: Vec<Rc<Path>>,
    /// Where each file that is not here is named, and its key if it has one.
    missing: Vec<(Span, Option<Text>)>,
}

impl Builder<'_> {
    pub(super) fn generate(&self, overlay: &Overlay, build: &mut Build) {
        let generators = [
            ("configMapGenerator", "ConfigMap", "data"),
            ("secretGenerator", "Secret", "stringData"),
        ];
        for (field, kind, holder) in generators {
            for generator in overlay.list(field) {
                let Some(new) = self.generated(overlay, generator, kind, holder) else { continue };
                let behavior = text(generator, "behavior");
                let is_meant = Resource::meant_by(&new.node);
                let mut all = build.resources.iter_mut();
                match all.rfind(|it| matches!(&*behavior, "merge" | "replace") && is_meant(it)) {
                    Some(old) => absorb(old, new, holder, behavior == "merge"),
                    None => build.resources.push(new),
                }
            }
        }
    }

    fn generated(
        &self,
        overlay: &Overlay,
        generator: &Node,
        kind: &str,
        holder: &str,
    ) -> Option<Resource> {
        let map = |entries: Vec<(Text, Node)>| {
            Node::new(Content::Map(Table::from_iter(entries)), generator.origin)
        };
        let word = |word: &str| Node::new(Content::Str(word.into()), generator.origin);
        let own = |field: &str| Some((field.into(), at(generator, field)?.clone()));
        let Inputs { data, files, missing } = self.inputs(overlay.folder, generator);
        let mut node = map(vec![
            ("apiVersion".into(), word("v1")),
            ("kind".into(), word(kind)),
            ("metadata".into(), map(own("name").into_iter().chain(own("namespace")).collect())),
            (holder.into(), map(data)),
        ]);
        let options = [at(&overlay.own, "generatorOptions"), at(generator, "options")];
        for field in ["labels", "annotations"] {
            let all = options.iter().flatten().filter_map(|it| at(it, field));
            all.for_each(|pairs| add_pairs(&mut node, field, pairs));
        }
        let mut resource = Resource::new(&self.file_in(overlay.folder)?, node)?;
        resource.is_hashed =
            !options.iter().flatten().any(|it| is_set(it, "disableNameSuffixHash"));
        resource.more_files = files;
        for (place, key) in missing {
            let key = [Step::key(holder)].into_iter().chain(key.map(Step::Key)).collect();
            resource.doubt(place, "a generator's file that is not here", key);
        }
        Some(resource)
    }

    fn inputs(&self, folder: &Path, generator: &Node) -> Inputs {
        let mut inputs = Inputs::default();
        let texts = |nodes: &'_ [Node]| {
            Vec::from_iter(
                nodes.iter().filter_map(|it| Some((it.as_text()?.to_string(), it.origin))),
            )
        };
        let mut read = |name: &str, origin: Origin, key: Option<Text>| {
            let path = normalize(&folder.join(name));
            let file = self.repository.sources.read(&path).ok();
            inputs.files.push(path.into());
            inputs.missing.extend(file.is_none().then(|| (origin.value_span(), key)));
            file
        };
        let mut add = |key: &[u8], value: Text, origin| {
            inputs.data.push((Text::new(key), Node::new(Content::Str(value), origin)));
        };
        for (name, origin) in texts(list(generator, "envs"))
            .into_iter()
            .chain(texts(at(generator, "env").map_or(&[], std::slice::from_ref)))
        {
            let Some(file) = read(&name, origin, None) else { continue };
            let mut start = 0;
            for whole in file.text().lines_with_terminator() {
                let line = whole.trim_start().trim_end_with(|it| it == '\r' || it == '\n');
                let origin = Origin::at(Span::new(file.id, start..start + whole.trim_end().len()));
                if !matches!(line, [] | [b'#', ..]) {
                    let (key, value) = line.split_once_str("=").unwrap_or((line, b""));
                    add(key, Text::new(value), origin);
                }
                start += whole.len();
            }
        }
        for (literal, origin) in texts(list(generator, "literals")) {
            let (key, value) = literal.split_once('=').unwrap_or((&literal, ""));
            let unquoted =
                ['"', '\''].iter().find_map(|it| value.strip_prefix(*it)?.strip_suffix(*it));
            add(key.as_bytes(), unquoted.unwrap_or(value).into(), origin);
        }
        for (entry, origin) in texts(list(generator, "files")) {
            let base_name = entry.rsplit('/').next().unwrap_or_default();
            let (key, name) = entry.split_once('=').unwrap_or((base_name, &entry));
            if let Some(file) = read(name, origin, Some(key.into())) {
                let whole = Origin::at(Span::new(file.id, 0..file.text().len()));
                add(key.as_bytes(), file.text().clone(), whole);
            }
        }
        inputs
    }
}

fn absorb(old: &mut Resource, new: Resource, holder: &str, merges: bool) {
    let Some(mut data) = new.node.get(holder).cloned() else { return };
    if !merges {
        old.doubts.clear();
        old.node.as_table_mut().and_then(|table| table.remove("data"));
    } else if let Some(earlier) = old.node.get(holder) {
        data.merge_over(earlier, Nulls::Keep, Rule::Precedence);
    }
    old.node.put(holder.into(), data, Rule::Precedence);
    old.is_hashed &= new.is_hashed;
    old.doubts.extend(new.doubts);
    old.more_files.extend(new.more_files);
}
