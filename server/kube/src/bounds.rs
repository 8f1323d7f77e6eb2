//! The limits on a value of the right type: a CRD's bounds and patterns, and the range of a port.

use bstr::ByteSlice;
use values::{Content, Node, Result, Step};

use crate::{Fault, Flaw, Schema, is_set, number, text_at};

/// Whether a pattern in Go's dialect matches anywhere in a text.
pub type Matcher = fn(pattern: &[u8], text: &[u8]) -> Result<bool>;

/// A definition, its field that holds a port, and whether a zero there means that it is left out.
const PORTS: &[(&str, &str, bool)] = &[
    ("core.v1.ContainerPort", "containerPort", false),
    ("core.v1.ContainerPort", "hostPort", true),
    ("core.v1.EndpointPort", "port", false),
    ("core.v1.GRPCAction", "port", false),
    ("core.v1.HTTPGetAction", "port", false),
    ("core.v1.ServicePort", "port", false),
    ("core.v1.ServicePort", "targetPort", true),
    ("core.v1.TCPSocketAction", "port", false),
    ("networking.v1.NetworkPolicyPort", "endPort", false),
    ("networking.v1.NetworkPolicyPort", "port", false),
    ("networking.v1.ServiceBackendPort", "number", true),
];

/// The ports that the map at `path` holds itself.
pub fn ports(schema: Schema, node: &Node, path: &[Step]) -> impl Iterator<Item = Fault> {
    let definition = schema.definition.strip_prefix("io.k8s.api.");
    let own = PORTS.iter().filter(move |(holder, ..)| Some(*holder) == definition);
    own.filter_map(move |&(_, key, may_be_zero)| {
        let port = number(node.get(key)?)?;
        // What does not fit in 32 bits has the wrong type already.
        let is_int32 = port == f64::from(port as i32);
        let is_valid = (1.0..=65535.0).contains(&port) || (may_be_zero && port == 0.0);
        (is_int32 && !is_valid).then(|| {
            let message = format!("`{key}` must be between 1 and 65535");
            Fault::new(Flaw::OutOfRange, &[path, &[Step::key(key)]].concat(), message)
        })
    })
}

/// What the bounds of a CRD demand and `node` does not meet, as in "be at most 5".
pub fn unmet(schema: Schema, node: &Node) -> Option<String> {
    let (size, [least, most], unit) = match &node.content {
        Content::Str(text) => (text.chars().count(), ["minLength", "maxLength"], "character"),
        Content::List(items) => (items.len(), ["minItems", "maxItems"], "item"),
        // A saved document leaves out a CRD's defaults, which count as keys.
        Content::Map(_) if !schema.is_from_crd => return None,
        Content::Map(_) => (stored_keys(schema, node), ["minProperties", "maxProperties"], "key"),
        _ => return unmet_by_number(schema, number(node)?),
    };
    let bound = |key| schema.node.get(key).and_then(number);
    let too_few = bound(least).filter(|least| (size as f64) < *least).map(|it| ("least", it));
    let too_many = bound(most).filter(|most| size as f64 > *most).map(|it| ("most", it));
    let (side, bound) = too_few.or(too_many)?;
    Some(format!("have at {side} {bound} {unit}{}", if bound == 1.0 { "" } else { "s" }))
}

fn unmet_by_number(schema: Schema, given: f64) -> Option<String> {
    let sides = [
        ("minimum", "exclusiveMinimum", f64::lt as fn(&f64, &f64) -> bool, "at least", "more than"),
        ("maximum", "exclusiveMaximum", f64::gt, "at most", "less than"),
    ];
    sides.into_iter().find_map(|(key, exclusive, is_beyond, up_to, short_of)| {
        let bound = number(schema.node.get(key)?)?;
        let is_exclusive = is_set(schema.node, exclusive);
        (is_beyond(&given, &bound) || (is_exclusive && given == bound))
            .then(|| format!("be {} {bound}", if is_exclusive { short_of } else { up_to }))
    })
}

/// The server drops nulls and fills in defaults before it counts.
fn stored_keys(schema: Schema, node: &Node) -> usize {
    let keeps_null = |field: Schema| is_set(field.node, "nullable") || field.default().is_some();
    let kept = node.entries().iter().filter(|(key, value)| {
        !value.is_null() || schema.child(&Step::Key(key.clone())).is_none_or(keeps_null)
    });
    let declared = schema.node.get("properties").map_or(&[][..], Node::entries);
    let filled_in = declared
        .iter()
        .filter(|(name, field)| field.get("default").is_some() && node.get(name).is_none());
    kept.count() + filled_in.count()
}

/// The CRD's pattern, if `node` is a text that does not match it.
pub fn unmatched<'a>(schema: Schema<'a>, node: &Node, matches: Matcher) -> Option<&'a str> {
    let pattern = Some(text_at(schema.node, "pattern")).filter(|it| !it.is_empty())?;
    // A pattern that Go refuses is the fault of the CRD, not of this resource.
    (!matches(pattern.as_bytes(), node.as_text()?).ok()?).then_some(pattern)
}
