//! The methods of times, durations, months, weekdays and locations.

use values::{Data, Kind, Record, Result, Text, Value};

use crate::function::{Argument, Type};
use crate::functions::system::methods::{methods, returned_records};
use crate::time::{Duration, Location, MONTHS, Time, WEEKDAYS};

returned_records!(Time, Duration, Location, Named);

const JSON_LAYOUT: &[u8] = b"2006-01-02T15:04:05.999999999Z07:00";

impl Record for Time {
    fn type_name(&self) -> &'static str {
        "time.Time"
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let civil = || self.reading().civil;
        let since_1970 = |unit: Duration| self.instant.div_euclid(unit.0.into()) as i64;
        let bytes = |parts: &[&[u8]]| Value::from(Data::Bytes(parts.concat().into()));
        methods! { method, arguments;
            "Year"() => self.reading().year as isize,
            "Month"() => Named::month(civil().month() as usize),
            "Day"() => isize::from(civil().day()),
            "Weekday"() => Named::weekday(self.reading().weekday()),
            "YearDay"() => isize::from(civil().day_of_year()),
            "Hour"() => isize::from(civil().hour()),
            "Minute"() => isize::from(civil().minute()),
            "Second"() => isize::from(civil().second()),
            "Nanosecond"() => civil().subsec_nanosecond() as isize,
            "Unix"() => self.unix(),
            "UnixMilli"() => since_1970(Duration::MILLISECOND),
            "UnixMicro"() => since_1970(Duration::MICROSECOND),
            "UnixNano"() => since_1970(Duration(1)),
            "IsZero"() => self.instant == Time::zero().instant,
            "IsDST"() => self.is_daylight_saving(),
            "Before"(other: &Time) => self.instant < other.instant,
            "After"(other: &Time) => self.instant > other.instant,
            "Equal"(other: &Time) => self.instant == other.instant,
            "Compare"(other: &Time) => self.instant.cmp(&other.instant) as isize,
            "Sub"(other: &Time) => self.since(other),
            "Add"(duration: Duration) => self.plus(duration),
            "AddDate"(years: isize, months: isize, days: isize) => {
                self.plus_date(years as i64, months as i64, days as i64)
            },
            "Truncate"(unit: Duration) => self.truncate(unit),
            "Round"(unit: Duration) => self.round(unit),
            "Location"() => self.location.clone(),
            "In"(location: &Location) => self.shown_in(location.clone()),
            "UTC"() => self.shown_in(Location::Utc),
            "Local"() => self.shown_in(Location::Local),
            "Format"(layout: &[u8]) => self.format(layout),
            "String"() => self.to_string(),
            "MarshalText"() => bytes(&[&self.format(JSON_LAYOUT)]),
            "MarshalJSON"() => bytes(&[b"\"", &self.format(JSON_LAYOUT), b"\""]),
        }
    }

    fn display(&self) -> Option<Text> {
        Some(self.to_string().into())
    }

    fn marshal(&self) -> Option<Value> {
        Some(self.format(JSON_LAYOUT).into())
    }
}

impl Record for Duration {
    fn type_name(&self) -> &'static str {
        "time.Duration"
    }

    fn underlying(&self) -> Option<Value> {
        Some(self.0.into())
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        methods! { method, arguments;
            "Hours"() => self.in_units_of(Duration::HOUR),
            "Minutes"() => self.in_units_of(Duration::MINUTE),
            "Seconds"() => self.in_units_of(Duration::SECOND),
            "Milliseconds"() => self.0 / Duration::MILLISECOND.0,
            "Microseconds"() => self.0 / Duration::MICROSECOND.0,
            "Nanoseconds"() => self.0,
            "Abs"() => Duration(self.0.saturating_abs()),
            "Truncate"(unit: Duration) => self.truncate(unit),
            "Round"(unit: Duration) => self.round(unit),
            "String"() => self.to_string(),
        }
    }

    fn display(&self) -> Option<Text> {
        Some(self.to_string().into())
    }
}

impl Record for Location {
    fn type_name(&self) -> &'static str {
        "*time.Location"
    }

    fn kind(&self) -> Kind {
        Kind::Pointer
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        methods! { method, arguments; "String"() => self.name(), }
    }

    fn display(&self) -> Option<Text> {
        Some(self.name().into())
    }
}

/// A month or a weekday: an integer that prints as its name.
struct Named {
    type_name: &'static str,
    number: usize,
    name: &'static str,
}

impl Named {
    fn month(number: usize) -> Named {
        Named { type_name: "time.Month", number, name: MONTHS[number - 1] }
    }

    fn weekday(number: usize) -> Named {
        Named { type_name: "time.Weekday", number, name: WEEKDAYS[number] }
    }
}

impl Record for Named {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn underlying(&self) -> Option<Value> {
        Some(self.number.into())
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        methods! { method, arguments; "String"() => self.name, }
    }

    fn display(&self) -> Option<Text> {
        Some(self.name.into())
    }
}

impl<'a> Argument<'a> for &'a Time {
    const TYPE: Type = Type::Record("time");

    fn accept(value: &'a Value) -> Option<Self> {
        value.as_record()
    }
}

impl<'a> Argument<'a> for &'a Location {
    const TYPE: Type = Type::Record("location");

    fn accept(value: &'a Value) -> Option<Self> {
        value.as_record()
    }
}

impl Argument<'_> for Duration {
    const TYPE: Type = Type::Record("duration");

    /// A constant such as `60000000000` or `6e10` reaches a method as an int or a float.
    fn accept(value: &Value) -> Option<Duration> {
        let whole = f64::accept(value).and_then(values::float::whole);
        let constant = isize::accept(value).map(|int| int as i64).or(whole);
        constant.map(Duration).or_else(|| value.as_record().copied())
    }
}
