//! Why a part of the output changed: of all that it was made from, what differs between the sides.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use bstr::ByteSlice;
use chart::groups::DEPLOY_YAML;
use chart::sources::{Change, Lines, Storage};
use chart::{Resolved, Sources};
use similar::DiffOp;
use template::source_map::Source;
use values::{FileId, Node, Span, Step, Text, ValuePath};

use super::differences::{Difference, PATH, Spot, bytes_of, differences, hunks};
use super::fields::is_same;
use super::masking::Mask;
use super::rendering::Rendering;
use super::{Cause, Place, Request, Subject};
use crate::{Diagnostic, Snapshot, show, winner};

/// Each costs a render. With more hunks than this, whole files are tried.
const MAX_TRIALS: usize = 24;

/// An edit, with the fields that change when it alone is undone.
type Trial = (Cause, HashSet<(Subject, String)>);
/// The part of a spot that is looked at.
type Extent<'e> = &'e dyn Fn(&Spot) -> Range<usize>;

pub struct Causes<'a> {
    old: Option<&'a Rendering>,
    new: Option<&'a Rendering>,
    request: &'a Request,
    mask: &'a Mask,
    /// None for a file that only one side has.
    hunks: RefCell<HashMap<FileId, Option<Rc<[DiffOp]>>>>,
    trials: OnceCell<Vec<Trial>>,
}

