//! A small LSP client over a child process's pipes, for tests and the benchmark.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value as Json, json};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub process: Child,
    /// Taking it closes the server's input.
    pub input: Option<ChildStdin>,
    output: Receiver<Json>,
    /// What the server sent unasked, oldest first.
    inbox: VecDeque<Json>,
    next_id: i64,
    pub capabilities: Json,
    /// What the server gets when it asks for its settings.
    pub settings: Json,
    /// Leaves the server's requests unanswered.
    pub is_silent: bool,
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

/// The line and the UTF-16 column of an offset.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    (before.matches('\n').count(), before.rsplit('\n').next().unwrap().encode_utf16().count())
}

/// The fields of every request about a place. Its range is the hundred lines from there.
pub fn params(uri: &str, (line, character): (usize, usize)) -> Json {
    let position = json!({"line": line, "character": character});
    json!({
        "textDocument": {"uri": uri},
        "position": position,
        "positions": [position],
        "range": {"start": position, "end": {"line": line + 100, "character": 0}},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "newName": "renamed",
    })
}

impl Client {
    /// `extra` holds further fields of the `initialize` request.
    pub fn start(program: &Path, folders: &[&Path], extra: Json) -> Client {
        Client::start_with(Command::new(program), folders, extra)
    }

    /// `command` gets the argument `serve` added.
    pub fn start_with(mut command: Command, folders: &[&Path], extra: Json) -> Client {
        let program = PathBuf::from(command.get_program());
        let mut process = command
            .arg("serve")
            .envs(crate::scratch::helm_cache_in(folders.first().unwrap_or(&&*program)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, mut reader) =
            (process.stdin.take(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut reader))
                .try_for_each(|message| sender.send(message))
        });
        let mut client = Client {
            process,
            input,
            output,
            inbox: VecDeque::new(),
            next_id: 0,
            capabilities: Json::Null,
            settings: json!({}),
            is_silent: false,
        };

        let listed: Vec<Json> =
            folders.iter().map(|folder| json!({"uri": uri(folder), "name": "folder"})).collect();
        let mut params = json!({"processId": null, "rootUri": folders.first().map(|folder| uri(folder)), "workspaceFolders": listed, "capabilities": {}});
        params.as_object_mut().unwrap().extend(extra.as_object().cloned().unwrap_or_default());
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    fn send(&mut self, mut message: Json) {
        message["jsonrpc"] = json!("2.0");
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        let body = message.to_string();
        self.send_body(body.as_bytes());
    }

    pub fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(
            &[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat(),
        );
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request, and gives the id that its response will have.
    pub fn begin(&mut self, method: &str, params: Json) -> i64 {
        self.next_id += 1;
        self.send(json!({"id": self.next_id, "method": method, "params": params}));
        self.next_id
    }

    pub fn response(&mut self, id: i64) -> Json {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn request(&mut self, method: &str, params: Json) -> Json {
        let id = self.begin(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The first message that fits. Every request of the server is granted, and gets its last choice.
    pub fn wait_for(&mut self, fits: impl Fn(&Json) -> bool) -> Json {
        if let Some(position) = self.inbox.iter().position(&fits) {
            return self.inbox.remove(position).unwrap();
        }
        loop {
            let message =
                self.output.recv_timeout(PATIENCE).expect("the server sends nothing more");
            if let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str())
                && !self.is_silent
            {
                let result = match method {
                    "window/showDocument" => json!({"success": true}),
                    "window/showMessageRequest" => {
                        json!(message["params"]["actions"].as_array().and_then(|all| all.last()))
                    }
                    "workspace/configuration" => json!([self.settings]),
                    _ => Json::Null,
                };
                self.send(json!({"id": id, "result": result}));
            }
            if fits(&message) {
                return message;
            }
            self.inbox.push_back(message);
        }
    }

    /// What no wait has come to yet, up to the end of the server's output.
    #[allow(dead_code, reason = "the benchmark does not look at the end")]
    pub fn unread(&mut self) -> Vec<Json> {
        self.output.iter().collect()
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "yaml", "version": 0, "text": text}}),
        );
    }

    /// Replaces the text between two columns of a line.
    pub fn edit(&mut self, uri: &str, line: usize, columns: std::ops::Range<usize>, text: &str) {
        self.next_id += 1;
        let range = json!({"start": {"line": line, "character": columns.start}, "end": {"line": line, "character": columns.end}});
        let document = json!({"uri": uri, "version": self.next_id});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"range": range, "text": text}]}),
        );
    }

    #[allow(dead_code, reason = "the benchmark edits only ranges")]
    pub fn replace(&mut self, uri: &str, text: &str) {
        self.next_id += 1;
        let document = json!({"uri": uri, "version": self.next_id});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
    }

    pub fn at(&mut self, method: &str, uri: &str, position: (usize, usize)) -> Json {
        self.request(method, params(uri, position))
    }

    pub fn preview(&mut self, uri: &str) -> Json {
        self.request("helmLayers/preview", json!({"textDocument": {"uri": uri}}))
    }

    /// Waits until the diagnostics of `uri` are as wanted, and drops what came before.
    pub fn diagnostics(&mut self, uri: &str, wanted: impl Fn(&[Json]) -> bool) -> Json {
        let is_about = |message: &Json| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
        };
        loop {
            let found = self.wait_for(is_about)["params"]["diagnostics"].take();
            if wanted(found.as_array().unwrap()) {
                return found;
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The process may have ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn read_message(reader: &mut impl BufRead) -> Option<Json> {
    let headers: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length =
        headers.iter().find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok())?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
