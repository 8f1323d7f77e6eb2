//! Cuts the client's bytes into JSON messages, and finds the next one after a broken one.

use std::io::{BufRead, Read};

use bstr::ByteSlice;
use serde_json::Value as Json;
use tower_lsp_server::jsonrpc::{Error, Result};

const MAX_MESSAGE: u64 = 256 << 20;
const LENGTH_HEADER: &str = "content-length:";

/// Gives `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Json>> {
    let refusal = |reason: String| Error { message: reason.into(), ..Error::parse_error() };
    let Headers { length, is_other_charset } = headers(input)?;
    let Some(length) = length.filter(|length| *length <= MAX_MESSAGE) else {
        let limit = MAX_MESSAGE >> 20;
        return Some(Err(refusal(format!(
            "a message needs a Content-Length of {limit} MiB or less"
        ))));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|read| *read as u64 == length)?;
    if is_other_charset {
        return Some(Err(refusal("a message must be in UTF-8".into())));
    }
    let message = serde_json::from_slice(&body).or_else(|_| serde_json::from_str(&mended(body)));
    Some(message.map_err(|error| refusal(format!("the message is not JSON: {error}"))))
}

struct Headers {
    length: Option<u64>,
    is_other_charset: bool,
}

fn headers(input: &mut impl BufRead) -> Option<Headers> {
    let (mut length, mut is_other_charset, mut has_begun) = (None, false, false);
    loop {
        let mut line = Vec::new();
        input.take(MAX_MESSAGE).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        line.make_ascii_lowercase();
        // What is left of a broken message stands before the next header, on the same line.
        match line.rsplit_once_str(LENGTH_HEADER) {
            Some((_, number)) => length = number.trim().to_str_lossy().parse().ok(),
            None if line.starts_with(b"content-type:") => {
                is_other_charset = line.split_once_str("charset=").is_some_and(|(_, name)| {
                    !name.contains_str("utf-8") && !name.contains_str("utf8")
                })
            }
            None if !line.trim().is_empty() => {}
            None if has_begun => return Some(Headers { length, is_other_charset }),
            None => continue,
        }
        has_begun = true;
    }
}

/// Editors pass on what a buffer holds, Unicode or not, and after one lost edit all later ones would
/// land in the wrong place. Each stand-in takes as many columns as what it replaces.
fn mended(mut body: Vec<u8>) -> String {
    let unit = |body: &[u8], at: usize| {
        let digits = body.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(digits.to_str().ok()?, 16).ok()
    };
    let mut next = 0;
    while let Some(distance) = body.get(next..).and_then(|rest| rest.find_byte(b'\\')) {
        let at = next + distance;
        next = at + 2;
        match (unit(&body, at), unit(&body, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => next = at + 12,
            (Some(0xD800..0xE000), _) => body[at..at + 6].copy_from_slice(br"\ufffd"),
            _ => {}
        }
    }
    let mend = |chunk: bstr::Utf8Chunk| {
        chunk.valid().to_owned() + &r"\u001a".repeat(chunk.invalid().len())
    };
    ByteSlice::utf8_chunks(body.as_slice()).map(mend).collect()
}
