//! Refuses a schema whose references multiply, since the validator cannot be stopped once it runs.

use serde_json::Value as Json;

pub const MAX_CHECKS: usize = 2_000_000;

/// Whether validating `value` could apply more than [`MAX_CHECKS`] parts of `document`.
pub fn is_excessive(document: &Json, value: &Json) -> bool {
    let mut count = Count { document, checks: 0, references: Vec::new() };
    count.visit(document, value);
    count.checks > MAX_CHECKS
}

struct Count<'a> {
    document: &'a Json,
    checks: usize,
    /// Those that are being followed, each for a value. The validator reports a circle by itself.
    references: Vec<(&'a str, &'a Json)>,
}

impl<'a> Count<'a> {
    fn visit(&mut self, schema: &'a Json, value: &'a Json) {
        self.checks += 1;
        let keywords = match schema {
            _ if self.checks > MAX_CHECKS => return,
            Json::Array(schemas) => return schemas.iter().for_each(|it| self.visit(it, value)),
            Json::Object(keywords) => keywords,
            _ => return,
        };
        for (keyword, inner) in keywords {
            values::deeper(|| match (keyword.as_str(), value) {
                ("$ref", _) => self.follow(inner.as_str().unwrap_or_default(), value),
                ("allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else", _) => {
                    self.visit(inner, value)
                }
                ("properties", Json::Object(entries)) => {
                    entries.iter().for_each(|(key, it)| self.visit(&inner[key], it));
                }
                ("patternProperties", Json::Object(entries)) => {
                    let schemas = inner.as_object().into_iter().flat_map(|it| it.values());
                    schemas
                        .for_each(|schema| entries.values().for_each(|it| self.visit(schema, it)));
                }
                ("additionalProperties", Json::Object(entries)) => {
                    let others =
                        entries.iter().filter(|(key, _)| schema["properties"].get(key).is_none());
                    others.for_each(|(_, it)| self.visit(inner, it));
                }
                ("items" | "contains", Json::Array(items)) => {
                    items.iter().for_each(|it| self.visit(inner, it))
                }
                _ => {}
            });
        }
    }

    fn follow(&mut self, reference: &'a str, value: &'a Json) {
        let mut open = self.references.iter().rev().take_while(|(_, it)| std::ptr::eq(*it, value));
        let target = reference.strip_prefix('#').and_then(|pointer| self.document.pointer(pointer));
        if let Some(target) = target.filter(|_| open.all(|(known, _)| *known != reference)) {
            self.references.push((reference, value));
            self.visit(target, value);
            self.references.pop();
        }
    }
}
