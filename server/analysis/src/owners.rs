//! Who owns the fields of a release's live objects, and what the next upgrade does to them.

mod advice;
mod fates;
mod masking;
mod routine;
mod saved;
#[cfg(test)]
mod tests;

use chart::Target;
use chart::render::manifests::Role;
use kube::{LiveObject, Manager, Schemas, group_of};
use values::{Content, Node, Origin, Problem, Span, ValuePath};

use crate::diff::fields::is_same;
use crate::diff::masking::Mask;
use crate::diff::rendering::Rendering;
use crate::manifests::{Manifest, Part};
use crate::{Diagnostic, Snapshot, cluster, show};
use fates::{Field, Upgrade};
use masking::Secrets;

pub use fates::Fate;
pub use saved::{live_at, live_in};

const HELM: &str = "helm";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";

#[derive(Default)]
pub struct Request<'a> {
    /// In place of the configured one, or else Helm.
    pub manager: Option<&'a str>,
    /// In place of what the live objects tell.
    pub is_server_side: Option<bool>,
}

#[derive(Default)]
pub struct Report {
    pub predictions: Vec<Prediction>,
    /// How many of the rendered resources are among the live objects.
    pub matched: usize,
    pub notes: Vec<Problem>,
}

pub struct Prediction {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub field: String,
    pub fate: Fate,
    /// Apart from the one that upgrades.
    pub owners: Vec<Manager>,
    /// Both are safe to show.
    pub live: Option<Node>,
    pub rendered: Option<Node>,
    /// The key that the rendered value is made from, if any, and the line that sets it.
    pub cause: Option<(Option<ValuePath>, Span)>,
    /// The prediction in words, at that line, with what to do as its help.
    pub problem: Problem,
}

/// It fails with the reason why the release does not render.
pub fn owners(
    snapshot: &Snapshot,
    target: &Target,
    live: &[LiveObject],
    request: &Request,
) -> Result<Report, Vec<Diagnostic>> {
    let pair = [None, Some(Rendering::of(snapshot, target))];
    let rendering = pair[1].as_ref().expect("it was just made");
    let Some(resolved) = rendering.resolved.as_ref().ok().filter(|_| rendering.errors().is_empty())
    else {
        return Err(Mask::of(&[], false)
            .failures(&pair)
            .into_iter()
            .map(|it| it.diagnostic)
            .collect());
    };
    let comparison = Comparison::new(rendering, live, request);
    let secrets = std::cell::LazyCell::new(|| Secrets::of(rendering, live));
    let mut predictions = Vec::new();
    for (position, object) in &comparison.pairs {
        let manifest = &rendering.manifests()[*position];
        let mut fields = comparison.fields(*position, object);
        fields.sort_by_key(|field| field.fate);
        for mut field in fields {
            let Some(fate) = field.fate else { continue };
            secrets.hide(&mut field, manifest, object);
            field.owners.retain(|owner| match fate {
                Fate::Conflicts | Fate::MayConflict => comparison.upgrade.is_rival(owner),
                _ => !comparison.upgrade.is_own(owner),
            });
            let message = advice::message(&field, fate);
            // What Helm adds on its own is written on no line.
            let path = field.path.as_ref().filter(|path| manifest.node.at(path).is_some());
            let problem = match path {
                Some(path) => manifest.fault(snapshot, resolved, path, Part::Value, message),
                None => Problem::new(message).note(format!("in {}", manifest.title())),
            };
            let author = path.and_then(|path| manifest.author(snapshot, target, path, Part::Value));
            let mut keys = author.into_iter().flat_map(|author| author.values);
            let key = keys.find(|key| crate::winner(resolved, key) == problem.span);
            predictions.push(Prediction {
                kind: object.kind.clone(),
                namespace: object.namespace.clone(),
                name: object.name.clone(),
                cause: problem.span.map(|span| (key, span)),
                problem: problem.help(advice::remedy(&field, fate, comparison.upgrade)),
                field: field.name,
                fate,
                owners: field.owners,
                live: field.live,
                rendered: field.rendered,
            });
        }
    }
    Ok(Report { predictions, matched: comparison.pairs.len(), notes: comparison.notes })
}

