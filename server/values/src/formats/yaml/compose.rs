//! Builds a document's nodes from its events: collections, aliases and merge keys.

use std::sync::Arc;

use super::anchors::Anchors;
use super::events::Events;
use super::fault::Fault;
use super::libyaml::Kind;
use super::source::Source;
use super::{Reading, scalar};
use crate::{Content, Node, Origin, Route, Span, Step, Table, Text};

/// How much of a node to build. The rest is only checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    All,
    /// Of a map, only the keys that identify a manifest.
    Head,
    Nothing,
}

impl Keep {
    fn under(self, key: &[u8]) -> Keep {
        // Helm reads the head into a Go struct, whose fields match keys in any case.
        let is_key = |name: &str| key.eq_ignore_ascii_case(name.as_bytes());
        match self {
            Keep::Head if ["apiVersion", "kind", "metadata"].into_iter().any(is_key) => Keep::All,
            Keep::Head => Keep::Nothing,
            _ => self,
        }
    }
}

/// The first document in `source`.
pub fn document(mut source: Source, reading: Reading, keep: Keep) -> Result<Node, Fault> {
    loop {
        match Composer::new(&source, reading).document(keep) {
            Err(fault) if fault.syntax_error().is_some_and(|error| source.respell(error)) => {}
            outcome => return outcome,
        }
    }
}

struct Composer<'a> {
    source: &'a Source<'a>,
    events: Events<'a>,
    reading: Reading,
    anchors: Anchors,
    /// The children of all open collections, so that each is allocated once, at its final size.
    items: Vec<Node>,
    entries: Vec<(Text, Node)>,
    met_non_finite: bool,
}

enum Next {
    /// A scalar here still has its exact number, since it may turn out to be a key.
    Node(Node),
    /// The text `<<`, which merges if it is a key.
    Merge(Node),
    /// The end of the open collection.
    End,
}

