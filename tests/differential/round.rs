//! One generated input: a chart in the folder `chart`, files beside it, and flags.

use std::collections::BTreeMap;
use std::fs;

use tempfile::TempDir;

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default)]
pub struct Round {
    pub files: Files,
    pub flags: Vec<String>,
}

impl Round {
    pub fn add(&mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), content.into());
    }

    pub fn write(&self) -> TempDir {
        let folder = TempDir::with_prefix("differential-").unwrap();
        for (name, content) in &self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        folder
    }

    /// Leaves the written `folder` on disk, and says how to run it by hand.
    pub fn keep(&self, folder: TempDir) -> String {
        let flags = shlex::try_join(self.flags.iter().map(String::as_str)).unwrap();
        format!("in {}: chart {flags}", folder.keep().display())
    }
}
