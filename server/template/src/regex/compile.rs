//! Builds the engine that suits a text, and keeps it for later calls and renders.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bstr::ByteSlice;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, HirKind};
use rustc_hash::FxHashMap;
use values::{Problem, Result, Text};

use super::parse::{MAX_HEIGHT, parse};

/// Charts mostly match a name or two against each pattern, so compiling costs more than searching.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fit {
    /// No automata for UTF-8, no lazy DFA and no prefilter: the cheapest to build.
    ShortAscii,
    AnyText,
}

impl Fit {
    pub fn of(text: &[u8]) -> Fit {
        if text.len() <= 512 && text.is_ascii() { Fit::ShortAscii } else { Fit::AnyText }
    }
}

pub struct Compiled {
    pub regex: Regex,
    /// Go lets several groups share a name, so the engine never sees the names.
    pub names: Vec<(String, usize)>,
    /// A search may read on to the end of the text, and then settle for a short match.
    pub may_overshoot: bool,
}

#[derive(Default)]
struct Cache {
    entries: FxHashMap<(Text, Fit), Arc<Compiled>>,
    bytes: usize,
}

const MAX_CACHED_PATTERNS: usize = 512;
const MAX_CACHED_BYTES: usize = 16 << 20;
/// The engine's compiler recurses, and its frames are large in unoptimised builds.
const STACK_PER_LEVEL: usize = 16 << 10;

pub fn cached(pattern: &[u8], fit: Fit) -> Result<Arc<Compiled>> {
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let lock = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (Text::new(pattern), fit);
    if let Some(compiled) = lock().entries.get(&key) {
        return Ok(compiled.clone());
    }
    let stack = (pattern.len().min(MAX_HEIGHT) + 8) * STACK_PER_LEVEL;
    let compiled = stacker::maybe_grow(stack, stack, || compile(pattern, fit)).map_err(|why| {
        Problem::new(format!("`{}` is not a valid pattern: {why}", pattern.as_bstr()))
    })?;
    values::work::spend(20_000 + 8 * compiled.regex.memory_usage())?;
    let compiled = Arc::new(compiled);
    let mut cache = lock();
    if cache.entries.len() >= MAX_CACHED_PATTERNS || cache.bytes >= MAX_CACHED_BYTES {
        *cache = Cache::default();
    }
    cache.bytes += pattern.len() + compiled.regex.memory_usage();
    cache.entries.insert(key, compiled.clone());
    Ok(compiled)
}

fn compile(pattern: &[u8], fit: Fit) -> Result<Compiled> {
    let pattern = pattern.to_str().map_err(|_| "it is not UTF-8")?;
    let (hir, names) = parse(pattern, fit)?;
    let is_thorough = fit == Fit::AnyText;
    let config = Regex::config()
        .nfa_size_limit(Some(64 << 20))
        .auto_prefilter(is_thorough)
        .hybrid(is_thorough)
        .onepass(false)
        .dfa(false);
    let regex = Regex::builder().configure(config).build_from_hir(&hir);
    Ok(Compiled {
        regex: regex.map_err(|_| "it is too large")?,
        names,
        may_overshoot: may_overshoot(&hir, false),
    })
}

/// Whether something endless must be followed by more, in a part that a match can do without.
fn may_overshoot(expression: &Hir, is_optional: bool) -> bool {
    values::deeper(|| match expression.kind() {
        HirKind::Capture(group) => may_overshoot(&group.sub, is_optional),
        HirKind::Repetition(it) => may_overshoot(&it.sub, is_optional || it.max != Some(it.min)),
        HirKind::Alternation(choices) => choices.iter().any(|it| may_overshoot(it, true)),
        HirKind::Concat(parts) => {
            let is_endless = |part: &Hir| part.properties().maximum_len().is_none();
            (is_optional && parts[..parts.len() - 1].iter().any(is_endless))
                || parts.iter().any(|it| may_overshoot(it, is_optional))
        }
        _ => false,
    })
}
