//! Remote charts that appear in Helm's caches while the server runs.

use serde_json::json;

use crate::scratch::{Scratch, helm_cache_in};
use crate::{Editor, assert_has};

const APPLICATION: &str = "-- app.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: prod}
spec:
  source:
    repoURL: https://charts.example.com
    chart: web
    targetRevision: 1.0.0
    helm:
      valuesObject: {memory: 1Gi}";

#[test]
fn a_chart_is_noticed_in_a_cache_that_did_not_exist() {
    let web = Scratch::new(
        "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n-- web/values.yaml\nmemory: 7Mi",
    );
    web.package("web", "web.tgz");
    for (cache, name) in ["web-1.0.0.tgz", "d5/d539.chart"].into_iter().enumerate() {
        let mut editor = Editor::on(Scratch::new(APPLICATION), json!({}));
        assert_has(&editor.hover("app.yaml", "memory"), "helm pull web");
        let path = helm_cache_in(&editor.repository.root)[cache].1.join(name);
        editor
            .repository
            .write(path.to_str().unwrap(), std::fs::read(web.path("web.tgz")).unwrap());
        editor.eventually(|editor| editor.hover("app.yaml", "memory").contains("7Mi"));
        let hover = editor.hover("app.yaml", "memory");
        assert!(hover.contains("prod / web") && !hover.contains("helm pull"), "{hover}");
        editor.quit();
    }
}
