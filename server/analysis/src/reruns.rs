//! A render that takes outputs over from an earlier one gives what a first render does.

use std::collections::BTreeMap;
use std::sync::Arc;

use chart::Target;
use chart::render::{Observer, Rendered};
use template::source_map::SourceMap;
use values::Dialect;

use crate::blame::{Traced, traced};
use crate::preview::target_for;
use crate::testing::Project;

const FIXED: &str = "\
-- app/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0, keywords: [b, a], dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]}
-- app/charts/db/Chart.yaml
{apiVersion: v2, name: db, version: 1.0.0}
-- app/charts/db/values.yaml
global: {shared: {inner: {own: 1}}}
";

const TEMPLATES: &[&str] = &[
    "{{ .Values.n }}",
    "{{ typeOf .Values.n }} {{ hasKey .Values `gone` }}",
    "{{ toJson .Values }}",
    "{{ (.Values.m).a }}",
    "{{ if .Values.m }}filled{{ end }}",
    "{{ len (.Values.m | default dict) }}",
    "{{ kindOf .Values.m }}",
    "{{ range $k, $_ := .Values.m }}{{ $k }}{{ end }}",
    "{{ range .Values.l }}{{ .x }}{{ end }}",
    "{{ (deepCopy .Values.AsMap).m }}",
    "{{ $m := deepCopy (.Values.m | default dict) }}{{ set $m `a` 5 | toJson }}",
    "{{ $_ := set .Values `n` (add1 .Values.n) }}",
    "{{ $_ := set (.Values.m | default dict) `a` .Values.n }}",
    "{{ $_ := unset (.Values.m | default dict) `a` }}",
    "{{ $_ := merge (.Values.m | default dict) (.Values.extra | default dict) }}",
    "{{ range .Values.l }}{{ $_ := set . `x` $.Values.n }}{{ end }}",
    "{{ $_ := set . `mine` (dict `n` .Values.n) }}",
    "{{ with .mine }}{{ $_ := set . `n` 0 }}{{ end }}",
    "{{ .mine }}",
    "{{ $_ := set .Release `Name` (toString .Values.n) }}",
    "{{ .Release.Name }} {{ keys .Subcharts }}",
    "{{ .Values.global | toJson }}",
    "{{ (((.Values.global).shared).inner).own }}",
    "{{ with ((.Values.global).shared).inner }}{{ $_ := set . `own` $.Values.n }}{{ end }}",
    "{{ include `helper` . }}",
    "{{ tpl (.Values.text | default ``) . }}",
    "{{ .Files.Get `data` | trim }}",
    "{{ range $_, $bytes := .Files }}{{ len $bytes }}{{ end }}",
    "{{ sortAlpha .Chart.Keywords }}",
    "{{ .Chart.Keywords }}",
    "{{ randAlpha 4 }}",
    "{{ if eq (toString .Values.n) `2` }}{{ randAlpha 4 }}{{ end }}",
    "{{ .Values.m.a }}",
];

const FILES: &[(&str, &[&str])] = &[
    ("app/templates/a.yaml", TEMPLATES),
    ("app/templates/b.yaml", TEMPLATES),
    ("app/templates/c.yaml", TEMPLATES),
    ("app/templates/d.yaml", TEMPLATES),
    ("app/charts/db/templates/a.yaml", TEMPLATES),
    ("app/data", &["one", "three"]),
    (
        "app/templates/_h.tpl",
        &[
            "{{ define `helper` }}{{ .Values.n }}{{ end }}",
            "{{ define `helper` }}{{ $_ := set .Values `gone` 1 }}{{ end }}",
            "",
        ],
    ),
    ("app/charts/db/templates/_h.tpl", &["{{ define `helper` }}db{{ end }}", ""]),
];

/// Each key of the values, with what it may hold. An empty text leaves it out.
const KEYS: &[(&str, &[&str])] = &[
    ("n", &["1", "2", "'1'"]),
    ("gone", &["", "false"]),
    ("m", &["", "{}", "{a: 1}", "{a: 2}", "{a: {b: 1}}", "{a: {b: 2}, c: 1}"]),
    ("extra", &["", "{}", "{a: 9}"]),
    ("l", &["[]", "[{x: 1}]", "[{x: 2}]"]),
    (
        "text",
        &["", "'{{ .Values.n }}'", "'{{ define `helper` }}own{{ end }}{{ include `helper` . }}'"],
    ),
    ("global", &["", "{shared: {inner: {}}}", "{shared: {inner: {own: 2}}}"]),
    ("db", &["{n: 1}", "{n: 2, m: {a: 1}}", "{enabled: false}"]),
];

fn release(project: &Project) -> Target {
    target_for(&project.snapshot, &project.path("app/templates/a.yaml")).unwrap()
}

fn render(project: &Project) -> Arc<Rendered> {
    project.snapshot.render(&release(project)).unwrap()
}

fn outcome(rendered: &Rendered) -> Vec<String> {
    let outputs = rendered.outputs.iter().map(|it| format!("{}: {}", it.path, it.text));
    outputs.chain(rendered.errors.iter().map(ToString::to_string)).collect()
}

