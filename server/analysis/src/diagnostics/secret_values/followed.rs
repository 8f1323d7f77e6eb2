//! Follows a Secret's data back through code that need not run: variables, helpers, files and `tpl`.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use bstr::ByteSlice;
use chart::{File, Resolved, Sources};
use template::syntax::Keyword;
use values::{Span, Step, ValuePath};

use super::{each_scalar, in_layers};
use crate::flow::{Flow, Program, Shape, string_template};
use crate::outline::{Outline, Read};
use crate::rules::{Family, Member};

/// The keys that `sections` may print, and the code that they pass through.
pub fn from(family: &Family, member: &Member, sections: &[Span]) -> (Vec<ValuePath>, Vec<Span>) {
    if sections.is_empty() {
        return Default::default();
    }
    let (sources, resolved) = (family.sources, &*member.resolved);
    let mut search = Search {
        sources,
        resolved,
        flow: &family.flow(member),
        program: &Program::new(sources, resolved, None),
        waiting: sections.iter().map(|span| (*span, Role::Secret)).collect(),
        keys: BTreeSet::new(),
    };
    let (mut done, mut outlines) = (BTreeSet::new(), HashMap::new());
    while let Some((span, role)) = search.waiting.pop() {
        let Some(file) = sources.file(span.file).filter(|_| done.insert((span, role))) else {
            continue;
        };
        let outline = match role {
            Role::String => {
                string_template(&file, span).map(|string| Rc::new(Outline::of(&string)))
            }
            _ => Some(Rc::clone(
                outlines.entry(file.id).or_insert_with(|| Rc::new(Outline::of(file.template()))),
            )),
        };
        outline.inspect(|outline| search.visit(&file, outline, span, role));
    }
    let code = done.into_iter().filter(|(_, role)| *role != Role::String).map(|(span, _)| span);
    (search.keys.into_iter().collect(), code.collect())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Code in the Secret's own template.
    Secret,
    /// Code that others may call too, whose argument has counted at the call.
    Helper,
    /// A string of a layer, which `tpl` may render.
    String,
}

struct Search<'a> {
    sources: &'a Sources,
    resolved: &'a Resolved,
    flow: &'a Flow,
    program: &'a Program,
    waiting: Vec<(Span, Role)>,
    keys: BTreeSet<ValuePath>,
}

impl Search<'_> {
    fn visit(&mut self, file: &File, outline: &Outline, code: Span, role: Role) {
        // What an `if` tests is not printed.
        let tests: Vec<Span> = (outline.reads.iter().filter(|read| holds(code, read.span)))
            .flat_map(|read| &read.guards)
            .filter(|guard| guard.keyword == Keyword::If)
            .map(|guard| guard.condition)
            .filter(|condition| *condition != code)
            .collect();
        let counts = |span: Span| holds(code, span) && !tests.iter().any(|test| holds(*test, span));
        for read in outline.reads.iter().filter(|read| counts(read.span)) {
            let keys = self.flow.reads.get(&read.span);
            let is_own = role != Role::Helper || self.flow.spellings.contains(&read.span);
            if read.is_last && is_own {
                keys.into_iter().flatten().for_each(|key| self.add(key));
            }
            if read.is_last || keys.is_none() {
                let givers = self.givers(file, outline, read);
                self.waiting.extend(givers.into_iter().map(|giver| (giver, role)));
            }
        }

        let written = self.flow.calls.iter().map(|(span, name)| (span, Some(name)));
        let computed = self.flow.computed_calls.iter().map(|(span, name)| (span, name.as_ref()));
        let names = written.chain(computed).filter(|(span, _)| counts(**span));
        for called in names.filter_map(|(_, name)| self.program.library.get(name?)) {
            let template = &called.template;
            let define = template.defines.iter().find(|define| define.name.span == called.span());
            let whole = Span::new(template.file, 0..template.source.len());
            self.waiting.push((define.map_or(whole, |define| define.span), Role::Helper));
        }
        for path in outline.paths.iter().filter(|path| counts(path.span)) {
            let files = self.program.charts.iter().flat_map(|(_, chart, _)| &chart.files);
            let named = files.filter(|file| path.text == file.name);
            for file in named.filter_map(|file| file.read(self.sources).ok()) {
                self.waiting.push((Span::new(file.id, 0..file.text().len()), Role::Helper));
            }
        }
        // Some helpers are told a key as text, such as "auth.password", and look it up.
        let strings = outline.strings.iter().filter(|span| role == Role::Secret && counts(**span));
        for text in strings.map(|span| file.slice(*span)).filter(|text| text.contains(&b'.')) {
            let path = ValuePath::of_keys(text.trim_with(|end| "\"`".contains(end)).split_str("."));
            self.program.charts.iter().for_each(|(mount, ..)| {
                let key = mount.join(&path);
                if self.resolved.values.at(&key).is_some() {
                    self.add(&key);
                }
            });
        }
    }

    /// The code that gives a variable or the dot its value.
    fn givers(&self, file: &File, outline: &Outline, read: &Read) -> Vec<Span> {
        let Some(variable) = outline.variables.iter().find(|it| it.places.contains(&read.span))
        else {
            let is_computed = self.flow.others.get(&read.span).is_some_and(|shapes| {
                shapes.iter().any(|shape| !matches!(shape, Shape::Context(_) | Shape::Object(..)))
            });
            let guard = read.guards.iter().rfind(|it| it.keyword != Keyword::If && !it.is_else);
            return Vec::from_iter(guard.filter(|_| is_computed).map(|guard| guard.condition));
        };
        let changes = |place: &&Span| {
            let after = file.text()[place.end as usize..].trim_start();
            let is_target = |call: &crate::outline::Call| {
                matches!(call.function.name, "set" | "merge" | "mergeOverwrite" | "mustMerge")
                    && call.arguments.first().is_some_and(|first| holds(*first, **place))
            };
            [":=", "=", ","].iter().any(|sign| after.starts_with_str(sign))
                || outline.calls.iter().any(is_target)
        };
        let action = |place: &Span| outline.actions.iter().find(|action| holds(**action, *place));
        variable.places.iter().filter(changes).filter_map(action).copied().collect()
    }

    fn add(&mut self, key: &ValuePath) {
        // A key that is computed from the top could be any, and a chart's values hold every key.
        let is_vague = self.program.charts.iter().any(|(mount, ..)| {
            key.strip_prefix(&mount[..]).is_some_and(|rest| rest.iter().all(|it| *it == Step::Each))
        });
        if is_vague || !self.keys.insert(key.clone()) {
            return;
        }
        for node in in_layers(self.resolved, key) {
            each_scalar(node, &mut Vec::new(), &mut |_, scalar| {
                if scalar.as_text().is_some_and(|text| text.contains_str("{{")) {
                    self.waiting.push((scalar.origin.value_span(), Role::String));
                }
            });
        }
    }
}

/// Whether `inner` starts within `outer`.
fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && (outer.start..outer.end).contains(&inner.start)
}
