//! Which texts Helm's library takes for a date or a time. It reads them as text, but quotes them.

use std::ops::RangeInclusive;

pub fn is_timestamp(text: &[u8]) -> bool {
    text.get(4) == Some(&b'-') && Rest(text).timestamp().is_some_and(|rest| rest.0.is_empty())
}

struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    fn timestamp(mut self) -> Option<Self> {
        let year = self.number(4..=4, 0..=9999)?;
        let month = self.one_of(b"-")?.number(1..=2, 1..=12)?;
        self.one_of(b"-")?.number(1..=2, 1..=days_in(year, month))?;
        if self.one_of(b"Tt").is_some() {
            self.time()?.zone()?;
        } else if self.one_of(b" ").is_some() {
            while self.one_of(b" ").is_some() {}
            self.time()?;
        }
        Some(self)
    }

    fn time(&mut self) -> Option<&mut Self> {
        self.number(1..=2, 0..=23)?;
        self.one_of(b":")?.number(1..=2, 0..=59)?;
        self.one_of(b":")?.number(1..=2, 0..=59)?;
        if self.one_of(b".,").is_some() {
            self.number(1..=1, 0..=9)?;
            while self.number(1..=1, 0..=9).is_some() {}
        }
        Some(self)
    }

    fn zone(&mut self) -> Option<()> {
        if self.one_of(b"Z").is_none() {
            self.one_of(b"+-")?.number(2..=2, 0..=24)?;
            self.one_of(b":")?.number(2..=2, 0..=60)?;
        }
        Some(())
    }

    fn one_of(&mut self, bytes: &[u8]) -> Option<&mut Self> {
        self.0 = self.0.split_first().filter(|(first, _)| bytes.contains(first))?.1;
        Some(self)
    }

    fn number(&mut self, width: RangeInclusive<usize>, range: RangeInclusive<u32>) -> Option<u32> {
        let count = self.0.iter().take(*width.end()).take_while(|c| c.is_ascii_digit()).count();
        let (digits, rest) = self.0.split_at(count);
        self.0 = rest;
        let number = digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        (width.contains(&count) && range.contains(&number)).then_some(number)
    }
}

fn days_in(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::is_timestamp;

    #[test]
    fn a_timestamp_is_a_real_date_in_one_of_four_layouts() {
        for text in ["2024-2-29", "2001-12-14t21:59:43.10-05:00", "2001-1-2  3:4:5,6"] {
            assert!(is_timestamp(text.as_bytes()), "{text}");
        }
        for text in ["2023-02-29", "2001-12-14T21:59:43", "2001-12-14 21:59:43Z", "2001-12"] {
            assert!(!is_timestamp(text.as_bytes()), "{text}");
        }
    }
}
