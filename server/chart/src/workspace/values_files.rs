//! Guesses a plain chart's environments from the names of the values files beside it.

use std::path::Path;

use crate::sources::EntryKind;
use crate::{Environment, Sources};

/// The folder, and what stands before and after the environment's name.
const PATTERNS: [(&str, &str, &str); 4] =
    [("", "values-", ""), ("", "values.", ""), ("values", "", ""), ("ci", "", "-values")];

pub fn environments(sources: &Sources, chart: &Path) -> Vec<Environment> {
    let mut found = vec![Environment::named(Environment::DEFAULT)];
    for (inner, prefix, suffix) in PATTERNS {
        let folder = if inner.is_empty() { chart.into() } else { chart.join(inner) };
        for entry in sources
            .list(&folder)
            .unwrap_or_default()
            .iter()
            .filter(|entry| entry.kind == EntryKind::File)
        {
            let stem = entry
                .name
                .to_str()
                .and_then(|name| name.strip_suffix(".yaml").or(name.strip_suffix(".yml")));
            let name = stem.and_then(|stem| stem.strip_prefix(prefix)?.strip_suffix(suffix));
            let Some(name) = name.filter(|name| !name.is_empty() && *name != "schema") else {
                continue;
            };
            // `default` stays the chart alone, and a second file with a name that is taken goes by its path.
            let name = match found.iter().any(|known| known.name == name) {
                true => Path::new(inner).join(&entry.name).to_string_lossy().replace('\\', "/"),
                false => name.into(),
            };
            found.push(Environment {
                name,
                files: vec![folder.join(&entry.name)],
                is_guess: true,
                is_ci: inner == "ci",
                ..Environment::default()
            });
        }
    }
    found
}
