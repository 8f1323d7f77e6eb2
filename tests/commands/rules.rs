//! Each rule's example must fire on its marked line, and its near miss must stay quiet.

use analysis::rules::{self, EXAMPLE_BASE, Rule};
use rayon::prelude::*;
use serde_json::Value as Json;

use crate::scratch::Scratch;

/// What `check` finds with the rule, and all that it finds.
fn places(rule: &Rule, files: &str) -> (Vec<String>, String) {
    let run =
        Scratch::new(&[EXAMPLE_BASE, files].concat().replace("$0", "")).run("check --format json");
    let found: Vec<Json> = serde_json::from_str(&run.stdout)
        .unwrap_or_else(|_| panic!("{}: {}", rule.name, run.stderr));
    let own = found.iter().filter(|finding| finding["rule"] == rule.name);
    (
        own.map(|finding| format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]))
            .collect(),
        run.stdout,
    )
}

fn fault(rule: &Rule) -> Option<String> {
    let before = format!("\n{}", rule.example.split_once("$0").expect("an example marks a line").0);
    let (name, text) = before.rsplit("\n-- ").next().unwrap().split_once('\n').unwrap();
    let marked = format!("{name}:{}", text.matches('\n').count() + 1);
    let [old, new] = rule.near_miss;
    let (fired, near) = (
        places(rule, rule.example),
        places(rule, &rule.example.replace("$0", "").replace(old, new)),
    );
    match (fired.0 == [marked.clone()], near.0.is_empty()) {
        (false, _) => Some(format!("{} must fire once, at {marked}: {}", rule.name, fired.1)),
        (_, false) => Some(format!("{} must stay quiet on its near miss: {}", rule.name, near.1)),
        _ => None,
    }
}

#[test]
fn every_rule_fires_on_its_example_and_not_on_its_near_miss() {
    let faults: Vec<String> =
        rules::all().collect::<Vec<_>>().into_par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn names_are_distinct_and_the_base_of_the_examples_is_clean() {
    assert_eq!(
        analysis::show::distinct(rules::all().map(|rule| rule.name)).len(),
        rules::all().count()
    );
    assert_eq!(Scratch::new(EXAMPLE_BASE).stdout("check --hints"), "nothing found\n");
}
