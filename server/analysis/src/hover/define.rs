//! The hover of a template's name, with what it renders to here, and of a path given to `.Files`.

use bstr::ByteSlice;
use chart::Sources;
use template::syntax::Name;
use values::Span;

use super::markdown;
use crate::definition::chart_file;
use crate::flow::Program;
use crate::show;
use crate::symbol::Setting;

const MAX_RESULTS: usize = 3;

pub fn of_name(sources: &Sources, name: &Name, setting: &Setting) -> Vec<String> {
    let heading = format!(
        "**{}** · {}",
        markdown::code(&name.text.lossy()),
        markdown::text(&setting.resolved.target.name())
    );
    let place = |span: &Span| markdown::text(&show::short_place(sources, *span));
    let definitions = Program::new(sources, &setting.resolved, None).definitions(&name.text);
    let Some((winner, losers)) = definitions.split_first() else {
        return vec![heading, "No chart of this target defines it.".into()];
    };

    let mut blocks = vec![heading];
    let results =
        setting.sightings.seen.iter().filter(|seen| seen.is_result && seen.covers(name.span));
    let results = show::group_by(results, |seen| &seen.shown);
    for same in results.iter().take(MAX_RESULTS) {
        let callers = show::distinct(same.iter().filter_map(|seen| seen.caller));
        blocks.extend(
            (results.len() > 1 && !callers.is_empty())
                .then(|| format!("From {}:", show::list(callers.iter().map(place), 2))),
        );
        blocks.push(match same[0].shown.as_deref().unwrap_or_default() {
            text if text.trim().is_empty() => "It renders nothing.".into(),
            text => markdown::excerpt("yaml", text),
        });
    }
    blocks.extend(results.is_empty().then(|| "It does not run here.".into()));
    blocks.extend(
        (results.len() > MAX_RESULTS)
            .then(|| format!("and {} more results", results.len() - MAX_RESULTS)),
    );
    blocks.extend(comment_above(sources, *winner).map(|comment| markdown::prose(&comment)));
    let others = (!losers.is_empty())
        .then(|| format!(", which replaces {}", show::list(losers.iter().map(place), 3)));
    blocks.push(format!("Defined at {}{}.", place(winner), others.unwrap_or_default()));
    blocks
}

fn comment_above(sources: &Sources, name: Span) -> Option<String> {
    let file = sources.file(name.file)?;
    let template = file.template();
    let start = template.defines.iter().find(|define| define.name.span == name)?.span.start;
    let comment = template.comments.iter().rfind(|comment| comment.end <= start)?;
    template.source[comment.end as usize..start as usize].trim().is_empty().then_some(())?;
    Some(
        template
            .text(*comment)
            .split_once_str("/*")?
            .1
            .rsplit_once_str("*/")?
            .0
            .trim()
            .to_str_lossy()
            .into(),
    )
}

pub fn of_file(sources: &Sources, name: &Name, setting: &Setting) -> Vec<String> {
    let heading = format!("**{}**", markdown::code(&name.text.lossy()));
    match chart_file(sources, setting, name.span, &name.text)
        .and_then(|span| sources.file(span.file))
    {
        Some(file) => vec![heading, markdown::excerpt("", &file.text().lossy())],
        None => vec![format!(
            "{heading} reads as empty: the chart has no such file, or `.helmignore` hides it."
        )],
    }
}
