//! Go's layouts, which show a format by writing `Mon Jan 2 15:04:05 MST 2006` in it.

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

#[derive(Clone, Copy, PartialEq)]
pub enum Item<'l> {
    Literal(&'l [u8]),
    Number(Unit, Padding),
    MonthName {
        is_short: bool,
    },
    WeekdayName {
        is_short: bool,
    },
    /// The words for morning and afternoon.
    Meridiem([&'static str; 2]),
    Abbreviation,
    /// One to three numbers. With `takes_z`, UTC is written as `Z`.
    Offset {
        numbers: usize,
        separator: &'static str,
        takes_z: bool,
    },
    Fraction {
        mark: u8,
        digits: usize,
        is_trimmed: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Year,
    YearOfCentury,
    Month,
    Day,
    DayOfYear,
    Hour,
    Hour12,
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    None,
    Zeros,
    Spaces,
}

impl Unit {
    pub fn width(self) -> usize {
        match self {
            Unit::Year => 4,
            Unit::DayOfYear => 3,
            _ => 2,
        }
    }
}

/// Longer spellings come before their prefixes.
const SPELLINGS: &[(&str, Item)] = &[
    ("2006", Item::Number(Unit::Year, Padding::Zeros)),
    ("06", Item::Number(Unit::YearOfCentury, Padding::Zeros)),
    ("15", Item::Number(Unit::Hour, Padding::Zeros)),
    ("01", Item::Number(Unit::Month, Padding::Zeros)),
    ("1", Item::Number(Unit::Month, Padding::None)),
    ("02", Item::Number(Unit::Day, Padding::Zeros)),
    ("_2", Item::Number(Unit::Day, Padding::Spaces)),
    ("2", Item::Number(Unit::Day, Padding::None)),
    ("002", Item::Number(Unit::DayOfYear, Padding::Zeros)),
    ("__2", Item::Number(Unit::DayOfYear, Padding::Spaces)),
    ("03", Item::Number(Unit::Hour12, Padding::Zeros)),
    ("3", Item::Number(Unit::Hour12, Padding::None)),
    ("04", Item::Number(Unit::Minute, Padding::Zeros)),
    ("4", Item::Number(Unit::Minute, Padding::None)),
    ("05", Item::Number(Unit::Second, Padding::Zeros)),
    ("5", Item::Number(Unit::Second, Padding::None)),
    ("January", Item::MonthName { is_short: false }),
    ("Jan", Item::MonthName { is_short: true }),
    ("Monday", Item::WeekdayName { is_short: false }),
    ("Mon", Item::WeekdayName { is_short: true }),
    ("PM", Item::Meridiem(["AM", "PM"])),
    ("pm", Item::Meridiem(["am", "pm"])),
    ("MST", Item::Abbreviation),
];

/// What may follow the `-` or `Z` of an offset, with its count of numbers and their separator.
const OFFSETS: &[(&str, usize, &str)] =
    &[("07:00:00", 3, ":"), ("070000", 3, ""), ("07:00", 2, ":"), ("0700", 2, ""), ("07", 1, "")];

pub fn items(mut layout: &[u8]) -> impl Iterator<Item = Item<'_>> {
    std::iter::from_fn(move || {
        let (length, item) = field(layout).unwrap_or_else(|| {
            let next_field = (1..layout.len()).find(|start| field(&layout[*start..]).is_some());
            let length = next_field.unwrap_or(layout.len());
            (length, Item::Literal(&layout[..length]))
        });
        layout = &layout[length..];
        (length > 0).then_some(item)
    })
}

/// The field that `layout` starts with, and the length of its spelling.
fn field(layout: &[u8]) -> Option<(usize, Item<'static>)> {
    match layout {
        [sign @ (b'-' | b'Z'), rest @ ..] => {
            let &(spelling, numbers, separator) =
                OFFSETS.iter().find(|(spelling, ..)| rest.starts_with(spelling.as_bytes()))?;
            Some((1 + spelling.len(), Item::Offset { numbers, separator, takes_z: *sign == b'Z' }))
        }
        &[mark @ (b'.' | b','), digit @ (b'0' | b'9'), ..] => {
            let digits = layout[1..].iter().take_while(|byte| **byte == digit).count();
            let item = Item::Fraction { mark, digits, is_trimmed: digit == b'9' };
            (!layout.get(1 + digits).is_some_and(u8::is_ascii_digit)).then_some((1 + digits, item))
        }
        // This is an underscore before a year, not a padded day.
        [b'_', b'2', b'0', b'0', b'6', ..] => None,
        _ => {
            let &(spelling, item) =
                SPELLINGS.iter().find(|(spelling, _)| layout.starts_with(spelling.as_bytes()))?;
            // Words such as `Janet` and `Month` stay as they are.
            let is_in_word = matches!(spelling, "Jan" | "Mon")
                && layout.get(spelling.len()).is_some_and(u8::is_ascii_lowercase);
            (!is_in_word).then_some((spelling.len(), item))
        }
    }
}

pub fn shortened(name: &str, is_short: bool) -> &str {
    if is_short { &name[..3] } else { name }
}
