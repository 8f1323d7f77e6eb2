//! Times requests over LSP, each right after an edit, so that no answer comes from memory.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::client::{Client, params, position, uri};
use crate::inputs::Input;
use crate::scratch::{BINARY, names_under};
use crate::{Options, Timing, timed};

/// How long the server waits for the next edit before it starts on diagnostics.
const DEBOUNCE: Duration = Duration::from_millis(30);

/// A file that is open, and a place in it.
pub struct Place {
    pub uri: String,
    pub text: String,
    pub position: (usize, usize),
}

impl Place {
    fn new(path: &Path, offset: impl Fn(&str) -> Option<usize>) -> Option<Place> {
        let text = std::fs::read_to_string(path).ok()?;
        let position = position(&text, offset(&text)?);
        Some(Place { uri: uri(&chart::sources::normalize(path)), position, text })
    }

    /// Changes a layer's first image tag, and adds a comment to any other file.
    fn change(&self, client: &mut Client, count: usize) {
        let is_tag = |line: &str| line.trim_start().starts_with("tag: ");
        let mut lines = self.text.lines().enumerate().filter(|_| self.uri.ends_with("values.yaml"));
        match lines.find(|(_, line)| is_tag(line)) {
            Some((number, line)) => {
                let value = line.find(':').unwrap() + 2;
                client.edit(&self.uri, number, value..1000, &format!("v{count}"));
            }
            None => self.append(client, &format!("# {count}")),
        }
    }

    /// Types at the end of the file, where it moves nothing.
    fn append(&self, client: &mut Client, text: &str) {
        let line = self.text.matches('\n').count() + 1;
        client.edit(&self.uri, line, 0..1000, text);
    }
}

/// The offset and the name of the first key in the chart's values.
pub fn first_key(input: &Input) -> (usize, String) {
    let text = input.repository.read(&format!("{}/values.yaml", input.chart));
    let offset = [0]
        .into_iter()
        .chain(text.match_indices('\n').map(|(at, _)| at + 1))
        .find(|at| text[*at..].starts_with(char::is_alphabetic))
        .unwrap();
    (offset, text[offset..].split(':').next().unwrap().into())
}

/// The place behind `text` in the first file below `folder` that has it.
pub fn first(folder: &Path, text: &str) -> Option<Place> {
    names_under(folder).iter().find_map(|name| {
        Place::new(&folder.join(name), |whole| Some(whole.find(text)? + text.len()))
    })
}

