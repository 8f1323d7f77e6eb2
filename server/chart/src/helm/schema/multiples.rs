//! `multipleOf`. Helm divides exactly and our validator divides floats, in which 0.3 is no multiple
//! of 0.1. Where that matters, the keyword gives way to a list of the numbers that break it.

use percent_encoding::percent_decode_str;
use serde_json::{Number, Value as Json, json};
use values::float::shortest_digits;

use super::walk::each_schema;

/// Marks a rule that stands for a `multipleOf`, and holds its factor.
const FACTOR: &str = "x-helm-layers-multiple-of";

pub fn factors(schema: &mut Json) -> Vec<Number> {
    let mut factors = Vec::new();
    each_schema(schema, &mut |keywords| {
        factors.extend(keywords.get("multipleOf").and_then(Json::as_number).cloned());
    });
    factors
}

/// Whether floats give the wrong answer for some number in `values`.
pub fn misjudged(factors: &[Number], values: &Json) -> bool {
    factors.iter().any(|factor| {
        numbers(values).into_iter().any(|number| {
            let quotient = number.as_f64().zip(factor.as_f64()).map(|(a, b)| a / b);
            quotient.is_some_and(|it| it.fract() == 0.0) != is_multiple(number, factor)
        })
    })
}

/// A schema that judges `values`, and no others, as Helm judges them by `schema`.
pub fn made_exact(mut schema: Json, values: &Json) -> Json {
    let mut numbers = numbers(values);
    numbers.sort_by_cached_key(|number| number.to_string());
    numbers.dedup();
    each_schema(&mut schema, &mut |keywords| {
        let Some(Json::Number(factor)) = keywords.get("multipleOf").cloned() else { return };
        keywords.remove("multipleOf");
        let others: Vec<_> =
            numbers.iter().filter(|number| !is_multiple(number, &factor)).collect();
        if !others.is_empty()
            && let Json::Array(rules) = keywords.entry("allOf").or_insert(json!([]))
        {
            rules.push(json!({"not": {"enum": others}, FACTOR: factor}));
        }
    });
    schema
}

/// The factor, if the rule at `url` in `schema` is one that [`made_exact`] added.
pub fn factor_at<'s>(schema: &'s Json, url: &str) -> Option<&'s Json> {
    schema.pointer(&percent_decode_str(url.split_once('#')?.1).decode_utf8_lossy())?.get(FACTOR)
}

fn numbers(values: &Json) -> Vec<&Number> {
    match values {
        Json::Number(number) => vec![number],
        Json::Array(items) => items.iter().flat_map(numbers).collect(),
        Json::Object(entries) => entries.values().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

fn is_multiple(number: &Number, factor: &Number) -> bool {
    let [(digits, exponent), (divisor, divisor_exponent)] = [number, factor].map(decimal);
    let shift = exponent - divisor_exponent;
    if digits == 0 || divisor == 0 {
        digits == 0
    } else if shift >= 0 {
        (0..shift).fold(digits % divisor, |rest, _| rest * 10 % divisor) == 0
    } else {
        let scale = 10_u128.checked_pow(shift.unsigned_abs());
        scale.and_then(|scale| scale.checked_mul(divisor)).is_some_and(|it| digits % it == 0)
    }
}

/// The magnitude, as digits and the power of ten of the last.
fn decimal(number: &Number) -> (u128, i32) {
    if let Some(int) = number.as_i128() {
        return (int.unsigned_abs(), 0);
    }
    let (digits, first) = shortest_digits(number.as_f64().unwrap_or_default());
    (digits.parse().expect("a float has at most 17 digits"), first + 1 - digits.len() as i32)
}
