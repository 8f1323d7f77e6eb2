//! The parameters that an ApplicationSet's generators give: one map for each Application.

use values::formats::yaml;
use values::merge::{Nulls, Rule};
use values::{Content, Node, Origin, Problem, Result, Text, float};

use super::git;
use super::template::Filler;
use crate::declared::repository::{READING, at, list, text};
use crate::fields::mismatch;

/// Each becomes a target, and a matrix multiplies them.
const MAX_APPLICATIONS: usize = 10_000;
/// Argo CD lets a matrix hold one more, and no further.
const MAX_MATRIX_DEPTH: usize = 2;

pub fn generate(filler: &Filler, generator: &Node) -> Result<Vec<Node>> {
    generate_within(filler, generator, None, 0)
}

/// The second generator of a matrix is a template itself, filled with the `outer` parameters.
fn generate_within(
    filler: &Filler,
    generator: &Node,
    outer: Option<&Node>,
    depth: usize,
) -> Result<Vec<Node>> {
    let filled = |node: &Node| match outer {
        Some(outer) => filler.fill(node, outer, &mut Default::default()),
        None => Ok(node.clone()),
    };
    let mut all = Vec::new();
    for (name, settings) in generator.entries() {
        all.extend(match name.as_bytes() {
            b"selector" => continue,
            b"list" => elements(filler, &filled(&without(settings, &["template"]))?)?,
            b"git" => {
                let found =
                    git::generate(filler, &filled(&without(settings, &["template", "values"]))?)?;
                if found.is_empty() && depth == 0 {
                    return Err(Problem::at(
                        settings.origin.key,
                        "this `git` generator finds nothing",
                    ));
                }
                let add = |own| with_values(filler, own, settings, outer);
                found.into_iter().map(add).collect::<Result<_>>()?
            }
            b"matrix" => matrix(filler, settings, outer, depth)?,
            _ => {
                let message = format!("the `{name}` generator is not read");
                return Err(Problem::at(settings.origin.key, message));
            }
        });
    }
    if let Some(selector) = at(generator, "selector") {
        all.retain(|parameters| selects(selector, &flattened(parameters)));
    }
    Ok(all)
}

fn without(settings: &Node, keys: &[&str]) -> Node {
    let kept = settings.entries().iter().filter(|(key, _)| !keys.iter().any(|it| key == it));
    Node::new(Content::Map(kept.cloned().collect()), settings.origin)
}

fn elements(filler: &Filler, settings: &Node) -> Result<Vec<Node>> {
    let element = |it: &Node| {
        if !it.is_map() {
            return Err(mismatch(it, "elements[]", "a map"));
        }
        if filler.is_go {
            return Ok(it.clone());
        }
        let own = it.entries().iter().filter(|(key, _)| *key != "values");
        let mut all = own.chain(at(it, "values").map_or(&[][..], Node::entries));
        match all.find(|(_, it)| it.as_text().is_none()) {
            Some((key, it)) => {
                Err(mismatch(it, &key.lossy(), "text").help("quote it, or set `goTemplate: true`"))
            }
            None => Ok(flattened(it)),
        }
    };
    let mut all = list(settings, "elements").iter().map(element).collect::<Result<Vec<_>>>()?;
    if let Some(block) = at(settings, "elementsYaml") {
        let unfit = || Problem::at(block.origin.key, "`elementsYaml` does not hold a list of maps");
        let mut more = yaml::read(block.origin.file(), block.as_text().ok_or_else(unfit)?, READING)
            .ok()
            .filter(|it| it.is_null() || it.as_list().is_some_and(|it| it.iter().all(Node::is_map)))
            .ok_or_else(unfit)?;
        more.relocate(&|_| block.origin);
        all.extend_from_slice(more.as_list().unwrap_or_default());
    }
    Ok(all)
}

