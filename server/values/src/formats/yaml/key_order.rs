//! The order in which Helm writes a map's keys: runs of digits count by their value.

use crate::characters::{is_digit, is_letter};

use super::emit::Flavour;

/// The comparison has cycles, such as `a2`, `a10`, `a1b`, on which the standard sorts may panic.
/// Inserting by binary search never does, and is quick since byte order is nearly right.
pub fn sort<T>(entries: &mut [(impl AsRef<str>, T)], flavour: Flavour) {
    for next in 1..entries.len() {
        let key = entries[next].0.as_ref();
        if precedes(key, entries[next - 1].0.as_ref(), flavour) {
            let place = entries[..next - 1]
                .partition_point(|(other, _)| !precedes(key, other.as_ref(), flavour));
            entries[place..=next].rotate_right(1);
        }
    }
}

fn precedes(left: &str, right: &str, flavour: Flavour) -> bool {
    let difference = left.char_indices().zip(right.chars()).find(|((_, a), b)| a != b);
    let Some(((at, a), b)) = difference else { return left.len() < right.len() };
    let mut shared_digits = left[..at].chars().rev().take_while(|c| is_digit(*c));
    match (is_letter(a), is_letter(b)) {
        (true, true) => a < b,
        (false, false) => {
            // A zero counts as a digit like any other once a number has begun.
            let begun = (a == '0' || b == '0') && shared_digits.any(|digit| digit != '0');
            (number(&left[at..], begun), a) < (number(&right[at..], begun), b)
        }
        (a_is_letter, _) => {
            a_is_letter == (flavour == Flavour::Pretty && shared_digits.next().is_some())
        }
    }
}

/// The value of the digits that `text` starts with, overflowing as in Go, and their count.
fn number(text: &str, begun: bool) -> (i64, usize) {
    text.chars().take_while(|c| is_digit(*c)).fold((begun.into(), 0), |(sum, count), digit| {
        (sum.wrapping_mul(10).wrapping_add(digit as i64 - '0' as i64), count + 1)
    })
}
