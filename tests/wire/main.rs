//! The language server, over the wire.

mod blame;
#[path = "../support/client.rs"]
mod client;
mod clients;
mod cold_start;
mod declared;
mod diagnostics;
mod disk;
mod half_typed;
mod language;
mod lifetime;
mod malformed;
mod pages;
mod protocol;
mod pulled;
mod scenarios;
#[path = "../support/scratch.rs"]
mod scratch;
mod session;
#[cfg(target_os = "linux")]
mod soak;
mod sweep;
mod upheaval;

use client::{Client, uri};
use scratch::{BINARY, Scratch};
use serde_json::{Value as Json, json};

const LOBBY_CONFIG: &str = "charts/lobby/cfg/lobby.yaml.tpl";
const GLOBAL: &str = "values/default/global.yaml";

struct Editor {
    repository: Scratch,
    client: Client,
}

impl Editor {
    fn on(repository: Scratch, extra: Json) -> Editor {
        Editor { client: Client::start(BINARY.as_ref(), &[&repository.root], extra), repository }
    }

    fn run_by(command: std::process::Command, repository: Scratch) -> Editor {
        Editor { client: Client::start_with(command, &[&repository.root], json!({})), repository }
    }

    fn on_arena() -> Editor {
        Editor::on(Scratch::of_fixture("arena"), json!({}))
    }

    fn uri(&self, name: &str) -> String {
        uri(&self.repository.path(name))
    }

    fn open(&mut self, name: &str) -> String {
        let uri = self.uri(name);
        self.client.open(&uri, &self.repository.read(name));
        uri
    }

    /// What any request takes, for the last character of the first `text` in the file as it is on disk.
    fn params(&self, name: &str, text: &str) -> Json {
        let content = self.repository.read(name);
        client::params(
            &self.uri(name),
            client::position(&content, content.find(text).unwrap() + text.len() - 1),
        )
    }

    fn at(&mut self, method: &str, name: &str, text: &str) -> Json {
        self.client.request(method, self.params(name, text))
    }

    fn of_file(&mut self, method: &str, name: &str) -> Json {
        self.client.at(method, &self.uri(name), (0, 0))
    }

    fn refusal(&mut self, method: &str, name: &str, text: &str) -> String {
        let id = self.client.begin(method, self.params(name, text));
        self.client.response(id)["error"]["message"].as_str().unwrap().into()
    }

    fn choose(&mut self, environment: &str) {
        self.client.notify(
            "workspace/didChangeConfiguration",
            json!({"settings": {"helmLayers": {"environment": environment}}}),
        );
    }

    fn name<'u>(&self, of: &'u str) -> &'u str {
        of.strip_prefix(&(uri(&self.repository.root) + "/")).unwrap()
    }

    /// `file:line`, counted from 1.
    fn place(&self, location: &Json) -> String {
        format!(
            "{}:{}",
            self.name(location["uri"].as_str().unwrap()),
            location["range"]["start"]["line"].as_u64().unwrap() + 1
        )
    }

    fn places(&self, locations: &Json) -> Vec<String> {
        locations.as_array().unwrap().iter().map(|location| self.place(location)).collect()
    }

    /// Saves a workspace edit whose ranges each lie in one line of ASCII.
    fn apply(&mut self, edit: &Json) {
        let versioned =
            edit["documentChanges"].as_array().into_iter().flatten().filter_map(|change| {
                Some((change["textDocument"]["uri"].as_str()?, &change["edits"]))
            });
        for (uri, edits) in edit["changes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(uri, edits)| (uri.as_str(), edits))
            .chain(versioned)
        {
            let name = self.name(uri);
            let mut lines: Vec<String> = std::fs::read_to_string(self.repository.path(name))
                .unwrap_or_default()
                .split('\n')
                .map(String::from)
                .collect();
            let number = |edit: &Json, pointer: &str| {
                edit["range"].pointer(pointer).unwrap().as_u64().unwrap() as usize
            };
            let mut edits = edits.as_array().unwrap().clone();
            edits.sort_by_key(|edit| std::cmp::Reverse(number(edit, "/start/character")));
            for edit in &edits {
                lines[number(edit, "/start/line")].replace_range(
                    number(edit, "/start/character")..number(edit, "/end/character"),
                    edit["newText"].as_str().unwrap(),
                );
            }
            self.repository.write(name, lines.join("\n"));
            self.client.notify(
                "workspace/didChangeWatchedFiles",
                json!({"changes": [{"uri": uri, "type": 2}]}),
            );
        }
    }

    /// Lets the server remove its temporary files.
    fn quit(&mut self) {
        self.client.request("shutdown", json!(null));
        self.client.notify("exit", json!(null));
        self.client.process.wait().unwrap();
    }

    fn hover(&mut self, name: &str, text: &str) -> String {
        self.at("textDocument/hover", name, text)["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    fn preview_text(&mut self, name: &str) -> String {
        let preview = self.client.preview(&self.uri(name));
        preview["outputs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|output| output["text"].as_str().unwrap())
            .collect()
    }

    /// For what follows a change on disk, which takes a moment to be noticed.
    #[track_caller]
    fn eventually(&mut self, holds: impl Fn(&mut Editor) -> bool) {
        let attempt = |_| {
            holds(self) || {
                std::thread::sleep(std::time::Duration::from_millis(20));
                false
            }
        };
        assert!((0..1000).any(attempt), "the change was never noticed");
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part} is missing from\n{text}");
}

/// One part of each element, as text.
fn each(list: &Json, pointer: &str) -> Vec<String> {
    let text = |part: &Json| part.as_str().map_or(part.to_string(), String::from);
    list.as_array().unwrap().iter().map(|element| text(element.pointer(pointer).unwrap())).collect()
}
