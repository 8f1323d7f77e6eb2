//! Sets of versions, such as `>=1.19-0 <2 || ~3.1`.

use values::{Problem, Result};

use super::{Spelling, Version};

#[derive(Clone, Debug)]
pub struct Constraint {
    /// A version must meet every bound of one alternative.
    alternatives: Vec<Vec<Bound>>,
}

impl Constraint {
    pub fn parse(text: &str) -> Result<Constraint> {
        let alternatives: Option<_> = expand_ranges(text).split("||").map(parse_bounds).collect();
        alternatives.map(|alternatives| Constraint { alternatives }).ok_or_else(|| {
            Problem::new(format!("{text:?} is not a version constraint"))
                .help("write it like `>=1.19-0`, `^1.2`, `1.x` or `>=1.2 <2 || 3.0 - 3.4`")
        })
    }

    /// A prerelease only meets an alternative that names one.
    pub fn allows(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|bounds| {
            (!version.is_prerelease() || bounds.iter().any(|bound| bound.version.is_prerelease()))
                && bounds.iter().all(|bound| bound.allows(version))
        })
    }
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

/// Longer signs come before their prefixes.
const OPERATORS: &[(&str, Operator)] = &[
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("!=", Operator::NotEqual),
    ("~>", Operator::Tilde),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
    ("=", Operator::Equal),
    ("", Operator::Equal),
];

#[derive(Clone, Debug)]
struct Bound {
    operator: Operator,
    version: Version,
    /// How many numbers come before the first wildcard or gap.
    given: usize,
}

impl Bound {
    fn scan(text: &str) -> Option<(Bound, &str)> {
        let (operator, rest) = OPERATORS
            .iter()
            .find_map(|(sign, operator)| Some((*operator, text.strip_prefix(sign)?)))?;
        let (spelling, rest) = Spelling::scan(rest.trim_ascii_start())?;
        let is_given = |number: &&&str| !matches!(**number, "" | "x" | "X" | "*");
        let given = spelling.numbers.iter().take_while(is_given).count();
        Some((Bound { operator, version: spelling.to_version(given)?, given }, rest))
    }

    fn allows(&self, version: &Version) -> bool {
        let (own, numbers) = (&self.version, self.version.numbers());
        let leading = |count: usize| version.numbers()[..count].cmp(&numbers[..count]);
        let starts_at_own = |count| version >= own && leading(count).is_eq();
        match (self.operator, self.given) {
            (Operator::Below, _) => version < own,
            (Operator::AtLeast, _) => version >= own,
            (Operator::Above, 1 | 2) => leading(self.given).is_gt(),
            (Operator::Above, _) => version > own,
            // A lone wildcard counts as 0.0 here, so `<=*` allows next to nothing.
            (Operator::AtMost, 0) => leading(2).is_le(),
            (Operator::AtMost, 1 | 2) => leading(self.given).is_le(),
            (Operator::AtMost, _) => version <= own,
            (Operator::NotEqual, 1) => leading(1).is_ne(),
            (Operator::NotEqual, 2) => leading(2).is_ne() || version.prerelease != own.prerelease,
            (Operator::NotEqual, _) => version != own,
            (Operator::Equal, 3) => version == own,
            (Operator::Tilde, 3) if numbers == [0; 3] => version >= own,
            (Operator::Equal | Operator::Tilde, given) => starts_at_own(given.min(2)),
            (Operator::Caret, given) => {
                let first_nonzero = numbers.iter().position(|number| *number != 0);
                let all = if given == 0 { numbers.len() } else { given };
                starts_at_own(first_nonzero.map_or(all, |position| position + 1))
            }
        }
    }
}

/// Reads bounds that spaces or a comma keep apart.
fn parse_bounds(text: &str) -> Option<Vec<Bound>> {
    let mut bounds = Vec::new();
    let mut rest = text.trim_ascii();
    loop {
        let (bound, after) = Bound::scan(rest)?;
        bounds.push(bound);
        if after.is_empty() {
            return Some(bounds);
        }
        rest = after.trim_ascii_start();
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
        if rest.len() == after.len() {
            return None;
        }
    }
}

/// Rewrites `1 - 2` as two bounds. Helm does so in the text and eats the space before the range,
/// so a range that follows another bound needs a comma.
fn expand_ranges(text: &str) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        match scan_range(rest) {
            Some((low, high, after)) => {
                expanded.extend([">=", low, ",<=", high, " "]);
                rest = after.trim_ascii_start();
            }
            None => {
                let unread = scan_version(rest).map_or(rest.trim_ascii_start(), |(_, after)| after);
                let (kept, after) =
                    rest.split_at((rest.len() - unread.len()).max(first.len_utf8()));
                expanded.push_str(kept);
                rest = after;
            }
        }
    }
    expanded
}

fn scan_range(text: &str) -> Option<(&str, &str, &str)> {
    let is_space = |c: char| c.is_ascii_whitespace();
    let (low, rest) = scan_version(text)?;
    let rest = rest.strip_prefix(is_space)?.trim_ascii_start().strip_prefix('-')?;
    let (high, rest) = scan_version(rest.strip_prefix(is_space)?)?;
    Some((low, high, rest))
}

fn scan_version(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    Spelling::scan(text).map(|(_, rest)| text.split_at(text.len() - rest.len()))
}

#[cfg(test)]
mod tests {
    use super::{Constraint, Version};

    #[track_caller]
    fn check(constraint: &str, allowed: &str, refused: &str) {
        let parsed = Constraint::parse(constraint).unwrap();
        for (versions, expected) in [(allowed, true), (refused, false)] {
            for version in versions.split_whitespace() {
                assert_eq!(parsed.allows(&Version::parse(version).unwrap()), expected, "{version}");
            }
        }
    }

    #[test]
    fn a_short_version_stands_for_all_that_start_with_it() {
        check("1.2", "1.2.0 1.2.9", "1.3.0 1.1.9");
        check(">1.2", "1.3.0", "1.2.9");
        check("<=1.x", "1.9.9", "2.0.0");
        check("!=1.2", "1.3.0", "1.2.5");
        check("*", "0.0.0 9.9.9", "1.0.0-rc");
    }

    #[test]
    fn tilde_and_caret_pin_the_leading_numbers() {
        check("~1.2.3", "1.2.9", "1.2.2 1.3.0");
        check("~0.0.0", "5.0.0", "");
        check("^1.2.3", "1.9.0", "1.2.2 2.0.0");
        check("^0.2.3", "0.2.9", "0.3.0");
        check("^0.0.3", "0.0.3", "0.0.4");
        check("^*", "0.0.0", "0.0.1");
    }

    #[test]
    fn one_prerelease_bound_opens_its_whole_alternative() {
        check(">=1.19", "1.20.0", "1.20.0-gke.1");
        check(">=1.19-0 <2 || 3.x", "1.20.0-gke.1", "3.1.0-rc");
    }

    #[test]
    fn a_range_includes_both_ends() {
        check("1.2 - 1.4 || >2, 1 - 3", "1.2.0 1.4.9 3.5.0", "1.5.0 4.0.0");
    }

    #[test]
    fn malformed_constraints_are_refused() {
        for text in ["", "1 ||", ">", "==1", ">1<2", "1,", "1,,2", "1.2.3.4", "1x", ">1 2 - 3"] {
            assert!(Constraint::parse(text).is_err(), "{text}");
        }
    }
}
