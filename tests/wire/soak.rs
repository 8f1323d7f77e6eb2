//! Memory over a long session:
//!
//!     cargo test --test wire soak -- --ignored --nocapture

use crate::half_typed::ask_everything;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has};

const EDITS: usize = 100_000;

fn resident_kilobytes(editor: &Editor) -> usize {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", editor.client.process.id())).unwrap();
    status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "takes minutes"]
fn memory_stays_flat_over_a_hundred_thousand_edits() {
    let mut editor = Editor::on_arena();
    let files =
        [GLOBAL, LOBBY_CONFIG].map(|name| (editor.open(name), editor.repository.read(name)));
    let mut samples = Vec::new();
    for count in 1..=EDITS {
        // No text comes twice, and one in seven is broken.
        let (uri, text) = &files[count % 2];
        let line = [
            format!("key{count}: {count}"),
            format!("key{count}: {{{{ .Values.key{} }}}}", count - 1),
        ];
        let broken = if count % 7 == 0 { " {{ : [" } else { "" };
        editor.client.replace(uri, &format!("{}{broken}\n{text}", line[count % 2]));
        if count % 5 == 0 {
            editor.preview_text(LOBBY_CONFIG);
        }
        if count % 101 == 0 {
            ask_everything(&mut editor.client, uri, (0, 23));
        }
        if count % 1000 == 0 {
            editor.repository.write("values/default/lobby.yaml", format!("motd: saved{count}"));
            // Diagnostics run to their end only in a pause.
            std::thread::sleep(std::time::Duration::from_millis(200));
            samples.push(resident_kilobytes(&editor));
        }
    }
    files.iter().for_each(|(uri, text)| editor.client.replace(uri, text));
    assert_has(&editor.preview_text(LOBBY_CONFIG), &format!("saved{EDITS}"));
    editor.quit();
    let means: Vec<usize> =
        samples.chunks(10).map(|tenth| tenth.iter().sum::<usize>() / 10).collect();
    println!("kB in each tenth of the session: {means:?}");
    // The first tenths fill the caches and the allocator's pools.
    assert!(means[9] < means[2] + means[2] / 5, "{means:?}");
}
