//! `deploy.yaml`, in both of its dialects: which processes run, and at which addresses.

use std::path::PathBuf;
use std::sync::Arc;

use values::formats::yaml::{self, Reading};
use values::{Content, Node, Problem, Result, Span};

use super::address::{AddressBits, Id};
use super::{check_groups, walk};
use crate::fields::{EXACT, Fields, mismatch};
use crate::{File, Sources};

pub const DEPLOY_YAML: &str = "deploy.yaml";
const MAX_INSTANCES: i128 = 1_000_000;

const TOP_KEYS: [&str; 3] = ["world_id", "zone_id", "proc_desc"];
/// The keys for an entry's count and first id.
const CURRENT_KEYS: [&str; 2] = ["instance_count", "start_instance_id"];
const OLDER_KEYS: [&str; 2] = ["num", "start_ins_id"];
const ADDRESS_TEMPLATE: &str = "bus_addr_template";

#[derive(Clone, Debug)]
pub struct Deploy {
    pub start: Span,
    pub world: Id,
    pub zone: Id,
    /// Only the older dialect has these.
    pub bits: Option<AddressBits>,
    pub entries: Vec<Arc<DeployEntry>>,
    /// The top-level keys that the file leaves out.
    pub omitted: Vec<&'static str>,
}

#[derive(Debug)]
pub struct DeployEntry {
    /// The whole entry.
    pub span: Span,
    pub chart_name: String,
    pub chart_name_span: Span,
    /// As it is written, since `"010"` keeps its zero in addresses.
    pub type_text: String,
    pub type_id: Id,
    /// Where `world_instance` is true, if it is.
    pub world_instance: Option<Span>,
    pub count: i128,
    /// The key for the count, if the entry leaves it out.
    pub omitted_count: Option<&'static str>,
    pub first: Id,
}

/// One process.
#[derive(Clone, Debug)]
pub struct Instance {
    pub deploy: Arc<Deploy>,
    pub entry: Arc<DeployEntry>,
    pub id: i128,
}

/// Every `deploy.yaml` of the groups. The last one replaces the others whole.
pub fn deploy_files(sources: &Sources, groups: &[PathBuf]) -> Result<Vec<PathBuf>> {
    check_groups(sources, groups)?;
    let per_group = groups.iter().map(|group| walk(sources, group, &|name| name == DEPLOY_YAML));
    Ok(per_group.collect::<Result<Vec<_>>>()?.concat())
}

impl Deploy {
    /// The one that wins, if the groups have any. The others must still be valid.
    pub fn find(sources: &Sources, groups: &[PathBuf]) -> Result<Option<Arc<Deploy>>> {
        sources.memo(&format!("{groups:?}"), |sources| {
            let mut winner = None;
            for path in deploy_files(sources, groups)? {
                let file = sources.read(&path)?;
                winner = Some((Deploy::read(&file)?, file.id));
            }
            let empty = |file| {
                Problem::at(
                    Span::start_of(file),
                    "this deploy.yaml is empty, yet it replaces every earlier one",
                )
                .help("list the processes under `proc_desc`, or delete the file")
            };
            winner.map(|(deploy, file)| deploy.map(Arc::new).ok_or_else(|| empty(file))).transpose()
        })
    }

