//! What an upgrade does to each owned field of one object, as the API server decides it.

use std::collections::BTreeMap;

use kube::{Element, FieldSet, LiveObject, Manager, Schema, Type};
use values::formats::json;
use values::{Content, FileId, Node, Step, ValuePath};

use super::{HELM, routine};
use crate::diff::fields::is_same;
use crate::show;

const KUBECTL: &str = "kubectl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Conflicts,
    /// It is generated anew, unless the chart looks the live value up.
    MayConflict,
    Overwritten,
    /// A client-side patch of a custom resource holds only what changed since the last revision.
    MayBeOverwritten,
    Stays,
    /// A client-side patch removes what the last revision rendered, which the object does not tell.
    MayStay,
    Goes,
}

/// Who upgrades, and how.
#[derive(Clone, Copy)]
pub struct Upgrade<'a> {
    pub manager: &'a str,
    pub is_server_side: bool,
}

pub struct Field {
    /// As in `spec.ports[port=80,protocol=TCP].name`.
    pub name: String,
    /// Where the manifest has it.
    pub path: Option<ValuePath>,
    pub live: Option<Node>,
    pub rendered: Option<Node>,
    pub owners: Vec<Manager>,
    pub is_quantity: bool,
    /// None if there is nothing to say.
    pub fate: Option<Fate>,
}

impl Upgrade<'_> {
    /// When they apply, Helm and kubectl take over what they wrote from the client side.
    pub fn is_own(&self, manager: &Manager) -> bool {
        let is_taken_over = match self.manager {
            HELM => manager.name == HELM,
            KUBECTL => manager.name == "kubectl-client-side-apply",
            _ => !self.is_server_side && manager.name == self.manager,
        };
        manager.subresource.is_empty()
            && (is_taken_over || (manager.applies && manager.name == self.manager))
    }

    /// Helm takes its earlier fields over before it applies, but kubectl only afterwards.
    pub fn is_rival(&self, manager: &Manager) -> bool {
        !self.is_own(manager)
            || (self.manager == KUBECTL && self.is_server_side && !manager.applies)
    }
}

/// The owned fields that `manifest` has, and those that it lacks and that are worth a word.
pub fn fields(
    upgrade: Upgrade,
    object: &LiveObject,
    manifest: &Node,
    schema: Option<Schema>,
    is_built_in: bool,
) -> Vec<Field> {
    let mut last_applied = (upgrade.manager == KUBECTL && upgrade.is_server_side)
        .then(|| json::read(FileId::NONE, object.annotation(routine::LAST_APPLIED).as_bytes()).ok())
        .flatten();
    last_applied.iter_mut().for_each(Node::make_numbers_floats);
    let mut walk = Walk { upgrade, is_built_in, found: Vec::new() };
    walk.below(&Place {
        name: String::new(),
        sets: object.managers.iter().map(|(manager, set)| (manager, set)).collect(),
        live: Some((ValuePath::default(), &object.node)),
        rendered: Some((ValuePath::default(), manifest)),
        last_applied: last_applied.as_ref().map(|node| (ValuePath::default(), node)),
        schema,
        is_item: false,
        is_default: false,
        is_in_staying_item: false,
    });
    if object.is_secret() {
        walk.string_data(object, manifest);
    }
    walk.found
}

struct Walk<'a> {
    upgrade: Upgrade<'a>,
    is_built_in: bool,
    found: Vec<Field>,
}

type At<'a> = Option<(ValuePath, &'a Node)>;

struct Place<'a> {
    name: String,
    sets: Vec<(&'a Manager, &'a FieldSet)>,
    live: At<'a>,
    rendered: At<'a>,
    /// kubectl may change whatever is still as its last client-side apply left it.
    last_applied: At<'a>,
    schema: Option<Schema<'a>>,
    is_item: bool,
    is_default: bool,
    is_in_staying_item: bool,
}

