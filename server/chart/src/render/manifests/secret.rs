//! Finds the data of Secrets by its looks, since a template or a broken manifest does not parse.

use std::ops::Range;

use bstr::ByteSlice;

const OTHER_FIELDS: [&str; 5] = ["apiVersion:", "kind:", "metadata:", "type:", "immutable:"];

/// What follows each `data:` and `stringData:` of a Secret. In doubt it takes too much.
pub fn secret_data(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for document in text.split_str("\n---") {
        let line_start = |at: usize| document[..at].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let in_comment = |at: usize| document[line_start(at)..at].trim_start().starts_with(b"#");
        let kinds = Vec::from_iter(after_key(document, "kind").filter(|at| {
            document[*at..].fields_with(|between| !between.is_alphanumeric()).next()
                == Some(b"Secret")
        }));
        // A Secret that is commented out, as an example is, ends with its comment.
        let is_example = kinds.iter().all(|at| in_comment(*at));
        let keys = ["data", "stringData"].iter().filter(|_| !kinds.is_empty());
        for at in keys.flat_map(|key| after_key(document, key)) {
            if is_example && !in_comment(at) {
                continue;
            }
            let lead = &document[line_start(at)..at];
            let comment_lead = &lead[..lead.find_byte(b'#').map_or(0, |hash| hash + 1)];
            let lines = document[at..].lines_with_terminator().enumerate();
            let own = lines.map_while(|(number, line)| {
                let is_past_example = is_example && number > 0 && !line.starts_with(comment_lead);
                let is_field = OTHER_FIELDS.iter().any(|field| line.starts_with_str(field));
                (!is_past_example && !is_field).then_some(line)
            });
            found.push(start + at..start + at + own.map(<[u8]>::len).sum::<usize>());
        }
        start += document.len() + "\n---".len();
    }
    found
}

/// The offset behind the colon of each `key:`.
fn after_key<'t>(text: &'t [u8], key: &'t str) -> impl Iterator<Item = usize> + 't {
    text.find_iter(key).filter_map(move |at| {
        let starts_word = !text[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        let rest = text[at + key.len()..].trim_start_with(|lead| "\"' ".contains(lead));
        (starts_word && rest.starts_with(b":")).then(|| text.len() - rest.len() + 1)
    })
}