/// The owners of the field at an offset of an output, or of the fields below it, and whether the
/// upgrade conflicts there. It needs the configuration to name a file.
pub(crate) fn at(
    snapshot: &Snapshot,
    target: &Target,
    output: usize,
    offset: usize,
) -> Option<(Vec<Manager>, bool)> {
    let live = live_at(&snapshot.sources, &target.environment.live.as_ref()?.0).ok()?;
    let rendering = Rendering::of(snapshot, target);
    let line = &rendering.rendered.outputs.get(output)?.text.get(offset..)?;
    let offset = offset + line.iter().take_while(|byte| b" -".contains(byte)).count();
    let comparison = Comparison::new(&rendering, &live, &Request::default());
    let (path, position, object) = comparison.pairs.iter().find_map(|(position, object)| {
        let manifest = Some(&rendering.manifests()[*position]).filter(|it| it.output == output)?;
        Some((manifest.field_at(offset)?, *position, object))
    })?;
    let mut fields = comparison.fields(position, object);
    fields.retain(|it| {
        it.path.as_ref().is_some_and(|it| it.starts_with(&path) || path.starts_with(it))
    });
    let conflicts = fields.iter().any(|field| field.fate == Some(Fate::Conflicts));
    Some((show::distinct(fields.into_iter().flat_map(|field| field.owners)), conflicts))
}

/// The name and namespace of each Helm release that the objects belong to.
pub fn releases(live: &[LiveObject]) -> Vec<[&str; 2]> {
    let all = live.iter().map(|it| [RELEASE_NAME, RELEASE_NAMESPACE].map(|key| it.annotation(key)));
    show::distinct(all.filter(|release| !release.contains(&"")))
}

/// A release's manifests, each beside its live object.
struct Comparison<'a> {
    rendering: &'a Rendering,
    schemas: Schemas,
    upgrade: Upgrade<'a>,
    /// Each with the position of its manifest.
    pairs: Vec<(usize, &'a LiveObject)>,
    notes: Vec<Problem>,
}

