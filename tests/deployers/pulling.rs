//! Real Helm fetches from a chart repository on this machine, and the chart must then be found.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use crate::scratch::Scratch;
use crate::{output_of, tool};

const HELMS: [&str; 2] = ["HELM3", "HELM4"];

/// Serves `web` in three versions for as long as the tests run, and gives the URL.
fn serve() -> String {
    let shelf = Scratch::new("");
    for version in ["1.0.0", "1.2.0+build", "2.0.0"] {
        shelf.write("web/Chart.yaml", format!("{{apiVersion: v2, name: web, version: {version}}}"));
        shelf.write("web/values.yaml", format!("from: of-{version}"));
        shelf.package("web", &format!("web-{version}.tgz"));
    }
    output_of(shelf.command(tool("HELM4")).args(["repo", "index", "."])).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let name = head[0].split(' ').nth(1).unwrap().trim_start_matches('/');
            let body = std::fs::read(shelf.path(name));
            let status = if body.is_ok() { "200 OK" } else { "404 Not Found" };
            write!(stream, "HTTP/1.0 {status}\r\n\r\n").unwrap();
            stream.write_all(&body.unwrap_or_default()).unwrap();
        }
    });
    url
}

impl Scratch {
    fn ask_for(&self, url: &str, version: &str) {
        let source = format!("{{repoURL: '{url}', chart: web, targetRevision: '{version}'}}");
        let head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: prod}";
        self.write("app.yaml", format!("{head}\nspec: {{source: {source}}}"));
    }

    fn explanation(&self) -> String {
        self.ours("explain from --env prod").unwrap_or_else(|error| error)
    }

    fn follow_the_advice(&self, helm: &str) {
        let explanation = self.explanation();
        let advice = explanation.split("`helm ").nth(1).unwrap_or_else(|| panic!("{explanation}"));
        let line = format!("\"$0\" {}", advice.split('`').next().unwrap());
        let mut shell: Command = self.command("sh");
        output_of(shell.args(["-c", &line]).arg(tool(helm))).unwrap();
    }

    #[track_caller]
    fn assert_uses(&self, version: &str) {
        let explanation = self.explanation();
        assert!(explanation.contains(&format!("of-{version}")), "{explanation}");
        assert!(explanation.contains("prod / web"), "{explanation}");
    }
}

#[test]
#[ignore = "needs HELM3 and HELM4"]
fn the_advice_leads_to_the_chart() {
    let url = serve();
    for helm in HELMS {
        for config in ["", "remoteCharts: [\"Jo's charts\"]"] {
            let repository = Scratch::new(&format!("-- helm-layers.yaml\n{config}"));
            // The first pull has to make the folder.
            for (wanted, found) in [("1.0.0", "1.0.0"), (">1.1 <2", "1.2.0"), ("2.0.0", "2.0.0")] {
                repository.ask_for(&url, wanted);
                repository.follow_the_advice(helm);
                repository.assert_uses(found);
            }
        }
    }
}

#[test]
#[ignore = "needs HELM3 and HELM4"]
fn what_helm_has_cached_is_found() {
    let url = serve();
    for helm in HELMS {
        let repository = Scratch::new("");
        let line = ["template", "web", "--repo", &url, "--version", "1.0.0"];
        output_of(repository.command(tool(helm)).args(line)).unwrap();
        repository.ask_for(&url, "1.0.0");
        repository.assert_uses("1.0.0");
        repository.ask_for(&url, "2.0.0");
        let explanation = repository.explanation();
        assert!(explanation.contains("what is here (1.0.0) does not fit"), "{explanation}");
    }
}
