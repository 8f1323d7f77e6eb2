//! A key as the same thing in every target: under each alias of its chart, in each subchart's copy
//! of a global, and in every chart that shares a layer.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use chart::{Resolved, Target};
use rayon::prelude::*;
use values::{Node, Result, Span, Step, ValuePath};

use crate::flow::{Flow, fits, flow};
use crate::symbol::{Symbol, TemplateRead};
use crate::usage::Use;
use crate::{Snapshot, embedded, show};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    /// The subchart whose key it is. A global, like a key of the top chart, has none.
    owner: Option<String>,
    /// Below the owner. Every element of a list has the same keys.
    pub path: ValuePath,
}

/// One target, with all that its templates may read.
pub struct Reader {
    pub resolved: Arc<Resolved>,
    pub flow: Arc<Flow>,
}

impl Subject {
    pub fn of(resolved: &Resolved, key: &[Step]) -> Subject {
        let charts = resolved
            .charts()
            .into_iter()
            .filter(|(mount, _)| key.len() > mount.len() && key.starts_with(mount));
        let (mount, chart) = charts
            .max_by_key(|(mount, _)| mount.len())
            .unwrap_or((ValuePath::default(), &resolved.tree.chart));
        let path = ValuePath::in_any_element(&key[mount.len()..]);
        let is_shared = mount.is_empty() || path.first() == Some(&Step::key("global"));
        Subject { owner: (!is_shared).then(|| chart.metadata.name.clone()), path }
    }

    /// The keys that the cursor's symbol spells.
    pub fn at(snapshot: &Snapshot, symbol: &Symbol) -> Vec<Subject> {
        show::distinct(match symbol {
            Symbol::Key { homes, .. } => {
                homes.iter().map(|home| Subject::of(&home.resolved, &home.key)).collect()
            }
            Symbol::Read(read) => match &**read {
                TemplateRead { read, setting: Some(setting), .. } => {
                    let keys = setting
                        .flow(snapshot)
                        .reads
                        .get(&read.span)
                        .map(|keys| keys.iter().map(|key| ValuePath::clone(key)).collect())
                        .unwrap_or_else(|| setting.keys(snapshot, read));
                    keys.iter()
                        .filter(|key| !key.is_empty())
                        .map(|key| Subject::of(&setting.resolved, key))
                        .collect()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        })
    }

    /// The keys that it has in one target.
    pub fn keys_in(&self, resolved: &Resolved) -> Vec<ValuePath> {
        let is_global = self.path.first() == Some(&Step::key("global"));
        let owns = |(mount, chart): &(ValuePath, &Arc<chart::Chart>)| match &self.owner {
            Some(owner) => !mount.is_empty() && chart.metadata.name == *owner,
            None => is_global || mount.is_empty(),
        };
        resolved
            .charts()
            .into_iter()
            .filter(owns)
            .map(|(mount, _)| mount.join(&self.path))
            .collect()
    }

    /// The nodes in a target's layers that set it.
    pub fn written<'r>(&self, resolved: &'r Resolved) -> Vec<(ValuePath, &'r Node)> {
        let mut found = Vec::new();
        for key in self.keys_in(resolved) {
            for layer in &resolved.layers {
                let below = key.strip_prefix(&layer.mount[..]).filter(|below| !below.is_empty());
                let paths = below.into_iter().flat_map(|below| layer.values.expand(below));
                found.extend(
                    paths.filter_map(|path| {
                        Some((layer.mount.join(&path), layer.values.at(&path)?))
                    }),
                );
            }
        }
        found
    }

    /// The places in a target's templates that spell it, with the key as each reads it.
    pub fn read<'r>(&self, reader: &'r Reader) -> Vec<(Span, &'r ValuePath)> {
        let keys = self.keys_in(&reader.resolved);
        reader
            .flow
            .spelled()
            .filter(|(_, read)| keys.iter().any(|key| key.last() == read.last() && fits(key, read)))
            .collect()
    }
}

/// For the charts of `uses`, in each of their environments: the release and the first instance.
pub fn readers(snapshot: &Snapshot, uses: &[Use]) -> Vec<Result<Reader>> {
    let read = |target: Result<Target>| {
        target.and_then(|target| {
            Ok(Reader { resolved: snapshot.resolve(&target)?, flow: flow(snapshot, &target)? })
        })
    };
    let targets: Vec<_> = show::group_by(uses, |it| &it.chart)
        .iter()
        .flat_map(|same| same[0].everywhere(&snapshot.sources))
        .collect();
    targets.into_par_iter().map(read).collect()
}

/// Starts from the charts that read `path`, and adds those that read any file that `places` finds,
/// until no more come.
pub fn closure<T>(
    snapshot: &Snapshot,
    (path, offset): (&Path, usize),
    mut places: impl FnMut(&[Result<Reader>]) -> Result<(T, Vec<Span>)>,
) -> Result<(T, Vec<Use>)> {
    // Values inside a deployment tool's file belong to their own release, not to all in that file.
    let uses_at = |path: &Path, offset| match embedded::layers(snapshot, path, Some(offset)) {
        layers if layers.is_empty() => snapshot.uses(path),
        layers => Ok(layers.into_iter().map(|(_, home)| home.chosen).collect()),
    };
    let mut uses = uses_at(path, offset)?;
    let mut asked = HashSet::new();
    loop {
        let readers = readers(snapshot, &uses);
        let (found, spans) = places(&readers)?;
        let known = uses.len();
        let layers = readers.iter().flatten().flat_map(|reader| &reader.resolved.layers);
        let declaring: HashSet<_> =
            layers.filter(|it| it.is_embedded()).map(|it| it.file()).collect();
        for span in spans {
            let is_new =
                asked.insert((span.file, declaring.contains(&span.file).then_some(span.start)));
            let file = snapshot
                .sources
                .file(span.file)
                .filter(|file| is_new && snapshot.sources.is_file(&file.path));
            for other in file
                .map(|file| uses_at(&file.path, span.start as usize))
                .transpose()?
                .unwrap_or_default()
            {
                if uses.iter().all(|chosen| chosen.chart != other.chart) {
                    uses.push(other);
                }
            }
        }
        if uses.len() == known {
            return Ok((found, uses));
        }
    }
}
