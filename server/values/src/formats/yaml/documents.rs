//! A values file: one map, which Helm 4 merges from all of the file's documents.

use std::ops::Range;

use bstr::ByteSlice;

use super::Reading;
use super::compose::{self, Keep};
use super::source::Source;
use crate::merge::{Nulls, Rule};
use crate::{Content, FileId, Node, Origin, Problem, Result, Span};

/// The map that a values file holds. An empty file holds an empty one.
pub fn read_values(file: FileId, text: &[u8], reading: Reading) -> Result<Node> {
    let mut values = None;
    if reading.merges_documents {
        for range in split(file, text)? {
            let mut source = Source::new(file, &text[range.clone()], range.start);
            source.end_lines();
            let Some(mut higher) = read_map(source, reading)? else { continue };
            if let Some(lower) = &values {
                higher.merge_over(lower, Nulls::Keep, Rule::SameFile);
            }
            values = Some(higher);
        }
    } else {
        values = read_map(Source::new(file, text, 0), reading)?;
    }
    Ok(values.unwrap_or_else(|| Node::empty_map(Origin::at(Span::start_of(file)))))
}

/// Each document of a file of manifests that is not empty. One that does not parse spares the others.
pub fn read_documents(file: FileId, text: &[u8], reading: Reading) -> Vec<Result<Node>> {
    let separators =
        text.find_iter("---").filter(|at| matches!(text[..*at].last(), Some(b'\n' | b'\r')));
    let bounds: Vec<usize> = [0].into_iter().chain(separators).chain([text.len()]).collect();
    let read = |bounds: &[usize]| {
        let source = Source::new(file, &text[bounds[0]..bounds[1]], bounds[0]);
        Ok(compose::document(source, reading, Keep::All)?)
    };
    bounds
        .windows(2)
        .map(read)
        .filter(|document| !document.as_ref().is_ok_and(Node::is_null))
        .collect()
}

fn read_map(source: Source, reading: Reading) -> Result<Option<Node>> {
    let root = compose::document(source, reading, Keep::All)?;
    match root.content {
        Content::Null => Ok(None),
        Content::Map(_) => Ok(Some(root)),
        _ => {
            let message = format!("a values file must hold a map, not {}", root.described());
            Err(Problem::at(root.origin.key, message).help("write it as `key: value` lines"))
        }
    }
}

/// Helm 4 cuts at every line that starts with `---`, before it looks at the YAML.
fn split(file: FileId, text: &[u8]) -> Result<Vec<Range<usize>>> {
    let first_line = text.starts_with(b"---").then_some(0);
    let separators = first_line.into_iter().chain(text.find_iter("\n---").map(|at| at + 1));
    let (mut documents, mut start) = (Vec::new(), 0);
    for separator in separators {
        let line = text[separator..].lines_with_terminator().next().unwrap_or_default();
        if !matches!(line[3..].trim(), [] | [b'#', ..]) {
            let span = Span::new(file, separator..separator + line.trim_end().len());
            return Err(Problem::at(
                span,
                "only a comment may follow the document separator `---`",
            )
            .help("move the rest to the next line"));
        }
        // A separator with nothing before it stays, as the first line of its document.
        if separator > start {
            documents.push(start..separator);
            start = separator + line.len();
        }
    }
    documents.push(start..text.len());
    Ok(documents)
}
