//! Rounds that exercise layers of values, trees of subcharts, and what is printed around manifests.

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::grammar::Grammar;
use crate::round::{Files, Round};

const MAX_DEPTH: u32 = 3;
/// The grammar's values have keys for these names and their aliases.
const SUBCHARTS: [(&str, &str); 2] = [("db", "store"), ("web", "front")];

/// Charts that only print their values.
pub fn with_layers(grammar: &mut Grammar, _major: &str) -> Vec<Round> {
    vec![round(grammar, "<VALUES_FILES>", "<VALUES_FLAGS>")]
}

pub fn with_everything(grammar: &mut Grammar, _major: &str) -> Vec<Round> {
    vec![round(grammar, "<CHART_FILES>", "<CHART_FLAGS>")]
}

fn round(grammar: &mut Grammar, contents: &str, flags: &str) -> Round {
    let mut round = Round::default();
    let depth = grammar.random.u32(..=MAX_DEPTH);
    round.files.extend(below("chart", chart(grammar, "top", contents, depth)));
    round.files.extend(files(&grammar.draw("<USER_FILES>")));
    round.flags = shlex::split(&grammar.draw(flags)).expect("flags are quoted as for a shell");
    round
}

fn chart(grammar: &mut Grammar, name: &str, contents: &str, depth: u32) -> Files {
    let mut own = files(&grammar.draw(contents).replace("OWN", name));
    let mut dependencies = Vec::new();
    for (subchart, alias) in SUBCHARTS {
        if depth == 0 || grammar.one_in(3) {
            continue;
        }
        let inside = below(subchart, chart(grammar, subchart, contents, depth - 1));
        match grammar.one_in(4) {
            true => own.extend([(format!("charts/{subchart}-1.2.3.tgz"), pack(inside))]),
            false => own.extend(below("charts", inside)),
        }
        let listed = grammar.draw("<LISTINGS>").replace("SUB", subchart).replace("ALIAS", alias);
        dependencies.push(listed);
    }
    grammar.random.shuffle(&mut dependencies);
    let home = if grammar.one_in(8) { "requirements.yaml" } else { "Chart.yaml" };
    let list = format!("dependencies:\n{}", dependencies.concat());
    own.entry(home.into()).or_default().extend(list.bytes());
    own
}

/// Each file starts with `§`, its path and a line break. A later file replaces one of its name.
fn files(text: &str) -> Files {
    let file = |text: &str| text.split_once('\n').map(|(path, text)| (path.into(), text.into()));
    text.split('§').filter_map(file).collect()
}

fn below(folder: &str, files: Files) -> Files {
    files.into_iter().map(|(path, content)| (format!("{folder}/{path}"), content)).collect()
}

fn pack(files: Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, &content[..]).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}
