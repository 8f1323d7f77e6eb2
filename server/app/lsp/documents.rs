//! The text of the files that the editor has open.

use std::borrow::Cow;

use chart::sources::Lines;
use tower_lsp_server::gen_lsp_types::{
    Position, Range, TextDocumentContentChangeEvent as Edit, Uri,
};
use values::Text;

use super::position::Encoding;

#[derive(Clone)]
pub struct Document {
    /// As the client spelled it, which is how answers must spell it.
    pub uri: Uri,
    pub version: i32,
    pub text: Text,
}

impl Document {
    /// Each edit's range counts in the text that the edits before it left.
    pub fn edit(&mut self, edits: Vec<Edit>, encoding: Encoding) {
        let before = self.text.clone();
        // By lines, since a replacement throughout a long file comes as thousands of edits.
        let mut lines: Vec<Cow<[u8]>> = lines_of(&before).map(Cow::from).collect();
        for edit in edits {
            match edit {
                Edit::TextDocumentContentChangeWholeDocument(whole) => {
                    lines = copied_lines(&whole.text.into())
                }
                Edit::TextDocumentContentChangePartial(part) => {
                    replace(&mut lines, part.range, &part.text, encoding)
                }
            }
        }
        self.text = lines.concat().into();
    }
}

/// Each with its ending. The last has none, and may be empty.
fn lines_of(text: &Text) -> impl Iterator<Item = &[u8]> {
    let lines = Lines::new(text.clone());
    let mut start = 0;
    (0..=lines.number_of(text.len())).map(move |number| {
        let end = lines.range(number + 1).start;
        &text[std::mem::replace(&mut start, end)..end]
    })
}

fn copied_lines(text: &Text) -> Vec<Cow<'static, [u8]>> {
    lines_of(text).map(|line| line.to_vec().into()).collect()
}

fn replace(lines: &mut Vec<Cow<[u8]>>, range: Range, new: &str, encoding: Encoding) {
    let (ends, final_line) = ([range.start.line, range.end.line], lines.len() - 1);
    // With a line on each side, since a CR and an LF that come to meet are one ending.
    let first = (ends[0].min(ends[1]) as usize).min(final_line).saturating_sub(1);
    let last = (ends[0].max(ends[1]) as usize + 1).min(final_line);
    let old: Text = lines[first..=last].concat().into();
    let old_lines = Lines::new(old.clone());
    let [start, end] = [range.start, range.end]
        .map(|at| encoding.offset(&old_lines, Position { line: at.line - first as u32, ..at }));
    let edited = [&old[..start.min(end)], new.as_bytes(), &old[start.max(end)..]].concat();
    let mut edited = copied_lines(&edited.into());
    if last < final_line {
        edited.pop();
    }
    lines.splice(first..=last, edited);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn edits_by_lines_give_what_edits_of_the_whole_text_give() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text = |random: &mut fastrand::Rng, most: usize| -> String {
                let length = random.usize(..most);
                (0..length).map(|_| random.choice(['a', '😀', '\r', '\n']).unwrap()).collect()
            };
            let mut expected = text(&mut random, 20);
            let mut document =
                Document { uri: Uri(String::new()), version: 0, text: expected.as_str().into() };
            let edit = |_| {
                let [start, end] =
                    [(); 2].map(|()| Position::new(random.u32(..9), random.u32(..4)));
                let (new, lines) = (text(&mut random, 4), Lines::new(expected.as_str().into()));
                let [from, to] = [start, end].map(|at| Encoding::Utf16.offset(&lines, at));
                expected.replace_range(from.min(to)..from.max(to), &new);
                serde_json::from_value(json!({"range": Range::new(start, end), "text": new}))
                    .unwrap()
            };
            document.edit((0..5).map(edit).collect(), Encoding::Utf16);
            assert_eq!(document.text, expected);
        }
    }
}