pub fn time(options: &Options, input: &Input, helm: Option<Timing>) {
    let helm = || helm.clone().map(|timing| ("`helm template`", timing));
    let chart = input.repository.path(&input.chart);
    let layer = Place::new(&chart.join("values.yaml"), |_| Some(first_key(input).0)).unwrap();
    let templates = chart.join(if input.groups.is_some() { "cfg" } else { "templates" });
    let [template, call] = [" .Values.", "include "].map(|text| {
        first(&templates, text).or_else(|| first(&input.repository.root, text)).unwrap()
    });
    let helpers = first(&templates, "define \"")
        .or_else(|| first(&input.repository.root, "define \""))
        .unwrap();
    let start = |program: &Path| {
        let mut client = Client::start(
            program,
            &[&input.repository.root],
            json!({"capabilities": {"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}}}),
        );
        for place in [&layer, &template] {
            client.open(&place.uri, &format!("{}\n", place.text));
        }
        client
    };
    let first_hover = |program: &Path| {
        Timing::of(options.runs, || {
            let mut client = None;
            timed(|| {
                client.insert(start(program)).at(
                    "textDocument/hover",
                    &template.uri,
                    template.position,
                )
            })
        })
    };
    type Change = fn(&Place, &mut Client, usize);
    let after = |program: &Path, edited: &Place, change: Change, ask: &dyn Fn(&mut Client)| {
        let (mut client, mut count) = (start(program), 0);
        client.open(&edited.uri, &format!("{}\n", edited.text));
        Timing::of(options.runs, || {
            count += 1;
            timed(|| {
                change(edited, &mut client, count);
                ask(&mut client);
            })
        })
    };
    let after_edit = |program: &Path, edited: &Place, ask: &dyn Fn(&mut Client)| {
        after(program, edited, Place::change, ask)
    };
    let ours: &Path = BINARY.as_ref();
    let peer = options.helm_ls.as_deref().filter(|_| input.groups.is_none());

    first_hover(ours).report(
        input,
        "start until the first hover",
        peer.map(|peer| ("helm-ls", first_hover(peer))).or_else(helm),
    );
    for (work, method, place, compared) in [
        ("hover on a key", "textDocument/hover", &layer, None),
        ("hover on a read", "textDocument/hover", &template, peer),
        ("definition of a read", "textDocument/definition", &template, peer),
        ("completion in a layer", "textDocument/completion", &layer, None),
        ("completion of a read", "textDocument/completion", &template, peer),
        ("references of a read", "textDocument/references", &template, peer),
        ("signature help", "textDocument/signatureHelp", &call, None),
        ("prepare a rename", "textDocument/prepareRename", &template, None),
        ("code actions on a key", "textDocument/codeAction", &layer, None),
        ("hints in a layer", "textDocument/inlayHint", &layer, None),
        ("hints in a template", "textDocument/inlayHint", &template, None),
        ("lenses on helpers", "textDocument/codeLens", &helpers, None),
        ("symbols of a layer", "textDocument/documentSymbol", &layer, None),
        ("workspace symbols", "workspace/symbol", &layer, None),
        ("folds of a layer", "textDocument/foldingRange", &layer, None),
        ("selection ranges", "textDocument/selectionRange", &template, None),
        ("highlights", "textDocument/documentHighlight", &template, None),
        ("semantic tokens", "textDocument/semanticTokens/full", &template, None),
        ("targets", "helmLayers/targets", &template, None),
        ("output ranges of a key", "helmLayers/outputRanges", &layer, None),
    ] {
        let mut question = params(&place.uri, place.position);
        question["query"] = json!("name");
        let ask = |client: &mut Client| {
            assert!(!client.request(method, question.clone()).is_null(), "{work} has no answer")
        };
        after_edit(ours, place, &ask).report(
            input,
            work,
            compared.map(|peer| ("helm-ls", after_edit(peer, place, &ask))).or_else(helm),
        );
    }
    for (work, place) in [("rename of a key", &template), ("rename of a define", &helpers)] {
        // The chart decides whether a name can change, and a refusal may come sooner.
        let is_refused = std::cell::Cell::new(false);
        let rename = |client: &mut Client| {
            let id = client.begin("textDocument/rename", params(&place.uri, place.position));
            is_refused.set(!client.response(id)["error"].is_null());
        };
        let timing = after_edit(ours, place, &rename);
        timing.report(
            input,
            &format!("{work}{}", if is_refused.get() { ", refused" } else { "" }),
            None,
        );
    }
    // Nearly every file reads the name, and calls a helper.
    let rename: Change =
        |layer, client, count| layer.append(client, &format!("nameOverride: n{count}"));
    for (work, edited, change) in [
        ("preview after an edit of an image tag", &layer, Place::change as Change),
        ("preview after an edit of the name", &layer, rename),
        ("preview after a template's edit", &template, Place::change),
        ("preview after an edit of the helpers", &helpers, Place::change),
    ] {
        let ask = |client: &mut Client| assert_eq!(client.preview(&template.uri)["stale"], false);
        after(ours, edited, change, &ask).report(input, work, helm());
    }
    let outputs = start(ours).preview(&layer.uri)["outputs"].take();
    let first_line = json!({"textDocument": {"uri": layer.uri}, "path": outputs[0]["path"], "position": {"line": 1, "character": 0}});
    let blame = |client: &mut Client| {
        assert!(!client.request("helmLayers/blame", first_line.clone()).is_null())
    };
    after_edit(ours, &layer, &blame).report(input, "blame of a preview line", None);
    // Only the full pass knows the names of rules.
    let unknown_rule = ["# helm-layers: ignore ", ""];
    for (work, edited, [before, after]) in [
        ("a syntax error", &template, ["{{ ", " }}"]),
        ("all diagnostics after a layer's edit", &layer, unknown_rule),
        ("all diagnostics after a template's edit", &template, unknown_rule),
    ] {
        let (mut client, mut count) = (start(ours), 0);
        let diagnose = || {
            count += 1;
            let whole = timed(|| {
                edited.change(&mut client, count);
                edited.append(&mut client, &format!("{before}missing{count}{after}"));
                client.diagnostics(&edited.uri, |found| {
                    found.iter().any(|one| {
                        one["message"].to_string().contains(&format!("`missing{count}`"))
                    })
                })
            });
            whole - DEBOUNCE
        };
        Timing::of(options.runs, diagnose).report(input, work, helm());
    }
}
