//! The one classifier for what is under the cursor.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use chart::groups::{Deploy, DeployEntry};
use chart::{File, Resolved, Target};
use template::Template;
use values::formats::yaml::{Numbers, Reading};
use values::{Node, Result, Route, Span, ValuePath};

use crate::reads::{self, Base, Read, reads};
use crate::sightings::{Seen, Sightings, sightings};
use crate::usage::{Role, Use, role};
use crate::{Snapshot, show};

/// A parse that accepts whatever any layer may hold. Its keys are at the same places.
pub const LENIENT: Reading =
    Reading { numbers: Numbers::Float, refuses_duplicates: false, merges_documents: false };

pub enum Symbol {
    /// A key in a layer, in each chart that reads the file.
    Key {
        span: Span,
        homes: Vec<Home>,
    },
    Read(Box<TemplateRead>),
    /// A place in `deploy.yaml`, and the entry that it lies in.
    Deploy {
        span: Span,
        deploy: Arc<Deploy>,
        entry: Option<Arc<DeployEntry>>,
        uses: Vec<Use>,
    },
}

/// A key of one target.
pub struct Home {
    pub chosen: Use,
    pub resolved: Arc<Resolved>,
    pub key: ValuePath,
}

pub struct TemplateRead {
    pub file: Arc<File>,
    pub read: Read,
    pub chosen: Use,
    pub resolved: Arc<Resolved>,
    pub sightings: Arc<Sightings>,
}

/// Fails if there is a symbol, but the layers or charts that give it meaning do not load.
pub fn symbol_at(snapshot: &Snapshot, path: &Path, offset: usize) -> Result<Option<Symbol>> {
    let Ok(file) = snapshot.sources.read(path) else { return Ok(None) };
    match role(&snapshot.sources, path) {
        Role::ReleaseTemplate | Role::InstanceTemplate => {
            template_read(snapshot, path, &file, file.template(), offset)
        }
        Role::Values => layer_key(snapshot, path, &file, offset),
        Role::Deploy => deploy_place(snapshot, path, &file, offset),
        Role::Other => Ok(None),
    }
}

fn layer_key(
    snapshot: &Snapshot,
    path: &Path,
    file: &Arc<File>,
    offset: usize,
) -> Result<Option<Symbol>> {
    let parses = [Reading { merges_documents: true, ..LENIENT }, LENIENT]
        .into_iter()
        .filter_map(|reading| file.values(reading).ok());
    let Some((span, written)) = parses.take(1).find_map(|values| key_at(&values, offset)) else {
        return Ok(None);
    };
    if file.slice(span).contains_str("{{") {
        // Blanks in place of the text before the string make its spans those of the file.
        let source = [&vec![b' '; span.start as usize], file.slice(span)].concat();
        if let Some(read) =
            template_read(snapshot, path, file, &Template::parse(file.id, source.into()), offset)?
        {
            return Ok(Some(read));
        }
    }
    let mut homes = Vec::new();
    let mut failure = None;
    for chosen in snapshot.uses(path)? {
        // A subchart's defaults are a layer of the release only.
        for target in snapshot.targets(&chosen, path)? {
            let Ok(resolved) =
                snapshot.resolve(&target).map_err(|problem| failure.get_or_insert(problem))
            else {
                break;
            };
            let mounts = resolved.mounts_of(file.id);
            homes.extend(mounts.iter().map(|mount| Home {
                chosen: chosen.clone(),
                resolved: resolved.clone(),
                key: mount.join(&written),
            }));
            if !mounts.is_empty() {
                break;
            }
        }
    }
    match failure {
        Some(problem) if homes.is_empty() => Err(problem),
        _ => Ok((!homes.is_empty()).then_some(Symbol::Key { span, homes })),
    }
}

/// The innermost key that the cursor is on, or whose scalar it is on. What an alias copies is
/// written elsewhere, so it is not searched.
pub fn key_at(node: &Node, offset: usize) -> Option<(Span, ValuePath)> {
    node.children().find_map(|(step, child)| {
        let origin = child.origin;
        let (is_written_here, is_leaf) =
            (origin.route == Route::Direct, child.children().next().is_none());
        let inner = (is_written_here && origin.value_span().touches(offset))
            .then(|| key_at(child, offset))
            .flatten();
        if let Some((span, below)) = inner {
            return Some((span, ValuePath(vec![step]).join(&below)));
        }
        let has_own_key =
            origin.key != origin.value_span() && !matches!(origin.route, Route::MergeKey(_));
        let on_key = (has_own_key && origin.key.touches(offset)).then_some(origin.key);
        let on_value = (is_written_here && is_leaf && origin.value_span().touches(offset))
            .then_some(origin.value_span());
        Some((on_key.or(on_value)?, ValuePath(vec![step])))
    })
}

