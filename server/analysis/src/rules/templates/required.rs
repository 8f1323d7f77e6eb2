//! Tells a `required` value that is given at deploy time from one that an environment forgot.

use std::collections::{HashMap, HashSet};

use chart::{Environment, LayerKind, Sources};
use values::{FileId, Problem, Span, ValuePath};

use super::table::{REQUIRED, UNSET};
use crate::rules::{Family, Finding, Member};

pub fn finding(family: &Family, member: &Member, problem: &Problem) -> Finding {
    let (target, mut problem) = (&member.resolved.target, problem.clone());
    // A call in a `tpl` string lies in no file.
    problem.span.take_if(|span| span.file == FileId::NONE);
    let key = problem.key.clone();
    let setting = |member: &Member| {
        let layers = member.resolved.layers.iter();
        let mut chosen = layers.filter(|layer| {
            !matches!(layer.kind, LayerKind::ChartDefault | LayerKind::SubchartDefault)
        });
        chosen.find_map(|layer| {
            Some(layer.values.at(key.as_ref()?.strip_prefix(&layer.mount[..])?)?.origin.key)
        })
    };
    if let Some(span) = setting(member) {
        return REQUIRED.found(problem.related(span, "this leaves it empty"));
    }
    // The defaults alone are seldom deployed, so they may lack what each environment adds.
    let others = family.members.iter().filter(|other| {
        let other = &other.resolved.target;
        other.chart == target.chart
            && !other.environment.is_ci
            && other.environment.is_for_the_release_of(&target.environment)
            && target.environment.name != Environment::DEFAULT
    });
    if let Some(span) = others.into_iter().find_map(setting) {
        return REQUIRED.found(problem.related(span, "another environment sets it here"));
    }
    let subject =
        key.as_ref().map_or("a required value".into(), |key| format!("the required `{key}`"));
    let own_words = std::mem::replace(
        &mut problem.message,
        format!("no layer sets {subject}, so it must be given at deploy time"),
    );
    let key = key.map_or("KEY".into(), |key| key.to_string());
    UNSET.found(problem.note(own_words.trim()).help(format!(
        "to check with a value, add `set: {{{key}: VALUE}}` to an entry of `environments` in helm-layers.yaml"
    )))
}

/// Whether `problem` is only another use of a value that is to be given at deploy time.
pub fn follows_from(unset: &[Problem], problem: &Problem) -> bool {
    problem.key.as_ref().is_some_and(|key| keys(unset).any(|unset| key.starts_with(unset)))
}

fn keys(unset: &[Problem]) -> impl Iterator<Item = &ValuePath> {
    unset.iter().filter_map(|problem| problem.key.as_ref())
}

/// For each target, the lines that put a stand-in into its output, and so cannot be judged.
pub struct StandIns(HashMap<String, HashSet<(FileId, usize)>>);

impl StandIns {
    pub fn of(family: &Family) -> StandIns {
        let lines = |member: &Member| {
            let traced = family.traced(member);
            let unset = &traced.rendered.unset;
            let mut spans: Vec<Span> = unset.iter().filter_map(|problem| problem.span).collect();
            for output in 0..traced.rendered.outputs.len() {
                let map = traced.map(family.sources, output);
                for segment in &map.segments {
                    for source in map
                        .values(segment)
                        .filter(|source| keys(unset).any(|key| source.key.starts_with(key)))
                    {
                        spans.extend(segment.carriers.iter().chain([&segment.writer]));
                        spans.extend(source.origin.map(|origin| origin.key));
                    }
                }
            }
            (
                member.resolved.target.identity(),
                spans.into_iter().filter_map(|span| line(family.sources, span)).collect(),
            )
        };
        StandIns(
            family
                .checked()
                .filter(|member| !family.rendered(member).unset.is_empty())
                .map(lines)
                .collect(),
        )
    }

    pub fn explain(&self, sources: &Sources, finding: &Finding) -> bool {
        let Finding { rule, problem, target, .. } = finding;
        let lines = target
            .as_ref()
            .filter(|_| !self.0.is_empty())
            .and_then(|target| self.0.get(&target.identity()));
        let places = problem.span.into_iter().chain(problem.related.iter().map(|(span, _)| *span));
        lines.is_some_and(|lines| {
            rule.reads_output()
                && places.filter_map(|span| line(sources, span)).any(|line| lines.contains(&line))
        })
    }
}

fn line(sources: &Sources, span: Span) -> Option<(FileId, usize)> {
    Some((span.file, sources.file(span.file)?.lines().number_of(span.start as usize)))
}
