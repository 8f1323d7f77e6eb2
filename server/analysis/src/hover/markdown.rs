//! Markdown in which users' text stays text: it can start no link, image, tag or table cell.

use chart::Sources;

use crate::explain::{Phrase, Sentence};
use crate::show;

pub fn text(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut escaped = String::new();
    for (position, &character) in characters.iter().enumerate() {
        let before = &characters[..position];
        let is_special = match character {
            // Between letters an underscore marks nothing, and file names are full of them.
            '_' => {
                !(before.last().is_some_and(|last| last.is_alphanumeric())
                    && characters.get(position + 1).is_some_and(|next| next.is_alphanumeric()))
            }
            ':' => characters.get(position + 1) == Some(&'/'),
            '.' => before.ends_with(&['w'; 3]),
            _ => "\\`*[]<>|~&#@$".contains(character),
        };
        escaped.extend(is_special.then_some('\\'));
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

pub fn code(code: &str) -> String {
    let code: String = code
        .chars()
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect();
    let fence = fence_for(&code, 1);
    let padding = if fence.len() > 1 || code.is_empty() { " " } else { "" };
    format!("{fence}{padding}{code}{padding}{fence}")
}

/// In a table a pipe ends the cell even inside code.
pub fn code_cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

pub fn code_block(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// The first lines of a text that may be long.
pub fn excerpt(language: &str, text: &str) -> String {
    const MAX_LINES: usize = 15;
    const MAX_LINE_LENGTH: usize = 200;
    let mut lines: Vec<String> = text
        .trim_matches('\n')
        .lines()
        .take(MAX_LINES + 1)
        .map(|line| line.chars().take(MAX_LINE_LENGTH).collect())
        .collect();
    lines.iter_mut().skip(MAX_LINES).for_each(|line| *line = "# …".into());
    code_block(language, &lines.join("\n"))
}

/// A comment or a description, in which only `code` keeps its meaning.
pub fn prose(words: &str) -> String {
    let is_balanced = words.matches('`').count().is_multiple_of(2);
    let spell = |(position, part): (usize, &str)| {
        if position % 2 == 1 && is_balanced && !part.is_empty() { code(part) } else { text(part) }
    };
    words.split('`').enumerate().map(spell).collect()
}

fn fence_for(text: &str, shortest: usize) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_run + 1))
}

pub fn sentence(sources: &Sources, sentence: &Sentence) -> String {
    let spell = |phrase: &Phrase| match phrase {
        Phrase::Text(words) => text(words),
        Phrase::Code(words) => code(words),
        Phrase::Place(span) => text(&show::short_place(sources, *span)),
    };
    sentence.0.iter().map(spell).collect()
}

/// The cells are Markdown already. Rows past `most` are only counted.
pub fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    most: usize,
) -> String {
    let line = |cells: [String; N]| {
        cells.iter().fold("|".to_string(), |line, cell| {
            if cell.is_empty() { line + " |" } else { format!("{line} {cell} |") }
        })
    };
    let mut rows = rows.into_iter();
    let mut lines = vec![line(head.map(String::from)), format!("|{}", "---|".repeat(N))];
    lines.extend(rows.by_ref().take(most).map(line));
    match rows.count() {
        0 => lines.join("\n"),
        more => format!("{}\n\nand {more} more", lines.join("\n")),
    }
}
