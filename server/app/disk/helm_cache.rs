//! Finds Helm's caches as Helm does, without running it.

use std::env;
use std::path::{self, PathBuf};
use std::sync::LazyLock;

use chart::sources::{HelmCache, normalize};

pub static HELM_CACHE: LazyLock<Option<HelmCache>> = LazyLock::new(|| {
    let folder = |own: &str, name: &str| {
        let path = variable(own).or_else(|| Some(cache_home()?.join(name)))?;
        Some(normalize(&path::absolute(path).ok()?))
    };
    Some(HelmCache {
        repository: folder("HELM_REPOSITORY_CACHE", "repository")?,
        content: folder("HELM_CONTENT_CACHE", "content")?,
    })
});

fn cache_home() -> Option<PathBuf> {
    let of_system = || match env::consts::OS {
        "windows" => variable("TEMP"),
        "macos" => Some(env::home_dir()?.join("Library/Caches")),
        _ => Some(env::home_dir()?.join(".cache")),
    };
    variable("HELM_CACHE_HOME")
        .or_else(|| Some(variable("XDG_CACHE_HOME").or_else(of_system)?.join("helm")))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
