//! A HelmRelease's `valuesFrom`.

use values::formats::set::{self, Flag};
use values::{Dialect, FileId, Node, Origin, Problem, ProblemKind, Span, Step, ValuePath};

use super::catalog::{Located, Reference, is_encrypted};
use super::variables::Variables;
use super::{Release, note_files};
use crate::LayerKind;
use crate::declared::repository::{READING, at, is_set, list, some_text, text};
use crate::declared::{Declaration, Given, Unknown};

/// One key of a ConfigMap or a Secret.
struct Entry<'a> {
    kind: LayerKind,
    /// As in "the Secret `web`".
    holder: String,
    node: Node,
    variables: Variables<'a>,
}

impl Release<'_> {
    /// The layers below the inline values, and those above them.
    pub(super) fn references(
        &self,
        inline: Option<&Node>,
        it: &mut Declaration,
    ) -> (Vec<Given>, Vec<Given>) {
        let (mut below, mut above, mut is_first) = (Vec::new(), Vec::new(), true);
        for reference in list(&self.node, "spec.valuesFrom") {
            let entry = self.entry(reference, it);
            let Some(target) =
                at(reference, "targetPath").filter(|_| !text(reference, "targetPath").is_empty())
            else {
                below.extend(entry.map_or_else(Vec::from_iter, |entry| self.whole(entry)));
                continue;
            };
            let (place, written) = (target.origin.value_span(), text(reference, "targetPath"));
            let path = written
                .parse()
                .ok()
                .filter(|_| !written.contains("${"))
                .unwrap_or(ValuePath::default());
            let given =
                entry.map(|entry| assignment(entry, &written, place, is_set(reference, "literal")));
            let Some(mut given) = given.map_or_else(|it| it, Some) else { continue };
            if let Given::Unknown(unknown) = &mut given {
                unknown.keys = vec![path.clone()];
            }
            let is_merged = |path: &[Step]| {
                let has_map = |it: &Given| matches!(it, Given::Values(_, it) if it.at(path).is_some_and(Node::is_map));
                !is_first || below.iter().any(has_map)
            };
            match inline.map(|inline| rival(inline, &path, is_merged)) {
                Some(Rival::Changed) => above.push(given),
                Some(Rival::Wins(winner)) => {
                    it.warnings.push(
                        Problem::at(
                            place,
                            "Flux merges `values` over this `targetPath`, so it has no effect",
                        )
                        .related(winner.origin.key, "this wins")
                        .help("remove it from `values`, or set it there alone")
                        .of_kind(ProblemKind::IgnoredValues),
                    );
                    below.push(given);
                }
                _ => below.push(given),
            }
            is_first = false;
        }
        let [values, references] =
            ["values", "valuesFrom"].map(|it| ValuePath::of_keys(["spec", it]));
        let doubts = self
            .resource
            .doubts
            .iter()
            .filter(|it| it.could_set(&references) && !it.could_set(&values));
        below.extend(doubts.map(|it| Given::Unknown(Unknown::new(it.place, &it.what))));
        (below, above)
    }

    /// The error is what stands in its place, if anything does.
    fn entry(&self, written: &Node, it: &mut Declaration) -> Result<Entry<'_>, Option<Given>> {
        let reference = Reference {
            namespace: self.resource.namespace().into(),
            ..Reference::new(written, self.resource)
        };
        let place = at(written, "name").unwrap_or(written).origin.value_span();
        let (kind, field) = match reference.kind.as_str() {
            "ConfigMap" => (LayerKind::ConfigMap, "data"),
            "Secret" => (LayerKind::Secret, "stringData"),
            _ => {
                return Err(Some(Given::Refused(
                    place,
                    "`kind` must be ConfigMap or Secret".into(),
                )));
            }
        };
        let holder = format!("the {} `{}`", reference.kind, reference.name);
        let unknown = |what: String, help: Option<&str>| {
            Some(Given::Unknown(Unknown {
                help: help.map(Into::into),
                ..Unknown::new(place, what)
            }))
        };
        let seeker = Located { delivery: self.delivery, resource: self.resource };
        let Some(found) = self.catalog.data(&reference, seeker) else {
            return Err(unknown(
                format!("{holder}, which the repository does not give this release"),
                None,
            ));
        };
        note_files(it, found.resource);
        let is_renamed = found.resource.is_hashed || found.resource.name() != reference.name;
        if is_renamed
            && !(std::ptr::eq(found.delivery, self.delivery) && self.delivery.follows_names)
        {
            let help = "add a `nameReference` for spec/valuesFrom/name to `configurations`, or set `disableNameSuffixHash`";
            return Err(unknown(
                format!("{holder}, since Kustomize gives the one here another name"),
                Some(help),
            ));
        }
        let key = some_text(written, "valuesKey").unwrap_or("values.yaml".into());
        let doubts = [field, "data"].map(|field| found.resource.doubts_at(&[field, &key]).next());
        if let Some(doubt) = doubts.into_iter().flatten().next() {
            return Err(Some(Given::Unknown(Unknown::new(doubt.place, doubt.what))));
        }
        if let Some((place, reason)) = found.resource.refusal.clone() {
            return Err(Some(Given::Refused(place, reason)));
        }
        match found.entry(&key) {
            Some(node) if is_encrypted(&node) => {
                Err(unknown(format!("{holder}, which is encrypted"), None))
            }
            Some(node) if node.as_text().is_none() => {
                let wanted =
                    if kind == LayerKind::Secret { "text, in base64 under `data`" } else { "text" };
                Err(Some(Given::Refused(node.origin.key, format!("`{key}` must be {wanted}"))))
            }
            Some(node) => {
                let variables = Variables::of(self.catalog, found.delivery, found.resource);
                Ok(Entry { kind, holder, node, variables })
            }
            None if key.contains("${") => Err(unknown(format!("a key of {holder}"), None)),
            None if is_set(written, "optional") => Err(None),
            None => Err(Some(Given::Refused(place, format!("{holder} has no key `{key}`")))),
        }
    }

    /// An entry that holds a values file.
    fn whole(&self, Entry { kind, holder, node, variables }: Entry) -> Vec<Given> {
        let (sources, place) = (self.repository.sources, node.origin.value_span());
        let file = sources.file(place.file).filter(|file| Some(file.text()) == node.as_text());
        let read = file.map_or_else(|| self.repository.values_in(&node), |it| it.values(READING));
        let mut values = match read {
            Ok(values) => values,
            Err(_) if node.as_text().is_some_and(|it| it.lossy().contains("${")) => {
                let what =
                    format!("{holder}, which is no YAML until its variables are substituted");
                return vec![Given::Unknown(Unknown::new(place, what))];
            }
            Err(problem) => {
                let reason = match kind {
                    LayerKind::Secret => format!("{holder} does not hold a map in valid YAML"),
                    _ => problem.message.clone(),
                };
                return vec![Given::Refused(problem.span.unwrap_or(place), reason)];
            }
        };
        if at(&values, "sops.mac").is_some() {
            values.as_table_mut().and_then(|table| table.remove("sops"));
            if matches!(values.entries(), [(key, only)] if key == "data" && is_encrypted(only)) {
                return vec![Given::Unknown(Unknown::new(
                    place,
                    format!("{holder}, which is encrypted"),
                ))];
            }
        }
        let is_quoted = |node: &Node| {
            let (span, file) = (node.origin.value_span(), sources.file(node.origin.file()));
            span != place
                && file.is_some_and(|it| matches!(it.slice(span), [b'"' | b'\'' | b'|' | b'>', ..]))
        };
        let open = variables.substitute(&mut values, &is_quoted);
        remove_encrypted(&mut values);
        [Given::Values(kind, values)]
            .into_iter()
            .chain(open.into_iter().map(Given::Unknown))
            .collect()
    }
}