impl<'a> Comparison<'a> {
    fn new(rendering: &'a Rendering, live: &'a [LiveObject], request: &Request<'a>) -> Self {
        let Rendering { snapshot, target, .. } = rendering;
        let (mut pairs, mut absent, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        let (options, environment) = (snapshot.options(target), &target.environment);
        let release = options.release_name.as_ref().or(environment.release_name.as_ref());
        let is_anywhere = options.namespace.is_none() && environment.namespace.is_none();
        for (position, manifest) in rendering.manifests().iter().enumerate() {
            // A hook is created afresh each time.
            if rendering.rendered.documents[manifest.document].role != Role::Resource {
                continue;
            }
            let Some(object) = counterpart(manifest, live, &rendering.namespace(), is_anywhere)
            else {
                absent.push(manifest.title());
                continue;
            };
            let (version, its_release) = (manifest.api_version(), object.annotation(RELEASE_NAME));
            let obstacle = if object.managers.is_empty() {
                "it was saved without --show-managed-fields".into()
            } else if object.api_version != version {
                format!("it is rendered as {version}, but was saved as {}", object.api_version)
            } else if release.is_some_and(|name| ![name.as_str(), ""].contains(&its_release)) {
                format!("it belongs to the release `{its_release}`")
            } else {
                pairs.push((position, object));
                continue;
            };
            notes.push(Problem::new(format!("{} is not compared: {obstacle}", manifest.title())));
        }
        if !absent.is_empty() && !pairs.is_empty() {
            notes.push(Problem::new(format!(
                "not among the live objects: {}",
                show::list(absent, 5)
            )));
        }

        let manager = request.manager.or(environment.field_manager.as_deref()).unwrap_or(HELM);
        let all = Vec::from_iter(pairs.iter().flat_map(|(_, it)| &it.managers).map(|(it, _)| it));
        let own =
            Vec::from_iter(all.iter().filter(|it| it.name == manager && it.subresource.is_empty()));
        // Helm 4 keeps to the method of the last revision, and an apply leaves it no `Update` entry.
        let is_server_side = request.is_server_side.unwrap_or(match manager {
            HELM => options.helm.applies_server_side && own.iter().all(|it| it.applies),
            _ => own.is_empty() || own.iter().any(|it| it.applies),
        });
        let upgrade = Upgrade { manager, is_server_side };
        if !pairs.is_empty() && !all.iter().any(|it| upgrade.is_own(it)) {
            let problem = Problem::new(format!("`{manager}` owns no field of these objects"));
            notes.push(problem.help("if another tool applies them, name it with --field-manager"));
        }
        if !pairs.is_empty() && !is_server_side {
            notes.push(Problem::new(format!(
                "`{manager}` patches from the client side, so nothing conflicts, \
                 and it removes what the last revision rendered whoever owns that"
            )));
        }
        let versions = Vec::from_iter(pairs.iter().map(|(_, it)| it.api_version.as_str()));
        let schemas = cluster::schemas(snapshot, target, &versions);
        Comparison { rendering, schemas, upgrade, pairs, notes }
    }

    fn fields(&self, position: usize, object: &LiveObject) -> Vec<Field> {
        let mut sent = self.rendering.manifests()[position].node.clone();
        if self.upgrade.manager == HELM {
            add_helms_own(&mut sent, object);
        }
        let schema = self.schemas.of(&object.api_version, &object.kind);
        let is_built_in = Schemas::built_in().has_group_built_in(group_of(&object.api_version));
        let mut fields = fates::fields(self.upgrade, object, &sent, schema, is_built_in);
        for field in fields.iter_mut().filter(|field| field.fate == Some(Fate::Conflicts)) {
            let again = self.rendering.by_other_chance().1.get(position);
            let again = again.zip(field.path.as_ref()).and_then(|(it, path)| it.node.at(path));
            if again.zip(field.rendered.as_ref()).is_some_and(|(a, b)| !is_same(a, b)) {
                field.fate = Some(Fate::MayConflict);
            }
        }
        fields
    }
}

/// Where nobody named the release's namespace, the only object of that name will do.
fn counterpart<'l>(
    manifest: &Manifest,
    live: &'l [LiveObject],
    release_namespace: &str,
    is_anywhere: bool,
) -> Option<&'l LiveObject> {
    let identity =
        (manifest.kind(), manifest.text(&["metadata", "name"]), group_of(manifest.api_version()));
    let namesakes =
        live.iter().filter(|it| (&*it.kind, &*it.name, group_of(&it.api_version)) == identity);
    let namesakes = Vec::from_iter(namesakes);
    let namespace = match manifest.text(&["metadata", "namespace"]) {
        "" => release_namespace,
        own => own,
    };
    // Of an object that was saved twice, the later copy is the newer.
    let exact = namesakes.iter().rfind(|it| ["", namespace].contains(&it.namespace.as_str()));
    let may_be_anywhere = is_anywhere && namespace == release_namespace && namesakes.len() == 1;
    exact.or(namesakes.first().filter(|_| may_be_anywhere)).copied()
}

/// Helm marks each resource as its own, whatever the chart says.
fn add_helms_own(manifest: &mut Node, object: &LiveObject) {
    let Some(metadata) = manifest.get_mut("metadata").and_then(Node::as_table_mut) else { return };
    for (section, key, value) in [
        ("labels", "app.kubernetes.io/managed-by", "Helm"),
        ("annotations", RELEASE_NAME, object.annotation(RELEASE_NAME)),
        ("annotations", RELEASE_NAMESPACE, object.annotation(RELEASE_NAMESPACE)),
    ] {
        let mut table = metadata.get(section).and_then(Node::as_table).cloned().unwrap_or_default();
        table.insert(key.into(), Node::new(Content::Str(value.into()), Origin::NONE));
        metadata.insert(section.into(), Node::new(Content::Map(table), Origin::NONE));
    }
}
