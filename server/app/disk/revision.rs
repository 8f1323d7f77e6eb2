//! The file system as it would be with a git revision checked out. The checkout is not touched.
//!
//! Only what differs from the working tree comes from git. So what git ignores, such as packaged
//! dependencies, is there on both sides.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use chart::sources::{Disk, Entry, EntryKind, HelmCache, Stat};
use values::{Problem, Result};

use super::RealDisk;

/// As many links in one path as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Default)]
pub struct Revision {
    /// By paths without symbolic links.
    changes: BTreeMap<PathBuf, Was>,
    /// They differ, but are not checked out, so what they held is not known.
    pub unread_submodules: Vec<PathBuf>,
}

enum Was {
    Absent,
    Link(PathBuf),
    File { repository: PathBuf, blob: String, name: PathBuf },
}

impl Revision {
    /// `folder` is any folder of the repository.
    pub fn new(folder: &Path, name: &str) -> Result<Revision> {
        let top = git(folder, &["rev-parse", "--show-toplevel"]).map_err(|error| {
            Problem::new(format!("cannot compare with `{name}`: {error}"))
                .help("run it in a git repository, or compare environments with --against-env")
        })?;
        let top = path_of(top.trim_end_with(|last| last == '\n'));
        let tree = git(
            &top,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")],
        )
        .map_err(|_| {
            Problem::new(format!("git knows no revision `{name}`"))
                .help("fetch it first, or name another with --against")
        })?;
        let mut revision = Revision::default();
        revision
            .add(&top, &tree.trim().to_str_lossy())
            .map_err(|error| format!("cannot read `{name}`: {error}"))?;
        Ok(revision)
    }

    fn add(&mut self, repository: &Path, tree: &str) -> io::Result<()> {
        let repository = &repository.canonicalize()?;
        for name in
            git(repository, &["ls-files", "-z", "--others", "--exclude-standard"])?.split_str("\0")
        {
            // A folder here is a repository of its own, of which the revision says nothing.
            if !name.is_empty() && !name.ends_with(b"/") {
                self.changes.insert(repository.join(path_of(name)), Was::Absent);
            }
        }
        // Only the counts tell a changed file from one that was merely touched.
        let formats = ["-z", "--raw", "--numstat", "--no-renames", "--ignore-submodules=none"];
        let listing = git(repository, &[&["diff-index"], &formats[..], &[tree, "--"]].concat())?;
        let (mut fields, mut records) = (listing.split_str("\0"), Vec::new());
        let mut counted: HashSet<&[u8]> = HashSet::new();
        while let Some(field) = fields.next() {
            match field.starts_with(b":") {
                true => records.extend(fields.next().map(|name| (field, name))),
                false => counted.extend(field.splitn_str(3, "\t").nth(2)),
            }
        }
        for (head, name) in records
            .into_iter()
            .filter(|(head, name)| counted.contains(name) || head.starts_with(b":160000"))
        {
            let (head, name) = (head.to_str_lossy(), path_of(name));
            let [mode, _, blob, ..] = head.split(' ').collect::<Vec<_>>()[..] else { continue };
            let path = repository.join(&name);
            let was = match mode {
                ":000000" => Was::Absent,
                ":120000" => Was::Link(path_of(&git(repository, &["cat-file", "blob", blob])?)),
                ":160000" if path.join(".git").exists() => {
                    self.add(&path, blob)?;
                    continue;
                }
                ":160000" => {
                    self.unread_submodules.push(path);
                    continue;
                }
                _ => Was::File { repository: repository.clone(), blob: blob.into(), name },
            };
            self.changes.insert(path, was);
        }
        Ok(())
    }

