//! What functions do to shapes. One that is not listed here uses its arguments whole.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;
use template::syntax::{Command, Term};
use values::{Span, Step, Text, ValuePath};

use super::key::Key;
use super::printed::Printed;
use super::reuse::written_at;
use super::shape::{Shape, Shapes, below, keys, or_unknown, step_of, union, unordered};
use super::string_template;
use super::walk::{Strings, Walker};
use crate::outline::{lookup, unquoted};

impl Walker<'_> {
    pub fn command(&mut self, command: &Command, piped: Option<Shapes>, dot: &Shapes) -> Shapes {
        // These count as the operands do, so the head is the first.
        let mut values: Vec<Shapes> = command
            .iter()
            .map(|operand| self.operand(operand, dot))
            .chain(piped)
            .map(or_unknown)
            .collect();
        let span = command[0].span.to(command[command.len() - 1].span);
        let Term::Function(function) = command[0].term else { return self.method(span, values) };
        values = values.into_iter().map(unordered).collect();
        let last = values.len() - 1;
        if let Some((holder, keys)) = lookup(function, last) {
            let found = keys.fold(values[holder].clone(), |holder, key| {
                self.look_up(command, key, &values[key], &holder)
            });
            return match function.name {
                "hasKey" => Vec::new(),
                "dig" => union([found, values.swap_remove(last - 1)].concat()),
                _ => found,
            };
        }
        let name = function.name.strip_prefix("must").map_or(Cow::from(function.name), |rest| {
            (rest[..1].to_lowercase() + &rest[1..]).into()
        });
        let arguments = &values[1..];
        self.note_weighing(&name, arguments);
        match (&*name, arguments) {
            ("include", [names, argument]) => {
                return self.include(command, names, argument).shapes();
            }
            ("tpl", [texts, argument]) => {
                texts.iter().for_each(|text| self.tpl(span, text, argument))
            }
            ("required", [_, value])
            | ("deepCopy" | "compact" | "uniq" | "rest" | "initial" | "reverse", [value]) => {
                return value.clone();
            }
            ("ternary", [a, b, _]) => return union([&a[..], b].concat()),
            ("default" | "coalesce" | "or" | "and" | "merge" | "mergeOverwrite" | "concat", _) => {
                let fills_gaps =
                    name != "and" && arguments.concat().iter().any(|shape| *shape != Shape::Absent);
                let all = union(
                    arguments
                        .concat()
                        .into_iter()
                        .filter(|shape| !fills_gaps || *shape != Shape::Absent),
                );
                // A map that is read from elsewhere takes the others' keys, out of our sight.
                let is_held = command.get(1).is_some_and(|first| {
                    !first.fields.is_empty() || matches!(first.term, Term::Dot)
                });
                if name.starts_with("merge") && !self.change_variable(command, &all) && is_held {
                    self.escape(span, &arguments[1..].concat(), true);
                }
                return all;
            }
            ("first" | "last", [list]) => return below(&self.keys, list, &Step::Each),
            ("list" | "tuple", items) => return vec![Shape::List(Arc::new(items.to_vec()))],
            ("append" | "prepend" | "push", [list, item]) => {
                let items = [below(&self.keys, list, &Step::Each), item.clone()]
                    .into_iter()
                    .filter(|shapes| shapes[..] != [Shape::Absent]);
                return vec![Shape::List(Arc::new(items.collect()))];
            }
            ("dict", pairs) => return self.dict(span, pairs),
            ("set", [map, key, _]) => {
                self.look_up(command, 2, key, map);
                let all = union(map.iter().cloned().chain(self.dict(span, &arguments[1..])));
                self.keys_set.insert(step_of(key));
                if !self.change_variable(command, &all) {
                    self.escape(span, &arguments[2], true);
                }
                return all;
            }
            ("pick" | "omit" | "unset", [map, keys @ ..]) => {
                keys.iter().enumerate().for_each(|(position, key)| {
                    drop(self.look_up(command, position + 2, key, map))
                });
                return map.clone();
            }
            ("pluck", [key, maps @ ..]) => {
                return vec![Shape::List(Arc::new(vec![self.look_up(
                    command,
                    1,
                    key,
                    &maps.concat(),
                )]))];
            }
            ("keys", maps) => self.escape(span, &maps.concat(), false),
            (
                "not" | "empty" | "len" | "kindIs" | "kindOf" | "typeIs" | "typeOf" | "typeIsLike"
                | "eq" | "ne" | "all" | "any",
                _,
            ) => {}
            _ => {
                self.escape(span, &arguments.concat(), true);
                return self.text_result(&name, arguments);
            }
        }
        Vec::new()
    }

    fn note_weighing(&mut self, function: &str, arguments: &[Shapes]) {
        let has_typed_verb = |format: &Shape| {
            matches!(format, Shape::Text(format)
                if format.split_str("%").skip(1).any(|verb| !matches!(verb, [b's' | b'v' | b'q', ..])))
        };
        let noted =
            match function {
                "and" | "or" | "not" | "empty" | "all" | "any" | "default" | "coalesce"
                | "ternary" => &mut self.flow.tested,
                "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "has" | "deepEqual" | "kindIs"
                | "typeIs" => &mut self.flow.typed,
                "printf" if arguments.iter().flatten().any(has_typed_verb) => &mut self.flow.typed,
                _ => return,
            };
        noted.extend(arguments.iter().flat_map(keys).cloned());
    }

    /// Reads from `holder` with the key at `position`, which may be computed.
    fn look_up(
        &mut self,
        command: &Command,
        position: usize,
        key: &Shapes,
        holder: &Shapes,
    ) -> Shapes {
        let step = step_of(key);
        match command
            .get(position)
            .filter(|operand| matches!(operand.term, Term::Str(_) | Term::Number(_)))
        {
            Some(literal) => self.read(literal.span, holder, &step),
            None => {
                let span = command[0].span.to(command[command.len() - 1].span);
                let names = Some(self.texts(key)).filter(|names| names.len() == key.len());
                // In a define that nothing calls, this would count as a read of every key.
                let is_top = |key: &Key| self.program.chart_at(key).is_some();
                if names.is_none() && !self.may_run() && keys(holder).any(is_top) {
                    return Vec::new();
                }
                let first = self.flow.escapes.len();
                self.escape(span, holder, false);
                for escape in &mut self.flow.escapes[first..] {
                    escape.names.clone_from(&names);
                    self.flow
                        .computed_reads
                        .extend(names.is_none().then(|| (span, ValuePath::clone(&escape.key))));
                }
                let steps =
                    names.map_or(vec![step], |names| names.into_iter().map(Step::Key).collect());
                union(steps.iter().flat_map(|step| below(&self.keys, holder, step)))
            }
        }
    }

    /// `set` and `merge` change the map in their first argument. Returns whether that is a variable.
    fn change_variable(&mut self, command: &Command, shapes: &Shapes) -> bool {
        let name = command.get(1).and_then(|operand| match &operand.term {
            Term::Variable(name) if operand.fields.is_empty() && name != "$" => Some(name),
            _ => None,
        });
        name.and_then(|name| self.variable(name)).map(|known| known.clone_from(shapes)).is_some()
    }

    fn dict(&mut self, span: Span, pairs: &[Shapes]) -> Shapes {
        let (mut entries, mut computed) = (Vec::new(), None);
        for pair in pairs.chunks_exact(2) {
            if let Step::Key(key) = step_of(&pair[0]) {
                entries.push((key, pair[1].clone()));
            } else {
                self.escape(span, &pair[1], true);
                computed = Some(Shape::Unknown);
            }
        }
        [Shape::Dict(Arc::new(entries))].into_iter().chain(computed).collect()
    }

    fn method(&mut self, span: Span, mut values: Vec<Shapes>) -> Shapes {
        let [method, argument, ..] = &values[..] else { return values.swap_remove(0) };
        if let ([Shape::Object(mount, name)], [Shape::Text(path)]) = (&method[..], &argument[..])
            && name == "Files.Get"
        {
            return vec![Shape::File(mount.clone(), path.clone())];
        }
        // Such as `.Values.Table`, which looked like a key until it got arguments.
        let receivers = keys(method)
            .map(|key| Shape::Key(self.keys.of(&key[..key.len().saturating_sub(1)])))
            .collect();
        self.escape(span, &receivers, true);
        Vec::new()
    }

    /// Follows text as far as `tpl` and `include` need: dumps of values, and names built from parts.
    fn text_result(&self, function: &str, arguments: &[Shapes]) -> Shapes {
        let convert = |convert: fn(&Shape) -> Shape| {
            arguments.last().into_iter().flatten().map(convert).collect()
        };
        let printed = |shapes| self.printed(shapes);
        match (function, arguments) {
            (
                "toYaml" | "toJson" | "toString" | "toYamlPretty" | "indent" | "nindent" | "trim",
                _,
            ) => convert(|shape| match shape {
                Shape::Key(key) | Shape::Dump(key) => Shape::Dump(key.clone()),
                Shape::File(..) | Shape::Absent => shape.clone(),
                _ => Shape::Unknown,
            }),
            ("fromYaml" | "fromJson", _) => convert(|shape| match shape {
                Shape::Dump(key) => Shape::Key(key.clone()),
                _ => Shape::Unknown,
            }),
            ("split" | "splitList", [separator, _])
                if separator[..] == [Shape::Text(".".into())] =>
            {
                convert(|shape| match shape {
                    Shape::Text(path) => Shape::Parts(path.clone()),
                    _ => Shape::Unknown,
                })
            }
            ("print", parts) => {
                parts.iter().map(printed).reduce(Printed::then).unwrap_or_default().shapes()
            }
            ("printf", [format, parts @ ..]) => match &format[..] {
                [Shape::Text(format)] => formatted(format, parts.iter().map(printed)).shapes(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    pub fn printed(&self, shapes: &Shapes) -> Printed {
        let texts = Some(self.texts(shapes)).filter(|texts| texts.len() == shapes.len());
        texts.map_or(Printed::ANYTHING, Printed::one_of)
    }

    fn texts(&self, shapes: &Shapes) -> Vec<Text> {
        let text = |shape: &Shape| match shape {
            Shape::Text(text) => Some(text.clone()),
            Shape::Object(mount, name) if name == "Template.BasePath" => {
                Some(format!("{}/templates", self.program.chart_at(mount)?.1).into())
            }
            Shape::Object(mount, name) if name == "Chart.Name" => {
                self.program.chart_at(mount)?.1.rsplit('/').next().map(Text::from)
            }
            _ => None,
        };
        shapes.iter().filter_map(text).collect()
    }

    fn include(&mut self, command: &Command, names: &Shapes, argument: &Shapes) -> Printed {
        let (is_open, names) = (self.texts(names).len() < names.len(), self.texts(names));
        match command.get(1).map(|operand| (&operand.term, operand.span)) {
            Some((Term::Str(name), span)) => {
                drop(self.flow.calls.insert(unquoted(name, span).span, name.clone()))
            }
            _ if is_open => {
                self.flow.computed_calls.push((command[0].span, None));
                self.escape(command[0].span, argument, true);
            }
            _ => self
                .flow
                .computed_calls
                .extend(names.iter().map(|name| (command[0].span, Some(name.clone())))),
        }
        let printed = names.iter().map(|name| self.call(name, argument.clone()));
        printed.reduce(Printed::or).filter(|_| !is_open).unwrap_or_default()
    }

    /// Walks each string that could be rendered: in any layer, since another environment may pick it.
    fn tpl(&mut self, call: Span, text: &Shape, argument: &Shapes) {
        match text {
            Shape::File(mount, name) => {
                let named = self
                    .program
                    .chart_at(mount)
                    .and_then(|(chart, _)| chart.files.iter().find(|file| *name == file.name));
                let content = named.and_then(|file| file.read(self.sources).ok());
                self.flow.inputs.files.extend(named.map(|file| (file.clone(), content.clone())));
                if let Some(file) = content {
                    self.body(Span::start_of(file.id), &file.template().body, argument.clone());
                }
            }
            Shape::Key(key) | Shape::Dump(key) => {
                for (scalar, template) in self.strings_at(key).iter() {
                    self.body(*scalar, &template.body, argument.clone());
                }
            }
            Shape::Text(text) if !text.contains_str("{{") => {}
            Shape::Text(_) | Shape::Unknown => self.flow.unfollowed_texts.push(call),
            _ => {}
        }
    }

    fn strings_at(&mut self, key: &Key) -> Strings {
        let parse = || {
            let written = written_at(self.sources, self.resolved, key);
            let parsed = written.iter().filter_map(|(scalar, _)| {
                Some((*scalar, string_template(&*self.sources.file(scalar.file)?, *scalar)?))
            });
            let parsed = parsed.collect();
            self.flow.inputs.strings.push((ValuePath::clone(key), written));
            parsed
        };
        self.strings.entry(key.clone()).or_insert_with(parse).clone()
    }
}

/// Of `printf`, only the verbs that copy a text.
fn formatted(format: &[u8], mut arguments: impl Iterator<Item = Printed>) -> Printed {
    let mut pieces = format.split_str("%");
    let start = Printed::exactly(pieces.next().unwrap_or_default());
    let whole = pieces.fold(start, |start, piece| match (piece, arguments.next()) {
        ([b's' | b'v', rest @ ..], Some(argument)) => {
            start.then(argument).then(Printed::exactly(rest))
        }
        _ => Printed::ANYTHING,
    });
    if arguments.next().is_none() { whole } else { Printed::ANYTHING }
}
