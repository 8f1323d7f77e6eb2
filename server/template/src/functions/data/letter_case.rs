//! Functions that change the case of letters, one character for one.

use bstr::ByteVec;
use values::Draft;

use crate::function::{Function, Traced, function};
use values::characters::{characters, is_lower, is_title, is_upper, to_lower, to_title, to_upper};

pub const FUNCTIONS: &[Function] = &[
    function!("upper" => upper(text), "The text in upper case."),
    function!("lower" => lower(text), "The text in lower case."),
    function!("title" => title(text), "The text with the first letter of each word in upper case."),
    function!("untitle" => untitle(text), "The text with each letter after white space, and the first, in lower case."),
    function!("swapcase" => swap_case(text), "The text with upper and lower case exchanged."),
];

fn upper(text: Traced) -> Draft {
    convert(text, |_, character| to_upper(character))
}

fn lower(text: Traced) -> Draft {
    convert(text, |_, character| to_lower(character))
}

fn title(text: Traced) -> Draft {
    let ends_word = |character: char| match character {
        '_' => false,
        ..='\x7F' => !character.is_ascii_alphanumeric(),
        _ => character.is_whitespace(),
    };
    convert(
        text,
        |before, character| if ends_word(before) { to_title(character) } else { character },
    )
}

fn untitle(text: Traced) -> Draft {
    convert(text, |before, character| match before.is_whitespace() {
        true => to_lower(character),
        false => character,
    })
}

fn swap_case(text: Traced) -> Draft {
    convert(text, |before, character| match is_lower(character) {
        true if before.is_whitespace() => to_title(character),
        true => to_upper(character),
        false if is_upper(character) || is_title(character) => to_lower(character),
        false => character,
    })
}

/// Maps each character, given the one before it. The first has a space before it.
fn convert(Traced { text, cause }: Traced, map: impl Fn(char, char) -> char) -> Draft {
    let mut out = Draft::default();
    out.bytes.reserve(text.len());
    let mut before = ' ';
    for (character, _) in characters(text) {
        out.bytes.push_char(map(before, character));
        before = character;
    }
    out.attribute(0, cause);
    out
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn one_character_maps_to_one() {
        check(r#"{{ upper "éßᾳ" }} {{ lower "İΣ" }}"#, "Éßᾼ iσ");
    }

    #[test]
    fn words_start_differently() {
        check(
            r#"{{ title "a-b_c ǆ" }} {{ untitle "A-B C" }} {{ swapcase "aB ǆǆ" }}"#,
            "A-B_c ǅ a-B c Ab ǅǄ",
        );
    }
}
