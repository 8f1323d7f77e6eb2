//! Walks a manifest beside its schema, for unknown and missing fields, types, choices and limits.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use values::{Content, Node, Step, Text, ValuePath};

use crate::{Fault, Flaw, Matcher, Schema, Type, as_str, bounds, is_set, names, number};

/// Nobody reads more in one manifest.
const MAX_FAULTS: usize = 1000;

/// The schema calls these required or lists their choices, but the server does not insist. An entry
/// is a definition, or one field of it.
#[rustfmt::skip]
const NOT_ENFORCED: &[&str] = &[
    // Zero or empty is a valid value, or there is a default.
    "CSIDriver.spec", "CSINode.spec", "CSINodeSpec.drivers", "ControllerRevision.revision",
    "CustomResourceDefinitionVersion.served", "CustomResourceDefinitionVersion.storage",
    "DeviceClass.spec", "EndpointSlice.endpoints", "Event", "HTTPHeader.value",
    "ISCSIPersistentVolumeSource.lun", "ISCSIVolumeSource.lun", "LimitRangeSpec.limits",
    "PodFailurePolicy.rules", "PodFailurePolicyOnPodConditionsPattern.status",
    "PreferredSchedulingTerm.preference", "PriorityClass.value", "ResourceClaim.spec",
    "ResourceClaimTemplate.spec", "ResourceClaimTemplateSpec.spec", "ResourcePool.generation",
    "RoleRef.apiGroup", "SleepAction.seconds", "Sysctl.value", "TokenRequest.audience",
    "WebhookConversion.conversionReviewVersions",
    // The server drops these while their feature gates are off.
    "ClusterTrustBundleProjection", "ConfigMapNodeConfigSource", "ContainerRestartRule",
    "ContainerRestartRuleOnExitCodes", "CounterSet", "DeviceCounterConsumption", "DeviceTaint",
    "FileKeySelector", "ImageVolumeSource", "Lifecycle.stopSignal", "PodCertificateProjection",
    // Tolerations have checks of their own.
    "Toleration",
];

/// The server insists on these, although the schema does not say so.
const ALSO_REQUIRED: &[(&str, &str)] = &[
    ("Container", "image"),
    ("CronJob", "spec"),
    ("DaemonSet", "spec"),
    ("Deployment", "spec"),
    ("Job", "spec"),
    ("Pod", "spec"),
    ("StatefulSet", "spec"),
];

/// The same for choices.
const ALSO_CHOICES: &[(&str, &str, &[&str])] = &[
    ("LabelSelectorRequirement", "operator", &["DoesNotExist", "Exists", "In", "NotIn"]),
    ("MetricSpec", "type", &["ContainerResource", "External", "Object", "Pods", "Resource"]),
];

/// `doubt` says why the cluster might have more fields than the schema.
pub fn faults(
    schema: Schema,
    manifest: &Node,
    doubt: Option<String>,
    matches: Matcher,
) -> Vec<Fault> {
    let mut walk = Walk {
        path: Vec::new(),
        faults: Vec::new(),
        doubt,
        matches,
        is_native: schema.is_native(),
    };
    walk.visit(schema, manifest, false);
    walk.faults
}

struct Walk {
    path: Vec<Step>,
    faults: Vec<Fault>,
    doubt: Option<String>,
    matches: Matcher,
    /// The kind is one of Kubernetes' own.
    is_native: bool,
}

impl Walk {
    fn visit(&mut self, schema: Schema, node: &Node, is_open: bool) {
        if node.is_null() {
            // Go reads a null as a zero, and a custom resource loses it, except in a list.
            let is_item = matches!(self.path.last(), Some(Step::Index(_)));
            if !schema.is_from_crd || !is_item || is_set(schema.node, "nullable") {
                return;
            }
        }
        if let Some(expected) = mismatch(schema, node) {
            return self.wrong_type(schema, node, expected);
        }
        if !self.is_native {
            self.check_limits(schema, node);
        }
        let is_open = is_open || is_set(schema.node, "x-kubernetes-preserve-unknown-fields");
        match &node.content {
            Content::List(items) => {
                let Some(item_schema) = schema.items() else { return };
                for (index, item) in items.iter().enumerate() {
                    self.below(Step::Index(index), |walk| walk.visit(item_schema, item, is_open));
                }
            }
            Content::Map(_) => self.visit_map(schema, node, is_open),
            _ => {}
        }
    }

