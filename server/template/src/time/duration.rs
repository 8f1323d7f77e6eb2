//! Go's durations, such as `1h30m`.

use std::fmt;

use values::{Problem, Result};

/// A number of nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Duration(pub i64);

impl Duration {
    pub const MICROSECOND: Duration = Duration(1_000);
    pub const MILLISECOND: Duration = Duration(1_000_000);
    pub const SECOND: Duration = Duration(1_000_000_000);
    pub const MINUTE: Duration = Duration::SECOND.times(60);
    pub const HOUR: Duration = Duration::MINUTE.times(60);
    pub const DAY: Duration = Duration::HOUR.times(24);

    /// Wraps around past 292 years, as in Go.
    pub const fn times(self, count: i64) -> Duration {
        Duration(self.0.wrapping_mul(count))
    }

    pub fn saturating(nanoseconds: i128) -> Duration {
        Duration(nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    pub fn parse(text: &str) -> Result<Duration> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let nanoseconds = if unsigned == "0" { Some(0) } else { sum_of_terms(unsigned) };
        nanoseconds.and_then(|sum| i64::try_from(sign * sum).ok()).map(Duration).ok_or_else(|| {
            Problem::new(format!("{text:?} is not a duration"))
                .help("write it like `90s` or `-1h30m`; the units are h, m, s, ms, us and ns")
        })
    }

    pub fn in_units_of(self, unit: Duration) -> f64 {
        (self.0 / unit.0) as f64 + (self.0 % unit.0) as f64 / unit.0 as f64
    }

    pub fn truncate(self, unit: Duration) -> Duration {
        Duration(self.0 - self.0 % unit.0.max(1))
    }

    /// Halves round away from zero.
    pub fn round(self, unit: Duration) -> Duration {
        let (own, unit) = (i128::from(self.0), i128::from(unit.0.max(1)));
        Duration::saturating((own + own.signum() * (unit / 2)) / unit * unit)
    }
}

fn sum_of_terms(mut text: &str) -> Option<i128> {
    let is_numeral = |c: char| c.is_ascii_digit() || c == '.';
    let mut sum = 0;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !is_numeral(c))?);
        let unit;
        (unit, text) = rest.split_at(rest.find(is_numeral).unwrap_or(rest.len()));
        let unit = match unit {
            "ns" => Duration(1),
            "us" | "\u{b5}s" | "\u{3bc}s" => Duration::MICROSECOND,
            "ms" => Duration::MILLISECOND,
            "s" => Duration::SECOND,
            "m" => Duration::MINUTE,
            "h" => Duration::HOUR,
            _ => return None,
        };
        sum = term(number, unit)?.checked_add(sum)?;
        if text.is_empty() {
            return Some(sum);
        }
    }
}

fn term(number: &str, unit: Duration) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
    // Go scales the fraction in floating point, from as many digits as fit an integer.
    let (mut numerator, mut denominator) = (0_i64, 1.0);
    for digit in fraction.bytes().map(|digit| i64::from(digit - b'0')) {
        let Some(longer) = numerator.checked_mul(10).and_then(|tens| tens.checked_add(digit))
        else {
            break;
        };
        (numerator, denominator) = (longer, denominator * 10.0);
    }
    let part = numerator as f64 * (unit.0 as f64 / denominator);
    Some(i128::from(whole) * i128::from(unit.0) + part as i128)
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.unsigned_abs();
        let [minute, hour] = [Duration::MINUTE, Duration::HOUR].map(|unit| unit.0.unsigned_abs());
        if self.0 < 0 {
            f.write_str("-")?;
        }
        if length >= hour {
            write!(f, "{}h", length / hour)?;
        }
        if length >= minute {
            write!(f, "{}m", length % hour / minute)?;
        }
        let (places, unit) = match length {
            1..1_000 => (0, "ns"),
            1_000..1_000_000 => (3, "\u{b5}s"),
            1_000_000..1_000_000_000 => (6, "ms"),
            _ => (9, "s"),
        };
        let (rest, scale) = (length % minute, 10_u64.pow(places as u32));
        let number = format!("{}.{:0places$}", rest / scale, rest % scale);
        write!(f, "{}{unit}", number.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::Duration;

    #[test]
    fn durations_are_written_in_the_largest_units() {
        for (text, written) in [
            ("-0", "0s"),
            ("+90m", "1h30m0s"),
            (".5h10.s", "30m10s"),
            ("1500us", "1.5ms"),
            ("100ns", "100ns"),
            ("-9223372036854775808ns", "-2562047h47m16.854775808s"),
        ] {
            assert_eq!(Duration::parse(text).unwrap().to_string(), written);
        }
    }

    #[test]
    fn malformed_durations_are_refused() {
        for text in ["", "-", "5", "1d", "h", ".s", "1.2.3s", "1h 2m", "1h-2m", "2562048h"] {
            assert!(Duration::parse(text).is_err(), "{text}");
        }
    }
}
