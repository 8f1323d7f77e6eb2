//! The forms that names, labels and keys must have. OpenAPI says nothing of them.

use values::{Node, Step, ValuePath};

use crate::{Crd, Fault, Flaw, Schema, Schemas, as_str, group_of, is_set, text_at};

#[derive(Clone, Copy)]
pub enum Form {
    /// With its greatest length.
    Subdomain(usize),
    DnsLabel,
    ServiceName,
    PathSegment,
    PortName,
    DataKey,
    LabelKey,
    AnnotationKey,
    LabelValue,
}

impl Form {
    fn of_kind(group: &str, kind: &str, manifest: &Node) -> Option<Form> {
        let has_own_selector =
            || manifest.get("spec").is_some_and(|spec| is_set(spec, "manualSelector"));
        Some(match (group, kind) {
            ("", "Service") => Form::ServiceName,
            ("", "Namespace") | ("apps", "StatefulSet") => Form::DnsLabel,
            ("batch", "CronJob") => Form::Subdomain(52),
            // A Job's name becomes the value of a label.
            ("batch", "Job") if !has_own_selector() => Form::Subdomain(63),
            ("rbac.authorization.k8s.io" | "policy" | "apiregistration.k8s.io", _)
            | ("", "Event")
            | ("networking.k8s.io", "IPAddress") => Form::PathSegment,
            ("certificates.k8s.io" | "authentication.k8s.io" | "authorization.k8s.io", _)
            | ("", "Binding") => return None,
            _ => Form::Subdomain(253),
        })
    }

    fn limit(self) -> usize {
        match self {
            Form::Subdomain(limit) => limit,
            Form::DnsLabel | Form::ServiceName | Form::LabelValue => 63,
            Form::PortName => 15,
            Form::DataKey => 253,
            Form::PathSegment | Form::LabelKey | Form::AnnotationKey => usize::MAX,
        }
    }

    pub fn fits(self, text: &str) -> bool {
        let is_word = |text: &str, inner: &str| {
            let is_edge = |character: char| character.is_ascii_alphanumeric();
            text.starts_with(is_edge)
                && text.ends_with(is_edge)
                && text.chars().all(|character| is_edge(character) || inner.contains(character))
        };
        let is_label = |text: &str| is_word(text, "-") && !text.contains(char::is_uppercase);
        text.len() <= self.limit()
            && match self {
                Form::Subdomain(_) => text.split('.').all(is_label),
                Form::DnsLabel => is_label(text),
                Form::ServiceName => is_label(text) && text.starts_with(char::is_alphabetic),
                Form::PathSegment => !matches!(text, "." | "..") && !text.contains(['/', '%']),
                Form::PortName => {
                    is_label(text) && text.contains(char::is_alphabetic) && !text.contains("--")
                }
                Form::DataKey => {
                    is_word(&format!("a{text}a"), "-_.")
                        && !matches!(text, "" | ".")
                        && !text.starts_with("..")
                }
                Form::LabelKey => {
                    let (prefix, name) = text.split_once('/').unzip();
                    let name = name.unwrap_or(text);
                    prefix.is_none_or(|prefix| Form::Subdomain(253).fits(prefix))
                        && !name.is_empty()
                        && Form::LabelValue.fits(name)
                }
                Form::AnnotationKey => Form::LabelKey.fits(&text.to_lowercase()),
                Form::LabelValue => text.is_empty() || is_word(text, "-_."),
            }
    }

    fn advice(self) -> &'static str {
        match self {
            Form::Subdomain(_) => "use lower-case letters and digits, with `-` or `.` between them",
            Form::DnsLabel => "use lower-case letters and digits, with `-` between them",
            Form::ServiceName => {
                "start with a letter, and use lower-case letters and digits, with `-` between them"
            }
            Form::PathSegment => "leave out `/` and `%`",
            Form::PortName => {
                "use lower-case letters and digits, at least one letter, with single `-` between them"
            }
            Form::DataKey => "use letters, digits, `-`, `_` and `.`",
            Form::LabelKey | Form::AnnotationKey => {
                "write an optional `dns.prefix/`, then up to 63 letters and digits, with `-`, `_` or `.` between them"
            }
            Form::LabelValue => "use letters and digits, with `-`, `_` or `.` between them",
        }
    }

    /// `field` is worked out only for a fault.
    fn fault(self, text: &str, what: &str, field: impl FnOnce() -> ValuePath) -> Option<Fault> {
        if self.fits(text) {
            return None;
        }
        let (message, help) = match self.limit() {
            limit if text.len() > limit => {
                (format!("{what} is longer than {limit} characters"), None)
            }
            _ => (format!("{what} is not valid"), Some(self.advice().into())),
        };
        let is_label = matches!(self, Form::LabelKey | Form::AnnotationKey | Form::LabelValue);
        let is_in_key = matches!(self, Form::LabelKey | Form::AnnotationKey | Form::DataKey);
        let flaw = if is_label { Flaw::Label } else { Flaw::Name };
        Some(Fault { help, is_in_key, ..Fault::new(flaw, &field(), message) })
    }
}

