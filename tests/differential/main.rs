//! Compares `render preview` with real Helm on generated charts: both must fail, or print the same.
//!
//!     HELM3=path HELM4=path [SEED=n] [ROUNDS=n] cargo test --test differential -- --ignored
//!
//! Round `n` of a run uses the seed `SEED + n`, so `SEED=that ROUNDS=1` repeats it alone.

mod charts;
mod grammar;
mod judge;
mod round;
mod templates;

use std::env;

use grammar::Grammar;
use judge::{Helm, Verdict};
use round::Round;

const DEFAULT_ROUNDS: u64 = 100;
/// One fault tends to show in many rounds, so a run stops once it has this many to report.
const MAX_DIFFERENCES: usize = 10;

#[test]
#[ignore = "needs real Helm: set HELM3 and HELM4"]
fn templates_agree() {
    compare(include_str!("grammar/templates.txt"), 10, templates::generate);
}

#[test]
#[ignore = "needs real Helm: set HELM3 and HELM4"]
fn values_agree() {
    compare(include_str!("grammar/values.txt"), 18, charts::with_layers);
}

#[test]
#[ignore = "needs real Helm: set HELM3 and HELM4"]
fn charts_agree() {
    let rules = concat!(include_str!("grammar/values.txt"), include_str!("grammar/charts.txt"));
    compare(rules, 14, charts::with_everything);
}

fn compare(rules: &'static str, depth: usize, generate: fn(&mut Grammar, &Helm) -> Vec<Round>) {
    let helms = ["3", "4"].map(Helm::from_environment);
    let first = number("SEED", 0);
    let (mut rendered, mut failed, mut unstable) = (0, 0, 0);
    let mut differences = 0;
    for seed in first..first + number("ROUNDS", DEFAULT_ROUNDS) {
        for helm in &helms {
            for round in generate(&mut Grammar::new(rules, depth, seed), helm) {
                match helm.judge(&round) {
                    Verdict::SameOutput => rendered += 1,
                    Verdict::BothFail => failed += 1,
                    Verdict::Unstable => unstable += 1,
                    Verdict::Differs(report) => {
                        println!("SEED={seed}, Helm {}: {report}\n", helm.major);
                        differences += 1;
                    }
                }
            }
        }
        if differences >= MAX_DIFFERENCES {
            break;
        }
    }
    println!("{rendered} printed the same, {failed} failed in both, {unstable} have no one answer");
    assert_eq!(differences, 0, "some rounds differ from Helm");
    assert!(rendered + failed < 50 || rendered > failed, "most rounds must render");
}

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{variable} must be a number"))
    })
}
