//! Reads a YAML map into a fixed shape as Go's decoder does, with errors at the value.

use std::sync::Arc;

use values::formats::yaml::{Numbers, Reading};
use values::{Content, Node, Problem, Result, Span, Text, float};

/// For files with a fixed shape, whose numbers may have to turn into text unharmed.
pub const EXACT: Reading =
    Reading { numbers: Numbers::Exact, refuses_duplicates: false, merges_documents: false };

/// A map whose keys match in any letter case, and in which a null is as good as absent.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Node);

impl<'a> Fields<'a> {
    pub fn of(node: &'a Node, what: &str) -> Result<Fields<'a>> {
        if node.is_map() { Ok(Fields(node)) } else { Err(mismatch(node, what, "a map")) }
    }

    pub fn get(self, name: &str) -> Option<&'a Node> {
        self.spellings(name).next_back()
    }

    fn spellings(self, name: &str) -> impl DoubleEndedIterator<Item = &'a Node> {
        let named =
            self.0.entries().iter().filter(|(key, _)| key.eq_ignore_ascii_case(name.as_bytes()));
        named.map(|(_, node)| node).filter(|node| !node.is_null())
    }

    /// Go decodes every spelling of a key, so each must fit, although only the last one counts.
    fn read<T>(self, name: &str, convert: impl Fn(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.spellings(name).try_fold(None, |_, node| convert(node).map(Some))
    }

    /// Where the field's value is, or the map if it has none.
    pub fn span(self, name: &str) -> Span {
        self.get(name).map_or(Span { end: self.0.origin.key.start, ..self.0.origin.key }, |node| {
            node.origin.value_span()
        })
    }

    pub fn text(self, name: &str) -> Result<String> {
        Ok(self.read(name, |node| text_of(node, name))?.unwrap_or_default())
    }

    pub fn flag(self, name: &str) -> Result<bool> {
        let flag =
            |node: &Node| node.as_bool().ok_or_else(|| mismatch(node, name, "true or false"));
        Ok(self.read(name, flag)?.unwrap_or_default())
    }

    pub fn list(self, name: &str) -> Result<Option<&'a [Node]>> {
        self.read(name, |node| node.as_list().ok_or_else(|| mismatch(node, name, "a list")))
    }

    pub fn texts(self, name: &str) -> Result<Option<Vec<String>>> {
        self.list(name)?
            .map(|items| items.iter().map(|item| text_of(item, name)).collect())
            .transpose()
    }

    pub fn map(self, name: &str) -> Result<Option<Fields<'a>>> {
        self.read(name, |node| Fields::of(node, name))
    }

    pub fn text_map(self, name: &str) -> Result<Option<Vec<(Text, String)>>> {
        let entry = |(key, node): &(Text, Node)| Ok((key.clone(), text_of(node, &key.lossy())?));
        self.map(name)?.map(|map| map.0.entries().iter().map(entry).collect()).transpose()
    }

    pub fn refuse_unknown(self, known: &[&str]) -> Result<()> {
        let is_known =
            |key: &Text| known.iter().any(|name| key.eq_ignore_ascii_case(name.as_bytes()));
        let unknown = self.0.entries().iter().filter(|(key, _)| !is_known(key));
        let Some((key, node)) = unknown.min_by_key(|(_, node)| node.origin.key) else {
            return Ok(());
        };
        let help = match template::closest(&key.lossy(), known) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        Err(Problem::at(node.origin.key, format!("unknown key `{key}`")).help(help))
    }
}

/// Go decodes into what a struct already holds: maps combine, list items combine by position, and
/// a null empties a list or a map but leaves a scalar alone.
pub fn read_over(new: &Node, old: &Node) -> Node {
    let mut result = new.clone();
    match (&mut result.content, &old.content) {
        (Content::Map(table), Content::Map(old)) => {
            for (key, old) in old.entries() {
                table.insert(
                    key.clone(),
                    new.get(key).map_or(old.clone(), |new| read_over(new, old)),
                );
            }
        }
        (Content::List(items), Content::List(old)) => {
            let pairs = Arc::make_mut(items).iter_mut().zip(old.iter());
            pairs.for_each(|(item, old)| *item = read_over(item, old));
        }
        (_, Content::List(_) | Content::Map(_)) => {}
        (Content::Null, _) => return old.clone(),
        _ => {}
    }
    result
}

/// A scalar as text. It is resolved first, so `1.10` gives `1.1` and `yes` gives `true`.
pub fn text_of(node: &Node, name: &str) -> Result<String> {
    Ok(match &node.content {
        Content::Null => String::new(),
        Content::Bool(flag) => flag.to_string(),
        Content::Int(int) => int.to_string(),
        Content::Float(number) => float::shortest_single(*number),
        Content::Number(text) | Content::Str(text) => text.to_string(),
        Content::List(_) | Content::Map(_) => return Err(mismatch(node, name, "text")),
    })
}

pub fn mismatch(node: &Node, name: &str, wanted: &str) -> Problem {
    Problem::at(
        node.origin.value_span(),
        format!("`{name}` must be {wanted}, but is {}", node.described()),
    )
}
