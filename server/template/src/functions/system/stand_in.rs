//! What stands in for keys, certificates and hashes when chance is stable: text of the right shape
//! that costs nothing, and says what it is.

use bstr::ByteSlice;
use values::Result;

use super::random::characters;
use crate::Runtime;

/// These letters are valid in base64 and in a bcrypt hash.
const MARK: &str = "ThisIsAStandInNotASecret";
const PEM_LINE: usize = 64;

pub fn symbols(runtime: &Runtime, length: usize) -> Result<String> {
    let filler = characters(runtime, (length - MARK.len()) as isize, u8::is_ascii_alphanumeric)?;
    Ok(format!("{MARK}{}", filler.as_bstr()))
}

/// A PEM block that holds about `bytes` bytes.
pub fn pem(runtime: &Runtime, label: &str, bytes: usize) -> Result<String> {
    let body = symbols(runtime, bytes.div_ceil(3) * 4)?;
    let lines: String =
        body.as_bytes().chunks(PEM_LINE).map(|line| format!("{}\n", line.as_bstr())).collect();
    Ok(format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n"))
}

/// A real render never takes a stand-in, so one that was pasted into a values file is caught.
pub fn is_pem(runtime: &Runtime, text: &[u8]) -> bool {
    text.contains_str(MARK) && runtime.stands_in()
}
