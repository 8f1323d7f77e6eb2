//! Finds the causes of some outputs after a render without a trace, by running no more than they need.

use rustc_hash::FxHashSet;
use template::{Evaluator, Runtime};
use values::Cause;

use super::context::{Cluster, Contexts};
use super::{Rendered, release};
use crate::{Options, Resolved, Sources};

/// The causes of `outputs`, and of the others that had to run with them, by their positions.
/// `units` is what is left of the allowance for all traces of this render.
pub fn retrace(
    sources: &Sources,
    resolved: &Resolved,
    options: &Options,
    rendered: &Rendered,
    outputs: &[usize],
    units: &mut u64,
) -> Vec<(usize, Option<Cause>)> {
    let cluster = match resolved.target.instance() {
        Some(_) => Ok(Cluster::NONE),
        None => release::cluster(resolved, options),
    };
    let (Some(runs), Ok(cluster)) = (&rendered.runs, cluster) else {
        return outputs.iter().map(|output| (*output, everything(resolved))).collect();
    };
    let wanted = FxHashSet::from_iter(outputs.iter().map(|output| rendered.outputs[*output].run));
    let contexts = Contexts::new(sources, resolved, &cluster, true);
    let mut evaluator =
        Evaluator::new(&runs.library, Runtime::new(resolved.dialect, options.chance));
    evaluator.trace = Some(sources.trace(None));
    evaluator.units = *units;

    let needs_others = wanted.iter().any(|run| runs.runs[*run].alone.is_none());
    let mut causes = Vec::new();
    for (position, run) in runs.runs.iter().enumerate() {
        // A context keeps the name of its last template, so none of these calls is left out.
        let context = contexts.for_template(&run.name, run.chart);
        if !(wanted.contains(&position) || needs_others && run.alone.is_none()) {
            continue;
        }
        let (draft, outcome) = evaluator.render(run.name.as_bytes(), context);
        let cause = if outcome.is_ok() { draft.finish().1 } else { everything(resolved) };
        let output = rendered.outputs.iter().position(|output| output.run == position);
        causes.extend(output.map(|output| (output, contexts.with_switches(cause, run.chart))));
    }
    *units = evaluator.units;
    causes
}

/// A trace costs more than its render, and may pass the limit alone. Any value could then be in the
/// output, which matters most if it is a secret.
fn everything(resolved: &Resolved) -> Option<Cause> {
    let root = Cause::root(&resolved.values);
    Cause::derived(resolved.values.children().map(|(step, node)| root.child(step, Some(node))))
}
