//! Parses what stands inside an action: declarations, commands and operands.

use bstr::ByteSlice;
use values::{Dialect, Problem, ProblemKind, Span, Text};

use super::cursor::Parser;
use super::{Command, Name, Operand, Pipeline, Term};
use crate::{closest, functions};

const MAX_VARIABLES: usize = 1000;

impl Parser<'_> {
    /// Parses up to the closing braces or parenthesis, which it leaves for the caller.
    pub fn pipeline(&mut self, in_range: bool) -> Pipeline {
        self.skip_space();
        let start = self.at;
        let (variables, assigns) = self.declarations(in_range);
        let mut span = self.span_from(start);
        let mut commands = Vec::with_capacity(1);
        self.skip_space();
        while !self.lost && !self.at_end_of_pipeline() {
            let command = self.command();
            let (Some(head), Some(last)) = (command.first(), command.last()) else { break };
            if !commands.is_empty() && is_constant(head) {
                self.fail(Problem::at(head.span, "only a function can follow `|`"));
            }
            span = span.to(last.span);
            self.changes.extend(merged_into(&command).cloned());
            commands.push(command);
            self.eat(b"|");
            self.skip_space();
        }
        if commands.is_empty() {
            self.fail(self.unexpected("where a value belongs"));
        }
        self.changes
            .extend(variables.iter().filter(|_| assigns).map(|variable| variable.text.clone()));
        Pipeline { span, variables, assigns, commands }
    }

    fn at_end_of_pipeline(&self) -> bool {
        matches!(self.peek(), None | Some(b')')) || self.closing_braces().is_some()
    }

    /// Takes `$x :=`, `$x =` or, in a range, `$key, $element :=`, and puts the names in scope.
    fn declarations(&mut self, in_range: bool) -> (Vec<Name>, bool) {
        let mut variables = Vec::new();
        while self.peek() == Some(b'$') {
            let start = self.at;
            let variable = Name { text: self.variable_name(), span: self.span_from(start) };
            let whole_name = self.at_end_of_name();
            self.skip_space();
            let assigns = whole_name && self.eat(b"=");
            let declares = assigns || self.eat(b":=");
            if !declares && self.peek() != Some(b',') {
                self.at = start;
                break;
            }
            self.declare(&variable);
            variables.push(variable);
            if declares {
                return (variables, assigns);
            }
            if !in_range || variables.len() > 1 {
                self.fail(self.unexpected("here: only `range` takes two variables"));
                break;
            }
            self.eat(b",");
            self.skip_space();
            if self.peek() != Some(b'$') {
                self.fail(self.unexpected("where a second variable belongs"));
            }
        }
        (variables, false)
    }

    fn declare(&mut self, Name { text, span }: &Name) {
        match self.variables.contains(text) {
            true => {}
            false if self.variables.len() < MAX_VARIABLES => self.variables.push(text.clone()),
            false => {
                let message =
                    format!("more variables are in scope than the limit of {MAX_VARIABLES}");
                self.fail(Problem::at(*span, message));
                self.at = self.source.len();
            }
        }
    }

    fn variable_name(&mut self) -> Text {
        let start = self.at;
        self.at += 1;
        self.word();
        Text::new(&self.source[start..self.at])
    }

    fn command(&mut self) -> Command {
        let mut operands = Vec::with_capacity(2);
        while let Some(operand) = self.operand() {
            operands.push(operand);
            let spaced = self.skip_space();
            if self.lost || self.peek() == Some(b'|') || self.at_end_of_pipeline() {
                break;
            }
            if !spaced {
                self.fail(self.unexpected("after an operand").help("put a space between operands"));
                break;
            }
        }
        operands
    }

    fn operand(&mut self) -> Option<Operand> {
        let start = self.at;
        let term = self.term()?;
        let mut fields = Vec::new();
        while self.peek() == Some(b'.') && !self.lost {
            let dot = self.at;
            self.at += 1;
            let field = Name { text: Text::new(self.word()), span: self.span_from(dot) };
            if field.text.is_empty() && dot == start {
                self.check_end_of_name(start);
                break;
            }
            if field.text.first().is_none_or(u8::is_ascii_digit) {
                let problem = Problem::at(field.span, "a field's name must start with a letter");
                self.fail(problem.help("read a list element or an unusual key with `index`"));
            }
            self.check_end_of_name(dot + 1);
            fields.push(field);
        }
        let operand = Operand { span: self.span_from(start), term, fields };
        if matches!(operand.term, Term::Nil | Term::Bool(_) | Term::Number(_) | Term::Str(_))
            && let Some(field) = operand.fields.first()
        {
            self.fail(Problem::at(field.span, "a constant has no fields"));
        }
        Some(operand)
    }

    /// Leaves a leading dot where it is, since it may start a field.
    fn term(&mut self) -> Option<Term> {
        let start = self.at;
        Some(match self.rest() {
            [b'.', b'0'..=b'9', ..] | [b'+' | b'-' | b'0'..=b'9', ..] => self.number(),
            [b'.', ..] => Term::Dot,
            [b'"' | b'`', ..] => Term::Str(self.string()),
            [b'\'', ..] => self.character(),
            [b'$', ..] => self.variable(),
            [b'(', ..] => {
                self.at += 1;
                let pipeline = self.nested(|parser| parser.pipeline(false));
                if !self.eat(b")") {
                    let parenthesis = values::Span::new(self.file, start..start + 1);
                    self.fail(Problem::at(parenthesis, "this `(` is never closed"));
                }
                Term::Group(Box::new(pipeline))
            }
            _ => return self.identifier(),
        })
    }

    fn variable(&mut self) -> Term {
        let start = self.at;
        let name = self.variable_name();
        self.check_end_of_name(start);
        if name != *b"$" && !self.variables.contains(&name) && !self.lost {
            let problem =
                Problem::at(self.span_from(start), format!("undefined variable `{name}`"));
            let help = match closest(&name.lossy(), self.variables.iter().map(Text::lossy)) {
                Some(likely) => format!("did you mean `{likely}`?"),
                None => "a variable lasts until the `end` of the block that declares it".into(),
            };
            self.problems.push(problem.help(help));
        }
        Term::Variable(name)
    }

    fn identifier(&mut self) -> Option<Term> {
        let start = self.at;
        let word = self.word();
        if word.is_empty() {
            let mut problem = self.unexpected("where a value belongs");
            if self.rest().starts_with(b"/*") {
                problem = problem.help("a comment starts with exactly `{{/*` or `{{- /*`");
            }
            self.fail(problem);
            return None;
        }
        self.check_end_of_name(start);
        let span = self.span_from(start);
        Some(match (word, (self.functions)(word)) {
            (b"true", _) => Term::Bool(true),
            (b"false", _) => Term::Bool(false),
            (b"nil", _) => Term::Nil,
            (_, Some(function)) => {
                if Dialect::HELM_3.missing_functions.contains(&function.name) {
                    self.recent_calls.push((span, function));
                }
                Term::Function(function)
            }
            (_, None) if self.lost => Term::Invalid,
            (_, None) => {
                self.problems.push(unknown_function(&word.to_str_lossy(), span));
                Term::Invalid
            }
        })
    }

    fn check_end_of_name(&mut self, start: usize) {
        if self.at_end_of_name() {
            return;
        }
        let mut problem = self.unexpected("in a name");
        if self.peek() == Some(b'-') && self.source[..start].ends_with(b".") {
            let is_key = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
            let key: Vec<u8> = self.source[start..].iter().take_while(is_key).copied().collect();
            problem = problem.help(format!("read such a key with `index … \"{}\"`", key.as_bstr()));
        }
        self.fail(problem);
    }
}

