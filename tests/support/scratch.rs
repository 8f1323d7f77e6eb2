//! A temporary repository to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};

pub const BINARY: &str = env!("CARGO_BIN_EXE_helm-layers");

pub struct Scratch {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    /// In `files`, a line `-- path` starts a file, and `-- path -> target` is a link.
    pub fn new(files: &str) -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Scratch { root: folder.path().canonicalize().unwrap(), _folder: folder };
        for file in format!("\n{}", files.trim_end()).split("\n-- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            match name.split_once(" -> ") {
                #[cfg(unix)]
                Some((link, target)) => {
                    fs::create_dir_all(scratch.path(link).parent().unwrap()).unwrap();
                    std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
                }
                _ => scratch.write(name, format!("{text}\n")),
            }
        }
        scratch
    }

    pub fn copy_of(folder: &Path) -> Scratch {
        let scratch = Scratch::new("");
        for name in names_under(folder) {
            scratch.write(&name, fs::read(folder.join(&name)).unwrap());
        }
        scratch
    }

    pub fn of_fixture(name: &str) -> Scratch {
        Scratch::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Packs the chart in the folder `chart` into the archive `to`.
    pub fn package(&self, chart: &str, to: &str) {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        archive.append_dir_all(Path::new(chart).file_name().unwrap(), self.path(chart)).unwrap();
        self.write(to, archive.into_inner().unwrap().finish().unwrap());
    }
}

/// Variables that put Helm's caches where discovery does not walk, and away from the machine's own.
pub fn helm_cache_in(root: &Path) -> [(&'static str, PathBuf); 2] {
    [
        ("HELM_REPOSITORY_CACHE", root.join(".git/helm/repository")),
        ("HELM_CONTENT_CACHE", root.join(".git/helm/content")),
    ]
}

/// Every file below `folder`, by its path from there, in order.
pub fn names_under(folder: &Path) -> Vec<String> {
    let below = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => {
                names_under(&entry.path()).iter().map(|inner| format!("{name}/{inner}")).collect()
            }
            false => vec![name],
        }
    };
    let mut names: Vec<String> =
        fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(below).collect();
    names.sort();
    names
}
