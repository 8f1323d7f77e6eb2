//! Whether labels meet a selector.

use values::Node;

use crate::{as_str, list_at, text_at};

/// Whether `labels` meet one item of `matchExpressions`. Gives `None` if either is malformed.
pub fn meets(labels: Option<&Node>, requirement: &Node) -> Option<bool> {
    let label = match labels.and_then(|labels| labels.get(text_at(requirement, "key"))) {
        Some(label) => Some(as_str(label)?),
        None => None,
    };
    holds_for(label, requirement)
}

/// The same, given what the requirement's key holds.
pub fn holds_for(value: Option<&str>, requirement: &Node) -> Option<bool> {
    let listed: Vec<&str> =
        list_at(requirement, "values").iter().map(as_str).collect::<Option<_>>()?;
    let is_listed = value.is_some_and(|value| listed.contains(&value));
    let number = value.and_then(|value| value.parse::<i64>().ok());
    let bound = || listed.first()?.parse::<i64>().ok();
    match text_at(requirement, "operator") {
        "In" => Some(is_listed),
        "NotIn" => Some(!is_listed),
        "Exists" => Some(value.is_some()),
        "DoesNotExist" => Some(value.is_none()),
        "Gt" => bound().map(|bound| number.is_some_and(|number| number > bound)),
        "Lt" => bound().map(|bound| number.is_some_and(|number| number < bound)),
        _ => None,
    }
}
