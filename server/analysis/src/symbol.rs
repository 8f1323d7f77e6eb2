//! The one classifier for what is under the cursor.

use std::path::Path;
use std::sync::Arc;

use chart::groups::{Deploy, DeployEntry};
use chart::{File, Resolved, Target};
use template::Template;
use template::function::Function;
use template::syntax::Name;
use values::formats::yaml::{Numbers, Reading};
use values::{Node, Result, Span, Step, ValuePath};

use crate::flow::{Flow, flow, flow_from, string_template};
use crate::keys::key_at;
use crate::outline::{Outline, Read, Token};
use crate::sightings::{Seen, Sightings, sightings};
use crate::usage::{Role, Use, role};
use crate::{Snapshot, embedded, show};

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
    Function(Span, &'static Function),
    /// The name of a template, where it is defined or called.
    Define(Name, Setting),
    /// A path given to `.Files`.
    File(Name, Setting),
    /// A place in `deploy.yaml`, and the entry that it lies in.
    Deploy {
        span: Span,
        key: ValuePath,
        deploy: Arc<Deploy>,
        entry: Option<Arc<DeployEntry>>,
        uses: Vec<Use>,
    },
    /// A key of `Chart.yaml` or `helm-layers.yaml`.
    Field(Span, ValuePath),
}

/// A key of one target.
pub struct Home {
    pub chosen: Use,
    pub resolved: Arc<Resolved>,
    pub key: ValuePath,
}

/// The target that a template is shown through, and what its render saw in that file.
pub struct Setting {
    pub chosen: Use,
    pub resolved: Arc<Resolved>,
    pub sightings: Arc<Sightings>,
}

pub struct TemplateRead {
    pub file: Arc<File>,
    pub read: Read,
    /// If it is a variable, where that is declared and then used.
    pub variable: Option<Vec<Span>>,
    /// `None` outside any chart.
    pub setting: Option<Setting>,
}

/// Fails if there is a symbol, but the layers or charts that give it meaning do not load.
pub fn symbol_at(snapshot: &Snapshot, path: &Path, offset: usize) -> Result<Option<Symbol>> {
    let Ok(file) = snapshot.sources.read(path) else { return Ok(None) };
    let role = role(&snapshot.sources, path);
    let embedded =
        || embedded::key(snapshot, path, offset).map(|(span, homes)| Symbol::Key { span, homes });
    if role.is_template() {
        let found = in_template(snapshot, path, &file, file.template(), offset)?;
        return Ok(found.or_else(|| (role == Role::LoneTemplate).then(embedded).flatten()));
    }
    if let Some(symbol) = (role == Role::Values).then(embedded).flatten() {
        return Ok(Some(symbol));
    }
    let document = (role != Role::Other).then(|| as_layer(&file)).flatten();
    let Some((span, key)) = document.and_then(|document| key_at(&document, offset)) else {
        return Ok(None);
    };
    match role {
        Role::Deploy => in_deploy(snapshot, path, &file, span, key),
        Role::Settings => Ok(Some(Symbol::Field(span, key))),
        _ => match string_template(&file, span)
            .map(|template| in_template(snapshot, path, &file, &template, offset))
        {
            Some(found @ (Ok(Some(_)) | Err(_))) => found,
            _ => Ok(Some(homes(snapshot, path, &key)?)
                .filter(|homes| !homes.is_empty())
                .map(|homes| Symbol::Key { span, homes })),
        },
    }
}

/// The first of these readings is Helm 4's, whose parse a render then shares.
pub fn as_layer(file: &File) -> Option<Node> {
    file.values(Reading { merges_documents: true, ..LENIENT })
        .or_else(|_| file.values(LENIENT))
        .ok()
}

/// What a key that is written in the layer at `path` is to each chart that reads the file.
pub fn homes(snapshot: &Snapshot, path: &Path, written: &[Step]) -> Result<Vec<Home>> {
    let file = snapshot.sources.read(path)?;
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
                key: mount.join(written),
            }));
            if !mounts.is_empty() {
                break;
            }
        }
    }
    failure.filter(|_| homes.is_empty()).map_or(Ok(homes), Err)
}

