//! Answers the functions that look outside a template. Only files are really read.

use std::cell::RefCell;
use std::path::Path;

use template::Host;
use template::source_map::{Segment, Source, SourceMap};
use values::cause::Link;
use values::{Cause, Data, FileId, List, Map, Node, Origin, Problem, Result, Span, Step, Value};

use super::partial::{Doubt, Partial, STAND_IN, reference};
use crate::Sources;
use crate::sources::normalize;

pub struct Outside<'a> {
    pub sources: &'a Sources,
    /// Paths count from here.
    pub folder: &'a Path,
    /// The place of calls in text that is no file.
    pub place: Span,
    /// What is in doubt about `.Values`.
    pub doubts: &'a [Doubt],
    /// The trace knows each of these as a value whose key is its position, which no map has.
    pub drawn: RefCell<Vec<Doubt>>,
}

impl Outside<'_> {
    fn draw(&self, text: &str, doubt: Doubt) -> Value {
        let mut drawn = self.drawn.borrow_mut();
        let position = drawn.iter().position(|it| *it == doubt).unwrap_or_else(|| {
            drawn.push(doubt);
            drawn.len() - 1
        });
        let root = Cause::root(&Node::empty_map(Origin::NONE));
        Value::from(text).caused_by(Some(root.child(Step::Index(position), None)))
    }

    pub fn text(&self, field: &Partial) -> Value {
        match field.own_doubt() {
            Some(doubt) => self.draw(&field.text(), doubt.clone()),
            None => field.text().into(),
        }
    }

    /// Why these bytes are in doubt, if they are.
    pub fn doubt_in(&self, map: &SourceMap, segment: &Segment) -> Option<Doubt> {
        let made_from = map.values(segment).filter_map(|it| self.doubt_about(it, !it.is_name_only));
        let decided_by = map.conditions(segment).filter_map(|it| self.doubt_about(it, false));
        let decided_by = decided_by.map(|it| Doubt { has_value: true, ..it });
        made_from.chain(decided_by).min_by_key(|it| it.has_value)
    }

    fn doubt_about(&self, source: &Source, is_used_whole: bool) -> Option<Doubt> {
        if let Some(Step::Index(position)) = source.key.first() {
            return self.drawn.borrow().get(*position).cloned();
        }
        let concerns = |it: &&Doubt| match source.key.starts_with(&it.key) {
            true => !source.is_name_only || source.key.len() > it.key.len(),
            false => is_used_whole && it.key.starts_with(&source.key),
        };
        self.doubts.iter().filter(concerns).min_by_key(|it| it.has_value).cloned()
    }

    fn expand_references(&self, value: &Value, place: Span, depth: usize) -> Value {
        let expand = |it: &Value| values::deeper(|| self.expand_references(it, place, depth + 1));
        match &value.data {
            _ if depth > values::MAX_DEPTH => Value::NIL,
            Data::Map(map) => {
                Map::from_iter(map.snapshot().into_iter().map(|(key, it)| (key, expand(&it))))
                    .into()
            }
            Data::List(list) => List::from_iter(list.items().iter().map(expand)).into(),
            Data::Str(text) => {
                reference(text, place).map_or(value.clone(), |doubt| self.draw(STAND_IN, doubt))
            }
            _ => value.clone(),
        }
    }

    fn look_at(&self, function: &str, name: &str) -> Result<Value> {
        let path = normalize(&self.folder.join(name));
        // The name is not repeated, since a template may have made it from a secret.
        let unreadable = |_| Problem::new("there is nothing to read at this path");
        Ok(match function {
            "isFile" => self.sources.is_file(&path).into(),
            "isDir" => self.sources.is_folder(&path).into(),
            "readFile" => {
                let file = self.sources.read(&path).map_err(unreadable)?;
                let whole = Span::new(file.id, 0..file.text().len());
                Value::from(file.text().clone()).caused_by(Some(Cause::new(Link::File(whole))))
            }
            _ => {
                let entries = self.sources.list(&path).map_err(unreadable)?;
                let describe = |own: &str| -> Option<Value> {
                    let is_folder = self.sources.is_folder(&path.join(own));
                    if function == "readDirEntries" {
                        let fields = [("Name", own.into()), ("IsDir", is_folder.into())];
                        return Some(Map::from_iter(fields).into());
                    }
                    let folder = name.trim_start_matches("./").trim_end_matches('/');
                    let joined = match folder {
                        "" | "." => own.into(),
                        _ => format!("{folder}/{own}"),
                    };
                    (!is_folder).then(|| joined.into())
                };
                List::from_iter(
                    entries.iter().filter_map(|it| describe(&it.name.to_string_lossy())),
                )
                .into()
            }
        })
    }
}

impl Host for Outside<'_> {
    fn call(&self, function: &'static str, span: Span, arguments: &[Value]) -> Result<Value> {
        let place = if span.file == FileId::NONE { self.place } else { span };
        let first = arguments.first().and_then(Value::as_text).map(|it| it.lossy());
        let first = first.ok_or_else(|| Problem::new("expected a string"));
        let what = match function {
            "expandSecretRefs" => return Ok(self.expand_references(&arguments[0], place, 0)),
            "expandenv" if first.as_ref().is_ok_and(|it| !it.contains('$')) => {
                return Ok(arguments[0].clone());
            }
            "readFile" | "readDir" | "readDirEntries" | "isFile" | "isDir" => match first? {
                name if Path::new(&*name).has_root() => "a file outside the repository".into(),
                name => return self.look_at(function, &name),
            },
            // A name that has a cause was made from values.
            "env" | "requiredEnv" if arguments[0].cause.is_none() => {
                format!("the environment variable {}", first?)
            }
            "env" | "requiredEnv" | "expandenv" => "an environment variable".into(),
            _ => format!("the result of `{function}`"),
        };
        // An unset variable lets the template's own default show.
        Ok(self.draw(if function == "env" { "" } else { STAND_IN }, Doubt::new(place, what)))
    }

    fn stand_in(&self, cause: &Cause) -> Option<Value> {
        let whole = Cause::derived([cause.clone()]);
        let map = SourceMap::new(whole.as_ref(), 1, &self.sources.texts());
        let doubt = map.segments.iter().find_map(|it| self.doubt_in(&map, it))?;
        Some(self.draw(STAND_IN, Doubt { has_value: false, ..doubt }))
    }
}
