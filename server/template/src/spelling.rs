//! "Did you mean" for misspelt names.

/// The candidate that `name` is most likely a slip for.
pub fn closest<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    /// Comparing takes the square of the length, and nobody types a longer name.
    const MAX_LENGTH: usize = 200;
    let name = Some(name).filter(|name| name.len() <= MAX_LENGTH)?.to_lowercase();
    let distance = |candidate: &T| strsim::osa_distance(&name, &candidate.as_ref().to_lowercase());
    let length = name.chars().count();
    let tolerated = (length / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().chars().count().abs_diff(length) <= tolerated)
        .map(|candidate| (distance(&candidate), candidate))
        .filter(|(distance, _)| *distance <= tolerated)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}
