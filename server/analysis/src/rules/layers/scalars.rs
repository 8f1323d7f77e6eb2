//! Unquoted text that YAML 1.1 turns into a boolean or a number.

use bstr::ByteSlice;
use chart::{File, Layer};
use values::formats::yaml;
use values::{Content, FileId, Node, Problem, Step, Text, ValuePath};

use super::own;
use crate::rules::{Check, Family, Finding, Rule, Severity};
use crate::show;
use crate::symbol::LENIENT;

pub const CHECK: Check = Check { rules: &[&KEY, &BOOLEAN, &NUMBER], run };

const OLD_BOOLEANS: [&str; 6] = ["yes", "no", "on", "off", "y", "n"];
/// Names of keys end like this when their digits are text, or are octal on purpose.
const TEXT_ENDINGS: [&str; 5] = ["tag", "version", "password", "commit", "revision"];
const OCTAL_ENDINGS: [&str; 5] = ["mode", "perm", "perms", "permissions", "mask"];

pub const KEY: Rule = Rule {
    name: "yaml-converted-key",
    severity: Severity::Warning,
    summary: "YAML 1.1 converts keys too: `on` and `y` become `true`, `no` becomes `false`, and \
        `1.10` becomes `1.1`.",
    example: "-- app/values.yaml\nposition:\n  x: 1\n  $0y: 2",
    near_miss: ["y:", "\"y\":"],
};

pub const BOOLEAN: Rule = Rule {
    name: "yaml-boolean",
    severity: Severity::Warning,
    summary: "Unquoted `yes`, `no`, `on`, `off`, `y` and `n` are booleans, and print as `true` or \
        `false`. This is a warning where the other layers or list items hold text, quiet where they \
        hold a boolean, and otherwise a hint.",
    example: "-- app/values.yaml\ncountry: SE\n-- app/values-oslo.yaml\n$0country: NO",
    near_miss: ["SE", "true"],
};

pub const NUMBER: Rule = Rule {
    name: "yaml-number",
    severity: Severity::Warning,
    summary: "Unquoted digits are a number, which forgets its spelling: the version `1.10` becomes \
        `1.1`, and the id `010` becomes `8`. File modes such as `0755` are left alone.",
    example: "-- app/values.yaml\nimage:\n  $0tag: 1.10",
    near_miss: ["tag", "weight"],
};

fn run(family: &Family) -> Vec<Finding> {
    let in_layers = own::layers_with_uses(family)
        .into_iter()
        .filter(|uses| !uses[0].layer.is_assignment())
        .flat_map(|uses| {
            let own = &uses[0];
            in_file(
                family,
                &own.file,
                &own.layer.values,
                &own.layer.mount,
                &own.member.resolved.layers,
            )
        });
    let instances = family.checked().filter_map(|member| member.resolved.target.instance());
    let deploys = show::distinct(instances.map(|instance| instance.entry.span.file));
    let in_deploys = deploys.into_iter().filter_map(|file| {
        let file = family.sources.file(file)?;
        Some(in_file(family, &file, &file.values(LENIENT).ok()?, &ValuePath::default(), &[]))
    });
    in_layers.chain(in_deploys.flatten()).collect()
}

pub fn is_converted_key(file: &File, name: &Text, node: &Node) -> bool {
    let written = file.slice(node.origin.key);
    let is_text =
        || yaml::read(FileId::NONE, written, LENIENT).is_ok_and(|it| it.as_text().is_some());
    is_plain_word(written) && !written.eq_ignore_ascii_case(name) && !is_text()
}

fn is_plain_word(written: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-._".contains(byte);
    !written.is_empty() && written.iter().all(is_plain)
}

