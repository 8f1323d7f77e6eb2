//! Kustomize joins `valuesInline` and the values file as it patches a resource, which is not how
//! Helm merges. This changes both so that Helm's merge of them gives what Kustomize's does.

use values::{Content, Node, Problem, ProblemKind, Result, Route, Text};

use crate::File;

const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winner {
    Inline,
    File,
}

/// The file's values, then the inline ones.
pub fn prepare(
    file: &File,
    mut values: Node,
    mut inline: Node,
    winner: Winner,
    warnings: &mut Vec<Problem>,
) -> Result<(Node, Node)> {
    read_as_yaml_1_2(file, &mut values);
    let mut merge = Merge { winner, warnings };
    match winner {
        Winner::Inline => merge.maps(&mut inline, &mut values)?,
        Winner::File => merge.maps(&mut values, &mut inline)?,
    }
    Ok((values, inline))
}

/// The inline values where the file is not at hand.
pub fn alone(inline: &Node, winner: Winner, warnings: &mut Vec<Problem>) -> Node {
    let (mut inline, mut nothing) = (inline.clone(), Node::empty_map(inline.origin));
    if winner == Winner::Inline {
        Merge { winner, warnings }.maps(&mut inline, &mut nothing).expect("nothing can clash");
    }
    inline
}

struct Merge<'a> {
    winner: Winner,
    warnings: &'a mut Vec<Problem>,
}

impl Merge<'_> {
    fn maps(&mut self, patch: &mut Node, base: &mut Node) -> Result<()> {
        let entries = patch.entries().iter().chain(base.entries());
        let keys = std::collections::BTreeSet::from_iter(entries.map(|(key, _)| key.clone()));
        for key in &keys {
            let (mut above, mut below) = (patch.get(key).cloned(), base.get(key).cloned());
            self.settle(&mut above, &mut below)?;
            for (map, node) in [(&mut *patch, above), (&mut *base, below)] {
                let Some(table) = map.as_table_mut() else { continue };
                match node {
                    Some(node) => table.insert(key.clone(), node),
                    None => table.remove(key),
                };
            }
        }
        Ok(())
    }

    /// Decides one key. What is left of either side goes on to Helm.
    fn settle(&mut self, above: &mut Option<Node>, below: &mut Option<Node>) -> Result<()> {
        let (of_file, is_file_above) = match self.winner {
            Winner::Inline => (&mut *below, false),
            Winner::File => (&mut *above, true),
        };
        if let Some(lost) = of_file.take_if(|it| it.origin.route != Route::Direct) {
            self.warn(
                &lost,
                "Kustomize drops YAML aliases when it merges a file with `valuesInline`",
            );
            let is_whole = matches!(lost.origin.route, Route::Alias(_));
            if is_whole && !is_file_above {
                *above = None;
            } else if is_whole && let Some(other) = below.as_ref().filter(|it| !it.is_null()) {
                return Err(clash(other, &lost));
            }
        }
        let directive = above.as_mut().and_then(|it| it.as_table_mut()?.remove(DIRECTIVE));
        match directive.as_ref().and_then(Node::as_text).map(Text::lossy).as_deref() {
            Some("delete") => (*above, *below) = (None, None),
            Some("replace") => *below = None,
            _ => {}
        }
        if let Some(null) = above.take_if(|it| it.is_null()) {
            *below = None;
            if self.winner == Winner::Inline {
                self.warn(
                    &null,
                    "Kustomize uses this null up, so it does not remove the chart's default",
                );
            }
        }
        // A null survives only if it is spelled out; inline ones always are by then.
        let is_blank = |it: &Node| it.origin.value.0 == it.origin.value.1 && !is_file_above;
        below.take_if(|it| it.is_null() && is_blank(it));

        let shape = |node: &Node| (node.is_map(), node.as_list().is_some());
        match (above, below.as_mut().filter(|it| !it.is_null())) {
            (Some(above), Some(below)) if shape(above) != shape(below) => {
                Err(if is_file_above { clash(below, above) } else { clash(above, below) })
            }
            (Some(above), Some(below)) => self.maps(above, below),
            (Some(above), None) => self.maps(above, &mut Node::empty_map(above.origin)),
            (None, Some(below)) => self.maps(&mut Node::empty_map(below.origin), below),
            (None, None) => Ok(()),
        }
    }

    fn warn(&mut self, node: &Node, message: &str) {
        let problem = Problem::at(node.origin.key, message).of_kind(ProblemKind::IgnoredValues);
        self.warnings
            .push(problem.help("a file under `additionalValuesFiles` reaches Helm as it is"));
    }
}

fn clash(inline: &Node, of_file: &Node) -> Problem {
    let other =
        if of_file.origin.route == Route::Direct { of_file.described() } else { "an alias" };
    let message =
        format!("Kustomize cannot merge {} with {other} in the values file", inline.described());
    Problem::at(inline.origin.key, message)
}

/// Kustomize reads the file anew and writes it out, so `yes` becomes text and a date gets a time.
fn read_as_yaml_1_2(file: &File, node: &mut Node) {
    let written = file.slice(node.origin.value_span());
    let is_date = |text: &[u8]| {
        let fits = |(byte, form): (&u8, &u8)| {
            if *form == b'-' { byte == form } else { byte.is_ascii_digit() }
        };
        text.len() == 10 && text.iter().zip(b"0000-00-00").all(fits)
    };
    let word = String::from_utf8_lossy(written);
    match &mut node.content {
        Content::Map(table) => table.nodes_mut().for_each(|it| read_as_yaml_1_2(file, it)),
        Content::List(items) => {
            std::sync::Arc::make_mut(items).iter_mut().for_each(|it| read_as_yaml_1_2(file, it))
        }
        Content::Bool(_)
            if ["y", "n", "yes", "no", "on", "off"].contains(&&*word.to_lowercase()) =>
        {
            node.content = Content::Str(word.into_owned().into())
        }
        Content::Str(_) if is_date(written) => {
            node.content = Content::Str(format!("{word}T00:00:00Z").into())
        }
        _ => {}
    }
}
