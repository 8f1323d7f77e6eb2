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
