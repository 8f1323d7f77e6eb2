//! Values that switch subcharts and modules on. No template reads them, yet they are conditions
//! of all that those give.

use values::{Cause, Node, Step, Value, ValuePath};

use crate::Resolved;
use crate::helm::{Tree, switch};

/// The conditions and tags that keep `chart`, and each chart above it, on.
pub fn of_subchart(resolved: &Resolved, chart: &Tree) -> Vec<Cause> {
    let mounts = resolved.tree.mounts();
    let Some((own, _)) = mounts.iter().find(|(_, tree)| std::ptr::eq(*tree, chart)) else {
        return Vec::new();
    };
    let switch_below = |(mount, parent): &(ValuePath, &Tree)| {
        let next = own.strip_prefix(&mount[..])?.first()?;
        let dependency = parent
            .dependencies
            .iter()
            .flatten()
            .find(|dependency| Step::key(&dependency.name) == *next)?;
        Some(cause_at(&resolved.values, &switch(dependency, &resolved.values, mount)?.1))
    };
    mounts.iter().filter_map(switch_below).collect()
}

/// Makes each module's `enabled` a condition of whatever is read from its map.
pub fn note_modules(resolved: &Resolved, values: &Value) {
    let Some(top) = values.as_map() else { return };
    for module in &resolved.modules {
        if let Some(section) = top.get(&module.name) {
            let flag = cause_at(&resolved.values, &ValuePath::of_keys([&*module.name, b"enabled"]));
            top.insert(
                module.name.clone(),
                Value { cause: Cause::chosen(section.cause, vec![flag]), ..section },
            );
        }
    }
}

fn cause_at(values: &Node, path: &ValuePath) -> Cause {
    (1..=path.len()).fold(Cause::root(values), |cause, length| {
        cause.child(path[length - 1].clone(), values.at(&path[..length]))
    })
}