fn remove_encrypted(node: &mut Node) {
    let keys = Vec::from_iter(
        node.entries().iter().filter(|it| is_encrypted(&it.1)).map(|it| it.0.clone()),
    );
    if let Some(table) = node.as_table_mut() {
        keys.iter().for_each(|key| drop(table.remove(key)));
        table.nodes_mut().for_each(|it| values::deeper(|| remove_encrypted(it)));
    }
}

/// Flux hands `path=value` to the parser of `--set`, or of `--set-string` if the value has quotes.
fn assignment(entry: Entry, path: &str, name: Span, is_literal: bool) -> Given {
    let written = entry.node.as_text().map(|it| it.lossy()).unwrap_or_default();
    let value = match entry.variables.expand(&written, 0) {
        Ok(_) if path.contains("${") => return Given::Unknown(Unknown::new(name, entry.holder)),
        Ok(value) => value,
        Err(what) => return Given::Unknown(Unknown::new(name, what)),
    };
    let is_quoted = ['"', '\''].iter().any(|it| value.starts_with(*it) && value.ends_with(*it));
    let (flag, value) = match (is_literal, is_quoted) {
        (true, _) => {
            (Flag::String, value.replace('\\', r"\\").replace(',', r"\,").replace('{', r"\{"))
        }
        (false, true) => (Flag::String, value.trim_matches(['"', '\'']).into()),
        (false, false) => (Flag::Typed, value),
    };
    let (text, mut trial) = (format!("{path}={value}"), Node::empty_map(Origin::NONE));
    // The parser's own message would quote a part of the value.
    if set::apply(&mut trial, flag, FileId::NONE, &text, Dialect::HELM_4, &mut |_| {
        Ok(Default::default())
    })
    .is_err()
    {
        let reason = format!(
            "Flux reads this path and the value from {} as `--set` would, and fails; a comma needs a `\\` before it",
            entry.holder
        );
        return Given::Refused(name, reason);
    }
    Given::Assignment { kind: entry.kind, flag, text, name, value: entry.node.origin.value_span() }
}

/// How the inline values meet a `targetPath`.
enum Rival<'a> {
    Absent,
    Changed,
    Wins(&'a Node),
}

/// Flux merges the inline values in before each `targetPath`, and once more at the end. The
/// assignment outlasts that only if it changed the inline values themselves, which it does inside
/// a list or a map that the first merge took over without a copy. `is_merged` tells where it copied.
fn rival<'a>(inline: &'a Node, path: &[Step], is_merged: impl Fn(&[Step]) -> bool) -> Rival<'a> {
    for length in 1..=path.len() {
        let Some(node) = inline.at(&path[..length]) else { break };
        match path.get(length) {
            Some(Step::Key(_)) if node.is_map() && is_merged(&path[..length]) => {}
            Some(Step::Key(_)) if node.is_map() => return Rival::Changed,
            Some(element) if node.child(element).is_some() => return Rival::Changed,
            _ => return Rival::Wins(node),
        }
    }
    if path.is_empty() { Rival::Changed } else { Rival::Absent }
}
