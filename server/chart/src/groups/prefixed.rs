//! `--set` as atdtool's `template` takes it: each key starts with `global` or a chart's name.

use values::merge::Rule;
use values::{Content, Int, IntType, Node, Origin, Problem, Result};

use super::address::Id;
use super::{Deploy, read_set};
use crate::{Overrides, Sources};

#[derive(Clone, Debug)]
pub struct PrefixedSet(Node);

impl PrefixedSet {
    /// Reads the flags, and lets `global.world_id` and `global.zone_id` replace the ids of `deploy`.
    pub fn apply(sources: &Sources, flags: &Overrides, deploy: &mut Deploy) -> Result<PrefixedSet> {
        let mut given = read_set(sources, flags)?;
        let is_older = deploy.bits.is_some();
        for (key, id) in [("world_id", &mut deploy.world), ("zone_id", &mut deploy.zone)] {
            let Some(node) = given.get_mut("global").and_then(|global| global.get_mut(key)) else {
                continue;
            };
            let number = match &node.content {
                Content::Int(int) => Some(int.wide()),
                Content::Str(text) if !is_older => {
                    let text = text.lossy();
                    let digits = text.trim().trim_matches('"').trim_matches('\'');
                    digits.parse::<u64>().ok().filter(|_| !digits.starts_with('+')).map(i128::from)
                }
                _ => None,
            };
            let number = number.ok_or_else(|| {
                Problem::at(
                    node.origin.value_span(),
                    format!("`global.{key}` must be a whole number"),
                )
            })?;
            if !is_older {
                node.content = Content::Int(Int::new(number, IntType::Uint64));
            }
            *id = Id { number, origin: node.origin };
        }
        Ok(PrefixedSet(given))
    }

    /// What one chart gets. A key under `global` replaces the chart's key of that name whole.
    pub(crate) fn for_chart(&self, chart_name: &str) -> Result<Node> {
        let mut values = Node::empty_map(Origin::NONE);
        for (key, node) in [chart_name, "global"]
            .into_iter()
            .filter_map(|prefix| self.0.get(prefix))
            .flat_map(Node::entries)
        {
            if node.is_null() {
                let problem = Problem::at(
                    node.origin.key,
                    format!("`template` cannot set the top-level key `{key}` to null"),
                );
                return Err(problem.help("put the null in a service file"));
            }
            values.put(key.clone(), node.clone(), Rule::Precedence);
        }
        Ok(values)
    }
}
