//! `render preview`: prints what targets render to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use chart::render::manifests::{self, Framing};
use chart::render::{Observer, Output, Rendered};
use chart::sources::normalize;
use chart::{Chart, Resolved, Sources, Target};
use rayon::prelude::*;
use serde::Serialize;
use template::source_map::SourceMap;
use values::{Cause, Dialect, FileId, Problem};

use super::arguments::{Format, Preview};
use super::selection::{Reach, Selection, in_target};
use super::{Failure, Outcome, gutter, report, terminal};
use crate::disk::{WatchedDisk, write_files};

struct Render {
    resolved: Resolved,
    rendered: Rendered,
}

#[derive(Serialize)]
struct Item<'a> {
    target: String,
    path: &'a str,
    text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<gutter::Line>>,
}

pub fn run(sources: &Sources, arguments: &Preview) -> Outcome {
    let flags = &arguments.shared;
    let path = sources.absolute(&flags.path);
    let helm = flags.dialect().unwrap_or(Dialect::HELM_4);
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| Chart::read_ahead(sources, &path, helm));
        preview(sources, arguments)
    })
}

fn render(
    sources: &Sources,
    selection: &Selection,
    target: &Target,
    arguments: &Preview,
) -> values::Result<Render> {
    let options = selection.options(target);
    let load = || Chart::load(sources, &target.chart, options.loading(options.helm)).ok();
    let chart = target.instance().is_none().then(load).flatten();
    let parse = || chart.map(|chart| chart::render::parse_ahead(sources, &chart));
    let resolved = rayon::join(parse, || selection.resolve(target)).1?;
    let observer =
        &mut Observer { trace: arguments.blame.then(|| sources.trace(None)), cancelled: None };
    let rendered = chart::render(sources, &resolved, &options, observer);
    Ok(Render { resolved, rendered })
}

fn preview(sources: &Sources, arguments: &Preview) -> Outcome {
    let flags = &arguments.shared;
    let selection = Selection::new(sources, flags, Reach::OneEnvironment)?;
    let targets = selection.targets()?;
    let mut problems = selection.missing_charts();
    let mut renders = Vec::new();
    let outcomes: Vec<_> =
        targets.par_iter().map(|target| render(sources, &selection, target, arguments)).collect();
    for outcome in outcomes {
        match outcome {
            Ok(render) => renders.push(render),
            Err(problem) => problems.push(problem),
        }
    }
    report::notes(
        sources,
        renders.iter().flat_map(|render| render.resolved.notes().chain(&render.rendered.notes)),
    );
    let here = renders.iter().filter(|render| render.resolved.absent.is_none());
    report::notes(sources, &Vec::from_iter(here.flat_map(|render| render.resolved.doubts())));
    for Render { resolved, rendered } in &renders {
        problems.extend(
            rendered.errors.iter().map(|problem| in_target(problem.clone(), &resolved.target)),
        );
    }

    let helm = &flags.helm;
    let framing = helm.framing();
    let printer = Printer {
        sources,
        framing,
        blame: arguments.blame,
        only: single_template(sources, &selection.path, &renders),
    };
    // Half a deployment must not reach a pipe, so a failure prints nothing unless that is asked for.
    if problems.is_empty() || helm.debug {
        match (&arguments.output_dir, flags.format) {
            (Some(folder), _) => printer.write(folder, &renders)?,
            (None, Format::Json) => printer.json(&renders)?,
            (None, _) => printer.text(&renders)?,
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::Problems(problems)) }
}

pub fn watch(sources: &Sources, arguments: &Preview) -> Outcome {
    let (disk, mut changes) = WatchedDisk::new();
    let mut sources = Sources::new(disk, sources.absolute(""));
    loop {
        // Nothing is printed again until something that this run read has changed.
        sources.memo("watch", |sources| {
            if std::io::stdout().is_terminal() {
                _ = terminal::print("\x1b[H\x1b[2J");
            }
            report::conclude(sources, run(sources, arguments));
        });
        let Some(batch) = changes.next() else { return Ok(()) };
        sources = sources.updated(batch);
    }
}