fn in_template(
    snapshot: &Snapshot,
    path: &Path,
    file: &Arc<File>,
    template: &Template,
    offset: usize,
) -> Result<Option<Symbol>> {
    let outline = Outline::of(template);
    let covering = |span: Span| {
        setting(snapshot, path, file, |sightings| {
            sightings.seen.iter().any(|seen| seen.covers(span))
        })
    };
    Ok(match outline.token_at(offset) {
        None => None,
        Some(Token::Function(call)) => Some(Symbol::Function(call.name, call.function)),
        Some(Token::Name(name)) => {
            covering(name.span)?.map(|setting| Symbol::Define(name.clone(), setting))
        }
        Some(Token::Path(name)) => setting(snapshot, path, file, |_| true)?
            .map(|setting| Symbol::File(name.clone(), setting)),
        Some(Token::Read(read)) => Some(Symbol::Read(Box::new(TemplateRead {
            file: file.clone(),
            read: read.clone(),
            variable: outline.variable_at(read.span).map(|variable| variable.places.clone()),
            setting: covering(read.expression)?,
        }))),
    })
}

/// The target to show a template through. A library serves many, so for it this is the first whose
/// render `suffices`, else the first that runs the file at all.
pub fn setting(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    suffices: impl Fn(&Sightings) -> bool,
) -> Result<Option<Setting>> {
    /// More charts than this would make a hover wait.
    const MAX_CHARTS_TRIED: usize = 4;
    // A deployment tool's template sees that tool's values, not the chart's.
    if role(&snapshot.sources, path) == Role::LoneTemplate {
        return Ok(None);
    }
    let mut tried = Vec::new();
    let mut failure = None;
    for chosen in snapshot.uses(path)?.into_iter().take(MAX_CHARTS_TRIED) {
        let is_own = role(&snapshot.sources, path).is_template()
            && path.starts_with(&chosen.chart)
            && !path.starts_with(chosen.chart.join("charts"));
        let try_target = |target: Target| {
            Ok(Setting {
                chosen: chosen.clone(),
                resolved: snapshot.resolve(&target)?,
                sightings: sightings(snapshot, &target, file)?,
            })
        };
        for outcome in snapshot
            .targets(&chosen, path)?
            .into_iter()
            .take(if is_own { 1 } else { 2 })
            .map(try_target)
        {
            match outcome {
                Ok(setting) if suffices(&setting.sightings) => return Ok(Some(setting)),
                Ok(setting) => tried.push(setting),
                Err(problem) => drop(failure.get_or_insert(problem)),
            }
        }
    }
    match (tried.into_iter().min_by_key(|setting| !setting.sightings.ran), failure) {
        (None, Some(problem)) => Err(problem),
        (best, _) => Ok(best),
    }
}

fn in_deploy(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    span: Span,
    key: ValuePath,
) -> Result<Option<Symbol>> {
    let uses = snapshot.uses(path)?;
    if uses.is_empty() {
        return Ok(None);
    }
    Ok(Deploy::read(file)?.map(|deploy| {
        let entry =
            deploy.entries.iter().find(|entry| entry.span.touches(span.start as usize)).cloned();
        Symbol::Deploy { span, key, deploy: Arc::new(deploy), entry, uses }
    }))
}

impl Setting {
    pub fn seen(&self, read: &Read) -> impl Iterator<Item = &Seen> + use<'_> {
        self.sightings.at(read.expression)
    }

    pub fn flow(&self, snapshot: &Snapshot) -> Arc<Flow> {
        flow(snapshot, &self.resolved.target).unwrap_or_default()
    }

    /// A flow that knows this read, if not much else.
    pub fn flow_of(&self, snapshot: &Snapshot, read: &Read) -> Arc<Flow> {
        match read.define {
            Some(_) => self.flow(snapshot),
            None => flow_from(snapshot, &self.resolved.target, read.span.file).unwrap_or_default(),
        }
    }

    /// The keys that a read means: those that the evaluator saw, or else all that could reach it.
    pub fn keys(&self, snapshot: &Snapshot, read: &Read) -> Vec<ValuePath> {
        if self.seen(read).next().is_some() {
            return show::distinct(
                self.seen(read).filter_map(|seen| Some(seen.path.as_ref()?.join(&read.further))),
            );
        }
        let expand = |pattern: &ValuePath| {
            Some(self.resolved.values.expand(pattern))
                .filter(|keys| !keys.is_empty())
                .unwrap_or(vec![pattern.clone()])
        };
        show::distinct(
            self.flow_of(snapshot, read)
                .reads
                .get(&read.span)
                .into_iter()
                .flatten()
                .flat_map(|key| expand(key)),
        )
    }
}
