//! Fills a chart's defaults, and then its subcharts', in under the user's values.

use values::merge::{Nulls, Outcome, Rule, Verdict};
use values::{Dialect, Node, Origin, Problem, Result, Text};

use super::{Tree, globals};

/// The values that the templates of `tree` see when the user gives `values`.
pub fn fill(mut values: Node, tree: &Tree, nulls: Nulls, dialect: &Dialect) -> Result<Node> {
    fill_chart(&mut values, tree, nulls, dialect)?;
    globals::spread_shared(&mut values, tree);
    Ok(values)
}

fn fill_chart(values: &mut Node, tree: &Tree, nulls: Nulls, dialect: &Dialect) -> Result<()> {
    let passes_nulls_on = |key: &Text| {
        dialect.nulls_reach_subcharts && tree.subcharts.iter().any(|subchart| *key == subchart.name)
    };
    let mut defaults = tree.defaults.clone();
    if nulls == Nulls::Delete && dialect.drops_null_defaults {
        // Two kinds of top-level default escape: those under a null, and a subchart's that the user adds to.
        drop_nulls(&mut defaults, &|key| {
            values.get(key).is_some_and(|given| given.is_null() || passes_nulls_on(key))
        });
    }
    values.merge_with(&defaults, |key, given, default| {
        if given.is_null() && nulls == Nulls::Delete {
            return Verdict::Delete;
        }
        given.settle_over(
            default,
            if passes_nulls_on(key) { Nulls::Keep } else { nulls },
            Rule::Precedence,
        );
        Verdict::Keep
    });

    for subchart in &tree.subcharts {
        let name = Text::new(&subchart.name);
        let table = values.as_table_mut().expect("values are a map");
        let mut section = table.remove(&name).unwrap_or(Node::empty_map(Origin::NONE));
        if !section.is_map() {
            let message = format!(
                "`{name}` holds the values of a subchart, so it must be a map, but is {}",
                section.described()
            );
            let help = "to switch the subchart off, set the value that its `condition` in Chart.yaml names";
            return Err(Problem::at(section.origin.key, message).help(help));
        }
        globals::hand_down(values, &mut section);
        fill_chart(&mut section, subchart, nulls, dialect)?;
        globals::copy_shared(&section, values);
        values.as_table_mut().expect("values are a map").insert(name, section);
    }
    Ok(())
}

fn drop_nulls(map: &mut Node, spared: &dyn Fn(&Text) -> bool) {
    let affected = map.entries().iter().filter(|(key, node)| holds_null(node) && !spared(key));
    for key in affected.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
        match map.get_mut(&key) {
            Some(inner) if inner.is_map() => drop_nulls(inner, &|_| false),
            _ => {
                let null = map
                    .as_table_mut()
                    .and_then(|table| table.remove(&key))
                    .expect("the key was found");
                map.lose(key, null, Outcome::Inactive, Rule::NullDefault);
            }
        }
    }
}

fn holds_null(node: &Node) -> bool {
    node.is_null() || node.entries().iter().any(|(_, inner)| holds_null(inner))
}
