//! The one place where unit tests touch the engine.

use std::sync::Arc;

use values::{Dialect, FileId, Result, Value};

use crate::{Chance, Evaluator, Library, Runtime, Template};

pub fn render_as(dialect: &'static Dialect, chance: Chance, source: &str) -> Result<String> {
    let template = Arc::new(Template::parse(FileId(0), source.into()));
    if let Some(problem) = template.problems(dialect).into_iter().next() {
        return Err(problem);
    }
    let mut library = Library::default();
    library.add("test".into(), &template);
    let context = Value::from(values::Map::default());
    let (out, outcome) =
        Evaluator::new(&library, Runtime::new(dialect, chance)).render(b"test", context);
    outcome.map(|()| String::from_utf8_lossy(&out.bytes).into_owned())
}

pub fn render(source: &str) -> Result<String> {
    render_as(Dialect::HELM_4, Chance::Real, source)
}

#[track_caller]
pub fn check(source: &str, expected: &str) {
    assert_eq!(render(source).as_deref().map_err(ToString::to_string), Ok(expected), "{source}");
}

#[track_caller]
pub fn check_fails(source: &str, words: &str) {
    let problem = render(source).expect_err(source);
    assert!(problem.message.contains(words), "{source}: {problem}");
}
