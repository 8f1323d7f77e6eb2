//! Reads a file of cases.

use std::collections::BTreeMap;

use bstr::{BString, ByteVec};

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub rule: String,
    pub arguments: Vec<String>,
    pub inputs: Vec<(String, Input)>,
    pub stdout: Option<BString>,
    pub written: BTreeMap<String, BString>,
    pub error: Option<Vec<String>>,
    pub notes: Vec<String>,
}

pub enum Input {
    File(BString),
    Link(String),
}

pub fn cases(text: &str) -> Vec<Case> {
    let mut sections: Vec<(&str, &str, String)> = Vec::new();
    for line in text.split_inclusive('\n') {
        match line.split_once(' ').filter(|(marker, _)| ["===", "--", "-->"].contains(marker)) {
            Some((marker, heading)) => {
                sections.push((marker, heading.trim_end_matches('\n'), String::new()))
            }
            None => sections.last_mut().expect("a file starts with a case").2.push_str(line),
        }
    }
    let mut cases: Vec<Case> = Vec::new();
    for (marker, heading, body) in sections {
        if marker == "===" {
            let (rule, command) = body.split_once("\n$ ").expect("a case has a rule and a command");
            let arguments = shlex::split(command).expect("the command's quotes are closed");
            cases.push(Case {
                name: heading.into(),
                rule: rule.into(),
                arguments,
                ..Case::default()
            });
            continue;
        }
        let case = cases.last_mut().expect("a file starts with a case");
        let (name, bytes) = decode(heading, &body);
        match (marker, name, name.split_once(" -> ")) {
            ("--", _, Some((link, target))) => {
                case.inputs.push((link.into(), Input::Link(target.into())))
            }
            ("--", _, None) => case.inputs.push((name.into(), Input::File(bytes))),
            (_, "stdout", _) => case.stdout = Some(bytes),
            (_, "error", _) => {
                case.error = Some(bytes.to_string().lines().map(String::from).collect())
            }
            (_, "notes", _) => case.notes = body.lines().map(String::from).collect(),
            _ => drop(case.written.insert(name.into(), bytes)),
        }
    }
    cases
}

fn decode<'a>(heading: &'a str, body: &str) -> (&'a str, BString) {
    let joined = || body.replace('\n', "");
    match heading.rsplit_once(" [") {
        Some((name, "no final newline]")) => (name, body[..body.len() - 1].into()),
        Some((name, "base64]")) => {
            (name, data_encoding::BASE64.decode(joined().as_bytes()).unwrap().into())
        }
        Some((name, "escaped]")) => (name, Vec::unescape_bytes(joined()).into()),
        _ => (heading, body.into()),
    }
}
