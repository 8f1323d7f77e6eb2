//! Follows values through a target's templates without running them: into every branch, through
//! variables and dicts, and into helpers and `tpl` strings. It knows what each read may mean.

mod functions;
mod key;
mod loose_texts;
mod printed;
mod program;
mod reuse;
mod shape;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chart::render::Observer;
use chart::{Resolved, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use template::Template;
use values::{FileId, Result, Span, Step, Text, ValuePath};

pub use key::Key;
pub use loose_texts::loose_texts;
pub use program::{Program, string_template};
pub use shape::{Shape, Shapes};

use crate::Snapshot;
use crate::documentation::OBJECTS;

#[derive(Default)]
pub struct Flow {
    /// The keys that each dot, variable, field and quoted key may stand for.
    pub reads: FxHashMap<Span, Vec<Key>>,
    /// What the reads may be that stand for no key.
    pub others: FxHashMap<Span, Shapes>,
    /// The names of the defines that any branch calls.
    pub called: FxHashSet<Span>,
    /// The reads that spell the last step of their keys, as a dot or a variable does not.
    pub spellings: FxHashSet<Span>,
    /// The same, in an order that is the same at every start.
    spellings_in_order: Vec<Span>,
    pub escapes: Vec<Escape>,
    /// The template names at each call, without their quotes.
    pub calls: BTreeMap<Span, Text>,
    /// Includes whose names are not written out; each has the name if that can be worked out.
    pub computed_calls: Vec<(Span, Option<Text>)>,
    /// Reads in defines that nothing calls, whose argument could only be guessed.
    pub guessed: Vec<Span>,
    /// Reads whose holder may be anything, each with the name that it spells.
    pub unsure: BTreeMap<Span, Step>,
    /// Reads that may find their name in a dict that a template built.
    pub from_dicts: FxHashSet<Span>,
    /// Maps that `index` and its like read with a key that could be any.
    pub computed_reads: Vec<(Span, ValuePath)>,
    /// The keys that decide a branch or a default by being empty or not.
    pub tested: FxHashSet<Key>,
    /// The keys whose type a function minds, as `gt` and `kindIs` do.
    pub typed: FxHashSet<Key>,
    /// Calls of `tpl` whose text could not be followed.
    pub unfollowed_texts: Vec<Span>,
    /// Strings in templates that hold an action of their own.
    quoted_actions: BTreeSet<Span>,
    /// What the read at the probe's offset is read from.
    pub probed: Shapes,
    inputs: reuse::Inputs,
}

/// A use of a map that depends on the names of its keys.
pub struct Escape {
    pub span: Span,
    pub key: Key,
    /// All that lies below is used, as by `toYaml`; otherwise only the names of its own keys are.
    pub is_deep: bool,
    /// If it is read by names that are known, though not written at the read: those.
    pub names: Option<Vec<Text>>,
}

/// Asks about a place in a template that stands in for its file's text.
pub struct Probe {
    pub template: Arc<Template>,
    pub offset: usize,
}

pub fn flow(snapshot: &Snapshot, target: &Target) -> Result<Arc<Flow>> {
    let of_target = |snapshot: &Snapshot, resolved: &Arc<Resolved>, _: &mut Observer| {
        let program = Program::new(&snapshot.sources, resolved, None);
        reuse::or_else(snapshot, resolved, program, |program| {
            walk::all(snapshot, resolved, program, None, None)
        })
    };
    snapshot.per_target(target, "", of_target).map(|flow| Arc::clone(&*flow))
}

/// Enough for the reads of a template that lie outside its defines.
pub fn flow_from(snapshot: &Snapshot, target: &Target, file: FileId) -> Result<Arc<Flow>> {
    let own = snapshot.per_target(target, &format!("{file:?}"), |snapshot, resolved, _| {
        let program = Program::new(&snapshot.sources, resolved, None);
        let runs = program.files.iter().any(|it| it.template.file == file && !it.is_partial);
        let own = runs.then(|| walk::all(snapshot, resolved, &program, None, Some(file)))?;
        // A field that no context has shows that another file includes it, with a dot of its own.
        let is_foreign = |shape: &Shape| {
            let is_built_in = |name: &str| OBJECTS.iter().any(|(known, _)| *known == name);
            matches!(shape, Shape::Object(_, name) if !name.contains('.') && !is_built_in(name))
        };
        let mut others = own.others.iter().filter(|(span, _)| span.file == file);
        (!others.any(|(_, shapes)| shapes.iter().any(is_foreign))).then(|| Arc::new(own))
    })?;
    Option::clone(&own).map_or_else(|| flow(snapshot, target), Ok)
}

pub fn follow(snapshot: &Snapshot, resolved: &Resolved, probe: &Probe) -> Flow {
    let program = Program::new(&snapshot.sources, resolved, Some(probe));
    // Outside a define the dot does not depend on any other file.
    let is_in_define = probe.template.defines.iter().any(|it| it.span.touches(probe.offset));
    let only = (!is_in_define).then_some(probe.template.file);
    walk::all(snapshot, resolved, &program, Some(probe), only)
}

/// Whether `key` is one of the paths that `pattern` stands for, or could be.
pub fn fits(pattern: &[Step], key: &[Step]) -> bool {
    pattern.len() == key.len()
        && pattern.iter().zip(key).all(|(a, b)| a == b || *a == Step::Each || *b == Step::Each)
}

impl Flow {
    /// Each read that spells a key, with that key.
    pub fn spelled(&self) -> impl Iterator<Item = (Span, &ValuePath)> {
        let spans = self.spellings_in_order.iter();
        spans.flat_map(|span| self.reads[span].iter().map(|key| (*span, &**key)))
    }
}
