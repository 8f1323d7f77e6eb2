//! Unpacks the built-in schema, which would otherwise take each start longer than most checks do.

use std::fs::File;
use std::io;
use std::path::PathBuf;

const PACKED: &str = "schema/openapi.jsonl.gz";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={PACKED}");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo names it"));
    let mut lines = flate2::read::GzDecoder::new(File::open(PACKED)?);
    io::copy(&mut lines, &mut File::create(folder.join("openapi.jsonl"))?).map(drop)
}
