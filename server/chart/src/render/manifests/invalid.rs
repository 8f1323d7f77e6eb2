//! Moves a fault in a rendered manifest to the template or values line that caused it.

use bstr::ByteSlice;
use template::source_map::SourceMap;
use values::formats::yaml;
use values::{Dialect, FileId, Problem, ProblemKind, Span};

use crate::Sources;
use crate::render::Output;

pub fn in_manifest(
    sources: &Sources,
    mut problem: Problem,
    output: &Output,
    document_start: usize,
) -> Problem {
    problem.message =
        format!("{} does not render to a valid manifest: {}", output.path, problem.message);
    at_cause(
        &output.source_map(sources),
        problem.of_kind(ProblemKind::InvalidManifest),
        output,
        document_start,
    )
}

/// What keeps an instance's file from being the YAML or JSON that its name promises.
pub fn in_instance_file<'m>(
    output: &Output,
    map: impl FnOnce() -> &'m SourceMap,
) -> Option<Problem> {
    let text = &output.text;
    let (format, mut problem, start) = match output.path.rsplit_once('.')?.1 {
        "yaml" | "yml" => super::split(text, Dialect::HELM_4, super::MAX_DOCUMENTS)
            .into_iter()
            .find_map(|range| {
                Some(("YAML", yaml::check_manifest(&text[range.clone()]).err()?, range.start))
            })?,
        "json" if !text.trim().is_empty() => {
            let error = serde_json::from_slice::<serde_json::Value>(text).err()?;
            let above = text.lines_with_terminator().take(error.line().saturating_sub(1));
            let offset = above.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
            let place = format!(" at line {} column {}", error.line(), error.column());
            let message = error.to_string().replace(&place, "");
            ("JSON", Problem::at(Span::new(FileId::NONE, offset..offset), message), 0)
        }
        _ => return None,
    };
    problem.message = format!("an instance's file is not valid {format}: {}", problem.message);
    Some(at_cause(map(), problem, output, start))
}

/// The spans of `problem` count from `document_start` in the output. Without a trace it can only
/// name the template.
fn at_cause(
    map: &SourceMap,
    mut problem: Problem,
    output: &Output,
    document_start: usize,
) -> Problem {
    let text = &output.text;
    // A fault that shows only at the end of the text belongs to its last line.
    let offset_of = |span: Span| {
        (document_start + span.start as usize).min(text.trim_end().len().saturating_sub(1))
    };
    let offset = offset_of(problem.span.unwrap_or(Span::NONE));
    let line_start = |offset: usize| text[..offset].rfind_byte(b'\n').map_or(0, |end| end + 1);
    let start = line_start(offset);
    let line = start..text[offset..].find_byte(b'\n').map_or(text.len(), |length| offset + length);

    let number = text[..start].find_iter("\n").count() + 1;
    let is_secret =
        super::secret_data(text).iter().any(|data| data.start <= line.end && line.start < data.end);
    problem.notes.push(match is_secret {
        true => format!("line {number} of the output holds a Secret's data"),
        false => format!("line {number} of the output is: {}", text[line.clone()].as_bstr()),
    });
    let related = std::mem::take(&mut problem.related);
    problem.span = Some(Span::start_of(output.template));
    let Some(blame) = map.blame(text, line.clone()) else { return problem };

    let is_first_word = text[start..offset].trim().is_empty();
    let at_fault = map.source_at(offset).filter(|_| !is_first_word);
    let writer = at_fault.map_or(blame.writer, |segment| segment.writer_of(offset..offset + 1));
    let calls = at_fault.map_or(blame.via, |segment| &segment.trail.calls);
    let mut values = map
        .source_at(offset)
        .into_iter()
        .flat_map(|segment| map.values(segment))
        .filter(|source| !source.is_name_only);
    match values
        .next()
        .and_then(|source| Some((source, source.origin?)))
        .filter(|_| values.next().is_none())
    {
        // A value that breaks a line from within lacks quotes; at a line's start it is the indentation that is wrong.
        Some((source, origin)) if !is_first_word => {
            problem.span = Some(origin.value_span());
            problem.related.push((writer, format!("`{}` is written here as it is", source.key)));
            problem.help = Some("change the value, or pass it through `quote`".into());
        }
        value => {
            problem.span =
                Some(writer).filter(|writer| writer.file != FileId::NONE).or(problem.span);
            problem.related.extend(value.map(|(source, origin)| {
                (origin.key, format!("with the value of `{}`", source.key))
            }));
        }
    }
    problem.related.extend(calls.iter().map(|call| (*call, "included here".into())));
    let place = |(span, message): (Span, String)| Some((writer_at(map, offset_of(span))?, message));
    problem.related.extend(related.into_iter().filter_map(place));

    // Indentation is wrong only against its neighbour, which may be the one at fault.
    let above = text[..start].trim_end().len();
    if let Some(neighbour) = map
        .blame(text, line_start(above)..above)
        .filter(|neighbour| above > 0 && is_first_word && neighbour.via != blame.via)
    {
        problem.related.push((neighbour.writer, "the line above comes from here".into()));
        problem.related.extend(
            neighbour
                .via
                .iter()
                .filter(|call| !blame.via.contains(call))
                .map(|call| (*call, "included here".into())),
        );
    }
    problem
}

fn writer_at(map: &SourceMap, offset: usize) -> Option<Span> {
    Some(map.source_at(offset)?.writer_of(offset..offset + 1))
}
