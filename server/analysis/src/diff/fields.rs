//! Walks two manifests side by side. List items are matched by their merge keys.

use std::collections::HashSet;

use kube::Schema;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use values::{Content, Node, Origin, Step, ValuePath};

use super::as_yaml;
use super::pairing::{Pair, pairs};
use crate::show;

/// A field that differs. Each side that has it gives its path, and what to show of it.
pub struct Field {
    pub name: String,
    pub old: Option<(ValuePath, Node)>,
    pub new: Option<(ValuePath, Node)>,
}

type At<'n> = Option<(ValuePath, &'n Node)>;

pub fn differing(schema: Option<Schema>, old: Option<&Node>, new: Option<&Node>) -> Vec<Field> {
    let (mut found, top) = (Vec::new(), |node| (ValuePath::default(), node));
    compare(String::new(), schema, old.map(top), new.map(top), &mut found);
    found
}

pub fn is_same(a: &Node, b: &Node) -> bool {
    match (&a.content, &b.content) {
        (Content::Null, Content::Null) => true,
        (Content::Bool(a), Content::Bool(b)) => a == b,
        (Content::Str(a), Content::Str(b)) | (Content::Number(a), Content::Number(b)) => a == b,
        (Content::Int(a), Content::Int(b)) => a.wide() == b.wide(),
        (Content::Float(a), Content::Float(b)) => a.total_cmp(b).is_eq(),
        (Content::List(_), Content::List(_)) | (Content::Map(_), Content::Map(_)) => {
            let mut both = a.children().zip(b.children());
            a.children().count() == b.children().count()
                && both.all(|((x, a), (y, b))| x == y && values::deeper(|| is_same(a, b)))
        }
        _ => false,
    }
}

fn compare(name: String, schema: Option<Schema>, old: At, new: At, found: &mut Vec<Field>) {
    let owned = |at: At| at.map(|(path, node)| (path, node.clone()));
    let (Some((old_path, before)), Some((new_path, after))) = (&old, &new) else {
        return found.push(Field { name, old: owned(old), new: owned(new) });
    };
    let children = match (before.as_list(), after.as_list()) {
        _ if is_same(before, after) => return,
        (Some(before), Some(after)) => {
            let (children, orders) = items(schema, before, after);
            found.extend(orders.map(|[before, after]| Field {
                name: format!("{name} (order)"),
                old: Some((old_path.clone(), before)),
                new: Some((new_path.clone(), after)),
            }));
            children
        }
        _ if before.is_map() && after.is_map() => entries(before, after),
        _ => return found.push(Field { name, old: owned(old), new: owned(new) }),
    };
    for (label, (old_step, new_step)) in children {
        let schema = schema.and_then(|it| it.child(new_step.as_ref().or(old_step.as_ref())?));
        let old =
            old_step.and_then(|step| Some((old_path.child(step.clone()), before.child(&step)?)));
        let new =
            new_step.and_then(|step| Some((new_path.child(step.clone()), after.child(&step)?)));
        let name = format!("{name}{label}").trim_start_matches('.').into();
        values::deeper(|| compare(name, schema, old, new, found));
    }
}

/// Each with how its name continues that of its parent.
type Children = Vec<(String, Pair<Step>)>;

fn entries(old: &Node, new: &Node) -> Children {
    let steps =
        std::collections::BTreeSet::from_iter(old.children().chain(new.children()).map(|it| it.0));
    let entry = |step: Step| {
        (format!(".{}", ValuePath(vec![step.clone()])), (Some(step.clone()), Some(step)))
    };
    steps.into_iter().map(entry).collect()
}

/// Also gives the names of the items in both orders, if those that stay have moved.
fn items(schema: Option<Schema>, old: &[Node], new: &[Node]) -> (Children, Option<[Node; 2]>) {
    let labels = |keys: &[&str], items: &[Node]| {
        let label = |item: &Node| {
            let part = |key: &&str| Some(format!("{key}={}", show::brief(item.get(key)?)));
            let parts: Vec<String> = keys.iter().filter_map(part).collect();
            (!parts.is_empty()).then(|| parts.join(","))
        };
        let labels: Vec<String> = items.iter().map(label).collect::<Option<_>>()?;
        (HashSet::<&String>::from_iter(&labels).len() == labels.len()).then_some(labels)
    };
    let mut keys =
        schema.map(Schema::merge_keys).unwrap_or_default().into_iter().chain([vec!["name"]]);
    let Some((before, after)) = keys.find_map(|keys| labels(&keys, old).zip(labels(&keys, new)))
    else {
        return (by_position(old, new), None);
    };
    let [old, new] = [&before, &after].map(|labels| Vec::from_iter(labels.iter().enumerate()));
    let pairs = pairs(&old, &new, &[&|(_, label)| label]);
    let is_in_order =
        pairs.iter().filter(|(_, new)| new.is_some()).filter_map(|(old, _)| *old).is_sorted();
    let child = |(old, new): Pair<(usize, &String)>| {
        let step = |(index, _)| Step::Index(index);
        (format!("[{}]", new.or(old).expect("a pair has a side").1), (old.map(step), new.map(step)))
    };
    let order =
        |labels: &Vec<String>| Node::new(Content::Str(labels.join(", ").into()), Origin::NONE);
    (pairs.into_iter().map(child).collect(), (!is_in_order).then(|| [&before, &after].map(order)))
}

/// Items without keys: those that stay the same anchor the rest.
fn by_position(old: &[Node], new: &[Node]) -> Children {
    let [before, after] = [old, new].map(|items| Vec::from_iter(items.iter().map(as_yaml)));
    let mut children = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &before, &after) {
        let (tag, mut old, mut new) = operation.as_tag_tuple();
        while tag != DiffTag::Equal && !(old.is_empty() && new.is_empty()) {
            let (old, new) = (old.next(), new.next());
            let label = format!("[{}]", new.or(old).unwrap_or_default());
            children.push((label, (old.map(Step::Index), new.map(Step::Index))));
        }
    }
    children
}
