//! Parses text, actions and the blocks that they open and close.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use values::{FileId, Problem, Span, Text};

use super::cursor::{Functions, Parser, is_space};
use super::{Block, Call, Control, Define, Item, Keyword, Name, Pipeline, Template, is_blank};

pub fn parse(file: FileId, source: Text, start: usize, functions: Functions) -> Template {
    let mut parser = Parser {
        file,
        source: &source,
        at: start,
        functions,
        variables: Vec::new(),
        changes: Vec::new(),
        jumps: 0,
        loops: 0,
        nesting: 0,
        lost: false,
        defines: Vec::new(),
        comments: Vec::new(),
        problems: Vec::new(),
        recent_calls: Vec::new(),
    };
    let mut body = Block::new();
    while let Some(stray) = parser.items(&mut body) {
        let (span, word) = match stray {
            Closer::End(span) => (span, "end"),
            Closer::Else(opening) => (parser.abandon(opening), "else"),
        };
        parser.problems.push(Problem::at(span, format!("this `{word}` has no block to close")));
    }
    parser.report_repeated_defines();
    let Parser { defines, comments, problems, recent_calls, .. } = parser;
    Template { file, source, body, defines, comments, problems, recent_calls }
}

/// An action whose braces are open.
#[derive(Clone, Copy)]
struct Opening {
    start: usize,
    problems_before: usize,
}

/// What ended a list of items. After `else` the action is still open, since `if` may follow.
enum Closer {
    End(Span),
    Else(Opening),
}

