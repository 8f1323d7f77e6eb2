//! Times requests over LSP, each right after an edit, so that no answer comes from memory.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::client::{Client, uri};
use crate::inputs::Input;
use crate::scratch::BINARY;
use crate::{Options, Timing, timed};

/// A file that is open, and a place in it.
struct Place {
    uri: String,
    text: String,
    position: (usize, usize),
}

impl Place {
    fn new(path: &Path, offset: impl Fn(&str) -> Option<usize>) -> Option<Place> {
        let text = std::fs::read_to_string(path).ok()?;
        let before = &text[..offset(&text)?];
        let position =
            (before.matches('\n').count(), before.rsplit('\n').next()?.encode_utf16().count());
        Some(Place { uri: uri(&chart::sources::normalize(path)), position, text })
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

fn first_read(folder: &Path) -> Option<Place> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir().ok()?.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().find_map(|path| {
        first_read(path)
            .or_else(|| Place::new(path, |text| Some(text.find(" .Values.")? + " .Values.".len())))
    })
}

pub fn time(options: &Options, input: &Input) {
    let chart = input.repository.path(&input.chart);
    let layer = Place::new(&chart.join("values.yaml"), |_| Some(first_key(input).0)).unwrap();
    let template =
        first_read(&chart.join(if input.groups.is_some() { "cfg" } else { "templates" })).unwrap();
    let start = |program: &Path| {
        let mut client = Client::start(program, &[&input.repository.root], json!({}));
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
    let after_edit = |program: &Path, edited: &Place, ask: &dyn Fn(&mut Client)| {
        let (mut client, mut count) = (start(program), 0);
        Timing::of(options.runs, || {
            count += 1;
            timed(|| {
                edited.append(&mut client, &format!("# {count}"));
                ask(&mut client);
            })
        })
    };
    let ours: &Path = BINARY.as_ref();
    let peer = options.helm_ls.as_deref().filter(|_| input.groups.is_none());

    first_hover(ours).report(
        input,
        "start until the first hover",
        peer.map(|peer| ("helm-ls", first_hover(peer))),
    );
    for (work, method, place, compared) in [
        ("hover on a key", "textDocument/hover", &layer, None),
        ("hover on a read", "textDocument/hover", &template, peer),
        ("output ranges of a key", "helmLayers/outputRanges", &layer, None),
        ("definition of a read", "textDocument/definition", &template, peer),
    ] {
        let ask = |client: &mut Client| {
            assert!(
                !client.at(method, &place.uri, place.position).is_null(),
                "{work} has no answer"
            )
        };
        after_edit(ours, place, &ask).report(
            input,
            work,
            compared.map(|peer| ("helm-ls", after_edit(peer, place, &ask))),
        );
    }
    for (work, edited) in
        [("preview after a layer's edit", &layer), ("preview after a template's edit", &template)]
    {
        let ask = |client: &mut Client| assert_eq!(client.preview(&template.uri)["stale"], false);
        after_edit(ours, edited, &ask).report(input, work, None);
    }
    let outputs = start(ours).preview(&layer.uri)["outputs"].take();
    let first_line = json!({"textDocument": {"uri": layer.uri}, "path": outputs[0]["path"], "position": {"line": 1, "character": 0}});
    let blame = |client: &mut Client| {
        assert!(!client.request("helmLayers/blame", first_line.clone()).is_null())
    };
    after_edit(ours, &layer, &blame).report(input, "blame of a preview line", None);
    let (mut client, mut count) = (start(ours), 0);
    let diagnose = || {
        count += 1;
        timed(|| {
            template.append(&mut client, &format!("{{{{ missing{count} }}}}"));
            client.diagnostics(&template.uri, |found| {
                found
                    .iter()
                    .any(|one| one["message"].to_string().contains(&format!("`missing{count}`")))
            })
        })
    };
    Timing::of(options.runs, diagnose).report(input, "diagnostics, with their 30 ms delay", None);
}
