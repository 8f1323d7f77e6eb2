//! Builds a snapshot from text: `-- path` starts a file, and `$0` marks the cursor.

use std::path::PathBuf;
use std::sync::Arc;

use chart::Sources;
use chart::sources::{Change, NoDisk};
use values::Span;

use crate::{Settings, Snapshot, show};

/// Two services over a library, with groups.
pub const GAME: &str = r#"
-- charts/kit/Chart.yaml
{apiVersion: v2, name: kit, version: 1.0.0, type: library}
-- charts/kit/templates/_log.tpl
{{ define "kit.level" }}{{ .level }}{{ end }}
-- charts/lobby/Chart.yaml
apiVersion: v2
name: lobby
version: 1.0.0
dependencies: [{name: kit, version: 1.0.0, repository: "file://../kit"}]
-- charts/lobby/values.yaml
log:
  level: info
port: 7000
-- charts/lobby/cfg/lobby.yaml.tpl
level: {{ include "kit.level" .Values.log }}
-- charts/lobby/templates/map.yaml
port: {{ .Values.port }}
-- charts/robot/Chart.yaml
{apiVersion: v2, name: robot, version: 1.0.0}
-- charts/robot/robot.ini.tpl
level = {{ .Values.log.level }}
-- values/default/global.yaml
log:
  level: warn
-- values/default/modules/cache.yaml
enabled: false
size: 64
-- values/default/deploy.yaml
world_id: 1
zone_id: 1
proc_desc:
  - {chart_name: lobby, instance_type_id: 11, instance_count: 2, start_instance_id: 1}
  - {chart_name: robot, instance_type_id: 12, instance_count: 1, start_instance_id: 1}
-- values/dev/lobby.yaml
log:
  level: debug
"#;

/// A plain chart with one subchart under two aliases.
pub const UMBRELLA: &str = r#"-- shop/Chart.yaml
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
- {name: db, alias: main, version: 1.0.0}
- {name: db, alias: spare, version: 1.0.0, condition: spare.enabled}
-- shop/values.yaml
global:
  zone: eu
main:
  size: 2
spare:
  enabled: false
-- shop/values-prod.yaml
spare:
  enabled: true
  size: 9
-- shop/charts/db/Chart.yaml
{apiVersion: v2, name: db, version: 1.0.0}
-- shop/charts/db/values.yaml
# -- How much it can `hold`.
size: 1
-- shop/charts/db/values.schema.json
{"required": ["size"], "properties": {"size": {"description": "In GiB."}, "mode": {"enum": ["fast", "safe"]}}}
-- shop/charts/db/templates/_h.tpl
{{/* Its name. */}}{{ define "db.name" }}db-{{ .Chart.Name }}{{ end }}
-- shop/charts/db/templates/db.yaml
name: {{ include "db.name" . }}
size: {{ .Values.size }}
zone: {{ .Values.global.zone }}
"#;

pub struct Project {
    pub snapshot: Snapshot,
    cursor: Option<(PathBuf, usize)>,
}

impl Project {
    pub fn new(files: &str) -> Project {
        let root = PathBuf::from("/repo");
        let snapshot = Snapshot::new(
            Sources::new(Arc::new(NoDisk), root.clone()),
            vec![root],
            Settings::default(),
        );
        Project { snapshot, cursor: None }.edited(files)
    }

    /// Adds or replaces files.
    pub fn edited(&self, files: &str) -> Project {
        let mut cursor = self.cursor.clone();
        let mut changes = Vec::new();
        for file in
            format!("\n{}", files.strip_suffix('\n').unwrap_or(files)).split("\n-- ").skip(1)
        {
            let (name, text) = file.split_once('\n').unwrap_or((file, ""));
            cursor = text.find("$0").map(|offset| (self.path(name), offset)).or(cursor);
            changes.push(Change::Edited(self.path(name), (text.replace("$0", "") + "\n").into()));
        }
        Project {
            snapshot: Snapshot {
                sources: self.snapshot.sources.updated(changes),
                ..self.snapshot.clone()
            },
            cursor,
        }
    }

    pub fn in_environment(mut self, name: &str) -> Project {
        self.snapshot.settings.environment = Some(name.into());
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.snapshot.sources.absolute(name)
    }

    pub fn cursor(&self) -> (PathBuf, usize) {
        self.cursor.clone().expect("a file marks the cursor with $0")
    }

    /// What every target of every environment renders to.
    pub fn every_output(snapshot: &Snapshot) -> Vec<String> {
        let (sources, workspace) =
            (&snapshot.sources, snapshot.workspaces(&snapshot.folders[0]).unwrap().remove(0));
        let targets = workspace.charts.iter().flat_map(|chart| {
            workspace
                .environments(sources, chart)
                .into_iter()
                .flat_map(|environment| workspace.targets(sources, chart, &environment).unwrap())
        });
        let describe = |target| {
            let rendered = snapshot.render(&target).unwrap();
            assert_eq!(rendered.errors, []);
            rendered
                .outputs
                .iter()
                .map(|output| format!("{}\n{}", output.path, String::from_utf8_lossy(&output.text)))
                .collect::<String>()
        };
        targets.map(describe).collect()
    }

    pub fn places(&self, spans: impl IntoIterator<Item = Span>) -> Vec<String> {
        spans.into_iter().map(|span| self.place(span)).collect()
    }

    pub fn place(&self, span: Span) -> String {
        show::place(&self.snapshot.sources, span)
    }
}
