//! A patch's `target`.

use template::Search;
use values::Node;

use super::Resource;
use super::resource::or_default;
use crate::declared::repository::{at, text};

pub struct Selector([String; 7]);

impl Selector {
    pub fn new(target: &Node) -> Selector {
        let fields = [
            "kind",
            "group",
            "version",
            "name",
            "namespace",
            "labelSelector",
            "annotationSelector",
        ];
        Selector(fields.map(|field| text(target, field)))
    }

    pub fn selects(&self, resource: &Resource) -> bool {
        let [kind, group, version, name, namespace, labels, annotations] = &self.0;
        let (first, node) = (&resource.ids()[0], &resource.node);
        matches(kind, &resource.kind)
            && matches(group, &resource.group)
            && matches(version, &resource.version)
            && [&first.1, resource.name()].iter().any(|it| matches(name, it))
            && [&first.0, resource.namespace()].iter().any(|it| matches(namespace, or_default(it)))
            && satisfies(at(node, "metadata.labels"), labels)
            && satisfies(at(node, "metadata.annotations"), annotations)
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    if pattern.is_empty() || pattern == text {
        return true;
    }
    let is_literal = pattern.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    !is_literal
        && Search::new(format!("^(?:{pattern})$").as_bytes(), text.as_bytes())
            .is_ok_and(|mut search| search.next().is_some())
}

/// A Kubernetes label selector, as in `tier in (web, db),!canary`.
fn satisfies(labels: Option<&Node>, selector: &str) -> bool {
    let value = |key: &str| crate::fields::text_of(labels?.get(key.trim())?, key).ok();
    let holds = |requirement: &str| {
        if let Some((head, set)) = requirement.trim_end_matches(')').split_once('(') {
            let (key, operator) = head.trim().rsplit_once(' ').unwrap_or_default();
            let is_in = value(key).is_some_and(|own| set.split(',').any(|it| it.trim() == own));
            is_in == (operator == "in")
        } else if let Some((key, wanted)) = requirement.split_once('=') {
            let own = value(key.trim_end_matches('!'));
            (own.as_deref() == Some(wanted.trim_start_matches('=').trim())) != key.ends_with('!')
        } else {
            value(requirement.trim_start_matches('!')).is_some() != requirement.starts_with('!')
        }
    };
    let mut is_in_set = false;
    let requirements = selector.split(|character| {
        is_in_set = (is_in_set || character == '(') && character != ')';
        character == ',' && !is_in_set
    });
    requirements.map(str::trim).filter(|it| !it.is_empty()).all(holds)
}
