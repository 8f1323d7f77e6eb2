//! Gives each release of a chart a name of its own.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Declaration;
use crate::Environment;

/// Equal names get as many of their folders in front as it takes, and else a number.
pub fn tell_apart(declarations: &mut [Declaration]) {
    let mut namesakes = FxHashMap::<_, Vec<&mut Declaration>>::default();
    for it in declarations {
        // Names stay the same whichever versions of a remote chart have been pulled.
        let chart = it.remote_name.as_ref().map_or_else(|| it.chart.clone(), Into::into);
        namesakes.entry((chart, it.environment.clone(), it.label.clone())).or_default().push(it);
    }
    for mut same in namesakes.into_values() {
        let name = same[0].environment.clone();
        // `default` is the chart alone, unless a label says otherwise.
        if same.len() == 1 && (name != Environment::DEFAULT || same[0].label.is_some()) {
            continue;
        }
        let longest = same.iter().map(|it| it.folder.iter().count()).max().unwrap_or(0);
        let named = |depth: usize| {
            Vec::from_iter(same.iter().map(|it| with_folders(&name, &it.folder, depth)))
        };
        let distinct = |names: &Vec<String>| rustc_hash::FxHashSet::from_iter(names).len();
        let names =
            (1..=longest.max(1)).rev().map(named).max_by_key(distinct).expect("a depth is tried");
        for (position, it) in same.iter_mut().enumerate() {
            let earlier =
                names[..position].iter().filter(|other| **other == names[position]).count();
            let number = if earlier > 0 { format!("-{}", earlier + 1) } else { String::new() };
            it.environment = format!("{}{number}", names[position]);
            it.aliases.push(name.clone());
        }
    }
}

/// An overlay is named after its own folder, which is then not repeated.
fn with_folders(name: &str, folder: &Path, depth: usize) -> String {
    let folder = folder.parent().filter(|_| folder.ends_with(name)).unwrap_or(folder);
    let parts = folder.iter().rev().take(depth).filter(|part| Path::new(part).is_relative());
    parts.fold(name.into(), |name, part| format!("{}/{name}", part.to_string_lossy()))
}
