//! An instance's address, and the values that are derived from it.

use std::collections::BTreeMap;

use values::{Content, Int, IntType, Node, Origin, Problem, Result, Span};

use super::Instance;
use crate::fields::Fields;

/// One number of an address, and where it is set.
#[derive(Clone, Copy, Debug)]
pub struct Id {
    pub number: i128,
    pub origin: Origin,
}

impl Id {
    pub(super) fn of(fields: Fields, name: &str, number: i128) -> Id {
        Id {
            number,
            origin: fields.get(name).map_or(Origin::at(fields.span(name)), |node| node.origin),
        }
    }
}

/// How the older dialect packs an address into 32 bits.
#[derive(Clone, Copy, Debug)]
pub struct AddressBits {
    /// Of the world, the zone, the type and the instance.
    pub widths: [u8; 4],
    span: Span,
}

impl AddressBits {
    pub(super) fn parse(template: &str, span: Span) -> Result<AddressBits> {
        if template.is_empty() {
            return Ok(AddressBits { widths: [8; 4], span });
        }
        let parts = template.split('.').map(|part| {
            part.split_once(':').and_then(|(name, width)| Some((name, width.parse::<u8>().ok()?)))
        });
        match parts.collect::<Option<BTreeMap<&str, u8>>>() {
            Some(parts) if parts.values().map(|width| u32::from(*width)).sum::<u32>() == 32 => {
                let widths = ["world", "zone", "function", "instance"]
                    .map(|name| parts.get(name).copied().unwrap_or(0));
                Ok(AddressBits { widths, span })
            }
            _ => Err(Problem::at(
                span,
                "`bus_addr_template` must be `name:bits` parts whose bits total 32",
            )
            .help("the default is `world:8.zone:8.function:8.instance:8`")),
        }
    }

    fn derived(self, parts: [i128; 4]) -> [(&'static str, Content); 8] {
        let [world_bits, zone_bits, type_bits, instance_bits] = self.widths;
        let zone_base = std::iter::successors(Some(1_i128), |power| Some(power * 10))
            .find(|power| *power > 1 << zone_bits);
        let zone_base = zone_base.expect("powers of ten grow without end");
        let packed = parts
            .into_iter()
            .zip(self.widths)
            .fold(0, |packed: i128, (part, width)| (packed << width | part) & 0xFFFF_FFFF);
        let wide = |number: i128| Content::Int(Int::new(number, IntType::Uint32));
        let narrow = |number: u8| Content::Int(Int::new(number, IntType::Uint8));
        [
            ("zone_base", wide(zone_base)),
            ("logic_id", wide(parts[0] * zone_base + parts[1])),
            ("uniq_id", wide(packed)),
            (
                "bus_addr_template",
                Content::Str(
                    format!("{world_bits}.{zone_bits}.{type_bits}.{instance_bits}").into(),
                ),
            ),
            ("addr_total_bits", narrow(world_bits + zone_bits + type_bits + instance_bits)),
            ("world_right_bits", narrow(zone_bits + type_bits + instance_bits)),
            ("zone_right_bits", narrow(type_bits + instance_bits)),
            ("func_right_bits", narrow(instance_bits)),
        ]
    }
}

impl Instance {
    /// `world.zone.type.id`.
    pub fn address(&self) -> String {
        let [world, zone, _, id] = self.parts().map(|part| self.as_int(part.number));
        format!("{world}.{zone}.{}.{id}", self.entry.type_text)
    }

    /// What every instance is given, apart from `type_id`, which ranks even higher.
    pub(crate) fn values(&self) -> Node {
        let parts @ [world, zone, _, instance] = self.parts();
        let id = |part: Id| Node::new(Content::Int(self.as_int(part.number)), part.origin);
        let of_entry = |text: String| {
            Node::new(Content::Str(text.into()), Origin::at(self.entry.chart_name_span))
        };
        let platform = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
        let always = [
            ("world_id", id(world)),
            ("zone_id", id(zone)),
            ("instance_id", id(instance)),
            ("bus_addr", of_entry(self.address())),
            ("atdtool_running_platform", of_entry(platform.into())),
        ];
        let older = self.deploy.bits.into_iter().flat_map(|bits| {
            bits.derived(parts.map(|part| part.number))
                .map(|(key, content)| (key, Node::new(content, Origin::at(bits.span))))
        });
        let entries = always.into_iter().chain(older).map(|(key, node)| (key.into(), node));
        Node::new(Content::Map(entries.collect()), Origin::at(self.deploy.start))
    }

    pub(crate) fn type_id(&self) -> Node {
        Node::new(Content::Str((&self.entry.type_text).into()), self.entry.type_id.origin)
    }

    /// The world, the zone, the type and the instance.
    pub fn parts(&self) -> [Id; 4] {
        let no_zone = |span| Id { number: 0, origin: Origin::at(span) };
        let zone = self.entry.world_instance.map_or(self.deploy.zone, no_zone);
        [self.deploy.world, zone, self.entry.type_id, Id { number: self.id, ..self.entry.first }]
    }

    fn as_int(&self, number: i128) -> Int {
        Int::new(number, if self.deploy.bits.is_some() { IntType::Int } else { IntType::Uint64 })
    }
}
