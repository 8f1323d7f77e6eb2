//! The rules. Each is declared once, and that feeds the editor, `check`, the manual and the tests.

mod configuration;
mod family;
mod groups;
mod kubernetes;
mod layers;
mod ownership;
mod templates;
#[cfg(test)]
mod testing;
mod tolerations;

use chart::Target;
pub use chart::workspace::Severity;
pub use family::{Family, Member, Scope};
pub(crate) use groups::UNSET_READS;
pub(crate) use templates::{FAILED_READS, StandIns, of_problem};
use values::Problem;

use crate::edit::Edit;

/// The manual's sections, each with its checks.
pub const AREAS: [(&str, &[Check]); 7] = [
    ("Templates", templates::CHECKS),
    ("Values", layers::CHECKS),
    ("Groups", groups::CHECKS),
    ("Kubernetes", kubernetes::CHECKS),
    ("Tolerations", tolerations::CHECKS),
    ("Field owners", ownership::CHECKS),
    ("Configuration", configuration::CHECKS),
];

/// What a rule's example is added to: a plain chart, and a chart with groups.
pub const EXAMPLE_BASE: &str = "\
-- app/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0}
-- charts/lobby/Chart.yaml
{apiVersion: v2, name: lobby, version: 1.0.0}
-- values/default/global.yaml
-- values/default/deploy.yaml
world_id: 1
zone_id: 1
proc_desc:
  - {chart_name: lobby, instance_type_id: 11, instance_count: 1, start_instance_id: 1}
";

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Users write it in their configuration and comments, so it never changes.
    pub name: &'static str,
    pub severity: Severity,
    /// What is wrong and why that matters, in Markdown.
    pub summary: &'static str,
    /// Files on which it fires. A line `-- path` starts one, `-- path -> target` is a link, and `$0`
    /// marks the line that is reported.
    pub example: &'static str,
    /// A text of the example, and a replacement with which the rule stays quiet.
    pub near_miss: [&'static str; 2],
}

/// One pass over a family, which serves one rule or a few that share their work.
pub struct Check {
    pub rules: &'static [&'static Rule],
    pub run: fn(&Family) -> Vec<Finding>,
}

/// Findings with the same rule, place and message become one diagnostic that names their targets.
#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub problem: Problem,
    /// `None` if it holds whichever target is rendered.
    pub target: Option<Target>,
    pub fix: Option<Fix>,
    /// For a case that is less sure than the rule's usual one.
    pub at_most: Severity,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    AREAS.iter().flat_map(|(_, checks)| *checks).flat_map(|check| check.rules).copied()
}

impl Rule {
    /// Whether it judges rendered text, in which a stand-in may take the place of a value.
    pub(crate) fn reads_output(&self) -> bool {
        let checks = kubernetes::CHECKS.iter().chain(tolerations::CHECKS);
        checks
            .flat_map(|check| check.rules)
            .chain(templates::OF_OUTPUT)
            .any(|rule| rule.name == self.name)
    }

    pub fn found(&'static self, problem: Problem) -> Finding {
        Finding { rule: self, problem, target: None, fix: None, at_most: Severity::Error }
    }
}

impl Finding {
    pub fn in_target(self, target: &Target) -> Finding {
        Finding { target: Some(target.clone()), ..self }
    }

    pub fn fixed_by(self, title: impl Into<String>, edits: Vec<Edit>) -> Finding {
        Finding { fix: Some(Fix { title: title.into(), edits }), ..self }
    }

    pub fn at_most(self, severity: Severity) -> Finding {
        Finding { at_most: severity, ..self }
    }
}
