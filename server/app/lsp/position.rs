//! Converts between byte offsets and LSP positions, in the encoding that was negotiated.

use bstr::ByteSlice;
use chart::sources::Lines;
use tower_lsp_server::gen_lsp_types::{Position, PositionEncodingKind, Range};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The client's first choice that is known here. Every client has UTF-16.
    pub fn negotiate(offered: &[PositionEncodingKind]) -> Encoding {
        let known = [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32];
        offered
            .iter()
            .find_map(|kind| known.into_iter().find(|encoding| encoding.kind() == *kind))
            .unwrap_or_default()
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
            Encoding::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    pub fn width(self, character: char) -> u32 {
        match self {
            Encoding::Utf8 => character.len_utf8() as u32,
            Encoding::Utf16 => character.len_utf16() as u32,
            Encoding::Utf32 => 1,
        }
    }

    /// A position past its line's end means that end, and one inside a character means its start.
    pub fn offset(self, lines: &Lines, position: Position) -> usize {
        let line = lines.range(position.line as usize);
        let mut column = 0;
        let passes = |(.., character): &(usize, usize, char)| {
            column += self.width(*character);
            column > position.character
        };
        lines
            .text(position.line as usize)
            .char_indices()
            .find(passes)
            .map_or(line.end, |(start, ..)| line.start + start)
    }

    pub fn range(self, lines: &Lines, range: std::ops::Range<usize>) -> Range {
        Range::new(self.position(lines, range.start), self.position(lines, range.end))
    }

    pub fn position(self, lines: &Lines, offset: usize) -> Position {
        let number = lines.number_of(offset);
        let text = lines.text(number);
        let before = &text[..(offset - lines.range(number).start).min(text.len())];
        Position::new(number as u32, before.chars().map(|character| self.width(character)).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_in_the_negotiated_unit() {
        let lines = Lines::new("a\r\né😀x\n".into());
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)]
        {
            assert_eq!(encoding.position(&lines, 9), Position::new(1, column));
            assert_eq!(encoding.offset(&lines, Position::new(1, column)), 9);
        }
        let beyond = [(0, 99), (1, 2), (7, 0)]
            .map(|(line, column)| Encoding::Utf16.offset(&lines, Position::new(line, column)));
        assert_eq!(beyond, [1, 5, 11]);
    }
}
