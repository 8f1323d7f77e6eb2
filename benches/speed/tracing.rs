//! Times the render alone, with and without a trace, on files that are already parsed.

use std::path::Path;
use std::sync::Arc;

use analysis::{Settings, Snapshot};
use chart::Sources;
use chart::render::Observer;
use chart::sources::{Change, NoDisk};

use crate::inputs::Input;
use crate::{Options, Timing, contents, timed};

pub fn time(options: &Options, input: &Input) {
    let root: &Path = &input.repository.root;
    let files = contents(root).into_iter().map(|(path, bytes)| Change::Edited(path, bytes.into()));
    let snapshot = Snapshot::new(
        Sources::new(Arc::new(NoDisk), root.into()).updated(files),
        vec![root.into()],
        Settings::default(),
    );
    let sources = &snapshot.sources;
    let target = analysis::choices(&snapshot, &sources.absolute(&input.chart).join("values.yaml"))
        .current
        .unwrap();
    let (resolved, settings) = (snapshot.resolve(&target).unwrap(), snapshot.options(&target));
    // With real chance nothing is taken over from the render before.
    let settings = chart::Options { chance: template::Chance::Real, ..settings };
    let measure = |traced: bool| {
        Timing::of(options.runs * 5, || {
            let observer =
                &mut Observer { trace: traced.then(|| sources.trace(None)), cancelled: None };
            timed(|| {
                assert!(chart::render(sources, &resolved, &settings, observer).errors.is_empty())
            })
        })
    };
    measure(false).report(input, "render, in process", Some(("traced", measure(true))));
}
