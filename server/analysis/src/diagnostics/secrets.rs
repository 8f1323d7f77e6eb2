//! Keeps the data of Secrets out of every diagnostic, whichever rule wrote it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use bstr::ByteSlice;
use chart::render::manifests::secret_data;
use chart::workspace::CONFIG_FILE;
use chart::{File, Sources};
use values::{Content, FileId, Node, Quotation, Span, Step};

use super::Diagnostic;
use super::secret_values::SecretValues;
use crate::outline::Outline;
use crate::rules::{Family, Member};
use crate::symbol::LENIENT;
use crate::usage;

/// A shorter text is hidden only where it stands alone, since it may be part of any word.
const DISTINCTIVE_LENGTH: usize = 8;
/// A shorter one, such as a `1` among a Secret's settings, is hidden only where its line is marked.
const TELLING_LENGTH: usize = 4;

#[derive(Default)]
pub struct Secrets {
    values: SecretValues,
    /// Whether any template may write a Secret.
    exist: bool,
    /// The last steps of the keys that end up in one.
    names: BTreeSet<String>,
    /// Where any layer writes a value for those keys.
    spans: BTreeSet<Span>,
    /// Each line of those values and of what is made of them, as a message might spell it.
    texts: BTreeSet<String>,
    /// Where each file that was looked at holds a Secret's data.
    data: RefCell<HashMap<FileId, Vec<Range<usize>>>>,
}

impl Secrets {
    /// Those that any of `found` might show.
    pub(super) fn of(family: &Family, found: &[Diagnostic]) -> Secrets {
        let values = SecretValues::of(family);
        let name =
            |step: &Step| if let Step::Key(name) = step { Some(name.to_string()) } else { None };
        let mut secrets = Secrets {
            exist: !values.code.is_empty() || !values.keys.is_empty(),
            names: values.keys.iter().filter_map(|key| name(key.last()?)).collect(),
            spans: values.scalars.iter().map(|node| node.origin.value_span()).collect(),
            texts: values.scalars.iter().flat_map(printed).flat_map(|it| spellings(&it)).collect(),
            values,
            data: RefCell::default(),
        };
        let is_quoted = |member: &&Member| {
            let name = member.resolved.target.name();
            found.iter().any(|it| it.rule.reads_output() && it.targets.contains(&name))
        };
        for member in family.checked().filter(is_quoted) {
            secrets.add_rendered(family, member);
        }
        secrets
    }

    /// For where no chart has loaded, so that any value may be meant for a Secret.
    pub fn unknown() -> Secrets {
        Secrets { exist: true, ..Secrets::default() }
    }

    /// A rule that quotes a manifest may meet a secret there in any form, such as encoded.
    fn add_rendered(&mut self, family: &Family, member: &Member) {
        if self.spans.is_empty() {
            return;
        }
        let traced = family.traced(member);
        traced.trace(family.sources, 0..traced.rendered.outputs.len());
        for (position, output) in traced.rendered.outputs.iter().enumerate() {
            let map = traced.map(family.sources, position);
            for range in map.outputs_from(|it| !it.is_name_only && self.values.holds(&it.key)) {
                let text = output.text[range].to_str_lossy();
                self.texts.extend(spellings(text.trim().trim_matches(['"', '\''])));
            }
        }
    }

