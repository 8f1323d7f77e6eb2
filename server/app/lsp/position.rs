//! Converts between byte offsets and LSP positions, in the encoding that was negotiated.

use std::collections::HashMap;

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

    pub fn ruler(self) -> Ruler {
        Ruler { encoding: self, long_lines: HashMap::new() }
    }
}

/// Gives the positions in one text. It marks a long line, so as not to count each column from its start.
pub struct Ruler {
    encoding: Encoding,
    long_lines: HashMap<usize, Marks>,
}

/// Offsets in the text with their columns, from a line's start to its end.
type Marks = Vec<(usize, u32)>;

/// The characters between two marks.
const STRIDE: usize = 256;

impl Ruler {
    pub fn range(&mut self, text: &[u8], lines: &Lines, range: std::ops::Range<usize>) -> Range {
        let [start, end] = [range.start, range.end].map(|at| self.position(text, lines, at));
        Range::new(start, end)
    }

    fn position(&mut self, text: &[u8], lines: &Lines, offset: usize) -> Position {
        let (number, encoding) = (lines.number_of(offset), self.encoding);
        let measure = |marks: &[(usize, u32)]| {
            let offset = offset.min(marks[marks.len() - 1].0);
            let (start, column) = marks[marks.partition_point(|(at, _)| *at <= offset) - 1];
            let rest: u32 = text[start..offset].chars().map(|it| encoding.width(it)).sum();
            Position::new(number as u32, column + rest)
        };
        if let Some(marks) = self.long_lines.get(&number) {
            return measure(marks);
        }
        let (line, mut marks, mut column) = (lines.range(number), Marks::new(), 0);
        for (count, (at, _, character)) in text[line.clone()].char_indices().enumerate() {
            if count % STRIDE == 0 {
                marks.push((line.start + at, column));
            }
            column += encoding.width(character);
        }
        marks.push((line.end, column));
        let position = measure(&marks);
        if line.len() > STRIDE {
            self.long_lines.insert(number, marks);
        }
        position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_in_the_negotiated_unit() {
        let text = "a\r\né😀x\n";
        let lines = Lines::new(text.into());
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)]
        {
            assert_eq!(
                encoding.ruler().position(text.as_bytes(), &lines, 9),
                Position::new(1, column)
            );
            assert_eq!(encoding.offset(&lines, Position::new(1, column)), 9);
        }
        let beyond = [(0, 99), (1, 2), (7, 0)]
            .map(|(line, column)| Encoding::Utf16.offset(&lines, Position::new(line, column)));
        assert_eq!(beyond, [1, 5, 11]);
    }

    #[test]
    fn a_long_line_is_measured_from_its_marks() {
        let line = "aé😀".repeat(STRIDE);
        let text = format!("x\n{line}\r\n");
        let (lines, mut ruler) = (Lines::new(text.as_str().into()), Encoding::Utf16.ruler());
        let mut at = |offset: usize| ruler.position(text.as_bytes(), &lines, 2 + offset);
        for (offset, _) in line.char_indices().rev() {
            assert_eq!(at(offset), Position::new(1, line[..offset].encode_utf16().count() as u32));
        }
        assert_eq!([at(line.len()), at(line.len() + 1)], [Position::new(1, 4 * STRIDE as u32); 2]);
    }
}
