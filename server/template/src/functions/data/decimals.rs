//! Arithmetic on the decimal spellings of floats, so that 0.1 plus 0.2 is 0.3.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};
use values::float::shortest;
use values::{Result, Value};

use super::conversions::to_float;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("addf" => add(values), "The exact decimal sum, as a float."),
    function!("add1f" => add_one(value), "The value plus 1, as a float."),
    function!("subf" => subtract(first, others), "The first value minus the others, exact in decimal, as a float."),
    function!("mulf" => multiply(first, others), "The exact decimal product, as a float."),
    function!("divf" => divide(first, others), "The first value divided by the others, to 16 decimal places, as a float."),
];

const QUOTIENT_PLACES: i64 = 16;

fn add(values: &[Value]) -> Result<f64> {
    fold(&0.0.into(), values, |left, right| Ok(left + right))
}

fn add_one(value: &Value) -> Result<f64> {
    add(&[value.clone(), 1.0.into()])
}

fn subtract(first: &Value, others: &[Value]) -> Result<f64> {
    fold(first, others, |left, right| Ok(left - right))
}

fn multiply(first: &Value, others: &[Value]) -> Result<f64> {
    fold(first, others, |left, right| Ok(left * right))
}

fn divide(first: &Value, others: &[Value]) -> Result<f64> {
    fold(first, others, |dividend, divisor| {
        if divisor.is_zero() {
            return Err("cannot divide by zero".into());
        }
        // One digit more than is kept decides how to round, whatever follows it.
        let places = QUOTIENT_PLACES + 1;
        let (divisor, scale) = divisor.into_bigint_and_scale();
        let dividend: BigInt = dividend.with_scale(scale + places).into_bigint_and_scale().0;
        let quotient = BigDecimal::new(dividend / divisor, places);
        Ok(quotient.with_scale_round(QUOTIENT_PLACES, RoundingMode::HalfUp))
    })
}

fn fold(
    first: &Value,
    others: &[Value],
    combine: fn(BigDecimal, BigDecimal) -> Result<BigDecimal>,
) -> Result<f64> {
    let mut result = to_decimal(first)?;
    for other in others {
        result = combine(result, to_decimal(other)?)?;
    }
    let (digits, scale) = result.into_bigint_and_scale();
    Ok(format!("{digits}e{}", -scale).parse().expect("digits and an exponent spell a float"))
}

fn to_decimal(value: &Value) -> Result<BigDecimal> {
    let text = shortest(to_float(value));
    text.parse().map_err(|_| format!("cannot compute with {text}").into())
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn sums_are_exact_and_quotients_keep_sixteen_places() {
        check("{{ addf 0.1 0.2 }} {{ mulf 1.1 1.1 }} {{ subf 0.3 0.1 }}", "0.3 1.21 0.2");
        check(
            "{{ divf 2 3 }} {{ divf -5e-17 1 }} {{ divf 4e-17 1 }}",
            "0.6666666666666667 -1e-16 0",
        );
    }

    #[test]
    fn what_has_no_decimal_is_an_error() {
        check_fails("{{ divf 1 0 }}", "divide by zero");
        check_fails(r#"{{ addf "inf" }}"#, "cannot compute with +Inf");
    }
}
