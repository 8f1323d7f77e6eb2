//! Which of a render's shared values one file reads and changes. A file that changed none, and
//! whose reads would give the same again, need not run again.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Content, Node, Step};

thread_local! {
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
    static ACCESS: RefCell<Access> = RefCell::default();
}

#[derive(Default)]
pub struct Access {
    pub reads: Marks,
    pub writes: Marks,
}

/// Parts of the shared values, as hashes of their paths. A collision only costs a needless run.
#[derive(Clone, Debug, Default)]
pub struct Marks(FxHashSet<u64>);

/// Every file counts as reading this, for changes that no finer mark covers.
const EVERYTHING: u64 = 0;

/// What was asked of a map.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Aspect<'k> {
    /// A scalar or a list whole, but of a map only that it is one.
    Entry(&'k [u8]),
    Entries,
    Length,
}

/// Where a map or list lies among the shared values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Site {
    path: u64,
    /// False for a deep copy, whose reads still count but whose changes are its holder's own.
    is_shared: bool,
}

impl Site {
    const LOCAL: Site = Site { path: 0, is_shared: false };
    /// The context and the objects in it, such as `.Release`.
    const CONTEXT: Site = Site { path: 1, is_shared: true };
    /// The top of the layered values.
    pub const VALUES: Site = Site { path: 2, is_shared: true };

    /// What a running file makes is its own; what is made before is for all.
    #[inline]
    pub(crate) fn here() -> Site {
        if IS_WATCHING.get() { Site::LOCAL } else { Site::CONTEXT }
    }

    /// Charts share maps below `global`, so every chart's counts as the same one.
    #[inline]
    pub(crate) fn below_key(self, key: &[u8]) -> Site {
        let is_global = key == b"global" && self.path >= Site::VALUES.path;
        Site { path: if is_global { Site::VALUES.path } else { self.path }, ..self }.below(key)
    }

    #[inline]
    pub(crate) fn below(self, step: impl std::hash::Hash) -> Site {
        if self.path < Site::VALUES.path {
            return self;
        }
        Site { path: FxBuildHasher.hash_one((self.path, step)) | Site::VALUES.path, ..self }
    }

    pub(crate) fn of_a_copy(self) -> Site {
        Site { is_shared: false, ..self }
    }

    #[inline]
    pub(crate) fn read(self, aspect: Aspect) {
        if self != Site::LOCAL && IS_WATCHING.get() {
            ACCESS.with_borrow_mut(|access| access.reads.0.insert(self.mark(aspect)));
        }
    }

    #[inline]
    pub(crate) fn write(self, key: &[u8]) {
        self.note_writes(|| {
            [Aspect::Entry(key), Aspect::Entries, Aspect::Length].map(|it| self.mark(it))
        });
    }

    pub(crate) fn reorder(self) {
        self.note_writes(|| [EVERYTHING]);
    }

    #[inline]
    fn note_writes<const N: usize>(self, marks: impl FnOnce() -> [u64; N]) {
        if self.is_shared && IS_WATCHING.get() {
            ACCESS.with_borrow_mut(|access| access.writes.0.extend(marks()));
        }
    }

    fn mark(self, aspect: Aspect) -> u64 {
        FxBuildHasher.hash_one((self.path, aspect))
    }
}

/// Runs one file.
pub fn watching<T>(work: impl FnOnce() -> T) -> (T, Access) {
    let reads = Marks(FxHashSet::from_iter([EVERYTHING]));
    ACCESS.set(Access { reads, writes: Marks::default() });
    let result = with_watching(true, work);
    (result, ACCESS.take())
}

/// For a part of the context that is made only when a file first asks for it.
pub fn for_all_files<T>(make: impl FnOnce() -> T) -> T {
    with_watching(false, make)
}

fn with_watching<T>(is_on: bool, work: impl FnOnce() -> T) -> T {
    /// A thread outlives a request that panics.
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_WATCHING.set(self.0);
        }
    }
    let _outer = Restore(IS_WATCHING.replace(is_on));
    work()
}

impl Marks {
    /// All that would read differently in `new`. Where a value is written makes no difference.
    pub fn between(old: &Node, new: &Node) -> Marks {
        let mut marks = Marks::default();
        marks.compare(Site::VALUES, Some(old), Some(new));
        marks
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn meets(&self, other: &Marks) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    pub fn add(&mut self, other: Marks) {
        self.0.extend(other.0);
    }

    /// Whether these reads may have reached the value at `key`.
    pub fn reach(&self, key: &[Step]) -> bool {
        let names = key.iter().map_while(|step| match step {
            Step::Key(name) => Some(name.as_bytes()),
            _ => None,
        });
        let (mut site, mut has_entry) = (Site::VALUES, false);
        let has = |site: Site, aspect| self.0.contains(&site.mark(aspect));
        for name in names {
            has_entry = has(site, Aspect::Entry(name)) || has(site, Aspect::Entries);
            site = site.below_key(name);
        }
        has_entry || has(site, Aspect::Entries)
    }

    /// Marks what differs in and below two maps.
    fn compare(&mut self, site: Site, old: Option<&Node>, new: Option<&Node>) {
        let tables = old.and_then(Node::as_table).zip(new.and_then(Node::as_table));
        if tables.is_some_and(|(old, new)| old.is_same(new)) {
            return;
        }
        let [mut old, mut new] = [old, new].map(|it| it.map_or(&[][..], Node::entries));
        while let Some(key) = old.first().into_iter().chain(new.first()).map(|it| &it.0).min() {
            let [before, after] = [&mut old, &mut new].map(|rest| {
                rest.first().filter(|entry| entry.0 == *key)?;
                rest.split_off_first().map(|(_, node)| node)
            });
            self.compare(site.below_key(key.as_bytes()), before, after);
            let is_same = before.zip(after).is_some_and(|(before, after)| {
                (before.is_map() && after.is_map()) || is_equal(before, after)
            });
            if !is_same {
                self.0.extend([Aspect::Entry(key), Aspect::Entries].map(|it| site.mark(it)));
            }
            if before.is_none() || after.is_none() {
                self.0.insert(site.mark(Aspect::Length));
            }
        }
    }
}

fn is_equal(old: &Node, new: &Node) -> bool {
    match (&old.content, &new.content) {
        (Content::Null, Content::Null) => true,
        (Content::Bool(old), Content::Bool(new)) => old == new,
        (Content::Int(old), Content::Int(new)) => {
            (old.wide(), old.go_type) == (new.wide(), new.go_type)
        }
        (Content::Float(old), Content::Float(new)) => old.to_bits() == new.to_bits(),
        (Content::Number(old), Content::Number(new)) | (Content::Str(old), Content::Str(new)) => {
            old == new
        }
        (Content::List(old), Content::List(new)) => {
            old.len() == new.len() && old.iter().zip(&**new).all(|(old, new)| is_equal(old, new))
        }
        (Content::Map(old), Content::Map(new)) => {
            let (old, new) = (old.entries(), new.entries());
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| old.0 == new.0 && is_equal(&old.1, &new.1))
        }
        _ => false,
    }
}
