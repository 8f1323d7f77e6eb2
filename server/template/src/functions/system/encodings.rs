//! Base64, base32 and checksums.

use std::sync::LazyLock;

use data_encoding::{BASE32, BASE32_NOPAD, BASE64, BASE64_NOPAD, Encoding, HEXLOWER};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use values::Result;

use crate::evaluate::check_length;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("b64enc" => encode_base64(text), "The text in base64, as a Secret's `data` holds it."),
    function!("b64dec" => b64dec(encoded), "Decodes base64. Invalid input gives the error's words as the result."),
    function!("b32enc" => encode_base32(text), "The text in base32."),
    function!("b32dec" => b32dec(encoded), "Decodes base32. Invalid input gives the error's words as the result."),
    function!("sha1sum" => sha1sum(text), "The SHA-1 digest, in hexadecimal."),
    function!("sha256sum" => sha256sum(text), "The SHA-256 digest, in hexadecimal."),
    function!("sha512sum" => sha512sum(text), "The SHA-512 digest, in hexadecimal."),
    function!("adler32sum" => adler32sum(text), "The Adler-32 checksum, as a decimal string."),
];

pub fn encode_base64(bytes: &[u8]) -> Result<String> {
    encode(&BASE64, bytes)
}

fn encode_base32(bytes: &[u8]) -> Result<String> {
    encode(&BASE32, bytes)
}

fn encode(encoding: &Encoding, bytes: &[u8]) -> Result<String> {
    check_length(encoding.encode_len(bytes.len())).map(|()| encoding.encode(bytes))
}

fn b64dec(encoded: &[u8]) -> Vec<u8> {
    decode_base64(encoded).unwrap_or_else(|at| complaint("base64", at))
}

fn b32dec(encoded: &[u8]) -> Vec<u8> {
    decode_base32(encoded).unwrap_or_else(|at| complaint("base32", at))
}

/// These words end up in manifests, so they and the position are exactly Go's.
fn complaint(encoding: &str, position: usize) -> Vec<u8> {
    format!("illegal {encoding} data at input byte {position}").into()
}

/// Gives the bytes, or the position that Go blames.
pub fn decode_base64(encoded: &[u8]) -> Result<Vec<u8>, usize> {
    static DECODER: LazyLock<Encoding> = LazyLock::new(|| lenient(&BASE64_NOPAD));
    let is_symbol = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let end = encoded.iter().take_while(|byte| is_symbol(byte) || is_line_break(byte)).count();
    let in_last_block = encoded[..end].iter().filter(|byte| is_symbol(byte)).count() % 4;
    let mut tail = (end..).zip(&encoded[end..]).filter(|(_, byte)| !is_line_break(byte));
    match (in_last_block, tail.next()) {
        (0, None) | (3, Some((_, b'='))) => {}
        (_, None) => return Err(encoded.len() - in_last_block),
        (2, Some((_, b'='))) => match tail.next() {
            Some((_, b'=')) => {}
            Some((position, _)) => return Err(position - 1),
            None => return Err(encoded.len()),
        },
        (_, Some(_)) => return Err(end),
    }
    match tail.next() {
        Some((position, _)) => Err(position),
        None => DECODER.decode(&encoded[..end]).map_err(|error| error.position),
    }
}

/// Unlike in base64, positions skip line breaks, and a few bytes after the padding are ignored.
fn decode_base32(encoded: &[u8]) -> Result<Vec<u8>, usize> {
    static DECODER: LazyLock<Encoding> = LazyLock::new(|| lenient(&BASE32_NOPAD));
    let encoded: Vec<u8> = encoded.iter().copied().filter(|byte| !is_line_break(byte)).collect();
    let end = encoded.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).count();
    let (symbols, tail) = encoded.split_at(end);
    match (end % 8, tail) {
        (0, []) => {}
        (in_last_block, []) => return Err(end - in_last_block),
        (in_last_block @ 2.., [b'=', ..]) if tail.len() <= 8 => {
            let padding = tail.get(..8 - in_last_block).ok_or(encoded.len())?;
            if let Some(stray) = padding.iter().position(|byte| *byte != b'=') {
                return Err(end + stray - 1);
            }
        }
        _ => return Err(end),
    }
    DECODER.decode(symbols).map_err(|_| end)
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn lenient(encoding: &Encoding) -> Encoding {
    let mut specification = encoding.specification();
    specification.check_trailing_bits = false;
    specification.ignore = "\r\n".into();
    specification.encoding().expect("line breaks are not symbols")
}

fn sha1sum(text: &[u8]) -> String {
    HEXLOWER.encode(&Sha1::digest(text))
}

fn sha256sum(text: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(text))
}

fn sha512sum(text: &[u8]) -> String {
    HEXLOWER.encode(&Sha512::digest(text))
}

fn adler32sum(text: &[u8]) -> String {
    adler2::adler32_slice(text).to_string()
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn decoding_forgives_line_breaks_and_spare_bits() {
        check(r#"{{ b64enc "hi" }} {{ b64dec "aG\r\nl=\n" }}"#, "aGk= hi");
        check(r#"{{ b32enc "hi" }} {{ b32dec "NB\nUR====" }}"#, "NBUQ==== hi");
    }

    #[test]
    fn invalid_input_gives_the_position_as_text() {
        for (encoded, position) in [("aGk", 0), ("aG k=", 2), ("aGk=aGk=", 4), ("aQ=", 3)] {
            let complaint = format!("illegal base64 data at input byte {position}");
            check(&format!("{{{{ b64dec {encoded:?} }}}}"), &complaint);
        }
        check(r#"{{ b32dec "NBU=====" }}"#, "illegal base32 data at input byte 3");
    }

    #[test]
    fn checksums_match_the_published_vectors() {
        check(r#"{{ sha1sum "abc" }}"#, "a9993e364706816aba3e25717850c26c9cd0d89d");
        check(r#"{{ sha256sum "abc" | regexFind ".{16}" }}"#, "ba7816bf8f01cfea");
        check(r#"{{ sha512sum "abc" | regexFind ".{16}" }}"#, "ddaf35a193617aba");
        check(r#"{{ adler32sum "Wikipedia" }}"#, "300286872");
    }
}
