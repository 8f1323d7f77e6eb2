//! The outline of one file, and the search over all of them.

use std::path::Path;

use bstr::ByteSlice;
use chart::render::is_instance_template;
use chart::{File, Sources};
use values::{Span, ValuePath};

use crate::Snapshot;
use crate::layout::Layout;
use crate::outline::Outline;
use crate::usage::{self, Role, role};

const MAX_FOUND: usize = 300;

pub struct DocumentSymbol {
    pub name: String,
    pub kind: SymbolKind,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<DocumentSymbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Chart,
    Define,
    Variable,
    Key,
}

fn leaf(name: impl ToString, kind: SymbolKind, name_span: Span) -> DocumentSymbol {
    // An editor refuses a symbol whose name is blank.
    let name =
        Some(name.to_string()).filter(|name| !name.trim().is_empty()).unwrap_or("\"\"".into());
    DocumentSymbol { name, kind, span: name_span, name_span, children: Vec::new() }
}

pub fn document_symbols(snapshot: &Snapshot, path: &Path) -> Vec<DocumentSymbol> {
    let Ok(file) = snapshot.sources.read(path) else { return Vec::new() };
    match role(&snapshot.sources, path) {
        role if role.is_template() => of_template(&file),
        // Other YAML is another server's to describe.
        Role::Values if snapshot.uses(path).is_ok_and(|uses| uses.is_empty()) => Vec::new(),
        Role::Other => Vec::new(),
        _ => keys(&file, &Layout::of(file.text()), None, 0),
    }
}

fn of_template(file: &File) -> Vec<DocumentSymbol> {
    let defines = file.template().defines.iter().map(|define| DocumentSymbol {
        span: define.span,
        ..leaf(&define.name.text, SymbolKind::Define, define.name.span)
    });
    let mut symbols: Vec<DocumentSymbol> = defines.collect();
    for variable in
        Outline::of(file.template()).variables.iter().filter(|variable| variable.name != "$_")
    {
        let symbol = leaf(&variable.name, SymbolKind::Variable, variable.places[0]);
        match symbols.iter_mut().find(|define| {
            define.kind == SymbolKind::Define && define.span.touches(symbol.span.start as usize)
        }) {
            Some(define) => define.children.push(symbol),
            None => symbols.push(symbol),
        }
    }
    symbols.sort_by_key(|symbol| symbol.span);
    symbols
}

fn keys(file: &File, layout: &Layout, parent: Option<usize>, depth: usize) -> Vec<DocumentSymbol> {
    let describe = |(position, entry): (usize, &crate::layout::Entry)| DocumentSymbol {
        span: Span::new(file.id, entry.key.start..entry.end),
        children: keys(file, layout, Some(position), depth + 1),
        ..leaf(
            ValuePath(vec![entry.step.clone()]),
            SymbolKind::Key,
            Span::new(file.id, entry.key.clone()),
        )
    };
    layout.children(parent).filter(|_| depth < 64).map(describe).collect()
}

/// Charts, defines and the keys of layers whose names hold `query`, in any letter case.
pub fn workspace_symbols(snapshot: &Snapshot, query: &str) -> Vec<DocumentSymbol> {
    let sources = &snapshot.sources;
    let query = query.to_lowercase();
    let workspaces = snapshot
        .folders
        .first()
        .and_then(|folder| snapshot.workspaces(folder).ok())
        .unwrap_or_default();
    let charts = workspaces
        .iter()
        .flat_map(|workspace| workspace.charts.iter().map(move |chart| (workspace, chart)));
    let of_chart =
        |(workspace, folder): (&std::sync::Arc<chart::Workspace>, &std::path::PathBuf)| {
            sources.memo(&format!("symbols {folder:?}"), |sources| {
                std::sync::Arc::new(names_in(sources, workspace, folder))
            })
        };
    let mut seen = std::collections::HashSet::new();
    let mut found = Vec::new();
    for names in charts.take_while(|_| !snapshot.is_cancelled()).map(of_chart) {
        let fitting = names
            .iter()
            .filter(|(name, _, span)| name.to_lowercase().contains(&query) && seen.insert(*span));
        found.extend(fitting.map(|(name, kind, span)| leaf(name, *kind, *span)));
        if found.len() >= MAX_FOUND {
            break;
        }
    }
    found.truncate(MAX_FOUND);
    found
}

