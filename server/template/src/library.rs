//! The named templates of one render: every file, and every `define` in them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use values::{FileId, Problem, ProblemKind, Span, Text};

use crate::syntax::{Block, Template};

#[derive(Clone, Default)]
pub struct Library {
    definitions: FxHashMap<Text, Definition>,
    files: FxHashSet<FileId>,
}

/// A file's own body, or one of its defines.
#[derive(Clone)]
pub struct Definition {
    pub template: Arc<Template>,
    define: Option<usize>,
}

/// Each edit of a file is parsed anew, so the same parse means the same text.
impl PartialEq for Definition {
    fn eq(&self, other: &Definition) -> bool {
        Arc::ptr_eq(&self.template, &other.template) && self.define == other.define
    }
}

impl Definition {
    pub fn body(&self) -> &Block {
        self.define.map_or(&self.template.body, |index| &self.template.defines[index].body)
    }

    /// The define's name where it is written, or the start of the file.
    pub fn span(&self) -> Span {
        let start = Span::start_of(self.template.file);
        self.define.map_or(start, |index| self.template.defines[index].name.span)
    }
}

impl Library {
    /// Adds a file and its defines. They replace earlier ones of their names, unless they are blank.
    pub fn add(&mut self, name: Text, template: &Arc<Template>) {
        self.define(name, Definition { template: template.clone(), define: None });
        self.add_defines(template);
        self.files.insert(template.file);
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.files.contains(&file)
    }

    pub(crate) fn add_defines(&mut self, template: &Arc<Template>) {
        for (index, define) in template.defines.iter().enumerate() {
            let definition = Definition { template: template.clone(), define: Some(index) };
            self.define(define.name.text.clone(), definition);
        }
    }

    pub fn get(&self, name: &[u8]) -> Option<&Definition> {
        self.definitions.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.definitions.keys()
    }

    /// The error for a call of `name`, which it lacks.
    pub fn missing(&self, name: &[u8]) -> Problem {
        let name = String::from_utf8_lossy(name);
        let help = match crate::closest(&name, self.names().map(Text::lossy)) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => "define it, or check that the chart which does is a dependency and is enabled"
                .into(),
        };
        Problem::new(format!("no template is named `{name}`"))
            .of_kind(ProblemKind::MissingDefine)
            .help(help)
    }

    fn define(&mut self, name: Text, definition: Definition) {
        if !self.definitions.contains_key(&name) || !definition.template.is_blank(definition.body())
        {
            self.definitions.insert(name, definition);
        }
    }
}
