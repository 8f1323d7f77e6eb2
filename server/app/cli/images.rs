//! `images`: which images the releases deploy, and where each is set.

use std::collections::BTreeSet;

use analysis::images::{Image, Listing, Origin, Request, images};
use analysis::usage::role;
use analysis::{Snapshot, show};
use annotate_snippets::Level;
use chart::render::manifests::Framing;
use chart::{Options, Sources, Target};
use rayon::prelude::*;
use serde::Serialize;
use template::Chance;
use values::Problem;

use super::arguments::{self, Format};
use super::selection::{Reach, Selection};
use super::terminal::{self, Style, styled};
use super::{Failure, Outcome, report};

#[derive(Serialize)]
struct Item<'a> {
    target: String,
    kind: &'a str,
    name: &'a str,
    container: &'a str,
    image: &'a str,
    origins: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    key: Option<&'a str>,
    file: Option<String>,
    line: Option<usize>,
}

pub fn run(sources: &Sources, arguments: &arguments::Images) -> Outcome {
    let flags = &arguments.shared;
    if flags.instance.is_some() {
        let problem = Problem::new("an instance has files, and no images");
        return Err(Failure::Usage(
            problem.help("leave out --instance to list its chart's release"),
        ));
    }
    let selection = Selection::new(sources, flags, Reach::AllEnvironments)?;
    let (targets, problems) = releases(&selection, arguments.include_ci)?;
    let snapshot = selection.snapshot();
    let options = Options { chance: Chance::Uniform(0), ..Options::clone(&snapshot.flags) };
    let snapshot = Snapshot { flags: options.into(), ..snapshot };
    let path = &selection.path;
    let has_output =
        role(sources, path).is_template() && !chart::render::is_partial(&path.to_string_lossy());
    let request = Request {
        framing: flags.helm.framing(),
        only: sources.read(path).ok().filter(|_| has_output).map(|file| file.id),
        wants_origins: flags.format != Format::Plain,
    };
    let listings: Vec<(&Target, Listing)> =
        targets.par_iter().map(|target| (target, images(&snapshot, target, &request))).collect();

    report::notes(sources, listings.iter().flat_map(|(_, listing)| &listing.notes));
    let all =
        listings.iter().flat_map(|(target, it)| it.images.iter().map(|image| (*target, image)));
    match flags.format {
        Format::Json => terminal::print_json(&Vec::from_iter(all.map(|it| item(sources, it))))?,
        Format::Plain => terminal::print(plain(all.map(|(_, image)| image)))?,
        _ => terminal::print(text(sources, all))?,
    }
    let fails = report_failures(sources, &listings);
    let unmatched = (!fails).then(|| unmatched(&snapshot, &targets, &request.framing));
    let problems = [problems, unmatched.unwrap_or_default()].concat();
    // The process ends here, and freeing every render first would only delay that.
    std::mem::forget(snapshot);
    if fails || !problems.is_empty() { Err(Failure::Problems(problems)) } else { Ok(()) }
}

/// Nobody deploys a chart's test settings, so those in `ci/` count only when they are asked for.
fn releases(selection: &Selection, include_ci: bool) -> Outcome<(Vec<Target>, Vec<Problem>)> {
    let (mut targets, problems) = selection.every_target()?;
    let is_named = |target: &Target| {
        let mut uses = selection.uses.iter();
        uses.any(|it| it.chart == target.chart && it.environment.name == target.environment.name)
    };
    targets.retain(|it| {
        it.instance().is_none() && (include_ci || !it.environment.is_ci || is_named(it))
    });
    let reads_path = |target: &Target| {
        target.environment.files.contains(&selection.path)
            || target.environment.groups.iter().any(|group| selection.path.starts_with(group))
    };
    if targets.iter().any(reads_path) {
        targets.retain(reads_path);
    }
    if targets.is_empty() && problems.is_empty() {
        let problem = Problem::new("there is no release to list the images of");
        return Err(problem
            .help("a release needs templates/, in a chart that is no library")
            .into());
    }
    Ok((targets, problems))
}

