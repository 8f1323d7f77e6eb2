//! `.Files`: a map of a chart's other files with methods, each file read when it is first asked for.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use template::function::Arguments;
use values::cause::Link;
use values::formats::yaml;
use values::{Cause, Data, Draft, Kind, List, Map, MapType, Record, Result, Span, Text, Value};

use crate::glob::{Flavor, Glob};
use crate::helm::Tree;
use crate::{Chart, ChartFile, File, Sources};

/// A file, with its content unless it could not be read.
pub type FileRead = (ChartFile, Option<Arc<File>>);

/// The files that the templates of one render have read.
#[derive(Clone, Default)]
pub struct FilesRead(Rc<RefCell<FxHashMap<OsString, FileRead>>>);

impl FilesRead {
    pub fn read(&self, sources: &Sources, file: &ChartFile) -> Result<Arc<File>> {
        let content = file.read(sources);
        self.0.borrow_mut().insert(file.path().into(), (file.clone(), content.clone().ok()));
        content
    }

    pub fn all(&self) -> Vec<FileRead> {
        self.0.borrow().values().cloned().collect()
    }
}

pub fn build(sources: &Sources, read: &FilesRead, tree: &Tree, traced: bool) -> Value {
    let selected = (0..tree.chart.files.len()).collect();
    Value::record(Files {
        sources: sources.clone(),
        read: read.clone(),
        chart: tree.chart.clone(),
        selected,
        traced,
        as_map: OnceCell::new(),
    })
}

struct Files {
    sources: Sources,
    read: FilesRead,
    chart: Arc<Chart>,
    /// Positions in the chart's files.
    selected: Vec<usize>,
    traced: bool,
    as_map: OnceCell<Map>,
}

impl Files {
    fn files(&self) -> impl DoubleEndedIterator<Item = &ChartFile> {
        self.selected.iter().map(|position| &self.chart.files[*position])
    }

    fn content(&self, file: &ChartFile) -> Result<(Text, Option<Cause>)> {
        let file = self.read.read(&self.sources, file)?;
        let cause = || Cause::new(Link::File(Span::new(file.id, 0..file.bytes.len())));
        Ok((file.bytes.clone(), self.traced.then(cause)))
    }

    /// A file that is not there reads as empty.
    fn named(&self, name: &Text) -> Result<Option<(Text, Option<Cause>)>> {
        self.files()
            .rev()
            .find(|file| *name == file.name)
            .map(|file| self.content(file))
            .transpose()
    }

    fn get(&self, name: &Text, data: fn(Text) -> Data) -> Result<Value> {
        let (text, cause) = self.named(name)?.unwrap_or_default();
        Ok(Value { data: data(text), cause })
    }

    fn lines(&self, name: &Text) -> Result<Value> {
        let Some((text, cause)) = self.named(name)? else {
            return Ok(List::strings::<Text>([]).into());
        };
        if text.is_empty() {
            return Err(format!("Helm cannot split the empty file {name} into lines").into());
        }
        let mut offset = 0;
        let lines = text.strip_suffix(b"\n").unwrap_or(&text).split_str("\n").map(|line| {
            let mut draft = Draft::default();
            draft.copy(line, cause.as_ref(), offset);
            offset += line.len() + 1;
            Value::from(draft)
        });
        Ok(List::new(values::ListType::Strings, lines.collect()).into())
    }

    /// A malformed pattern selects everything, as in Helm.
    fn glob(&self, pattern: &Text) -> Value {
        let glob = Glob::new(&pattern.lossy(), Flavor::Files);
        let matches = |position: &usize| {
            glob.as_ref().is_none_or(|glob| glob.matches(&self.chart.files[*position].name))
        };
        let selected = self.selected.iter().copied().filter(matches).collect();
        Value::record(Files {
            sources: self.sources.clone(),
            read: self.read.clone(),
            chart: self.chart.clone(),
            selected,
            traced: self.traced,
            as_map: OnceCell::new(),
        })
    }

    /// A YAML map from each file's base name to its content.
    fn as_yaml(&self, encode: fn(Text, Option<Cause>) -> Value) -> Result<Value> {
        let by_base_name = Map::new(MapType::Strings);
        for file in self.files() {
            let (text, cause) = self.content(file)?;
            by_base_name
                .insert(file.name.rsplit('/').next().unwrap_or_default(), encode(text, cause));
        }
        let mut draft = Draft::default();
        // As with `toYaml`, what YAML cannot hold gives no text at all.
        let length =
            yaml::write(&by_base_name.into(), &mut draft).map_or(0, |()| draft.bytes.len() - 1);
        draft.truncate(length);
        Ok(draft.into())
    }
}

impl Record for Files {
    fn type_name(&self) -> &'static str {
        "engine.files"
    }

    fn kind(&self) -> Kind {
        Kind::Map
    }

    fn is_true(&self) -> bool {
        !self.selected.is_empty()
    }

    fn underlying(&self) -> Option<Value> {
        let entry = |file: &ChartFile| {
            let (bytes, cause) = self.content(file).ok()?;
            Some((Text::new(&file.name), Value { data: Data::Bytes(bytes), cause }))
        };
        let as_map = || Map::of(MapType::Bytes, self.files().filter_map(entry));
        Some(self.as_map.get_or_init(|| values::access::for_all_files(as_map)).clone().into())
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let text = || Arguments::of_method(arguments, 1)?.take::<&Text>();
        let nothing = || Arguments::of_method(arguments, 0).map(drop);
        Some(match method {
            "Get" => text().and_then(|name| self.get(name, Data::Str)),
            "GetBytes" => text().and_then(|name| self.get(name, Data::Bytes)),
            "Lines" => text().and_then(|name| self.lines(name)),
            "Glob" => text().map(|pattern| self.glob(pattern)),
            "AsConfig" => nothing()
                .and_then(|()| self.as_yaml(|text, cause| Value::from(text).caused_by(cause))),
            "AsSecrets" => nothing().and_then(|()| {
                self.as_yaml(|text, cause| {
                    Value::from(data_encoding::BASE64.encode(&text))
                        .caused_by(Cause::derived(cause))
                })
            }),
            _ => return None,
        })
    }
}
