//! Sends every request at each stage of typing each file of the fixtures. CI takes a sample; for all:
//!
//!     cargo test --test wire half_typed -- --ignored --nocapture

use serde_json::{Value as Json, json};

use crate::Editor;
use crate::client::{Client, params, position};
use crate::scratch::{Scratch, names_under};

const REQUESTS: &str = "
    textDocument/hover textDocument/definition textDocument/references textDocument/completion
    textDocument/signatureHelp textDocument/prepareRename textDocument/rename textDocument/codeAction
    textDocument/codeLens textDocument/inlayHint textDocument/documentSymbol textDocument/foldingRange
    textDocument/selectionRange textDocument/documentHighlight textDocument/semanticTokens/full
    workspace/symbol workspace/executeCommand helmLayers/preview helmLayers/targets helmLayers/blame
    helmLayers/outputRanges helmLayers/environments";
const PAGE_REQUESTS: [&str; 3] =
    ["helmLayers/page", "helmLayers/pageSource", "helmLayers/pageRanges"];
/// A refusal with a reason, as opposed to a fault of the server.
const REQUEST_FAILED: i32 = -32803;

/// Gives the results, of which a refusal has none.
pub fn ask_everything(
    client: &mut Client,
    uri: &str,
    place: (usize, usize),
) -> Vec<(&'static str, Json)> {
    let mut fields = params(uri, place);
    fields["at"] = fields.clone();
    fields["query"] = json!("");
    fields["command"] = json!("helmLayers.showPreview");
    fields["arguments"] = json!([uri]);
    let plain = REQUESTS.split_whitespace().map(|method| (method, ""));
    let pages =
        PAGE_REQUESTS.into_iter().flat_map(|method| [(method, "preview"), (method, "values")]);
    let mut ask = |method: &'static str, fields: Json| {
        let id = client.begin(method, fields);
        let mut response = client.response(id);
        let is_sound = response["error"].is_null() || response["error"]["code"] == REQUEST_FAILED;
        assert!(is_sound, "{method} at {place:?} of {uri}: {response}");
        (method, response["result"].take())
    };
    let mut answers = Vec::new();
    for (method, kind) in plain.chain(pages) {
        fields["kind"] = json!(kind);
        answers.push(ask(method, fields.clone()));
    }
    let (_, environments) =
        answers.iter().find(|(method, _)| *method == "helmLayers/environments").unwrap();
    let chart = environments[0]["targets"][0]["chart"].as_str().unwrap_or(uri);
    answers.push(ask("helmLayers/layers", json!({"chart": chart, "environment": "default"})));
    answers
}

/// Each range in `answer` runs forwards, and one in the document `uri` lies in its `lines`.
fn are_ranges_sound(answer: &Json, uri: &str, lines: &[&str], is_in_document: bool) -> bool {
    let place =
        |at: &Json| Some((at["line"].as_u64()? as usize, at["character"].as_u64()? as usize));
    if let (Some(start), Some(end)) = (place(&answer["start"]), place(&answer["end"])) {
        let exists = |(line, column): (usize, usize)| {
            lines.get(line).is_some_and(|line| column <= line.encode_utf16().count())
        };
        return start <= end && (!is_in_document || exists(start) && exists(end));
    }
    let named = answer["uri"].as_str().or(answer["textDocument"]["uri"].as_str());
    let is_in_document = named.map_or(is_in_document, |named| named == uri);
    let fields = answer.as_object().into_iter().flat_map(|fields| fields.values());
    fields
        .chain(answer.as_array().into_iter().flatten())
        .all(|part| are_ranges_sound(part, uri, lines, is_in_document))
}

/// Takes each `stride`th prefix, and gives the numbers of prefixes and of requests.
fn sweep(fixture: &str, stride: usize) -> (usize, usize) {
    let capabilities = json!({"capabilities": {
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {
            "completion": {"completionItem": {"snippetSupport": true}},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
        },
    }});
    let mut command = std::process::Command::new(crate::scratch::BINARY);
    let (repository, log) = (Scratch::of_fixture(fixture), tempfile::NamedTempFile::new().unwrap());
    command.stderr(log.reopen().unwrap());
    let mut editor = Editor {
        client: Client::start_with(command, &[&repository.root], capabilities),
        repository,
    };
    let (mut stages, mut prefixes, mut requests) = (0.., 0, 0);
    for name in names_under(&editor.repository.root) {
        let (uri, whole) = (editor.open(&name), editor.repository.read(&name));
        let ends = whole.char_indices().map(|(end, _)| end).chain([whole.len()]);
        for (end, _) in ends.zip(&mut stages).filter(|(_, stage)| stage % stride == 0) {
            let text = &whole[..end];
            editor.client.replace(&uri, text);
            for (method, answer) in ask_everything(&mut editor.client, &uri, position(text, end)) {
                let lines: Vec<&str> = text.split('\n').collect();
                let is_sound =
                    are_ranges_sound(&answer, &uri, &lines, method.starts_with("textDocument/"));
                assert!(is_sound, "{method} after {end} bytes of {name}: {answer}");
                requests += 1;
            }
            prefixes += 1;
        }
        editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }
    editor.quit();
    // A panic in the background fails no request.
    assert_eq!(std::fs::read_to_string(log.path()).unwrap(), "");
    (prefixes, requests)
}

#[test]
fn every_request_is_answered_at_a_sample_of_prefixes() {
    for fixture in ["arena", "shop"] {
        assert!(sweep(fixture, 307).0 > 10);
    }
}

#[test]
#[ignore = "takes minutes"]
fn every_request_is_answered_at_every_prefix() {
    std::thread::scope(|scope| {
        for fixture in ["arena", "shop"] {
            scope.spawn(move || {
                println!("{fixture}: (prefixes, requests) = {:?}", sweep(fixture, 1))
            });
        }
    });
}