fn template_read(
    snapshot: &Snapshot,
    path: &Path,
    file: &Arc<File>,
    template: &Template,
    offset: usize,
) -> Result<Option<Symbol>> {
    let under_cursor = reads(template).into_iter().filter(|read| read.span.touches(offset));
    let Some(read) = under_cursor.max_by_key(|read| read.span.start) else { return Ok(None) };
    let saw_it =
        |sightings: &Sightings| sightings.seen.iter().any(|seen| seen.span == read.expression);
    let Some((chosen, target, sightings)) = target_running(snapshot, path, file, saw_it)? else {
        return Ok(None);
    };
    let resolved = snapshot.resolve(&target)?;
    Ok(Some(Symbol::Read(Box::new(TemplateRead {
        file: file.clone(),
        read,
        chosen,
        resolved,
        sightings,
    }))))
}

/// The target to show a template through. A library serves many, so for it this is the first whose
/// render `suffices`, else the first that runs the file at all.
pub fn target_running(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    suffices: impl Fn(&Sightings) -> bool,
) -> Result<Option<(Use, Target, Arc<Sightings>)>> {
    /// More charts than this would make a hover wait.
    const MAX_CHARTS_TRIED: usize = 4;
    let mut tried = Vec::new();
    let mut failure = None;
    for chosen in snapshot.uses(path)?.into_iter().take(MAX_CHARTS_TRIED) {
        let is_own = role(&snapshot.sources, path).is_template()
            && path.starts_with(&chosen.chart)
            && !path.starts_with(chosen.chart.join("charts"));
        for target in snapshot.targets(&chosen, path)?.into_iter().take(if is_own { 1 } else { 2 })
        {
            match sightings(snapshot, &target, file) {
                Ok(sightings) if suffices(&sightings) => {
                    return Ok(Some((chosen, target, sightings)));
                }
                Ok(sightings) => tried.push((chosen.clone(), target, sightings)),
                Err(problem) => drop(failure.get_or_insert(problem)),
            }
        }
    }
    match (tried.into_iter().min_by_key(|(.., sightings)| !sightings.ran), failure) {
        (None, Some(problem)) => Err(problem),
        (best, _) => Ok(best),
    }
}

fn deploy_place(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    offset: usize,
) -> Result<Option<Symbol>> {
    let Some((span, _)) = file.values(LENIENT).ok().and_then(|document| key_at(&document, offset))
    else {
        return Ok(None);
    };
    let uses = snapshot.uses(path)?;
    if uses.is_empty() {
        return Ok(None);
    }
    Ok(Deploy::read(file)?.map(|deploy| {
        let entry = deploy.entries.iter().find(|entry| entry.span.touches(offset)).cloned();
        Symbol::Deploy { span, deploy: Arc::new(deploy), entry, uses }
    }))
}

impl TemplateRead {
    pub fn seen(&self) -> impl Iterator<Item = &Seen> {
        self.sightings.seen.iter().filter(|seen| seen.span == self.read.expression)
    }

    /// The keys that are read here: those that the evaluator saw, or else those that the text names.
    pub fn keys(&self, snapshot: &Snapshot) -> Vec<ValuePath> {
        if self.seen().next().is_some() {
            return show::distinct(
                self.seen().filter_map(|seen| Some(seen.path.as_ref()?.join(&self.read.further))),
            );
        }
        let patterns: Vec<ValuePath> = match &self.read.known {
            None => Vec::new(),
            Some(reads::Path { base: Base::Values, steps }) => self
                .resolved
                .scopes_of(&snapshot.sources, self.file.id)
                .iter()
                .map(|mount| mount.join(steps))
                .collect(),
            // The branch did not run, but the define around it may have.
            Some(reads::Path { base: Base::Argument, steps }) => {
                let arguments =
                    self.sightings.seen.iter().filter(|seen| Some(seen.span) == self.read.define);
                arguments.filter_map(|argument| argument.key_below(steps)).collect()
            }
        };
        let expand = |pattern: ValuePath| {
            Some(self.resolved.values.expand(&pattern))
                .filter(|keys| !keys.is_empty())
                .unwrap_or(vec![pattern])
        };
        show::distinct(show::distinct(patterns).into_iter().flat_map(expand))
    }
}
