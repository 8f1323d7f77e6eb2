//! Reads a time in a layout.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use jiff::civil::Date;
use values::{Problem, Result};

use super::layout::{Item, MONTHS, Padding, Unit, WEEKDAYS, items, shortened};
use super::location::{Location, Zone, local_offset_named};
use super::{Duration, Time, wall_seconds};

impl Time {
    /// A text without a zone is in the local one.
    pub fn parse(layout: &[u8], text: &[u8]) -> Result<Time> {
        let refusal = |why: String| {
            let (text, layout) = (text.as_bstr(), layout.as_bstr());
            Problem::new(format!("cannot read {text:?} in the layout {layout:?}: {why}"))
                .help("a layout is `2006-01-02 15:04:05 -0700`, written as the text is")
        };
        let mut parser = Parser { rest: text, ..Parser::default() };
        let items: Vec<Item> = items(layout).collect();
        for (position, item) in items.iter().enumerate() {
            let unread = parser.rest.as_bstr();
            parser.read(*item, &items[position + 1..]).ok_or_else(|| match unread.is_empty() {
                true => refusal("it ends too soon".into()),
                false => refusal(format!("{unread:?} does not fit")),
            })?;
        }
        if !parser.rest.is_empty() {
            return Err(refusal(format!("{:?} is left over", parser.rest.as_bstr())));
        }
        parser.finish().ok_or_else(|| refusal("there is no such day".into()))
    }
}

#[derive(Default)]
struct Parser<'t> {
    rest: &'t [u8],
    year: i16,
    month: Option<i8>,
    day: Option<i8>,
    day_of_year: Option<i16>,
    hour: i8,
    minute: i8,
    second: i8,
    nanosecond: i32,
    is_morning: bool,
    is_afternoon: bool,
    is_utc: bool,
    offset: Option<i32>,
    abbreviation: &'t str,
}

impl<'t> Parser<'t> {
    fn read(&mut self, item: Item, later: &[Item]) -> Option<()> {
        match item {
            Item::Literal(text) => self.literal(text)?,
            Item::Number(unit, padding) => {
                self.unit(unit, padding)?;
                // Seconds may have a fraction that the layout does not mention.
                let next_field = later.iter().find(|item| !matches!(item, Item::Literal(_)));
                if unit == Unit::Second && !matches!(next_field, Some(Item::Fraction { .. })) {
                    self.optional_fraction()?;
                }
            }
            Item::MonthName { is_short } => self.month = Some(self.name(&MONTHS, is_short)? + 1),
            Item::WeekdayName { is_short } => _ = self.name(&WEEKDAYS, is_short)?,
            Item::Meridiem([morning, _]) if self.eat(morning) => self.is_morning = true,
            Item::Meridiem([_, afternoon]) => {
                self.is_afternoon = self.eat(afternoon).then_some(true)?
            }
            Item::Abbreviation if self.eat("UTC") => self.is_utc = true,
            Item::Abbreviation => {
                self.abbreviation = self.take(abbreviation_length(self.rest)?)?.to_str().ok()?;
            }
            Item::Offset { takes_z: true, .. } if self.eat("Z") => self.is_utc = true,
            Item::Offset { numbers, separator, .. } => {
                self.offset = Some(self.offset(numbers, separator)?)
            }
            Item::Fraction { is_trimmed: true, .. } => self.optional_fraction()?,
            Item::Fraction { digits, .. } => self.fraction(digits)?,
        }
        Some(())
    }

