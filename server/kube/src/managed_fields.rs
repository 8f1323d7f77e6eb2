//! `metadata.managedFields`: which manager owns which fields of a live object.

use std::collections::BTreeMap;
use std::fmt;

use values::formats::json;
use values::{FileId, Node, Problem, Result, Text};

use crate::text_at;

/// One entry. The server tells managers apart by name, operation and subresource together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Manager {
    pub name: String,
    /// It used server-side apply; any other write is an `Update`.
    pub applies: bool,
    /// Such as `scale` or `status`; empty for the object itself.
    pub subresource: String,
}

/// The fields that one manager owns at and below one place.
#[derive(Debug, Default)]
pub struct FieldSet {
    /// It owns this place itself, not only some of what is below.
    pub is_member: bool,
    /// By their spelling, which is the same in every entry.
    pub children: BTreeMap<Text, (Element, FieldSet)>,
}

#[derive(Debug)]
pub enum Element {
    /// `f:name`
    Field(Text),
    /// `k:{"name":"web"}`: the list item that has these fields.
    Keys(Node),
    /// `v:"text"`: the item of a set.
    Value(Node),
    /// `i:0`
    Index(usize),
}

/// Decodes the value of `managedFields`. Numbers in keys become floats, as in a manifest.
pub fn decode(entries: &Node) -> Result<Vec<(Manager, FieldSet)>> {
    let wrong = || Problem::at(entries.origin.key, "`managedFields` must be a list");
    entries.as_list().ok_or_else(wrong)?.iter().map(entry).collect()
}

fn entry(node: &Node) -> Result<(Manager, FieldSet)> {
    let wrong = |message| Err(Problem::at(node.origin.key, message));
    let applies = match text_at(node, "operation") {
        "Apply" => true,
        "Update" => false,
        _ => return wrong("an entry of `managedFields` needs the `operation` Apply or Update"),
    };
    if !["FieldsV1", ""].contains(&text_at(node, "fieldsType")) {
        return wrong("the only known `fieldsType` is FieldsV1");
    }
    let [name, subresource] = ["manager", "subresource"].map(|key| text_at(node, key).into());
    let fields = node.get("fieldsV1").map(FieldSet::read).transpose()?.unwrap_or_default();
    Ok((Manager { name, applies, subresource }, fields))
}

impl FieldSet {
    fn read(node: &Node) -> Result<FieldSet> {
        if !node.is_map() {
            let message = format!("`fieldsV1` holds only maps, and this is {}", node.described());
            return Err(Problem::at(node.origin.key, message));
        }
        let mut set = FieldSet { is_member: node.entries().is_empty(), ..FieldSet::default() };
        for (key, below) in node.entries() {
            if key.as_bytes() == b"." {
                set.is_member = true;
                continue;
            }
            let element = Element::read(key).ok_or_else(|| {
                let forms = "`.`, `f:NAME`, `k:OBJECT`, `v:VALUE` or `i:INDEX`";
                Problem::at(below.origin.key, format!("a key in `fieldsV1` must be {forms}"))
            })?;
            set.children.insert(key.clone(), (element, values::deeper(|| FieldSet::read(below))?));
        }
        Ok(set)
    }
}

impl Element {
    fn read(key: &[u8]) -> Option<Element> {
        let (prefix, rest) = key.split_at_checked(2)?;
        let value = || {
            let mut node = json::read(FileId::NONE, rest).ok()?;
            node.make_numbers_floats();
            Some(node)
        };
        match prefix {
            b"f:" => Some(Element::Field(Text::new(rest))),
            b"k:" => value().filter(|keys| !keys.entries().is_empty()).map(Element::Keys),
            b"v:" => value().map(Element::Value),
            b"i:" => str::from_utf8(rest).ok()?.parse().ok().map(Element::Index),
            _ => None,
        }
    }
}

impl Manager {
    pub fn operation(&self) -> &'static str {
        if self.applies { "Apply" } else { "Update" }
    }
}

/// `kubectl-label`, or `kubectl (scale)`.
impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.name.is_empty() { "an unnamed manager" } else { &self.name })?;
        match self.subresource.as_str() {
            "" => Ok(()),
            subresource => write!(f, " ({subresource})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(fields: &str) -> Result<FieldSet> {
        let text = format!(r#"[{{"manager":"m","operation":"Update","fieldsV1":{fields}}}]"#);
        Ok(decode(&json::read(FileId::NONE, text.as_bytes()).unwrap())?.remove(0).1)
    }

    #[test]
    fn a_place_is_owned_if_it_is_a_leaf_or_has_a_dot() {
        let set = decoded(r#"{"f:a":{"i:2":{},"k:{\"p\":80}":{".":{},"f:p":{}},"v:\"x\"":{}}}"#);
        let (_, (_, list)) = set.unwrap().children.pop_first().unwrap();
        assert!(!list.is_member && list.children.values().all(|(_, item)| item.is_member));
        let elements = Vec::from_iter(list.children.values().map(|(element, _)| element));
        assert!(matches!(elements[..], [Element::Index(2), Element::Keys(_), Element::Value(_)]));
    }

    #[test]
    fn malformed_fields_are_refused() {
        for key in ["", "f", "x:a", "k:1", "k:{}", "k:{", "v:", "i:-1", "é"] {
            assert!(decoded(&format!(r#"{{"{key}":{{}}}}"#)).is_err(), "{key}");
        }
        assert!(decoded(r#"{"f:a":1}"#).is_err());
    }
}
