//! Cases beyond each rule's example.

use super::{deploy, instance_templates, modules, numbers, overridden, stray_files, unset_reads};
use crate::rules::Rule;
use crate::rules::testing::{findings, fixed};

#[track_caller]
fn check(rule: &Rule, files: &str, expected: &[&str]) {
    assert_eq!(findings(rule, files), expected);
}

#[test]
fn a_later_global_loses_to_an_earlier_service_file() {
    let rule = &overridden::OVERRIDDEN;
    check(
        rule,
        "-- values/default/lobby.yaml\nport: 1\n-- values/prod/global.yaml\nport: 2",
        &[
            "values/prod/global.yaml:1 `port` is overridden by an earlier group's service file (prod only)",
        ],
    );
    check(rule, "-- values/prod/lobby.yaml\nport: 1\n-- values/default/global.yaml\nport: 2", &[]);
}

#[test]
fn a_null_in_a_service_file_uncovers_the_global_key() {
    check(
        &overridden::OVERRIDDEN,
        "-- charts/lobby/values.yaml\nport: 1\n-- values/default/lobby.yaml\nport:\n-- values/default/global.yaml\nport: 2",
        &[],
    );
}

#[test]
fn a_chart_may_switch_a_module_on_but_a_later_group_then_cannot_switch_it_off() {
    check(
        &overridden::OVERRIDDEN,
        "-- charts/lobby/values.yaml\ncache: {enabled: true}\n-- values/default/modules/cache.yaml\nenabled: false\n-- values/dev/modules/cache.yaml\nenabled: false",
        &[
            "values/dev/modules/cache.yaml:1 `cache.enabled` is overridden by the chart's own values.yaml (dev only)",
        ],
    );
}

#[test]
fn a_type_id_that_agrees_with_deploy_yaml_is_harmless() {
    let rule = &overridden::INSTANCE_KEY;
    check(rule, "-- charts/lobby/values.yaml\ntype_id: 11", &[]);
    check(
        rule,
        "-- charts/lobby/values.yaml\ntype_id: 12",
        &["charts/lobby/values.yaml:1 instances take `type_id` from deploy.yaml instead"],
    );
}

#[test]
fn func_name_names_the_service_file_too() {
    check(
        &stray_files::UNREAD,
        "-- charts/lobby/values.yaml\nfunc_name: hall\n-- values/default/lobby.yaml\n-- values/default/hall.yaml",
        &["values/default/lobby.yaml:1 no chart reads lobby.yaml"],
    );
}

#[test]
fn only_modules_and_deploy_yaml_may_lie_in_subfolders() {
    check(
        &stray_files::MISPLACED,
        "-- values/default/eu/global.yaml\n-- values/default/modules/eu/lobby.yaml",
        &[
            "values/default/eu/global.yaml:1 this file is not read, because it lies in a subfolder of its group",
        ],
    );
}

#[test]
fn switches_are_mended() {
    let module = "-- values/default/modules/cache.yaml\nenabled: ";
    let mended = |rest: &str| fixed(&modules::BAD_SWITCH, &[module, rest].concat());
    assert_eq!(mended("'true' # on").unwrap(), "enabled: true # on\n");
    assert_eq!(
        mended("false\n-- values/default/lobby.yaml\ncache: true").unwrap(),
        "cache: {enabled: true}\n"
    );
}

#[test]
fn one_environment_that_uses_a_module_is_enough() {
    let files = "-- values/default/modules/cache.yaml\nsize: 1\n-- values/default/lobby.yaml\ncache: {size: 2}\n-- values/prod/modules/cache.yaml\nenabled: true";
    check(&modules::NEVER_ON, files, &[]);
    check(&modules::SETTINGS_WHILE_OFF, files, &[]);
}

