//! Visits the parts of a schema that are themselves schemas.

use serde_json::{Map, Value as Json};

pub type Keywords = Map<String, Json>;

/// Inner schemas come first, so that what `visit` adds is not visited. An unknown keyword counts as
/// holding schemas, since a `$ref` may lead into it.
pub fn each_schema(schema: &mut Json, visit: &mut impl FnMut(&mut Keywords)) {
    let Json::Object(keywords) = schema else {
        return schema
            .as_array_mut()
            .into_iter()
            .flatten()
            .for_each(|item| each_schema(item, visit));
    };
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("const" | "enum" | "default" | "examples", _) => {}
            // The keys of these are names, which may look like keywords.
            (
                "properties" | "patternProperties" | "definitions" | "$defs" | "dependencies"
                | "dependentSchemas",
                Json::Object(by_name),
            ) => by_name.values_mut().for_each(|inner| each_schema(inner, visit)),
            (_, inner) => each_schema(inner, visit),
        }
    }
    visit(keywords);
}
