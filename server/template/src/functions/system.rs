//! Functions on versions, times, paths, URLs, randomness and cryptography.

mod certificates;
mod dates;
mod encodings;
mod methods;
mod passwords;
mod paths;
mod patterns;
mod random;
mod stand_in;
mod urls;
mod versions;

pub use patterns::is_match;

use super::Family;

pub const FAMILIES: &[Family] = &[
    Family { title: "Regular expressions", functions: patterns::FUNCTIONS },
    Family { title: "Encodings and checksums", functions: encodings::FUNCTIONS },
    Family { title: "Versions", functions: versions::FUNCTIONS },
    Family { title: "Dates", functions: dates::FUNCTIONS },
    Family { title: "Paths", functions: paths::FUNCTIONS },
    Family { title: "URLs", functions: urls::FUNCTIONS },
    Family { title: "Randomness", functions: random::FUNCTIONS },
    Family { title: "Passwords and encryption", functions: passwords::FUNCTIONS },
    Family { title: "Keys and certificates", functions: certificates::FUNCTIONS },
];
