//! Completion in a template. A placeholder at the cursor turns half-typed text into a tree to ask.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use chart::{File, Resolved};
use template::Template;
use values::{Span, Step, Text, ValuePath};

use super::{Completion, CompletionKind as Kind};
use crate::documentation::OBJECTS;
use crate::edit::index_call;
use crate::flow::{Probe, Program, Shape, fits, flow, follow};
use crate::mend::mended;
use crate::outline::{Outline, Token};
use crate::rename::is_field_name;
use crate::usage::Use;
use crate::{Snapshot, hover, show};

/// A block's keyword, and what follows it in the opening action.
const BLOCKS: [(&str, &str); 4] = [
    ("if", "${1:condition}"),
    ("with", "${1:value}"),
    ("range", "${1:list}"),
    ("define", "\"${1:name}\""),
];
const KEYWORDS: [&str; 6] = ["else", "else if", "end", "template", "break", "continue"];

/// The action that the cursor is in, as far as it is typed.
pub struct Typed {
    /// Behind the opening braces.
    pub start: usize,
    /// Where the string that the cursor is in starts, behind its quote.
    pub string: Option<usize>,
    open_parentheses: usize,
}

impl Typed {
    /// Gives `None` in text and in comments.
    pub fn at(text: &[u8], offset: usize) -> Option<Typed> {
        let start = text[..offset].rfind("{{")? + 2;
        let mut typed = Typed { start, string: None, open_parentheses: 0 };
        for at in start..offset {
            match (typed.string.map(|string| text[string - 1]), text[at]) {
                (Some(quote), byte)
                    if byte == quote && (quote == b'`' || text[at - 1] != b'\\') =>
                {
                    typed.string = None
                }
                (Some(_), _) => {}
                (None, b'"' | b'`') => typed.string = Some(at + 1),
                (None, b'(') => typed.open_parentheses += 1,
                (None, b')') => typed.open_parentheses = typed.open_parentheses.saturating_sub(1),
                (None, _) if text[at..].starts_with(b"}}") || text[at..].starts_with(b"/*") => {
                    return None;
                }
                _ => {}
            }
        }
        Some(typed)
    }

    /// The file's template with the action ended at the cursor, after `placeholder`.
    pub fn completed(&self, file: &File, offset: usize, placeholder: &str) -> Template {
        let text = file.text();
        let rest = &text[offset..];
        let line_end = rest.find_byte(b'\n').unwrap_or(rest.len());
        let closing =
            rest.find("}}").filter(|closing| rest.find("{{").is_none_or(|next| *closing < next));
        let quote = self.string.map_or(&b""[..], |string| &text[string - 1..string]);
        let ending =
            [placeholder.as_bytes(), quote, &b")".repeat(self.open_parentheses), b" }}"].concat();
        Template::parse(
            file.id,
            [&text[..offset], &ending, &rest[closing.map_or(line_end, |closing| closing + 2)..]]
                .concat()
                .into(),
        )
    }
}