    /// Hides them in its words, and notes the ends of lines that no snippet may show.
    pub(super) fn hide_in(&self, sources: &Sources, diagnostic: &mut Diagnostic) {
        let title = diagnostic.fix.as_mut().map(|fix| &mut fix.title);
        let problem = &mut *diagnostic.problem;
        let shown = problem.related.iter().map(|(span, _)| *span).chain(problem.span);
        let (mut hidden, mut withheld) = (Vec::new(), Vec::new());
        for span in shown.chain([diagnostic.span]) {
            let Some(file) = sources.file(span.file) else { continue };
            let Some(end) = self.in_line(sources, &file, span) else { continue };
            hidden.push(end);
            let text = file.slice(end).to_str_lossy();
            // A template's actions are code, which a message must be able to name.
            let is_template = usage::role(sources, &file.path).is_template();
            let code = text.find("{{").into_iter().chain(text.contains("}}").then_some(0));
            withheld.push(text[..code.min().filter(|_| is_template).unwrap_or(text.len())].into());
        }
        for quotation in std::mem::take(&mut problem.quotations) {
            let parts = quotation.parts.iter().filter(|(_, keys)| self.is_any(keys));
            withheld.extend(parts.map(|(text, _)| text.clone()));
            for words in problem.notes.iter_mut().chain([&mut problem.message]) {
                self.hide_quoted(words, &quotation);
            }
        }

        let key = shown_key(sources, diagnostic.span, &hidden);
        let mut texts: Vec<&String> = self.texts.iter().collect();
        texts.retain(|text| text.len() >= TELLING_LENGTH || !hidden.is_empty());
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let labels = problem.related.iter_mut().map(|(_, label)| label);
        let all = labels.chain([&mut problem.message]).chain(&mut problem.notes);
        for words in all.chain(&mut problem.help).chain(title) {
            texts.iter().for_each(|text| hide_text(words, text, key.as_deref()));
            self.hide_excerpts(words, &withheld);
        }
        diagnostic.hidden = hidden;
    }

    fn is_any(&self, keys: &[values::ValuePath]) -> bool {
        keys.iter().any(|key| self.values.holds(key))
    }

    /// Hides the parts that were made from a secret, whatever has become of it.
    fn hide_quoted(&self, words: &mut String, quotation: &Quotation) {
        let whole: String = quotation.parts.iter().map(|(text, _)| text.as_str()).collect();
        let Some(lead) = words.trim_end().strip_suffix(whole.trim()) else { return };
        let runs = quotation.parts.chunk_by(|(_, a), (_, b)| self.is_any(a) && self.is_any(b));
        let safe: String = runs
            .map(|run| if self.is_any(&run[0].1) { Diagnostic::HIDDEN } else { &run[0].0 })
            .collect();
        if safe != whole {
            *words = [lead, safe.trim()].concat();
        }
    }

    /// A parser quotes the piece that it stumbled on, as `abc` of the password `*abc`.
    fn hide_excerpts(&self, words: &mut String, withheld: &[String]) {
        let is_data = |piece: &str| {
            // The advice for an alias spells it as an anchor.
            let piece = piece.trim_start_matches('&');
            let is_in =
                |text: &String| text.contains(piece) && !text.contains(&format!("{piece}: "));
            piece.contains(char::is_alphanumeric)
                && !piece.trim_start_matches('$').starts_with(".Values.")
                && !self.names.contains(piece)
                && withheld.iter().any(is_in)
        };
        for quote in ["`", "\"", "'"] {
            let pieces = words.split(quote).enumerate().map(|(position, piece)| {
                if position % 2 == 1 && is_data(piece) { Diagnostic::HIDDEN } else { piece }
            });
            *words = pieces.collect::<Vec<_>>().join(quote);
        }
    }

    /// The end of the line of `span`, from where it may hold a Secret's data.
    fn in_line(&self, sources: &Sources, file: &File, span: Span) -> Option<Span> {
        let line = file.lines().range(file.lines().number_of(span.start as usize));
        let text = &file.text()[line.clone()];
        let overlaps = |other: Range<usize>| other.start < line.end && line.start < other.end;
        let is_here = |other: &&Span| other.file == file.id && overlaps(other.range());
        let first_value = line.start + value_start(text);
        let is_data = self
            .data
            .borrow_mut()
            .entry(file.id)
            .or_insert_with(|| secret_data(file.text()))
            .iter()
            .cloned()
            .any(overlaps);

        let guessed = if self.values.code.iter().any(|code| is_here(&code)) {
            first_constant(file, first_value..line.end)
        } else if usage::role(sources, &file.path).is_template() {
            is_data.then(|| first_constant(file, first_value..line.end)).flatten()
        } else if is_data || (self.exist && self.is_unreadable(file)) {
            Some(first_value)
        } else {
            // A misspelt or repeated key would reach a Secret once mended.
            let is_meant_for_one = |colon: &usize| {
                let key = text[..*colon].trim_end_with(|end| "\"'".contains(end));
                let key = key.rsplit(|byte| b" {,.\"'".contains(byte)).next().unwrap_or_default();
                let key = key.to_str_lossy();
                let tells_nothing = matches!(text[colon + 2..].trim(), b"true" | b"false")
                    || text[..colon + 2].ends_with(b"# helm-layers: ");
                !tells_nothing
                    && (self.names.contains(&*key)
                        || template::closest(&key, &self.names).is_some())
            };
            let colons = text.find_iter(": ").take_while(|_| !self.names.is_empty());
            colons.into_iter().find(is_meant_for_one).map(|colon| line.start + colon + 2)
        };
        let known = self.spans.iter().filter(is_here);
        let start = known.map(|known| line.start.max(known.start as usize)).chain(guessed).min()?;
        (start < line.end).then(|| Span::new(file.id, start..line.end))
    }

