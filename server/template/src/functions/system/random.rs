//! Random strings and numbers.

use bstr::ByteSlice;
use data_encoding::HEXLOWER;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use values::Result;

use super::encodings::encode_base64;
use crate::Runtime;
use crate::evaluate::check_length;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("randAlphaNum" => alphanumeric(runtime, length), "Random letters and digits, different in every render."),
    function!("randAlpha" => alphabetic(runtime, length), "Random letters."),
    function!("randNumeric" => numeric(runtime, length), "Random digits."),
    function!("randAscii" => printable(runtime, length), "Random printable ASCII, with spaces and quotes among it."),
    function!("randBytes" => bytes(runtime, count), "That many random bytes, in base64."),
    function!("randInt" => int(runtime, least, bound), "A random integer from the first number up to, but not including, the second."),
    function!("shuffle" => shuffle(runtime, text), "The characters of the text in random order."),
    function!("uuidv4" => uuid(runtime), "A random UUID."),
];

fn alphanumeric(runtime: &Runtime, length: isize) -> Result<Vec<u8>> {
    characters(runtime, length, u8::is_ascii_alphanumeric)
}

fn alphabetic(runtime: &Runtime, length: isize) -> Result<Vec<u8>> {
    characters(runtime, length, u8::is_ascii_alphabetic)
}

fn numeric(runtime: &Runtime, length: isize) -> Result<Vec<u8>> {
    characters(runtime, length, u8::is_ascii_digit)
}

fn printable(runtime: &Runtime, length: isize) -> Result<Vec<u8>> {
    characters(runtime, length, |_| true)
}

pub fn characters(runtime: &Runtime, length: isize, keep: fn(&u8) -> bool) -> Result<Vec<u8>> {
    let length = length.max(0).unsigned_abs();
    check_length(length)?;
    let alphabet: Vec<u8> = (b' '..=b'~').filter(keep).collect();
    let choice = rand::distr::slice::Choose::new(&alphabet).expect("no alphabet is empty");
    Ok(runtime.randomness()?.sample_iter(choice).take(length).copied().collect())
}

fn bytes(runtime: &Runtime, count: isize) -> Result<String> {
    let count = usize::try_from(count).map_err(|_| format!("cannot make {count} bytes"))?;
    check_length(count)?;
    let mut bytes = vec![0; count];
    runtime.randomness()?.fill_bytes(&mut bytes);
    encode_base64(&bytes)
}

fn int(runtime: &Runtime, least: isize, bound: isize) -> Result<isize> {
    let count = bound.wrapping_sub(least);
    if count <= 0 {
        return Err(format!("cannot choose a number from {least} up to {bound}").into());
    }
    Ok(least.wrapping_add_unsigned(runtime.randomness()?.random_range(0..count.unsigned_abs())))
}

fn shuffle(runtime: &Runtime, text: &[u8]) -> Result<String> {
    // Each byte that is not UTF-8 becomes a U+FFFD of its own.
    let mut characters: Vec<char> = ByteSlice::utf8_chunks(text)
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '\u{FFFD}')))
        .collect();
    characters.shuffle(&mut runtime.randomness()?);
    Ok(characters.into_iter().collect())
}

fn uuid(runtime: &Runtime) -> Result<String> {
    let mut bytes: [u8; 16] = runtime.randomness()?.random();
    // These bits say that it is version 4 of the standard variant.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| HEXLOWER.encode(&bytes[group])).join("-"))
}

#[cfg(test)]
mod tests {
    use values::Dialect;

    use crate::Chance;
    use crate::testing::{check, check_fails, render_as};

    #[test]
    fn results_have_the_shape_asked_for() {
        for (call, shape) in [
            ("randAlphaNum 99", "[[:alnum:]]{99}"),
            ("randAlpha 99", "[[:alpha:]]{99}"),
            ("randNumeric 99", r"\d{99}"),
            ("randAscii 99", "[ -~]{99}"),
            ("randAlpha -1", ""),
            ("randBytes 4", "[[:alnum:]+/]{6}=="),
            ("shuffle `aé`", "aé|éa"),
            ("uuidv4", r"\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}"),
        ] {
            check(&format!("{{{{ {call} | regexMatch `^({shape})$` }}}}"), "true");
        }
        check("{{ randInt -3 -2 }}", "-3");
    }

    #[test]
    fn impossible_requests_fail() {
        check_fails("{{ randInt 5 5 }}", "cannot choose");
        check_fails("{{ randBytes -1 }}", "cannot make");
        check_fails("{{ randAlpha 99999999999 }}", "limit");
    }

    #[test]
    fn stable_draws_repeat_across_renders_but_not_within_one() {
        let render =
            |chance| render_as(Dialect::HELM_4, chance, "{{ uuidv4 }} {{ uuidv4 }}").unwrap();
        let stable = render(Chance::Stable);
        assert_eq!(stable, render(Chance::Stable));
        assert_ne!(stable[..36], stable[37..]);
        assert_ne!(render(Chance::Real), render(Chance::Real));
    }
}
