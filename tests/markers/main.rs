//! Checks the blame from outside, knowing nothing of how it is made.
//!
//! One value at a time is set in a layer of the test's own. A line that then shows a marker must
//! name that key and the layer's line, and a line that changes must name the key as a value or a
//! condition. The fixtures must pass in full. For other charts:
//!
//!     CHARTS=folder cargo test --release --test markers -- --ignored --nocapture

mod subject;

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value as Json, json};
use subject::{Leaf, Line, Subject};

const MARKER: &str = "zq7marker";
/// Of a public chart's values, this many are marked and this many changed.
const SAMPLE: usize = 60;

#[derive(Default)]
struct Tally {
    marked: usize,
    /// Values named on marked lines.
    named: usize,
    changed: usize,
    unmarked: Vec<String>,
    unexplained: Vec<String>,
}

#[test]
fn every_line_of_the_fixtures_names_its_causes() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let subjects = [
        ("shop", "--env prod"),
        ("shop", "--env default"),
        ("arena/charts/lobby", "--env prod --manifests"),
        ("arena/charts/lobby", "--env dev --instance 1.1.11.2"),
        ("arena/charts/gateway", "--env prod --manifests"),
        ("arena/charts/gateway", "--env default"),
        ("arena/charts/leaderboard", "--env prod"),
    ];
    let tally = measure(
        subjects.map(|(chart, flags)| Subject::new(&fixtures.join(chart), flags).unwrap()).into(),
        usize::MAX,
    );
    assert_eq!((tally.unmarked, tally.unexplained), (vec![], vec![]));
    assert!(tally.marked > 50 && tally.changed > 200 && tally.named <= 3 * tally.marked);
}

#[test]
#[ignore = "needs a folder of charts in CHARTS"]
fn public_charts_name_nearly_all_causes() {
    let folder = std::env::var_os("CHARTS").expect("CHARTS names a folder of charts");
    let charts: Vec<_> =
        Path::new(&folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let subjects: Vec<Subject> = charts
        .par_iter()
        .filter_map(|chart| Subject::new(chart, "--kube-version 1.34.0 --skip-schema-validation"))
        .collect();
    println!("{} of {} charts render with their defaults", subjects.len(), charts.len());
    let tally = measure(subjects, SAMPLE);
    tally.unmarked.iter().chain(&tally.unexplained).for_each(|miss| println!("{miss}"));
    let found = |all: usize, missed: &[String]| {
        format!(
            "{} of {all} ({:.2}%)",
            all - missed.len(),
            100.0 - 100.0 * missed.len() as f64 / all as f64
        )
    };
    println!("marked lines found: {}", found(tally.marked, &tally.unmarked));
    println!("values named on such a line: {:.2}", tally.named as f64 / tally.marked as f64);
    println!("changed lines explained: {}", found(tally.changed, &tally.unexplained));
    assert!(tally.unmarked.len() * 100 <= tally.marked && tally.named <= 3 * tally.marked);
}

fn measure(subjects: Vec<Subject>, most: usize) -> Tally {
    let measure_one = |subject: &Subject| {
        let mut tally = Tally::default();
        let mut leaves = subject.leaves();
        fastrand::Rng::with_seed(1).shuffle(&mut leaves);
        leaves
            .iter()
            .filter(|leaf| leaf.value.is_string())
            .take(most)
            .for_each(|leaf| mark(subject, leaf, &mut tally));
        leaves.iter().take(most).for_each(|leaf| change(subject, leaf, &mut tally));
        tally
    };
    subjects.par_iter().map(measure_one).reduce(Tally::default, |a, b| Tally {
        marked: a.marked + b.marked,
        named: a.named + b.named,
        changed: a.changed + b.changed,
        unmarked: [a.unmarked, b.unmarked].concat(),
        unexplained: [a.unexplained, b.unexplained].concat(),
    })
}

fn mark(subject: &Subject, leaf: &Leaf, tally: &mut Tally) {
    let layer = subject.layer_with(leaf, json!(MARKER));
    let layer_line = layer.lines().position(|line| line.contains(MARKER)).unwrap() + 1;
    // Only the layer's line tells a subchart's copy of a global from any other value.
    let is_marker = |value: &Json| {
        let at_layer_line =
            value["file"].as_str().is_some_and(|file| file.ends_with(subject::LAYER))
                && value["line"] == layer_line;
        at_layer_line && leaf.is_called(value["key"].as_str().unwrap())
    };
    for line in
        subject.render(&layer).into_iter().flatten().filter(|line| line.text.contains(MARKER))
    {
        let values = line.blame["values"].as_array().unwrap();
        tally.marked += 1;
        tally.named += values.len();
        tally.unmarked.extend(
            (!values.iter().any(is_marker)).then(|| subject.describe("unmarked", leaf, &line)),
        );
    }
}

fn change(subject: &Subject, leaf: &Leaf, tally: &mut Tally) {
    let changed = match &leaf.value {
        Json::Bool(flag) => json!(!flag),
        Json::Number(number) => json!(number.as_f64().unwrap() as i64 + 1),
        other => json!(format!("{}x", other.as_str().unwrap_or_default())),
    };
    let Some(after) = subject.render(&subject.layer_with(leaf, changed)) else { return };
    for (these, those) in [(&after, &subject.baseline), (&subject.baseline, &after)] {
        // Where a line occurs more often on one side, that many of its occurrences must name the key.
        let mut alike: HashMap<(&str, &str), (Vec<&Line>, usize)> = HashMap::new();
        these
            .iter()
            .filter(|line| subject.is_steady(line))
            .for_each(|line| alike.entry(line.identity()).or_default().0.push(line));
        those.iter().for_each(|line| alike.entry(line.identity()).or_default().1 += 1);
        for (lines, kept) in alike.into_values().filter(|(lines, kept)| lines.len() > *kept) {
            let (explained, others): (Vec<&Line>, Vec<&Line>) =
                lines.iter().partition(|line| line.keys().any(|key| leaf.lies_in(key)));
            tally.changed += lines.len() - kept;
            let missing = (lines.len() - kept).saturating_sub(explained.len());
            tally.unexplained.extend(
                others.iter().take(missing).map(|line| subject.describe("unexplained", leaf, line)),
            );
        }
    }
}
