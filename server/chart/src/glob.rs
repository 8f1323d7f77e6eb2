//! The two kinds of wildcard pattern in Helm: Go's for paths, and the wider one of `.Files.Glob`.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

const MAX_BRACE_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub struct Glob(Vec<Part>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    /// `*`, `?` and `[^a-z]`.
    Path,
    /// Also `**` and `{a,b}`; a class is negated with `!`.
    Files,
}

#[derive(Clone, Debug)]
enum Part {
    Literal(String),
    /// `?`
    One,
    Class {
        negated: bool,
        ranges: Vec<RangeInclusive<char>>,
    },
    Run {
        crosses_folders: bool,
    },
    Either(Vec<Glob>),
}

impl Glob {
    /// Gives `None` for a malformed pattern.
    pub fn new(pattern: &str, flavor: Flavor) -> Option<Glob> {
        parse(&mut pattern.chars().peekable(), flavor, 0)
    }

    pub fn matches(&self, text: &str) -> bool {
        // Helm checks the two ends of `a/**/b` apart, so they may share the slash of `a/b`.
        if let [Part::Literal(start), Part::Run { crosses_folders: true }, Part::Literal(end)] =
            &self.0[..]
        {
            return text.starts_with(start) && text.ends_with(end);
        }
        // Most patterns are turned down by a literal that the text lacks.
        let is_absent =
            |part: &Part| matches!(part, Part::Literal(literal) if !text.contains(literal));
        !self.0.iter().any(is_absent) && self.ends(text, vec![0]).last() == Some(&text.len())
    }

    /// Where a match that begins at one of `starts` can end, in order. Sets avoid backtracking.
    fn ends(&self, text: &str, starts: Vec<usize>) -> Vec<usize> {
        self.0.iter().fold(starts, |starts, part| {
            let one = |accepts: &dyn Fn(char) -> bool| -> Vec<usize> {
                let step = |at: &usize| {
                    text[*at..]
                        .chars()
                        .next()
                        .filter(|next| accepts(*next))
                        .map(|next| at + next.len_utf8())
                };
                starts.iter().filter_map(step).collect()
            };
            let mut ends: Vec<usize> = match part {
                Part::Literal(literal) => starts
                    .iter()
                    .filter(|at| text[**at..].starts_with(literal))
                    .map(|at| at + literal.len())
                    .collect(),
                Part::One => one(&|next| next != '/'),
                Part::Class { negated, ranges } => {
                    one(&|next| ranges.iter().any(|range| range.contains(&next)) != *negated)
                }
                Part::Run { crosses_folders } => {
                    let limit = |at: usize| {
                        text[at..]
                            .find('/')
                            .filter(|_| !crosses_folders)
                            .map_or(text.len(), |slash| at + slash)
                    };
                    starts
                        .iter()
                        .flat_map(|at| *at..=limit(*at))
                        .filter(|end| text.is_char_boundary(*end))
                        .collect()
                }
                Part::Either(choices) => {
                    choices.iter().flat_map(|choice| choice.ends(text, starts.clone())).collect()
                }
            };
            ends.sort_unstable();
            ends.dedup();
            ends
        })
    }
}

fn parse(pattern: &mut Peekable<Chars>, flavor: Flavor, depth: usize) -> Option<Glob> {
    let mut parts = Vec::new();
    while let Some(character) = pattern.next_if(|next| depth == 0 || !matches!(next, ',' | '}')) {
        let part = match character {
            '*' => Part::Run {
                crosses_folders: flavor == Flavor::Files && pattern.next_if_eq(&'*').is_some(),
            },
            '?' => Part::One,
            '[' => parse_class(pattern, flavor)?,
            '{' if flavor == Flavor::Files && depth < MAX_BRACE_DEPTH => {
                let mut choices = vec![parse(pattern, flavor, depth + 1)?];
                while pattern.next() == Some(',') {
                    choices.push(parse(pattern, flavor, depth + 1)?);
                }
                Part::Either(choices)
            }
            '\\' if flavor == Flavor::Files && pattern.peek().is_none() => break,
            _ => {
                let literal = if character == '\\' { pattern.next()? } else { character };
                if let Some(Part::Literal(text)) = parts.last_mut() {
                    text.push(literal);
                    continue;
                }
                Part::Literal(literal.into())
            }
        };
        parts.push(part);
    }
    Some(Glob(parts))
}

fn parse_class(pattern: &mut Peekable<Chars>, flavor: Flavor) -> Option<Part> {
    let negated = pattern.next_if_eq(if flavor == Flavor::Path { &'^' } else { &'!' }).is_some();
    let member = |pattern: &mut Peekable<Chars>| match pattern.next()? {
        '\\' => pattern.next(),
        ']' => None,
        '-' if flavor == Flavor::Path => None,
        character => Some(character),
    };
    let mut ranges = Vec::new();
    loop {
        let low = member(pattern)?;
        // In `.Files.Glob` a class is either one range or a plain list.
        let is_range =
            (flavor == Flavor::Path || ranges.is_empty()) && pattern.next_if_eq(&'-').is_some();
        let high = if is_range { member(pattern)? } else { low };
        ranges.push(low..=high);
        if flavor == Flavor::Files && is_range && (high < low || pattern.peek() != Some(&']')) {
            return None;
        }
        if pattern.next_if_eq(&']').is_some() {
            return Some(Part::Class { negated, ranges });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matching(pattern: &str, flavor: Flavor) -> String {
        let glob = Glob::new(pattern, flavor).unwrap();
        ["a.txt", "b.md", "é.md", "d/a.txt", "d/e/f.md", "*"]
            .into_iter()
            .filter(|text| glob.matches(text))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_star_stays_in_its_folder() {
        assert_eq!(matching("*.txt", Flavor::Path), "a.txt");
        assert_eq!(matching("[^a].??", Flavor::Path), "b.md é.md");
        assert_eq!(matching(r"\*", Flavor::Path), "*");
        assert!(Glob::new("[a", Flavor::Path).is_none());
    }

    #[test]
    fn files_patterns_cross_folders_and_choose() {
        assert_eq!(matching("d/**", Flavor::Files), "d/a.txt d/e/f.md");
        assert_eq!(matching("{*.txt,d/{e,x}/*}", Flavor::Files), "a.txt d/e/f.md");
        assert_eq!(matching("[!a-b].md", Flavor::Files), "é.md");
    }
}
