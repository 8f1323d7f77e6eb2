//! What reaches each cluster, and which resource a reference means.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use values::Node;

use crate::declared::overlays::Resource;
use crate::declared::repository::{some_text, text};

/// The resources of one Flux Kustomization, of one overlay, or of one folder's loose files.
#[derive(Default)]
pub struct Delivery {
    pub resources: Vec<Resource>,
    pub follows_names: bool,
    /// The Flux Kustomization that applies them, if the repository has it.
    pub kustomization: Option<Applier>,
    /// The folder from which its chain of Flux Kustomizations starts.
    pub cluster: Option<Rc<Path>>,
    /// The files of that chain, nearest first.
    pub files: Vec<Rc<Path>>,
}

pub struct Applier {
    /// With the variables of the one above it substituted.
    pub resource: Resource,
    /// Whether its patches still hold variables of the one above it.
    pub has_open_variables: bool,
}

#[derive(Default)]
pub struct Catalog {
    pub deliveries: Vec<Delivery>,
    /// Positions of deliveries and of resources in them, by kind and each name that they have had,
    /// alone and as `namespace/name`.
    index: FxHashMap<String, FxHashMap<String, Vec<(usize, usize)>>>,
}

pub struct Reference {
    pub kind: String,
    pub name: String,
    /// Empty if it is not known.
    pub namespace: String,
}

#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub delivery: &'a Delivery,
    pub resource: &'a Resource,
}

impl Reference {
    /// `holder` is the resource in which `node` is written.
    pub fn new(node: &Node, holder: &Resource) -> Reference {
        let namespace = some_text(node, "namespace").unwrap_or(holder.namespace().into());
        Reference { kind: text(node, "kind"), name: text(node, "name"), namespace }
    }
}

impl Catalog {
    pub fn add(&mut self, delivery: Delivery) {
        for (position, resource) in delivery.resources.iter().enumerate() {
            let names = resource.ids().iter().map(|id| id.1.clone());
            for name in names.flat_map(|name| [format!("{}/{name}", resource.namespace()), name]) {
                let places =
                    self.index.entry(resource.kind.clone()).or_default().entry(name).or_default();
                if places.last() != Some(&(self.deliveries.len(), position)) {
                    places.push((self.deliveries.len(), position));
                }
            }
        }
        self.deliveries.push(delivery);
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Resource> {
        let places = self.index.get(kind).into_iter().flat_map(|it| it.values()).flatten();
        places.map(|&(delivery, position)| &self.deliveries[delivery].resources[position])
    }

    fn named(&self, kind: &str, name: &str) -> impl Iterator<Item = Located<'_>> {
        let places = self.index.get(kind).and_then(|it| it.get(name)).into_iter().flatten();
        places.map(|&(delivery, position)| {
            let delivery = &self.deliveries[delivery];
            Located { delivery, resource: &delivery.resources[position] }
        })
    }

    /// Those that `reference` could mean, by how near they are to `seeker`.
    fn candidates<'a>(
        &'a self,
        reference: &Reference,
        seeker: Located,
    ) -> impl Iterator<Item = ((bool, bool, usize, usize), Located<'a>)> {
        let is_own = move |it: &Located| std::ptr::eq(it.delivery, seeker.delivery);
        let fits = |it: &Located| {
            let namespaces = [it.resource.namespace(), &reference.namespace];
            let is_open = || namespaces.iter().any(|it| it.is_empty() || it.contains("${"));
            (namespaces[0] == namespaces[1] || is_open())
                && (is_own(it) || it.resource.name() == reference.name)
        };
        let fitting_for =
            |name: &str| Vec::from_iter(self.named(&reference.kind, name).filter(fits));
        let mut fitting = fitting_for(&format!("{}/{}", reference.namespace, reference.name));
        if !fitting.iter().any(is_own) {
            fitting = fitting_for(&reference.name);
        }
        if fitting.iter().any(is_own) {
            fitting.retain(is_own);
        }
        fitting.into_iter().map(move |it| {
            let shares_cluster =
                it.delivery.cluster.is_some() && it.delivery.cluster == seeker.delivery.cluster;
            let overlays = it.resource.trail.iter().filter(|it| seeker.resource.trail.contains(it));
            (
                (
                    is_own(&it),
                    shares_cluster,
                    overlays.count(),
                    it.resource.shared_folders(seeker.resource),
                ),
                it,
            )
        })
    }

    /// The nearest source of that name, wherever it is.
    pub fn source(&self, reference: &Reference, seeker: Located) -> Option<Located<'_>> {
        self.candidates(reference, seeker).max_by_key(|it| it.0).map(|it| it.1)
    }

    /// A ConfigMap or a Secret. One that serves another cluster or overlay does not count.
    pub fn data(&self, reference: &Reference, seeker: Located) -> Option<Located<'_>> {
        let serves_a_namesake = |delivery: &Delivery| {
            let mut namesakes = self.named(&seeker.resource.kind, seeker.resource.name());
            namesakes.any(|it| std::ptr::eq(it.delivery, delivery))
        };
        let fitting =
            Vec::from_iter(self.candidates(reference, seeker).filter(|(nearness, it)| {
                nearness.0
                    || nearness.1
                    || (it.delivery.cluster.is_none() && !serves_a_namesake(it.delivery))
            }));
        let &(nearness, best) = fitting.iter().max_by_key(|it| it.0)?;
        let is_rival =
            |(own, it): &(_, Located)| *own == nearness && it.resource.place != best.resource.place;
        (!fitting.iter().any(is_rival)).then_some(best)
    }
}

impl Located<'_> {
    /// The entry of a ConfigMap or a Secret, decoded.
    pub fn entry(&self, key: &str) -> Option<Node> {
        let entry = |field: &str| self.resource.node.get(field)?.get(key).cloned();
        if self.resource.kind != "Secret" {
            return entry("data");
        }
        entry("stringData").or_else(|| {
            let mut node = entry("data")?;
            let written = node.as_text().into_iter().flat_map(|it| it.iter().copied());
            let encoded = Vec::from_iter(written.filter(|it| !it.is_ascii_whitespace()));
            if let Ok(bytes) = data_encoding::BASE64.decode(&encoded) {
                node.content = values::Content::Str(values::Text::new(bytes));
            } else if !is_encrypted(&node) && !encoded.contains(&b'$') {
                node.content = values::Content::Null;
            }
            Some(node)
        })
    }
}

pub fn is_encrypted(node: &Node) -> bool {
    node.as_text().is_some_and(|it| it.starts_with(b"ENC[AES256_GCM,"))
}
