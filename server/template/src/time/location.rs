//! Time zones.

use std::sync::LazyLock;
use std::{env, fs};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::fold;

#[derive(Clone)]
pub enum Location {
    Utc,
    /// The machine's zone, which is only looked up when a time is read.
    Local,
    Named(TimeZone),
    /// What a parsed time gets if its zone is not the local one.
    Fixed(Zone),
}

/// The rule that is in force at one instant.
#[derive(Clone, Default)]
pub struct Zone {
    pub abbreviation: String,
    /// Seconds east of UTC.
    pub offset: i32,
    pub is_daylight_saving: bool,
}

impl Location {
    /// Finds a zone by its exact IANA name.
    pub fn find(name: &str) -> Option<Location> {
        match name {
            "" | "UTC" => Some(Location::Utc),
            "Local" => Some(Location::Local),
            _ => TimeZone::get(name)
                .ok()
                .filter(|zone| zone.iana_name() == Some(name))
                .map(Location::Named),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Location::Utc => "UTC".into(),
            Location::Local => match env::var("TZ") {
                Ok(_) => local_rules().iana_name().unwrap_or("UTC").into(),
                Err(_) => "Local".into(),
            },
            Location::Named(zone) => zone.iana_name().unwrap_or_default().into(),
            Location::Fixed(zone) => zone.abbreviation.clone(),
        }
    }

    pub fn zone_at(&self, unix: i64) -> Zone {
        let look_up = |rules: &TimeZone| {
            let found = rules.to_offset_info(fold(unix).1);
            Zone {
                abbreviation: found.abbreviation().into(),
                offset: found.offset().seconds(),
                is_daylight_saving: found.dst().is_dst(),
            }
        };
        match self {
            Location::Utc => look_up(&TimeZone::UTC),
            Location::Local => look_up(local_rules()),
            Location::Named(rules) => look_up(rules),
            Location::Fixed(zone) => zone.clone(),
        }
    }
}

fn local_rules() -> &'static TimeZone {
    static RULES: LazyLock<TimeZone> = LazyLock::new(|| {
        // jiff's own look-up first lists the whole database of zones, which takes a millisecond.
        let file = env::var_os("TZ").is_none().then(|| fs::read("/etc/localtime").ok()).flatten();
        let rules = file.map_or_else(TimeZone::try_system, |file| TimeZone::tzif("Local", &file));
        rules.unwrap_or(TimeZone::UTC)
    });
    &RULES
}

/// The offset that an abbreviation has in the local zone, by preference the one it had at `wall`.
pub fn local_offset_named(abbreviation: &str, wall: i64) -> Option<i32> {
    /// Enough for every zone's history. The rules for the future never end.
    const MAX_TRANSITIONS: usize = 500;
    let rules = local_rules();
    let changes = rules.following(Timestamp::MIN).take(MAX_TRANSITIONS);
    let instants = changes.map(|change| change.timestamp()).chain([Timestamp::MIN]);
    let offsets: Vec<i32> = (instants.map(|instant| rules.to_offset_info(instant)))
        .filter(|zone| zone.abbreviation() == abbreviation)
        .map(|zone| zone.offset().seconds())
        .collect();
    let mut at_wall =
        offsets.iter().map(|offset| Location::Local.zone_at(wall - i64::from(*offset)));
    let in_force = at_wall.find(|zone| zone.abbreviation == abbreviation);
    in_force.map(|zone| zone.offset).or(offsets.first().copied())
}
