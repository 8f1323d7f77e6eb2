//! Versions and constraints on them, read as leniently as Helm reads them.

mod constraint;

use std::cmp::Ordering;
use std::fmt;

use values::{Problem, Result};

pub use constraint::Constraint;

/// Versions that differ only in their metadata are equal.
#[derive(Clone, Debug, Default)]
pub struct Version {
    pub major: u64,
    pub minor: u64,
    pub patch: u64,
    /// What follows the `-`, or nothing.
    pub prerelease: String,
    /// What follows the `+`, or nothing.
    pub metadata: String,
}

impl Version {
    /// In bytes, where the dialect limits versions.
    pub const MAX_LENGTH: usize = 256;

    /// Takes a leading `v`, leading zeros, and versions of fewer than three numbers.
    pub fn parse(text: &str) -> Result<Version> {
        let version = match Spelling::scan(text) {
            Some((spelling, "")) => spelling.to_version(spelling.numbers.len()),
            _ => None,
        };
        version.ok_or_else(|| {
            Problem::new(format!("{text:?} is not a semantic version"))
                .help("write it like `1.2.3`, `v1.2` or `1.2.3-rc.1+build`")
        })
    }

    fn numbers(&self) -> [u64; 3] {
        [self.major, self.minor, self.patch]
    }

    fn is_prerelease(&self) -> bool {
        !self.prerelease.is_empty()
    }

    /// Keys that sort numbers by value, and before words.
    fn prerelease_keys(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|name| name.parse().map_err(|_| name))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Version) -> Ordering {
        (self.numbers().cmp(&other.numbers()))
            .then_with(|| other.is_prerelease().cmp(&self.is_prerelease()))
            .then_with(|| self.prerelease_keys().cmp(other.prerelease_keys()))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Version) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        for (mark, label) in [('-', &self.prerelease), ('+', &self.metadata)] {
            if !label.is_empty() {
                write!(f, "{mark}{label}")?;
            }
        }
        Ok(())
    }
}

pub(crate) fn is_metadata(label: &str) -> bool {
    names_length(label) == label.len()
}

pub(crate) fn is_prerelease(label: &str) -> bool {
    let is_padded_number = |name: &str| {
        name.len() > 1 && name.starts_with('0') && name.bytes().all(|byte| byte.is_ascii_digit())
    };
    is_metadata(label) && !label.split('.').any(is_padded_number)
}

/// The parts of a version as written, where a number may also be a wildcard or left out.
#[derive(Clone, Copy)]
struct Spelling<'a> {
    numbers: [&'a str; 3],
    prerelease: &'a str,
    metadata: &'a str,
}

impl<'a> Spelling<'a> {
    /// Reads the longest spelling at the start of `text`, and gives what follows it.
    fn scan(text: &'a str) -> Option<(Spelling<'a>, &'a str)> {
        // Helm counts `|` among the wildcard's characters, which shows in `1||2 - 3`.
        let number_length = |text: &str| {
            text.bytes().take_while(|byte| byte.is_ascii_digit() || b"xX*|".contains(byte)).count()
        };
        let mut rest = text.strip_prefix('v').unwrap_or(text);
        let mut part = |mark: &str, length: fn(&str) -> usize| {
            let (part, after) = rest.strip_prefix(mark).map(|text| text.split_at(length(text)))?;
            if part.is_empty() {
                return None;
            }
            rest = after;
            Some(part)
        };
        let major = part("", number_length)?;
        let [minor, patch] = [".", "."].map(|mark| part(mark, number_length).unwrap_or(""));
        let [prerelease, metadata] = ["-", "+"].map(|mark| part(mark, names_length).unwrap_or(""));
        Some((Spelling { numbers: [major, minor, patch], prerelease, metadata }, rest))
    }

    /// Reads the first `count` numbers, and takes the others as zero.
    fn to_version(self, count: usize) -> Option<Version> {
        let mut numbers = [0; 3];
        for (number, text) in numbers.iter_mut().zip(self.numbers).take(count) {
            if !text.is_empty() {
                *number = text.parse().ok()?;
            }
        }
        let [major, minor, patch] = numbers;
        is_prerelease(self.prerelease).then(|| Version {
            major,
            minor,
            patch,
            prerelease: self.prerelease.into(),
            metadata: self.metadata.into(),
        })
    }
}

/// The length of the names, joined by single dots, that `text` starts with.
fn names_length(text: &str) -> usize {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.');
    let names = text[..end.unwrap_or(text.len())].split('.').take_while(|name| !name.is_empty());
    names.map(|name| name.len() + 1).sum::<usize>().saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn short_and_padded_versions_are_completed() {
        for (text, full) in [("v1", "1.0.0"), ("01.02", "1.2.0"), ("1.2-a.0+01", "1.2.0-a.0+01")] {
            assert_eq!(Version::parse(text).unwrap().to_string(), full);
        }
    }

    #[test]
    fn malformed_versions_are_refused() {
        for text in ["", "V1", " 1", "1.", "1.2.3.4", "1.x", "1-", "1-a..b", "1-01", "1+é"] {
            assert!(Version::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn prereleases_sort_before_their_release() {
        let rising = ["1-2", "1-10", "1-a", "1-a.1", "1-a.b", "1-b", "1", "1.0.1", "1.9", "1.10"];
        let versions = rising.map(|text| Version::parse(text).unwrap());
        assert!(versions.is_sorted_by(|left, right| left < right));
        assert_eq!(Version::parse("1+a"), Version::parse("1+b"));
    }
}
