//! Whole texts for an editor's read-only buffer, and the ways between them and their sources.

use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use chart::Target;
use chart::sources::Lines;
use chart::workspace::is_chart;
use values::{Problem, Result, Span};

use crate::blame::{self, OutputRanges};
use crate::effective_values::values_lines;
use crate::preview::target_for;
use crate::usage::role;
use crate::{LastGood, Preview, Snapshot, hover, preview, show, winner};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PageKind {
    Preview,
    Values,
}

#[derive(Default)]
pub struct Page {
    pub target: Option<Target>,
    /// A file name that tells the text's language.
    pub name: String,
    pub text: Vec<u8>,
    /// The path of each output, and where it lies in the text.
    outputs: Vec<(String, Range<usize>)>,
    pub error: Option<Problem>,
    pub notes: Vec<Problem>,
}

/// Which page is meant.
pub struct Address {
    snapshot: Snapshot,
    source: PathBuf,
    kind: PageKind,
    environment: Option<String>,
}

pub struct PageSource {
    pub markdown: String,
    /// What wrote the place.
    pub source: Option<Span>,
    /// The calls that led there, innermost first.
    pub via: Vec<Span>,
    /// Where a jump lands.
    pub definition: Vec<Span>,
}

impl Page {
    /// A lone output stands as it is, and several get a heading each.
    pub fn of_preview(preview: Preview) -> Page {
        let Preview { target, outputs, error, mut notes } = preview;
        let name = match (&outputs[..], &target) {
            ([only], _) => only.path.clone(),
            (_, Some(target)) => format!("{}.yaml", target.label),
            _ => "preview.yaml".into(),
        };
        let shown = target.as_ref().map(Target::name).unwrap_or_default();
        let (mut text, mut places) = (Vec::new(), Vec::new());
        for output in &outputs {
            if outputs.len() > 1 {
                let gap = if text.last().is_some_and(|last| *last != b'\n') { "\n" } else { "" };
                text.extend(format!("{gap}---\n# {}\n", output.path).bytes());
            }
            places.push((output.path.clone(), text.len()..text.len() + output.text.len()));
            text.extend_from_slice(&output.text);
        }
        if error.is_none() && text.trim().is_empty() {
            notes.push(format!("this renders to nothing in {shown}").into());
        }
        Page { target, name: file_name(&name), text, outputs: places, error, notes }
    }

    pub fn lines(&self) -> Lines {
        Lines::new(self.text.as_slice().into())
    }

    /// The line at which each output starts, and that output's path.
    pub fn first_lines(&self) -> Vec<(usize, String)> {
        let lines = self.lines();
        self.outputs.iter().map(|(path, at)| (lines.number_of(at.start), path.clone())).collect()
    }
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).into()
}

impl Address {
    /// `environment` stands in for the selected one.
    pub fn new(
        snapshot: &Snapshot,
        source: &Path,
        kind: PageKind,
        environment: Option<String>,
    ) -> Address {
        let mut address = Address {
            snapshot: snapshot.clone(),
            source: source.into(),
            kind,
            environment: environment.clone(),
        };
        if environment.is_some() {
            // A layer is only ever shown in an environment that uses it, so its chart takes its place.
            if !role(&snapshot.sources, source).is_template()
                && let Ok(target) = target_for(snapshot, source)
                && is_chart(&snapshot.sources, &target.chart)
                && target.environment.label().is_none()
            {
                address.source = target.chart.join("Chart.yaml");
                address.snapshot.settings.instance = target.instance().map(|it| it.address());
            }
            address.snapshot.settings.environment = environment;
        }
        address
    }

    pub fn page(&self, last_good: &LastGood) -> Page {
        let mut page = self.as_found(last_good);
        if let Some((wanted, target)) = self.environment.as_ref().zip(page.target.as_ref())
            && *wanted != target.environment.name
        {
            page.notes.push(format!("{} has no environment `{wanted}`", target.label).into());
        }
        page
    }

    fn as_found(&self, last_good: &LastGood) -> Page {
        match self.kind {
            PageKind::Preview => {
                Page::of_preview(preview(&self.snapshot, last_good, &self.source, None))
            }
            PageKind::Values => {
                let target = target_for(&self.snapshot, &self.source);
                let text = target.clone().and_then(|target| self.values_text(&target));
                let label = target.as_ref().map_or("effective", |target| &target.label);
                Page {
                    name: file_name(&format!("{label}.values.yaml")),
                    error: text.as_ref().err().cloned(),
                    text: text.unwrap_or_default().into(),
                    notes: target
                        .iter()
                        .flat_map(|it| self.snapshot.resolve(it))
                        .flat_map(|it| it.doubts())
                        .collect(),
                    target: target.ok(),
                    ..Page::default()
                }
            }
        }
    }

    fn values_text(&self, target: &Target) -> Result<String> {
        let lines = values_lines(&*self.snapshot.resolve(target)?, true)?;
        let line = |line: crate::ValuesLine| match line.origin {
            Some(origin) => {
                let place = show::short_place(&self.snapshot.sources, origin);
                format!("{}  # {}\n", line.text, place.replace(char::is_control, " "))
            }
            None => line.text + "\n",
        };
        Ok(lines.into_iter().map(line).collect())
    }

    /// The causes of the place that `offset` picks from the page's lines.
    pub fn source(
        &self,
        last_good: &LastGood,
        offset: impl FnOnce(&Lines) -> usize,
    ) -> Option<PageSource> {
        let (snapshot, page) = (&self.snapshot, self.page(last_good));
        let lines = page.lines();
        let offset = offset(&lines);
        if self.kind == PageKind::Values {
            let resolved = snapshot.resolve(page.target.as_ref()?).ok()?;
            let all = values_lines(&resolved, true).ok()?;
            let key = all.get(lines.number_of(offset))?.key.as_ref()?;
            let source = winner(&resolved, key);
            let markdown = hover::of_value(snapshot, &self.source, &resolved, key)?;
            return Some(PageSource {
                markdown,
                source,
                via: Vec::new(),
                definition: Vec::from_iter(source),
            });
        }
        let (path, place) = page.outputs.iter().find(|(_, place)| place.contains(&offset))?;
        let blame = blame::blame(snapshot, &self.source, Some(path), |_| offset - place.start)?;
        Some(PageSource {
            markdown: hover::of_output(snapshot, &blame),
            source: Some(blame.writer),
            definition: blame.destinations(),
            via: blame.via,
        })
    }

    /// The parts of `page` that come from a place in a template or a layer, each with whether a key
    /// there only lets it appear.
    pub fn ranges(&self, page: &Page, path: &Path, offset: usize) -> Vec<(Range<usize>, bool)> {
        let found = page
            .target
            .clone()
            .and_then(|target| blame::output_ranges_in(&self.snapshot, target, path, offset));
        // A page that shows an older text has no map.
        let Some(OutputRanges { traced, ranges, .. }) =
            found.filter(|it| it.traced.rendered.is_whole)
        else {
            return Vec::new();
        };
        let on_page = |found: blame::OutputRange| {
            let path = &traced.rendered.outputs[found.output].path;
            let start = page.outputs.iter().find(|(shown, _)| shown == path)?.1.start;
            Some((start + found.range.start..start + found.range.end, found.is_condition))
        };
        ranges.into_iter().filter_map(on_page).collect()
    }
}
