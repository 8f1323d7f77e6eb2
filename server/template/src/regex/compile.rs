//! Builds the engine that suits a text, and keeps it for later calls and renders.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bstr::ByteSlice;
use regex_automata::meta::Regex;
use regex_syntax::hir::Hir;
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
    pub expression: Hir,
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
    let compiled = with_stack(pattern.len(), || compile(pattern, fit)).map_err(|why| {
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

/// For compiling a pattern that nests at most so many `levels` deep.
pub fn with_stack<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    let stack = (levels.min(MAX_HEIGHT) + 8) * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, work)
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
    Ok(Compiled { regex: regex.map_err(|_| "it is too large")?, names, expression: hir })
}
