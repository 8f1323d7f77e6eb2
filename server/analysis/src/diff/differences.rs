//! Where two renders of a target differ: the fields of resources, and the lines of files.

use std::ops::Range;

use bstr::ByteSlice;
use chart::render::Output;
use chart::sources::Lines;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};
use template::source_map::SourceMap;
use values::{Content, Node, Origin, ValuePath};

use super::fields::{self, is_same};
use super::pairing::pairs;
use super::rendering::{Rendering, has_moved};
use super::{Request, Subject, as_yaml};
use crate::cluster;
use crate::manifests::Manifest;

/// The field of a file that was renamed.
pub const PATH: &str = "(path)";
/// A longer value gets lines of its own.
const SHORT_VALUE: usize = 50;

pub struct Difference<'r> {
    pub subject: Subject,
    pub field: String,
    pub old: Option<Spot<'r>>,
    pub new: Option<Spot<'r>>,
}

/// A part of one side's output.
pub struct Spot<'r> {
    pub side: &'r Rendering,
    pub output: usize,
    pub range: Range<usize>,
    pub node: Node,
    pub within: Within<'r>,
}

pub enum Within<'r> {
    Manifest(&'r Manifest, ValuePath),
    InstanceFile,
    CrdFile,
}

impl<'r> Spot<'r> {
    pub fn map(&self) -> &'r SourceMap {
        let traced =
            if let Within::CrdFile = self.within { self.side.crds() } else { self.side.traced() };
        traced.map(self.side.sources(), self.output)
    }

    pub fn text(&self) -> &'r [u8] {
        let rendered = if let Within::CrdFile = self.within {
            &self.side.crds().rendered
        } else {
            &self.side.rendered
        };
        &rendered.outputs[self.output].text
    }

    pub fn is_generated(&self) -> bool {
        if matches!(self.within, Within::CrdFile) || !self.side.rendered.may_vary(self.output) {
            return false;
        }
        let (rendered, manifests) = self.side.by_other_chance();
        match &self.within {
            Within::Manifest(manifest, path) => {
                let position =
                    self.side.manifests().iter().position(|it| std::ptr::eq(it, *manifest));
                let other = position.and_then(|position| manifests.get(position)?.node.at(path));
                manifest.node.at(path).zip(other).is_some_and(|(a, b)| !is_same(a, b))
            }
            _ => rendered
                .outputs
                .get(self.output)
                .is_some_and(|other| !other.text.contains_str(&self.text()[self.range.clone()])),
        }
    }
}

/// A side that lacks the target has nothing.
pub fn differences<'r>(
    old: Option<&'r Rendering>,
    new: Option<&'r Rendering>,
    request: &Request,
) -> Vec<Difference<'r>> {
    let failed: Vec<_> = [old, new].into_iter().flatten().map(Rendering::failed).collect();
    let is_wanted = |output: &Output| {
        request.framing.shows(&output.path)
            && request.only.is_none_or(|only| only == output.template)
            && !failed.iter().any(|failed| failed(output.template))
    };
    let resources = |side: &'r Rendering| {
        let is_shown = move |it: &&Manifest| {
            is_wanted(&side.rendered.outputs[it.output])
                && request.framing.keeps(&side.rendered.documents[it.document])
        };
        side.manifests().iter().filter(is_shown).map(move |manifest| (side, manifest))
    };
    let files = |side: &'r Rendering| {
        let outputs = match side.target.instance() {
            Some(_) => &side.rendered.outputs[..],
            None if request.framing.include_crds => &side.crds().rendered.outputs,
            None => &[],
        };
        outputs
            .iter()
            .enumerate()
            .filter(|(_, it)| is_wanted(it))
            .map(move |(at, it)| (side, at, it))
    };
    let [old_resources, new_resources] =
        [old, new].map(|it| Vec::from_iter(it.into_iter().flat_map(resources)));
    let [old_files, new_files] =
        [old, new].map(|it| Vec::from_iter(it.into_iter().flat_map(files)));
    let files = pairs(&old_files, &new_files, &[&|(_, _, output)| output.template]);
    let in_files = files.into_iter().flat_map(|(old, new)| in_file(old, new));
    in_resources(&old_resources, &new_resources).into_iter().chain(in_files).collect()
}

type Resource<'r> = (&'r Rendering, &'r Manifest);

fn in_resources<'r>(old: &[Resource<'r>], new: &[Resource<'r>]) -> Vec<Difference<'r>> {
    // The release's own namespace counts as none, since it may differ between environments.
    let namespace = |(side, manifest): Resource<'r>| {
        Some(manifest.text(&["metadata", "namespace"]))
            .filter(|it| *it != side.namespace())
            .unwrap_or_default()
    };
    let identity =
        |it: Resource<'r>| ("", it.1.kind(), namespace(it), it.1.text(&["metadata", "name"]));
    let in_group = |it: Resource<'r>| {
        let (_, kind, namespace, name) = identity(it);
        (kube::group_of(it.1.api_version()), kind, namespace, name)
    };
    let mut found = Vec::new();
    for (old, new) in pairs(old, new, &[&in_group, &identity]) {
        if old.zip(new).is_some_and(|((_, old), (_, new))| is_same(&old.node, &new.node)) {
            continue;
        }
        let shown @ (side, manifest) = new.or(old).expect("a pair has a side");
        let (_, kind, namespace, name) = identity(shown);
        let subject =
            Subject::Resource { kind: kind.into(), namespace: namespace.into(), name: name.into() };
        let schemas = old
            .and(new)
            .map(|_| cluster::schemas(&side.snapshot, &side.target, &[manifest.api_version()]));
        let schema = schemas.as_ref().and_then(|it| it.of(manifest.api_version(), kind));
        let spot = |resource: Option<Resource<'r>>, field: Option<(ValuePath, Node)>| {
            let ((side, manifest), (path, node)) = resource.zip(field)?;
            let range = manifest.range_of(manifest.node.at(&path)?);
            Some(Spot {
                side,
                output: manifest.output,
                range,
                node,
                within: Within::Manifest(manifest, path),
            })
        };
        for field in fields::differing(schema, old.map(|it| &it.1.node), new.map(|it| &it.1.node)) {
            let (old, new) = (spot(old, field.old), spot(new, field.new));
            found.push(Difference { subject: subject.clone(), field: field.name, old, new });
        }
    }
    found
}

