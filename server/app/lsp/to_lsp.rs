//! Builds what the client gets.

use analysis::rules::Severity;
use std::path::{Path, PathBuf};

use chart::File;
use chart::sources::Storage;
use tower_lsp_server::gen_lsp_types::{self as lsp, Location, Position, Range, Uri};
use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use values::Span;

use super::state::View;
use super::windows_uri;

/// Tells our diagnostics from those of other servers.
const SOURCE: &str = "helm-layers";

/// For a sound request that cannot be met. An internal error would mean a bug.
pub fn refusal(message: String) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error { code: ErrorCode::from(REQUEST_FAILED), message: message.into(), data: None }
}

pub fn uri(path: &Path) -> Option<Uri> {
    let path: PathBuf = path.components().collect();
    let uri = match cfg!(windows) {
        true => windows_uri::of_path(path.to_str()?),
        false => path
            .is_absolute()
            .then(|| format!("file://{}", escaped(path.as_os_str().as_encoded_bytes()))),
    };
    uri.map(Uri)
}

/// As RFC 3986 wants a path. The `url` crate follows browsers and leaves `[`, `]` and `|`, which
/// clients with a strict parser refuse.
pub fn escaped(path: &[u8]) -> String {
    let spell =
        |byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~!$&'()*+,;=:@".contains(byte) {
            true => char::from(*byte).to_string(),
            false => percent_encoding::percent_encode_byte(*byte).into(),
        };
    path.iter().map(spell).collect()
}

/// An open file keeps the URI that the client gave it. A packed one is unpacked to a read-only copy.
pub fn file_uri(view: &View, file: &File) -> Option<Uri> {
    match file.storage {
        Storage::Argument => None,
        Storage::Packed => uri(&view.mirror.unpack(file).ok()?),
        Storage::Disk => {
            let is_this_file =
                |path: &Path| view.snapshot.sources.read(path).is_ok_and(|open| open.id == file.id);
            let open = view.documents.iter().find(|(path, _)| is_this_file(path));
            open.map(|(_, document)| document.uri.clone()).or_else(|| uri(&file.path))
        }
    }
}

pub fn range(view: &View, span: Span) -> Option<Range> {
    let file = view.snapshot.sources.file(span.file)?;
    let Range { start, end } = view.range_in(&file, span.start as usize..span.end as usize);
    let [start, end] = [start, end].map(|Position { line, character }| {
        Position::new(line, character + view.mark_width(&file.path, line))
    });
    Some(Range::new(start, end))
}

pub fn location(view: &View, span: Span) -> Option<Location> {
    Some(Location::new(
        file_uri(view, &*view.snapshot.sources.file(span.file)?)?,
        range(view, span)?,
    ))
}

/// The Markdown is written to read well as it stands, too. `formats` points at what the client takes.
pub fn markup(view: &View, formats: &str, value: String) -> lsp::MarkupContent {
    let is_plain = view.client.has(formats) && !view.client.lists(formats, "markdown");
    lsp::MarkupContent {
        kind: if is_plain { lsp::MarkupKind::PlainText } else { lsp::MarkupKind::Markdown },
        value,
    }
}

pub fn hover(view: &View, hover: analysis::Hover) -> lsp::Hover {
    let contents = lsp::Contents::MarkupContent(markup(
        view,
        "/textDocument/hover/contentFormat",
        hover.markdown,
    ));
    lsp::Hover { contents, range: hover.span.and_then(|span| range(view, span)) }
}

pub fn diagnostic(view: &View, found: analysis::Diagnostic) -> Option<(Uri, lsp::Diagnostic)> {
    let Location { uri, range } = location(view, found.span)?;
    let related = |(span, message)| {
        Some(lsp::DiagnosticRelatedInformation { location: location(view, span)?, message })
    };
    let problem = &found.problem;
    let cause = problem
        .span
        .filter(|cause| *cause != found.span)
        .map(|cause| format!("in {}", analysis::show::place(&view.snapshot.sources, cause)));
    let takes_related = view.client.has("/textDocument/publishDiagnostics/relatedInformation");
    let (linked, spelled) = match takes_related {
        true => (&problem.related[..], &[][..]),
        false => (&[][..], &problem.related[..]),
    };
    let spell = |(span, message): &(Span, String)| {
        format!("{}: {message}", analysis::show::place(&view.snapshot.sources, *span))
    };
    let lines: Vec<String> = [found.headline()]
        .into_iter()
        .chain(cause)
        .chain(spelled.iter().map(spell))
        .chain(problem.notes.clone())
        .chain(problem.help.clone())
        .collect();
    let related: Vec<_> = linked.iter().cloned().filter_map(related).collect();
    let diagnostic = lsp::Diagnostic {
        range,
        severity: Some(match found.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Info => lsp::DiagnosticSeverity::Information,
            Severity::Hint => lsp::DiagnosticSeverity::Hint,
        }),
        source: Some(SOURCE.into()),
        message: lsp::Message::String(lines.join("\n")),
        related_information: Some(related).filter(|related| !related.is_empty()),
        code: Some(lsp::Code::String(found.rule.name.into())),
        code_description: None,
        tags: None,
        data: None,
    };
    Some((uri, diagnostic))
}
