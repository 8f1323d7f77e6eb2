//! Finds the data of Secrets by its looks, since a template or a broken manifest does not parse.

use std::ops::Range;

use bstr::ByteSlice;

const OTHER_FIELDS: [&str; 5] = ["apiVersion:", "kind:", "metadata:", "type:", "immutable:"];

/// What follows each `data:` and `stringData:` of a Secret. In doubt it takes too much.
pub fn secret_data(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for document in text.split_str("\n---") {
        let is_secret = after_key(document, "kind").any(|at| {
            document[at..].fields_with(|between| !between.is_alphanumeric()).next()
                == Some(b"Secret")
        });
        for at in ["data", "stringData"]
            .iter()
            .filter(|_| is_secret)
            .flat_map(|key| after_key(document, key))
        {
            let lines = document[at..].lines_with_terminator();
            let own = lines
                .take_while(|line| !OTHER_FIELDS.iter().any(|field| line.starts_with_str(field)));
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
