//! The repositories that are timed, each copied to a temporary folder.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

use crate::Options;
use crate::scratch::{BINARY, Scratch};

const INSTANCES_PER_CHART: usize = 100;

pub struct Input {
    pub name: String,
    pub repository: Scratch,
    /// The chart that the editor works in, below the repository.
    pub chart: String,
    /// For atdtool's commands; a plain chart has none.
    pub groups: Option<String>,
}

pub fn all(options: &Options) -> Vec<Input> {
    let plain = |name: &str, repository| Input {
        name: name.into(),
        repository,
        chart: ".".into(),
        groups: None,
    };
    let name_of = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
    let mut inputs = vec![plain("shop fixture", Scratch::of_fixture("shop"))];
    inputs.extend(options.chart.iter().map(|path| plain(&name_of(path), Scratch::copy_of(path))));
    inputs.extend(
        options.chart.is_empty().then(|| plain("shop with 100 subcharts", many_subcharts())),
    );
    inputs.push(with_groups(Scratch::of_fixture("arena"), "arena fixture", None));
    inputs.push(match &options.tree {
        Some(path) => {
            with_groups(Scratch::copy_of(path), &name_of(path), Some(INSTANCES_PER_CHART))
        }
        None => {
            with_groups(Scratch::of_fixture("arena"), "arena fixture", Some(INSTANCES_PER_CHART))
        }
    });
    inputs
}

fn many_subcharts() -> Scratch {
    let shop = Scratch::of_fixture("shop");
    for number in 0..100 {
        let web = Scratch::copy_of(&shop.path("charts/web"));
        web.write(
            "Chart.yaml",
            web.read("Chart.yaml").replace("name: web", &format!("name: web{number}")),
        );
        fs::rename(&web.root, shop.path(&format!("charts/web{number}"))).unwrap();
        // `helm lint` refuses a subchart that is not declared.
        let entry = format!("dependencies:\n  - {{name: web{number}, version: '*'}}\n");
        shop.write("Chart.yaml", shop.read("Chart.yaml").replace("dependencies:\n", &entry));
    }
    shop
}

/// Packages the libraries, which atdtool needs, and with `count` lists that many instances of each chart.
fn with_groups(repository: Scratch, name: &str, count: Option<usize>) -> Input {
    let listing = Command::new(BINARY)
        .args(["targets", "--env", "default", "--format", "json"])
        .current_dir(&repository.root)
        .output()
        .unwrap();
    let targets: Vec<Json> = serde_json::from_slice(&listing.stdout).unwrap();
    let mut charts: Vec<&str> = targets
        .iter()
        .filter(|target| target["kind"] == "instance")
        .map(|target| target["chart"].as_str().unwrap())
        .collect();
    charts.dedup();
    for chart in &charts {
        for library in repository.read(&format!("{chart}/Chart.yaml")).split("file://../").skip(1) {
            let library = library.split(['"', '\r', '\n']).next().unwrap();
            repository
                .package(&format!("charts/{library}"), &format!("{chart}/charts/{library}.tgz"));
        }
    }
    let name = count.map_or(name.into(), |count| {
        let entry = |(number, chart): (usize, &&str)| {
            format!(
                "- {{chart_name: {}, instance_type_id: {}, instance_count: {count}}}\n",
                &chart["charts/".len()..],
                number + 1
            )
        };
        // The last file of the walk wins.
        repository.write(
            "values/default/zz/deploy.yaml",
            format!(
                "world_id: 1\nzone_id: 1\nproc_desc:\n{}",
                charts.iter().enumerate().map(entry).collect::<String>()
            ),
        );
        format!("{name}, {} instances", count * charts.len())
    });
    let chart = charts[0].into();
    Input { name, repository, chart, groups: Some("values/default,values/dev".into()) }
}