fn in_file(
    family: &Family,
    file: &File,
    values: &Node,
    mount: &ValuePath,
    layers: &[Layer],
) -> Vec<Finding> {
    let mut found = Vec::new();
    own::visit(values, &mut mount.clone(), &mut |key, node, holder| {
        if let Some(Step::Key(name)) = key.last()
            && is_converted_key(file, name, node)
        {
            let written = file.slice(node.origin.key).as_bstr();
            let message = format!("YAML reads the key `{written}` as `{name}`");
            let problem = Problem::at(node.origin.key, message).help("put it in quotes");
            found.push(own::with_quoting(KEY.found(problem), file, node.origin.key));
        }
        let (span, scalar) = (node.origin.value_span(), Scalar { family, key, holder, layers });
        let finding = match (&node.content, file.slice(span)) {
            (Content::Bool(_), written)
                if OLD_BOOLEANS.iter().any(|it| written.eq_ignore_ascii_case(it.as_bytes())) =>
            {
                scalar.boolean()
            }
            (Content::Int(_) | Content::Float(_) | Content::Number(_), written)
                if is_plain_word(written) =>
            {
                scalar.number(written)
            }
            _ => None,
        };
        found.extend(finding.map(|mut finding| {
            finding.problem = finding.problem.or_at(span).help("if it is text, put it in quotes");
            match own::may_be_text(family, key, node) {
                true => own::with_quoting(finding, file, span),
                false => finding,
            }
        }));
    });
    found
}

/// What surrounds a value, and tells which type was meant.
struct Scalar<'a> {
    family: &'a Family<'a>,
    key: &'a ValuePath,
    holder: &'a Node,
    layers: &'a [Layer],
}

impl Scalar<'_> {
    /// The other items of its list, or the other layers' values for its key.
    fn has_peer(&self, fits: impl Fn(&Node) -> bool) -> bool {
        let others = self.layers.iter().filter(|layer| layer.file() != self.holder.origin.file());
        let mut others = others.filter_map(|layer| own::node_in(layer, self.key));
        self.holder.as_list().unwrap_or_default().iter().any(&fits) || others.any(fits)
    }

    fn name_ends_in(&self, endings: &[&str]) -> bool {
        let name = self.key.iter().rev().find_map(|step| match step {
            Step::Key(name) => Some(name.lossy().to_lowercase()),
            _ => None,
        });
        name.is_some_and(|name| endings.iter().any(|ending| name.ends_with(ending)))
    }

    fn boolean(&self) -> Option<Finding> {
        let finding = BOOLEAN.found(format!("YAML reads `{}` as a boolean", self.key).into());
        let is_variable = self.name_ends_in(&["value"]) && self.holder.get("name").is_some();
        if is_variable || self.has_peer(|peer| peer.as_text().is_some()) {
            return Some(finding);
        }
        let is_switch = self.name_ends_in(&["enable", "enabled"])
            || self.has_peer(|peer| peer.as_bool().is_some())
            || own::is_tested(self.family, self.key);
        (!is_switch).then(|| finding.at_most(Severity::Hint))
    }

    fn number(&self, written: &[u8]) -> Option<Finding> {
        let is_text = || {
            self.name_ends_in(&TEXT_ENDINGS)
                || (written.contains(&b'.') && self.has_peer(is_dotted_digits))
        };
        let loss = match written {
            [b'0', b'0'..=b'9', ..] if self.name_ends_in(&OCTAL_ENDINGS) => return None,
            [b'0', rest @ ..]
                if rest.len() > 1 && rest.iter().all(|c| (b'0'..=b'7').contains(c)) =>
            {
                "an octal number"
            }
            [b'0', b'0'..=b'9', ..] => "a number, without its leading zero",
            _ if written.find_byteset("eExXoObB_+").is_some() && is_text() => {
                "a number, which prints with other digits"
            }
            [.., b'0' | b'.'] if written.contains(&b'.') && is_text() => {
                "a number, without its trailing zero"
            }
            _ => return None,
        };
        Some(NUMBER.found(format!("YAML reads `{}` as {loss}", self.key).into()))
    }
}

/// Text such as `"1.9"` or `v1.9.2`, as opposed to a quantity such as `500m`.
fn is_dotted_digits(node: &Node) -> bool {
    node.as_text().is_some_and(|text| {
        text.contains(&b'.') && text.iter().all(|c| c.is_ascii_digit() || b"v.".contains(c))
    })
}
