//! A toleration in words, and the saved nodes that it opens.

use chart::Target;
use kube::tolerations::{Flaw, NO_SCHEDULE, PREFER_NO_SCHEDULE};
use kube::{ClusterNode, PodSpec, Taint, Toleration};
use values::{Node, Step};

use crate::explain::Sentence;
use crate::hover::markdown;
use crate::nodes::nodes;
use crate::{Snapshot, show};

const MAX_NODES_SHOWN: usize = 10;

/// How many steps of the path lead to an item of a list such as `tolerations` or `extraTolerations`.
pub fn depth(path: &[Step]) -> Option<usize> {
    let is_item = |steps: &[Step]| match steps {
        [Step::Key(key), Step::Index(_)] => key.to_ascii_lowercase().ends_with(b"tolerations"),
        _ => false,
    };
    path.windows(2).position(is_item).map(|position| position + 2)
}

/// `pod` is one that the list lands in.
pub fn blocks(
    snapshot: &Snapshot,
    target: &Target,
    list: &[Node],
    index: usize,
    pod: Option<PodSpec>,
) -> Vec<String> {
    let Some(toleration) = list.get(index).and_then(Toleration::read) else { return Vec::new() };
    let sources = &snapshot.sources;
    if let Some(flaw) = toleration.flaws().into_iter().find(|flaw| *flaw != Flaw::Comparison) {
        return vec![format!("The API server refuses this: {}.", flaw.message())];
    }
    let mut blocks = vec![markdown::sentence(sources, &meaning(&toleration))];
    match nodes(sources, &target.environment) {
        Ok(nodes) if nodes.is_empty() => {}
        Ok(nodes) => {
            let mut all = Toleration::listed(list);
            all.extend(pod.iter().flat_map(Toleration::all_of));
            blocks.push(opened(&nodes, &toleration, &all));
        }
        Err(problem) => blocks.push(markdown::prose(&format!(
            "The saved nodes do not load: {}",
            show::problem(sources, &problem)
        ))),
    }
    blocks
}

fn meaning(toleration: &Toleration) -> Sentence {
    let Toleration { key, operator, value, effect, seconds } = *toleration;
    let keyed = || Sentence::new("Tolerates the taint ").code(key);
    let taint = match operator {
        _ if key.is_empty() => Sentence::new("Tolerates every taint"),
        "Exists" => keyed().text(" with any value"),
        "Lt" => keyed().text(" with a value below ").code(value),
        "Gt" => keyed().text(" with a value above ").code(value),
        _ if value.is_empty() => keyed().text(" with no value"),
        _ => keyed().text(" with the value ").code(value),
    };
    let taint = match effect {
        "" => taint.text(", whatever its effect. "),
        _ => taint.text(", if its effect is ").code(effect).text(". "),
    };
    taint.text(match (effect, seconds) {
        (NO_SCHEDULE, _) => {
            "The pod may be scheduled on such a node. This effect evicts no pod.".into()
        }
        (PREFER_NO_SCHEDULE, _) => {
            "The scheduler does not avoid such a node. This effect evicts no pod.".into()
        }
        (_, None) => "The pod may run on such a node, and is never evicted for that taint.".into(),
        (_, Some(..=0)) => "The pod is evicted as soon as its node has that taint.".into(),
        (_, Some(seconds)) => {
            format!("The pod is evicted after {} on a node with that taint.", duration(seconds))
        }
    })
}

/// In the largest unit that gives a whole number.
fn duration(seconds: i64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|it| seconds % it.0 == 0).unwrap_or((1, "second"));
    format!("{} {unit}{}", seconds / length, if seconds == length { "" } else { "s" })
}

fn opened(nodes: &[ClusterNode], toleration: &Toleration, all: &[Toleration]) -> String {
    let cell = |taints: Vec<&Taint>| {
        show::list(taints.iter().map(|taint| markdown::code_cell(&taint.to_string())), 3)
    };
    let row = |node: &ClusterNode| {
        let tolerated: Vec<_> = node.taints.iter().filter(|it| toleration.tolerates(it)).collect();
        (!tolerated.is_empty())
            .then(|| [markdown::text(&node.name), cell(tolerated), cell(node.taints_against(all))])
    };
    let rows: Vec<_> = nodes.iter().filter_map(row).collect();
    match rows.is_empty() {
        true => "No saved node has such a taint.".into(),
        false => markdown::table(["node", "tolerated", "still kept off by"], rows, MAX_NODES_SHOWN),
    }
}