    /// Gives `None` for an empty file.
    pub fn read(file: &File) -> Result<Option<Deploy>> {
        let document =
            yaml::read(file.id, file.text(), Reading { refuses_duplicates: true, ..EXACT })?;
        if document.is_null() {
            return Ok(None);
        }
        let top = Fields::of(&document, DEPLOY_YAML)?;
        top.refuse_unknown(&[&TOP_KEYS[..], &[ADDRESS_TEMPLATE]].concat())?;
        let listed = top.list("proc_desc")?.unwrap_or_default();
        let older_key =
            listed.iter().chain([&document]).flat_map(Node::entries).find(|(key, _)| {
                OLDER_KEYS
                    .iter()
                    .chain([&ADDRESS_TEMPLATE])
                    .any(|older| key.eq_ignore_ascii_case(older.as_bytes()))
            });
        let reader = Reader { older: older_key.map(|(_, node)| node.origin.key) };
        let entries = listed
            .iter()
            .map(|entry| reader.entry(entry).map(Arc::new))
            .collect::<Result<Vec<_>>>()?;
        if entries.iter().map(|entry| entry.count).sum::<i128>() > MAX_INSTANCES {
            return Err(Problem::at(
                top.span("proc_desc"),
                format!("this lists more than the limit of {MAX_INSTANCES} instances"),
            ));
        }
        let bits = reader
            .older
            .map(|_| AddressBits::parse(&top.text(ADDRESS_TEMPLATE)?, top.span(ADDRESS_TEMPLATE)));
        Ok(Some(Deploy {
            start: Span::start_of(file.id),
            world: reader.id(top, "world_id")?,
            zone: reader.id(top, "zone_id")?,
            bits: bits.transpose()?,
            entries,
            omitted: TOP_KEYS.into_iter().filter(|key| top.get(key).is_none()).collect(),
        }))
    }

    pub fn instances(self: &Arc<Deploy>) -> impl Iterator<Item = Instance> {
        self.entries.iter().flat_map(move |entry| self.instances_of(entry))
    }

    pub fn instances_of(
        self: &Arc<Deploy>,
        entry: &Arc<DeployEntry>,
    ) -> impl Iterator<Item = Instance> {
        (0..entry.count).map(|offset| Instance {
            deploy: self.clone(),
            entry: entry.clone(),
            id: entry.first.number + offset,
        })
    }
}

struct Reader {
    /// A key that shows the file to be in the older dialect.
    older: Option<Span>,
}

impl Reader {
    fn entry(&self, node: &Node) -> Result<DeployEntry> {
        let fields = Fields::of(node, "an entry of proc_desc")?;
        let [count, first] = if self.older.is_some() { OLDER_KEYS } else { CURRENT_KEYS };
        fields
            .refuse_unknown(&["chart_name", "instance_type_id", "world_instance", count, first])
            .map_err(|problem| match self.older {
                Some(key) => problem.related(key, "this key selects the older dialect"),
                None => problem,
            })?;
        let omitted_count = fields.get(count).is_none().then_some(count);
        let (count, type_text) =
            (self.id(fields, count)?.number.max(0), fields.text("instance_type_id")?);
        let number = match self.older {
            Some(_) => type_text.parse::<i64>().ok().map(i128::from),
            None => type_text
                .parse::<u64>()
                .ok()
                .filter(|_| !type_text.starts_with('+'))
                .map(i128::from),
        };
        if number.is_none() && count > 0 {
            let message =
                format!("`instance_type_id` must be a whole number, but is `{type_text}`");
            return Err(Problem::at(fields.span("instance_type_id"), message));
        }
        Ok(DeployEntry {
            span: node.origin.value_span(),
            chart_name: fields.text("chart_name")?,
            chart_name_span: fields.span("chart_name"),
            type_text,
            type_id: Id::of(fields, "instance_type_id", number.unwrap_or(0)),
            world_instance: fields
                .flag("world_instance")?
                .then(|| Id::of(fields, "world_instance", 0).origin.key),
            count,
            omitted_count,
            first: self.id(fields, first)?,
        })
    }

    fn id(&self, fields: Fields, name: &str) -> Result<Id> {
        let Some(node) = fields.get(name) else { return Ok(Id::of(fields, name, 0)) };
        let number = match node.content {
            Content::Int(int) => int.wide(),
            Content::Float(float) if float.fract() == 0.0 => float as i128,
            Content::Str(_) => {
                return Err(mismatch(node, name, "a whole number").help("remove any quotes"));
            }
            _ => return Err(mismatch(node, name, "a whole number")),
        };
        let range = if self.older.is_some() {
            i64::MIN.into()..=i64::MAX.into()
        } else {
            0..=i128::from(u64::MAX)
        };
        if !range.contains(&number) {
            let message =
                format!("`{name}` must lie between {} and {}", range.start(), range.end());
            return Err(Problem::at(node.origin.value_span(), message));
        }
        Ok(Id::of(fields, name, number))
    }
}
