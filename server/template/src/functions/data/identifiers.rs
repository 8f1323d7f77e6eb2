//! Functions that respell a name in snake, kebab or camel case.

use std::ops::Range;

use bstr::ByteVec;

use crate::function::{Function, function};
use values::characters::{
    characters, is_letter, is_number, is_punctuation, is_upper, to_lower, to_upper,
};

pub const FUNCTIONS: &[Function] = &[
    function!("snakecase" => snake_case(text), "The words of the text in lower case, joined by `_`."),
    function!("kebabcase" => kebab_case(text), "The words of the text in lower case, joined by `-`."),
    function!("camelcase" => camel_case(text), "The words of the text joined, each with a capital, the first too."),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Connector,
    Punctuation,
    Capital,
    /// Any other letter of an alphabet.
    Letter,
    Number,
    Other,
}

fn class_of(character: char) -> Class {
    match character {
        _ if is_connector(character) => Class::Connector,
        '\u{3400}'..='\u{4D85}' | '\u{4E00}'..='\u{9FCC}' | '\u{20000}'..='\u{2B81D}' => {
            Class::Other
        }
        _ if is_punctuation(character) => Class::Punctuation,
        _ if is_upper(character) => Class::Capital,
        _ if is_letter(character) => Class::Letter,
        _ if is_number(character) => Class::Number,
        _ => Class::Other,
    }
}

fn is_connector(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

fn snake_case(text: &[u8]) -> Vec<u8> {
    join_words(text, '_')
}

fn kebab_case(text: &[u8]) -> Vec<u8> {
    join_words(text, '-')
}

fn join_words(text: &[u8], connector: char) -> Vec<u8> {
    let words = words(text);
    let class_at = |position: usize| words.get(position).map(|(class, _)| *class);
    let mut out = Vec::new();
    for (position, (class, range)) in words.iter().enumerate() {
        let before = |distance| position.checked_sub(distance).and_then(class_at);
        let needs_connector = match (before(1), class) {
            (None | Some(Class::Connector | Class::Punctuation), _) => false,
            (_, Class::Connector | Class::Punctuation) => false,
            // Digits with letters after them start a word, as in `http_2xx`, which more digits go on.
            (Some(Class::Number), Class::Letter) => false,
            (Some(Class::Letter), Class::Number) if before(2) == Some(Class::Number) => false,
            (_, Class::Number) => class_at(position + 1) == Some(Class::Letter),
            _ => true,
        };
        if needs_connector {
            out.push_char(connector);
        }
        let word = &text[range.clone()];
        if !matches!(class, Class::Capital | Class::Connector) {
            out.extend_from_slice(word);
            continue;
        }
        for (character, _) in characters(word) {
            let respelled = match class_of(character) {
                Class::Connector => connector,
                Class::Capital => to_lower(character),
                _ => character,
            };
            out.push_char(respelled);
        }
    }
    out
}

/// Runs of one class, each named for its first character. Bytes that are not UTF-8 go with the
/// character after them.
fn words(text: &[u8]) -> Vec<(Class, Range<usize>)> {
    let mut valid = characters(text)
        .scan(0, |end, (character, bytes)| {
            *end += bytes.len();
            Some((character, *end))
        })
        .filter(|(character, _)| *character != char::REPLACEMENT_CHARACTER)
        .peekable();
    let mut words: Vec<(Class, Range<usize>)> = Vec::new();
    let (mut before, mut start) = (Class::Other, 0);
    while let Some((character, end)) = valid.next() {
        let class = class_of(character);
        let after = valid.peek().map(|(character, _)| class_of(*character));
        let goes_on = |word: Class| match (word, class) {
            // The last of several capitals starts the next word, as in `HTTPServer`.
            (Class::Capital, Class::Capital) => before == class && after != Some(Class::Letter),
            (Class::Capital, Class::Letter) => true,
            (Class::Punctuation, _) => is_punctuation(character),
            _ => word == class,
        };
        match words.last_mut() {
            Some((word, range)) if goes_on(*word) => range.end = end,
            _ => words.push((class, start..end)),
        }
        (before, start) = (class, end);
    }
    match words.last_mut() {
        Some((_, range)) => range.end = text.len(),
        None => words.push((Class::Other, 0..text.len())),
    }
    words
}

fn camel_case(text: &[u8]) -> String {
    let all: Vec<char> = characters(text).map(|(character, _)| character).collect();
    let mut out = String::new();
    let mut seen_word = false;
    for run in all.chunk_by(|left, right| is_connector(*left) == is_connector(*right)) {
        if is_connector(run[0]) {
            out.extend(run);
            continue;
        }
        // Between two words, one connector goes.
        if std::mem::replace(&mut seen_word, true) {
            out.pop();
        }
        let capitals = run.iter().take_while(|character| is_upper(**character)).count().max(1);
        out.push(to_upper(run[0]));
        out.extend(run[1..capitals].iter().copied().map(to_lower));
        out.extend(&run[capitals..]);
    }
    // Sprig doubles the last character of a text that holds nothing but connectors.
    if !seen_word {
        out.extend(all.last());
    }
    out
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn words_end_at_capitals_and_digits() {
        check(
            r#"{{ snakecase "HTTPServer" }} {{ snakecase "http2xx" }} {{ snakecase "HTTP20xOK" }}"#,
            "http_server http_2xx http_20x_ok",
        );
        check(
            r#"{{ kebabcase "Duration2m3s" }} {{ kebabcase "Bld4Floor3rd" }} {{ kebabcase "a.B_c" }}"#,
            "duration-2m3s bld4-floor-3rd a.b-c",
        );
    }

    #[test]
    fn one_connector_goes_between_words() {
        check(
            r#"{{ camelcase "_http__server-" }} {{ camelcase "HTTP_oK" }} {{ camelcase "_" }}"#,
            "_Http_Server- HttpOK __",
        );
    }
}
