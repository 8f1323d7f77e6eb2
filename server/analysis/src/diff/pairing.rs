//! Matches the things of one side with those of the other.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::path::Path;

use chart::Target;

pub type Pair<T> = (Option<T>, Option<T>);

/// Pairs by each of `keys` in turn, and equals in their order. What is gone comes last.
pub fn pairs<T: Copy, K: Eq + Hash>(
    old: &[T],
    new: &[T],
    keys: &[&dyn Fn(T) -> K],
) -> Vec<Pair<T>> {
    let mut left: Vec<Option<T>> = old.iter().copied().map(Some).collect();
    let mut pairs: Vec<Pair<T>> = new.iter().map(|item| (None, Some(*item))).collect();
    for key in keys {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (position, item) in left.iter().enumerate() {
            item.inspect(|item| waiting.entry(key(*item)).or_default().push_back(position));
        }
        for ((partner, _), item) in pairs.iter_mut().zip(new).filter(|((old, _), _)| old.is_none())
        {
            let position = waiting.get_mut(&key(*item)).and_then(VecDeque::pop_front);
            *partner = position.and_then(|position| left[position].take());
        }
    }
    pairs.extend(left.into_iter().flatten().map(|item| (Some(item), None)));
    pairs
}

/// Instances whose addresses differ between the sides pair up in order.
pub fn targets<'t>(old: &'t [Target], new: &'t [Target]) -> Vec<Pair<&'t Target>> {
    let address = |target: &Target| target.instance().map(|instance| instance.address());
    let environment = |target: &Target| target.environment.name.clone();
    // A remote chart has another path in each version.
    let chart = |target: &'t Target| {
        let remote = target.environment.declaration().and_then(|it| it.remote_name.as_ref());
        remote.map_or(target.chart.as_path(), Path::new)
    };
    let in_old: HashSet<_> = old.iter().map(|it| (chart(it), environment(it))).collect();
    let is_across = !new.iter().any(|it| in_old.contains(&(chart(it), environment(it))));
    let in_order = |it: &'t Target| {
        (chart(it), (!is_across).then(|| environment(it)), it.kind_name(), it.environment.label())
    };
    let keys: [&dyn Fn(&'t Target) -> _; 2] =
        [&|it| (in_order(it), address(it)), &|it| (in_order(it), None)];
    pairs(&Vec::from_iter(old), &Vec::from_iter(new), &keys)
}