fn names_in(
    sources: &Sources,
    workspace: &chart::Workspace,
    folder: &Path,
) -> Vec<(String, SymbolKind, Span)> {
    let Ok(top) = usage::load(sources, folder) else { return Vec::new() };
    let mut names = Vec::new();
    let mut layers = Vec::new();
    for chart in top.with_subcharts().into_iter().filter(|chart| sources.is_folder(&chart.path)) {
        names.push((chart.metadata.name.clone(), SymbolKind::Chart, chart.metadata.span("name")));
        let templates = chart
            .templates
            .iter()
            .chain(chart.files.iter().filter(|file| is_instance_template(&file.name)));
        for file in templates
            .filter_map(|file| file.read(sources).ok())
            .filter(|file| file.bytes.contains_str("define"))
        {
            names.extend(file.template().defines.iter().map(|define| {
                (define.name.text.to_string(), SymbolKind::Define, define.name.span)
            }));
        }
        layers.push(chart.path.join("values.yaml"));
    }
    for environment in
        workspace.environments(sources, folder).iter().filter(|environment| !environment.is_ci)
    {
        layers.extend(environment.files.iter().cloned());
        for folder in
            environment.groups.iter().flat_map(|group| [group.clone(), group.join("modules")])
        {
            layers.extend(
                sources
                    .list(&folder)
                    .unwrap_or_default()
                    .iter()
                    .map(|entry| folder.join(&entry.name)),
            );
        }
    }
    for file in crate::show::distinct(layers)
        .iter()
        .filter(|path| role(sources, path) == Role::Values)
        .filter_map(|path| sources.read(path).ok())
    {
        let layout = Layout::of(file.text());
        let named = layout
            .0
            .iter()
            .enumerate()
            .filter(|(_, entry)| matches!(entry.step, values::Step::Key(_)));
        names.extend(named.map(|(position, entry)| {
            (
                layout.path(Some(position)).to_string(),
                SymbolKind::Key,
                Span::new(file.id, entry.key.clone()),
            )
        }));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::DocumentSymbol;
    use crate::testing::{GAME, Project};

    fn tree(symbols: &[DocumentSymbol]) -> String {
        let show = |symbol: &DocumentSymbol| {
            if symbol.children.is_empty() {
                symbol.name.clone()
            } else {
                format!("{}({})", symbol.name, tree(&symbol.children))
            }
        };
        symbols.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_outline_survives_half_typed_text() {
        let project = Project::new(GAME).edited("-- charts/lobby/a.tpl\n{{ $top := 1 }}{{ define \"a\" }}{{ $x := . }}{{ if\n-- values/dev/lobby.yaml\nlog:\n  level: [\nl:\n- a: 1\nhalf");
        assert_eq!(
            tree(&super::document_symbols(&project.snapshot, &project.path("charts/lobby/a.tpl"))),
            "$top a($x)"
        );
        assert_eq!(
            tree(&super::document_symbols(
                &project.snapshot,
                &project.path("values/dev/lobby.yaml")
            )),
            "log(level) l([0](a))"
        );
    }

    #[test]
    fn the_search_finds_defines_and_keys_of_every_layer_once() {
        let project = Project::new(GAME);
        let found = super::workspace_symbols(&project.snapshot, "LEVEL");
        assert_eq!(tree(&found), "kit.level log.level log.level log.level");
        let places = [
            "values/default/global.yaml:2",
            "values/dev/lobby.yaml:2",
            "charts/lobby/values.yaml:2",
        ];
        assert_eq!(project.places(found[1..].iter().map(|symbol| symbol.span)), places);
    }
}
