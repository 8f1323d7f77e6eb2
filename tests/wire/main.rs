//! The language server, over the wire.

mod blame;
#[path = "../support/client.rs"]
mod client;
mod disk;
#[path = "../support/scratch.rs"]
mod scratch;
mod session;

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

    /// Asks at the end of the first `text` in the file as it is on disk.
    fn at(&mut self, method: &str, name: &str, text: &str) -> Json {
        let content = self.repository.read(name);
        let before = &content[..content.find(text).unwrap() + text.len() - 1];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        self.client.at(method, &self.uri(name), (before.matches('\n').count(), column))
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
