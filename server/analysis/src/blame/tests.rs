use bstr::ByteSlice;

use crate::testing::Project;

const CHART: &str = "
-- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- web/values.yaml
name: shop
tag: ''
secure: true
plain: false
size: 4
labels:
  team: blue
  tier: front
ports:
  - 80
  - 443
note: |
  first {{ .Values.name }}
  second
-- web/values-prod.yaml
labels:
  tier: edge
-- web/templates/_h.tpl
{{ define \"labels\" -}}
app: {{ .Values.name }}
fixed: yes
{{- end }}
{{ define \"pick\" }}{{ .value }}{{ end }}
";

const TEMPLATE: &str = "web/templates/a.yaml";

fn project(template: &str) -> Project {
    Project::new(&format!("{CHART}-- {TEMPLATE}\n{template}")).in_environment("prod")
}

/// Each line of output as `text | writer < callers | values | conditions`.
#[track_caller]
fn check(template: &str, expected: &[&str]) {
    let project = project(template);
    let (snapshot, path) = (&project.snapshot, project.path(TEMPLATE));
    let traced = super::traced(snapshot, &super::target_for(snapshot, &path).unwrap()).unwrap();
    assert!(traced.rendered.is_whole, "{:?}", traced.rendered.errors);
    let (text, map) = (&traced.rendered.outputs[0].text, traced.map(&snapshot.sources, 0));
    let place = |span| project.place(span).rsplit('/').next().unwrap().to_string();
    let keys = |sources: Vec<&template::source_map::Source>| {
        let mut names: Vec<_> = sources
            .iter()
            .map(|source| {
                source.origin.map_or(source.key.to_string(), |origin| {
                    format!("{}@{}", source.key, place(origin.key))
                })
            })
            .collect();
        names.sort();
        names.join(" ")
    };
    let mut start = 0;
    let describe = |line: &[u8]| {
        let blame = map.blame(text, start..start + line.len()).unwrap();
        start += line.len() + 1;
        let chain: Vec<String> =
            [blame.writer].iter().chain(blame.via).map(|span| place(*span)).collect();
        format!(
            "{} | {} | {} | {}",
            line.trim().as_bstr(),
            chain.join(" < "),
            keys(blame.values),
            keys(blame.conditions)
        )
        .trim_end_matches([' ', '|'])
        .to_string()
    };
    assert_eq!(text.lines().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn text_and_values_have_their_lines() {
    check(
        "a: 1\nb: {{ .Values.name | upper | quote }}\nc: {{ .Values.nope }}{{ .Values.tag }}",
        &[
            "a: 1 | a.yaml:1",
            "b: \"SHOP\" | a.yaml:2 | name@values.yaml:1",
            "c: | a.yaml:3 | nope tag@values.yaml:2",
        ],
    );
}

#[test]
fn to_yaml_sends_each_line_to_its_own_layer() {
    check(
        "m:\n  {{- toYaml .Values.labels | nindent 2 }}\nl:\n{{ toYaml .Values.ports | trim }}",
        &[
            "m: | a.yaml:1",
            "team: blue | a.yaml:2 | labels.team@values.yaml:7",
            "tier: edge | a.yaml:2 | labels.tier@values-prod.yaml:2",
            "l: | a.yaml:3",
            "- 80 | a.yaml:4 | ports[0]@values.yaml:10",
            "- 443 | a.yaml:4 | ports[1]@values.yaml:11",
        ],
    );
}

#[test]
fn conditions_are_kept_apart() {
    check(
        "{{- if .Values.secure -}}\na: {{ .Values.tag | default .Values.name }}\n{{- end }}\n{{- if .Values.plain }}\nb: 1\n{{- end }}\nc: {{ ternary .Values.size 0 .Values.secure }}\nd: x{{ if .Values.plain }}y{{ end }}",
        &[
            "a: shop | a.yaml:2 | name@values.yaml:1 | secure@values.yaml:3 tag@values.yaml:2",
            "c: 4 | a.yaml:7 | size@values.yaml:5 | secure@values.yaml:3",
            "d: x | a.yaml:8 |  | plain@values.yaml:4",
        ],
    );
}

#[test]
fn a_variable_depends_on_the_blocks_that_could_assign_it() {
    check(
        "{{ $v := 1 }}{{ if .Values.plain }}{{ $v = 2 }}{{ end -}}\n\nv: {{ $v }}",
        &["v: 1 | a.yaml:3 |  | plain@values.yaml:4"],
    );
}

#[test]
fn helpers_name_their_callers_and_keep_what_they_are_handed() {
    check(
        "{{ include \"labels\" . }}\nx: {{ include \"pick\" (dict \"value\" .Values.size \"other\" .Values.name) }}",
        &[
            "app: shop | _h.tpl:2 < a.yaml:1 | name@values.yaml:1",
            "fixed: yes | _h.tpl:3 < a.yaml:1",
            "x: 4 | a.yaml:2 | size@values.yaml:5",
        ],
    );
}

#[test]
fn a_round_trip_through_yaml_keeps_each_line_s_writer() {
    check(
        "{{ merge (deepCopy .Values.labels) (include \"labels\" . | fromYaml) | toYaml }}",
        &[
            "app: shop | _h.tpl:2 < a.yaml:1 | name@values.yaml:1",
            "fixed: true | _h.tpl:3 < a.yaml:1",
            "team: blue | a.yaml:1 | labels.team@values.yaml:7",
            "tier: edge | a.yaml:1 | labels.tier@values-prod.yaml:2",
        ],
    );
}

#[test]
fn tpl_leads_to_the_line_of_the_values_file() {
    let expected = [
        "t: | | a.yaml:1",
        "first shop | values.yaml:13 < a.yaml:2 | name@values.yaml:1 note@values.yaml:12",
        "second | values.yaml:14 < a.yaml:2 | note@values.yaml:12",
    ];
    check(
        "t: |\n{{- tpl .Values.note . | trim | nindent 2 }}",
        &expected.map(|line| if line.starts_with("t:") { "t: | | a.yaml:1" } else { line }),
    );
    check(
        "{{ tpl (toYaml (pick .Values \"note\")) . | trim }}",
        &[
            "note: | | values.yaml:12 < a.yaml:1 | note@values.yaml:12",
            &expected[1].replace(":2", ":1"),
            &expected[2].replace(":2", ":1"),
        ],
    );
}

#[test]
fn loops_and_computed_keys_are_followed() {
    check(
        "{{- $d := dict }}{{ range $k, $v := .Values.labels }}{{ $_ := set $d $v 1 }}{{ end -}}\n{{ toYaml $d }}\n{{- range .Values.ports }}\np{{ . }}: 1\n{{- end }}",
        &[
            "blue: 1 | a.yaml:2 | labels.team@values.yaml:7 | labels@values-prod.yaml:1",
            "edge: 1 | a.yaml:2 | labels.tier@values-prod.yaml:2 | labels@values-prod.yaml:1",
            "p80: 1 | a.yaml:4 | ports[0]@values.yaml:10 | ports@values.yaml:9",
            "p443: 1 | a.yaml:4 | ports[1]@values.yaml:11 | ports@values.yaml:9",
        ],
    );
}

#[test]
fn any_other_function_is_made_from_its_arguments() {
    check(
        "a: {{ printf \"%s:%v\" .Values.name .Values.size | b64enc }}\nb: {{ trunc (int .Values.size) \"abcdef\" }}{{ trunc (int .Values.size) .Values.labels.team }}\nc: {{ (ternary .Values.labels dict .Values.secure).team }}",
        &[
            "a: c2hvcDo0 | a.yaml:1 | name@values.yaml:1 size@values.yaml:5",
            "b: abcdblue | a.yaml:2 | labels.team@values.yaml:7 size@values.yaml:5",
            "c: blue | a.yaml:3 | labels.team@values.yaml:7 | secure@values.yaml:3",
        ],
    );
}

#[test]
fn a_long_chain_of_causes_fits_the_stack() {
    check(
        "{{ $n := .Values.size }}{{ range until 100000 }}{{ $n = add $n 1 }}{{ end }}n: {{ $n }}",
        &["n: 100004 | a.yaml:1 | size@values.yaml:5"],
    );
}

/// The pieces of output that the place marked `$0` leads to; conditions are in brackets.
#[track_caller]
fn check_outputs(changes: &str, expected: &[&str]) {
    let project = project(
        "a: {{ .Values.name }}\n{{- if .Values.secure }}\n{{ include \"labels\" . }}\n{{- end }}",
    )
    .edited(changes);
    let (path, offset) = project.cursor();
    let found = super::output_ranges(&project.snapshot, &path, offset).unwrap();
    let show = |place: &super::OutputRange| {
        let text =
            found.traced.rendered.outputs[place.output].text[place.range.clone()].trim().as_bstr();
        if place.is_condition { format!("[{text}]") } else { text.to_string() }
    };
    assert_eq!(found.ranges.iter().map(show).collect::<Vec<_>>(), expected);
}

#[test]
fn a_key_and_a_template_lead_to_their_output() {
    check_outputs("-- web/values-prod.yaml\nna$0me: mall", &["mall", "mall"]);
    check_outputs("-- web/values-prod.yaml\nse$0cure: true", &["[app: shop\nfixed: yes]"]);
    check_outputs("-- web/templates/a.yaml\na: 1\nb$0: {{ .Values.size }} x\nc: 3", &["b:", "x"]);
    check_outputs("-- web/templates/a.yaml\na: {{ .Values.si$0ze }}", &["4"]);
    check_outputs(
        "-- web/templates/a.yaml\n{{ inc$0lude \"labels\" . }}\nb: 2",
        &["app: shop\nfixed: yes"],
    );
    check_outputs("-- web/templates/a.yaml\n{{ i$0f true }}a: 1{{ end }}\nb: 2", &["a: 1"]);
}

#[test]
fn a_place_in_the_output_leads_to_its_value_or_else_its_template() {
    let project = project("x: 1\ntier: {{ .Values.labels.tier }}");
    let jump = |offset| {
        let blame =
            super::blame(&project.snapshot, &project.path(TEMPLATE), None, |_| offset).unwrap();
        blame.destinations().into_iter().map(|span| project.place(span)).collect::<Vec<_>>()
    };
    assert_eq!([jump(6), jump(12)], [["web/templates/a.yaml:2"], ["web/values-prod.yaml:2"]]);
}