impl Parser<'_> {
    /// Parses items into `block` until `else`, `end` or the end of the file.
    fn items(&mut self, block: &mut Block) -> Option<Closer> {
        loop {
            let opening = self.text(block)?;
            if self.rest().starts_with(b"/*") {
                self.comment(opening);
                continue;
            }
            self.skip_space();
            let before_word = self.at;
            let word = if self.peek() == Some(b'.') { b"" } else { self.word() };
            match if self.at_end_of_name() { word } else { b"" } {
                b"end" => return Some(Closer::End(self.close(opening))),
                b"else" => return Some(Closer::Else(opening)),
                b"if" => block.push(self.control(Keyword::If, opening)),
                b"with" => block.push(self.control(Keyword::With, opening)),
                b"range" => block.push(self.control(Keyword::Range, opening)),
                b"define" => self.define(opening),
                b"block" => block.push(self.block(opening)),
                b"template" => block.push(self.call(opening)),
                b"break" => block.push(Item::Break(self.jump("break", opening))),
                b"continue" => block.push(Item::Continue(self.jump("continue", opening))),
                _ => {
                    self.at = before_word;
                    let pipeline = self.pipeline(false);
                    block.push(Item::Action(self.close(opening), pipeline));
                }
            }
        }
    }

    /// Takes the text before the next action and that action's opening braces.
    fn text(&mut self, block: &mut Block) -> Option<Opening> {
        let start = self.at;
        let braces = find_opening_braces(self.rest()).map(|offset| start + offset);
        let mut end = braces.unwrap_or(self.source.len());
        self.at = braces.map_or(end, |braces| braces + 2);
        if matches!(self.rest(), [b'-', space, ..] if is_space(*space)) {
            self.at += 2;
            while end > start && is_space(self.source[end - 1]) {
                end -= 1;
            }
        }
        if start < end {
            block.push(Item::Text(Span::new(self.file, start..end)));
        }
        let start = braces?;
        self.lost = false;
        Some(Opening { start, problems_before: self.problems.len() })
    }

    fn comment(&mut self, opening: Opening) {
        let Some(length) = self.rest()[2..].find(b"*/") else {
            self.fail(Problem::at(self.span_from(opening.start), "this comment is never closed"));
            self.at = self.source.len();
            return;
        };
        self.at += length + 4;
        if self.closing_braces().is_none() {
            let problem = self.unexpected("after a comment");
            self.fail(problem.help("end the comment with `*/}}` or `*/ -}}`"));
        }
        let span = self.close(opening);
        self.comments.push(span);
    }

    /// Takes the closing braces, skipping what stands before them, and gives the action's span.
    fn close(&mut self, opening: Opening) -> Span {
        self.skip_space();
        if self.closing_braces().is_none() {
            self.fail(self.unexpected("in an action"));
            self.skip_to_closing_braces(opening);
        }
        let length = self.closing_braces().unwrap_or(0);
        self.at += length;
        let span = self.span_from(opening.start);
        while length > 2 && self.peek().is_some_and(is_space) {
            self.at += 1;
        }
        span
    }

    fn skip_to_closing_braces(&mut self, opening: Opening) {
        // A third brace belongs to this action, not to a next one.
        self.at += usize::from(self.at == opening.start + 2 && self.peek() == Some(b'{'));
        while self.closing_braces().is_none() {
            if self.rest().is_empty() || self.rest().starts_with(b"{{") {
                self.blame_missing_braces(opening);
                return;
            }
            self.at += 1;
        }
    }

    /// What followed an unclosed action was never meant as part of it, so its errors say nothing.
    fn blame_missing_braces(&mut self, opening: Opening) {
        if self.problems.last().is_some_and(|problem| problem.message.contains("limit")) {
            return;
        }
        self.problems.truncate(opening.problems_before);
        let braces = Span::new(self.file, opening.start..opening.start + 2);
        self.problems
            .push(Problem::at(braces, "this action is never closed").help("end it with `}}`"));
    }

    /// Skips the rest of an action that is reported as a whole.
    fn abandon(&mut self, opening: Opening) -> Span {
        self.lost = true;
        self.close(opening)
    }

    fn control(&mut self, keyword: Keyword, opening: Opening) -> Item {
        let variables = self.variables.len();
        let pipeline = self.pipeline(keyword == Keyword::Range);
        let open = self.close(opening);
        let control = self.nested(|parser| parser.branches(keyword, open, pipeline));
        self.variables.truncate(variables);
        Item::Control(Box::new(control))
    }

    fn branches(&mut self, keyword: Keyword, open: Span, pipeline: Pipeline) -> Control {
        let (loops, changes, jumps) = (self.loops, self.changes.len(), self.jumps);
        self.loops += usize::from(keyword == Keyword::Range);
        let mut body = Block::new();
        let closer = self.items(&mut body);
        self.loops = loops;
        if keyword == Keyword::Range {
            self.jumps = jumps;
        }
        let (otherwise, end) = match closer {
            Some(Closer::End(end)) => (None, end),
            Some(Closer::Else(opening)) => {
                let (span, block, end) = self.otherwise(keyword, open, opening);
                (Some((span, block)), end)
            }
            None => (None, self.missing_end(keyword.name(), open)),
        };
        let mut changed_variables = self.changes.split_off(changes);
        changed_variables.sort();
        changed_variables.dedup();
        self.changes.extend_from_slice(&changed_variables);
        Control {
            keyword,
            open,
            pipeline,
            body,
            otherwise,
            end,
            changed_variables,
            jumps: self.jumps > jumps,
        }
    }

    /// Gives the `else` action, its block and the `end` action.
    fn otherwise(&mut self, keyword: Keyword, open: Span, opening: Opening) -> (Span, Block, Span) {
        self.skip_space();
        let start = self.at;
        let Some(next) =
            [Keyword::If, Keyword::With].into_iter().find(|next| self.eat_keyword(next.name()))
        else {
            let span = self.close(opening);
            let (block, end) = self.until_end(keyword.name(), open);
            return (span, block, end);
        };
        if next != keyword {
            let (next, keyword) = (next.name(), keyword.name());
            let problem = Problem::at(
                self.span_from(start),
                format!("`else {next}` cannot follow `{keyword}`"),
            );
            self.fail(
                problem
                    .help(format!("write `{{{{ else }}}}{{{{ {next} … }}}}` and one more `end`")),
            );
        }
        let chained = self.control(next, opening);
        let Item::Control(control) = &chained else { unreachable!("a control was parsed") };
        let (span, end) = (control.open, control.end);
        (span, vec![chained], end)
    }

    /// Parses a block that only `end` may close.
    fn until_end(&mut self, keyword: &str, open: Span) -> (Block, Span) {
        let mut block = Block::new();
        loop {
            match self.items(&mut block) {
                Some(Closer::End(end)) => return (block, end),
                None => return (block, self.missing_end(keyword, open)),
                Some(Closer::Else(opening)) => {
                    let problem =
                        Problem::at(self.abandon(opening), "expected `end`, found `else`");
                    self.problems.push(problem.related(open, format!("in this `{keyword}`")));
                }
            }
        }
    }

    fn missing_end(&mut self, keyword: &str, open: Span) -> Span {
        self.fail(
            Problem::at(open, format!("this `{keyword}` has no `end`"))
                .help("close it with `{{ end }}`"),
        );
        self.span_from(self.at)
    }

    fn define(&mut self, opening: Opening) {
        let name = self.template_name();
        let open = self.close(opening);
        if self.nesting > 0 {
            let problem = Problem::at(open, "`define` must stand at the top level of a file");
            self.problems
                .push(problem.help("move it out, or add the `end` that is missing above it"));
        }
        self.definition("define", name, open);
    }

    fn block(&mut self, opening: Opening) -> Item {
        let name = self.template_name();
        let argument = Some(self.pipeline(false));
        let span = self.close(opening);
        self.definition("block", name.clone(), span);
        Item::Call(Box::new(Call { span, name, argument }))
    }

    fn definition(&mut self, keyword: &str, name: Name, open: Span) {
        let outer = (std::mem::take(&mut self.variables), std::mem::take(&mut self.loops));
        let (body, end) = self.nested(|parser| parser.until_end(keyword, open));
        (self.variables, self.loops) = outer;
        self.defines.push(Define { span: open.to(end), open, end, name, body });
    }

    fn call(&mut self, opening: Opening) -> Item {
        let name = self.template_name();
        self.skip_space();
        let argument = self.closing_braces().is_none().then(|| self.pipeline(false));
        Item::Call(Box::new(Call { span: self.close(opening), name, argument }))
    }

    fn template_name(&mut self) -> Name {
        self.skip_space();
        let start = self.at;
        if !matches!(self.peek(), Some(b'"' | b'`')) {
            let problem = self.unexpected("where a quoted template name belongs");
            self.fail(problem.help("to compute the name, use `include`"));
            return Name { text: Text::EMPTY, span: self.span_from(start) };
        }
        Name { text: self.string(), span: self.span_from(start) }
    }

    fn jump(&mut self, keyword: &str, opening: Opening) -> Span {
        let span = self.close(opening);
        self.jumps += 1;
        if self.loops == 0 {
            self.problems
                .push(Problem::at(span, format!("`{keyword}` stands outside any `range`")));
        }
        span
    }

    fn report_repeated_defines(&mut self) {
        let mut seen = FxHashMap::default();
        for define in self.defines.iter().filter(|define| !is_blank(self.source, &define.body)) {
            let Name { text, span } = &define.name;
            if let Some(first) = seen.insert(text, *span) {
                let problem = Problem::at(*span, format!("`{text}` is defined twice in this file"));
                self.problems.push(problem.related(first, "first defined here"));
            }
        }
    }
}

fn find_opening_braces(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'{', text).find(|brace| text.get(brace + 1) == Some(&b'{'))
}
