//! Characters as Go reads and classifies them.

use unicode_general_category::GeneralCategory::*;
use unicode_general_category::get_general_category as category;

/// Each character with its bytes. Every byte that is not UTF-8 reads as one U+FFFD.
pub fn characters(mut text: &[u8]) -> impl Iterator<Item = (char, &[u8])> {
    std::iter::from_fn(move || {
        let (character, length) = match *text.first()? {
            byte if byte.is_ascii() => (byte.into(), 1),
            _ => match bstr::decode_utf8(text) {
                (Some(character), length) => (character, length),
                (None, _) => (char::REPLACEMENT_CHARACTER, 1),
            },
        };
        Some((character, text.split_off(..length)?))
    })
}

/// Letters, marks, numbers, punctuation, symbols and the ASCII space.
pub fn is_printable(character: char) -> bool {
    match category(character) {
        Control | Format | Surrogate | PrivateUse | Unassigned => false,
        SpaceSeparator | LineSeparator | ParagraphSeparator => character == ' ',
        _ => true,
    }
}

pub fn is_letter(character: char) -> bool {
    matches!(
        category(character),
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
    )
}

pub fn is_digit(character: char) -> bool {
    category(character) == DecimalNumber
}

pub fn is_number(character: char) -> bool {
    matches!(category(character), DecimalNumber | LetterNumber | OtherNumber)
}

pub fn is_punctuation(character: char) -> bool {
    matches!(
        category(character),
        ConnectorPunctuation
            | DashPunctuation
            | OpenPunctuation
            | ClosePunctuation
            | InitialPunctuation
            | FinalPunctuation
            | OtherPunctuation
    )
}

pub fn is_upper(character: char) -> bool {
    category(character) == UppercaseLetter
}

pub fn is_lower(character: char) -> bool {
    category(character) == LowercaseLetter
}

pub fn is_title(character: char) -> bool {
    category(character) == TitlecaseLetter
}

/// Go maps one character to one, so `ß` stays as it is.
pub fn to_upper(character: char) -> char {
    let shifted = |distance| char::from_u32(character as u32 + distance).unwrap_or(character);
    match character {
        ..='\x7F' => character.to_ascii_uppercase(),
        // Greek letters with an iota below have a single capital besides their two-letter one.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ => single_mapping(character, character.to_uppercase()),
    }
}

pub fn to_lower(character: char) -> char {
    match character {
        ..='\x7F' => character.to_ascii_lowercase(),
        'İ' => 'i',
        _ => single_mapping(character, character.to_lowercase()),
    }
}

/// The form that starts a word. It is the capital, except in digraphs and in Georgian.
pub fn to_title(character: char) -> char {
    match character {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        'ა'..='ჿ' => character,
        _ => to_upper(character),
    }
}

fn single_mapping(character: char, mut mapped: impl Iterator<Item = char>) -> char {
    // Rust's tables may be newer than the categories, which decide what exists.
    let exists = |character| category(character) != Unassigned;
    match (mapped.next(), mapped.next()) {
        (Some(only), None) if exists(character) && exists(only) => only,
        _ => character,
    }
}
