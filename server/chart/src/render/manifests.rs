//! Splits a release's outputs into manifests, orders them, and frames them as Helm prints them.

mod framing;
mod invalid;
mod secret;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use values::formats::yaml::{self, Numbers, Reading};
use values::{Dialect, FileId, Node, Problem, ProblemKind, Result, Span};

pub use framing::{Framing, Section, crds, print, sections};
pub use invalid::in_instance_file;
pub use secret::secret_data;

use super::{Output, Rendered};
use crate::Sources;
use crate::fields::Fields;

/// In one template's output.
const MAX_DOCUMENTS: usize = 100_000;

/// Kinds that others depend on install first. Unknown kinds follow, by name.
const INSTALL_ORDER: [&str; 36] = [
    "PriorityClass",
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "SecretList",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleList",
    "ClusterRoleBinding",
    "ClusterRoleBindingList",
    "Role",
    "RoleList",
    "RoleBinding",
    "RoleBindingList",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
];

#[derive(Clone, Debug)]
pub struct Document {
    /// Its output's position in [`Rendered::outputs`], and its place in that text.
    pub output: usize,
    pub range: Range<usize>,
    pub kind: String,
    pub name: String,
    pub role: Role,
    nodes: Arc<[OnceLock<Option<Node>>; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Resource,
    Hook,
    Test,
}

/// An output's documents, or why one is no manifest and where that one starts.
pub(super) type Documents = Result<Vec<Document>, (Problem, usize)>;

impl Document {
    /// All of it as data, with its spans counted from its start. Every number is a float, unless
    /// integers that a float cannot tell apart are to stay `exact`.
    pub fn node(&self, rendered: &Rendered, exact: bool) -> Option<&Node> {
        let text = &rendered.outputs[self.output].text[self.range.clone()];
        let numbers = if exact { Numbers::Json } else { Numbers::Float };
        let reading = Reading { numbers, refuses_duplicates: false, merges_documents: false };
        self.nodes[usize::from(exact)]
            .get_or_init(|| yaml::read(FileId::NONE, text, reading).ok())
            .as_ref()
    }
}

pub(super) fn is_unread(output: &Output) -> bool {
    output.documents.get().is_none() && !output.text.trim_ascii().is_empty()
}

pub(super) fn read<'o>(output: &'o Output, dialect: &Dialect) -> &'o Documents {
    output.documents.get_or_init(|| {
        let ranges = split(&output.text, dialect, MAX_DOCUMENTS + 1);
        if let Some(range) = ranges.get(MAX_DOCUMENTS) {
            let message = format!("it has more documents than the limit of {MAX_DOCUMENTS}");
            return Err((Problem::new(message).of_kind(ProblemKind::Limit), range.start));
        }
        let documents = ranges.into_iter().map(|range| {
            read_head(&output.text[range.clone()], range.clone())
                .map_err(|problem| (problem, range.start))
        });
        documents.filter_map(Result::transpose).collect()
    })
}

/// Fills in the documents of `rendered`, or its errors where one is not a manifest.
pub(super) fn sort(sources: &Sources, rendered: &mut Rendered, dialect: &Dialect) {
    for (position, output) in rendered.outputs.iter().enumerate() {
        match read(output, dialect) {
            Ok(documents) => (rendered.documents)
                .extend(documents.iter().map(|it| Document { output: position, ..it.clone() })),
            // Tracing it to its line would take several times as long again.
            Err((problem, _)) if problem.kind == ProblemKind::Limit => {
                let message = format!("{} renders to too much: {}", output.path, problem.message);
                rendered.errors.push(Problem::at(Span::start_of(output.template), message));
                rendered.is_spent = true;
            }
            Err((problem, start)) => {
                rendered.errors.push(invalid::in_manifest(sources, problem.clone(), output, *start))
            }
        }
    }
    rendered.documents.sort_by_cached_key(|document| {
        let rank =
            INSTALL_ORDER.iter().chain(dialect.last_kinds).position(|kind| *kind == document.kind);
        (document.role != Role::Resource, rank.unwrap_or(usize::MAX), document.kind.clone())
    });
}

/// Helm splits at every line that starts with `---`, whatever follows, and takes the white space
/// on both sides of the dashes with them. Dashes right after that white space split nothing.
/// After the `most` that are wanted, the rest stays one piece.
fn split(text: &[u8], dialect: &Dialect, most: usize) -> Vec<Range<usize>> {
    let text = if dialect.trims_documents { text.trim_end() } else { text };
    let is_space = |byte: &u8| b" \t\n\r\x0c".contains(byte);
    let after_space = |at: usize| at + text[at..].iter().take_while(|byte| is_space(byte)).count();
    let mut start = text.len() - text.trim_start().len();
    if text[start..].starts_with(b"---") {
        start = after_space(start + 3);
    }
    let mut ranges = Vec::new();
    let separator = memchr::memmem::Finder::new("\n---");
    while let Some(dashes) = separator.find(&text[start..]).map(|offset| start + offset)
        && ranges.len() < most
    {
        let space_before =
            text[start..dashes].iter().rev().take_while(|byte| is_space(byte)).count();
        ranges.push(start..dashes - space_before);
        start = after_space(dashes + 4);
    }
    ranges.push(start..text.len());
    let trim = |range: Range<usize>| {
        let start = range.end - text[range.clone()].trim_start().len();
        start..if dialect.trims_documents {
            start + text[start..range.end].trim_end().len()
        } else {
            range.end
        }
    };
    // Where Helm trims, it does so last, so a document of unusual spaces stays as an empty one.
    let stays = |range: &Range<usize>| match dialect.trims_documents {
        true => !range.is_empty(),
        false => !text[range.clone()].trim_start().is_empty(),
    };
    ranges.into_iter().filter(stays).map(trim).collect()
}

/// Gives `None` for a hook with an event that Helm does not know, which it drops.
fn read_head(text: &[u8], range: Range<usize>) -> Result<Option<Document>> {
    let node = yaml::check_manifest(text)?;
    let mut document = Document {
        output: 0,
        range,
        kind: String::new(),
        name: String::new(),
        role: Role::Resource,
        nodes: Arc::default(),
    };
    if node.is_null() {
        return Ok(Some(document));
    }
    let head = Fields::of(&node, "a manifest")?;
    head.text("apiVersion")?;
    document.kind = head.text("kind")?;
    let Some(metadata) = head.map("metadata")? else { return Ok(Some(document)) };
    document.name = metadata.text("name")?;
    let annotations = metadata.text_map("annotations")?.unwrap_or_default();
    let Some((_, events)) = annotations.iter().find(|(key, _)| key == "helm.sh/hook") else {
        return Ok(Some(document));
    };
    document.role = Role::Hook;
    for event in events.split(',').map(|event| event.trim().to_lowercase()) {
        match event.split_once('-').unwrap_or((&event, "")) {
            ("test", _) if event == "test" || event == "test-success" => document.role = Role::Test,
            ("pre" | "post", "install" | "upgrade" | "rollback" | "delete") => {}
            _ => return Ok(None),
        }
    }
    Ok(Some(document))
}