fn causes(map: &SourceMap) -> Vec<String> {
    let describe = |it| {
        let sources: [Vec<_>; 2] = [map.values(it).collect(), map.conditions(it).collect()];
        format!("{:?} {:?} {:?} {sources:?}", it.range, it.writer, it.trail)
    };
    map.segments.iter().map(describe).collect()
}

#[test]
fn any_edits_render_and_trace_as_a_first_render_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pick = |choices: &[(&'static str, &[&'static str])]| {
        let (name, texts) = choices[random.usize(..choices.len())];
        (name, texts[random.usize(..texts.len())])
    };
    let file = |(name, text): (&&str, &&str)| format!("-- {name}\n# {text}\n");
    let values = |keys: &BTreeMap<&str, &str>| {
        let set = keys.iter().filter(|(_, value)| !value.is_empty());
        let lines: String = set.map(|(key, value)| format!("'{key}': {value}\n")).collect();
        format!("-- app/values.yaml\n{lines}")
    };
    let first = |(name, texts): &(&'static str, &[&'static str])| (*name, texts[0]);
    let mut files: BTreeMap<_, _> = FILES.iter().map(first).collect();
    let mut keys: BTreeMap<_, _> = KEYS.iter().map(first).collect();
    let mut project = Project::new(FIXED).edited(&String::from_iter(files.iter().map(file)));
    for turn in 0..3000 {
        let edit = if turn % 3 == 1 {
            let (name, text) = pick(FILES);
            files.insert(name, text);
            file((&name, &text))
        } else {
            keys.extend([pick(KEYS)]);
            values(&keys)
        };
        project = project.edited(&edit);
        // Only under Helm 3 does `sortAlpha` change a list of the context in place.
        let helm = Some([Dialect::HELM_3, Dialect::HELM_4][turn / 500 % 2]);
        project.snapshot.settings.helm = helm;
        let whole =
            [FIXED.into(), String::from_iter(files.iter().map(file)), values(&keys)].concat();
        let mut fresh = Project::new(&whole);
        fresh.snapshot.settings.helm = helm;
        let expected = outcome(&render(&fresh));
        assert_eq!(outcome(&render(&project)), expected, "after\n{edit}\nin\n{whole}");

        let (snapshot, target) = (&project.snapshot, release(&project));
        let sources = &snapshot.sources;
        let lazily = traced(snapshot, &target).unwrap();
        if turn % 5 == 0 {
            let observer = &mut Observer { trace: Some(sources.trace(None)), cancelled: None };
            let at_once = Traced::new(snapshot.run(&snapshot.resolve(&target).unwrap(), observer));
            for output in 0..at_once.rendered.outputs.len() {
                let expected = causes(at_once.map(sources, output));
                assert_eq!(causes(lazily.map(sources, output)), expected, "{output} in\n{whole}");
            }
        }
    }
}

#[test]
fn only_the_files_that_an_edit_reaches_run_again() {
    let padding = "# Long enough for the text to have an address of its own.";
    let project = Project::new(FIXED).edited(&format!(
        "-- app/values.yaml\nm: {{a: 1, b: 1}}\n\
        -- app/templates/a.yaml\n{padding} {{{{ .Values.m.a }}}}\n\
        -- app/templates/b.yaml\n{padding} {{{{ .Values.m.b }}}}\n\
        -- app/templates/c.yaml\n{padding} {{{{ include `helper` . }}}}\n\
        -- app/templates/_h.tpl\n{{{{ define `helper` }}}}{{{{ end }}}}"
    ));
    let ran = |before: &Project, edit: &str| {
        let (before, after) = (render(before), render(&before.edited(edit)));
        let pairs = before.outputs.iter().zip(&after.outputs);
        let fresh = pairs.filter(|(before, after)| before.text.as_ptr() != after.text.as_ptr());
        Vec::from_iter(fresh.map(|(_, after)| after.path.clone()))
    };
    let edit = "-- app/values.yaml\n# It moves every key.\nm: {a: 1, b: 2}";
    assert_eq!(ran(&project, edit), ["app/templates/b.yaml"]);
    let helper = "-- app/templates/_h.tpl\n{{ define `helper` }}x{{ end }}";
    assert_eq!(ran(&project.edited(edit), helper), ["app/templates/c.yaml"]);
    let reader =
        format!("-- app/charts/db/templates/g.yaml\n{padding} {{{{ .Values.global.a.b.c }}}}");
    let global =
        |c| format!("-- app/values.yaml\nm: {{a: 1, b: 1}}\nglobal: {{a: {{b: {{c: {c}}}}}}}");
    let project = project.edited(&reader).edited(&global(1));
    assert_eq!(ran(&project, &global(2)), ["app/charts/db/templates/g.yaml"]);
}

#[test]
fn another_release_name_or_cluster_takes_nothing_over() {
    let template = "# {{ .Release.Name }} {{ .Capabilities.KubeVersion.Version }}";
    let mut project = Project::new(FIXED).edited(&format!("-- app/templates/a.yaml\n{template}"));
    for (name, version) in [("a", "v1.30.0"), ("b", "v1.30.0"), ("b", "v1.31.0")] {
        let config = format!("-- helm-layers.yaml\nreleaseName: {name}\nkubeVersion: {version}");
        project = project.edited(&config);
        assert_eq!(render(&project).outputs[0].text, format!("# {name} {version}\n"));
    }
}