impl Walk<'_> {
    fn below<'a>(&mut self, place: &Place<'a>) {
        let mut children = BTreeMap::new();
        for (manager, set) in &place.sets {
            for (spelling, (element, below)) in &set.children {
                let (_, sets) = children.entry(spelling).or_insert((element, Vec::new()));
                sets.push((*manager, below));
            }
        }
        for (element, sets) in children.into_values() {
            let (key, schema) = match element {
                Element::Field(key) => {
                    (Some(key), place.schema.and_then(|it| it.child(&Step::Key(key.clone()))))
                }
                _ => (None, place.schema.and_then(Schema::items)),
            };
            let name =
                format!("{}{}", place.name, label(element)).trim_start_matches('.').to_string();
            if name == "status" {
                continue;
            }
            let inside = |at: &At<'a>| {
                let (path, node) = at.as_ref()?;
                let step = step_to(element, node, schema)?;
                Some((path.child(step.clone()), node.child(&step)?))
            };
            let is_default = key.zip(place.live.as_ref()).is_some_and(|(key, (_, holder))| {
                let declared = schema.and_then(Schema::default).zip(holder.get(key));
                let is_field = place.schema.is_some_and(|it| it.field(key).is_some());
                declared.is_some_and(|(default, live)| show::brief(default) == show::brief(live))
                    || (self.is_built_in && is_field && routine::is_default(holder, &key.lossy()))
            });
            let child = Place {
                name,
                sets,
                live: inside(&place.live),
                rendered: inside(&place.rendered),
                last_applied: inside(&place.last_applied),
                schema,
                is_item: key.is_none(),
                is_default,
                is_in_staying_item: place.is_in_staying_item,
            };
            values::deeper(|| self.visit(child));
        }
    }

    fn visit(&mut self, mut place: Place) {
        let members = place.sets.iter().filter(|(_, set)| set.is_member);
        let owners: Vec<&Manager> = members.map(|(manager, _)| *manager).collect();
        let [live, rendered] = [&place.live, &place.rendered].map(|at| at.as_ref().map(|it| it.1));
        let has_parts = place.sets.iter().any(|(_, set)| !set.children.is_empty())
            || place.schema.is_some_and(Schema::is_granular);
        // An item lives by its own owners, while a map lasts as long as anything in it does.
        let is_dropped_item = place.is_item && rendered.is_none() && !owners.is_empty();
        if has_parts && !is_dropped_item {
            return self.below(&place);
        }
        let fate = match rendered {
            Some(rendered) => {
                let is_live = |node| live.is_some_and(|live| is_same(live, node));
                let is_contested = !is_live(rendered)
                    && !place.last_applied.as_ref().is_some_and(|(_, node)| is_live(node))
                    && owners.iter().any(|it| self.upgrade.is_rival(it));
                is_contested.then(|| self.of_contested(live, rendered, place.schema)).flatten()
            }
            None => self.of_unrendered(&place, &owners),
        };
        if fate.is_some() || rendered.is_some() {
            self.found.push(Field {
                name: place.name.clone(),
                path: place.rendered.as_ref().map(|(path, _)| path.clone()),
                live: live.cloned(),
                rendered: rendered.cloned(),
                owners: owners.into_iter().cloned().collect(),
                is_quantity: place.schema.is_some_and(|it| it.expects() == Type::Quantity),
                fate,
            });
        }
        if is_dropped_item && fate == Some(Fate::Stays) {
            place.is_in_staying_item = true;
            self.below(&place);
        }
    }

    /// An apply compares what was sent, before defaults and normal forms: `1.5` is not `1500m`.
    fn of_contested(
        &self,
        live: Option<&Node>,
        rendered: &Node,
        schema: Option<Schema>,
    ) -> Option<Fate> {
        let is_same_amount = || {
            let amounts = live.and_then(kube::amount).zip(kube::amount(rendered));
            schema.is_some_and(|it| it.expects() == Type::Quantity)
                && amounts.is_some_and(|(a, b)| (a - b).abs() <= a.abs() * 1e-12)
        };
        match (self.upgrade.is_server_side, self.is_built_in) {
            (true, _) => Some(Fate::Conflicts),
            _ if live.is_none() || is_same_amount() => None,
            (_, true) => Some(Fate::Overwritten),
            (_, false) => Some(Fate::MayBeOverwritten),
        }
    }

    fn of_unrendered(&self, place: &Place, owners: &[&Manager]) -> Option<Fate> {
        let (path, _) = place.live.as_ref()?;
        let (own, others): (Vec<&Manager>, Vec<_>) =
            owners.iter().partition(|it| self.upgrade.is_own(it));
        let was_applied = own.iter().any(|it| it.applies);
        if routine::is_bookkeeping(path) && !was_applied {
            return None;
        }
        if others.is_empty() {
            let goes = self.upgrade.is_server_side && (was_applied || !place.is_default);
            return goes.then_some(Fate::Goes);
        }
        let is_routine =
            others.iter().all(|it| routine::is_controller(it) || (place.is_default && !it.applies));
        let fate = if self.upgrade.is_server_side { Fate::Stays } else { Fate::MayStay };
        (!place.is_in_staying_item && (was_applied || !is_routine)).then_some(fate)
    }

    /// The server moves `stringData` into `data` after it has settled ownership. So such a key
    /// never conflicts with the owner of the data, and is never removed.
    fn string_data(&mut self, object: &LiveObject, manifest: &Node) {
        for (key, data) in object.secret_data() {
            let [stored, written] =
                ["data", "stringData"].map(|it| ValuePath::of_keys([it.as_bytes(), key]));
            let name = stored.to_string();
            let known = self.found.iter().position(|field| field.name == name);
            let owners_at = |path: &ValuePath| {
                let owns = |set: &FieldSet| {
                    let below = path.iter().try_fold(set, |set, step| {
                        let is_it = |element: &Element| matches!(element, Element::Field(key) if Step::Key(key.clone()) == *step);
                        set.children.values().find(|(element, _)| is_it(element)).map(|it| &it.1)
                    });
                    below.is_some()
                };
                let owning = object.managers.iter().filter(|(_, set)| owns(set));
                Vec::from_iter(owning.map(|(manager, _)| manager.clone()))
            };
            let (owners, rendered) = (owners_at(&stored), manifest.at(&written));
            let fate = match rendered {
                Some(_) if manifest.at(&stored).is_some() => continue,
                Some(text) => {
                    let differs = text.as_text().is_none_or(|text| text.as_bytes() != data);
                    (differs && owners.iter().any(|it| !self.upgrade.is_own(it)))
                        .then_some(Fate::Overwritten)
                }
                None if owners.is_empty() && manifest.at(&stored).is_none() => Some(Fate::Stays),
                None => continue,
            };
            known.map(|position| self.found.remove(position));
            self.found.push(Field {
                name,
                path: rendered.map(|_| written),
                live: object.node.at(&stored).cloned(),
                rendered: rendered.cloned(),
                owners,
                is_quantity: false,
                fate,
            });
        }
    }
}

