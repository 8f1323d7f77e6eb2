//! The language's own functions for putting text into HTML, JavaScript and URLs.

use values::{Result, Value};

use super::printing::needs_space;
use crate::evaluate::check_length;
use crate::function::{Function, function};
use crate::print::write_action;
use values::characters::{characters, is_printable};

pub const FUNCTIONS: &[Function] = &[
    function!("html" => html(values), "The values as text that is safe in HTML."),
    function!("js" => javascript(values), "The values as text that is safe in a JavaScript string."),
    function!("urlquery" => url_query(values), "The values as text that is safe in the query of a URL."),
];

fn html(values: &[Value]) -> Result<Vec<u8>> {
    escape(values, |out, character, bytes| {
        out.extend_from_slice(match character {
            '\0' => "\u{FFFD}".as_bytes(),
            '"' => b"&#34;",
            '\'' => b"&#39;",
            '&' => b"&amp;",
            '<' => b"&lt;",
            '>' => b"&gt;",
            _ => bytes,
        });
    })
}

fn javascript(values: &[Value]) -> Result<Vec<u8>> {
    escape(values, |out, character, bytes| match character {
        '\\' | '\'' | '"' => out.extend([b'\\', bytes[0]]),
        '\x7F' => out.extend_from_slice(bytes),
        _ if is_printable(character) && !"<>&=".contains(character) => out.extend_from_slice(bytes),
        _ => out.extend(format!("\\u{:04X}", u32::from(character)).bytes()),
    })
}

fn url_query(values: &[Value]) -> Result<Vec<u8>> {
    escape(values, |out, character, bytes| match character {
        ' ' => out.push(b'+'),
        'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '_' | '.' | '~' => out.extend_from_slice(bytes),
        _ => out.extend(bytes.iter().flat_map(|byte| format!("%{byte:02X}").into_bytes())),
    })
}

/// Prints each value as an action does, spaces them as `print` does, and escapes the result.
fn escape(values: &[Value], write: impl Fn(&mut Vec<u8>, char, &[u8])) -> Result<Vec<u8>> {
    let spelled = |value: &Value| if value.is_nil() { "<no value>".into() } else { value.clone() };
    let values: Vec<Value> = values.iter().map(spelled).collect();
    let mut text = Vec::new();
    for (position, value) in values.iter().enumerate() {
        if needs_space(&values, position) {
            text.push(b' ');
        }
        write_action(&mut text, value)?;
        check_length(text.len())?;
    }
    let mut out = Vec::with_capacity(text.len());
    for (character, bytes) in characters(&text) {
        write(&mut out, character, bytes);
        check_length(out.len())?;
    }
    Ok(out)
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn each_language_has_its_escapes() {
        check(
            r#"{{ html "<a b='&'>" }} {{ urlquery "a b/é~" }}"#,
            "&lt;a b=&#39;&amp;&#39;&gt; a+b%2F%C3%A9~",
        );
        check(r#"{{ js "a=\"é\"\n\u2028" }}"#, r#"a\u003D\"é\"\u000A\u2028"#);
        check("{{ html 1 2 nil 3 }}", "1 2&lt;no value&gt;3");
    }
}