/// The template that `path` is, if it has an output of its own; a helper or a layer shows them all.
fn single_template(sources: &Sources, path: &Path, renders: &[Render]) -> Option<FileId> {
    let file = sources.is_file(path).then(|| sources.read(path).ok()).flatten()?;
    renders
        .iter()
        .flat_map(|render| &render.rendered.outputs)
        .any(|output| output.template == file.id)
        .then_some(file.id)
}

struct Printer<'a> {
    sources: &'a Sources,
    framing: Framing,
    blame: bool,
    only: Option<FileId>,
}

impl Printer<'_> {
    fn outputs<'r>(&self, render: &'r Render) -> impl Iterator<Item = &'r Output> {
        let is_release = render.resolved.target.instance().is_none();
        render.rendered.outputs.iter().filter(move |output| match self.only {
            Some(template) => output.template == template,
            None => {
                self.framing.shows(&output.path) && !(is_release && output.text.trim().is_empty())
            }
        })
    }

    fn json(&self, renders: &[Render]) -> Outcome {
        let outputs: Vec<_> = renders
            .iter()
            .flat_map(|render| self.outputs(render).map(move |output| (render, output)))
            .collect();
        let items = outputs.into_par_iter().map(|(render, output)| Item {
            target: render.resolved.target.name(),
            path: &output.path,
            text: output.text.to_str_lossy(),
            lines: self.blame.then(|| {
                gutter::json(self.sources, &output.text, &output.source_map(self.sources))
            }),
        });
        terminal::print_json(&items.collect::<Vec<_>>())
    }

    fn text(&self, renders: &[Render]) -> Outcome {
        let is_alone = self.only.is_some()
            && renders.iter().flat_map(|render| self.outputs(render)).count() == 1;
        let mut text = Vec::new();
        let mut section = |heading: Option<String>, body: Cow<[u8]>, cause: Option<&Cause>| {
            if let Some(heading) = heading {
                let gap = if text.is_empty() {
                    ""
                } else if text.ends_with(b"\n") {
                    "\n"
                } else {
                    "\n\n"
                };
                text.extend(
                    format!(
                        "{gap}{}\n",
                        terminal::styled(&format!("# {heading}"), terminal::Style::Strong)
                    )
                    .bytes(),
                );
            }
            match self.blame {
                true => text.extend(
                    gutter::text(
                        self.sources,
                        &body,
                        &SourceMap::new(cause, body.len(), &self.sources.texts()),
                    )
                    .bytes(),
                ),
                false if text.is_empty() => text = body.into_owned(),
                false => text.extend_from_slice(&body),
            }
        };
        for render @ Render { resolved, rendered } in renders {
            let name = resolved.target.name();
            if resolved.target.instance().is_none()
                && self.only.is_none()
                && rendered.errors.is_empty()
            {
                let sections =
                    manifests::sections(self.sources, resolved, rendered, &self.framing)?;
                let (printed, cause) =
                    manifests::print(sections, resolved, &self.framing)?.finish();
                section((renders.len() > 1).then_some(name), printed.into(), cause.as_ref());
                continue;
            }
            for output in self.outputs(render) {
                section(
                    (!is_alone).then(|| format!("{name}: {}", output.path)),
                    output.text.as_bytes().into(),
                    output.cause.as_ref(),
                );
            }
        }
        terminal::print(text)
    }

    /// One file per template, as `helm template --output-dir` leaves them.
    fn write(&self, folder: &Path, renders: &[Render]) -> Outcome {
        let mut files: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::new();
        let mut log = String::new();
        for Render { resolved, rendered } in renders {
            if resolved.target.instance().is_some() {
                let problem = Problem::new("--output-dir writes releases");
                return Err(Failure::Usage(problem.help(format!(
                    "add --manifests, or write instances with `{} template`",
                    super::plugin::program_name()
                ))));
            }
            for section in manifests::sections(self.sources, resolved, rendered, &self.framing)? {
                let source = terminal::harmless(&section.source);
                log += &format!("wrote {}/{source}\n", folder.display());
                files
                    .entry(normalize(section.source.as_ref()))
                    .or_default()
                    .extend(section.text.bytes);
            }
        }
        write_files(
            folder,
            &files.iter().map(|(path, bytes)| (path.clone(), bytes.as_slice())).collect(),
        )?;
        terminal::print(log + "\n")
    }
}