    pub fn changed_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.changes.keys()
    }

    /// The changes below `folder`, by their paths from there.
    fn below<'r>(&'r self, folder: &'r Path) -> impl Iterator<Item = (&'r Path, &'r Was)> {
        let after = self.changes.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.map_while(move |(path, was)| Some((path.strip_prefix(folder).ok()?, was)))
    }

    /// Follows links as the revision has them. A link that stayed may lead to a file that did not.
    fn resolve(&self, path: &Path, links: &mut usize) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => drop(real.pop()),
                Component::CurDir => {}
                _ => real.push(component),
            }
            if let Some(target) = self.link_at(&real) {
                *links = Some(*links + 1).filter(|links| *links <= MAX_LINKS)?;
                real = self.resolve(&real.parent()?.join(target), links)?;
            }
        }
        Some(real)
    }

    fn link_at(&self, real: &Path) -> Option<PathBuf> {
        match self.changes.get(real) {
            Some(Was::Link(target)) => Some(target.clone()),
            Some(_) => None,
            None => std::fs::read_link(real).ok(),
        }
    }

    fn stat_at(&self, real: &Path) -> Option<Stat> {
        let has_files = self.below(real).any(|(_, was)| !matches!(was, Was::Absent));
        match self.changes.get(real) {
            Some(Was::File { .. }) => Some(Stat::of(EntryKind::File, 0)),
            _ if has_files => Some(Stat::of(EntryKind::Folder, 0)),
            Some(_) => None,
            // A folder that holds only new files is new itself.
            None if self.below(real).next().is_some()
                && self.list(real).is_ok_and(|it| it.is_empty()) =>
            {
                None
            }
            None => RealDisk.stat(real),
        }
    }
}

impl Disk for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let real = self.resolve(path, &mut 0).ok_or(io::ErrorKind::NotFound)?;
        match self.changes.get(&real) {
            // The filters give it the line ends that a checkout would.
            Some(Was::File { repository, blob, name }) => git(
                repository,
                &["cat-file", "--filters", &format!("--path={}", name.display()), blob],
            ),
            Some(_) => Err(io::ErrorKind::NotFound.into()),
            None => RealDisk.read(&real),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let real = self.resolve(folder, &mut 0).ok_or(io::ErrorKind::NotFound)?;
        let mut names: Vec<_> =
            self.below(&real).filter_map(|(path, _)| path.iter().next()).collect();
        names.dedup();
        let on_disk = match RealDisk.list(&real) {
            Err(error) if names.is_empty() => return Err(error),
            // What is a link now was a folder then.
            _ if self.changes.contains_key(&real) => Vec::new(),
            listed => listed.unwrap_or_default(),
        };
        let (links, mut entries): (Vec<_>, Vec<_>) =
            on_disk.into_iter().filter(|it| !names.contains(&&*it.name)).partition(|it| it.is_link);
        for name in names.into_iter().chain(links.iter().map(|link| &*link.name)) {
            let (path, name) = (real.join(name), name.to_os_string());
            let is_link = self.link_at(&path).is_some();
            let kind =
                self.stat(&path).map(|stat| stat.kind).or(is_link.then_some(EntryKind::Dangling));
            entries.extend(kind.map(|kind| Entry { name, kind, is_link }));
        }
        Ok(entries)
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        self.stat_at(&self.resolve(path, &mut 0)?)
    }

    fn leads_out(&self, link: &Path, folder: &Path) -> bool {
        let real = self.resolve(link, &mut 0).zip(self.resolve(folder, &mut 0));
        real.is_some_and(|(target, folder)| !target.starts_with(folder))
    }

    fn helm_cache(&self) -> Option<HelmCache> {
        RealDisk.helm_cache()
    }
}

fn path_of(bytes: &[u8]) -> PathBuf {
    bytes.to_path_lossy().into()
}

/// It writes no index, and fetches nothing for a partial clone or for LFS.
fn git(folder: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let output = Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_LFS_SKIP_SMUDGE", "1")])
        .current_dir(folder)
        .output()
        .map_err(|error| io::Error::other(format!("git does not start: {error}")))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => {
            Err(io::Error::other(output.stderr.trim().to_str_lossy().trim_start_matches("fatal: ")))
        }
    }
}