type File<'r> = (&'r Rendering, usize, &'r Output);

fn in_file<'r>(old: Option<File<'r>>, new: Option<File<'r>>) -> Vec<Difference<'r>> {
    let (_, _, shown) = new.or(old).expect("a pair has a side");
    let subject = Subject::File { path: shown.path.clone(), template: shown.template };
    let spot = |(side, output, file): File<'r>, range: Range<usize>| Spot {
        node: Node::new(Content::Str(file.text[range.clone()].into()), Origin::NONE),
        within: if side.target.instance().is_some() {
            Within::InstanceFile
        } else {
            Within::CrdFile
        },
        side,
        output,
        range,
    };
    let (Some(old), Some(new)) = (old, new) else {
        let [old, new] = [old, new].map(|file| file.map(|file| spot(file, 0..file.2.text.len())));
        return vec![Difference { subject, field: String::new(), old, new }];
    };
    let lines = [old, new].map(|(.., file)| Lines::new(file.text.clone()));
    let of_hunk = |[before, after]: [Range<usize>; 2]| {
        let field = format!("line {}", after.start + 1);
        let [old, new] =
            [(old, &lines[0], before), (new, &lines[1], after)].map(|(file, lines, numbers)| {
                (!numbers.is_empty()).then(|| spot(file, bytes_of(lines, numbers)))
            });
        Difference { subject: subject.clone(), field, old, new }
    };
    let hunks = hunks(&old.2.text, &new.2.text).into_iter();
    let renamed = (has_moved(old.0, new.0) && old.2.path != new.2.path).then(|| {
        let path = |file: File<'r>| Spot {
            node: Node::new(Content::Str(file.2.path.as_str().into()), Origin::NONE),
            ..spot(file, 0..0)
        };
        Difference {
            subject: subject.clone(),
            field: PATH.into(),
            old: Some(path(old)),
            new: Some(path(new)),
        }
    });
    renamed
        .into_iter()
        .chain(hunks.flat_map(|hunk| by_setting(hunk, &lines)).map(of_hunk))
        .collect()
}

/// Lines that set the same thing on both sides stand alone, since each has its own cause.
fn by_setting(hunk: DiffOp, lines: &[Lines; 2]) -> Vec<[Range<usize>; 2]> {
    let setting = |side: usize, number| {
        let line = lines[side].text(number);
        line.find_byteset(":=").map(|end| &line[..end])
    };
    let (mut old, mut new, mut parts) = (hunk.old_range(), hunk.new_range(), Vec::new());
    while !old.is_empty()
        && !new.is_empty()
        && setting(0, old.start).is_some_and(|it| Some(it) == setting(1, new.start))
    {
        parts.push([old.start..old.start + 1, new.start..new.start + 1]);
        (old.start, new.start) = (old.start + 1, new.start + 1);
    }
    parts.extend((!old.is_empty() || !new.is_empty()).then_some([old, new]));
    parts
}

/// The runs of lines that differ.
pub fn hunks(old: &[u8], new: &[u8]) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines_with_terminator()));
    let mut all = capture_diff_slices(Algorithm::Myers, &old, &new);
    all.retain(|hunk| hunk.tag() != DiffTag::Equal);
    all
}

/// With their line ends.
pub fn bytes_of(lines: &Lines, numbers: Range<usize>) -> Range<usize> {
    lines.range(numbers.start).start..lines.range(numbers.end).start
}

/// What is compared is the true text, so a changed secret shows as a changed line.
pub fn lines(difference: &Difference, shown: &[Option<Node>; 2]) -> Vec<String> {
    let is_file = matches!(difference.subject, Subject::File { .. });
    let text = |node: &Node| match node.as_text().filter(|text| is_file || text.contains(&b'\n')) {
        Some(text) => text.to_string(),
        None => as_yaml(node),
    };
    let is_short = |node: &Node| {
        let text = text(node);
        node.children().next().is_none() && text.lines().count() == 1 && text.len() <= SHORT_VALUE
    };
    if !is_file && shown.iter().flatten().all(is_short) {
        return Vec::new();
    }
    let real = [&difference.old, &difference.new]
        .map(|it| it.as_ref().map(|it| text(&it.node)).unwrap_or_default());
    let shown = shown.each_ref().map(|node| node.as_ref().map(text).unwrap_or_default());
    let is_aligned = real.iter().zip(&shown).all(|(a, b)| a.lines().count() == b.lines().count());
    let [old, new] = if is_aligned { &real } else { &shown };
    let shown = shown.each_ref().map(|text| Vec::from_iter(text.lines()));
    let of_hunk = |hunk: DiffOp| {
        let removed = shown[0][hunk.old_range()].iter().map(|line| format!("- {line}"));
        removed.chain(shown[1][hunk.new_range()].iter().map(|line| format!("+ {line}")))
    };
    hunks(old.as_bytes(), new.as_bytes()).into_iter().flat_map(of_hunk).collect()
}
