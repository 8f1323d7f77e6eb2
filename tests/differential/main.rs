//! Compares `render preview` with real Helm on generated charts: both must fail, or print the same.
//!
//!     HELM3=path HELM4=path [SEED=n] [ROUNDS=n] cargo test --test differential -- --ignored
//!
//! Round `n` of a run uses the seed `SEED + n`, so `SEED=that ROUNDS=1` repeats it alone.
//! The same charts show, without Helm, that tracing a render does not change it.

mod charts;
mod grammar;
mod judge;
mod round;
mod run;
mod templates;
mod tracing;

use std::env;
use std::ops::Range;

use grammar::Grammar;
use judge::{Helm, Verdict};
use round::Round;

const DEFAULT_ROUNDS: u64 = 100;
/// One fault tends to show in many rounds, so a run stops once it has this many to report.
const MAX_DIFFERENCES: usize = 10;

/// One kind of generated chart.
struct Family {
    rules: &'static str,
    depth: usize,
    generate: fn(&mut Grammar, major: &str) -> Vec<Round>,
}

const TEMPLATES: Family = Family {
    rules: include_str!("grammar/templates.txt"),
    depth: 10,
    generate: templates::generate,
};
const VALUES: Family =
    Family { rules: include_str!("grammar/values.txt"), depth: 18, generate: charts::with_layers };
const CHARTS: Family = Family {
    rules: concat!(include_str!("grammar/values.txt"), include_str!("grammar/charts.txt")),
    depth: 14,
    generate: charts::with_everything,
};

impl Family {
    fn rounds(&self, seed: u64, major: &str) -> Vec<Round> {
        (self.generate)(&mut Grammar::new(self.rules, self.depth, seed), major)
    }
}

#[test]
#[ignore = "needs real Helm: set HELM3 and HELM4"]
fn templates_agree() {
    compare(&TEMPLATES);
}

#[test]
#[ignore = "needs real Helm: set HELM3 and HELM4"]
fn values_agree() {
    compare(&VALUES);
}

#[test]
#[ignore = "needs real Helm: set HELM3 and HELM4"]
fn charts_agree() {
    compare(&CHARTS);
}

fn compare(family: &Family) {
    let helms = ["3", "4"].map(Helm::from_environment);
    let (mut rendered, mut failed, mut unstable) = (0, 0, 0);
    let mut differences = 0;
    for seed in seeds(DEFAULT_ROUNDS) {
        for helm in &helms {
            for round in family.rounds(seed, helm.major) {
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

fn seeds(default_rounds: u64) -> Range<u64> {
    let first = number("SEED", 0);
    first..first + number("ROUNDS", default_rounds)
}

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{variable} must be a number"))
    })
}
