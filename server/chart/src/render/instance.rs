//! Renders the files of one process, as atdtool's `template` does.

use bstr::ByteSlice;
use values::{Result, Value};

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
    let cluster = Cluster { release: Value::NIL, capabilities: Value::NIL };
    let contexts = Contexts::new(sources, resolved, &cluster, observer.trace.is_some());
    super::run(sources, resolved, &contexts, options, observer, rendered)?;
    for problem in &mut rendered.errors {
        if problem.message.ends_with("Release` is not set")
            || problem.message.ends_with("Capabilities` is not set")
        {
            problem.replacement = None;
            problem.help =
                Some("an instance has no release and no cluster; read a value instead".into());
        }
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
