//! What `helm template` prints around the manifests, and which of them.

use bstr::ByteSlice;
use values::cause::Link;
use values::{Cause, Draft, Problem, Result, Span};

use super::{Document, Role, split};
use crate::glob::{Flavor, Glob};
use crate::helm::Tree;
use crate::render::Rendered;
use crate::{Resolved, Sources};

#[derive(Clone, Debug, Default)]
pub struct Framing {
    pub include_crds: bool,
    pub no_hooks: bool,
    pub skip_tests: bool,
    /// Patterns for template paths below the chart.
    pub show_only: Vec<String>,
}

/// One document under its `# Source:` line.
pub struct Section {
    pub source: String,
    pub is_hook: bool,
    pub text: Draft,
}

impl Framing {
    /// Whether `--no-hooks` and `--skip-tests` let a document through.
    pub fn keeps(&self, document: &Document) -> bool {
        match document.role {
            Role::Resource => true,
            Role::Hook => !self.no_hooks,
            Role::Test => !self.no_hooks && !self.skip_tests,
        }
    }

    /// Whether `--show-only` lets a template's output through.
    pub fn shows(&self, source: &str) -> bool {
        self.show_only.is_empty() || self.show_only.iter().any(|pattern| is_match(pattern, source))
    }
}

fn is_match(pattern: &str, source: &str) -> bool {
    let below_chart = source.split_once('/').map_or(source, |(_, below)| below);
    Glob::new(&pattern.replace(std::path::MAIN_SEPARATOR, "/"), Flavor::Path)
        .is_some_and(|glob| glob.matches(below_chart))
}

/// CRDs, then resources, then hooks.
pub fn sections(
    sources: &Sources,
    resolved: &Resolved,
    rendered: &Rendered,
    framing: &Framing,
) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    let mut add = |source: &str, is_hook, body: &[u8], cause: Option<&Cause>, offset| {
        let mut text = Draft::default();
        text.bytes.extend_from_slice(format!("---\n# Source: {source}\n").as_bytes());
        text.copy(body, cause, offset);
        text.bytes.push(b'\n');
        sections.push(Section { source: source.into(), is_hook, text });
    };
    if framing.include_crds {
        for (source, file) in crds(&resolved.tree) {
            let file = file.read(sources)?;
            let cause = Cause::new(Link::File(Span::new(file.id, 0..file.bytes.len())));
            add(&source, false, &file.bytes, Some(&cause), 0);
        }
    }
    for document in &rendered.documents {
        let is_hook = document.role != Role::Resource;
        if framing.keeps(document) {
            let output = &rendered.outputs[document.output];
            add(
                &output.path,
                is_hook,
                &output.text[document.range.clone()],
                output.cause.as_ref(),
                document.range.start,
            );
        }
    }
    Ok(sections)
}

pub fn crds(tree: &Tree) -> Vec<(String, &crate::ChartFile)> {
    let is_crd = |name: &str| {
        let extension = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        name.starts_with("crds/") && matches!(extension.as_str(), "yaml" | "yml" | "json")
    };
    let own = tree.chart.files.iter().filter(|file| is_crd(&file.name));
    own.map(|file| (format!("{}/{}", tree.prefix, file.name), file))
        .chain(tree.subcharts.iter().flat_map(crds))
        .collect()
}

/// The whole of what Helm prints.
pub fn print(sections: Vec<Section>, resolved: &Resolved, framing: &Framing) -> Result<Draft> {
    let (hooks, resources): (Vec<_>, Vec<_>) =
        sections.into_iter().partition(|section| section.is_hook);
    let mut all = Draft::default();
    all.bytes.reserve(hooks.iter().chain(&resources).map(|it| it.text.bytes.len() + 1).sum());
    resources.into_iter().for_each(|section| all.append(section.text));
    all.truncate(all.bytes.trim_end().len());
    all.bytes.push(b'\n');
    hooks.into_iter().for_each(|section| all.append(section.text));
    if framing.show_only.is_empty() {
        return Ok(all);
    }

    // Helm splits its own output again, and knows each document only by its comment.
    let (text, cause) = all.finish();
    let documents = split(&text, resolved.dialect, usize::MAX);
    let source_of = |document: &[u8]| {
        Some(document.split_once_str("# Source: ")?.1.lines().next()?.to_str_lossy().into_owned())
    };
    let mut shown = Draft::default();
    for pattern in &framing.show_only {
        let before = shown.bytes.len();
        for range in documents.iter().filter(|range| {
            source_of(&text[(*range).clone()]).is_some_and(|source| is_match(pattern, &source))
        }) {
            shown.bytes.extend_from_slice(b"---\n");
            shown.copy(&text[range.clone()], cause.as_ref(), range.start);
            shown.bytes.push(b'\n');
        }
        if shown.bytes.len() == before {
            let problem = Problem::new(format!("no manifest comes from {pattern}"));
            return Err(problem.help("the path starts below the chart, as in templates/service.yaml, and the template must render something"));
        }
    }
    Ok(shown)
}
