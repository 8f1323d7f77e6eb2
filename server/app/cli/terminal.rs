//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};

use analysis::is_control;
use serde::Serialize;
use values::Problem;

use super::Outcome;

/// A reader that has gone, such as `head`, has all that it wanted.
pub fn print(bytes: impl AsRef<[u8]>) -> Outcome {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

pub fn print_json(document: &impl Serialize) -> Outcome {
    let json = serde_json::to_string_pretty(document).expect("reports have only text for keys");
    print(past_ascii_replaced(json, |character| format!("\\u{:04x}", u32::from(character))) + "\n")
}

/// If standard error is gone there is nowhere left to say so.
pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Strong,
    Good,
    Faint,
    Added,
    Removed,
}

/// Users' text as it is safe to show, in `style` if standard output is a terminal.
pub fn styled(text: &str, style: Style) -> String {
    static COLOUR: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| has_colour(&io::stdout()));
    let text = harmless(text);
    match style {
        Style::Strong if *COLOUR => format!("\x1b[1m{text}\x1b[0m"),
        Style::Good if *COLOUR => format!("\x1b[1;32m{text}\x1b[0m"),
        Style::Faint if *COLOUR => format!("\x1b[2m{text}\x1b[0m"),
        Style::Added if *COLOUR => format!("\x1b[32m{text}\x1b[0m"),
        Style::Removed if *COLOUR => format!("\x1b[31m{text}\x1b[0m"),
        _ => text,
    }
}

/// For the output of a library that knows only the control characters below the space.
pub fn past_ascii_replaced(text: String, spell: impl Fn(char) -> String) -> String {
    let is_missed = |character| character > '~' && is_control(character);
    let found = std::collections::BTreeSet::from_iter(text.chars().filter(|it| is_missed(*it)));
    found.into_iter().fold(text, |text, character| text.replace(character, &spell(character)))
}

/// With its control characters spelled out.
pub fn harmless(text: &str) -> String {
    let escape = |character: char| match is_control(character) {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    text.chars().map(escape).collect()
}

/// Rows with aligned columns, each indented and on a line of its own.
pub fn table<const N: usize>(rows: &[(Style, [String; N])]) -> String {
    let width = |column: usize| {
        rows.iter().map(|(_, cells)| cells[column].chars().count()).max().unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |(style, cells): &(Style, [String; N])| {
        let padded: String =
            cells.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        styled(padded.trim_end(), *style) + "\n"
    };
    rows.iter().map(line).collect()
}

/// A value as JSON, with numbers exactly as Go would write them.
pub fn json_value(node: Option<&values::Node>) -> Box<serde_json::value::RawValue> {
    use values::formats::json;
    let mut draft = values::Draft::default();
    let value = node.map_or(values::Value::NIL, |node| values::Value::thaw(node, None));
    json::write(&value, &mut draft, json::Style::Raw).expect("layers hold only what JSON can");
    serde_json::value::RawValue::from_string(String::from_utf8_lossy(&draft.bytes).into())
        .expect("that was JSON")
}
