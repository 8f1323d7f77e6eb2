//! Markdown in which users' text stays text: it can start no link, image, tag or table cell.

use chart::Sources;

use crate::explain::{Phrase, Sentence};
use crate::{is_control, show};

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
            '.' => before.last_chunk().is_some_and(|it: &[char; 3]| {
                it.iter().all(|letter| letter.eq_ignore_ascii_case(&'w'))
            }),
            _ => "\\`*[]<>|~&#@$".contains(character),
        };
        escaped.extend(is_special.then_some('\\'));
        escaped.push(if is_control(character) { ' ' } else { character });
    }
    escaped
}

/// For GitHub, which links an address, a mention or an issue's number even if it is escaped.
pub fn name(name: &str) -> String {
    if name.contains(['@', '#']) { code(name) } else { text(name) }
}

pub fn code(code: &str) -> String {
    let code: String =
        code.chars().map(|character| if is_control(character) { ' ' } else { character }).collect();
    let fence = fence_for(&code, 1);
    let padding = if fence.len() > 1 || code.is_empty() { " " } else { "" };
    format!("{fence}{padding}{code}{padding}{fence}")
}

/// In a table a pipe ends the cell even inside code.
pub fn code_cell(text: &str) -> String {
    // Renderers disagree on whether a backslash before the pipe's own undoes it.
    if text.contains("\\|") { self::text(text) } else { code(text).replace('|', "\\|") }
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
    // Text is escaped in whole runs, since the halves of an address look harmless.
    let (mut written, mut run) = (String::new(), String::new());
    for (position, part) in words.split('`').enumerate() {
        if position % 2 == 1 && is_balanced && !part.is_empty() {
            written += &(text(&std::mem::take(&mut run)) + &code(part));
        } else {
            run += part;
        }
    }
    written + &text(&run)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_an_address_makes_a_link() {
        assert_eq!(text("WWW.example.com"), r"WWW\.example.com");
        assert_eq!(prose("http:`//example.com"), r"http\://example.com");
        assert_eq!(prose("www``.example.com `a`"), r"www\.example.com `a`");
        assert_eq!([name("@team #1"), name("a_b")], ["`@team #1`", "a_b"]);
    }

    #[test]
    fn a_backslash_does_not_end_a_cell() {
        assert_eq!(code_cell(r"a\|![x](y)"), r"a\\\|!\[x\](y)");
    }
}
