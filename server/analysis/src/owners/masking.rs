//! Keeps the data of Secrets out of predictions, whether the chart or the cluster has it.

use bstr::ByteSlice;
use kube::LiveObject;
use values::{Content, Node};

use super::fates::Field;
use crate::diff::masking::in_family;
use crate::diff::rendering::Rendering;
use crate::manifests::Manifest;
use crate::{Diagnostic, SecretValues, show};

/// A shorter text may be part of any word, so it counts only where it is the whole value.
const TELLING_LENGTH: usize = 4;

pub struct Secrets<'a> {
    rendering: &'a Rendering,
    values: SecretValues,
    /// What the layers write for Secrets, and what the live ones hold.
    texts: Vec<Vec<u8>>,
}

impl<'a> Secrets<'a> {
    pub fn of(rendering: &'a Rendering, live: &[LiveObject]) -> Secrets<'a> {
        let values = in_family(&[rendering], SecretValues::of).unwrap_or_default();
        let written = values.scalars.iter().map(|node| match node.as_text() {
            Some(text) => text.to_vec(),
            None => show::brief(node).into_bytes(),
        });
        let stored = live.iter().flat_map(LiveObject::secret_data).map(|(_, data)| data);
        let texts = written.chain(stored).map(|text| text.trim().to_vec());
        Secrets { rendering, texts: texts.filter(|text| !text.is_empty()).collect(), values }
    }

    /// If one of its values is secret, so is the other.
    pub fn hide(&self, field: &mut Field, manifest: &Manifest, object: &LiveObject) {
        // Tools keep copies of a whole Secret in its annotations.
        let is_secret = (object.is_secret() && !field.name.starts_with("metadata.labels."))
            || self.is_made_from_one(field, manifest)
            || field.live.iter().chain(&field.rendered).any(|node| self.is_in(node));
        // The item of a set is named by its value.
        if let Some((set, _)) = field.name.split_once("[=").filter(|_| is_secret) {
            field.name = format!("{set}[={}]", Diagnostic::HIDDEN);
        }
        for node in field.live.iter_mut().chain(&mut field.rendered).filter(|_| is_secret) {
            node.content = Content::Str(Diagnostic::HIDDEN.into());
        }
    }

    fn is_made_from_one(&self, field: &Field, manifest: &Manifest) -> bool {
        let Some(node) = field.path.as_ref().and_then(|path| manifest.node.at(path)) else {
            return false;
        };
        let map = self.rendering.traced().map(self.rendering.sources(), manifest.output);
        let mut sources = map.touching(manifest.range_of(node)).flat_map(|it| map.values(it));
        sources.any(|source| !source.is_name_only && self.values.holds(&source.key))
    }

    fn is_in(&self, node: &Node) -> bool {
        let Some(text) = node.as_text() else {
            return node.children().any(|(_, child)| values::deeper(|| self.is_in(child)));
        };
        self.texts.iter().any(|secret| {
            text.as_bytes() == secret
                || (secret.len() >= TELLING_LENGTH && text.contains_str(secret))
        })
    }
}
