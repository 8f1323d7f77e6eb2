//! The shape of a YAML file as its indentation shows it. Unlike a parse, this survives half-typed text.

use std::ops::Range;

use bstr::ByteSlice;
use values::{Step, ValuePath};

/// A key or a list item in block style.
pub struct Entry {
    pub step: Step,
    /// The key without its colon, or the dash.
    pub key: Range<usize>,
    /// Where the last line that belongs to it ends.
    pub end: usize,
    pub column: usize,
    pub parent: Option<usize>,
}

/// In the order of the text.
pub struct Layout(pub Vec<Entry>);

impl Layout {
    pub fn of(text: &[u8]) -> Layout {
        let mut layout = Layout(Vec::new());
        let mut open: Vec<usize> = Vec::new();
        // Lines deeper than this column continue a scalar.
        let mut scalar_column = None;
        let mut next = 0;
        for whole in text.lines_with_terminator() {
            let (start, line) = (next, whole.trim_end());
            next += whole.len();
            let mut column = line.iter().take_while(|byte| **byte == b' ').count();
            let is_in_scalar = scalar_column.is_some_and(|owner| column > owner);
            if line.is_empty() || (!is_in_scalar && line[column..].starts_with(b"#")) {
                continue;
            }
            if !is_in_scalar {
                scalar_column = None;
                layout.close(&mut open, column, is_dash(&line[column..]));
                while let Some((step, length, skipped)) = head(&line[column..]) {
                    let parent = open.last().copied();
                    let step = step.unwrap_or_else(|| layout.next_index(parent));
                    open.push(layout.0.len());
                    layout.0.push(Entry {
                        step,
                        key: start + column..start + column + length,
                        end: 0,
                        column,
                        parent,
                    });
                    let rest = &line[column + skipped..];
                    let opens_more = is_dash(&line[column..]) && head(rest).is_some();
                    // An anchor, a tag or a comment may stand before a nested block.
                    let has_value = rest
                        .fields()
                        .take_while(|word| !word.starts_with(b"#"))
                        .any(|word| !matches!(word[0], b'&' | b'!'));
                    if !opens_more {
                        scalar_column = has_value.then_some(column);
                        break;
                    }
                    column += skipped;
                }
            }
            open.iter().for_each(|entry| layout.0[*entry].end = start + line.len());
        }
        layout
    }

    /// Ends the entries that something at `column` cannot be part of. A list may stand flush with its key.
    fn close(&self, open: &mut Vec<usize>, column: usize, is_item: bool) {
        let is_ended = |entry: &Entry| {
            entry.column > column
                || (entry.column == column && !(is_item && matches!(entry.step, Step::Key(_))))
        };
        while open.pop_if(|entry| is_ended(&self.0[*entry])).is_some() {}
    }

    fn next_index(&self, parent: Option<usize>) -> Step {
        let below = self.0.iter().skip(parent.map_or(0, |parent| parent + 1));
        match below.rev().find(|entry| entry.parent == parent).map(|entry| &entry.step) {
            Some(Step::Index(index)) => Step::Index(index + 1),
            _ => Step::Index(0),
        }
    }

    /// An entry and those around it, innermost first.
    pub fn outwards(&self, entry: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(entry, |entry| self.0[*entry].parent)
    }

    pub fn path(&self, entry: Option<usize>) -> ValuePath {
        let mut steps: Vec<Step> =
            self.outwards(entry).map(|entry| self.0[entry].step.clone()).collect();
        steps.reverse();
        ValuePath(steps)
    }

    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = (usize, &Entry)> {
        let first = parent.map_or(0, |parent| parent + 1);
        let end = parent.map_or(usize::MAX, |parent| self.0[parent].end);
        let inside = self
            .0
            .iter()
            .enumerate()
            .skip(first)
            .take_while(move |(_, entry)| entry.key.start < end);
        inside.filter(move |(_, entry)| entry.parent == parent)
    }

    pub fn child(&self, parent: Option<usize>, step: &Step) -> Option<usize> {
        self.children(parent)
            .filter(|(_, entry)| entry.step == *step)
            .last()
            .map(|(position, _)| position)
    }

    /// The last entry that starts at or before `offset`.
    pub fn last_before(&self, offset: usize) -> Option<usize> {
        self.0.partition_point(|entry| entry.key.start <= offset).checked_sub(1)
    }
}

fn is_dash(text: &[u8]) -> bool {
    text == b"-" || text.starts_with(b"- ")
}

/// The key or dash that `text` starts with: its step (none for a dash), its length, and where its value starts.
fn head(text: &[u8]) -> Option<(Option<Step>, usize, usize)> {
    let value_from =
        |at: usize| at + text[at..].iter().take_while(|byte| b" \t".contains(byte)).count();
    if is_dash(text) {
        return Some((None, 1, value_from(1)));
    }
    let (name, length) = match *text.first()? {
        quote @ (b'"' | b'\'') => {
            text[1..].find_byte(quote).map(|length| (&text[1..=length], length + 2))?
        }
        b'{' | b'[' | b'#' | b'|' | b'>' => return None,
        _ => {
            let colon = text
                .find_iter(":")
                .find(|colon| text.get(colon + 1).is_none_or(u8::is_ascii_whitespace))?;
            let name = Some(text[..colon].trim_end())
                .filter(|name| !name.is_empty() && !name.contains_str(" #"))?;
            (name, name.len())
        }
    };
    let colon = value_from(length);
    (text.get(colon) == Some(&b':')).then(|| (Some(Step::key(name)), length, value_from(colon + 1)))
}

#[cfg(test)]
mod tests {
    use super::Layout;

    #[test]
    fn paths_come_from_indentation_even_around_broken_lines() {
        let text = "a: &x # c\r\n  b: |\n    no: key\n  half\n  'c d': [\nl:\n- k: 1\n  m:\n    - x\n-\n  n: 2\n# end\n";
        let layout = Layout::of(text.as_bytes());
        let paths: Vec<String> =
            (0..layout.0.len()).map(|entry| layout.path(Some(entry)).to_string()).collect();
        assert_eq!(
            paths,
            ["a", "a.b", "a.c d", "l", "l[0]", "l[0].k", "l[0].m", "l[0].m[0]", "l[1]", "l[1].n"]
        );
        assert!(text[..layout.0[3].end].ends_with("n: 2"));
    }
}