pub fn completions(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    offset: usize,
) -> Vec<Completion> {
    let text = file.text();
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii();
    let word = offset - text[..offset].iter().rev().take_while(is_word).count()
        ..offset + text[offset..].iter().take_while(is_word).count();
    let Some(typed) = Typed::at(text, offset) else {
        let line = &text
            [file.lines().range(file.lines().number_of(offset)).start.min(word.start)..word.start];
        let in_comment = text[..offset].rfind("/*") > text[..offset].rfind("*/");
        return if line.trim().is_empty() && !in_comment {
            snippets("{{- ", &word).collect()
        } else {
            Vec::new()
        };
    };
    // A key may hold dashes, with which the text does not parse.
    let dashed = offset
        - text[..offset].iter().rev().take_while(|byte| is_word(byte) || **byte == b'-').count();
    let is_field = typed.string.is_none() && text[..dashed].ends_with(b".");
    let (word, offset) = if is_field { (dashed..word.end, dashed) } else { (word, offset) };
    let probe = Probe { template: Arc::new(typed.completed(file, offset, "x")), offset };
    let outline = Outline::of(&probe.template);
    let snapshot = &mended(snapshot, path).0;
    let setting = || {
        let chosen = snapshot.uses(path).ok()?.into_iter().next()?;
        let all: Vec<_> = snapshot
            .targets(&chosen, path)
            .ok()?
            .iter()
            .filter_map(|target| snapshot.resolve(target).ok())
            .collect();
        let has_file = |resolved: &Arc<Resolved>| {
            !resolved.mounts_of(file.id).is_empty()
                || Program::new(&snapshot.sources, resolved, None)
                    .files
                    .iter()
                    .any(|known| known.template.file == file.id)
        };
        Some(Place { snapshot, resolved: all.into_iter().find(has_file)?, chosen, probe: &probe })
    };

    match (typed.string, text[..word.start].last()) {
        (Some(start), _) => {
            let rest = text[offset..]
                .iter()
                .position(|byte| b"\"`\r\n".contains(byte))
                .filter(|length| b"\"`".contains(&text[offset + length]));
            let range = start..offset + rest.unwrap_or(0);
            setting()
                .map(|place| place.in_string(outline.token_at(offset), &range))
                .unwrap_or_default()
        }
        (None, Some(b'.')) => {
            let fields =
                setting().map_or_else(|| objects("", &word).collect(), |place| place.fields(&word));
            fields
                .into_iter()
                .filter_map(|field| through_index(field, text, &outline, offset))
                .collect()
        }
        (None, Some(b'$')) => {
            let visible =
                outline.variables.iter().rev().filter(|variable| variable.scope.touches(offset));
            let range = word.start - 1..word.end;
            let line =
                |at: u32| format!("declared on line {}", file.lines().number_of(at as usize) + 1);
            let declared = visible.map(|variable| {
                Completion::new(Kind::Variable, &variable.name, &range)
                    .detailed(line(variable.places[0].start))
            });
            declared
                .chain([Completion::new(Kind::Variable, "$", &range)
                    .detailed("the dot that this file or define started with")])
                .collect()
        }
        _ => {
            let function = |function: &'static template::function::Function| Completion {
                documentation: hover::of_function(function),
                ..Completion::new(Kind::Function, function.name, &word)
                    .detailed(function.signature())
            };
            let mut found = Vec::new();
            if text[typed.start..word.start].iter().all(|byte| b"- \t".contains(byte)) {
                // A snippet brings its own closing braces.
                let after = &text[word.end..];
                let closing = after
                    .find("}}")
                    .filter(|length| after[..*length].iter().all(|byte| b"- ".contains(byte)))
                    .map(|length| length + 2);
                let is_alone = closing.is_some()
                    || after.lines().next().is_none_or(|line| line.trim().is_empty());
                found.extend(
                    snippets("", &(word.start..word.end + closing.unwrap_or(0)))
                        .filter(|_| is_alone),
                );
                found.extend(
                    BLOCKS
                        .iter()
                        .map(|block| block.0)
                        .chain(KEYWORDS)
                        .map(|keyword| Completion::new(Kind::Value, keyword, &word)),
                );
            }
            found.into_iter().chain(template::functions::all().map(function)).collect()
        }
    }
}

fn snippets(opening: &'static str, range: &Range<usize>) -> impl Iterator<Item = Completion> {
    BLOCKS.into_iter().map(move |(keyword, rest)| Completion {
        text: format!("{opening}{keyword} {rest} }}}}\n$0\n{{{{- end }}}}"),
        filter: Some(keyword.into()),
        ..Completion::new(Kind::Snippet, format!("{keyword} … end"), range)
    })
}

/// The members of the built-in object `parent`, or of the context.
fn objects<'a>(parent: &'a str, range: &'a Range<usize>) -> impl Iterator<Item = Completion> + 'a {
    OBJECTS.iter().filter_map(move |(path, summary)| {
        let (above, name) = path.rsplit_once('.').unwrap_or(("", path));
        (above == parent).then(|| Completion::new(Kind::Object, name, range).detailed(*summary))
    })
}

/// A key that cannot follow a dot turns the whole operand into a call of `index`.
fn through_index(
    field: Completion,
    text: &[u8],
    outline: &Outline,
    offset: usize,
) -> Option<Completion> {
    if is_field_name(&field.label) {
        return Some(field);
    }
    let Some(Token::Read(read)) = outline.token_at(offset) else { return None };
    let start = read.expression.start as usize;
    let holder = text[start..read.span.start as usize]
        .to_str()
        .ok()
        .filter(|holder| !holder.contains('\n'))?;
    Some(Completion {
        text: index_call(
            if text[field.range.end..].starts_with(b".") { &[] } else { &text[..start] },
            holder,
            [field.label.as_str()],
        ),
        filter: Some(format!("{holder}.{}", field.label)),
        range: start..field.range.end,
        ..field
    })
}