fn label(element: &Element) -> String {
    match element {
        Element::Field(key) => format!(".{}", ValuePath::of_keys([key])),
        Element::Keys(keys) => {
            let parts =
                keys.entries().iter().map(|(key, value)| format!("{key}={}", show::brief(value)));
            format!("[{}]", Vec::from_iter(parts).join(","))
        }
        Element::Value(value) => format!("[={}]", show::brief(value)),
        Element::Index(index) => format!("[{index}]"),
    }
}

fn step_to(element: &Element, holder: &Node, item_schema: Option<Schema>) -> Option<Step> {
    // An item that leaves a key out is known by that key's default.
    let has = |item: &Node, (key, wanted): &(values::Text, Node)| match item
        .get(key)
        .filter(|it| !it.is_null())
    {
        Some(value) => is_same(value, wanted),
        None => match item_schema.and_then(|it| it.field(key)?.default()) {
            Some(default) => show::brief(default) == show::brief(wanted),
            None => {
                let default = if key.as_bytes() == b"protocol" { "TCP" } else { "" };
                matches!(&wanted.content, Content::Str(text) if text.as_bytes() == default.as_bytes())
            }
        },
    };
    let mut items = holder.as_list().unwrap_or_default().iter();
    match element {
        Element::Field(key) => Some(Step::Key(key.clone())),
        Element::Index(index) => Some(Step::Index(*index)),
        Element::Value(value) => items.position(|item| is_same(item, value)).map(Step::Index),
        Element::Keys(keys) => {
            items.position(|item| keys.entries().iter().all(|key| has(item, key))).map(Step::Index)
        }
    }
}
