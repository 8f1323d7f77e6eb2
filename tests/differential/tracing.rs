//! A trace only watches: with `--blame` a chart gives the same text, or fails in the same way.

use serde_json::Value as Json;

use crate::run::{Run, preview};
use crate::{CHARTS, Family, TEMPLATES, VALUES, seeds};

#[test]
fn templates_render_alike() {
    compare(&TEMPLATES, 16);
}

#[test]
fn values_render_alike() {
    compare(&VALUES, 30);
}

#[test]
fn charts_render_alike() {
    compare(&CHARTS, 40);
}

fn compare(family: &Family, default_rounds: u64) {
    let (mut rendered, mut failed) = (0, 0);
    for seed in seeds(default_rounds) {
        let major = if seed % 2 == 0 { "4" } else { "3" };
        for mut round in family.rounds(seed, major) {
            // There is no blame for files on disk.
            if let Some(flag) = round.flags.iter().position(|flag| flag == "--output-dir") {
                round.flags.drain(flag..flag + 2);
            }
            let folder = round.write();
            let plain = preview(major, &["--format=json"], &round, folder.path());
            let traced = preview(major, &["--format=json", "--blame"], &round, folder.path());
            if let Some(difference) = difference(&plain, &traced) {
                panic!("SEED={seed}, Helm {major}: {difference}\n{}", round.keep(folder));
            }
            *(if plain.output.is_some() { &mut rendered } else { &mut failed }) += 1;
        }
    }
    println!("{rendered} printed the same, {failed} failed in the same way");
    assert!(rendered + failed < 10 || rendered > failed, "most rounds must render");
}

fn difference(plain: &Run, traced: &Run) -> Option<String> {
    if !matches!(plain.status, Some(0 | 1))
        || (plain.status, &plain.errors) != (traced.status, &traced.errors)
    {
        let [plain, traced] =
            [plain, traced].map(|run| format!("{:?}\n{}", run.status, run.errors));
        return Some(format!("plain: {plain}\ntraced: {traced}"));
    }
    let [plain, mut traced]: [Vec<Json>; 2] = [plain.output.as_ref()?, traced.output.as_ref()?]
        .map(|output| serde_json::from_slice(output).unwrap());
    for item in &mut traced {
        item.as_object_mut().unwrap().shift_remove("lines").expect("a traced render has a blame");
    }
    let length = plain.len().max(traced.len());
    let index = (0..length).find(|index| plain.get(*index) != traced.get(*index))?;
    let [plain, traced] = [plain, traced].map(|items| Json::from(items.get(index).cloned()));
    Some(format!("plain: {plain}\ntraced: {traced}"))
}