impl<'a> Causes<'a> {
    pub fn new(
        old: Option<&'a Rendering>,
        new: Option<&'a Rendering>,
        request: &'a Request,
        mask: &'a Mask,
    ) -> Causes<'a> {
        Causes { old, new, request, mask, hunks: RefCell::default(), trials: OnceCell::new() }
    }

    pub fn of(&self, difference: &Difference) -> Vec<Cause> {
        let spots: Vec<&Spot> = [&difference.new, &difference.old].into_iter().flatten().collect();
        if self.old.is_none() || self.new.is_none() {
            return vec![self.at(spots[0].side, definition(spots[0].side))];
        }
        if difference.field == PATH {
            return Vec::from_iter(self.of_key(spots[0].side, &ValuePath::of_keys(["bus_addr"])));
        }
        // Whatever lets the first line of a new block appear is why the rest does.
        let first_line = |spot: &Spot| {
            let rest = &spot.text()[spot.range.clone()];
            spot.range.start..spot.range.start + rest.find_byte(b'\n').unwrap_or(rest.len())
        };
        let extents: [Extent; 2] = [&first_line, &|spot| spot.range.clone()];
        let traced = extents[usize::from(spots.len() == 2)..]
            .iter()
            .map(|extent| self.traced(&spots, *extent));
        let tried = || {
            let field = (difference.subject.clone(), difference.field.clone());
            let trials = self.trials.get_or_init(|| self.undo_each_edit());
            trials
                .iter()
                .filter(|(_, undone)| undone.contains(&field))
                .map(|(edit, _)| edit.clone())
                .collect()
        };
        let writer = || {
            let blame = spots[0].map().blame(spots[0].text(), first_line(spots[0]));
            Vec::from_iter(blame.map(|blame| self.at(spots[0].side, blame.writer)))
        };
        let mut attempts =
            traced.chain(std::iter::once_with(tried)).chain(std::iter::once_with(writer));
        show::distinct(attempts.find(|causes: &Vec<Cause>| !causes.is_empty()).unwrap_or_default())
    }

    fn traced(&self, spots: &[&Spot], extent: Extent) -> Vec<Cause> {
        let mut causes = Vec::new();
        // A map that opens a `with` differs whenever anything in it does, so it counts last.
        for round in [Round::Values, Round::Conditions, Round::InsideConditions] {
            if !causes.is_empty() {
                break;
            }
            for spot in spots {
                let map = spot.map();
                let sources = map.touching(extent(spot)).flat_map(|segment| match round {
                    Round::Values => map.values(segment).collect::<Vec<_>>(),
                    _ => map.conditions(segment).collect(),
                });
                for source in show::distinct(sources) {
                    causes.extend(self.of_source(spot.side, source, round));
                }
            }
        }
        let mut keys = HashSet::new();
        causes.retain(|cause| keys.insert(cause.key.clone()));

        let mut lines = spots.iter().map(|spot| self.changed_lines(spot, extent(spot)));
        let mut lines = lines.find(|lines| !lines.is_empty()).unwrap_or_default();
        // A string that `tpl` renders is both a value and a template.
        let file =
            |cause: &Cause| cause.place.as_ref().or(cause.was.as_ref()).map(|it| it.file.clone());
        lines.retain(|line| causes.iter().all(|value| file(value) != file(line)));
        [causes, lines].concat()
    }

    fn resolved(&self) -> Option<[&'a Resolved; 2]> {
        let [old, new] = [self.old?, self.new?].map(|side| side.resolved.as_deref().ok());
        Some([old?, new?])
    }

    fn of_source(&self, side: &Rendering, source: &Source, round: Round) -> Vec<Cause> {
        let Some(resolved) = self.resolved() else { return Vec::new() };
        let [old, new] = resolved.map(|it| it.values.at(&source.key));
        let is_filled = |node: &Node| node.children().next().is_some();
        let is_shallow = source.is_name_only || round == Round::Conditions;
        let mut keys = Vec::new();
        match old.zip(new) {
            Some(_) if source.is_name_only => {}
            Some((old, new)) if is_shallow && is_filled(old) && is_filled(new) => {}
            _ => differing_keys(source.key.clone(), old, new, &mut keys),
        }
        keys.iter().filter_map(|key| self.of_key(side, key)).collect()
    }

    fn of_key(&self, side: &Rendering, key: &ValuePath) -> Option<Cause> {
        let (resolved, sides) = (self.resolved()?, [self.old?, self.new?]);
        let [was, place] =
            [0, 1].map(|it| place_of(sides[it].sources(), winner(resolved[it], key)?));
        let name = Some(key.to_string());
        // In a list that grew or shrank, an index stands for another item on the other side.
        let may_have_moved = |depth: usize| {
            let [old, new] = resolved.map(|it| Some(it.values.at(&key[..depth])?.as_list()?.len()));
            matches!(key[depth], Step::Index(_)) && old != new
        };
        if (0..key.len()).any(may_have_moved) {
            return Some(match self.is_new(side) {
                true => Cause { key: name, place: Some(place?), ..Cause::default() },
                false => Cause { key: name, was: Some(was?), ..Cause::default() },
            });
        }
        let values = resolved.map(|it| match it.values.at(key) {
            None => "not set".into(),
            Some(_) if self.mask.holds(key) => Diagnostic::HIDDEN.into(),
            Some(node) => show::brief(node),
        });
        let was = was.filter(|was| place.as_ref().is_none_or(|place| place.file != was.file));
        Some(Cause { key: name, values: Some(values), place, was })
    }

    fn is_new(&self, side: &Rendering) -> bool {
        self.new.is_some_and(|new| std::ptr::eq(new, side))
    }

    fn at(&self, side: &Rendering, span: Span) -> Cause {
        match (place_of(side.sources(), span), self.is_new(side)) {
            (place, true) => Cause { place, ..Cause::default() },
            (was, false) => Cause { was, ..Cause::default() },
        }
    }

    /// The first edited line of each file that wrote the range, or let it appear.
    fn changed_lines(&self, spot: &Spot, range: Range<usize>) -> Vec<Cause> {
        let mut edited = BTreeSet::new();
        for segment in spot.map().touching(range.clone()) {
            let shared = segment.range.start.max(range.start)..segment.range.end.min(range.end);
            let is_blank =
                spot.text().get(shared.clone()).is_none_or(|text| text.trim().is_empty());
            let writer = (!is_blank || !segment.is_copy).then(|| segment.writer_of(shared));
            let outer =
                segment.carriers.iter().chain(&segment.trail.calls).chain(&segment.trail.blocks);
            let spans = writer.into_iter().chain(outer.copied());
            edited.extend(spans.filter_map(|span| self.first_edit(spot.side, span)));
        }
        let mut edited = Vec::from_iter(edited);
        edited.dedup_by_key(|span| span.file);
        edited.into_iter().map(|span| self.at(spot.side, span)).collect()
    }

    fn first_edit(&self, side: &Rendering, span: Span) -> Option<Span> {
        let file = side.sources().file(span.file)?;
        let [old, new] = [self.old?, self.new?].map(|side| side.sources());
        let compare = || {
            let twin = |sources: &Sources| match file.storage {
                Storage::Disk => sources.read(&file.path).ok(),
                _ => {
                    file.path.ancestors().find(|it| sources.is_file(it)).and(sources.file(file.id))
                }
            };
            Some(hunks(twin(old)?.text(), twin(new)?.text()).into())
        };
        let Some(hunks) = self.hunks.borrow_mut().entry(span.file).or_insert_with(compare).clone()
        else {
            return Some(span);
        };
        let edited =
            hunks.iter().map(|it| if self.is_new(side) { it.new_range() } else { it.old_range() });
        let mut edited = edited.map(|numbers| bytes_of(file.lines(), numbers));
        let first = edited.find(|it| {
            !it.is_empty() && it.start < span.end as usize && it.end > span.start as usize
        })?;
        Some(Span::new(file.id, first.start.max(span.start as usize)..span.end as usize))
    }

    /// For what a trace does not follow, such as the text under a checksum or a field of `Chart.yaml`.
    fn undo_each_edit(&self) -> Vec<Trial> {
        let (Some(old), Some(new), Some(resolved)) = (self.old, self.new, self.resolved()) else {
            return Vec::new();
        };
        let is_read = |path: &&std::path::PathBuf| {
            resolved.iter().any(|it| {
                it.charts().iter().any(|(_, chart)| path.starts_with(&chart.path))
                    || it.target.environment.config_file.as_ref() == Some(path)
                    || it.target.environment.release.iter().any(|it| it.files.contains(path))
                    || it.layers.iter().any(|layer| {
                        new.sources().file(layer.file()).is_some_and(|file| file.path == **path)
                    })
            })
        };
        let files: Vec<_> = self.request.changed_files.iter().filter(is_read).collect();
        let undone =
            |by_hunk| Vec::from_iter(files.iter().flat_map(|path| undone(old, new, path, by_hunk)));
        let edits = [true, false].into_iter().map(undone).find(|edits| edits.len() <= MAX_TRIALS);
        let try_it = |(place, change): (Place, Change)| {
            let config = new.target.environment.config_file.as_ref();
            let defines_targets = matches!(&change, Change::Edited(path, _) if config == Some(path) || new.target.environment.release.is_some() || path.ends_with(DEPLOY_YAML));
            let snapshot =
                Snapshot { sources: new.sources().updated([change]), ..new.snapshot.clone() };
            let address = new.target.instance().map(|instance| instance.address());
            let manifest = new.target.chart.join("Chart.yaml");
            let named = || {
                crate::target_named(
                    &snapshot,
                    &manifest,
                    &new.target.environment.name,
                    Some(&new.target.label),
                    address.as_deref(),
                )
                .ok()
            };
            let target = defines_targets.then(named).flatten();
            let trial = Rendering::exact(&snapshot, target.as_ref().unwrap_or(&new.target));
            let fields = differences(Some(&trial), Some(new), self.request).into_iter();
            (
                Cause { place: Some(place), ..Cause::default() },
                fields.map(|it| (it.subject, it.field)).collect(),
            )
        };
        edits.unwrap_or_default().into_iter().map(try_it).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    Values,
    Conditions,
    InsideConditions,
}

