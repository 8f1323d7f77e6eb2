//! Functions that count.

use values::{List, ListType, Result, Value};

use super::limits::check_count;
use crate::function::{Function, Rest, function};

pub const FUNCTIONS: &[Function] = &[
    function!("until" => until(stop), "The integers from 0 towards the stop, without it."),
    function!("untilStep" => until_step(start, stop, step), "The integers from the start towards the stop, without it, a step apart."),
    function!("seq" => sequence(bounds), "Integers as text, as in the shell: `seq last`, `seq first last` or `seq first step last`."),
];

fn until(stop: isize) -> Result<List> {
    until_step(0, stop, stop.signum())
}

fn until_step(start: isize, stop: isize, step: isize) -> Result<List> {
    Ok(List::new(ListType::Ints, count(start, stop, step)?.map(Value::from).collect()))
}

fn sequence(Rest(bounds): Rest<isize>) -> Result<String> {
    let (first, step, last) = match bounds[..] {
        [last] => (1, None, last),
        [first, last] => (first, None, last),
        [first, step, last] => (first, Some(step), last),
        _ => return Ok(String::new()),
    };
    let direction = if last < first { -1 } else { 1 };
    let numbers = count(first, last.wrapping_add(direction), step.unwrap_or(direction))?;
    Ok(numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" "))
}

/// A step of 0, or one that leads away from `stop`, gives nothing.
fn count(start: isize, stop: isize, step: isize) -> Result<impl Iterator<Item = isize>> {
    let leads_there = step != 0 && (step > 0) == (stop > start);
    let length = if leads_there { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    check_count(length)?;
    Ok((0..length as isize).map(move |turn| start.wrapping_add(turn.wrapping_mul(step))))
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn counting_goes_either_way() {
        check("{{ until -2 }} {{ untilStep 0 5 2 }} {{ untilStep 0 5 0 }}", "[0 -1] [0 2 4] []");
        check("{{ seq 0 }}|{{ seq 5 -2 1 }}|{{ seq 5 2 1 }}", "1 0|5 3 1|");
    }

    #[test]
    fn a_huge_sequence_is_refused() {
        check_fails("{{ until 9223372036854775807 }}", "limit");
    }
}
