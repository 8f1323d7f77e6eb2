//! Writes a time in a layout.

use std::fmt;

use bstr::ByteSlice;

use super::layout::{Item, MONTHS, Padding, Unit, WEEKDAYS, items, shortened};
use super::{Duration, Reading, Time};

impl Time {
    pub fn format(&self, layout: &[u8]) -> Vec<u8> {
        let (reading, zone) = (self.reading(), self.location.zone_at(self.unix()));
        let mut out = Vec::new();
        for item in items(layout) {
            let text = match item {
                Item::Literal(text) => {
                    out.extend_from_slice(text);
                    continue;
                }
                Item::Number(unit, padding) => padded(reading.number(unit), unit.width(), padding),
                Item::MonthName { is_short } => {
                    shortened(MONTHS[reading.civil.month() as usize - 1], is_short).into()
                }
                Item::WeekdayName { is_short } => {
                    shortened(WEEKDAYS[reading.weekday()], is_short).into()
                }
                Item::Meridiem(words) => words[usize::from(reading.civil.hour() >= 12)].into(),
                Item::Abbreviation if zone.abbreviation.is_empty() => offset(zone.offset, 2, ""),
                Item::Abbreviation => zone.abbreviation.clone(),
                Item::Offset { takes_z: true, .. } if zone.offset == 0 => "Z".into(),
                Item::Offset { numbers, separator, .. } => offset(zone.offset, numbers, separator),
                Item::Fraction { mark, digits, is_trimmed } => {
                    let mark = char::from(mark);
                    let mut text = format!("{mark}{:09}", reading.civil.subsec_nanosecond());
                    text.truncate(1 + digits);
                    if is_trimmed { text.trim_end_matches(['0', mark]).into() } else { text }
                }
            };
            out.extend(text.bytes());
        }
        out
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.format(b"2006-01-02 15:04:05.999999999 -0700 MST").as_bstr())?;
        let Some(Duration(uptime)) = self.uptime else { return Ok(()) };
        let sign = if uptime < 0 { '-' } else { '+' };
        let [whole, fraction] = [uptime / Duration::SECOND.0, uptime % Duration::SECOND.0];
        write!(f, " m={sign}{}.{:09}", whole.abs(), fraction.abs())
    }
}

impl Reading {
    /// Counts from 0 for Sunday.
    pub fn weekday(&self) -> usize {
        self.civil.weekday().to_sunday_zero_offset() as usize
    }

    fn number(&self, unit: Unit) -> i64 {
        let civil = self.civil;
        match unit {
            Unit::Year => self.year,
            Unit::YearOfCentury => self.year.abs() % 100,
            Unit::Month => civil.month().into(),
            Unit::Day => civil.day().into(),
            Unit::DayOfYear => civil.day_of_year().into(),
            Unit::Hour => civil.hour().into(),
            Unit::Hour12 => ((civil.hour() + 11) % 12 + 1).into(),
            Unit::Minute => civil.minute().into(),
            Unit::Second => civil.second().into(),
        }
    }
}

/// A minus sign does not count towards the width.
fn padded(number: i64, width: usize, padding: Padding) -> String {
    let width = width + usize::from(number < 0);
    match padding {
        Padding::None => number.to_string(),
        Padding::Zeros => format!("{number:0width$}"),
        Padding::Spaces => format!("{number:width$}"),
    }
}

fn offset(seconds: i32, numbers: usize, separator: &str) -> String {
    // The sign comes from the whole minutes, so Go writes 30 seconds west as `+00:00:-30`.
    let (sign, seconds) = if seconds / 60 < 0 { ('-', -seconds) } else { ('+', seconds) };
    let parts = [seconds / 3600, seconds / 60 % 60, seconds % 60];
    let parts = parts.map(|part| padded(part.into(), 2, Padding::Zeros));
    format!("{sign}{}", parts[..numbers].join(separator))
}
