//! The `format`s that Helm's validator judges differently from ours.

use std::error::Error;

use boon::Format;
use serde_json::Value as Json;
use template::semver::Version;
use values::Dialect;

type Verdict = Result<(), Box<dyn Error>>;

/// Our validator lets nothing replace its `regex`, so schemas are changed to ask for this.
pub const GO_REGEX: &str = "Go regex";

pub const FORMATS: [Format; 8] = [
    Format { name: GO_REGEX, func: pattern },
    Format { name: "uri", func: absolute_url },
    Format { name: "iri", func: absolute_url },
    Format { name: "uri-reference", func: reference },
    Format { name: "iri-reference", func: reference },
    Format { name: "semver", func: strict_version },
    Format { name: "idn-email", func: |_| Ok(()) },
    Format { name: "idn-hostname", func: |_| Ok(()) },
];

/// Go takes spaces and braces in a path, which charts use for templates. One compiled schema serves
/// every dialect, so this follows the more lenient.
fn has_scheme(url: &str) -> Result<bool, String> {
    let parts = template::apply("urlParse", &[url.into()], Dialect::HELM_3);
    let scheme = parts
        .map_err(|problem| problem.message.clone())?
        .as_map()
        .and_then(|map| map.get("scheme"));
    Ok(scheme.is_some_and(|scheme| scheme.is_true()))
}

fn absolute_url(value: &Json) -> Verdict {
    match value.as_str() {
        Some(url) if !has_scheme(url)? => Err("it has no scheme".into()),
        _ => Ok(()),
    }
}

fn reference(value: &Json) -> Verdict {
    match value.as_str() {
        Some(url) if url.contains('\\') => Err("it holds a backslash".into()),
        Some(url) => Ok(has_scheme(url).map(drop)?),
        None => Ok(()),
    }
}

fn pattern(value: &Json) -> Verdict {
    match value.as_str().map(template::respell_pattern) {
        Some(Err(problem)) => Err(problem.message.clone().into()),
        _ => Ok(()),
    }
}

fn strict_version(value: &Json) -> Verdict {
    match value.as_str() {
        Some(text) if !Version::parse(text).is_ok_and(|version| version.to_string() == text) => {
            Err("write it like 1.2.3".into())
        }
        _ => Ok(()),
    }
}
