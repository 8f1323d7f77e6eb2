//! The text of the files that the editor has open.

use chart::sources::Lines;
use tower_lsp_server::gen_lsp_types::{TextDocumentContentChangeEvent as Edit, Uri};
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
        for edit in edits {
            self.text = match edit {
                Edit::TextDocumentContentChangeWholeDocument(whole) => whole.text.into(),
                Edit::TextDocumentContentChangePartial(part) => {
                    let lines = Lines::new(self.text.clone());
                    let [start, end] = [part.range.start, part.range.end]
                        .map(|position| encoding.offset(&lines, position));
                    [
                        &self.text[..start.min(end)],
                        part.text.as_bytes(),
                        &self.text[start.max(end)..],
                    ]
                    .concat()
                    .into()
                }
            };
        }
    }
}
