//! The variables that Argo CD fills in file names and in the values of parameters.

use values::Node;

use super::application::Application;
use crate::declared::repository::text;

/// Gives none if the text needs the synced revision. Any other name stands for nothing.
pub fn expand(written: &str, application: &Application, source: &Node) -> Option<String> {
    substitute(written, |name| {
        Some(match name.strip_prefix("ARGOCD_APP_") {
            Some("NAME") => application.name(),
            Some("NAMESPACE") => text(&application.resource, "spec.destination.namespace"),
            Some("PROJECT_NAME") => text(&application.resource, "spec.project"),
            Some("SOURCE_REPO_URL") => text(source, "repoURL"),
            Some("SOURCE_PATH") => text(source, "path"),
            Some("SOURCE_TARGET_REVISION") => text(source, "targetRevision"),
            Some("REVISION" | "REVISION_SHORT" | "REVISION_SHORT_8") => return None,
            _ if name == "$" => name.into(),
            _ => String::new(),
        })
    })
}

/// Reads `$NAME` and `${NAME}` as Go's `os.Expand` does.
fn substitute(mut text: &str, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut out = String::new();
    while let Some((before, rest)) = text.split_once('$') {
        out += before;
        let length = match rest.bytes().next() {
            Some(b'0'..=b'9' | b'*' | b'#' | b'$' | b'@' | b'!' | b'?' | b'-') => 1,
            _ => rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'_').count(),
        };
        let (name, after) = match rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or(("", braced)),
            None => rest.split_at(length),
        };
        out += &if after.len() == rest.len() { "$".into() } else { value_of(name)? };
        text = after;
    }
    Some(out + text)
}
