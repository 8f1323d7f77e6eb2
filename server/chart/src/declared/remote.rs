//! Finds on this machine what a declaration names by a URL. Nothing is downloaded.

use std::path::{Path, PathBuf};

use super::{Declaration, Repository};
use crate::sources::normalize;

/// A chart in a Helm repository, an OCI registry or another git repository.
#[derive(Clone, Debug, Default, Hash)]
pub struct Remote {
    /// Empty if it is not known. For a registry it starts with `oci://`, and lacks the chart's name.
    pub url: String,
    /// In a git repository, the chart's path.
    pub name: String,
    /// It may be a range, or empty for the newest.
    pub version: String,
    pub is_git: bool,
}

impl Remote {
    pub fn chart_name(&self) -> &str {
        let mut parts = self.name.rsplit('/').chain(self.url.trim_end_matches(".git").rsplit('/'));
        parts.find(|part| !matches!(*part, "" | "." | "..")).unwrap_or("chart")
    }

    /// How to get it.
    pub fn advice(&self) -> String {
        let Remote { url, name, version, .. } = self;
        let quoted = |text: &str| match text
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"./:_+-@".contains(&it))
        {
            true => text.to_string(),
            false => format!("'{}'", text.replace('\'', r"'\''")),
        };
        let chart = match url.as_str() {
            _ if self.is_git => return format!("it is in {url}"),
            "" => quoted(name),
            _ if url.starts_with("oci://") => {
                quoted(&format!("{}/{name}", url.trim_end_matches('/')))
            }
            _ => format!("{} --repo {}", quoted(name), quoted(url)),
        };
        let version = if version.is_empty() {
            String::new()
        } else {
            format!(" --version {}", quoted(version))
        };
        format!("run `helm pull {chart}{version}`")
    }
}

/// The name of the chart in a folder or an archive.
pub fn name_of(chart: &Path) -> String {
    chart.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Repository<'_> {
    /// The top folder of the git repository at `url`, if that is on this machine. `path` is what is
    /// wanted from it.
    pub fn checkout_of(&self, _url: &str, path: &str) -> Option<PathBuf> {
        self.sources.stat(&normalize(&self.root.join(path))).map(|_| self.root.into())
    }

    /// Gives `declaration` that chart, or notes that it is not here.
    pub fn set_chart(&self, declaration: &mut Declaration, remote: Remote) {
        let in_git = remote.is_git.then(|| self.checkout_of(&remote.url, &remote.name)).flatten();
        match in_git {
            Some(checkout) => declaration.chart = normalize(&checkout.join(&remote.name)),
            None => {
                declaration.chart = self.root.join("(not here)").join(remote.chart_name());
                declaration.absent = Some(remote);
            }
        }
    }
}
