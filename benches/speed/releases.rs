//! Times `check`, `images` and `diff`, beside Helm merely rendering the same releases.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value as Json;

use crate::inputs::Input;
use crate::scratch::{BINARY, Scratch};
use crate::{Options, SLOW_RUNS, Timing, timed};

pub fn time(options: &Options, input: &Input) {
    let copy = Scratch::copy_of(&input.repository.root);
    commit(&copy);
    // An environment that does not render gives the status 1, with or without us.
    let ours = |line: &str| {
        let output = run(&copy, BINARY.as_ref(), line.split(' '));
        assert!(matches!(output.status.code(), Some(0 | 1)), "{line}: {output:?}");
        assert!(!output.stdout.is_empty(), "{line} prints nothing for {}", input.name);
        output.stdout
    };
    let json = |line: &str| serde_json::from_slice::<Vec<Json>>(&ours(line)).unwrap();
    let measure = |line: &str| Timing::of(options.runs, || timed(|| ours(line)));

    // Helm gets each release's values ready merged, which it could not do for groups itself.
    let values = Scratch::new("");
    let mut releases = Vec::new();
    for (number, target) in json("targets --manifests --format json").iter().enumerate() {
        let [chart, environment] = ["chart", "environment"].map(|it| target[it].as_str().unwrap());
        let merged = ["values", chart, "--manifests", "--env", environment];
        values.write(&number.to_string(), run(&copy, BINARY.as_ref(), merged).stdout);
        let file = values.path(&number.to_string()).display().to_string();
        releases.push(["template", "release-name", chart, "-f", &file].map(String::from));
    }
    let helm = |sides: usize| {
        let helm = options.helm.as_ref()?;
        let render_all = || {
            let all = releases.iter().cycle().take(sides * releases.len());
            let outputs = all.map(|words| run(&copy, helm, words.iter().map(String::as_str)));
            assert!(outputs.filter(|it| it.status.success()).count() > 0, "Helm renders nothing");
        };
        Some(("`helm template` of each", Timing::of(SLOW_RUNS, || timed(render_all))))
    };

    let extent = format!("{} releases", releases.len());
    measure("check --format json").report(input, &format!("`check`, {extent}"), helm(1));
    for line in ["images --format plain", "images"] {
        let timing = measure(&format!("{line} --include-ci"));
        timing.report(input, &format!("`{line}`, {extent}"), helm(1));
    }
    edit_an_image(&copy, &json("images --format json"));
    measure("diff --manifests").report(input, &format!("`diff` of one value, {extent}"), helm(2));
    if input.groups.is_some() {
        measure("diff").report(input, "`diff` of one value, with instances", None);
    }
}

pub fn commit(folder: &Scratch) {
    let commit = "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit -m start";
    for line in ["init", "add --force .", commit] {
        let output = run(folder, "git".as_ref(), line.split(' '));
        assert!(output.status.success(), "{output:?}");
    }
}

pub fn run<'a>(
    folder: &Scratch,
    program: &Path,
    words: impl IntoIterator<Item = &'a str>,
) -> Output {
    let mut command = Command::new(program);
    command.args(words).current_dir(&folder.root).env("KUBECONFIG", "").output().unwrap()
}

/// Puts a letter before the first value that is part of an image.
pub fn edit_an_image(copy: &Scratch, images: &[Json]) {
    let file_of = |origin: &Json| origin["file"].as_str().unwrap().to_string();
    let mut origins = images.iter().flat_map(|image| image["origins"].as_array().unwrap());
    let origin = origins
        .find(|it| it["key"].is_string() && copy.path(&file_of(it)).is_file())
        .expect("a layer sets part of an image");
    let mut lines: Vec<String> =
        copy.read(&file_of(origin)).split_inclusive('\n').map(String::from).collect();
    let line = &mut lines[origin["line"].as_u64().unwrap() as usize - 1];
    let value = line.split_once(':').unwrap().1.trim_start_matches([' ', '"', '\'']);
    line.insert(line.len() - value.len(), 'x');
    copy.write(&file_of(origin), lines.concat());
}
