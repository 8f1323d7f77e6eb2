//! The characters of users' text that are never shown as they are.

/// Whether a terminal or a page may act on it, if only by showing the line in another order.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
