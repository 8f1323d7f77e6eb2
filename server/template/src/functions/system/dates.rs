//! Functions on dates and durations.

mod records;

use values::{Data, IntType, Result, Text, Value};

use crate::Runtime;
use crate::function::{Function, function};
use crate::time::{Duration, Location, Time};

pub const FUNCTIONS: &[Function] = &[
    function!("now" => now(runtime), "The current time."),
    function!("date" => date(runtime, layout, time), "Writes a time, or integer seconds since 1970, in a layout like `2006-01-02 15:04:05`. Any other value means now."),
    function!("dateInZone" => date_in_zone(runtime, layout, time, zone), "Like `date`, in a zone such as `Europe/Berlin`. An unknown zone means UTC."),
    function!("date_in_zone" => date_in_zone(runtime, layout, time, zone), "The same as `dateInZone`."),
    function!("htmlDate" => html_date(runtime, time), "The date as `2006-01-02`."),
    function!("htmlDateInZone" => html_date_in_zone(runtime, time, zone), "The date as `2006-01-02`, in a zone."),
    function!("toDate" => parse_or_zero(layout, text), "Reads a time in a layout. Text that does not fit gives the start of the year 1."),
    function!("mustToDate" => Time::parse(layout, text), "Like `toDate`, but text that does not fit fails."),
    function!("dateModify" => modify_if_valid(duration, time), "Adds a duration such as `-1h30m`. An invalid one, such as `1d`, changes nothing."),
    function!("date_modify" => modify_if_valid(duration, time), "The same as `dateModify`."),
    function!("mustDateModify" => modify(duration, time), "Like `dateModify`, but an invalid duration fails."),
    function!("must_date_modify" => modify(duration, time), "The same as `mustDateModify`."),
    function!("unixEpoch" => unix_epoch(time), "The seconds since 1970, as a string."),
    function!("ago" => ago(runtime, time), "How long ago the time was, as in `2h34m7s`."),
    function!("duration" => duration(seconds), "Writes seconds as in `1m30s`. Only a string or an int64 counts; any other value gives `0s`."),
    function!("durationRound" => duration_round(runtime, duration), "Only the largest unit of a duration, or of the time since a date, as in `2h` or `3mo`."),
];

const HTML_LAYOUT: &[u8] = b"2006-01-02";

fn now(runtime: &Runtime) -> Time {
    Time::now(runtime.chance())
}

/// Numbers from values files are floats, so they too mean now.
fn time_or_now(runtime: &Runtime, value: &Value) -> Time {
    match value.data {
        Data::Int(seconds) if !seconds.go_type.is_unsigned() => {
            Time::from_unix(seconds.as_i64(), Location::Local)
        }
        _ => value.as_record().cloned().unwrap_or_else(|| now(runtime)),
    }
}

fn date(runtime: &Runtime, layout: &[u8], time: &Value) -> Vec<u8> {
    time_or_now(runtime, time).shown_in(Location::Local).format(layout)
}

fn date_in_zone(runtime: &Runtime, layout: &[u8], time: &Value, zone: &Text) -> Vec<u8> {
    let location = Location::find(&zone.lossy()).unwrap_or(Location::Utc);
    time_or_now(runtime, time).shown_in(location).format(layout)
}

fn html_date(runtime: &Runtime, time: &Value) -> Vec<u8> {
    date(runtime, HTML_LAYOUT, time)
}

fn html_date_in_zone(runtime: &Runtime, time: &Value, zone: &Text) -> Vec<u8> {
    date_in_zone(runtime, HTML_LAYOUT, time, zone)
}

fn parse_or_zero(layout: &[u8], text: &[u8]) -> Time {
    Time::parse(layout, text).unwrap_or_else(|_| Time::zero())
}

fn modify(duration: &Text, time: &Time) -> Result<Time> {
    Ok(time.plus(Duration::parse(&duration.lossy())?))
}

fn modify_if_valid(duration: &Text, time: &Time) -> Time {
    modify(duration, time).unwrap_or_else(|_| time.clone())
}

fn unix_epoch(time: &Time) -> String {
    time.unix().to_string()
}

fn ago(runtime: &Runtime, time: &Value) -> String {
    now(runtime).since(&time_or_now(runtime, time)).round(Duration::SECOND).to_string()
}

fn duration(seconds: &Value) -> String {
    let seconds = match &seconds.data {
        Data::Int(int) if int.go_type == IntType::Int64 => int.as_i64(),
        Data::Str(text) => saturating_int(&text.lossy()),
        _ => 0,
    };
    Duration::SECOND.times(seconds).to_string()
}

/// Sprig ignores the error of Go's parser, which gives 0 for junk and a bound for too many digits.
fn saturating_int(text: &str) -> i64 {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, junk) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
    if digits.is_empty() || (!junk.is_empty() && digits.parse::<u64>().is_ok()) {
        return 0;
    }
    text.parse().unwrap_or(if text.starts_with('-') { i64::MIN } else { i64::MAX })
}

fn duration_round(runtime: &Runtime, duration: &Value) -> String {
    const UNITS: [(Duration, &str); 6] = [
        (Duration::DAY.times(365), "y"),
        (Duration::DAY.times(30), "mo"),
        (Duration::DAY, "d"),
        (Duration::HOUR, "h"),
        (Duration::MINUTE, "m"),
        (Duration::SECOND, "s"),
    ];
    let duration = match &duration.data {
        Data::Int(int) if int.go_type == IntType::Int64 => Duration(int.as_i64()),
        Data::Str(text) => Duration::parse(&text.lossy()).unwrap_or_default(),
        _ => duration.as_record().map(|time| now(runtime).since(time)).unwrap_or_default(),
    };
    let length = duration.0.saturating_abs();
    // A unit must be exceeded, so `1h` gives `60m`.
    let largest = UNITS.into_iter().find(|(unit, _)| length > unit.0);
    largest.map_or("0s".into(), |(unit, name)| format!("{}{name}", length / unit.0))
}

#[cfg(test)]
mod tests;