    /// Whether nothing tells which values the file sets.
    fn is_unreadable(&self, file: &File) -> bool {
        let is_unknown = self.values.code.is_empty() && self.values.keys.is_empty();
        (is_unknown && file.path.ends_with(CONFIG_FILE)) || file.values(LENIENT).is_err()
    }
}

/// Behind the line's key, if it has one.
fn value_start(line: &[u8]) -> usize {
    let is_key = |key: &[u8]| key.find_byteset("=@").is_none() && !key.contains_str("{{");
    let colon = line.find(": ").or_else(|| line.trim_end().strip_suffix(b":").map(<[u8]>::len));
    match colon.filter(|colon| is_key(&line[..*colon])) {
        Some(colon) => line.len().min(colon + 2),
        None => line.len() - line.trim_start().len(),
    }
}

/// The first text or string in a part of a template, other than the name of a define.
fn first_constant(file: &File, part: Range<usize>) -> Option<usize> {
    let outline = Outline::of(file.template());
    let is_in = |spans: &[Span], at: usize| spans.iter().any(|span| span.range().contains(&at));
    let is_name = |at: usize| {
        outline.names.iter().any(|name| name.span.touches(at + 1) || name.span.touches(at))
    };
    part.into_iter().find(|at| match is_in(&outline.actions, *at) {
        true => is_in(&outline.strings, *at) && !is_name(*at),
        false => !file.text()[*at].is_ascii_whitespace(),
    })
}

fn printed(scalar: &Node) -> Vec<String> {
    match &scalar.content {
        Content::Str(text) | Content::Number(text) => vec![text.to_string()],
        Content::Int(int) => vec![int.to_string()],
        Content::Float(float) => vec![float.to_string(), values::float::shortest(*float)],
        _ => Vec::new(),
    }
}

/// Each line as it is, and escaped as messages do.
fn spellings(text: &str) -> Vec<String> {
    let of_line = |line: &str| {
        let quoted = format!("{line:?}");
        let escaped = &quoted[1..quoted.len() - 1];
        [line.into(), escaped.into(), escaped.replace("\\\"", "\"").replace('\'', "\\'")]
    };
    text.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(of_line).collect()
}

/// The key that `span` marks, if the snippet shows it anyway.
fn shown_key(sources: &Sources, span: Span, hidden: &[Span]) -> Option<String> {
    let file = sources.file(span.file)?;
    let is_hidden =
        hidden.iter().any(|end| end.file == span.file && end.touches(span.start as usize));
    let is_key = file.text().get(span.end as usize) == Some(&b':');
    (is_key && !is_hidden).then(|| file.slice(span).to_str_lossy().into())
}

/// A message that opens with the path of `key` keeps that, since a gap there would tell the secret.
fn hide_text(words: &mut String, text: &str, key: Option<&str>) {
    let opening = words.split('`').nth(1).filter(|path| path.rsplit('.').next() == key);
    let kept = opening.zip(words.find('`')).map_or(0..0, |(path, at)| at..at + 1 + path.len());
    let is_in_word = |next: Option<char>| {
        next.is_some_and(|next| next.is_alphanumeric() || "._-".contains(next))
    };
    let found = words.match_indices(text).map(|(at, _)| at..at + text.len()).filter(|range| {
        text.len() >= DISTINCTIVE_LENGTH
            || !(is_in_word(words[..range.start].chars().next_back())
                || is_in_word(words[range.end..].trim_end_matches('.').chars().next()))
    });
    for range in
        found.filter(|range| !kept.contains(&range.start)).collect::<Vec<_>>().into_iter().rev()
    {
        words.replace_range(range, Diagnostic::HIDDEN);
    }
}
