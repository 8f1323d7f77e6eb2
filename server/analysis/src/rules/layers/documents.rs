//! Parts of a values file that its reader drops without a word.

use std::collections::HashMap;

use bstr::ByteSlice;
use chart::{File, LayerKind};
use values::formats::yaml::Reading;
use values::{Dialect, Problem, Route, Span, Step};

use super::own::{self, OwnLayer};
use crate::layout::Layout;
use crate::rules::{Check, Family, Finding, Rule, Severity};
use crate::symbol::LENIENT;

pub const CHECK: Check = Check { rules: &[&DUPLICATE, &BEFORE_MERGE, &IGNORED], run };

pub const DUPLICATE: Rule = Rule {
    name: "duplicate-key",
    severity: Severity::Warning,
    summary: "Of two equal keys in one map the later wins whole, even if both hold maps.",
    example: "-- app/values.yaml\n$0image:\n  name: web\nimage:\n  tag: stable",
    near_miss: ["web\nimage:", "web"],
};

pub const BEFORE_MERGE: Rule = Rule {
    name: "key-before-merge",
    severity: Severity::Warning,
    summary: "Helm applies `<<` where it stands, so the merged keys replace those written above it.",
    example: "-- app/values.yaml\nbase: &base {port: 80}\nweb:\n  $0port: 443\n  <<: *base",
    near_miss: ["port: 443\n  <<: *base", "<<: *base\n  port: 443"],
};

pub const IGNORED: Rule = Rule {
    name: "ignored-document",
    severity: Severity::Warning,
    summary: "atdtool and Helm 3 read only the first document of a values file.",
    example: "-- values/default/global.yaml\nzone: eu\n$0---\nport: 80",
    near_miss: ["zone: eu\n---", "---\nzone: eu"],
};

fn run(family: &Family) -> Vec<Finding> {
    let is_a_file = |own: &OwnLayer| own.layer.kind != LayerKind::Set && !own.layer.is_embedded();
    let layers = own::layers_with_uses(family);
    let files = layers.iter().map(|uses| &uses[0]).filter(|own| is_a_file(own));
    let ignored = family.in_each(|member| {
        let layers = own::layers(family.sources, member);
        layers.into_iter().filter(is_a_file).filter_map(|own| ignored(family, &own)).collect()
    });
    files.flat_map(|own| lost_keys(&own.file)).chain(ignored).collect()
}

fn ignored(family: &Family, own: &OwnLayer) -> Option<Finding> {
    let target = &own.member.resolved.target;
    let reader =
        match own.layer.kind == LayerKind::ValuesFile || target.environment.groups.is_empty() {
            true => family.snapshot.options(target).helm,
            false => Dialect::ATDTOOL,
        };
    let span = second_document(&own.file).filter(|_| !reader.merges_documents)?;
    let message = format!("{} ignores everything after this `---`", reader.name);
    Some(IGNORED.found(Problem::at(span, message).help("make the file one document")))
}

/// The `---` that ends the first document, if anything but comments follows it.
fn second_document(file: &File) -> Option<Span> {
    let text = file.text();
    let is_content = |line: &[u8]| {
        !line.starts_with(b"---") && !matches!(line.trim_start().first(), None | Some(b'#' | b'%'))
    };
    let mut separators = text.find_iter("\n---").map(|newline| newline + 1);
    let start = separators.find(|start| {
        text[..*start].lines().any(|line| is_content(line) || line.trim_end() == b"---")
    })?;
    text[start..].lines().any(is_content).then(|| Span::new(file.id, start..start + 3))
}

fn lost_keys(file: &File) -> Vec<Finding> {
    // The parser tells whether any key is given twice, and the layout where each of them is.
    let strict = file.values(Reading { refuses_duplicates: true, ..LENIENT });
    let (Err(first_repeat), Ok(values)) = (strict, file.values(LENIENT)) else { return Vec::new() };
    let end = second_document(file).map_or(file.text().len(), |span| span.start as usize);
    let layout = Layout::of(&file.text()[..end]);
    let span_of = |entry: usize| Span::new(file.id, layout.0[entry].key.clone());
    let (mut found, mut latest) = (Vec::new(), HashMap::new());
    for (position, entry) in layout.0.iter().enumerate() {
        if entry.step == Step::key("<<") {
            for (above, _) in layout.children(entry.parent).take_while(|(at, _)| *at < position) {
                let key = layout.path(Some(above));
                let route = values.at(&key).map(|node| node.origin.route);
                if matches!(route, Some(Route::MergeKey(alias)) if alias as usize > entry.key.start)
                {
                    let problem =
                        Problem::at(span_of(above), format!("the `<<` below replaces `{key}`"))
                            .related(span_of(position), "this brings the same key")
                            .help("move the `<<` to the top of the map");
                    found.push(BEFORE_MERGE.found(problem));
                }
            }
        } else if let Some(earlier) = latest.insert((entry.parent, &entry.step), position) {
            let message = format!("`{}` is set again below", layout.path(Some(earlier)));
            let problem = Problem::at(span_of(earlier), message)
                .related(span_of(position), "this one replaces it whole")
                .help("join the two, or remove one");
            found.push(DUPLICATE.found(problem));
        }
    }
    // The layout does not look into `{...}`.
    if found.is_empty() && !file.text().contains_str("<<") {
        found.push(DUPLICATE.found(first_repeat));
    }
    found
}
