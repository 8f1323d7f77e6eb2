//! Times a whole folder of charts as one workspace, and weighs what a render of each takes.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value as Json, json};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::client::Client;
use crate::inputs::Input;
use crate::releases::{commit, edit_an_image, run};
use crate::scratch::{BINARY, Scratch};
use crate::{Options, SLOW_RUNS, Timing, editor, timed};

pub fn time(options: &Options) {
    let (Some(corpus), Some(helm)) = (&options.corpus, &options.helm) else { return };
    let (name, repository) = ("the corpus".into(), Scratch::copy_of(corpus));
    let input = Input { name, repository, chart: ".".into(), groups: None };
    let folder = &input.repository;
    commit(folder);
    let ours = |line: &str| run(folder, BINARY.as_ref(), line.split(' ')).stdout;
    let json = |line: &str| serde_json::from_slice::<Vec<Json>>(&ours(line)).unwrap();
    let targets = json("targets --format json");
    let releases = Vec::from_iter(targets.iter().map(chart_and_files));

    let in_helm = |release: &String| run(folder, helm, format!("template {release}").split(' '));
    let render_all = Timing(vec![timed(|| releases.iter().map(in_helm).count())]);
    let report = |work: &str, line: &str| {
        let timing = Timing::of(SLOW_RUNS, || timed(|| assert!(!ours(line).is_empty())));
        let work = format!("{work}, {} releases", releases.len());
        timing.report(&input, &work, Some(("`helm template` of each", render_all.clone())));
    };
    report("`check`", "check");
    report("`images`", "images --include-ci");
    first_hover(options, &input);
    memory(folder, helm, &releases);

    let images = json("images --format json");
    let chart_of = |image: &Json| image["target"].to_string();
    let is_set_in_a_layer = |image: &Json| {
        let mut origins = image["origins"].as_array().unwrap().iter();
        origins
            .any(|it| it["key"].is_string() && it["file"].to_string().ends_with("/values.yaml\""))
    };
    let editable = Vec::from_iter(images.into_iter().filter(is_set_in_a_layer));
    editable.chunk_by(|a, b| chart_of(a) == chart_of(b)).for_each(|own| edit_an_image(folder, own));
    report("`diff` of an image in every chart", "diff");
}

/// The arguments that name a target to Helm and to us alike.
fn chart_and_files(target: &Json) -> String {
    let layers = target["layers"].as_array().unwrap().iter().rev();
    let files = layers.filter(|layer| layer["kind"] == "values file");
    files.fold(target["chart"].as_str().unwrap().into(), |words, layer| {
        format!("{words} -f {}", layer["file"].as_str().unwrap())
    })
}

fn first_hover(options: &Options, input: &Input) {
    let root = &input.repository.root;
    // The largest chart that was named, if the corpus has it.
    let named = options.chart.first().and_then(|chart| Some(root.join(chart.file_name()?)));
    let templates = named.map(|chart| chart.join("templates")).filter(|it| it.is_dir());
    let place = editor::first(templates.as_ref().unwrap_or(root), " .Values.").unwrap();
    let start = || {
        let mut client = Client::start(BINARY.as_ref(), &[root], json!({}));
        client.open(&place.uri, &place.text);
        assert!(!client.at("textDocument/hover", &place.uri, place.position).is_null());
        client
    };
    let mut last = None;
    let timing = Timing::of(options.runs, || {
        last = None;
        timed(|| last = Some(start()))
    });
    let client = last.as_mut().unwrap();
    client.diagnostics(&place.uri, |_| true);
    std::thread::sleep(Duration::from_secs(1));
    let (mut system, id) = (System::new().unwrap(), Pid::from_u32(client.process.id()));
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, memory);
    let megabytes = system.process(id).unwrap().memory() >> 20;
    timing.report(input, &format!("start until the first hover, then {megabytes} MB"), None);
}

fn memory(folder: &Scratch, helm: &Path, releases: &[String]) {
    let peak = |program: &Path, line: String| {
        let words = ["-f", "%M", program.to_str().unwrap()].into_iter().chain(line.split(' '));
        let output = run(folder, "/usr/bin/time".as_ref(), words);
        let kilobytes = String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<f64>().ok();
        kilobytes.filter(|_| output.status.success())
    };
    let share = |release: &String| {
        let ours = peak(BINARY.as_ref(), format!("render preview {release}"))?;
        Some(ours / peak(helm, format!("template {release}"))?)
    };
    let shares = Vec::from_iter(releases.iter().filter_map(share));
    let mean = (shares.iter().map(|share| share.ln()).sum::<f64>() / shares.len() as f64).exp();
    println!(
        "\nPeak memory of {} renders, as a share of Helm's: {mean:.2} in the geometric mean, {:.2} at most, {} above a half.",
        shares.len(),
        shares.iter().copied().fold(0.0, f64::max),
        shares.iter().filter(|share| **share > 0.5).count(),
    );
}
