//! Helm reads a schema's patterns in Go's dialect, so they are respelled for our validator.

use serde_json::Value as Json;

/// No dialect takes this. It stands for a pattern that Go refuses, so that the validator objects
/// only if the pattern is in a place where it counts.
const INVALID: &str = "(";

#[derive(Default)]
pub struct Patterns {
    /// Each new spelling with the author's.
    spellings: Vec<(String, String)>,
    /// What is wrong with the first pattern that Go refuses.
    pub refusal: Option<String>,
}

impl Patterns {
    pub fn respell(&mut self, schema: &mut Json) {
        let Json::Object(keywords) = schema else {
            return schema.as_array_mut().into_iter().flatten().for_each(|item| self.respell(item));
        };
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("const" | "enum" | "default" | "examples", _) => {}
                ("pattern", Json::String(pattern)) => *pattern = self.respelled(pattern),
                ("patternProperties", Json::Object(by_pattern)) => {
                    for (pattern, mut inner) in std::mem::take(by_pattern) {
                        self.respell(&mut inner);
                        let mut key = self.respelled(&pattern);
                        while by_pattern.contains_key(&key) {
                            key += "(?:)";
                        }
                        by_pattern.insert(key, inner);
                    }
                }
                // The keys of these are names, which may look like keywords.
                (
                    "properties" | "definitions" | "$defs" | "dependencies" | "dependentSchemas",
                    Json::Object(by_name),
                ) => by_name.values_mut().for_each(|inner| self.respell(inner)),
                (_, inner) => self.respell(inner),
            }
        }
    }

    /// How the author wrote a pattern that the validator names.
    pub fn as_written<'a>(&'a self, respelled: &'a str) -> &'a str {
        let found = self.spellings.iter().find(|(new, _)| new == respelled);
        found.map_or(respelled, |(_, written)| written)
    }

    fn respelled(&mut self, pattern: &str) -> String {
        // The dialects differ only in escapes, classes and counts.
        if !pattern.contains(['\\', '[', '{']) {
            return pattern.into();
        }
        match template::respell_pattern(pattern) {
            Ok(new) => {
                self.spellings.push((new.clone(), pattern.into()));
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
