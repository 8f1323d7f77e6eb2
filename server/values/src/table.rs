//! The frozen map: sorted entries that copies share until one of them changes.

use std::sync::Arc;

use crate::{Node, Text};

#[derive(Clone, Debug, Default)]
pub struct Table(Arc<Vec<(Text, Node)>>);

impl Table {
    /// `entries` must be sorted by key, with no key twice.
    pub fn from_sorted(entries: Vec<(Text, Node)>) -> Table {
        debug_assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
        Table(Arc::new(entries))
    }

    pub fn entries(&self) -> &[(Text, Node)] {
        &self.0
    }

    pub fn into_entries(self) -> Vec<(Text, Node)> {
        Arc::unwrap_or_clone(self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether both are the same unchanged copy, which a merge need not look into.
    pub fn is_same(&self, other: &Table) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&Node> {
        Some(&self.0[self.position(key.as_ref()).ok()?].1)
    }

    pub fn get_mut(&mut self, key: impl AsRef<[u8]>) -> Option<&mut Node> {
        let position = self.position(key.as_ref()).ok()?;
        Some(&mut Arc::make_mut(&mut self.0)[position].1)
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        Arc::make_mut(&mut self.0).iter_mut().map(|(_, node)| node)
    }

    /// Returns the node that the key held before.
    pub fn insert(&mut self, key: Text, node: Node) -> Option<Node> {
        let position = self.position(&key);
        let entries = Arc::make_mut(&mut self.0);
        match position {
            Ok(position) => Some(std::mem::replace(&mut entries[position].1, node)),
            Err(position) => {
                entries.insert(position, (key, node));
                None
            }
        }
    }

    pub fn remove(&mut self, key: impl AsRef<[u8]>) -> Option<Node> {
        let position = self.position(key.as_ref()).ok()?;
        Some(Arc::make_mut(&mut self.0).remove(position).1)
    }

    fn position(&self, key: &[u8]) -> Result<usize, usize> {
        self.0.binary_search_by(|(candidate, _)| candidate.as_bytes().cmp(key))
    }
}

/// Of two entries with one key the later wins, and remembers the earlier.
impl FromIterator<(Text, Node)> for Table {
    fn from_iter<I: IntoIterator<Item = (Text, Node)>>(entries: I) -> Table {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, earlier| {
            let same_key = later.0 == earlier.0;
            if same_key {
                earlier.1.replace_with(later.1.clone(), crate::merge::Rule::SameFile);
            }
            same_key
        });
        Table(Arc::new(entries))
    }
}
