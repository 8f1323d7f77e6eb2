//! Says how to bring a chart to a place where it will be found.

use std::collections::BTreeSet;

use super::address::without_credentials;
use super::{LocalCopy, Remote};
use crate::declared::Repository;
use crate::workspace::CONFIG_FILE;

/// How many of the versions that do not fit are named.
const MAX_VERSIONS: usize = 3;

pub fn to_clone(remote: &Remote) -> String {
    let url = without_credentials(&remote.url);
    format!("it is in {url}; clone that, and name the folder under `repositories` in {CONFIG_FILE}")
}

pub fn to_pull(repository: &Repository, remote: &Remote, misfits: &[LocalCopy]) -> String {
    if remote.range().is_none() {
        return format!(
            "`{}` is neither a version nor a range, so no copy fits it",
            remote.version
        );
    }
    let (url, name) = (without_credentials(&remote.url), &remote.name);
    let mut words = match url.as_str() {
        "" => vec![name.clone()],
        _ if url.starts_with("oci://") => vec![format!("{}/{name}", url.trim_end_matches('/'))],
        _ => vec![name.clone(), "--repo".into(), url],
    };
    if !remote.version.is_empty() {
        words.extend(["--version".into(), remote.version.clone()]);
    }
    words.extend(destination(repository, remote));
    let command = Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ");

    let versions = BTreeSet::from_iter(misfits.iter().map(|it| &it.version));
    let newest = Vec::from_iter(versions.iter().rev().take(MAX_VERSIONS).map(|it| it.to_string()));
    match newest.join(", ") {
        none if none.is_empty() => format!("run `helm pull {command}`"),
        others => format!("run `helm pull {command}`; what is here ({others}) does not fit"),
    }
}

/// Left to itself, `helm pull` writes to the current folder and fills no cache.
fn destination(repository: &Repository, remote: &Remote) -> Vec<String> {
    let cache = || repository.sources.helm_cache().map(|it| it.repository);
    let Some(folder) = repository.config.remote_charts.first().cloned().or_else(cache) else {
        return Vec::new();
    };
    if repository.sources.is_folder(&folder) {
        return vec!["--destination".into(), folder.display().to_string()];
    }
    // Helm makes a missing folder only when it unpacks.
    let version = remote.pinned().map_or(String::new(), |version| format!("-{version}"));
    let own = folder.join(format!("{}{version}", remote.chart_name()));
    vec!["--untar".into(), "--untardir".into(), own.display().to_string()]
}

fn quoted(word: &str) -> String {
    let is_plain = |it: char| {
        it.is_ascii_alphanumeric() || "./:_+-@".contains(it) || it == std::path::MAIN_SEPARATOR
    };
    match word.chars().all(is_plain) {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
