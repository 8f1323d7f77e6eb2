//! A document's anchors, and the bounds on what their aliases may expand to.

use std::collections::HashMap;

use super::fault::Fault;
use crate::work::MAX_TEXT;
use crate::{MAX_DEPTH, Node, Route, Span, Text};

#[derive(Default)]
pub struct Anchors {
    /// The latest anchor of each name, as a position in `nodes`.
    names: HashMap<Text, usize>,
    /// `None` while the node is still being read.
    nodes: Vec<Option<Anchored>>,
    /// The nodes so far, and how many of them are copies.
    total: usize,
    copied: usize,
    /// The same for their bytes.
    bytes: usize,
    copied_bytes: usize,
    /// The greatest depth since the innermost open anchor began.
    deepest: usize,
}

struct Anchored {
    node: Node,
    size: usize,
    bytes: usize,
    height: usize,
}

/// An anchor whose node is being read, with the tallies from before it.
pub struct Open {
    position: usize,
    depth: usize,
    total: usize,
    bytes: usize,
    deepest: usize,
}

impl Anchors {
    /// Notes that a node was read.
    #[inline]
    pub fn count(&mut self, depth: usize, node: &Node) {
        self.bytes += node.as_text().map_or(0, |text| text.len());
        self.total += 1;
        self.deepest = self.deepest.max(depth);
    }

    pub fn open(&mut self, name: &[u8], depth: usize) -> Open {
        let position = self.nodes.len();
        self.nodes.push(None);
        self.names.insert(name.into(), position);
        Open {
            position,
            depth,
            total: self.total,
            bytes: self.bytes,
            deepest: std::mem::take(&mut self.deepest),
        }
    }

    pub fn close(&mut self, open: Open, node: &Node) {
        let (size, height) = (self.total - open.total, self.deepest - open.depth);
        self.nodes[open.position] =
            Some(Anchored { node: node.clone(), size, bytes: self.bytes - open.bytes, height });
        self.deepest = self.deepest.max(open.deepest);
    }

    /// The copy that the alias at `span` stands for.
    pub fn expand(&mut self, name: &[u8], span: Span, depth: usize) -> Result<Node, Fault> {
        let anchored = match self.names.get(name).map(|position| &self.nodes[*position]) {
            Some(Some(anchored)) => anchored,
            Some(None) => return Err(Fault::circular_alias(span, &name.into())),
            None => return Err(Fault::unknown_anchor(span, &name.into())),
        };
        self.total += anchored.size;
        self.copied += anchored.size;
        self.bytes += anchored.bytes;
        self.copied_bytes += anchored.bytes;
        self.deepest = self.deepest.max(depth + anchored.height);
        if depth + anchored.height > MAX_DEPTH {
            return Err(Fault::too_deep(span));
        }
        if is_excessive(self.copied, self.total) {
            return Err(Fault::excessive_aliasing(span));
        }
        if self.copied_bytes > MAX_TEXT {
            return Err(Fault::too_much_copied(span));
        }
        let mut copy = anchored.node.clone();
        copy.origin.key = span;
        copy.reroute(Route::Alias(span.start));
        Ok(copy)
    }
}

/// Helm lets copies make up 99% of a document of 400,000 nodes, falling to 10% of ten times that.
fn is_excessive(copied: usize, total: usize) -> bool {
    let largeness = ((total as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
    total > 1000 && copied as f64 / total as f64 > 0.99 - 0.89 * largeness
}
