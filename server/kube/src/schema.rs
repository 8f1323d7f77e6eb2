//! What one field of a manifest may hold.

use values::{Node, Step};

use crate::openapi::OpenApi;
use crate::{as_str, is_set, list_at, text_at};

const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
/// Any kind would do: it lends its `apiVersion`, `kind` and `metadata` to custom resources.
const SOME_KIND: &str = "io.k8s.api.core.v1.ConfigMap";
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Clone, Copy)]
pub struct Schema<'a> {
    openapi: &'a OpenApi,
    /// As its parent has it, which may be only a description and a reference.
    pub(crate) written: &'a Node,
    pub(crate) node: &'a Node,
    /// The definition that it refers to, as in `io.k8s.api.core.v1.Toleration`; else empty.
    pub definition: &'a str,
    /// The server checks a CRD's schema to the letter, but its own kinds with Go code.
    pub(crate) is_from_crd: bool,
    is_resource: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Boolean,
    Integer,
    Number,
    String,
    IntOrString,
    Quantity,
    Array,
    Object,
}

impl<'a> Schema<'a> {
    pub(crate) fn named(openapi: &'a OpenApi, name: &str) -> Option<Schema<'a>> {
        let (definition, node) = openapi.definition(name)?;
        let is_resource = node.get("x-kubernetes-group-version-kind").is_some();
        Some(Schema { openapi, written: node, node, definition, is_from_crd: false, is_resource })
    }

    pub(crate) fn of_custom_resource(openapi: &'a OpenApi, node: &'a Node) -> Schema<'a> {
        Schema {
            openapi,
            written: node,
            node,
            definition: "",
            is_from_crd: true,
            is_resource: true,
        }
    }

    fn inner(self, written: &'a Node) -> Schema<'a> {
        let name = text_at(written, "$ref").strip_prefix("#/definitions/");
        match name.and_then(|name| Schema::named(self.openapi, name)) {
            Some(named) => Schema { written, ..named },
            None => {
                let is_resource = is_set(written, "x-kubernetes-embedded-resource");
                Schema { written, node: written, definition: "", is_resource, ..self }
            }
        }
    }

    pub fn at(self, path: &[Step]) -> Option<Schema<'a>> {
        path.iter().try_fold(self, Schema::child)
    }

    pub fn child(self, step: &Step) -> Option<Schema<'a>> {
        match step {
            Step::Key(key) => self.field(key).or_else(|| self.map_values()),
            Step::Index(_) => self.items(),
            Step::Each => self.items().or_else(|| self.map_values()),
        }
    }

    pub fn field(self, name: &[u8]) -> Option<Schema<'a>> {
        let is_implied =
            self.is_resource && RESOURCE_FIELDS.iter().any(|own| own.as_bytes() == name);
        let declared =
            |holder: Schema<'a>| Some(holder.inner(holder.node.get("properties")?.get(name)?));
        let implied =
            || Schema::named(self.openapi, SOME_KIND).filter(|_| is_implied).and_then(declared);
        // Whatever a CRD says of `metadata`, the server takes all the usual fields there.
        if self.is_from_crd {
            implied().or_else(|| declared(self))
        } else {
            declared(self).or_else(implied)
        }
    }

    /// The fields that it names, in order. A map with keys of the user's choice has none.
    pub fn fields(self) -> Vec<(&'a str, Schema<'a>)> {
        let declared = self.node.get("properties").map_or(&[][..], Node::entries);
        let mut names: Vec<&str> =
            declared.iter().filter_map(|(name, _)| str::from_utf8(name).ok()).collect();
        names.extend(RESOURCE_FIELDS.iter().filter(|_| self.is_resource));
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter_map(|name| Some((name, self.field(name.as_bytes())?))).collect()
    }

    pub fn items(self) -> Option<Schema<'a>> {
        self.node.get("items").map(|items| self.inner(items))
    }

    /// The ways in which the items of a list are told apart, each some of their fields.
    pub fn merge_keys(self) -> Vec<Vec<&'a str>> {
        let for_patch = self.written.get("x-kubernetes-patch-merge-key").and_then(as_str);
        let for_apply =
            list_at(self.written, "x-kubernetes-list-map-keys").iter().filter_map(as_str);
        let ways = [Vec::from_iter(for_patch), for_apply.collect()];
        ways.into_iter().filter(|keys| !keys.is_empty()).collect()
    }

    pub fn map_values(self) -> Option<Schema<'a>> {
        let values = self.node.get("additionalProperties")?;
        (values.as_bool() != Some(false)).then(|| self.inner(values))
    }

    /// That of the field, else that of its type; empty if neither has one.
    pub fn description(self) -> &'a str {
        let own = self.written.get("description").or(self.node.get("description"));
        own.and_then(as_str).unwrap_or_default()
    }

    /// The values that it is limited to, if it is.
    pub fn choices(self) -> &'a [Node] {
        list_at(self.node, "enum")
    }

    pub fn default(self) -> Option<&'a Node> {
        self.written.get("default")
    }

    /// The fields that the schema calls required, less those with a default.
    pub fn required(self) -> impl Iterator<Item = &'a str> {
        let names = list_at(self.node, "required").iter().filter_map(as_str);
        names.filter(move |name| self.field(name.as_bytes()).and_then(Schema::default).is_none())
    }

    pub fn expects(self) -> Type {
        match text_at(self.node, "type") {
            _ if self.is_native() && self.short_name() == "Quantity" => Type::Quantity,
            _ if self.format() == "int-or-string" && !self.is_from_crd => Type::IntOrString,
            _ if is_set(self.node, "x-kubernetes-int-or-string") => Type::IntOrString,
            // The document calls it an object, but the server takes anything.
            _ if self.short_name() == "RawExtension" => Type::Any,
            "boolean" => Type::Boolean,
            "integer" => Type::Integer,
            "number" => Type::Number,
            "string" => Type::String,
            "array" => Type::Array,
            "object" => Type::Object,
            _ => Type::Any,
        }
    }

    /// As `kubectl explain` writes types: `string`, `[]Toleration`, `map[string]Quantity`.
    pub fn type_name(self) -> String {
        let of = |inner: Option<Schema>| inner.map_or("any".into(), Schema::type_name);
        match self.expects() {
            _ if !self.definition.is_empty() => self.short_name().into(),
            Type::Array => format!("[]{}", of(self.items())),
            Type::Object if self.map_values().is_some() => {
                format!("map[string]{}", of(self.map_values()))
            }
            Type::IntOrString => "IntOrString".into(),
            Type::Any => "any".into(),
            _ => text_at(self.node, "type").into(),
        }
    }

    /// `Toleration`, for `io.k8s.api.core.v1.Toleration`.
    pub fn short_name(self) -> &'a str {
        self.definition.rsplit('.').next().unwrap_or_default()
    }

    pub fn is_metadata(self) -> bool {
        self.definition == OBJECT_META
    }

    /// Whether it is a definition of Kubernetes itself. A saved document has those of CRDs too.
    pub(crate) fn is_native(self) -> bool {
        let package =
            self.definition.strip_prefix("io.k8s.").and_then(|rest| rest.split('.').next());
        matches!(
            package,
            Some("api" | "apimachinery" | "apiextensions-apiserver" | "kube-aggregator")
        )
    }

    pub(crate) fn format(self) -> &'a str {
        text_at(self.node, "format")
    }
}