/// The variable whose map a command changes in ways that no one entry accounts for.
fn merged_into(command: &Command) -> Option<&Text> {
    let [
        Operand { term: Term::Function(function), .. },
        Operand { term: Term::Variable(name), .. },
        ..,
    ] = &command[..]
    else {
        return None;
    };
    matches!(
        function.name,
        "merge" | "mergeOverwrite" | "mustMerge" | "mustMergeOverwrite" | "unset"
    )
    .then_some(name)
}

fn is_constant(operand: &Operand) -> bool {
    let constant = matches!(
        operand.term,
        Term::Dot | Term::Nil | Term::Bool(_) | Term::Number(_) | Term::Str(_)
    );
    constant && operand.fields.is_empty()
}

fn unknown_function(name: &str, span: Span) -> Problem {
    let problem = Problem::at(span, format!("unknown function `{name}`"))
        .of_kind(ProblemKind::UnknownFunction);
    if matches!(name, "env" | "expandenv") {
        return problem.help("Helm keeps the environment from templates; pass it in as a value");
    }
    if matches!(name, "Values" | "Release" | "Chart" | "Files" | "Capabilities" | "Template") {
        return problem.help(format!("did you mean `.{name}`?")).replaced_by(format!(".{name}"));
    }
    match closest(name, functions::all().map(|function| function.name)) {
        Some(likely) => problem.help(format!("did you mean `{likely}`?")).replaced_by(likely),
        None => problem,
    }
}
