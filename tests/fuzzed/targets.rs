//! What must hold for any input to the parsers. The fuzzer in `fuzz/` and a quick test both run these.

use std::sync::Arc;

use template::source_map::{SourceMap, Texts};
use template::{Chance, Evaluator, Library, Runtime, Template, Trace, apply};
use values::formats::set::{self, Flag};
use values::formats::yaml::{self, Numbers, Reading};
use values::formats::{json, toml};
use values::{Cause, Dialect, Draft, FileId, Map, Node, Origin, Problem, Span, Text, Value, work};

pub type Target = fn(&[u8]);

/// Each with its name, and inputs to start from: one to a line, with `\\n` for a line break.
pub const TARGETS: [(&str, Target, &str); 7] = [
    ("template", template, include_str!("seeds/template.txt")),
    ("set", set, include_str!("seeds/set.txt")),
    ("printf", printf, include_str!("seeds/printf.txt")),
    ("constraint", constraint, include_str!("seeds/constraint.txt")),
    ("regex", regex, include_str!("seeds/regex.txt")),
    ("managed_fields", managed_fields, include_str!("seeds/managed_fields.txt")),
    ("yaml", yaml, include_str!("seeds/yaml.txt")),
];

const FILE: FileId = FileId(0);
const READING: Reading =
    Reading { numbers: Numbers::Float, refuses_duplicates: false, merges_documents: false };
/// Far below a real render's, so that runaway inputs do not slow the search.
const ALLOWANCE: u64 = 2_000_000;
const VALUES: &[u8] = b"{a: 1.5, s: 'x {{ .Values.a }}', l: [1, b, {c: null}], m: {k: {t: true}}}";

fn assert_inside(span: Span, text: &[u8]) {
    assert!(
        span.file != FILE || text.get(span.range()).is_some(),
        "{span:?} lies outside the text"
    );
}

fn assert_placed(problem: &Problem, text: &[u8]) {
    let related = problem.related.iter().map(|(span, _)| *span);
    problem.span.into_iter().chain(related).for_each(|span| assert_inside(span, text));
}

fn assert_all_inside(node: &Node, text: &[u8]) {
    assert_inside(node.origin.key, text);
    assert_inside(node.origin.value_span(), text);
    node.children().for_each(|(_, child)| assert_all_inside(child, text));
}

fn sample() -> Node {
    yaml::read(FileId(1), VALUES, READING).unwrap()
}

fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    work::allowing(&mut { ALLOWANCE }, || apply(function, arguments, Dialect::HELM_4).ok())
}

/// The first line, and the rest.
fn two_texts(data: &[u8]) -> [Value; 2] {
    let mut parts = data.splitn(2, |byte| *byte == b'\n');
    [(); 2].map(|()| parts.next().unwrap_or_default().into())
}

/// A trace changes no output, and every place that it names is in the text.
fn template(data: &[u8]) {
    let template = Arc::new(Template::parse(FILE, data.into()));
    let problems = template.problems(Dialect::HELM_4);
    problems.iter().for_each(|problem| assert_placed(problem, data));
    // That one function is slow by design.
    if !problems.is_empty() || String::from_utf8_lossy(data).contains("derivePassword") {
        return;
    }
    let (mut library, source) = (Library::default(), Text::new(data));
    library.add("test".into(), &template);
    let texts: Texts =
        Arc::new(move |file| Some(if file == FILE { source.clone() } else { VALUES.into() }));
    let render = |is_traced: bool| {
        let mut evaluator = Evaluator::new(&library, Runtime::new(Dialect::HELM_4, Chance::Stable));
        evaluator.units = ALLOWANCE;
        evaluator.trace = is_traced.then(|| Trace {
            texts: texts.clone(),
            watch: Some(FILE),
            sightings: Vec::new(),
        });
        let values = Value::thaw(&sample(), is_traced.then(|| Cause::root(&sample())));
        let (draft, outcome) =
            evaluator.render(b"test", Map::from_iter([("Values", values)]).into());
        outcome.as_ref().inspect_err(|problem| assert_placed(problem, data)).ok();
        (!evaluator.is_spent()).then(|| (draft.finish(), outcome.is_ok()))
    };
    let Some((((plain, _), passes), ((traced, cause), passes_traced))) =
        render(false).zip(render(true))
    else {
        return;
    };
    assert_eq!((plain, passes), (traced.clone(), passes_traced));
    for segment in SourceMap::new(cause.as_ref(), traced.len(), &texts).segments {
        assert!(traced.get(segment.range).is_some());
        assert_inside(segment.writer, data);
    }
}

