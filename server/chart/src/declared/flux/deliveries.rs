//! Follows Flux Kustomizations from each cluster's folder down. What none of them reaches is taken
//! from its topmost overlay, or else as it is written.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use values::{Problem, Span};

use super::catalog::{Applier, Catalog, Delivery, Located, Reference};
use super::is_release;
use super::variables::Variables;
use crate::declared::overlays::{Build, Builder, Resource, is_kustomization};
use crate::declared::repository::{at, list, text};
use crate::declared::{Found, Repository};
use crate::sources::normalize;

const KINDS: &[&str] = &[
    "HelmRelease",
    "Kustomization",
    "ConfigMap",
    "Secret",
    "HelmRepository",
    "OCIRepository",
    "GitRepository",
    "Bucket",
    "HelmChart",
    "ArtifactGenerator",
];

/// Kustomizations that rename each other could go on for ever.
const MAX_DELIVERIES: usize = 20_000;

struct Walk<'a> {
    repository: &'a Repository<'a>,
    builder: Builder<'a>,
    /// Every resource as it is written, by folder.
    written: &'a Catalog,
    catalog: Catalog,
    /// Each Kustomization that was applied, by cluster, namespace and name.
    applied: FxHashSet<(Rc<Path>, String, String)>,
    reached: FxHashSet<Span>,
    problems: Vec<Problem>,
}

pub fn follow(repository: &Repository, found: &mut Found) -> Catalog {
    let builder = Builder::new(repository, KINDS);
    let written = &as_written(repository, &builder);
    let (catalog, applied, reached, problems) = Default::default();
    let mut walk = Walk { repository, builder, written, catalog, applied, reached, problems };

    let kustomizations = Vec::from_iter(written.deliveries.iter().flat_map(|delivery| {
        let own = delivery.resources.iter().filter(|it| is_applier(it));
        own.map(move |resource| Located { delivery, resource })
    }));
    // A trial build of each folder tells which Kustomizations others deliver.
    let (mut delivered, mut targets) = (FxHashSet::default(), FxHashSet::default());
    let mut appliers_in = |walk: &mut Walk, folder: &Path, except: Span| {
        let resources = walk.builder.build(folder, None).resources;
        let places = resources.iter().filter(|it| is_applier(it) && it.place != except);
        places.map(|it| delivered.insert(it.place)).count()
    };
    for it in &kustomizations {
        if let Some(folder) = walk.folder_of(it.resource, *it) {
            appliers_in(&mut walk, &folder, it.resource.place);
            targets.insert(folder);
        }
    }
    let mut tops = Vec::new();
    for file in walk.builder.tops() {
        let folder = file.parent().unwrap_or(file);
        let is_target = folder.ancestors().any(|it| targets.contains(it));
        let is_leaf = is_target || appliers_in(&mut walk, folder, Span::NONE) == 0;
        tops.push((is_leaf, file, folder));
    }
    tops.sort();
    walk.builder.start_over();

    let mut roots = kustomizations.clone();
    roots.retain(|it| !delivered.contains(&it.resource.place));
    roots.sort_by_key(|it| it.resource.name() != "flux-system");
    roots.iter().for_each(|root| walk.start_at(*root));
    let leaves = tops.split_off(tops.partition_point(|top| !top.0));
    tops.iter().for_each(|(_, file, folder)| walk.start_in(file, folder));
    kustomizations.iter().for_each(|it| walk.start_at(*it));
    leaves.iter().for_each(|(_, file, folder)| walk.start_in(file, folder));

    for delivery in &written.deliveries {
        let loose = delivery.resources.iter().filter(|it| !walk.builder.used.contains(&*it.file));
        walk.catalog.add(Delivery { resources: loose.cloned().collect(), ..Delivery::default() });
    }
    found.unread.append(&mut walk.problems);
    walk.catalog
}

fn as_written(repository: &Repository, builder: &Builder) -> Catalog {
    let mut folders = BTreeMap::<_, Build>::new();
    let is_manifest = |file: &&PathBuf| {
        !is_kustomization(file) && file.extension().is_some_and(|it| it != "gotmpl")
    };
    for file in repository.files.iter().filter(is_manifest) {
        builder.read(file, folders.entry(file.parent()).or_default());
    }
    let mut catalog = Catalog::default();
    for Build { resources, .. } in folders.into_values().filter(|it| !it.resources.is_empty()) {
        catalog.add(Delivery { resources, ..Delivery::default() });
    }
    catalog
}

fn is_applier(resource: &Resource) -> bool {
    resource.kind == "Kustomization" && resource.group == "kustomize.toolkit.fluxcd.io"
}

