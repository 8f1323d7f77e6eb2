//! Files that exist only so that any editor can show them: previews, and copies of packed files.
//! They live in a private temporary folder, never in the user's repository.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use analysis::page::Page;
use analysis::{Preview, show};
use chart::{File, Sources};
use tempfile::TempDir;
use values::Result;

use crate::disk::write_file;

#[derive(Default)]
pub struct Mirror(Mutex<Inner>);

#[derive(Default)]
struct Inner {
    folder: Option<TempDir>,
    /// Work that outlasts the session must leave nothing behind.
    has_ended: bool,
    /// For each source file, the preview that has been opened for it.
    previews: BTreeMap<PathBuf, PreviewFile>,
}

struct PreviewFile {
    path: PathBuf,
    /// The line at which each output starts, and that output's path.
    outputs: Vec<(u32, String)>,
}

impl Mirror {
    fn inner(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the preview of `source`, under a name that gives it its output's language.
    pub fn write_preview(
        &self,
        sources: &Sources,
        source: &Path,
        preview: Preview,
    ) -> Result<PathBuf> {
        let (mut inner, page) = (self.inner(), Page::of_preview(preview));
        let known = inner.previews.get(source).map(|known| known.path.clone());
        let path = inner.place(source, known.as_deref().unwrap_or(page.name.as_ref()))?;
        // A plain file has no other place to say that it is stale.
        let failure =
            page.error.as_ref().map(|error| show::problem(sources, error)).unwrap_or_default();
        let heading: Vec<String> =
            failure.lines().map(|line| format!("# stale: {line}\n")).collect();
        let text = [heading.concat().as_bytes(), &page.text].concat();
        let below_heading = |(line, path)| ((heading.len() + line) as u32, path);
        let outputs = page.first_lines().into_iter().map(below_heading).collect();
        inner.previews.insert(source.into(), PreviewFile { path: path.clone(), outputs });
        // An editor reloads the file each time that it is written.
        if std::fs::read(&path).ok().as_ref() != Some(&text) {
            write_file(&path, &text)?;
        }
        Ok(path)
    }

    pub fn previewed(&self) -> Vec<PathBuf> {
        self.inner().previews.keys().cloned().collect()
    }

    /// For a line of a preview file: the file that is previewed, the output, and the line in that.
    pub fn output_at(&self, path: &Path, line: u32) -> Option<(PathBuf, String, u32)> {
        let inner = self.inner();
        let (source, preview) = inner.previews.iter().find(|(_, preview)| preview.path == path)?;
        let (first, output) = preview.outputs.iter().rfind(|(first, _)| *first <= line)?;
        Some((source.clone(), output.clone(), line - first))
    }

    /// Stops refreshing a preview that the editor has closed.
    pub fn close(&self, path: &Path) {
        self.inner().previews.retain(|_, preview| preview.path != path);
    }

    pub fn unpack(&self, file: &File) -> Result<PathBuf> {
        let mut inner = self.inner();
        let path = inner.place(&(&file.path, &file.bytes), &file.path)?;
        if !path.exists() {
            write_file(&path, &file.bytes)?;
            let protect = |metadata: std::fs::Metadata| {
                let mut permissions = metadata.permissions();
                permissions.set_readonly(true);
                std::fs::set_permissions(&path, permissions)
            };
            path.metadata()
                .and_then(protect)
                .map_err(|error| format!("cannot protect {}: {error}", path.display()))?;
        }
        Ok(path)
    }

    pub fn remove(&self) {
        *self.inner() = Inner { has_ended: true, ..Inner::default() };
    }
}

impl Inner {
    /// A path with the last part of `name`, in a folder that is `key`'s alone.
    fn place(&mut self, key: &(impl Hash + ?Sized), name: &Path) -> Result<PathBuf> {
        let folder =
            self.folder().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let name = name.file_name().unwrap_or("preview".as_ref());
        Ok(folder.join(format!("{:x}", hasher.finish())).join(name))
    }

    fn folder(&mut self) -> io::Result<&Path> {
        if self.has_ended {
            return Err(io::Error::other("the server is ending"));
        }
        let folder = self.folder.take().map_or_else(private_folder, Ok)?;
        let folder = self.folder.insert(folder).path();
        #[cfg(unix)]
        keep_private(folder)?;
        Ok(folder)
    }
}

/// The system clears out old temporary folders. Ours keeps its name, since the editor has its files open.
#[cfg(unix)]
fn keep_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() && found.mode() & 0o077 == 0 => Ok(()),
        Ok(_) => Err(io::Error::other(format!("others can read {}", folder.display()))),
        Err(_) => std::fs::DirBuilder::new().mode(0o700).create(folder),
    }
}

/// Previews hold secrets, so no other user may look in.
fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("helm-layers-").tempdir()
}
