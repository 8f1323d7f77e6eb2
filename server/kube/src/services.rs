//! What a Service must say of its ports.

use values::{Node, Step, ValuePath};

use crate::{Fault, Flaw, list_at, text_at};

pub fn faults(manifest: &Node) -> Vec<Fault> {
    let is_service =
        (text_at(manifest, "apiVersion"), text_at(manifest, "kind")) == ("v1", "Service");
    let Some(spec) = manifest.get("spec").filter(|spec| is_service && spec.is_map()) else {
        return Vec::new();
    };
    let (field, ports) = (ValuePath::of_keys(["spec", "ports"]), list_at(spec, "ports"));
    let has_address =
        text_at(spec, "clusterIP") != "None" && text_at(spec, "type") != "ExternalName";
    let has_none = spec
        .get("ports")
        .is_none_or(|ports| ports.is_null() || ports.as_list().is_some_and(<[_]>::is_empty));
    if has_address && has_none {
        return vec![Fault::new(
            Flaw::MissingField,
            &field,
            "a Service with an address needs `ports`",
        )];
    }
    let is_unnamed =
        |port: &Node| port.is_map() && port.get("name").is_none_or(crate::names::is_blank);
    let unnamed = ports.iter().position(is_unnamed).filter(|_| ports.len() > 1).map(|index| {
        let field = field.join(&[Step::Index(index), Step::key("name")]);
        Fault::new(Flaw::MissingField, &field, "each of several ports needs `name`")
    });
    unnamed.into_iter().collect()
}
