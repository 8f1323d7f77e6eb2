//! Completion of Kubernetes fields. A probe is typed at the cursor in a copy of the snapshot, and
//! the render shows where it lands, through whatever helpers and blocks lie between.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use chart::{File, Options, Target};
use kube::{Schema, Schemas, Type};
use values::{Step, Value};

use super::{Field, described, outline, releases};
use crate::completion::in_yaml::Cursor;
use crate::edit::{Edit, applied};
use crate::mend::mended;
use crate::usage::role;
use crate::{Completion, CompletionKind as Kind, Snapshot, show};

pub const PROBE: &str = "helmlayersprobe";

pub fn completions(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    offset: usize,
) -> Vec<Completion> {
    let targets = releases(snapshot, path);
    if targets.is_empty() {
        return Vec::new();
    }
    let typed = match role(&snapshot.sources, path).is_template() {
        true => outline::without_actions(file.text(), offset)
            .and_then(|text| outline::field_at(&text, offset))
            .map(|(field, cursor)| (Some(field), cursor)),
        false => Cursor::at(file, offset).map(|cursor| (None, cursor)),
    };
    let Some((unrendered, cursor)) = typed else { return Vec::new() };
    let is_whole = cursor.wants_value || cursor.has_colon;
    let probe = if is_whole { PROBE.into() } else { format!("{PROBE}: {PROBE}") };
    let probed = with_probe(snapshot, path, cursor.range.clone(), probe);

    let mut found = Vec::new();
    for target in targets {
        let mut landed = landings(&probed, &target);
        landed.retain(|(_, there)| there.wants_value == cursor.wants_value);
        let offered = |field: &Field, taken: &[Step]| {
            offers(&field.schemas(snapshot, &target), field, &cursor, taken)
        };
        found = landed.iter().flat_map(|it| offered(&it.0, &it.1.taken)).collect();
        // The line is in a branch that does not run, or the template fails.
        if let Some(field) = unrendered.as_ref().filter(|_| landed.is_empty()) {
            found = offered(field, &cursor.taken);
        }
        if !found.is_empty() {
            break;
        }
    }
    found
}

pub fn with_probe(snapshot: &Snapshot, path: &Path, range: Range<usize>, text: String) -> Snapshot {
    // The chart's own schema would refuse the probe.
    let flags =
        Arc::new(Options { skip_schema_validation: true, ..Options::clone(&snapshot.flags) });
    let edited = applied(snapshot, &[Edit { path: path.into(), range, text }]);
    mended(&Snapshot { flags, ..edited }, path).0
}

/// Each place at which the probe is a whole key or a whole value.
pub fn landings(probed: &Snapshot, target: &Target) -> Vec<(Field, Cursor)> {
    let rendered = probed.render(target).unwrap_or_default();
    let places = rendered.outputs.iter().flat_map(|output| {
        output.text.find_iter(PROBE).filter_map(|offset| outline::field_at(&output.text, offset))
    });
    places.filter(|(_, cursor)| cursor.range.len() == PROBE.len()).collect()
}

fn offers(schemas: &Schemas, field: &Field, cursor: &Cursor, taken: &[Step]) -> Vec<Completion> {
    let value = |label: String| Completion::new(Kind::Value, label, &cursor.range);
    if let ([Step::Key(key)], true) = (&field.path[..], cursor.wants_value)
        && let Some(mut words) = served(schemas, field, key)
    {
        words.sort_unstable();
        return words.into_iter().map(|word| value(word.into())).collect();
    }
    let Some(schema) = field.schema(schemas) else { return Vec::new() };
    // After a dash, either a key or a value may follow.
    let takes_value = cursor.wants_value || matches!(field.path.last(), Some(Step::Index(_)));
    let flags = ["true", "false"].into_iter().filter(|_| schema.expects() == Type::Boolean);
    let values = schema.choices().iter().map(show::brief).chain(flags.map(String::from));
    let mut found: Vec<_> = values.filter(|_| takes_value).map(value).collect();
    if !cursor.wants_value {
        let (holder, dash) = schema.items().map_or((schema, ""), |items| (items, "- "));
        let key = |(name, inner): (&str, Schema)| Completion {
            text: format!(
                "{dash}{}{}",
                show::as_yaml(&Value::from(name)).trim_end(),
                if cursor.has_colon { "" } else { ": " }
            ),
            documentation: described(inner),
            detail: match holder.required().any(|required| required == name) {
                true => format!("{} · required", inner.type_name()),
                false => inner.type_name(),
            },
            ..Completion::new(Kind::Key, name, &cursor.range)
        };
        let is_free = |(name, _): &(&str, Schema)| !taken.contains(&Step::key(name));
        found.extend(holder.fields().into_iter().filter(is_free).map(key));
    }
    found
}

/// The kinds or the API versions that go with what the manifest has for the other.
fn served<'a>(schemas: &'a Schemas, field: &Field, key: &[u8]) -> Option<Vec<&'a str>> {
    let fits = |written: &str, served: &str| written.is_empty() || written == served;
    let all = schemas.kinds();
    match key {
        b"kind" => Some(all.filter(|it| fits(&field.api_version, it.0)).map(|it| it.1).collect()),
        b"apiVersion" => Some(all.filter(|it| fits(&field.kind, it.1)).map(|it| it.0).collect()),
        _ => None,
    }
}
