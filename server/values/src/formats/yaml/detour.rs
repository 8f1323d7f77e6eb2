//! What `toYaml` does to a scalar before writing it: it writes JSON, and reads that as YAML.

use std::borrow::Cow;

use super::plain;
use crate::formats::json;
use crate::{Content, Result, float};

const NEXT_LINE: char = '\u{85}';

/// A reader looks this many characters ahead for the colon behind a key.
const LONGEST_KEY: usize = 1024;

#[inline]
pub fn string(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = json::valid_utf8(bytes);
    if text.bytes().fold(true, |all, byte| all & (byte < 0x7f)) {
        return Ok(text);
    }
    // JSON leaves these as they are, and YAML refuses them.
    let is_refused = |c| matches!(c, '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}') && c != NEXT_LINE;
    if let Some(refused) = text.chars().find(|c| is_refused(*c)) {
        let code = u32::from(refused);
        return Err(format!("YAML cannot hold the control character U+{code:04X}").into());
    }
    if !text.contains(NEXT_LINE) {
        return Ok(text);
    }
    // JSON leaves this too, which YAML folds as a line break.
    let read = super::read_rendered(&json::quoted(bytes))?;
    Ok(read.as_text().map(|text| text.lossy().into_owned()).unwrap_or_default().into())
}

#[inline]
pub fn key(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = string(bytes)?;
    if !bytes.is_ascii() && json::valid_utf8(bytes).contains(NEXT_LINE) {
        return Err("a YAML key cannot hold the line break U+0085".into());
    }
    // No byte takes more than six characters in JSON.
    if bytes.len() * 6 + 2 > LONGEST_KEY
        && json::valid_utf8(&json::quoted(bytes)).chars().count() > LONGEST_KEY
    {
        return Err(format!("a YAML key cannot be longer than {LONGEST_KEY} characters").into());
    }
    Ok(text)
}

/// An integer if the JSON text is one that fits 64 bits, or else the shortest float.
pub fn number(json: &[u8]) -> String {
    match plain::resolve(json) {
        Some(Content::Int(int)) => int.to_string(),
        Some(Content::Float(number)) => float::shortest(number),
        _ => json::valid_utf8(json).into_owned(),
    }
}