    fn visit_map(&mut self, schema: Schema, node: &Node, is_open: bool) {
        // In a CRD, an object that names no fields may have none.
        let is_closed = !is_open
            && (schema.node.get("properties").is_some()
                || (schema.is_from_crd && schema.expects() == Type::Object));
        for (key, value) in node.entries() {
            let step = Step::Key(key.clone());
            // The server may drop a custom resource's status unseen.
            if !self.is_native && self.path.is_empty() && key == "status" {
                continue;
            }
            let child = schema.child(&step);
            self.below(step, |walk| match child {
                Some(child) => {
                    walk.visit(child, value, false);
                    let has_choices = !child.items().unwrap_or(child).choices().is_empty();
                    if has_choices && walk.is_enforced(schema, &key.lossy()) {
                        walk.check_choices(child, value);
                    }
                    let unlisted = ALSO_CHOICES.iter().find(|(holder, field, _)| {
                        *holder == schema.short_name() && key == *field && value.as_text().is_some()
                    });
                    if let Some((.., choices)) = unlisted.filter(|_| !has_choices && walk.is_native)
                    {
                        walk.check_among(
                            choices.iter().map(|&choice| choice.into()).collect(),
                            value,
                        );
                    }
                }
                // `kubectl apply` drops a null before the server sees it.
                None if is_closed && !value.is_null() => walk.unknown(schema, node, key),
                None => {}
            });
        }
        self.check_required(schema, node);
        if self.is_native && !self.is_in_status() {
            self.faults.extend(bounds::ports(schema, node, &self.path));
        }
        if self.is_native || self.path.len() == 1 {
            names::within(schema, node, &self.path, &mut self.faults);
        }
    }

    fn below(&mut self, step: Step, work: impl FnOnce(&mut Walk)) {
        if self.faults.len() >= MAX_FAULTS {
            return;
        }
        self.path.push(step);
        values::deeper(|| work(self));
        self.path.pop();
    }

    fn is_enforced(&self, holder: Schema, field: &str) -> bool {
        let is_exempt = |entry: &&str| match entry.strip_prefix(holder.short_name()) {
            Some(rest) => rest.is_empty() || rest.strip_prefix('.') == Some(field),
            None => false,
        };
        !holder.is_native() || !(self.is_in_status() || NOT_ENFORCED.iter().any(is_exempt))
    }

    fn is_in_status(&self) -> bool {
        self.path.iter().any(|step| matches!(step, Step::Key(key) if key == "status"))
    }

    fn is_left_out(&self, node: &Node) -> bool {
        self.is_native && names::is_blank(node)
    }

    /// The field at hand, by its last key.
    fn subject(&self) -> String {
        let last_key = self.path.iter().rposition(|step| matches!(step, Step::Key(_))).unwrap_or(0);
        match &self.path[last_key..] {
            [Step::Key(key)] => format!("`{key}`"),
            [Step::Key(key), ..] => format!("an item of `{key}`"),
            _ => "the manifest".into(),
        }
    }

    fn unknown(&mut self, holder: Schema, siblings: &Node, key: &Text) {
        let message = match holder.short_name() {
            "" => format!("the CRD has no field `{key}` here"),
            name => format!("{name} has no field `{key}`"),
        };
        let unused = holder.fields().into_iter().filter(|(name, _)| siblings.get(name).is_none());
        self.faults.push(Fault {
            is_in_key: true,
            candidates: unused.map(|(name, _)| name.into()).collect(),
            doubt: self.doubt.clone().filter(|_| holder.is_native()),
            ..Fault::new(Flaw::UnknownField, &self.path, message)
        });
    }

    fn wrong_type(&mut self, schema: Schema, node: &Node, expected: &str) {
        let is_scalar = matches!(node.content, Content::Bool(_)) || number(node).is_some();
        let (is_alike, help) = match schema.expects() {
            Type::String if is_scalar => {
                (false, Some("quote it in the manifest, as `| quote` does"))
            }
            Type::String if schema.format() == "byte" && node.as_text().is_some() => {
                (true, Some("encode it with `| b64enc`"))
            }
            Type::Quantity => (node.as_text().is_some(), None),
            Type::Integer | Type::IntOrString => (number(node).is_some(), None),
            _ => (false, None),
        };
        let found = if is_alike { String::new() } else { format!(", not {}", node.described()) };
        let message = format!("{} must be {expected}{found}", self.subject());
        let fault = Fault::new(Flaw::WrongType, &self.path, message);
        self.faults.push(Fault { help: help.map(String::from), ..fault });
    }

    fn check_choices(&mut self, schema: Schema, node: &Node) {
        if let Some((item_schema, items)) = schema.items().zip(node.as_list()) {
            for (index, item) in items.iter().enumerate() {
                self.below(Step::Index(index), |walk| walk.check_choices(item_schema, item));
            }
        }
        let choices = schema.choices();
        if !choices.is_empty() && mismatch(schema, node).is_none() {
            self.check_among(choices.iter().filter_map(spelling).collect(), node);
        }
    }