impl<'a> Composer<'a> {
    fn new(source: &'a Source<'a>, reading: Reading) -> Composer<'a> {
        Composer {
            source,
            events: Events::new(source),
            reading,
            anchors: Anchors::default(),
            items: Vec::new(),
            entries: Vec::new(),
            met_non_finite: false,
        }
    }

    fn document(mut self, keep: Keep) -> Result<Node, Fault> {
        let root = match self.value(0, keep) {
            Ok(Some(root)) => root,
            Ok(None) => return Ok(Node::new(Content::Null, Origin::at(self.source.span(0..0)))),
            Err(fault) if fault.stops_parser() => return Err(fault),
            // A slip in the syntax further on is often the true cause, and Helm reports it first.
            Err(fault) => return self.events.finish().and(Err(fault)),
        };
        self.events.finish()?;
        // Such a number does no harm if a later key overrides it, which only the whole tree shows.
        match (self.met_non_finite, keep) {
            (false, _) => {}
            (true, Keep::All) => refuse_non_finite(&root, self.reading.numbers.text_fields())?,
            (true, _) => drop(Composer::new(self.source, self.reading).document(Keep::All)?),
        }
        Ok(root)
    }

    /// The next value, unless the open collection ends.
    #[inline]
    fn value(&mut self, depth: usize, keep: Keep) -> Result<Option<Node>, Fault> {
        Ok(match self.next(depth, keep)? {
            Next::Node(mut node) | Next::Merge(mut node) => {
                self.met_non_finite |= matches!(node.content, Content::Float(n) if !n.is_finite());
                self.reading.numbers.convert(&mut node.content);
                Some(node)
            }
            Next::End => None,
        })
    }

    fn next(&mut self, depth: usize, keep: Keep) -> Result<Next, Fault> {
        let event = self.events.next()?;
        let span = event.span;
        let anchor = event.anchor.map(|name| self.anchors.open(name, depth));
        let keep = if anchor.is_some() { Keep::All } else { keep };
        let mut is_merge_key = false;
        let node = match event.kind {
            Kind::Start { .. } => return self.next(depth, keep),
            Kind::End => return Ok(Next::End),
            Kind::Alias(name) => self.anchors.expand(name, span, depth)?,
            Kind::Scalar(scalar) => {
                is_merge_key = scalar.is_merge_key();
                let content = scalar.resolve(span)?.unwrap_or_else(|| match keep {
                    Keep::Nothing => Content::Null,
                    _ => Content::Str(Text::new(scalar.text)),
                });
                Node::new(content, Origin::at(span))
            }

            Kind::List { .. } => self.list(span, depth + 1, keep)?,
            Kind::Map { .. } => self.map(span, depth + 1, keep)?,
        };
        self.anchors.count(depth, &node);
        if let Some(anchor) = anchor {
            self.anchors.close(anchor, &node);
        }
        Ok(if is_merge_key { Next::Merge(node) } else { Next::Node(node) })
    }

    fn list(&mut self, start: Span, depth: usize, keep: Keep) -> Result<Node, Fault> {
        let keep = if keep == Keep::Head { Keep::All } else { keep };
        let first = self.items.len();
        while let Some(item) = self.value(depth, keep)? {
            if keep != Keep::Nothing {
                self.items.push(item);
            }
        }
        let content = match keep {
            Keep::Nothing => Content::Null,
            _ => Content::List(Arc::new(self.items.drain(first..).collect())),
        };
        Ok(Node::new(content, Origin::at(self.events.since(start))))
    }

    fn map(&mut self, start: Span, depth: usize, keep: Keep) -> Result<Node, Fault> {
        let first = self.entries.len();
        loop {
            match self.next(depth, Keep::All)? {
                Next::Node(key) => self.entry(key, depth, keep)?,
                Next::Merge(_) => self.merge(depth, keep)?,
                Next::End => break,
            }
        }
        if self.reading.refuses_duplicates {
            refuse_duplicates(&mut self.entries[first..])?;
        }
        let content = match keep {
            Keep::Nothing => Content::Null,
            _ => Content::Map(self.entries.drain(first..).collect::<Table>()),
        };
        Ok(Node::new(content, Origin::at(self.events.since(start))))
    }

    fn entry(&mut self, key: Node, depth: usize, keep: Keep) -> Result<(), Fault> {
        let span = key.origin.key;
        let key = match scalar::key_text(key) {
            Ok(text) => text,
            Err(key) => {
                let value = self.value(depth, Keep::All)?;
                return Err(Fault::unusable_key(&key, value.as_ref()));
            }
        };
        let keep = keep.under(&key);
        if let Some(mut value) = self.value(depth, keep)?
            && keep != Keep::Nothing
        {
            value.origin.key = span;
            self.entries.push((key, value));
        }
        Ok(())
    }

    /// Adds the entries of the maps behind a `<<`, as if they were written in its place.
    fn merge(&mut self, depth: usize, keep: Keep) -> Result<(), Fault> {
        let Some(value) = self.value(depth, Keep::All)? else { return Ok(()) };
        let maps = match value.as_list() {
            Some(maps) if value.origin.route == Route::Direct => maps,
            _ => std::slice::from_ref(&value),
        };
        // The first map of a list wins, so it comes last.
        for map in maps.iter().rev() {
            let table = map.as_table().ok_or_else(|| Fault::unmergeable(map))?;
            let kept = table.entries().iter().filter(|(key, _)| keep.under(key) != Keep::Nothing);
            self.entries.extend(kept.cloned().map(|(key, mut node)| {
                if let Route::Alias(alias) = map.origin.route {
                    node.reroute(Route::MergeKey(alias));
                }
                (key, node)
            }));
        }
        Ok(())
    }
}

fn refuse_duplicates(entries: &mut [(Text, Node)]) -> Result<(), Fault> {
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some([(name, first), (_, second)]) => {
            Err(Fault::duplicate_key(name, first.origin.key, second.origin.key))
        }
        _ => Ok(()),
    }
}

/// `text_fields` are the paths below `node` at which such a number is harmless.
fn refuse_non_finite(node: &Node, text_fields: &[&str]) -> Result<(), Fault> {
    match node.content {
        Content::Float(number) if !number.is_finite() && !text_fields.contains(&"") => {
            Err(Fault::not_finite(node.origin.value_span(), number))
        }
        _ => node.children().try_for_each(|(step, child)| {
            let below = text_fields.iter().filter_map(|path| {
                let (first, rest) = path.split_once('.').unwrap_or((path, ""));
                let is_named = |key: &Text| key.eq_ignore_ascii_case(first.as_bytes());
                let leads_here = first == "*" || matches!(&step, Step::Key(key) if is_named(key));
                (leads_here && !path.is_empty()).then_some(rest)
            });
            refuse_non_finite(child, &below.collect::<Vec<_>>())
        }),
    }
}
