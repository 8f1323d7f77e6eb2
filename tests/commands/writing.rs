//! `template` and `merge-values` where they differ from atdtool: they lose nothing.

use crate::Scratch;

const TEMPLATE: &str = "template charts -p values -o out";

fn tree(template: &str, deploy: &str) -> Scratch {
    Scratch::new(&format!(
        "-- charts/app/Chart.yaml\n{{apiVersion: v2, name: app, version: 1.0.0}}\n-- charts/app/cfg/a.txt.tpl\n{template}\n-- values/deploy.yaml\n{deploy}"
    ))
}

const TWO: &str = "proc_desc: [{chart_name: app, instance_type_id: 1, instance_count: 2}]";

#[test]
fn nothing_is_written_unless_everything_renders() {
    let scratch = tree("{{ if eq .Values.instance_id 1 }}{{ fail \"the second\" }}{{ end }}", TWO);
    scratch.fails(TEMPLATE, 1, &["the second", "app 0.0.1.1"]);
    assert!(!scratch.path("out").exists());
}

#[test]
fn two_contents_for_one_path_are_refused() {
    tree("{{ .Values.instance_id }}", TWO).fails(
        &format!("{TEMPLATE} -s global.bus_addr=x"),
        1,
        &["different contents to app/cfg/a_x.txt"],
    );
    let same = tree("same", TWO);
    same.stdout(&format!("{TEMPLATE} -s global.bus_addr=x"));
    assert_eq!(same.read("out/app/cfg/a_x.txt"), "same\n");
}

#[test]
fn no_name_leads_out_of_the_output_folder() {
    tree("x", TWO).fails(
        &format!("{TEMPLATE} -s global.bus_addr=/../../../../x"),
        1,
        &["outside the output folder"],
    );
    tree("x", &TWO.replace("app", "../charts/app")).fails(
        TEMPLATE,
        1,
        &["outside the output folder"],
    );
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_output_folder() {
    use std::os::unix::fs::symlink;
    let scratch = tree("new", TWO);
    scratch.write("elsewhere/kept", "old");
    scratch.write("out/app/cfg/other", "");
    symlink(scratch.path("elsewhere/kept"), scratch.path("out/app/cfg/a_0.0.1.0.txt")).unwrap();
    scratch.stdout(TEMPLATE);
    assert_eq!(
        [scratch.read("elsewhere/kept"), scratch.read("out/app/cfg/a_0.0.1.0.txt")],
        ["old", "new\n"]
    );

    std::fs::remove_dir_all(scratch.path("out/app")).unwrap();
    symlink(scratch.path("elsewhere"), scratch.path("out/app")).unwrap();
    scratch.fails(TEMPLATE, 1, &["a symbolic link leads out"]);
    assert!(!scratch.path("elsewhere/cfg").exists());
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = tree("new", TWO);
    let name = "out/app/cfg/a_0.0.1.0.txt";
    scratch.write(name, "old");
    std::fs::set_permissions(scratch.path(name), PermissionsExt::from_mode(0o750)).unwrap();
    scratch.stdout(TEMPLATE);
    assert_eq!(
        (
            scratch.read(name).as_str(),
            scratch.path(name).metadata().unwrap().permissions().mode() & 0o777
        ),
        ("new\n", 0o750)
    );
}

#[test]
fn a_failed_write_leaves_the_old_files_and_no_others() {
    let scratch = tree("new", TWO);
    scratch.write("out/app/cfg/a_0.0.1.0.txt", "old");
    scratch.write("out/app/cfg/a_0.0.1.1.txt/in-the-way", "");
    scratch.fails(TEMPLATE, 1, &["cannot write out/app/cfg/a_0.0.1.1.txt"]);
    assert_eq!(scratch.read("out/app/cfg/a_0.0.1.0.txt"), "old");
    assert_eq!(scratch.path("out/app/cfg").read_dir().unwrap().count(), 2);
}

#[test]
fn the_older_dialect_gets_its_own_values() {
    let keys = "world_id instance_id zone_base logic_id uniq_id bus_addr_template addr_total_bits world_right_bits zone_right_bits func_right_bits";
    let template: String = keys
        .split(' ')
        .map(|key| format!("{{{{ printf \"%v:%T\" .Values.{key} .Values.{key} }}}} "))
        .collect();
    let deploy = "bus_addr_template: world:4.zone:9.function:7.instance:12\nworld_id: 3\nzone_id: 5\nproc_desc: [{chart_name: app, instance_type_id: 11, num: 1, start_ins_id: 2}]";
    let scratch = tree(&template, deploy);
    scratch.stdout(TEMPLATE);
    // As recorded from atdtool v1.0.3.
    let expected = "3:int 2:int 1000:uint32 3005:uint32 807972866:uint32 4.9.7.12:string 32:uint8 28:uint8 19:uint8 12:uint8 \n";
    assert_eq!(scratch.read("out/app/cfg/a_3.5.11.2.txt"), expected);
    tree("", &deploy.replace("num:", "instance_count:")).fails(
        TEMPLATE,
        1,
        &["unknown key `instance_count`", "selects the older dialect"],
    );
    tree("", &deploy.replace("world:4", "world:5")).fails(TEMPLATE, 1, &["total 32"]);
}

#[test]
fn where_atdtool_crashes_the_cause_is_named() {
    let scratch = tree("", TWO);
    scratch.fails(&format!("{TEMPLATE} -s global.k=null"), 1, &["`k` to null"]);
    scratch.write("charts/app/values.yaml", "type_name: 7");
    scratch.fails(TEMPLATE, 1, &["charts/app/values.yaml:1", "must be text"]);
    tree("", "proc_desc: [~]").fails(TEMPLATE, 1, &["deploy.yaml:1", "must be a map"]);
}

#[test]
fn merge_values_can_print() {
    assert_eq!(tree("", TWO).stdout("merge-values charts/app -s a.b=1 -o -"), "a:\n  b: 1\n");
}
