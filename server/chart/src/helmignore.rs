//! `.helmignore`, which looks like `.gitignore` but has rules of its own.

use bstr::ByteSlice;
use values::{Problem, ProblemKind, Result, Span};

use crate::File;
use crate::glob::{Flavor, Glob};

pub struct HelmIgnore(Vec<Rule>);

struct Rule {
    glob: Glob,
    /// `!x` does not bring x back: it hides everything that is not x.
    negated: bool,
    folders_only: bool,
    whole_path: bool,
}

impl HelmIgnore {
    pub fn parse(file: Option<&File>) -> Result<HelmIgnore> {
        let mut rules = vec![Rule::parse("templates/.?*").expect("the built-in rule is valid")];
        let Some(file) = file else { return Ok(HelmIgnore(rules)) };
        let mut start = 0;
        for line in file.bytes.lines_with_terminator() {
            let text = line.trim().to_str_lossy();
            if !text.is_empty() && !text.starts_with('#') {
                let span = Span::new(file.id, start..start + line.trim_end().len());
                rules.push(
                    Rule::parse(&text)
                        .map_err(|problem| problem.or_at(span).of_kind(ProblemKind::HelmIgnore))?,
                );
            }
            start += line.len();
        }
        Ok(HelmIgnore(rules))
    }

    /// A note if `file` is saved in a form in which Helm does not see its patterns.
    pub fn misreading(file: &File) -> Option<Problem> {
        let (message, cure) = if matches!(file.bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            (
                ".helmignore is saved as UTF-16, so in Helm and here it matches nothing",
                "save it as UTF-8",
            )
        } else if file.bytes.lines().any(|line| line.trim().contains(&b'\r')) {
            (
                ".helmignore has lines that end in CR alone, so in Helm and here they match nothing",
                "save it with LF or CRLF line ends",
            )
        } else {
            return None;
        };
        Some(
            Problem::at(Span::start_of(file.id), message)
                .of_kind(ProblemKind::HelmIgnore)
                .help(cure),
        )
    }

    pub fn hides(&self, path: &str, is_folder: bool) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|rule| {
            let matches = (is_folder || !rule.folders_only)
                && rule.glob.matches(if rule.whole_path { path } else { name });
            matches != rule.negated
        })
    }
}

impl Rule {
    fn parse(line: &str) -> Result<Rule> {
        if line.contains("**") {
            return Err(Problem::new("Helm does not support `**` in .helmignore")
                .help("a bare name matches at any depth"));
        }
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let negated = pattern.len() < line.len();
        let folders_only = pattern.ends_with('/');
        let pattern = pattern.strip_suffix('/').unwrap_or(pattern);
        let glob = Glob::new(pattern.strip_prefix('/').unwrap_or(pattern), Flavor::Path)
            .ok_or("this .helmignore pattern is malformed")?;
        Ok(Rule { glob, negated, folders_only, whole_path: pattern.contains('/') })
    }
}
