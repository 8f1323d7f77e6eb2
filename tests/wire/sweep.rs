//! Asks for hover and definition at every field that a template reads, found by a pattern and not
//! by our parser. The fixtures must pass in full. For another repository:
//!
//!     REPOSITORY=folder cargo test --release --test wire sweep -- --ignored --nocapture

use std::path::Path;

use regex::Regex;
use serde_json::json;

use crate::client::{Client, position, uri};
use crate::scratch::{BINARY, names_under};

const BUILT_IN: [&str; 5] = ["Release", "Chart", "Capabilities", "Template", "Files"];

#[derive(Default)]
struct Tally {
    answered: usize,
    /// Reads of the argument of a helper that nothing calls. They have no value to show.
    without_caller: usize,
    misses: Vec<String>,
}

#[test]
fn every_read_in_the_fixtures_is_answered() {
    for name in ["arena", "shop"] {
        let tally = sweep(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name));
        assert!(tally.answered > 10);
        assert_eq!((tally.without_caller, tally.misses), (0, vec![]));
    }
}

#[test]
#[ignore = "needs a folder in REPOSITORY"]
fn nearly_every_read_in_a_repository_is_answered() {
    let Tally { answered, without_caller, misses } =
        sweep(std::env::var_os("REPOSITORY").expect("REPOSITORY names a folder").as_ref());
    misses.iter().for_each(|miss| println!("{miss}"));
    println!("{answered} answered, {} missed, {without_caller} without a caller", misses.len());
    assert!(misses.len() * 50 <= answered + misses.len());
}

fn sweep(root: &Path) -> Tally {
    let markdown =
        json!({"capabilities": {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}});
    let mut client = Client::start(BINARY.as_ref(), &[root], markdown);
    let answer =
        Regex::new(r"^\*\*.*?\*\* (= |is not set|is a |has \d+ values|would be )").unwrap();
    let mut tally = Tally::default();
    for name in names_under(root)
        .iter()
        .filter(|name| name.contains("templates/") || name.ends_with(".tpl"))
    {
        let (uri, text) =
            (uri(&root.join(name)), std::fs::read_to_string(root.join(name)).unwrap());
        for (end, chain) in reads(&text) {
            let position = position(&text, end - 1);
            let hover = client.at("textDocument/hover", &uri, position);
            let hover = hover["contents"]["value"].as_str().unwrap_or_default();
            // A value that a layer gives must lead there.
            let leads_on = !client.at("textDocument/definition", &uri, position).is_null()
                || !hover.contains("**wins**");
            if answer.is_match(hover) && leads_on {
                tally.answered += 1;
            } else if hover.contains("No template calls") && !chain.contains(".Values") {
                tally.without_caller += 1;
            } else {
                tally.misses.push(format!(
                    "{name}:{} {chain}: {}",
                    position.0 + 1,
                    hover.replace('\n', " ")
                ));
            }
        }
    }
    tally
}

/// Each chain of fields in an action, with the offset of its end.
fn reads(text: &str) -> Vec<(usize, &str)> {
    let action =
        Regex::new(r#"(?s)\{\{-? ?/\*.*?\*/|\{\{(?:"(?:\\.|[^"\\])*"|`[^`]*`|.)*?\}\}"#).unwrap();
    let chain =
        Regex::new(r#"(?s)/\*.*|"(?:\\.|[^"\\])*"|`[^`]*`|((?:\$\w*)?(?:\.[A-Za-z_]\w*)+)"#)
            .unwrap();
    let found = action.find_iter(text).flat_map(|action| {
        chain.captures_iter(action.as_str()).filter_map(move |found| {
            Some((action.start() + found.get(1)?.end(), found.get(1)?.as_str()))
        })
    });
    found.filter(|(_, chain)| !chain.split('.').any(|field| BUILT_IN.contains(&field))).collect()
}