struct Place<'a> {
    snapshot: &'a Snapshot,
    chosen: Use,
    resolved: Arc<Resolved>,
    probe: &'a Probe,
}

impl Place<'_> {
    fn fields(&self, range: &Range<usize>) -> Vec<Completion> {
        let shapes = follow(self.snapshot, &self.resolved, self.probe).probed;
        let of_shape = |shape: &Shape| match shape {
            Shape::Context(_) => objects("", range).collect(),
            Shape::Object(mount, name) if name == "Subcharts" => {
                let below =
                    self.resolved.tree.mounts().into_iter().filter(|(path, _)| {
                        path.len() == mount.len() + 1 && path.starts_with(mount)
                    });
                below.map(|(_, tree)| Completion::new(Kind::Object, &tree.name, range)).collect()
            }
            Shape::Object(_, name) => objects(name, range).collect(),
            Shape::Dict(entries) => entries
                .iter()
                .map(|(key, _)| {
                    Completion::new(Kind::Key, key, range).detailed("passed in by a caller")
                })
                .collect(),
            Shape::Key(pattern) => self.keys(pattern, range),
            _ => Vec::new(),
        };
        shapes.iter().flat_map(of_shape).collect()
    }

    /// The keys below `pattern` here, and then those that only other environments have.
    fn keys(&self, pattern: &ValuePath, range: &Range<usize>) -> Vec<Completion> {
        let sources = &self.snapshot.sources;
        let others = self
            .chosen
            .counterparts(sources, &self.resolved.target)
            .into_iter()
            .filter_map(|target| self.snapshot.resolve(&target).ok());
        let mut seen = std::collections::HashSet::<Text>::new();
        let mut found = Vec::new();
        for resolved in [self.resolved.clone()].into_iter().chain(others) {
            for parent in resolved.values.expand(pattern) {
                for name in values::contest::contested_keys(&resolved.values, &parent)
                    .into_iter()
                    .filter(|name| seen.insert((*name).clone()))
                {
                    let mut completion = Completion::new(Kind::Key, name, range).about_key(
                        sources,
                        &resolved,
                        &parent.child(Step::Key(name.clone())),
                    );
                    if !Arc::ptr_eq(&resolved, &self.resolved) {
                        completion.detail = format!(
                            "in {}: {}",
                            resolved.target.environment.name, completion.detail
                        );
                    }
                    found.push(completion);
                }
            }
        }
        // Under an empty list or map, only the templates know what belongs there.
        if let Some(flow) =
            found.is_empty().then(|| flow(self.snapshot, &self.resolved.target).ok()).flatten()
        {
            let own = |span: &Span| {
                span.file == self.probe.template.file && span.touches(self.probe.offset)
            };
            for (span, read) in flow.spelled().filter(|(span, _)| !own(span)) {
                if let Some((Step::Key(name), _)) =
                    read.split_last().filter(|(_, parent)| fits(parent, pattern))
                {
                    found.push(
                        Completion::new(Kind::Key, name, range)
                            .detailed(format!("read at {}", show::short_place(sources, span))),
                    );
                }
            }
        }
        found
    }

    fn in_string(&self, token: Option<Token>, range: &Range<usize>) -> Vec<Completion> {
        let sources = &self.snapshot.sources;
        let program = Program::new(sources, &self.resolved, Some(self.probe));
        match token {
            Some(Token::Name(_)) => {
                let defines = program.files.iter().rev().flat_map(|file| &file.template.defines);
                let others = defines.filter(|define| {
                    !(define.name.span.file == self.probe.template.file
                        && define.name.span.touches(self.probe.offset))
                });
                others
                    .map(|define| {
                        Completion::new(Kind::Define, &define.name.text, range)
                            .detailed(show::short_place(sources, define.name.span))
                    })
                    .collect()
            }
            Some(Token::Path(_)) => {
                let own = program
                    .files
                    .iter()
                    .find(|file| file.template.file == self.probe.template.file)
                    .and_then(|file| program.chart_at(&file.mount));
                own.iter()
                    .flat_map(|(chart, _)| &chart.files)
                    .map(|file| Completion::new(Kind::File, &file.name, range))
                    .collect()
            }
            _ => self.fields(range),
        }
    }
}