/// Adds a generator's `values`, which are templates too.
fn with_values(filler: &Filler, own: Node, settings: &Node, outer: Option<&Node>) -> Result<Node> {
    let Some(values) = at(settings, "values").filter(|it| !it.entries().is_empty()) else {
        return Ok(own);
    };
    let known = outer.map_or_else(|| own.clone(), |outer| over(outer, &own));
    let values = filler.fill(values, &known, &mut Default::default())?;
    let added = map(values.origin, [("values", values)]);
    Ok(over(&filler.parameters(added), &without(&own, &["values"])))
}

fn matrix(
    filler: &Filler,
    settings: &Node,
    outer: Option<&Node>,
    depth: usize,
) -> Result<Vec<Node>> {
    let refuse = |message: &str| Err(Problem::at(settings.origin.key, message));
    let [first, second] = list(settings, "generators") else {
        return refuse("a matrix takes exactly two generators");
    };
    if depth == MAX_MATRIX_DEPTH {
        return refuse("Argo CD lets matrices nest only once");
    }
    let mut all = Vec::new();
    for left in generate_within(filler, first, outer, depth + 1)? {
        let known = outer.map_or_else(|| left.clone(), |outer| over(outer, &left));
        for right in generate_within(filler, second, Some(&known), depth + 1)? {
            let differs = |(key, own): &&(Text, Node)| {
                !filler.is_go && right.get(key).is_some_and(|it| it.as_text() != own.as_text())
            };
            if let Some((key, _)) = left.entries().iter().find(differs) {
                return refuse(&format!("its two generators give different values to `{key}`"));
            }
            all.push(over(&left, &right));
        }
        if all.len() > MAX_APPLICATIONS {
            return refuse(&format!(
                "this matrix passes the limit of {MAX_APPLICATIONS} Applications"
            ));
        }
    }
    Ok(all)
}

pub fn over(higher: &Node, lower: &Node) -> Node {
    let mut merged = higher.clone();
    merged.merge_over(lower, Nulls::Keep, Rule::Precedence);
    merged
}

pub fn map<K: Into<Text>>(origin: Origin, entries: impl IntoIterator<Item = (K, Node)>) -> Node {
    Node::new(Content::Map(entries.into_iter().map(|(key, it)| (key.into(), it)).collect()), origin)
}

/// Every scalar as text, under a name such as `cluster.ports.0`.
pub fn flattened(parameters: &Node) -> Node {
    fn visit(name: String, node: &Node, found: &mut Vec<(String, Node)>) {
        let mut inner = |step: &dyn std::fmt::Display, it| {
            let dot = if name.is_empty() { "" } else { "." };
            values::deeper(|| visit(format!("{name}{dot}{step}"), it, found))
        };
        let text = match &node.content {
            Content::Map(table) => {
                return table.entries().iter().for_each(|(key, it)| inner(key, it));
            }
            Content::List(items) => {
                return items.iter().enumerate().for_each(|(at, it)| inner(&at, it));
            }
            Content::Null => "<nil>".into(),
            Content::Bool(flag) => flag.to_string().into(),
            Content::Int(int) => int.to_string().into(),
            Content::Float(number) => float::shortest(*number).into(),
            Content::Number(text) | Content::Str(text) => text.clone(),
        };
        found.push((name, Node::new(Content::Str(text), node.origin)));
    }
    let mut found = Vec::new();
    visit(String::new(), parameters, &mut found);
    map(parameters.origin, found)
}

/// A label selector, with the parameters for labels.
fn selects(selector: &Node, labels: &Node) -> bool {
    let is = |key: &[u8], wanted: &Node| {
        labels.get(key).is_some_and(|it| it.as_text() == wanted.as_text())
    };
    let holds = |expression: &Node| {
        let key = text(expression, "key");
        let is_listed = list(expression, "values").iter().any(|it| is(key.as_bytes(), it));
        match &*text(expression, "operator") {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => labels.get(&key).is_some(),
            _ => labels.get(&key).is_none(),
        }
    };
    let wanted = at(selector, "matchLabels").map_or(&[][..], Node::entries);
    wanted.iter().all(|(key, it)| is(key, it))
        && list(selector, "matchExpressions").iter().all(holds)
}
