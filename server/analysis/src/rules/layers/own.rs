//! The layers that the user can change, and the keys that are written in them.

use std::sync::Arc;

use chart::sources::Storage;
use chart::{File, Layer, LayerKind, Resolved, Sources};
use values::{Content, FileId, Node, Route, Span, Step, ValuePath};

use crate::edit::Edit;
use crate::flow::fits;
use crate::rules::{Family, Finding, Member};
use crate::schema::Schema;
use crate::show;

/// One layer as one target uses it.
pub struct OwnLayer<'a> {
    pub member: &'a Member,
    pub layer: &'a Layer,
    pub file: Arc<File>,
    /// The target's layers below it, highest first.
    pub below: &'a [Layer],
}

pub fn layers<'a>(sources: &Sources, member: &'a Member) -> Vec<OwnLayer<'a>> {
    let all = &member.resolved.layers;
    let own = |(rank, layer): (usize, &'a Layer)| {
        let is_given = matches!(
            layer.kind,
            LayerKind::Instance
                | LayerKind::DeployEntry
                | LayerKind::SubchartDefault
                | LayerKind::Unknown
        );
        let file = sources.file(layer.file())?;
        (!is_given && file.storage == Storage::Disk).then(|| OwnLayer {
            member,
            layer,
            file,
            below: &all[rank + 1..],
        })
    };
    all.iter().enumerate().filter_map(own).collect()
}

/// Each layer that a checked target uses, with all of its uses.
pub fn layers_with_uses<'a>(family: &'a Family) -> Vec<Vec<OwnLayer<'a>>> {
    let all = family.members.iter().flat_map(|member| layers(family.sources, member));
    let mut grouped = show::group_by(all, |own| own.layer.values.origin);
    grouped.retain(|uses| uses.iter().any(|own| own.member.is_checked));
    grouped
}

/// The file, unless it belongs to a packaged or vendored subchart.
pub fn editable(sources: &Sources, resolved: &Resolved, file: FileId) -> Option<Arc<File>> {
    let vendored = resolved.target.chart.join("charts");
    sources
        .file(file)
        .filter(|file| file.storage == Storage::Disk && !file.path.starts_with(vendored))
}

/// What `layer` holds at a path of the target's values.
pub fn node_in<'l>(layer: &'l Layer, key: &[Step]) -> Option<&'l Node> {
    layer.values.at(key.strip_prefix(&layer.mount[..])?)
}

/// Visits all that is written below `holder`, with its path and its parent. The copies that
/// aliases make are left out.
pub fn visit<'n>(
    holder: &'n Node,
    path: &mut ValuePath,
    see: &mut impl FnMut(&ValuePath, &'n Node, &'n Node),
) {
    for (step, node) in holder.children().filter(|(_, node)| node.origin.route == Route::Direct) {
        path.0.push(step);
        see(path, node, holder);
        visit(node, path, see);
        path.0.pop();
    }
}

impl<'a> OwnLayer<'a> {
    /// What `check` finds at the keys that take part in merges, which those in lists do not.
    pub fn in_merged_keys(
        &self,
        check: impl Fn(&ValuePath, &'a Node) -> Option<Finding>,
    ) -> Vec<Finding> {
        let mut found = Vec::new();
        if self.member.resolved.is_active(self.layer) {
            visit(&self.layer.values, &mut self.layer.mount.clone(), &mut |key, node, _| {
                if key.iter().all(|step| matches!(step, Step::Key(_))) {
                    found.extend(check(key, node));
                }
            });
        }
        found
    }

    /// What the layers below hold at `key`, highest first.
    pub fn lower(&self, key: &[Step]) -> impl Iterator<Item = (&'a Layer, &'a Node)> {
        self.below.iter().filter_map(move |layer| Some((layer, node_in(layer, key)?)))
    }
}

pub fn replacing(file: &File, span: Span, text: impl Into<String>) -> Vec<Edit> {
    vec![Edit { path: file.path.clone(), range: span.range(), text: text.into() }]
}

/// For a plain scalar, which holds nothing that needs an escape.
pub fn with_quoting(finding: Finding, file: &File, scalar: Span) -> Finding {
    let quoted = format!("\"{}\"", String::from_utf8_lossy(file.slice(scalar)));
    finding.fixed_by("Put it in quotes", replacing(file, scalar, quoted))
}

/// Whether a template goes by the truth of `key`.
pub fn is_tested(family: &Family, key: &[Step]) -> bool {
    let tests = |member| family.flow(member).tested.iter().any(|tested| fits(tested, key));
    family.members.iter().any(tests)
}

/// Whether the value of `key` can become text without turning a branch or failing a check.
pub fn may_be_text(family: &Family, key: &ValuePath, node: &Node) -> bool {
    let refuses_text = |(schema, path): &(Schema, ValuePath)| {
        schema.at(path).iter().any(|part| part.get("type").is_some())
            && !schema.has_type(path, "string")
    };
    let minds = |member: &Member| {
        let schemas = Schema::around(family.sources, &member.resolved, key);
        family.flow(member).typed.iter().any(|typed| fits(typed, key))
            || schemas.iter().any(refuses_text)
    };
    let is_false = matches!(node.content, Content::Bool(false) | Content::Float(0.0));
    !(family.members.iter().any(minds) || is_false && is_tested(family, key))
}

/// Stricter than for other names, since `maxUnavailable` is no spelling of `minAvailable`.
pub fn likely_spelling<T: AsRef<str>>(name: &str, keys: impl Iterator<Item = T>) -> Option<T> {
    template::closest(name, keys.filter(|key| key.as_ref().len().abs_diff(name.len()) <= 1))
}

/// Offers `meant` in place of the key's name.
pub fn with_spelling(mut finding: Finding, file: &File, key: Span, meant: &str) -> Finding {
    finding.problem.help = Some(format!("did you mean `{meant}`?"));
    // The span may hold a whole path, or all of a string of values.
    if file.slice(key).iter().any(|byte| b".:[{= \n".contains(byte)) {
        return finding;
    }
    let written = show::as_yaml(&values::Text::from(meant).into());
    finding.fixed_by(format!("Change to `{meant}`"), replacing(file, key, written.trim_end()))
}

/// Null, `""`, `[]` or `{}`: a placeholder, whose type says little.
pub fn is_empty(node: &Node) -> bool {
    let is_collection = node.is_map() || node.as_list().is_some();
    node.is_null()
        || node.as_text().is_some_and(|text| text.is_empty())
        || (is_collection && node.children().next().is_none())
}
