//! Renders the files of one process, as atdtool's `template` does.

use bstr::ByteSlice;
use values::{Problem, Result, Value};

use super::context::{Cluster, Contexts};
use super::{Observer, Rendered};
use crate::groups::Instance;
use crate::{Options, Resolved, Sources};

/// Whether a file outside `templates/` is a template for instances. Only `.tpl` files are written.
pub fn is_instance_template(name: &str) -> bool {
    name.ends_with(".tpl") || name.ends_with(".template")
}

pub fn render(
    sources: &Sources,
    resolved: &Resolved,
    instance: &Instance,
    options: &Options,
    observer: &mut Observer,
    rendered: &mut Rendered,
) -> Result<()> {
    let contexts = Contexts::new(sources, resolved, &Cluster::NONE, observer.trace.is_some());
    super::run(sources, resolved, &contexts, options, observer, rendered, &|_| {})?;
    for problem in rendered.errors.iter_mut().filter(|problem| reads_the_cluster(problem)) {
        problem.replacement = None;
        problem.help =
            Some("an instance has no release and no cluster; read a value instead".into());
    }

    let suffix = match resolved.values.get("bus_addr") {
        Some(address) => {
            format!("_{}", template::print::to_text(&Value::thaw(address, None))?.to_str_lossy())
        }
        None => String::new(),
    };
    rendered.outputs.retain_mut(|output| {
        let below_chart = output
            .path
            .strip_suffix(".tpl")
            .and_then(|name| name.strip_prefix(&resolved.tree.prefix));
        let Some((folder, name)) = below_chart.and_then(|path| path.rsplit_once('/')) else {
            return false;
        };
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        output.path = format!("{}{folder}/{stem}{suffix}{extension}", instance.entry.chart_name);
        true
    });
    Ok(())
}

/// A value may have the name of one of these objects too.
fn reads_the_cluster(problem: &Problem) -> bool {
    let fields = &problem.absent_fields;
    fields.last().is_some_and(|last| last == "Release" || last == "Capabilities")
        && !fields.iter().any(|field| field == "Values")
}
