//! The `${VAR}` that a Flux Kustomization substitutes after its build.

use std::sync::Arc;

use bstr::ByteSlice;
use values::formats::yaml;
use values::{Content, FileId, Node, Step, ValuePath, deeper};

use super::catalog::{Applier, Catalog, Delivery, Located, Reference, is_encrypted};
use crate::declared::Unknown;
use crate::declared::overlays::Resource;
use crate::declared::repository::{READING, at, list};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";
const MAX_NESTED_DEFAULTS: usize = 16;

pub struct Variables<'a> {
    catalog: &'a Catalog,
    delivery: &'a Delivery,
    is_on: bool,
}

/// Whether a string's quotes are still there when Flux substitutes in it.
pub type KeepsQuotes<'a> = &'a dyn Fn(&Node) -> bool;

impl<'a> Variables<'a> {
    pub fn of(catalog: &'a Catalog, delivery: &'a Delivery, resource: &Resource) -> Variables<'a> {
        let is_exempt = ["metadata.labels", "metadata.annotations"].iter().any(|field| {
            let switch = at(&resource.node, field).and_then(|it| it.get(SWITCH)?.as_text());
            switch.is_some_and(|it| it == "disabled")
        });
        // Where the Kustomization is not in the repository, it may well substitute.
        let has_any = delivery.kustomization.as_ref().is_none_or(|it| {
            let fields = ["spec.postBuild.substitute", "spec.postBuild.substituteFrom"];
            let mut given = fields.iter().filter_map(|field| at(&it.resource.node, field));
            it.has_open_variables || given.any(|it| it.children().next().is_some())
        });
        Variables { catalog, delivery, is_on: has_any && !is_exempt }
    }

    pub fn applied_to(&self, resource: &Resource) -> Node {
        let mut node = resource.node.clone();
        self.substitute(&mut node, &|_| false);
        node
    }

    /// What cannot be known stays as it is written, and is returned. So is what sops has encrypted.
    pub fn substitute(&self, node: &mut Node, keeps_quotes: KeepsQuotes) -> Vec<Unknown> {
        let mut open = Vec::new();
        self.visit(node, &mut Vec::new(), keeps_quotes, &mut open);
        open
    }

    fn is_affected(&self, node: &Node) -> bool {
        let has_variable =
            |text: &[u8]| self.is_on && (text.contains_str("${") || text.contains_str("$$"));
        is_encrypted(node)
            || node.as_text().is_some_and(|it| has_variable(it))
            || node.entries().iter().any(|(key, _)| has_variable(key))
            || node.children().any(|(_, child)| deeper(|| self.is_affected(child)))
    }

    fn visit(
        &self,
        node: &mut Node,
        path: &mut Vec<Step>,
        keeps_quotes: KeepsQuotes,
        open: &mut Vec<Unknown>,
    ) {
        if !self.is_affected(node) {
            return;
        }
        let place = node.origin.value_span();
        let mut doubt = |what: String| match open.iter_mut().find(|it| it.what == what) {
            Some(earlier) => earlier.keys.push(ValuePath(path.clone())),
            None => open
                .push(Unknown { keys: vec![ValuePath(path.clone())], ..Unknown::new(place, what) }),
        };
        if is_encrypted(node) {
            return doubt("what sops has encrypted".into());
        }
        if let Some(text) = node.as_text().map(|it| it.to_string()) {
            let is_text =
                keeps_quotes(node) || plain(&text).is_none_or(|it| it.as_text() != node.as_text());
            match self.expand(&text, 0) {
                Ok(new) if is_text => node.content = Content::Str(new.into()),
                Ok(new) => match plain(&new) {
                    Some(mut typed) => {
                        typed.relocate(&|_| node.origin);
                        node.content = typed.content;
                    }
                    None => doubt("a substitution that gives no valid YAML".into()),
                },
                Err(what) => doubt(what),
            }
            return;
        }
        let keys = node.entries().iter().map(|it| it.0.clone());
        for key in Vec::from_iter(keys.filter(|key| self.is_on && key.contains_str("${"))) {
            match (self.expand(&key.lossy(), 0), node.as_table_mut()) {
                (Ok(new), Some(table)) => {
                    drop(table.remove(key).map(|it| table.insert(new.into(), it)))
                }
                (Err(what), _) => doubt(what),
                _ => {}
            }
        }
        let steps = Vec::from_iter(node.children().map(|(step, _)| step));
        let children: Vec<&mut Node> = match &mut node.content {
            Content::Map(table) => table.nodes_mut().collect(),
            Content::List(items) => Arc::make_mut(items).iter_mut().collect(),
            _ => Vec::new(),
        };
        for (step, child) in steps.into_iter().zip(children) {
            path.push(step);
            deeper(|| self.visit(child, path, keeps_quotes, open));
            path.pop();
        }
    }

    /// The error completes "could be changed by …".
    pub fn expand(&self, text: &str, depth: usize) -> Result<String, String> {
        const UNFOLLOWED: &str = "a substitution that is not followed";
        let (mut result, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$').filter(|_| self.is_on) {
            result.push_str(before);
            let Some(inner) = after.strip_prefix('{') else {
                let is_escape = after.starts_with('$') && self.delivery.kustomization.is_some();
                result.push('$');
                rest = if is_escape { &after[1..] } else { after };
                continue;
            };
            let mut unclosed = 1;
            let end = inner.find(|character| {
                unclosed += i32::from(character == '{') - i32::from(character == '}');
                unclosed == 0
            });
            let end = end.filter(|_| depth < MAX_NESTED_DEFAULTS).ok_or(UNFOLLOWED)?;
            let is_in_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
            let operation = inner[..end].trim_start_matches(is_in_name);
            let name = Some(&inner[..end - operation.len()])
                .filter(|it| !it.is_empty())
                .ok_or(UNFOLLOWED)?;
            let value = self.value_of(name).ok_or_else(|| format!("the variable `{name}`"))?;
            let default = [":=", ":-", "="].iter().find_map(|it| operation.strip_prefix(it));
            result.push_str(&match default {
                Some(default) if value.is_empty() => self.expand(default, depth + 1)?,
                None if !operation.is_empty() => return Err(UNFOLLOWED.into()),
                _ => value,
            });
            rest = &inner[end + 1..];
        }
        Ok(result + rest)
    }

    /// Empty for a variable that is surely not set. A Secret's is never told, since it would show in
    /// values that nothing marks as secret.
    fn value_of(&self, name: &str) -> Option<String> {
        let Applier { resource, has_open_variables } = self.delivery.kustomization.as_ref()?;
        let known = |node: &Node| {
            let text = crate::fields::text_of(node, name).ok()?;
            (!text.contains("${") && !is_encrypted(node)).then(|| text.replace('\n', ""))
        };
        if resource.doubts_at(&["spec", "postBuild"]).next().is_some() {
            return None;
        }
        if let Some(own) =
            at(&resource.node, "spec.postBuild.substitute").and_then(|it| it.get(name))
        {
            return known(own);
        }
        for entry in list(&resource.node, "spec.postBuild.substituteFrom").iter().rev() {
            let seeker = Located { delivery: self.delivery, resource };
            let holder = self.catalog.data(&Reference::new(entry, resource), seeker)?;
            if !holder.resource.doubts.is_empty() {
                return None;
            }
            if let Some(value) = holder.entry(name) {
                return known(&value).filter(|_| holder.resource.kind != "Secret");
            }
        }
        (!has_open_variables).then(String::new)
    }
}

/// Flux substitutes in YAML that it has written anew, where a string has quotes only if it needs them.
fn plain(text: &str) -> Option<Node> {
    let document = yaml::read(FileId::NONE, format!("key: {text}").as_bytes(), READING).ok()?;
    document.get("key").cloned()
}