#[test]
fn a_guard_in_the_caller_or_a_default_protects_a_read() {
    let files = "-- values/default/modules/cache.yaml\n{enabled: true, size: 1}\n-- values/dev/modules/cache.yaml\nenabled: false\n-- charts/lobby/a.tpl\n{{ define \"size\" }}{{ .Values.cache.size }}{{ end }}\n";
    let rule = &unset_reads::UNGUARDED;
    check(rule, &[files, "{{ if .Values.cache }}{{ include \"size\" . }}{{ end }}"].concat(), &[]);
    check(rule, &[files, "{{ (.Values.cache).size | default 2 }}"].concat(), &[]);
    check(
        rule,
        &[files, "{{ include \"size\" . }}"].concat(),
        &["charts/lobby/a.tpl:1 `cache.size` is read while the module `cache` is off (dev only)"],
    );
}

#[test]
fn a_later_deploy_yaml_inherits_nothing() {
    let files = "-- values/prod/deploy.yaml\n{world_id: 2, proc_desc: []}";
    check(
        &deploy::INCOMPLETE,
        files,
        &["values/prod/deploy.yaml:1 `zone_id` is missing, so it is 0"],
    );
    check(
        &deploy::REPLACED,
        files,
        &["values/default/deploy.yaml:1 values/prod/deploy.yaml replaces this file whole"],
    );
}

#[test]
fn a_world_instance_has_a_zone_of_its_own() {
    let entries = "proc_desc:\n- {chart_name: lobby, instance_type_id: 1, instance_count: 1}\n- {chart_name: lobby, instance_type_id: 1, instance_count: 1, world_instance: true}";
    let with_zone = |zone: u8| format!("-- values/default/deploy.yaml\nzone_id: {zone}\n{entries}");
    check(&deploy::COLLISION, &with_zone(1), &[]);
    check(
        &deploy::COLLISION,
        &with_zone(0),
        &["values/default/deploy.yaml:4 two instances have the address 0.0.1.0"],
    );
}

#[test]
fn a_set_address_is_shared_by_all_instances() {
    check(
        &deploy::COLLISION,
        "-- values/default/deploy.yaml\nproc_desc: [{chart_name: lobby, instance_type_id: 1, instance_count: 2}]\n-- helm-layers.yaml\nenvironments:\n  default:\n    groups: [values/default]\n    set: {bus_addr: a}",
        &["helm-layers.yaml:4 this gives every instance the same `bus_addr` (lobby)"],
    );
}

#[test]
fn release_is_followed_into_helpers_that_an_instance_can_reach() {
    let helper = "-- charts/lobby/_kube.tpl\n{{ define \"kube\" }}{{ .root.Capabilities.KubeVersion.Major }}{{ end }}\n-- charts/lobby/a.tpl\n";
    let rule = &instance_templates::NO_RELEASE;
    check(rule, &[helper, "{{ if .Release }}{{ .Release.Name }}{{ end }}"].concat(), &[]);
    check(
        rule,
        &[helper, "{{ if .Values.x }}{{ include \"kube\" (dict \"root\" $) }}{{ end }}"].concat(),
        &["charts/lobby/_kube.tpl:1 an instance has no `.Capabilities`"],
    );
}

#[test]
fn partial_and_ignored_templates_are_not_written() {
    check(
        &instance_templates::UNWRITTEN,
        "-- charts/lobby/_a.tpl\na\n-- charts/lobby/_b.tpl\n{{ define \"b\" }}b{{ end }}\n-- charts/lobby/bin/c.tpl\nc\n-- charts/lobby/.helmignore\nbin/",
        &[
            "charts/lobby/_a.tpl:1 instances get no rendered file from this, because its name starts with `_`",
            "charts/lobby/bin/c.tpl:1 instances get no rendered file from this, because .helmignore hides it",
        ],
    );
}

#[test]
fn a_zero_in_the_chart_is_false() {
    let files = "-- charts/lobby/values.yaml\nlimit: 0\n-- charts/lobby/a.tpl\n{{ if .Values.limit }}a{{ end }}";
    check(&numbers::TRUE_ZERO, files, &[]);
}

#[test]
fn each_verb_is_matched_with_its_argument() {
    check(
        &numbers::PERCENT_D,
        "-- charts/lobby/values.yaml\n{a: 1, b: 2}\n-- charts/lobby/a.tpl\n{{ .Values.b | printf \"%v%% %d %d\" .Values.a .Values.zone_id }}",
        &["charts/lobby/a.tpl:1 `%d` prints `%!d(…)` for `b`, which is no integer to Go"],
    );
}