    fn check_among(&mut self, candidates: Vec<String>, node: &Node) {
        let Some(given) = spelling(node).filter(|_| !self.is_left_out(node)) else { return };
        if !candidates.contains(&given) {
            let listed = candidates.iter().filter(|choice| !choice.is_empty());
            let listed: Vec<String> = listed.map(|choice| format!("`{choice}`")).collect();
            let message = format!("{} must be one of {}", self.subject(), listed.join(", "));
            self.faults
                .push(Fault { candidates, ..Fault::new(Flaw::NotAChoice, &self.path, message) });
        }
    }

    fn check_limits(&mut self, schema: Schema, node: &Node) {
        if let Some(demand) = bounds::unmet(schema, node) {
            let message = format!("{} must {demand}", self.subject());
            self.faults.push(Fault::new(Flaw::OutOfRange, &self.path, message));
        } else if let Some(pattern) = bounds::unmatched(schema, node, self.matches) {
            let message = format!("{} does not match its pattern in the CRD", self.subject());
            let help = Some(format!("the pattern is `{pattern}`"));
            self.faults.push(Fault { help, ..Fault::new(Flaw::Pattern, &self.path, message) });
        }
    }

    fn check_required(&mut self, schema: Schema, node: &Node) {
        let doubt = (!self.is_native && !schema.is_from_crd).then_some(
            "a saved OpenAPI document leaves out a CRD's defaults, so the field may have one",
        );
        let also = ALSO_REQUIRED.iter().filter(|(holder, _)| *holder == schema.short_name());
        for name in schema.required().chain(also.map(|(_, name)| *name)) {
            let is_nullable =
                || schema.field(name.as_bytes()).is_some_and(|it| is_set(it.node, "nullable"));
            let is_missing = node
                .get(name)
                .is_none_or(|value| self.is_left_out(value) || (value.is_null() && !is_nullable()));
            if is_missing && self.is_enforced(schema, name) {
                let holder = match schema.short_name() {
                    "" => self.subject(),
                    name => name.into(),
                };
                let field = ValuePath::from(&self.path[..]).child(Step::key(name));
                let fault =
                    Fault::new(Flaw::MissingField, &field, format!("{holder} needs `{name}`"));
                self.faults.push(Fault { doubt: doubt.map(String::from), ..fault });
            }
        }
    }
}

fn spelling(scalar: &Node) -> Option<String> {
    let plain = || Some(number(scalar)?.to_string());
    as_str(scalar).map(String::from).or_else(plain).or_else(|| Some(scalar.as_bool()?.to_string()))
}

/// What the schema expects, if `node` is something else.
fn mismatch(schema: Schema, node: &Node) -> Option<&'static str> {
    let is_whole = number(node).is_some_and(|number| number.fract() == 0.0);
    let is_narrow = !schema.is_from_crd && matches!(schema.format(), "int32" | "int-or-string");
    let overflows = number(node).is_some_and(|number| number != f64::from(number as i32));
    let text = node.as_text();
    let (fits, expected) = match schema.expects() {
        Type::Any => return None,
        _ if is_whole && is_narrow && overflows => (false, "a number that fits in 32 bits"),
        Type::Boolean => (node.as_bool().is_some(), "a boolean"),
        Type::Integer => (is_whole, "a whole number"),
        Type::Number => (number(node).is_some(), "a number"),
        Type::String if schema.format() == "byte" => (text.is_some_and(is_base64), "base64 text"),
        Type::String => (text.is_some(), "text"),
        Type::IntOrString => (is_whole || text.is_some(), "a whole number or text"),
        Type::Quantity => (
            number(node).is_some() || as_str(node).is_some_and(is_quantity),
            "a quantity such as `500m` or `2Gi`",
        ),
        Type::Array => (node.as_list().is_some(), "a list"),
        Type::Object => (node.is_map(), "a map"),
    };
    (!fits).then_some(expected)
}

/// Go's decoder skips line breaks, and lets the last character have spare bits.
fn is_base64(text: &Text) -> bool {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    let joined: Vec<u8> = text.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect();
    GO.decode(joined).is_ok()
}

fn is_quantity(text: &str) -> bool {
    const UNITS: [&str; 16] =
        ["", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let after_digits =
        |text: &'_ str| text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len());
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = &unsigned[after_digits(unsigned)..];
    let unit = rest.strip_prefix('.').map_or(rest, |fraction| &fraction[after_digits(fraction)..]);
    let is_exponent =
        unit.strip_prefix(['e', 'E']).is_some_and(|power| power.parse::<i64>().is_ok());
    !text.is_empty() && (UNITS.contains(&unit) || is_exponent)
}
