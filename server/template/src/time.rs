//! Go's times: an instant and the zone that it is shown in.

mod duration;
mod format;
mod layout;
mod location;
mod parse;

use std::sync::LazyLock;
use std::time::Instant;

use jiff::Timestamp;
use jiff::civil::{self, DateTime};
use jiff::tz::Offset;

pub use duration::Duration;
pub use layout::{MONTHS, WEEKDAYS};
pub use location::{Location, Zone};

use crate::Chance;

const SECOND: i128 = 1_000_000_000;
const DAY_SECONDS: i64 = 24 * 60 * 60;
/// The calendar repeats every 400 years, weekdays included.
const CYCLE_SECONDS: i64 = 146_097 * DAY_SECONDS;
const ZERO_SECONDS: i64 = -62_135_596_800;
/// 2025-01-02 15:04:05 UTC, whose parts all differ, so that a preview shows what a layout does.
const STABLE_SECONDS: i64 = 1_735_830_245;

#[derive(Clone)]
pub struct Time {
    /// Nanoseconds since 1970.
    pub instant: i128,
    pub location: Location,
    /// How long the process had run when the clock was read. Go prints it with `now`.
    uptime: Option<Duration>,
}

/// A time as its zone's clocks and calendars show it.
pub struct Reading {
    pub year: i64,
    /// Everything but the year, which may lie outside what this type holds.
    pub civil: DateTime,
}

impl Time {
    pub fn from_unix(seconds: i64, location: Location) -> Time {
        Time { instant: i128::from(seconds) * SECOND, location, uptime: None }
    }

    /// The first moment of the year 1.
    pub fn zero() -> Time {
        Time::from_unix(ZERO_SECONDS, Location::Utc)
    }

    pub fn now(chance: Chance) -> Time {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        let (instant, uptime) = match chance {
            Chance::Real => (Timestamp::now().as_nanosecond(), START.elapsed().as_nanos() as i64),
            Chance::Stable => (i128::from(STABLE_SECONDS) * SECOND, 0),
            // A step of 400 days and a few hours changes every part of a date.
            Chance::Uniform(step) => {
                (i128::from(STABLE_SECONDS + i64::from(step) * 34_571_045) * SECOND, 0)
            }
        };
        Time { instant, location: Location::Local, uptime: Some(Duration(uptime)) }
    }

    /// The time at which the location's clocks show `wall`, given in seconds since 1970. Where a
    /// change of offset skips or repeats that reading, this picks the side that Go picks.
    fn from_wall(wall: i64, nanosecond: i32, location: Location) -> Time {
        let minus_offset_at = |guess| wall.wrapping_sub(location.zone_at(guess).offset.into());
        let seconds = minus_offset_at(minus_offset_at(wall));
        Time::from_unix(seconds, location).plus(Duration(nanosecond.into()))
    }

    pub fn unix(&self) -> i64 {
        self.instant.div_euclid(SECOND) as i64
    }

    pub fn is_daylight_saving(&self) -> bool {
        self.location.zone_at(self.unix()).is_daylight_saving
    }

    pub fn reading(&self) -> Reading {
        let offset = self.location.zone_at(self.unix()).offset;
        let (cycles, wall) = fold(self.unix().wrapping_add(offset.into()));
        let nanosecond = self.instant.rem_euclid(SECOND) as i64;
        let civil = Offset::UTC.to_datetime(wall) + jiff::SignedDuration::from_nanos(nanosecond);
        Reading { year: i64::from(civil.year()) + cycles * 400, civil }
    }

    pub fn shown_in(&self, location: Location) -> Time {
        Time { instant: self.instant, location, uptime: None }
    }

    pub fn plus(&self, duration: Duration) -> Time {
        Time {
            instant: self.instant + i128::from(duration.0),
            location: self.location.clone(),
            uptime: self.uptime.and_then(|uptime| uptime.0.checked_add(duration.0)).map(Duration),
        }
    }

    /// Days past the end of a month run on into the next.
    pub fn plus_date(&self, years: i64, months: i64, days: i64) -> Time {
        let Reading { year, civil } = self.reading();
        let month = i128::from(civil.month() - 1) + i128::from(months);
        let year = i128::from(year) + i128::from(years) + month.div_euclid(12);
        let first = civil::date(year.rem_euclid(400) as i16, month.rem_euclid(12) as i8 + 1, 1);
        let wall = i128::from(wall_seconds(first.to_datetime(civil.time())))
            + year.div_euclid(400) * i128::from(CYCLE_SECONDS)
            + (i128::from(civil.day() - 1) + i128::from(days)) * i128::from(DAY_SECONDS);
        Time::from_wall(wall as i64, civil.subsec_nanosecond(), self.location.clone())
    }

    pub fn since(&self, earlier: &Time) -> Duration {
        Duration::saturating(self.instant - earlier.instant)
    }

    /// Rounds down to a multiple of `unit` since the zero time.
    pub fn truncate(&self, unit: Duration) -> Time {
        let excess = (self.instant - Time::zero().instant).rem_euclid(unit.0.max(1).into());
        Time { instant: self.instant - excess, ..self.shown_in(self.location.clone()) }
    }

    pub fn round(&self, unit: Duration) -> Time {
        self.plus(Duration(unit.0.max(0) / 2)).truncate(unit)
    }
}

/// Takes whole cycles of the calendar off a time that jiff cannot hold, and says how many. Such
/// times do occur: milliseconds taken for seconds give a year past 50,000.
fn fold(seconds: i64) -> (i64, Timestamp) {
    const KEPT_CYCLES: i64 = 10;
    let whole = seconds / CYCLE_SECONDS;
    let cycles = whole - whole.clamp(-KEPT_CYCLES, KEPT_CYCLES);
    let folded = Timestamp::from_second(seconds - cycles * CYCLE_SECONDS);
    (cycles, folded.expect("4,400 years from 1970 are within range"))
}

/// The whole seconds since 1970, if `civil` were in UTC.
fn wall_seconds(civil: DateTime) -> i64 {
    let since_1970 = civil.duration_since(civil::date(1970, 1, 1).into());
    since_1970.as_nanos().div_euclid(SECOND) as i64
}
