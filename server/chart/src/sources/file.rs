//! One version of one file, with what is derived from it alone.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use template::Template;
use values::formats::yaml::{self, Reading};
use values::{FileId, Node, Result, Span, Text};

use super::archive::Members;
use super::{Lines, lock};

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

pub struct File {
    pub id: FileId,
    /// For a packed file, the archive's path and then the path inside the chart.
    pub path: PathBuf,
    pub storage: Storage,
    /// The content without a UTF-8 byte order mark.
    pub bytes: Text,
    has_bom: bool,
    text: OnceLock<Text>,
    lines: OnceLock<Lines>,
    template: OnceLock<Arc<Template>>,
    values: Mutex<Vec<(Reading, Result<Node>)>>,
    pub(super) members: OnceLock<Result<Members>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Disk,
    /// Inside a packaged chart.
    Packed,
    /// Given on the command line; the path is a label such as `--set`.
    Argument,
}

impl File {
    pub fn new(id: FileId, path: PathBuf, storage: Storage, bytes: Text) -> File {
        File {
            id,
            path,
            storage,
            has_bom: bytes.starts_with(UTF8_BOM),
            bytes: bytes.strip_prefix(UTF8_BOM).map(Text::new).unwrap_or(bytes),
            text: OnceLock::new(),
            lines: OnceLock::new(),
            template: OnceLock::new(),
            values: Mutex::default(),
            members: OnceLock::new(),
        }
    }

    /// What spans count in: the bytes, or for a UTF-16 file its text as UTF-8.
    pub fn text(&self) -> &Text {
        self.text.get_or_init(|| match yaml::decode(&self.bytes) {
            Cow::Owned(decoded) => decoded.into(),
            Cow::Borrowed(_) => self.bytes.clone(),
        })
    }

    /// The next step for a file that Helm takes for UTF-8, if it is not.
    pub fn advice_on_encoding(&self) -> Option<String> {
        let is_utf_16 = self.bytes.starts_with(b"\xFF\xFE") || self.bytes.starts_with(b"\xFE\xFF");
        is_utf_16.then(|| "it is saved as UTF-16; save it as UTF-8".into())
    }

    /// The content exactly as it is stored.
    pub fn saved_bytes(&self) -> Text {
        if self.has_bom { [UTF8_BOM, &self.bytes].concat().into() } else { self.bytes.clone() }
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        self.text().get(span.range()).unwrap_or_default()
    }

    pub fn template(&self) -> &Arc<Template> {
        self.template.get_or_init(|| Arc::new(Template::parse(self.id, self.bytes.clone())))
    }

    /// The file as a map of values.
    pub fn values(&self, reading: Reading) -> Result<Node> {
        let mut known = lock(&self.values);
        if let Some((_, values)) = known.iter().find(|(way, _)| *way == reading) {
            return values.clone();
        }
        let values = yaml::read_values(self.id, self.text(), reading)
            .map_err(|problem| problem.or_at(Span::start_of(self.id)));
        known.push((reading, values.clone()));
        values
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(self.text().clone()))
    }
}

impl PartialEq for File {
    fn eq(&self, other: &File) -> bool {
        self.id == other.id && self.bytes == other.bytes
    }
}
