//! After any sequence of edits, the server answers as one that has just started on the same text.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::client::{Client, params, uri};
use crate::scratch::{BINARY, Scratch, names_under};

const REQUESTS: [&str; 16] = [
    "textDocument/selectionRange",
    "textDocument/hover",
    "textDocument/definition",
    "textDocument/references",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/documentHighlight",
    "textDocument/codeAction",
    "helmLayers/outputRanges",
    "textDocument/inlayHint",
    "textDocument/codeLens",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/semanticTokens/full",
    "helmLayers/targets",
    "helmLayers/preview",
];
const TYPED: [&str; 12] = [
    "",
    "x",
    "7",
    "é",
    ": ",
    "\n",
    "{{ ",
    "{{ end }}",
    "{{ .Values.log.level }}",
    "\nlog: {level: x}\n",
    "\nenabled: false\n",
    "# ",
];

struct Session {
    repository: Scratch,
    names: Vec<String>,
    open: BTreeMap<String, String>,
    environment: &'static str,
    random: Rng,
}

#[test]
fn any_sequence_of_edits_answers_as_a_cold_start_does() {
    let seeds = std::env::var("SEEDS").map_or(8, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (fixture, unsaved) =
            [("arena", "values/prod/leaderboard.yaml"), ("shop", "templates/new.yaml")]
                [seed as usize % 2];
        let repository = Scratch::of_fixture(fixture);
        let names = [names_under(&repository.root), vec![unsaved.into()]].concat();
        let mut session = Session {
            repository,
            names,
            open: BTreeMap::new(),
            environment: "default",
            random: Rng::with_seed(seed),
        };
        let mut warm = session.start();
        for round in 0..8 {
            for _ in 0..3 {
                session.change(&mut warm);
                session.questions().iter().for_each(|question| drop(answer(&mut warm, question)));
            }
            let mut cold = session.start();
            for question in (0..3).flat_map(|_| session.questions()) {
                assert_eq!(
                    answer(&mut warm, &question),
                    answer(&mut cold, &question),
                    "seed {seed}, round {round}: {question:?}"
                );
            }
        }
    }
}

fn answer(client: &mut Client, (method, params): &(&str, Json)) -> Json {
    let mut answer = client.request(method, params.clone());
    // Only a server that saw a good render can show it in place of a failed one.
    if answer["stale"] == true {
        answer["outputs"].take();
        answer["target"].take();
    }
    answer
}

impl Session {
    fn start(&self) -> Client {
        let literals = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
        let extra = json!({"initializationOptions": {"environment": self.environment}, "capabilities": {"textDocument": {"codeAction": literals}}});
        let mut client = Client::start(BINARY.as_ref(), &[&self.repository.root], extra);
        self.open
            .iter()
            .for_each(|(name, text)| client.open(&uri(&self.repository.path(name)), text));
        client
    }

    fn text(&self, name: &str) -> String {
        self.open.get(name).cloned().unwrap_or_else(|| {
            std::fs::read_to_string(self.repository.path(name)).unwrap_or_default()
        })
    }

    /// A file, and in it a line and a column.
    fn place(&mut self) -> (String, usize, usize) {
        let name = self.random.choice(&self.names).unwrap().clone();
        let text = self.text(&name);
        let lines: Vec<&str> = text.split('\n').collect();
        let line = self.random.usize(..lines.len());
        (name, line, self.random.usize(..=lines[line].chars().count()))
    }

    fn change(&mut self, client: &mut Client) {
        match self.random.u8(..10) {
            0 => {
                self.environment = self.random.choice(["default", "dev", "prod"]).unwrap();
                client.notify(
                    "workspace/didChangeConfiguration",
                    json!({"settings": {"helmLayers": {"environment": self.environment}}}),
                );
            }
            1..=3 if !self.open.is_empty() => {
                let name = self.random.choice(self.open.keys()).unwrap().clone();
                self.open.remove(&name);
                client.notify(
                    "textDocument/didClose",
                    json!({"textDocument": {"uri": uri(&self.repository.path(&name))}}),
                );
            }
            _ => self.type_somewhere(client),
        }
    }

    fn type_somewhere(&mut self, client: &mut Client) {
        let (name, line, column) = self.place();
        let (uri, text) = (uri(&self.repository.path(&name)), self.text(&name));
        if !self.open.contains_key(&name) {
            client.open(&uri, &text);
        }
        let mut lines: Vec<Vec<char>> =
            text.split('\n').map(|line| line.chars().collect()).collect();
        let columns = column..lines[line].len().min(column + self.random.usize(..4));
        let typed = self.random.choice(TYPED).unwrap();
        client.edit(&uri, line, columns.clone(), typed);
        lines[line].splice(columns, typed.chars());
        self.open.insert(name, lines.join(&'\n').into_iter().collect());
    }

    fn questions(&mut self) -> Vec<(&'static str, Json)> {
        let (name, line, column) = self.place();
        let params = params(&uri(&self.repository.path(&name)), (line, column));
        let about_file = REQUESTS.iter().map(|method| (*method, params.clone()));
        about_file.chain([("workspace/symbol", json!({"query": "l"}))]).collect()
    }
}