    fn take(&mut self, length: usize) -> Option<&'t [u8]> {
        self.rest.split_off(..length)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.starts_with(prefix.as_bytes()) && self.take(prefix.len()).is_some()
    }

    /// Any run of spaces fits any other, and also the end of the text.
    fn literal(&mut self, literal: &[u8]) -> Option<()> {
        for run in literal.chunk_by(|left, right| (*left == b' ') == (*right == b' ')) {
            if !run.starts_with(b" ") {
                self.rest = self.rest.strip_prefix(run)?;
            } else if !self.rest.is_empty() {
                self.rest = self.rest.strip_prefix(b" ")?.trim_start_with(|c| c == ' ');
            }
        }
        Some(())
    }

    fn digits(&mut self, count: RangeInclusive<usize>) -> Option<i16> {
        let length = leading_digits(self.rest).min(*count.end());
        self.take(length).filter(|_| count.contains(&length))?.to_str().ok()?.parse().ok()
    }

    fn unit(&mut self, unit: Unit, padding: Padding) -> Option<()> {
        if padding == Padding::Spaces {
            for _ in 1..unit.width() {
                self.eat(" ");
            }
        }
        let number = match (unit, padding) {
            // Go lets a sign take the place of the first digit here.
            (Unit::YearOfCentury, _) => self.take(2)?.to_str().ok()?.parse().ok()?,
            (Unit::Hour, _) | (_, Padding::None | Padding::Spaces) => {
                self.digits(1..=unit.width())?
            }
            (_, Padding::Zeros) => self.digits(unit.width()..=unit.width())?,
        };
        let within = |range: RangeInclusive<i16>| range.contains(&number).then_some(number as i8);
        match unit {
            Unit::Year => self.year = number,
            Unit::YearOfCentury => self.year = number + if number >= 69 { 1900 } else { 2000 },
            Unit::Month => self.month = Some(within(1..=12)?),
            Unit::Day => self.day = Some(number as i8),
            Unit::DayOfYear => self.day_of_year = Some(number),
            Unit::Hour => self.hour = within(0..=23)?,
            Unit::Hour12 => self.hour = within(0..=12)?,
            Unit::Minute => self.minute = within(0..=59)?,
            Unit::Second => self.second = within(0..=59)?,
        }
        Some(())
    }

    fn name(&mut self, names: &[&str], is_short: bool) -> Option<i8> {
        (0..).zip(names).find_map(|(position, name)| {
            let name = shortened(name, is_short).as_bytes();
            self.rest.get(..name.len()).filter(|start| start.eq_ignore_ascii_case(name))?;
            self.take(name.len()).and(Some(position))
        })
    }

    fn offset(&mut self, numbers: usize, separator: &str) -> Option<i32> {
        let sign = if self.eat("-") { -1 } else { self.eat("+").then_some(1)? };
        let parts = [("", 24, 3600), (separator, 60, 60), (separator, 60, 1)];
        let seconds = parts[..numbers].iter().map(|&(before, most, scale)| {
            self.eat(before).then_some(())?;
            self.digits(2..=2)
                .filter(|number| *number <= most)
                .map(|number| i32::from(number) * scale)
        });
        Some(sign * seconds.sum::<Option<i32>>()?)
    }

    fn optional_fraction(&mut self) -> Option<()> {
        match self.rest {
            [b'.' | b',', b'0'..=b'9', ..] => self.fraction(leading_digits(&self.rest[1..])),
            _ => Some(()),
        }
    }

    fn fraction(&mut self, digits: usize) -> Option<()> {
        let [b'.' | b',', digits @ ..] = self.take(1 + digits)? else { return None };
        let digits = &digits[..digits.len().min(9)];
        let number: i32 = digits.to_str().ok()?.parse().ok().filter(|number| *number >= 0)?;
        self.nanosecond = number * 10_i32.pow(9 - digits.len() as u32);
        Some(())
    }

    fn date(&self) -> Option<Date> {
        let date = Date::new(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1));
        let Some(day_of_year) = self.day_of_year else { return date.ok() };
        let date = Date::new(self.year, 1, 1).ok()?.with().day_of_year(day_of_year).build().ok()?;
        let agrees = |given: Option<i8>, found| given.is_none_or(|given| given == found);
        (agrees(self.month, date.month()) && agrees(self.day, date.day())).then_some(date)
    }

    fn finish(&self) -> Option<Time> {
        let hour = match self.hour {
            0..12 if self.is_afternoon => self.hour + 12,
            12 if self.is_morning => 0,
            hour => hour,
        };
        let wall = wall_seconds(self.date()?.at(hour, self.minute, self.second, 0));
        let at_offset = |offset: i32, location| {
            Time::from_unix(wall - i64::from(offset), location)
                .plus(Duration(self.nanosecond.into()))
        };
        let fixed = |offset| {
            Location::Fixed(Zone {
                abbreviation: self.abbreviation.into(),
                offset,
                ..Zone::default()
            })
        };
        Some(match (self.offset, self.abbreviation) {
            _ if self.is_utc => at_offset(0, Location::Utc),
            (Some(offset), name) => {
                let local = Location::Local.zone_at(wall - i64::from(offset));
                let is_local =
                    local.offset == offset && (name.is_empty() || name == local.abbreviation);
                at_offset(offset, if is_local { Location::Local } else { fixed(offset) })
            }
            (None, "") => Time::from_wall(wall, self.nanosecond, Location::Local),
            (None, name) => match local_offset_named(name, wall) {
                Some(offset) => at_offset(offset, Location::Local),
                // Go reads the clock as UTC under a name that it does not know, even `GMT+3`.
                None => {
                    let hours = name.strip_prefix("GMT").and_then(|hours| hours.parse().ok());
                    at_offset(0, fixed(hours.unwrap_or(0) * 3600))
                }
            },
        })
    }
}

fn leading_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Go knows no list of abbreviations, only what they look like.
fn abbreviation_length(text: &[u8]) -> Option<usize> {
    let signed_hours = |text: &[u8]| {
        let [b'+' | b'-', rest @ ..] = text else { return None };
        let digits = &rest[..leading_digits(rest)];
        (digits.to_str().ok()?.parse::<u8>().ok()? < 24).then_some(1 + digits.len())
    };
    match (text, text.iter().take_while(|byte| byte.is_ascii_uppercase()).count()) {
        ([b'G', b'M', b'T', rest @ ..], _) => Some(3 + signed_hours(rest).unwrap_or(0)),
        ([b'+' | b'-', _, _, ..], _) => signed_hours(text),
        ([b'C', b'h', b'S', b'T', ..] | [b'M', b'e', b'S', b'T', ..], _) => Some(4),
        ([b'W', b'I', b'T', b'A', ..], 4) => Some(4),
        (_, 3) => Some(3),
        (_, capitals @ (4 | 5)) if text[capitals - 1] == b'T' => Some(capitals),
        _ => None,
    }
}
