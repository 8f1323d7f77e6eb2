//! The table of functions. It feeds calls, hover, completion and the manual.

pub mod argo;
mod data;
mod formats;
pub(crate) mod helmfile;
mod language;
mod system;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::function::Function;

pub(crate) use formats::yaml_document;
pub(crate) use language::element;
pub use system::is_match;

/// Functions that the manual lists under one heading.
pub struct Family {
    pub title: &'static str,
    pub functions: &'static [Function],
}

pub fn families() -> impl Iterator<Item = &'static Family> {
    [language::FAMILIES, data::FAMILIES, formats::FAMILIES, system::FAMILIES].into_iter().flatten()
}

pub fn all() -> impl Iterator<Item = &'static Function> {
    families().flat_map(|family| family.functions)
}

pub fn find(name: &[u8]) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&[u8], &Function>> =
        LazyLock::new(|| all().map(|function| (function.name.as_bytes(), function)).collect());
    BY_NAME.get(name).copied()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_function_is_declared_once() {
        for function in super::all() {
            let found = super::find(function.name.as_bytes()).unwrap();
            assert!(std::ptr::eq(found, function), "{} is declared twice", function.name);
        }
    }
}
