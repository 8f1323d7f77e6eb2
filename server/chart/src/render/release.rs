//! Renders a release, as `helm template` does.

use template::{Evaluator, Library, Runtime};
use values::{Map, Problem, Result, Value};

use super::capabilities::{self, KubeVersion};
use super::context::{Cluster, Contexts};
use super::{Observer, Output, Rendered, manifests};
use crate::helm::schema;
use crate::metadata::satisfies;
use crate::{Options, Resolved, Sources};

const MAX_NAME_LENGTH: usize = 53;

pub fn render(
    sources: &Sources,
    resolved: &Resolved,
    options: &Options,
    observer: &mut Observer,
    rendered: &mut Rendered,
) -> Result<()> {
    if let Some(absent) = &resolved.absent {
        let what = if resolved.tree.chart.is_absent {
            "its chart is"
        } else {
            "a dependency of its chart is"
        };
        let mut problem = Problem::at(
            absent.place,
            format!("the release cannot be rendered, because {what} not here"),
        );
        problem.help.clone_from(&absent.help);
        return Err(problem.of_kind(values::ProblemKind::AbsentChart));
    }
    let cluster = cluster(resolved, options)?;
    let skips_schema = resolved.target.environment.declaration().is_some_and(|it| it.skips_schema);
    let mut findings = schema::Findings::default();
    let mut outcome = Ok(());
    // Compiling a schema takes about as long as the render, so it gets the other core.
    rayon::in_place_scope(|scope| {
        if !(options.skip_schema_validation || skips_schema)
            && resolved.tree.mounts().iter().any(|(_, tree)| tree.chart.schema.is_some())
        {
            scope.spawn(|_| findings = schema::check(sources, &resolved.tree, &resolved.values));
        }
        let contexts = Contexts::new(sources, resolved, &cluster, observer.trace.is_some());
        let has_manifests = |output: &Output| !output.path.ends_with("NOTES.txt");
        // Reading an output takes about as long as rendering it, so that starts at once.
        let read_ahead = |output: &Output| {
            if has_manifests(output) && manifests::is_unread(output) {
                let output = output.clone();
                scope.spawn(move |_| _ = manifests::read(&output, resolved.dialect));
            }
        };
        outcome =
            super::run(sources, resolved, &contexts, options, observer, rendered, &read_ahead);
        rendered.outputs.retain(has_manifests);
    });
    if outcome.is_ok() && (rendered.errors.is_empty() || options.keeps_going) {
        manifests::sort(sources, rendered, resolved.dialect);
    }
    rendered.errors.splice(0..0, findings.violations);
    rendered.notes.extend(findings.unchecked);
    outcome
}

/// Checks that Helm would install the chart there at all.
pub fn cluster(resolved: &Resolved, options: &Options) -> Result<Cluster> {
    let Resolved { target, dialect, tree, .. } = resolved;
    let (environment, metadata) = (&target.environment, &tree.chart.metadata);
    if metadata.is_library() {
        let problem = Problem::at(metadata.span("type"), "a library chart has no release");
        return Err(problem.help("render a chart that depends on it"));
    }
    let pick = |given: &Option<String>, configured: &Option<String>, default: &str| {
        [given, configured]
            .into_iter()
            .flatten()
            .find(|text| !text.is_empty())
            .map_or(default.into(), String::clone)
    };
    let name = pick(&options.release_name, &environment.release_name, "release-name");
    check_name(&name)?;
    let kube_version = KubeVersion::parse(
        &pick(&options.kube_version, &environment.kube_version, dialect.capabilities.kube_version),
        dialect,
    )?;
    if !metadata.kube_version.is_empty() && !satisfies(&kube_version.plain, &metadata.kube_version)
    {
        let message = format!(
            "the chart's kubeVersion `{}` rules out Kubernetes {}",
            metadata.kube_version, kube_version.plain
        );
        let help = "name your cluster's version with `--kube-version`, or `kubeVersion` in helm-layers.yaml";
        return Err(Problem::at(metadata.span("kubeVersion"), message).help(help));
    }
    let release = Map::from_iter([
        ("Name", Value::from(name)),
        ("Namespace", pick(&options.namespace, &environment.namespace, "default").into()),
        ("IsUpgrade", options.is_upgrade.into()),
        ("IsInstall", (!options.is_upgrade).into()),
        ("Revision", 1_isize.into()),
        ("Service", "Helm".into()),
    ]);
    let api_versions = [&environment.api_versions[..], &options.api_versions].concat();
    Ok(Cluster {
        release: release.into(),
        capabilities: capabilities::build(dialect, &kube_version, &api_versions),
    })
}

fn check_name(name: &str) -> Result<()> {
    let is_label = |label: &str| {
        let allowed = label
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
        allowed && !label.is_empty() && !label.starts_with('-') && !label.ends_with('-')
    };
    if name.len() <= MAX_NAME_LENGTH && name.split('.').all(is_label) {
        return Ok(());
    }
    let help = format!(
        "use at most {MAX_NAME_LENGTH} lower-case letters, digits, dashes and dots, starting and ending with a letter or digit"
    );
    Err(Problem::new(format!("`{name}` cannot be a release's name")).help(help))
}

/// The release name that `--name-template` gives.
pub fn name_from_template(sources: &Sources, text: &str, options: &Options) -> Result<String> {
    let file = sources.adopt("--name-template", text.into());
    if let Some(problem) = file.template().problems(options.helm).into_iter().next() {
        return Err(problem);
    }
    let mut library = Library::default();
    library.add("name".into(), file.template());
    let (draft, outcome) = Evaluator::new(&library, Runtime::new(options.helm, options.chance))
        .render(b"name", Value::MISSING);
    outcome.map(|()| String::from_utf8_lossy(&draft.bytes).into_owned())
}
