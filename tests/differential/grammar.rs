//! Draws random text from the rules in `grammar/`.
//!
//! A rule is a name at the margin, followed by indented choices: one a line, or several split by
//! ` ¦ `. In a choice `<NAME>` draws from another rule, `¶` is a line break and `∅` is nothing;
//! a leading `3× ` triples its weight. A rule's first choice must lead to an end.

use std::collections::HashMap;

use fastrand::Rng;

pub struct Grammar {
    rules: HashMap<&'static str, Vec<&'static str>>,
    /// Below this many rules only first choices are taken.
    depth: usize,
    pub random: Rng,
}

impl Grammar {
    pub fn new(text: &'static str, depth: usize, seed: u64) -> Grammar {
        let mut rules: HashMap<_, Vec<_>> = HashMap::new();
        let mut name = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some(choices) = line.strip_prefix("    ") else {
                name = line;
                continue;
            };
            for choice in choices.split(" ¦ ") {
                let (weight, choice) = choice.split_once("× ").unwrap_or(("1", choice));
                let copies = std::iter::repeat_n(choice, weight.parse().expect("a weight"));
                rules.entry(name).or_default().extend(copies);
            }
        }
        Grammar { rules, depth, random: Rng::with_seed(seed) }
    }

    /// `pattern` with each `<NAME>` in it drawn.
    pub fn draw(&mut self, pattern: &str) -> String {
        let mut text = String::new();
        self.expand(pattern, 0, &mut text);
        text.replace('¶', "\n").replace('∅', "")
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn expand(&mut self, pattern: &str, depth: usize, text: &mut String) {
        let is_name = |name: &str| name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'_'));
        let mut parts = pattern.split('<');
        text.push_str(parts.next().unwrap_or_default());
        for part in parts {
            let Some((name, rest)) = part.split_once('>').filter(|(name, _)| is_name(name)) else {
                text.extend(["<", part]);
                continue;
            };
            let choices = self.rules.get(name).unwrap_or_else(|| panic!("no rule {name}"));
            let choice =
                choices[if depth < self.depth { self.random.usize(..choices.len()) } else { 0 }];
            self.expand(choice, depth + 1, text);
            text.push_str(rest);
        }
    }
}