pub fn of_resource(schemas: &Schemas, manifest: &Node) -> Vec<Fault> {
    let (api_version, kind) = (text_at(manifest, "apiVersion"), text_at(manifest, "kind"));
    let form = Form::of_kind(group_of(api_version), kind, manifest);
    let Some(form) = form.filter(|_| schemas.of(api_version, kind).is_some()) else {
        return Vec::new();
    };
    let field = |key| ValuePath::of_keys(["metadata", key]);
    let written = |key| manifest.get("metadata")?.get(key).filter(|node| !is_blank(node));
    let name = match written("name").map(as_str) {
        None if written("generateName").is_none() => {
            Some(Fault::new(Flaw::MissingField, &field("name"), format!("{kind} needs a name")))
        }
        Some(Some(name)) => crd_name(manifest, name)
            .map(|message| Fault::new(Flaw::CrdName, &field("name"), message))
            .or_else(|| form.fault(name, &format!("the name of this {kind}"), || field("name"))),
        _ => None,
    };
    let namespace = written("namespace")
        .and_then(as_str)
        .filter(|_| !schemas.is_cluster_wide(api_version, kind))
        .and_then(|text| Form::DnsLabel.fault(text, "the namespace", || field("namespace")));
    name.into_iter().chain(namespace).collect()
}

/// Go cannot tell these from a field that is left out.
pub fn is_blank(node: &Node) -> bool {
    node.is_null() || as_str(node) == Some("")
}

fn crd_name(manifest: &Node, name: &str) -> Option<String> {
    let spec = manifest.get("spec").filter(|_| text_at(manifest, "kind") == Crd::KIND)?;
    let (plural, group) = (text_at(spec.get("names")?, "plural"), text_at(spec, "group"));
    (!plural.is_empty() && !group.is_empty() && name != format!("{plural}.{group}"))
        .then(|| format!("this CRD must be named `{plural}.{group}`, after its plural and group"))
}

/// A definition, its field that holds a name, that name's form, and what to call it.
const NAMES: &[(&str, &str, Form, &str)] = &[
    ("Container", "name", Form::DnsLabel, "the container's name"),
    ("ContainerPort", "name", Form::PortName, "the port's name"),
    ("HTTPGetAction", "port", Form::PortName, "the port's name"),
    ("PodSpec", "serviceAccountName", Form::Subdomain(253), "the service account's name"),
    ("ServicePort", "name", Form::DnsLabel, "the port's name"),
    ("ServicePort", "targetPort", Form::PortName, "the port's name"),
    ("TCPSocketAction", "port", Form::PortName, "the port's name"),
    ("Volume", "name", Form::DnsLabel, "the volume's name"),
];

/// The names, labels and keys that the map at `path` holds itself.
pub fn within(schema: Schema, node: &Node, path: &[Step], faults: &mut Vec<Fault>) {
    let below = |keys: &[&str]| ValuePath::from(path).join(&ValuePath::of_keys(keys));
    for (_, key, form, what) in NAMES.iter().filter(|(holder, ..)| *holder == schema.short_name()) {
        let name = Some(text_at(node, key)).filter(|name| !name.is_empty());
        let fault = name.and_then(|name| form.fault(name, what, || below(&[key])));
        faults.extend(fault.map(|fault| {
            match *key != "name" && name.is_some_and(|name| name.parse::<u16>().is_ok()) {
                true => {
                    Fault { help: Some("write a port's number without quotes".into()), ..fault }
                }
                false => fault,
            }
        }));
    }
    // The server does not look at the metadata of a Job's or a claim's template.
    let is_checked = || {
        matches!(path, [_]) || matches!(path, [.., holder, _] if *holder == Step::key("template"))
    };
    let maps: &[(&str, Form)] = match schema.short_name() {
        "ObjectMeta" if is_checked() => {
            &[("labels", Form::LabelKey), ("annotations", Form::AnnotationKey)]
        }
        "LabelSelector" => &[("matchLabels", Form::LabelKey)],
        "ServiceSpec" => &[("selector", Form::LabelKey)],
        "PodSpec" => &[("nodeSelector", Form::LabelKey)],
        "ConfigMap" => &[("data", Form::DataKey), ("binaryData", Form::DataKey)],
        "Secret" => &[("data", Form::DataKey), ("stringData", Form::DataKey)],
        _ => return,
    };
    for (map, form) in maps {
        for (key, value) in node.get(map).map_or(&[][..], Node::entries) {
            let key = key.lossy();
            let field = || below(&[map, &key]);
            // A Secret's key may be a stray line of its data, so it is not repeated.
            faults.extend(form.fault(&key, &format!("this key of `{map}`"), field));
            if let (Form::LabelKey, Some(value)) = (form, as_str(value)) {
                let what = format!("the value of the label `{key}`");
                faults.extend(Form::LabelValue.fault(value, &what, field));
            }
        }
    }
}
