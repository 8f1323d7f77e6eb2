//! Parses with Argo CD's functions.

use values::{FileId, Text};

use super::{Template, blocks};

impl Template {
    pub fn parse_for_argo(file: FileId, source: Text) -> Template {
        blocks::parse(file, source, 0, crate::functions::argo::find)
    }
}
