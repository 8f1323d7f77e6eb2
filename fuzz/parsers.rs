//! Fuzzes the target that `TARGET` names. `fuzz/run` starts it.

#![no_main]

#[path = "../tests/fuzzed/targets.rs"]
mod targets;

static TARGET: std::sync::LazyLock<targets::Target> = std::sync::LazyLock::new(|| {
    let wanted = std::env::var("TARGET").expect("TARGET names a target");
    let found = targets::TARGETS.into_iter().find(|(name, ..)| *name == wanted);
    found.expect("there is such a target").1
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