fn set(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    for (flag, dialect) in [
        (Flag::Typed, Dialect::HELM_4),
        (Flag::Typed, Dialect::ATDTOOL),
        (Flag::String, Dialect::HELM_3),
        (Flag::Json, Dialect::HELM_4),
        (Flag::File, Dialect::HELM_4),
        (Flag::Literal, Dialect::HELM_4),
    ] {
        for mut values in [sample(), Node::empty_map(Origin::NONE)] {
            match set::apply(&mut values, flag, FILE, &text, dialect, &mut |_| Ok("read".into())) {
                Ok(()) => assert_all_inside(&values, text.as_bytes()),
                Err(problem) => assert_placed(&problem, text.as_bytes()),
            }
        }
    }
}

/// Without a verb, a format prints as it is.
fn printf(data: &[u8]) {
    let [format, text] = two_texts(data);
    let all = [
        text,
        42_isize.into(),
        (-1.5e21).into(),
        true.into(),
        Value::NIL,
        Value::thaw(&sample(), None),
    ];
    for first in 0..all.len() {
        call("printf", &[std::slice::from_ref(&format), &all[first..]].concat());
    }
    if !data.contains(&b'%') {
        assert_eq!(
            call("printf", std::slice::from_ref(&format)).unwrap().as_text(),
            format.as_text()
        );
    }
}

/// A constraint that is given twice means the same.
fn constraint(data: &[u8]) {
    let [constraint, version] = two_texts(data);
    let written = constraint.as_text().unwrap();
    let twice = Value::from([&written[..], b" || ", written].concat());
    let [once, twice] = [constraint, twice]
        .map(|it| call("semverCompare", &[it, version.clone()]).map(|it| it.is_true()));
    assert!(once.zip(twice).is_none_or(|(once, twice)| once == twice));
    call("semver", &[version]);
}

/// A pattern matches if and only if it finds something.
fn regex(data: &[u8]) {
    let [pattern, text] = two_texts(data);
    let matches = call("mustRegexMatch", &[pattern.clone(), text.clone()]);
    let found = call("mustRegexFindAll", &[pattern.clone(), text.clone(), (-1_isize).into()]);
    assert!(matches.zip(found).is_none_or(|(matches, found)| matches.is_true() == found.is_true()));
    call("mustRegexReplaceAll", &[pattern.clone(), text.clone(), text.clone()]);
    call("mustRegexSplit", &[pattern, text, 3_isize.into()]);
}

fn managed_fields(data: &[u8]) {
    let Ok(entries) = yaml::read(FILE, data, READING) else { return };
    if let Err(problem) = kube::managed_fields::decode(&entries) {
        assert_placed(&problem, data);
    }
}

/// Whatever loads has its places in the text, and can be written in each format.
fn yaml(data: &[u8]) {
    let text = &*yaml::decode(data);
    let merging =
        Reading { numbers: Numbers::Json, refuses_duplicates: true, merges_documents: true };
    let whole = [
        yaml::read(FILE, text, READING),
        yaml::read_values(FILE, text, merging),
        json::read(FILE, text),
    ];
    for outcome in whole.into_iter().chain(yaml::read_documents(FILE, text, READING)) {
        let Ok(node) = outcome.inspect_err(|problem| assert_placed(problem, text)) else {
            continue;
        };
        assert_all_inside(&node, text);
        let value = Value::thaw(&node, None);
        work::allowing(&mut { ALLOWANCE }, || {
            _ = yaml::write(&value, &mut Draft::default());
            _ = yaml::write_pretty(&value, &mut Draft::default());
            _ = toml::write(&value, &mut Draft::default(), Dialect::HELM_4);
        });
    }
}
