//! Functions between a string and a list of strings.

use bstr::ByteSlice;
use values::{Draft, List, ListType, Map, MapType, Result, Value};

use super::limits::check_count;
use super::lists::as_slice;
use super::printing::{to_string, without_nil};
use super::tracing::excerpt;
use crate::evaluate::check_length;
use crate::function::{Function, Traced, function};
use crate::print::draft_value;
use values::characters::characters;

pub const FUNCTIONS: &[Function] = &[
    function!("splitList" => split_list(separator, text), "The parts of the text between separators, as a list."),
    function!("split" => split(separator, text), "The parts of the text between separators, as a map with the keys `_0`, `_1` and so on."),
    function!("splitn" => split_at_most(separator, count, text), "As `split`, into at most that many parts. A negative count sets no limit."),
    function!("join" => join(separator, list), "The elements as text, with the separator between them. Nil is left out."),
    function!("toStrings" => to_strings(list), "The elements as a list of strings. Nil is left out."),
    function!("sortAlpha" => sort_alphabetically(list), "The elements as strings, sorted by bytes. A list of strings is itself reordered."),
];

/// Where `part` starts in `text`. The empty string occurs before each character and at the end.
pub fn occurrences<'a>(part: &'a [u8], text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    let mut from = Some(0);
    std::iter::from_fn(move || {
        let place = from? + text[from?..].find(part)?;
        from = match part {
            [] => characters(&text[place..]).next().map(|(_, bytes)| place + bytes.len()),
            _ => Some(place + part.len()),
        };
        Some(place)
    })
}

fn split_list(separator: &[u8], text: Traced) -> Result<List> {
    Ok(List::new(ListType::Strings, parts(separator, usize::MAX, text)?))
}

fn split(separator: &[u8], text: Traced) -> Result<Map> {
    split_at_most(separator, -1, text)
}

fn split_at_most(separator: &[u8], count: isize, text: Traced) -> Result<Map> {
    let parts = parts(separator, count.try_into().unwrap_or(usize::MAX), text)?;
    let keys = (0..).map(|position: usize| format!("_{position}"));
    Ok(Map::of(MapType::Strings, keys.zip(parts)))
}

/// At most `most` parts, of which the last holds the rest. An empty separator splits characters.
fn parts(separator: &[u8], most: usize, whole: Traced) -> Result<Vec<Value>> {
    let text = whole.text;
    if most == 0 || (separator.is_empty() && text.is_empty()) {
        return Ok(Vec::new());
    }
    let cuts = occurrences(separator, text)
        .filter(|place| !separator.is_empty() || (1..text.len()).contains(place));
    let mut parts = Vec::new();
    let mut start = 0;
    for end in cuts.take(most - 1).chain([text.len()]) {
        check_count(parts.len() + 1)?;
        parts.push(excerpt(whole, start..end));
        start = end + separator.len();
    }
    Ok(parts)
}

fn join(separator: Traced, list: &Value) -> Result<Draft> {
    let mut out = Draft::default();
    for (position, item) in to_strings(list)?.items().iter().enumerate() {
        if position > 0 {
            out.copy(separator.text, separator.cause, 0);
        }
        draft_value(&mut out, item)?;
    }
    Ok(out)
}

fn to_strings(value: &Value) -> Result<List> {
    if let Some(list) = value.as_list().filter(|list| list.go_type() == ListType::Strings) {
        return Ok(list.clone());
    }
    let list = as_slice(value).unwrap_or_else(|| List::from_iter([value.clone()]));
    let (mut strings, mut length) = (Vec::new(), 0);
    for item in without_nil(&list.items()) {
        let string = to_string(item)?;
        length += string.as_text().map_or(0, |text| text.len());
        check_length(length)?;
        strings.push(string);
    }
    Ok(List::new(ListType::Strings, strings))
}

fn sort_alphabetically(value: &Value) -> Result<List> {
    if value.is_nil() {
        return Ok(List::new(ListType::Strings, vec![to_string(value)?]));
    }
    let list = to_strings(value)?;
    list.items_mut().sort_by(|left, right| left.as_text().cmp(&right.as_text()));
    Ok(list)
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn an_empty_separator_splits_characters() {
        check(
            r#"{{ splitList "" "aé" }} {{ splitn "" 2 "abc" }} {{ splitList "" "" | len }}"#,
            "[a é] map[_0:a _1:bc] 0",
        );
        check(
            r#"{{ splitList "," ",a," | printf "%q" }} {{ splitn "," 0 "a" }}"#,
            r#"["" "a" ""] map[]"#,
        );
    }

    #[test]
    fn joining_skips_nil() {
        check(r#"{{ join "-" (list 1 nil "a") }} {{ join "-" 7 }}"#, "1-a 7");
    }

    #[test]
    fn a_list_of_strings_is_sorted_in_place() {
        check(r#"{{ $l := splitList "," "b,a" }}{{ $_ := sortAlpha $l }}{{ $l }}"#, "[a b]");
        check("{{ $l := list 9 10 }}{{ sortAlpha $l }} {{ $l }}", "[10 9] [9 10]");
    }
}
