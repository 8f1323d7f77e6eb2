use crate::blame::blame;
use crate::hover_of_output;
use crate::testing::Project;

const FILES: &str = r#"-- helm-layers.yaml
live: live.yaml
-- live.yaml
apiVersion: v1
kind: Service
metadata:
  name: web
  managedFields:
  - manager: helm
    operation: Apply
    fieldsV1:
      f:spec: {f:selector: {}, f:ports: {'k:{"port":80,"protocol":"TCP"}': {.: {}, f:port: {}}}}
  - manager: kubectl-edit
    operation: Update
    fieldsV1:
      f:spec: {f:ports: {'k:{"port":80,"protocol":"TCP"}': {f:name: {}}}}
spec: {selector: {app: web}, ports: [{port: 80, protocol: TCP, name: web}]}
-- app/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0}
-- app/templates/service.yaml
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector:
    app: web
  ports:
    - port: 80
      name: http
"#;

#[test]
fn the_hover_of_a_preview_names_the_owners_of_its_field() {
    let owners = |project: &Project, line| {
        let path = project.path("app/templates/service.yaml");
        let blame = blame(&project.snapshot, &path, None, |lines| lines.range(line).start).unwrap();
        let hover = hover_of_output(&project.snapshot, &blame);
        hover.split_once("Owners in the cluster: ").map_or(String::new(), |(_, rest)| rest.into())
    };
    let project = Project::new(FILES);
    let conflict = "`kubectl-edit` by Update. **The next upgrade conflicts here.**";
    assert_eq!(owners(&project, 1), "");
    assert_eq!(owners(&project, 5), "`helm` by Apply.");
    assert_eq!(owners(&project, 7), "`helm` by Apply.");
    assert_eq!(owners(&project, 8), conflict);
    assert!(
        owners(&project, 6).contains("`helm`") && owners(&project, 6).contains("`kubectl-edit`")
    );
    assert_eq!(owners(&project.edited("-- helm-layers.yaml\n{}"), 8), "");
}