/// A mistyped `--show-only` must not pass for a template without images.
fn unmatched(snapshot: &Snapshot, targets: &[Target], framing: &Framing) -> Vec<Problem> {
    let is_unmatched = |pattern: &&String| {
        let alone = Framing { show_only: vec![pattern.to_string()], ..Framing::default() };
        let mut renders = targets.iter().filter_map(|target| snapshot.render(target).ok());
        !renders.any(|rendered| rendered.outputs.iter().any(|output| alone.shows(&output.path)))
    };
    let problem = |pattern| {
        Problem::new(format!("no template matches {pattern}"))
            .help("the path starts below the chart, as in templates/service.yaml")
    };
    framing.show_only.iter().filter(is_unmatched).map(problem).collect()
}

/// Says whether there were any.
fn report_failures(sources: &Sources, listings: &[(&Target, Listing)]) -> bool {
    let all = listings
        .iter()
        .flat_map(|(target, it)| it.failures.iter().map(|problem| (*target, problem)));
    let alike = show::group_by(all, |(_, problem)| (problem.span, &problem.message));
    for same in &alike {
        let mut targets: Vec<&Target> = same.iter().map(|it| it.0).collect();
        targets.dedup_by_key(|target| target.name());
        let (problem, hidden) = match analysis::of_failure(sources, same[0].1.clone()) {
            Some(diagnostic) => (diagnostic.problem, diagnostic.hidden),
            None => (same[0].1.clone(), Vec::new()),
        };
        let problem = problem.note(format!("images of {} may be missing", show::targets(targets)));
        let title = Level::ERROR.primary_title(problem.message.trim_end());
        let has_colour = terminal::has_colour(&std::io::stderr());
        terminal::note(&(report::describe(sources, title, &problem, &hidden, has_colour) + "\n"));
    }
    !alike.is_empty()
}

fn item<'a>(sources: &Sources, (target, image): (&Target, &'a Image)) -> Item<'a> {
    let line = |origin: &'a Origin| {
        let (file, line) = sources.locate(origin.span).unzip();
        Line { key: origin.key.as_deref(), file, line }
    };
    Item {
        target: target.name(),
        kind: &image.kind,
        name: &image.name,
        container: &image.container,
        image: &image.reference,
        origins: image.origins.iter().map(line).collect(),
    }
}

/// Another program reads it, so it holds nothing but references.
fn plain<'a>(images: impl Iterator<Item = &'a Image>) -> String {
    let references = BTreeSet::from_iter(images.filter(|it| it.is_valid).map(|it| &it.reference));
    references.into_iter().map(|reference| format!("{reference}\n")).collect()
}

/// Each image once for all the environments of a chart that have it from the same lines.
fn text<'a>(sources: &Sources, all: impl Iterator<Item = (&'a Target, &'a Image)>) -> String {
    let rows = |image: &Image| {
        let row = |origin: &Origin| {
            let key = origin.key.as_deref().unwrap_or("the template");
            (Style::Faint, [format!("    {key}"), show::place(sources, origin.span)])
        };
        terminal::table(&Vec::from_iter(image.origins.iter().map(row)))
    };
    let entry = |(target, image): (&'a Target, &Image)| {
        let line = styled(&format!("{}: {}", image.container, image.reference), Style::Plain);
        (target, format!("{}/{}", image.kind, image.name), format!("    {line}\n{}", rows(image)))
    };
    let mut sections = Vec::new();
    for of_chart in show::group_by(all.map(entry), |(target, ..)| &target.chart) {
        let mut alike = show::group_by(of_chart, |(_, title, body)| (title.clone(), body.clone()));
        alike.iter_mut().for_each(|same| same.dedup_by_key(|it| it.0.name()));
        for section in
            show::group_by(alike, |same| Vec::from_iter(same.iter().map(|it| it.0.name())))
        {
            let mut text =
                styled(&show::targets(section[0].iter().map(|it| it.0)), Style::Strong) + "\n";
            for resource in section.chunk_by(|a, b| a[0].1 == b[0].1) {
                text += &format!("  {}\n", styled(&resource[0][0].1, Style::Plain));
                text.extend(resource.iter().map(|same| same[0].2.as_str()));
            }
            sections.push(text);
        }
    }
    sections.join("\n")
}
