//! Short forms of values, places and lists of names, for people to read.

use std::hash::Hash;

use chart::sources::Storage;
use chart::{Sources, Target};
use rustc_hash::{FxHashMap, FxHashSet};
use values::formats::{json, yaml};
use values::{Draft, FileId, Node, Span, Value};

const MAX_BRIEF: usize = 60;

/// The value on one line, quoted if YAML would need that, and cut if it is long.
pub fn brief(node: &Node) -> String {
    brief_value(&Value::thaw(node, None))
}

pub(crate) fn brief_value(value: &Value) -> String {
    let try_plain = value.as_text().is_some_and(|text| text.len() <= MAX_BRIEF);
    let plain = try_plain
        .then(|| as_yaml(value))
        .filter(|text| Some(text.trim_end().as_bytes()) == value.as_text().map(|text| &**text));
    let mut draft = Draft::default();
    let text = match plain {
        Some(text) => text.trim_end().to_string().into(),
        None if json::write(value, &mut draft, json::Style::Raw).is_ok() => {
            String::from_utf8_lossy(&draft.bytes)
        }
        None => value.type_name().into(),
    };
    let mut characters = text.chars().map(|character| {
        if character.is_control() { char::REPLACEMENT_CHARACTER } else { character }
    });
    let mut shown: String = characters.by_ref().take(MAX_BRIEF).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}

/// The value as `toYaml` writes it.
pub fn as_yaml(value: &Value) -> String {
    let mut draft = Draft::default();
    yaml::write(value, &mut draft)
        .map_or(String::new(), |()| String::from_utf8_lossy(&draft.bytes).into())
}

/// `values/dev/lobby.yaml:3`, or the name of a flag.
pub fn place(sources: &Sources, span: Span) -> String {
    match (sources.file(span.file), sources.locate(span)) {
        (Some(file), _) if file.storage == Storage::Argument => file.path.display().to_string(),
        (_, Some((file, line))) => format!("{file}:{line}"),
        _ => String::new(),
    }
}

/// `dev/lobby.yaml:3`, or the name of a flag.
pub fn short_place(sources: &Sources, span: Span) -> String {
    let path = short_path(sources, span.file);
    match sources.file(span.file).filter(|file| file.storage != Storage::Argument) {
        Some(file) => format!("{path}:{}", file.lines().number_of(span.start as usize) + 1),
        None => path,
    }
}

/// `dev/lobby.yaml`: the file with the folder that tells it from its namesakes.
pub fn short_path(sources: &Sources, file: FileId) -> String {
    let Some(file) = sources.file(file).filter(|file| file.storage != Storage::Argument) else {
        return place(sources, Span::start_of(file));
    };
    let parts: Vec<_> = file.path.iter().map(|part| part.to_string_lossy()).collect();
    let says_little = |part: &std::borrow::Cow<str>| {
        matches!(&**part, "modules" | "templates" | "ci")
            || file.path.ends_with(chart::groups::DEPLOY_YAML) && **part != *"default"
    };
    let kept = if parts.iter().nth_back(1).is_some_and(says_little) { 3 } else { 2 };
    parts[parts.len().saturating_sub(kept).max(1).min(parts.len() - 1)..].join("/")
}

/// `a, b and c`, or `a, b, c and 4 more`.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().into()).collect();
    if items.len() > most + 1 {
        let more = format!("{} more", items.len() - most);
        items.splice(most.., [more]);
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// `dev / lobby 1.1.11.1 and 1.1.11.2; dev and prod / gate`: each chart once, with its addresses.
pub fn targets<'t>(targets: impl IntoIterator<Item = &'t Target>) -> String {
    let describe = |of_chart: Vec<&'t Target>| {
        let addresses = of_chart.iter().filter_map(|target| Some(target.instance()?.address()));
        let has_release = of_chart.iter().any(|target| target.instance().is_none());
        let parts = Vec::from_iter(addresses);
        let release = (has_release && !parts.is_empty()).then(|| "release".to_string());
        let parts = list(release.into_iter().chain(parts), 3);
        (
            &of_chart[0].environment.name,
            format!("{} {parts}", of_chart[0].label).trim_end().to_string(),
        )
    };
    let charts = group_by(targets, |target| (&target.chart, &target.environment.name));
    let alike = group_by(charts.into_iter().map(describe), |(_, chart)| chart.clone());
    let join = |same: Vec<(&String, String)>| {
        format!("{} / {}", list(same.iter().map(|it| it.0), 4), same[0].1)
    };
    alike.into_iter().map(join).collect::<Vec<_>>().join("; ")
}

/// Items with equal keys together, in the order in which the keys first appear.
pub fn group_by<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut positions) = (Vec::<Vec<T>>::new(), FxHashMap::default());
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// The first of each item, in order.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut known = FxHashSet::default();
    items.into_iter().filter(|item| known.insert(item.clone())).collect()
}

/// A problem as plain lines, for where there is no room for snippets.
pub fn problem(sources: &Sources, problem: &values::Problem) -> String {
    problem_lines(sources, problem, place)
}

/// For a narrow pane.
pub fn short_problem(sources: &Sources, problem: &values::Problem) -> String {
    problem_lines(sources, problem, short_place)
}

fn problem_lines(
    sources: &Sources,
    problem: &values::Problem,
    place: fn(&Sources, Span) -> String,
) -> String {
    let at = |span: Option<Span>, message: &str| {
        span.map_or(message.into(), |span| format!("{}: {message}", place(sources, span)))
    };
    let related = problem.related.iter().map(|(span, message)| at(Some(*span), message));
    let lines = [at(problem.span, problem.message.trim_end())]
        .into_iter()
        .chain(related)
        .chain(problem.notes.clone());
    lines.chain(problem.help.clone()).collect::<Vec<_>>().join("\n")
}
