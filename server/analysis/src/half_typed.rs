//! Asks every question at each stage of typing a file, at the cursor and further up.

use crate::testing::{GAME, Project, UMBRELLA};

const TEMPLATE: &str = r#"{{/* é */}}{{- define "a.b" -}}{{ $x := index .Values "lo\"g" 0 | quote }}{{ end }}
k: {{ range $k, $v := (.Values.log).my-key }}{{ include `a.b` (dict "é" $.Files.Get "x") }}
{{- else if not 'c' -1.5 }}{{ template "a.b" . }}{{ break }}{{ end }}"#;
const VALUES: &str = "# é\r\nlog: &l\r\n  a b: 'x: y' # c\r\n  \"é\": {k: [1, {z: *l}], level: \"{{ .Values.port }}\"}\nl:\n- - a: |\n      {{ $.Values.log }}\n? x\n---\nport: 7000";
const DEPLOY: &str = "proc_desc:\n- chart_name: lobby\n  instance_count: 1\n- {chart_name: robot}";
const CHART: &str = "name: robot\ndependencies:\n- {name: kit, repository: 'file://../kit'}";

#[test]
fn no_question_panics_and_every_span_lies_in_the_text() {
    let project = Project::new(&[GAME, UMBRELLA].concat());
    let files = [
        ("charts/lobby/a.tpl", TEMPLATE),
        ("values/dev/lobby.yaml", VALUES),
        ("values/default/deploy.yaml", DEPLOY),
        ("charts/robot/Chart.yaml", CHART),
    ];
    for (name, whole) in files {
        let places: Vec<usize> =
            whole.char_indices().map(|(offset, _)| offset).chain([whole.len()]).collect();
        let stages = places.iter().map(|end| (&whole[..*end], *end));
        for (text, offset) in stages.chain(places.iter().map(|offset| (whole, *offset))) {
            let path = project.path(name);
            let sources = project
                .snapshot
                .sources
                .updated([chart::sources::Change::Edited(path.clone(), text.to_string().into())]);
            let snapshot = &crate::Snapshot { sources, ..project.snapshot.clone() };
            let spans = [
                Vec::from_iter(crate::hover(snapshot, &path, offset).and_then(|hover| hover.span)),
                crate::definition(snapshot, &path, offset),
                crate::highlights(snapshot, &path, offset),
                crate::selections(snapshot, &path, offset),
                crate::references(snapshot, &path, offset).iter().map(|found| found.span).collect(),
                crate::hints(snapshot, &path, 0..text.len())
                    .iter()
                    .map(|hint| hint.after)
                    .collect(),
                crate::tokens(snapshot, &path).iter().map(|(span, _)| *span).collect(),
                crate::document_symbols(snapshot, &path)
                    .iter()
                    .flat_map(|symbol| [symbol.span, symbol.name_span])
                    .collect(),
            ];
            for span in spans.concat() {
                let file = snapshot.sources.file(span.file).unwrap();
                assert!(file.text().get(span.range()).is_some(), "{span:?} at {offset} of {text}");
            }
            for completion in crate::completions(snapshot, &path, offset) {
                assert!(
                    text.get(completion.range).is_some(),
                    "{} at {offset} of {text}",
                    completion.label
                );
            }
            crate::signature(snapshot, &path, offset);
            crate::folds(snapshot, &path);
            crate::actions(snapshot, &path, offset);
            _ = crate::rename(snapshot, &path, offset, "other");
        }
    }
}
