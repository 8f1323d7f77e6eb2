//! The lines that make up an image's reference.

use std::cmp::Reverse;

use bstr::ByteSlice;
use chart::Resolved;
use kube::images::{ImageUse, version_of};
use template::source_map::{Segment, Source};
use values::{FileId, Span};

use crate::manifests::Manifest;
use crate::{Snapshot, salvage, show, winner};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// A key of the values, or `Chart.AppVersion`. Text of a template has none.
    pub key: Option<String>,
    pub span: Span,
}

/// In the order of the reference's parts.
pub fn of(
    snapshot: &Snapshot,
    resolved: &Resolved,
    manifest: &Manifest,
    image: &ImageUse,
) -> Vec<Origin> {
    let traced = salvage::traced(snapshot, &resolved.target);
    let (Some(node), Some(output)) =
        (manifest.node.at(&image.field), traced.rendered.outputs.get(manifest.output))
    else {
        return Vec::new();
    };
    let map = traced.map(&snapshot.sources, manifest.output);
    let written = node.origin.value_span().range();
    let range = manifest.start + written.start..manifest.start + written.end;
    let shared = |it: &Segment| it.range.start.max(range.start)..it.range.end.min(range.end);
    let text_of = |source: &Source| {
        Some(show::as_yaml(&values::Value::thaw(resolved.values.at(&source.key)?, None)))
    };
    let adds_text = |source: &&Source| {
        let node = resolved.values.at(&source.key).filter(|_| !source.is_name_only);
        node.is_some_and(|it| !it.is_null() && it.as_text().is_none_or(|text| !text.is_empty()))
    };
    let app_version = app_version(resolved, &output.path, image.reference);

    let mut origins = Vec::new();
    for segment in map.touching(range.clone()).filter(|it| !it.range.is_empty()) {
        let sources: Vec<&Source> = map.values(segment).filter(adds_text).collect();
        origins.extend(sources.iter().filter_map(|source| {
            let span = winner(resolved, &source.key).or(source.origin.map(|it| it.key))?;
            Some(Origin { key: Some(source.key.to_string()), span })
        }));
        let mut text = output.text[shared(segment)].to_str_lossy().into_owned();
        let writer = segment.writer_of(shared(segment));
        // A trace does not follow `.Chart`, so this is the version that nothing else accounts for.
        if let Some((version, span)) = app_version.filter(|(version, _)| {
            let file = snapshot.sources.file(writer.file);
            let code = file.as_ref().and_then(|file| file.text().get(writer.range()));
            text.contains(version)
                && !code.is_some_and(|code| code.contains_str(version))
                && !sources.iter().filter_map(|it| text_of(it)).any(|it| it.contains(version))
        }) {
            origins.push(Origin { key: Some("Chart.AppVersion".into()), span });
            text = text.replace(&format!("v{version}"), "").replace(version, "");
        }
        if sources.is_empty() && text.contains(char::is_alphanumeric) {
            origins.push(Origin { key: None, span: writer });
        }
    }
    if origins.is_empty() {
        origins
            .extend(map.blame(&output.text, range).map(|it| Origin { key: None, span: it.writer }));
    }
    origins.retain(|it| it.span.file != FileId::NONE);
    let by_line = show::group_by(origins, |it| (it.key.clone(), snapshot.sources.locate(it.span)));
    by_line.into_iter().map(|mut same| same.swap_remove(0)).collect()
}

/// The `appVersion` that the tag holds, without a `v`. That of the template's own chart comes first.
fn app_version<'r>(
    resolved: &'r Resolved,
    template: &str,
    reference: &str,
) -> Option<(&'r str, Span)> {
    let tag = version_of(reference).split('@').next()?;
    let mut trees: Vec<_> = resolved.tree.mounts().into_iter().map(|(_, tree)| tree).collect();
    trees.sort_by_key(|tree| {
        Reverse(template.starts_with(&format!("{}/", tree.prefix)).then_some(tree.prefix.len()))
    });
    trees.into_iter().find_map(|tree| {
        let version = tree.chart.metadata.app_version.trim_start_matches('v');
        (!version.is_empty() && tag.contains(version))
            .then(|| (version, tree.chart.metadata.span("appVersion")))
    })
}
