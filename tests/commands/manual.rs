//! The manual stays true: its examples run, and its generated pages are current.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::BINARY;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// In a `console` block, each `$ helm-layers …` must print the lines below it; `…` stands for any.
#[test]
fn examples_print_what_they_show() {
    let docs =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in docs
        .chain([Path::new(ROOT).join("README.md")])
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
    {
        let text = fs::read_to_string(&page).unwrap();
        let blocks =
            text.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        for example in blocks.flat_map(|block| block.split("$ helm-layers ").skip(1)) {
            let (line, shown) = example.split_once('\n').unwrap();
            let output = Command::new(BINARY)
                .args(shlex::split(line).unwrap())
                .current_dir(ROOT)
                .output()
                .unwrap();
            let printed = String::from_utf8(if output.status.success() {
                output.stdout
            } else {
                output.stderr
            })
            .unwrap();
            let missing =
                |part| panic!("{}: {line} does not print\n{part}\nbut\n{printed}", page.display());
            shown.split("…\n").fold(printed.as_str(), |rest, part| {
                rest.split_once(part).unwrap_or_else(|| missing(part)).1
            });
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn the_page_of_functions_is_current() {
    let mut page = "# Template functions\n\nEvery function of Helm 4.2. A pipe passes the last argument. This page is generated from the table that the engine calls through.\n".to_string();
    for family in template::functions::families() {
        page += &format!("\n## {}\n\n| Call | Gives |\n|---|---|\n", family.title);
        page.extend(family.functions.iter().map(|function| {
            format!("| `{}` | {} |\n", function.signature(), function.summary.replace('|', "\\|"))
        }));
    }
    assert_is_current("docs/functions.md", &page);
}

#[test]
fn the_page_of_rules_is_current() {
    let mut page = "# Rules\n\nWhat [`check`](check.md) and the editor report. In an example, `-- path` starts a file and `◀` marks the line that is reported. Each is added to a plain chart `app`, and a chart `charts/lobby` with one instance in `values/default`. This page is generated from the table of rules.\n".to_string();
    for (area, checks) in analysis::rules::AREAS {
        page += &format!("\n## {area}\n");
        for rule in checks.iter().flat_map(|check| check.rules) {
            let mark = |line: &str| match line.contains("$0") {
                true => line.replace("$0", "") + "  ◀\n",
                false => format!("{line}\n"),
            };
            let example: String = rule.example.trim().lines().map(mark).collect();
            let (name, level, summary) = (rule.name, rule.severity.name(), rule.summary);
            page +=
                &format!("\n### `{name}`\n\nLevel: {level}. {summary}\n\n```text\n{example}```\n");
        }
    }
    assert_is_current("docs/rules.md", &page);
}

/// `UPDATE_DOCS=1 cargo test --test commands manual` rewrites the page.
fn assert_is_current(name: &str, page: &str) {
    let path = Path::new(ROOT).join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "{name} is stale");
}
