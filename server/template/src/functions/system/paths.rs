//! Functions on paths. They read only the text, and the `os` forms act as on Linux everywhere, so
//! that a chart renders the same on every machine.

use bstr::ByteSlice;

use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("base" => base(path), "The last element of the path."),
    function!("dir" => dir(path), "The path without its last element."),
    function!("clean" => clean(path), "The shortest path that means the same, without `.`, `..` and doubled slashes."),
    function!("ext" => ext(path), "The extension of the last element, with its dot."),
    function!("isAbs" => is_absolute(path), "Whether the path starts with a slash."),
    function!("osBase" => base(path), "The same as `base`."),
    function!("osDir" => dir(path), "The same as `dir`."),
    function!("osClean" => clean(path), "The same as `clean`."),
    function!("osExt" => ext(path), "The same as `ext`."),
    function!("osIsAbs" => is_absolute(path), "The same as `isAbs`."),
];

fn base(path: &[u8]) -> &[u8] {
    let root: &[u8] = if path.is_empty() { b"." } else { b"/" };
    path.rsplit_str("/").find(|element| !element.is_empty()).unwrap_or(root)
}

fn dir(path: &[u8]) -> Vec<u8> {
    clean(&path[..path.rfind_byte(b'/').map_or(0, |slash| slash + 1)])
}

fn clean(path: &[u8]) -> Vec<u8> {
    let mut kept: Vec<&[u8]> = Vec::new();
    for element in path.split_str("/") {
        match element {
            b"" | b"." => {}
            b".." if is_absolute(path) || kept.last().is_some_and(|last| last != b"..") => {
                kept.pop();
            }
            _ => kept.push(element),
        }
    }
    match (is_absolute(path), kept.join(&b'/')) {
        (true, joined) => [b"/", joined.as_slice()].concat(),
        (false, joined) if joined.is_empty() => b".".into(),
        (false, joined) => joined,
    }
}

fn ext(path: &[u8]) -> &[u8] {
    let dot = path.rfind_byteset(b"./").filter(|position| path[*position] == b'.');
    &path[dot.unwrap_or(path.len())..]
}

fn is_absolute(path: &[u8]) -> bool {
    path.starts_with(b"/")
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn paths_come_apart_without_a_file_system() {
        for (path, base_dir_ext_clean) in [
            ("a/b.tar.gz", "b.tar.gz|a|.gz|a/b.tar.gz"),
            ("a.d/b//", "b|a.d/b||a.d/b"),
            ("", ".|.||."),
            ("//", "/|/||/"),
            ("/../a/./b/..", "..|/a/b|.|/a"),
            ("a/../../b", "b|..||../b"),
        ] {
            let calls =
                ["base", "dir", "ext", "clean"].map(|name| format!("{{{{ {name} {path:?} }}}}"));
            check(&calls.join("|"), base_dir_ext_clean);
        }
    }
}
