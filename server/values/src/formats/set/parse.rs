//! Reads a flag's argument, such as `a.b[0]=x,c={y,z}`, as a series of assignments.

use std::sync::Arc;

use super::Flag;
use super::assign::{Assignment, Segment};
use crate::formats::{descend, json};
use crate::{Content, FileId, Int, IntType, Node, Origin, Problem, Result, Span, Step, Text};

/// Helm's limit on the dots that follow a name in one key.
const MAX_DOTS: usize = 30;

pub struct Assignments<'a> {
    flag: Flag,
    file: FileId,
    text: &'a str,
    at: usize,
    read_file: &'a mut dyn FnMut(&str) -> Result<Text>,
}

/// Text without its escapes, and the character that ended it, unless the argument did.
struct Word {
    text: String,
    span: Span,
    stop: Option<char>,
}

impl Iterator for Assignments<'_> {
    type Item = Result<Assignment>;

    fn next(&mut self) -> Option<Result<Assignment>> {
        (!self.rest().is_empty()).then(|| self.assignment())
    }
}

impl<'a> Assignments<'a> {
    pub fn new(
        flag: Flag,
        file: FileId,
        text: &'a str,
        read_file: &'a mut dyn FnMut(&str) -> Result<Text>,
    ) -> Assignments<'a> {
        Assignments { flag, file, text, at: 0, read_file }
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let (path, has_value) = self.path()?;
        if !has_value {
            return Ok(Assignment { path, value: None, is_cut_short: true });
        }
        let is_cut_short = self.rest().is_empty()
            && !matches!(self.flag, Flag::Json | Flag::Literal)
            && matches!(path.last(), Some(Segment { step: Step::Key(_), .. }));
        Ok(Assignment { path, value: Some(self.value()?), is_cut_short })
    }

    /// The key, and whether a `=` follows it. Helm lets an argument end after a `.` or a `]`.
    fn path(&mut self) -> Result<(Vec<Segment>, bool)> {
        let (start, mut path, mut dots) = (self.at, Vec::new(), 0);
        loop {
            let name = self.word(if self.flag == Flag::Literal { "=[." } else { "=[.," });
            if name.stop == Some(',') || (name.stop.is_none() && !name.text.is_empty()) {
                return Err(self.lacks_value(start, name.span));
            }
            dots += usize::from(name.stop == Some('.'));
            if dots > MAX_DOTS {
                let message = format!("a key may be nested at most {MAX_DOTS} levels deep");
                return Err(Problem::at(self.since(start), message));
            }
            path.push(Segment { step: Step::Key(name.text.into()), span: name.span });
            let mut stop = name.stop;
            while stop == Some('[') {
                path.push(self.index()?);
                descend(path.len())?;
                stop = self.after_index()?;
            }
            if stop != Some('.') {
                return Ok((path, stop.is_some()));
            }
        }
    }

    fn lacks_value(&self, start: usize, last: Span) -> Problem {
        let span = Span { start: start as u32, ..last };
        let help = match start {
            0 => "write `key=value`",
            _ => "write `key=value`; a comma inside a value is written `\\,`",
        };
        Problem::at(span, format!("the key `{}` has no value", &self.text[span.range()])).help(help)
    }

    fn index(&mut self) -> Result<Segment> {
        let start = self.at - 1;
        let (word, span) = (self.word("]"), self.since(start));
        if word.stop.is_none() {
            return Err(Problem::at(span, "this `[` is never closed"));
        }
        match word.text.parse::<i64>().map(usize::try_from) {
            Ok(Ok(index)) => Ok(Segment { step: Step::Index(index), span }),
            Ok(Err(_)) => Err(Problem::at(span, "a list index cannot be negative")),
            Err(_) => Err(Problem::at(span, format!("`{}` is not a list index", word.text))
                .help("count from 0, or write `\\[` for a bracket in a key")),
        }
    }

    fn after_index(&mut self) -> Result<Option<char>> {
        let word = self.word("=[.");
        if word.text.is_empty() {
            return Ok(word.stop);
        }
        let message = format!("expected `=`, `.` or `[` after a list index, not `{}`", word.text);
        Err(Problem::at(word.span, message))
    }

    fn value(&mut self) -> Result<Node> {
        match self.flag {
            Flag::Json => self.json(),
            Flag::Literal => self.scalar("").map(|(node, _)| node),
            _ if self.rest().is_empty() => Ok(self.node(Content::Str(Text::EMPTY), self.at)),
            _ if self.rest().starts_with('{') => self.list(),
            _ => self.scalar(",").map(|(node, _)| node),
        }
    }

    fn json(&mut self) -> Result<Node> {
        let blank = self.node(Content::Null, self.at);
        if self.skip_separator() {
            return Ok(blank);
        }
        let node =
            json::read_prefix(self.file, self.text.as_bytes(), self.at).map_err(|problem| {
                problem.help("write the value as JSON, with text in double quotes")
            })?;
        self.at = node.origin.value_span().range().end;
        self.skip_separator();
        Ok(node)
    }

    /// Skips spaces, and says whether a comma or the end follows them.
    fn skip_separator(&mut self) -> bool {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.eat(',') || self.rest().is_empty()
    }

    fn list(&mut self) -> Result<Node> {
        let (start, mut items) = (self.at, Vec::new());
        self.eat('{');
        loop {
            let (item, stop) = self.scalar(",}")?;
            items.push(item);
            match stop {
                Some(',') => {}
                Some(_) => break,
                None => {
                    return Err(Problem::at(self.since(start), "this list is never closed")
                        .help("end it with `}`, or write `\\{` for a brace in text"));
                }
            }
        }
        let list = self.node(Content::List(Arc::new(items)), start);
        self.eat(',');
        Ok(list)
    }

    fn scalar(&mut self, stops: &str) -> Result<(Node, Option<char>)> {
        let Word { text, span, stop } = self.word(stops);
        let content = match self.flag {
            Flag::Typed => typed(&text),
            Flag::File => Content::Str((self.read_file)(&text).map_err(|error| error.or_at(span))?),
            _ => Content::Str(text.into()),
        };
        Ok((Node::new(content, Origin::at(span)), stop))
    }

    fn word(&mut self, stops: &str) -> Word {
        let (start, mut text) = (self.at, String::new());
        let mut rest = self.rest().chars();
        let stop = loop {
            match rest.next() {
                Some('\\') if self.flag != Flag::Literal => text.extend(rest.next()),
                Some(c) if !stops.contains(c) => text.push(c),
                stop => break stop,
            }
        };
        self.at = self.text.len() - rest.as_str().len();
        Word {
            text,
            span: Span::new(self.file, start..self.at - stop.map_or(0, char::len_utf8)),
            stop,
        }
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.rest().starts_with(wanted);
        self.at += if found { wanted.len_utf8() } else { 0 };
        found
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    fn node(&self, content: Content, start: usize) -> Node {
        Node::new(content, Origin::at(self.since(start)))
    }
}

/// A leading zero keeps `007` as text, but a sign hides it.
fn typed(text: &str) -> Content {
    match (text.to_uppercase().as_str(), text.parse::<i64>()) {
        ("TRUE", _) => Content::Bool(true),
        ("FALSE", _) => Content::Bool(false),
        ("NULL", _) => Content::Null,
        (_, Ok(number)) if text == "0" || !text.starts_with('0') => {
            Content::Int(Int::new(number, IntType::Int64))
        }
        _ => Content::Str(text.into()),
    }
}
