use std::path::Path;
use std::sync::Arc;

use crate::Sources;
use crate::declared::{Declaration, Remote, Repository};
use crate::sources::{Change, NoDisk};
use crate::workspace::Config;

const ORIGIN: &str =
    "[core]\n\turl = no\n[remote \"origin\"]\n\turl = git@example.com:team/shop.git\n";

/// The workspace is `/top/repo`.
fn within<T>(files: &[(&str, &str)], ask: impl FnOnce(&Repository) -> T) -> T {
    let root = Path::new("/top/repo");
    let sources = Sources::new(Arc::new(NoDisk), root.into());
    let edits = files
        .iter()
        .map(|(name, text)| Change::Edited(sources.absolute(name), text.to_string().into()));
    let sources = &sources.updated(edits);
    ask(&Repository { sources, root, config: &Config::load(sources, root).unwrap(), files: &[] })
}

fn checkout(files: &[(&str, &str)], name: &str, path: &str) -> String {
    within(files, |repository| {
        let found = repository.checkout_of(&format!("https://example.com/{name}"), path);
        found.map_or("none".into(), |folder| repository.sources.display(&folder))
    })
}

#[test]
fn a_remote_is_found_from_a_subfolder_and_from_a_worktree() {
    assert_eq!(checkout(&[(".git/config", ORIGIN)], "team/shop", "missing"), ".");
    assert_eq!(checkout(&[("../.git/config", ORIGIN)], "team/shop", "missing"), "..");
    let worktree = [
        (".git", "gitdir: /main/.git/worktrees/repo\r\n"),
        ("/main/.git/worktrees/repo/commondir", "../..\n"),
        ("/main/.git/config", ORIGIN),
    ];
    assert_eq!(checkout(&worktree, "team/shop", "missing"), ".");
    assert_eq!(checkout(&worktree, "team/other", "missing"), "none");
}

#[test]
fn submodules_and_superprojects_are_checkouts() {
    let modules = "[submodule \"a\"]\npath = lib/a\nurl = ../charts.git\n\
        [submodule \"b\"]\npath = \"lib/b\"\nurl = https://example.com/team/empty\n";
    let files = [(".git/config", ORIGIN), (".gitmodules", modules), ("lib/a/README", "")];
    assert_eq!(checkout(&files, "team/charts", "."), "lib/a");
    assert_eq!(checkout(&files, "team/empty", "."), "none");

    let inside = [
        (".git", "gitdir: ../.git/modules/repo"),
        ("../.git/modules/repo/config", "[remote \"up\"]\nurl = https://example.com/team/inner"),
        ("../.git/config", ORIGIN),
    ];
    assert_eq!(checkout(&inside, "team/inner", "x"), ".");
    assert_eq!(checkout(&inside, "team/shop", "x"), "..");
}

#[test]
fn the_configuration_beats_a_path_that_exists() {
    let config = "repositories: {'git@example.com:team/charts.git': ../charts}";
    let files = [("helm-layers.yaml", config), ("../charts/web/a", ""), ("web/a", "")];
    assert_eq!(checkout(&files, "team/charts", "web"), "../charts");
    assert_eq!(checkout(&files, "team/other", "/web/"), ".");
    assert_eq!(checkout(&files, "team/other", "../charts"), "none");
}

#[test]
fn the_top_is_no_evidence_for_another_repository() {
    let files = [(".git/config", ORIGIN), ("Chart.yaml", "")];
    for top in ["", ".", "./", "/"] {
        assert_eq!(checkout(&files, "team/other", top), "none");
        assert_eq!(checkout(&files, "fork/shop", top), ".");
    }
    assert_eq!(checkout(&[("a", "")], "team/other", "."), "none");
    assert_eq!(checkout(&[("a", "")], "team/repo", "."), ".");
}

/// The chart that is taken with any note on it, or else the advice.
fn chart(url: &str, version: &str) -> String {
    let versions = [("a", "1.2.0"), ("b", "1.10.0"), ("c", "2.0.0-rc.1"), ("d", "v0.9.0+one")];
    let mut files = Vec::from_iter(versions.map(|(folder, version)| {
        (format!("vendor/{folder}/Chart.yaml"), format!("{{name: web, version: {version}}}"))
    }));
    files.push(("vendor/web/Chart.yaml".into(), "{name: other, version: 3.0.0}".into()));
    files.push(("vendor/web-3.0.0.tgz".into(), "no archive".into()));
    files.push(("helm-layers.yaml".into(), "remoteCharts: [vendor]".into()));
    within(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))), |repository| {
        let mut it = Declaration::new("", values::Span::NONE, String::new(), "".into());
        let (url, name, version) = (url.into(), "web".into(), version.into());
        repository.set_chart(&mut it, Remote { url, name, version, is_git: false });
        let notes = String::from_iter(it.warnings.iter().map(|it| format!(": {}", it.message)));
        it.absent.map_or(repository.sources.display(&it.chart) + &notes, |it| it.advice())
    })
}

#[test]
fn a_copy_must_fit_the_version() {
    let url = "https://charts.example.com";
    assert_eq!(chart(url, "1.2.0"), "vendor/a");
    assert_eq!(chart(url, "2.0.0-rc.1"), "vendor/c");
    assert_eq!(chart(url, "0.9.0"), "vendor/d");
    assert!(chart(url, "0.9.0+two").starts_with("run `helm pull"));
    assert!(chart(url, "").starts_with("vendor/b: this uses `web` 1.10.0"));
    assert_eq!(
        chart(url, "1.2"),
        "vendor/a: this uses `web` 1.2.0, the newest on this machine that fits `1.2`; a newer one may be deployed"
    );
    assert_eq!(chart(url, "HEAD"), "`HEAD` is neither a version nor a range, so no copy fits it");
}

#[test]
#[cfg(unix)]
fn the_advice_names_the_versions_here_and_no_password() {
    assert_eq!(
        chart("oci://user:word@example.com/charts/", ">=3 <4"),
        "run `helm pull oci://example.com/charts/web --version '>=3 <4' --destination /top/repo/vendor`; \
         what is here (2.0.0-rc.1, 1.10.0, 1.2.0) does not fit"
    );
}
