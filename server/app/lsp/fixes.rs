//! The quick fixes of the diagnostics that were published.
//!
//! They stay here, since a client may hand back a diagnostic that is out of date, or only a part of one.

use std::path::{Path, PathBuf};

use analysis::rules::Fix;
use chart::Sources;
use tower_lsp_server::gen_lsp_types::{CodeActionParams, Diagnostic, Position};
use values::Text;

use super::state::View;

pub struct Offer {
    pub diagnostic: Diagnostic,
    pub fix: Fix,
    /// The files that the edits count in, as they were. `None` stands for a missing one.
    basis: Vec<(PathBuf, Option<Text>)>,
}

impl Offer {
    pub fn new(sources: &Sources, diagnostic: Diagnostic, fix: Fix) -> Offer {
        let paths = analysis::show::distinct(fix.edits.iter().map(|edit| edit.path.clone()));
        let basis = paths.into_iter().map(|path| (path.clone(), text(sources, &path))).collect();
        Offer { diagnostic, fix, basis }
    }

    fn still_fits(&self, sources: &Sources) -> bool {
        self.basis.iter().all(|(path, before)| text(sources, path).as_deref() == before.as_deref())
    }

    /// Some clients ask at the cursor, and list the diagnostics of its whole line.
    fn is_asked_for(&self, params: &CodeActionParams) -> bool {
        let order = |position: Position| (position.line, position.character);
        let (own, asked) = (&self.diagnostic, params.range);
        let is_own =
            |listed: &Diagnostic| listed.range == own.range && listed.message == own.message;
        order(own.range.start) <= order(asked.end) && order(asked.start) <= order(own.range.end)
            || params.context.diagnostics.iter().any(is_own)
    }
}

fn text(sources: &Sources, path: &Path) -> Option<Text> {
    Some(sources.read(path).ok()?.text().clone())
}

pub fn offered<'v>(view: &'v View, params: &CodeActionParams) -> Vec<&'v Offer> {
    let report = view.published.get(&params.text_document.uri.0);
    let all = report.into_iter().flat_map(|report| &report.offers).map(|offer| &**offer);
    all.filter(|offer| offer.is_asked_for(params) && offer.still_fits(&view.snapshot.sources))
        .collect()
}
