//! `.Chart`: a map under Helm 4, a struct under Helm 3.

use template::function::Arguments;
use values::{Dialect, Field, List, ListType, Map, MapType, Record, Result, Struct, Text, Value};

use crate::Dependency;
use crate::helm::Tree;

pub fn build(tree: &Tree, is_root: bool, dialect: &Dialect) -> Value {
    let shape = Shape { as_maps: dialect.chart_is_map };
    let metadata = &tree.chart.metadata;
    let maintainers = metadata.maintainers.as_ref().map(|all| {
        all.iter().map(|who| {
            let fields = vec![
                text("Name", "name", &who.name),
                text("Email", "email", &who.email),
                text("URL", "url", &who.url),
            ];
            shape.record("*chart.Maintainer", fields)
        })
    });
    let dependencies = tree
        .dependencies
        .as_ref()
        .map(|all| all.iter().map(|dependency| shape.dependency(dependency)));
    let annotations = metadata.annotations.as_ref().map_or(Map::nil(MapType::Strings), |all| {
        Map::of(MapType::Strings, all.iter().map(|(key, text)| (key.clone(), text.as_str().into())))
    });
    let fields = vec![
        text("Name", "name", &tree.name),
        text("Home", "home", &metadata.home),
        Field::new("Sources", shape.texts(&metadata.sources)).json_unless_empty("sources"),
        text("Version", "version", &metadata.version),
        text("Description", "description", &metadata.description),
        Field::new("Keywords", shape.texts(&metadata.keywords)).json_unless_empty("keywords"),
        Field::new("Maintainers", shape.list(ListType::Other("[]*chart.Maintainer"), maintainers))
            .json_unless_empty("maintainers"),
        text("Icon", "icon", &metadata.icon),
        text("APIVersion", "apiVersion", &metadata.api_version),
        text("Condition", "condition", &metadata.condition),
        text("Tags", "tags", &metadata.tags),
        text("AppVersion", "appVersion", &metadata.app_version),
        Field::new("Deprecated", metadata.deprecated).json_unless_empty("deprecated"),
        Field::new("Annotations", annotations).json_unless_empty("annotations"),
        text("KubeVersion", "kubeVersion", &metadata.kube_version),
        Field::new(
            "Dependencies",
            shape.list(ListType::Other("[]*chart.Dependency"), dependencies),
        )
        .json_unless_empty("dependencies"),
        text("Type", "type", &metadata.chart_type),
        Field::new("IsRoot", is_root),
    ];
    match dialect.chart_is_map {
        true => shape.record(ChartStruct::TYPE, fields),
        false => Value::record(ChartStruct(fields)),
    }
}

/// The fields of an embedded `Metadata`, and then `IsRoot`.
struct ChartStruct(Vec<Field>);

impl ChartStruct {
    const TYPE: &str = "struct { chart.Metadata; IsRoot bool }";

    fn metadata(&self) -> Value {
        let fields = self.0[..self.0.len() - 1].to_vec();
        Value::record(Struct { type_name: "chart.Metadata", fields })
    }
}

impl Record for ChartStruct {
    fn type_name(&self) -> &'static str {
        Self::TYPE
    }

    fn fields(&self) -> &[Field] {
        &self.0
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        (method == "Metadata").then(|| Arguments::of_method(arguments, 0).map(|_| self.metadata()))
    }

    fn display(&self) -> Option<Text> {
        let fields = vec![Field::new("Metadata", self.metadata()), self.0.last()?.clone()];
        template::print::to_string(&Value::record(Struct { type_name: Self::TYPE, fields })).ok()
    }
}

fn text(name: &'static str, json_name: &'static str, text: &str) -> Field {
    Field::new(name, text).json_unless_empty(json_name)
}

#[derive(Clone, Copy)]
struct Shape {
    as_maps: bool,
}

impl Shape {
    fn record(self, type_name: &'static str, fields: Vec<Field>) -> Value {
        match self.as_maps {
            true => {
                fields.into_iter().map(|field| (field.name, field.value)).collect::<Map>().into()
            }
            false => Value::record(Struct { type_name, fields }),
        }
    }

    fn list(self, go_type: ListType, items: Option<impl Iterator<Item = Value>>) -> List {
        match items {
            _ if self.as_maps => items.into_iter().flatten().collect(),
            Some(items) => List::new(go_type, items.collect()),
            None => List::nil(go_type),
        }
    }

    fn texts(self, texts: &Option<Vec<String>>) -> List {
        self.list(
            ListType::Strings,
            texts.as_ref().map(|all| all.iter().map(|text| text.as_str().into())),
        )
    }

    fn dependency(self, dependency: &Dependency) -> Value {
        let imports = dependency.imported.as_ref().map(|all| {
            all.iter().map(|(child, parent)| {
                Map::of(
                    MapType::Strings,
                    [("child", child.as_str().into()), ("parent", parent.as_str().into())],
                )
                .into()
            })
        });
        let fields = vec![
            Field::new("Name", dependency.name.as_str()).json("name"),
            text("Version", "version", &dependency.version),
            Field::new("Repository", dependency.repository.as_str()).json("repository"),
            text("Condition", "condition", &dependency.condition),
            Field::new("Tags", self.texts(&dependency.tags)).json_unless_empty("tags"),
            Field::new("Enabled", dependency.enabled).json_unless_empty("enabled"),
            Field::new("ImportValues", self.list(ListType::Any, imports))
                .json_unless_empty("import-values"),
            text("Alias", "alias", &dependency.alias),
        ];
        self.record("*chart.Dependency", fields)
    }
}
