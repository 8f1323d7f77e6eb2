//! The templates of a target, those of subcharts that are off included.

use std::sync::Arc;

use bstr::ByteSlice;
use chart::render::{is_partial, members};
use chart::{Chart, File, Resolved, Sources};
use template::{Library, Template};
use values::{Span, Step, ValuePath};

use super::Probe;

pub struct Program {
    pub library: Library,
    /// In the order in which Helm parses them, so that of two defines the later wins.
    pub files: Vec<ProgramFile>,
    /// Each chart with the path of its values, and the start of its templates' names.
    pub charts: Vec<(ValuePath, Arc<Chart>, String)>,
}

pub struct ProgramFile {
    pub template: Arc<Template>,
    /// Where the values of its chart lie; for a library, those of the chart that depends on it.
    pub mount: ValuePath,
    pub is_partial: bool,
}

impl Program {
    pub fn new(sources: &Sources, resolved: &Resolved, probe: Option<&Probe>) -> Program {
        let mounts = resolved.tree.mounts();
        let mut charts: Vec<_> = mounts
            .iter()
            .map(|(mount, tree)| (mount.clone(), tree.chart.clone(), tree.prefix.clone()))
            .collect();
        let mut off: Vec<_> =
            resolved.disabled.iter().map(|off| (off.mount.clone(), off.chart.clone())).collect();
        while let Some((mount, chart)) = off.pop() {
            off.extend(
                chart
                    .subcharts
                    .iter()
                    .map(|below| (mount.child(Step::key(&below.metadata.name)), below.clone())),
            );
            charts.push((mount.clone(), chart, mount.to_string()));
        }
        let unused = charts[mounts.len()..].iter().flat_map(|(mount, chart, prefix)| {
            chart
                .templates
                .iter()
                .map(move |file| (format!("{prefix}/{}", file.name), file, mount, chart))
        });
        let used = members(resolved).into_iter().map(|member| {
            let (mount, tree) = mounts
                .iter()
                .find(|(_, tree)| std::ptr::eq(*tree, member.tree))
                .expect("a member's chart is in the tree");
            (member.name, member.file, mount, &tree.chart)
        });

        let (mut library, mut files) = (Library::default(), Vec::new());
        for (name, file, mount, chart) in unused.chain(used) {
            let Ok(file) = file.read(sources) else { continue };
            let template = probe
                .map(|probe| &probe.template)
                .filter(|template| template.file == file.id)
                .unwrap_or_else(|| file.template());
            library.add(name.as_str().into(), template);
            let mount = mount
                [..mount.len().saturating_sub(usize::from(chart.metadata.is_library()))]
                .into();
            files.push(ProgramFile {
                template: template.clone(),
                mount,
                is_partial: is_partial(&name),
            });
        }
        Program { library, files, charts }
    }

    /// Whether both have the same charts, and the very same parses.
    pub fn is_same(&self, other: &Program) -> bool {
        let charts = |it: &Program| Vec::from_iter(it.charts.iter().map(|it| Arc::as_ptr(&it.1)));
        let files =
            |it: &Program| Vec::from_iter(it.files.iter().map(|it| Arc::as_ptr(&it.template)));
        charts(self) == charts(other) && files(self) == files(other)
    }

    /// Where a name is defined, the definition that wins first.
    pub fn definitions(&self, name: &[u8]) -> Vec<Span> {
        let all = self
            .files
            .iter()
            .rev()
            .flat_map(|file| &file.template.defines)
            .filter(|define| define.name.text == *name);
        crate::show::distinct(
            self.library
                .get(name)
                .map(|winner| winner.span())
                .into_iter()
                .chain(all.map(|define| define.name.span)),
        )
    }

    pub fn chart_at(&self, mount: &ValuePath) -> Option<(&Arc<Chart>, &str)> {
        self.charts
            .iter()
            .find(|(at, ..)| at == mount)
            .map(|(_, chart, prefix)| (chart, prefix.as_str()))
    }
}

/// A string of a values file as a template, if it holds an action. Its spans are those of the file.
pub fn string_template(file: &File, scalar: Span) -> Option<Template> {
    let written = Some(file.slice(scalar)).filter(|written| written.contains_str("{{"))?;
    let mut source = [&vec![b' '; scalar.start as usize], written].concat();
    if written.starts_with(b"\"") {
        // Each escaped quote becomes a bare one, with a space on the outside so that nothing moves.
        for (count, offset) in written.find_iter(br#"\""#).enumerate() {
            source[scalar.start as usize + offset..][..2].copy_from_slice(if count % 2 == 0 {
                b" \""
            } else {
                b"\" "
            });
        }
    }
    Some(Template::parse(file.id, source.into()))
}