impl Walk<'_> {
    /// Starts at a Kustomization that nothing has delivered.
    fn start_at(&mut self, root: Located) {
        if self.reached.contains(&root.resource.place) {
            return;
        }
        let folder = root.resource.file.parent().unwrap_or(self.repository.root);
        let cluster = folder.parent().filter(|_| folder.ends_with("flux-system")).unwrap_or(folder);
        let first = self.catalog.deliveries.len();
        // What lies beside it is applied by the same hand.
        let beside = root
            .delivery
            .resources
            .iter()
            .filter(|it| it.kind == "ConfigMap" || it.kind == "Secret");
        let beside = beside.filter(|it| !self.builder.used.contains(&*it.file));
        let resources = beside.chain([root.resource]).cloned().collect();
        self.catalog.add(Delivery {
            resources,
            cluster: Some(cluster.into()),
            ..Delivery::default()
        });
        self.descend(first);
    }

    fn start_in(&mut self, file: &Path, folder: &Path) {
        if self.builder.used.contains(file) {
            return;
        }
        let Build { resources, follows_names, patches_a_release, problems } =
            self.builder.build(folder, None);
        if patches_a_release || resources.iter().any(|it| is_release(it) || is_applier(it)) {
            self.problems.extend(problems);
        }
        let cluster = resources.iter().any(is_applier).then(|| folder.into());
        self.catalog.add(Delivery { resources, follows_names, cluster, ..Delivery::default() });
        self.descend(self.catalog.deliveries.len() - 1);
    }

    /// Breadth first, so that a cluster's settings are known before the Kustomizations that use them.
    fn descend(&mut self, first: usize) {
        let mut queue = VecDeque::from([first]);
        while let Some(parent) = queue.pop_front() {
            for position in 0..self.catalog.deliveries[parent].resources.len() {
                if let Some(delivery) = self.apply(parent, position) {
                    queue.push_back(self.catalog.deliveries.len());
                    self.catalog.add(delivery);
                }
            }
        }
    }

    fn apply(&mut self, parent: usize, position: usize) -> Option<Delivery> {
        let parent = &self.catalog.deliveries[parent];
        let written = Some(&parent.resources[position]).filter(|it| is_applier(it))?;
        let mut resource = written.clone();
        let open = Variables::of(&self.catalog, parent, written)
            .substitute(&mut resource.node, &|_| false);
        resource.note_id();
        self.reached.insert(resource.place);
        let cluster = parent.cluster.clone()?;
        let id = format!("{} {}", resource.name(), text(&resource.node, "spec.path"));
        if !self.applied.insert((cluster.clone(), resource.namespace().into(), id)) {
            return None;
        }
        let folder = self.folder_of(&resource, Located { delivery: parent, resource: written });
        let Some(folder) = folder.filter(|_| self.catalog.deliveries.len() < MAX_DELIVERIES) else {
            let place =
                at(&resource.node, "spec.path").map_or(resource.place, |it| it.origin.value_span());
            let message =
                "the folder of this Kustomization is not here, so releases in it are not read";
            self.problems.push(Problem::at(place, message));
            return None;
        };
        let mut build = self.builder.build(&folder, at(&resource.node, "spec"));
        self.problems.append(&mut build.problems);
        let files = [&resource.file].into_iter().chain(&resource.more_files).chain(&parent.files);
        let patches = values::ValuePath::of_keys(["spec", "patches"]);
        let has_open_variables =
            parent.kustomization.is_some() && open.iter().any(|it| it.could_set(&patches));
        Some(Delivery {
            resources: build.resources,
            follows_names: build.follows_names,
            cluster: Some(cluster),
            files: files.cloned().collect(),
            kustomization: Some(Applier { resource, has_open_variables }),
        })
    }

    fn folder_of(&self, kustomization: &Resource, seeker: Located) -> Option<PathBuf> {
        let reference = Reference::new(at(&kustomization.node, "spec.sourceRef")?, kustomization);
        let written = text(&kustomization.node, "spec.path");
        let mut path = normalize(Path::new(written.trim_start_matches('/')));
        if reference.kind == "ExternalArtifact" {
            path = self.before_copying(&reference.name, &path, kustomization).unwrap_or(path);
        }
        let source = self.written.source(&reference, seeker);
        let url = source.map(|it| text(&it.resource.node, "spec.url")).unwrap_or_default();
        let Repository { sources, root, .. } = self.repository;
        let checkout = self.repository.checkout_of(&url, &path.to_string_lossy());
        // An artifact or a bucket is often made from one folder of the repository.
        let is_packed = reference.kind != "GitRepository" && !path.as_os_str().is_empty();
        let around =
            kustomization.file.ancestors().take_while(|it| is_packed && it.starts_with(root));
        let mut folders = checkout
            .as_deref()
            .into_iter()
            .chain(around.skip(1))
            .map(|top| normalize(&top.join(&path)));
        folders.find(|folder| sources.is_folder(folder))
    }

    /// Where the nearest ArtifactGenerator takes an artifact's `path` from.
    fn before_copying(&self, artifact: &str, path: &Path, seeker: &Resource) -> Option<PathBuf> {
        let generators = self.written.of_kind("ArtifactGenerator").filter_map(|generator| {
            let mut artifacts = list(&generator.node, "spec.artifacts").iter();
            Some((generator, artifacts.find(|it| text(it, "name") == artifact)?))
        });
        let (_, artifact) = generators.max_by_key(|(it, _)| it.shared_folders(seeker))?;
        list(artifact, "copy").iter().rev().find_map(|copy| {
            let [from, to] = ["from", "to"].map(|field| {
                let text = text(copy, field);
                PathBuf::from(text.split_once('/').unwrap_or_default().1.trim_end_matches("**"))
            });
            Some(normalize(&from.join(path.strip_prefix(to).ok()?)))
        })
    }
}
