//! Helm reads a schema's patterns in Go's dialect, so they are respelled for our validator.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value as Json;

use super::formats::GO_REGEX;
use super::walk::each_schema;

/// No dialect takes this. It stands for a pattern that Go refuses, so that the validator objects
/// only if the pattern is in a place where it counts.
const INVALID: &str = "(";

/// Of all patterns of one schema, with their counts written out.
const MAX_SIZE: usize = 1_000_000;

#[derive(Default)]
pub struct Patterns {
    /// The new spelling of each of the author's patterns.
    spellings: BTreeMap<String, String>,
    size: usize,
    /// What is wrong with the first pattern that Go refuses.
    pub refusal: Option<String>,
}

impl Patterns {
    pub fn respell(&mut self, schema: &mut Json) {
        each_schema(schema, &mut |keywords| {
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("pattern", Json::String(pattern)) => *pattern = self.respelled(pattern),
                    ("patternProperties", Json::Object(by_pattern)) => {
                        let entries = std::mem::take(by_pattern).into_iter();
                        by_pattern
                            .extend(entries.map(|(key, inner)| (self.respelled(&key), inner)));
                    }
                    ("format", Json::String(name)) if name == "regex" => *name = GO_REGEX.into(),
                    _ => {}
                }
            }
        });
        each_schema(schema, &mut |keywords| {
            if let Some(Json::String(target)) = keywords.get_mut("$ref") {
                *target = self.redirected(target);
            }
        });
    }

    /// A reference that leads through keys of `patternProperties`, with their new spellings.
    fn redirected(&self, target: &str) -> String {
        let mut steps: Vec<String> = target.split('/').map(String::from).collect();
        for index in 1..steps.len() {
            if steps[index - 1] != "patternProperties" {
                continue;
            }
            let key = percent_decode_str(&steps[index]).decode_utf8_lossy();
            if let Some(new) = self.spellings.get(&key.replace("~1", "/").replace("~0", "~")) {
                let escaped = new.replace('~', "~0").replace('/', "~1");
                steps[index] = utf8_percent_encode(&escaped, NON_ALPHANUMERIC).to_string();
            }
        }
        steps.join("/")
    }

    /// How the author wrote a pattern that the validator names.
    pub fn as_written<'a>(&'a self, respelled: &'a str) -> &'a str {
        let found = self.spellings.iter().find(|(_, new)| *new == respelled);
        found.map_or(respelled, |(written, _)| written)
    }

    fn respelled(&mut self, pattern: &str) -> String {
        // The dialects differ only in escapes, classes and counts.
        if !pattern.contains(['\\', '[', '{']) {
            return pattern.into();
        }
        if let Some(new) = self.spellings.get(pattern) {
            return new.clone();
        }
        match template::respell_pattern(pattern) {
            Ok((_, size)) if self.size.saturating_add(size) > MAX_SIZE => {
                let limit = format!("the limit of {MAX_SIZE} ranges of characters");
                self.refusal.get_or_insert(format!("with `{pattern}`, its patterns pass {limit}"));
                self.size = MAX_SIZE;
                INVALID.into()
            }
            Ok((new, size)) => {
                self.size += size;
                // The tail matches nothing, and keeps apart two patterns that mean the same.
                let new = format!("{new}(?:{}){{0}}", self.spellings.len());
                self.spellings.insert(pattern.into(), new.clone());
                new
            }
            Err(why) => {
                self.refusal
                    .get_or_insert(format!("`{pattern}` is not a pattern: {}", why.message));
                INVALID.into()
            }
        }
    }
}
