//! Runs the fuzzer's targets on their seeds, and on mutations that are the same in every run.

mod targets;

const MUTATIONS: usize = 3000;

#[test]
fn mutated_seeds_break_no_parser() {
    for (name, target, file) in targets::TARGETS {
        let seeds =
            Vec::from_iter(file.lines().map(|line| line.replace(r"\\n", "\n").into_bytes()));
        let mut random = fastrand::Rng::with_seed(1);
        let mutated = (0..MUTATIONS).map(|_| mutation(&seeds, &mut random));
        for input in seeds.iter().cloned().chain(mutated) {
            let outcome = std::panic::catch_unwind(|| target(&input));
            assert!(outcome.is_ok(), "{name}: {}", input.escape_ascii());
        }
    }
}

/// A seed with a few of its parts replaced by parts of others, or by any byte.
fn mutation(seeds: &[Vec<u8>], random: &mut fastrand::Rng) -> Vec<u8> {
    let part = |text: &[u8], random: &mut fastrand::Rng| {
        let start = random.usize(..=text.len());
        start..text.len().min(start + random.usize(..12))
    };
    let mut input = random.choice(seeds).unwrap().clone();
    for _ in 0..random.usize(1..4) {
        let other = random.choice(seeds).unwrap();
        let new = if random.u8(..8) == 0 {
            vec![random.u8(..)]
        } else {
            other[part(other, random)].to_vec()
        };
        input.splice(part(&input, random), new);
    }
    input
}
