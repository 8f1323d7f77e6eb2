//! Functions on strings, numbers, lists and maps.

mod arithmetic;
mod conversions;
mod decimals;
mod defaults;
mod equality;
mod escaping;
mod excerpts;
mod identifiers;
mod layout;
mod letter_case;
mod limits;
mod lists;
mod maps;
mod merging;
mod printing;
mod sequences;
mod splitting;
mod strings;
mod tracing;
mod types;

use super::Family;

pub const FAMILIES: &[Family] = &[
    Family { title: "Defaults", functions: defaults::FUNCTIONS },
    Family { title: "Printing", functions: printing::FUNCTIONS },
    Family { title: "Escaping", functions: escaping::FUNCTIONS },
    Family { title: "Strings", functions: strings::FUNCTIONS },
    Family { title: "Trimming and shortening", functions: excerpts::FUNCTIONS },
    Family { title: "Indenting and wrapping", functions: layout::FUNCTIONS },
    Family { title: "Splitting and joining", functions: splitting::FUNCTIONS },
    Family { title: "Letter case", functions: letter_case::FUNCTIONS },
    Family { title: "Identifiers", functions: identifiers::FUNCTIONS },
    Family { title: "Conversion to numbers", functions: conversions::FUNCTIONS },
    Family { title: "Arithmetic", functions: arithmetic::FUNCTIONS },
    Family { title: "Decimal arithmetic", functions: decimals::FUNCTIONS },
    Family { title: "Sequences", functions: sequences::FUNCTIONS },
    Family { title: "Lists", functions: lists::FUNCTIONS },
    Family { title: "Maps", functions: maps::FUNCTIONS },
    Family { title: "Merging and copying", functions: merging::FUNCTIONS },
    Family { title: "Equality", functions: equality::FUNCTIONS },
    Family { title: "Types", functions: types::FUNCTIONS },
];
