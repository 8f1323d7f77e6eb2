//! A group's numbers reach an instance as text, which some functions treat in surprising ways.

use bstr::ByteSlice;
use template::syntax::{Keyword, Number, Operand, Term};
use values::{Content, Node, Problem};

use super::has_groups;
use super::reads::{Taken, Taker, each_taken, found_at, key_of};
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&TRUE_ZERO, &COMPARED, &FRACTION, &PERCENT_D], run };

pub const TRUE_ZERO: Rule = Rule {
    name: "zero-counts-as-true",
    severity: Severity::Warning,
    summary: "In an instance, a 0 from a group's file counts as true, unlike one from the chart's \
        values. Under `default` it is kept, which is often wanted and so a hint.",
    example: "\
-- charts/lobby/lobby.ini.tpl
{{ if .Values.limit }}limited = yes{{ end }}
-- values/default/lobby.yaml
$0limit: 0",
    near_miss: ["if .Values.limit", "if int .Values.limit"],
};

pub const COMPARED: Rule = Rule {
    name: "number-compared-as-text",
    severity: Severity::Warning,
    summary: "In an instance, numbers from a group's file are ordered as text, so 10 is less than 9.",
    example: "\
-- values/default/lobby.yaml
{low: 9, high: 10}
-- charts/lobby/lobby.ini.tpl
$0valid = {{ lt .Values.low .Values.high }}",
    near_miss: [".Values.low .Values.high", "(int .Values.low) (int .Values.high)"],
};

pub const FRACTION: Rule = Rule {
    name: "fraction-becomes-zero",
    severity: Severity::Warning,
    summary: "In an instance, `int` and whole-number arithmetic turn a fraction from a group's file \
        into 0 instead of rounding it down.",
    example: "\
-- charts/lobby/lobby.ini.tpl
cores = {{ int .Values.cores }}
-- values/default/lobby.yaml
$0cores: 2.5",
    near_miss: ["int .Values.cores", "int (float64 .Values.cores)"],
};

pub const PERCENT_D: Rule = Rule {
    name: "printf-needs-integer",
    severity: Severity::Warning,
    summary: "`%d` prints `%!d(…)` for a number from a values file and for `type_id`, since neither \
        is an integer to Go.",
    example: "\
-- charts/lobby/lobby.ini.tpl
$0type = {{ printf \"%03d\" .Values.type_id }}",
    near_miss: [".Values.type_id", "(int .Values.type_id)"],
};

const WHOLE_NUMBER_FUNCTIONS: [&str; 11] =
    ["int", "int64", "add", "add1", "sub", "mul", "div", "mod", "max", "min", "biggest"];

fn run(family: &Family) -> Vec<Finding> {
    family.in_each(|member| {
        let (resolved, mut found) = (&member.resolved, Vec::new());
        let rendered = family.rendered(member);
        let is_garbled = rendered.outputs.iter().any(|output| output.text.contains_str("%!d("));
        if !is_garbled && !has_groups(member) {
            return found;
        }
        each_taken(family, member, &mut |taken| {
            let Some(node) = resolved.values.at(taken.key) else { return };
            let suspect = match taken.taker {
                Taker::Function("printf") if is_garbled => percent_d(family, member, &taken, node),
                _ => as_text(family, member, &taken, node),
            };
            found
                .extend(suspect.filter(|_| found_at(family, member, taken.operand.span).is_some()));
        });
        found
    })
}

fn as_text(family: &Family, member: &Member, taken: &Taken, node: &Node) -> Option<Finding> {
    let Content::Number(digits) = &node.content else { return None };
    let Taken { key, operand, arguments, position, .. } = *taken;
    let (is_zero, is_last) = (digits == "0", position + 1 == arguments.len());
    let at_value = |message: String, help: &str| {
        Problem::at(node.origin.key, message).related(operand.span, "it is read here").help(help)
    };
    let true_zero = || {
        TRUE_ZERO.found(at_value(
            format!("`{key}` counts as true in an instance, though it is zero"),
            "pass it through `int` in the template",
        ))
    };
    let has_zero_fallback = || {
        arguments.iter().flatten().any(|other| matches!(other.term, Term::Number(Number::Int(0))))
    };
    let is_text = |other: &Option<&Operand>| {
        other.is_some_and(|other| {
            let flow = family.flow(member);
            let held = key_of(&flow, other).and_then(|key| member.resolved.values.at(key));
            matches!(other.term, Term::Str(_))
                || held.is_some_and(|held| {
                    matches!(held.content, Content::Number(_) | Content::Str(_))
                })
        })
    };
    match taken.taker {
        Taker::Control(Keyword::If | Keyword::With) | Taker::Function("not" | "empty" | "and") => {
            is_zero.then(true_zero)
        }
        Taker::Function("ternary") => (is_zero && is_last).then(true_zero),
        Taker::Function(name @ ("default" | "or" | "coalesce")) => {
            let is_tested = is_last == (name == "default");
            (is_zero && is_tested && !has_zero_fallback())
                .then(|| true_zero().at_most(Severity::Hint))
        }
        Taker::Function(name @ ("lt" | "le" | "gt" | "ge")) if arguments.iter().all(is_text) => {
            let message =
                format!("`{name}` compares a group's number as text, so 10 is less than 9");
            let problem = Problem::at(arguments[0]?.span, message)
                .related(node.origin.key, format!("`{key}` is set here"));
            Some(COMPARED.found(problem.help("pass both sides through `int` or `float64`")))
        }
        Taker::Function(name)
            if WHOLE_NUMBER_FUNCTIONS.contains(&name) && digits.contains(&b'.') =>
        {
            Some(FRACTION.found(at_value(
                format!("`{name}` reads the fraction in `{key}` as 0"),
                "use a whole number, or pass it through `float64` in the template",
            )))
        }
        _ => None,
    }
}

fn percent_d(family: &Family, member: &Member, taken: &Taken, node: &Node) -> Option<Finding> {
    let Term::Str(format) = &taken.arguments[0]?.term else { return None };
    let verb = *verbs(format)?.get(taken.position.checked_sub(1)?)?;
    let file = family.sources.file(taken.operand.span.file)?;
    let is_vendored = file.path.starts_with(member.resolved.target.chart.join("charts"));
    let is_no_integer =
        matches!(node.content, Content::Number(_) | Content::Float(_) | Content::Str(_));
    (verb == b'd' && is_no_integer && !is_vendored).then(|| {
        let message =
            format!("`%d` prints `%!d(…)` for `{}`, which is no integer to Go", taken.key);
        let problem = Problem::at(taken.operand.span, message);
        PERCENT_D
            .found(problem.related(node.origin.key, "it is set here").help("pass it through `int`"))
    })
}

/// The verb for each argument in turn, unless the format picks its arguments in another way.
fn verbs(format: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut verbs) = (format.iter().copied(), Vec::new());
    while bytes.any(|byte| byte == b'%') {
        match bytes.find(|byte| !b"+-# .0123456789".contains(byte))? {
            b'%' => {}
            b'*' | b'[' => return None,
            verb => verbs.push(verb),
        }
    }
    Some(verbs)
}
