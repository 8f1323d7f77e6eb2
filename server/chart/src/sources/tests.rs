use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use super::{Change, NoDisk, Sources};

fn edit(sources: &Sources, path: &str, text: &str) -> Sources {
    sources.updated([Change::Edited(path.into(), text.into())])
}

#[test]
fn a_result_lasts_until_something_it_read_changes() {
    let runs = Cell::new(0);
    let describe = |sources: &Sources| {
        sources.memo("outer", |sources| {
            runs.set(runs.get() + 1);
            let text = sources.memo("inner", |sources| {
                sources.read(Path::new("/a/x")).unwrap().bytes.to_string()
            });
            (
                text,
                sources.list(Path::new("/a")).unwrap().len(),
                sources.is_file(Path::new("/b/new")),
            )
        })
    };
    let first = edit(&edit(&Sources::new(Arc::new(NoDisk), "/".into()), "/a/x", "1"), "/a/y", "1");
    assert_eq!(describe(&first), ("1".into(), 2, false));

    let unrelated = edit(&edit(&first, "/a/y", "2"), "/a/x", "1");
    assert_eq!((describe(&unrelated), runs.get()), (("1".into(), 2, false), 1));

    assert_eq!(describe(&edit(&unrelated, "/a/x", "2")), ("2".into(), 2, false));
    assert_eq!(describe(&edit(&unrelated, "/a/z/deep", "")), ("1".into(), 3, false));
    assert_eq!(describe(&edit(&unrelated, "/b/new", "")), ("1".into(), 2, true));
    assert_eq!(
        describe(&unrelated.updated([Change::Closed("/a/y".into())])),
        ("1".into(), 1, false)
    );
    assert_eq!((describe(&first), runs.get()), (("1".into(), 2, false), 5));
}

#[test]
fn cancelled_work_is_not_remembered() {
    let sources = Sources::new(Arc::new(NoDisk), "/".into());
    assert_eq!(sources.memo_unless_cancelled::<u8>("key", |_| None), None);
    assert_eq!(sources.memo_unless_cancelled("key", |_| Some(7_u8)), Some(7));
}

#[test]
fn lines_end_in_any_of_three_ways() {
    let sources = edit(&Sources::new(Arc::new(NoDisk), "/".into()), "/f", "\u{feff}a\r\nb\rc\nd");
    let file = sources.read(Path::new("/f")).unwrap();
    assert_eq!([0, 2, 3, 5, 7].map(|offset| file.lines().number_of(offset)), [0, 0, 1, 2, 3]);
    assert_eq!([0, 1, 3, 9].map(|line| file.lines().range(line)), [0..1, 3..4, 7..8, 8..8]);
}