fn place_of(sources: &Sources, span: Span) -> Option<Place> {
    sources.locate(span).map(|(file, line)| Place { file, line })
}

/// What makes a target exist.
fn definition(side: &Rendering) -> Span {
    let layer = side.target.environment.files.last().filter(|_| side.target.environment.is_guess);
    let file = side.sources().read(&layer.cloned().unwrap_or(side.target.chart.join("Chart.yaml")));
    let entry = side.target.instance().map(|instance| instance.entry.span);
    let declaration = side.target.environment.declaration().map(|it| it.place);
    entry.or(declaration).or(file.ok().map(|file| Span::start_of(file.id))).unwrap_or(Span::NONE)
}

/// The deepest keys at or below `key` that tell two values apart.
fn differing_keys(
    key: ValuePath,
    old: Option<&Node>,
    new: Option<&Node>,
    found: &mut Vec<ValuePath>,
) {
    match (old, new) {
        (None, None) => {}
        (Some(old), Some(new)) if is_same(old, new) => {}
        (Some(old), Some(new)) if old.is_map() && new.is_map() => {
            for step in BTreeSet::from_iter(old.children().chain(new.children()).map(|it| it.0)) {
                let (old, new) = (old.child(&step), new.child(&step));
                values::deeper(|| differing_keys(key.child(step), old, new, found));
            }
        }
        _ => found.push(key),
    }
}

/// The new file with one hunk, or all of them, as on the old side.
fn undone(old: &Rendering, new: &Rendering, path: &Path, by_hunk: bool) -> Vec<(Place, Change)> {
    let [before, after] =
        [old, new].map(|side| side.sources().read(path).map_or(Text::EMPTY, |it| it.bytes.clone()));
    let edit = |line: usize, text: Text| {
        (
            Place { file: new.sources().display(path), line: line + 1 },
            Change::Edited(path.into(), text),
        )
    };
    let hunks = hunks(&before, &after);
    if !by_hunk || before.contains(&0) {
        return Vec::from_iter(hunks.first().map(|first| edit(first.new_range().start, before)));
    }
    let lines = [&before, &after].map(|text| Lines::new(text.clone()));
    let undo = |hunk: DiffOp| {
        let (from, to) =
            (bytes_of(&lines[0], hunk.old_range()), bytes_of(&lines[1], hunk.new_range()));
        edit(
            hunk.new_range().start,
            [&after[..to.start], &before[from], &after[to.end..]].concat().into(),
        )
    };
    hunks.into_iter().map(undo).collect()
}
