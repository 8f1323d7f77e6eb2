//! The texts that a block may print, for helpers that only pick a name or a path.

use values::Text;

use super::shape::{Shape, Shapes};
use crate::show::distinct;

/// Beyond these, output is no name.
const MAX_TEXTS: usize = 16;
const MAX_LENGTH: usize = 200;

/// None if it could be anything.
#[derive(Clone, Default)]
pub struct Printed(Option<Vec<Text>>);

impl Printed {
    pub const ANYTHING: Printed = Printed(None);

    pub fn exactly(text: &[u8]) -> Printed {
        Printed((text.len() <= MAX_LENGTH).then(|| vec![Text::new(text)]))
    }

    pub fn one_of(texts: Vec<Text>) -> Printed {
        let is_short = texts.iter().all(|text| text.len() <= MAX_LENGTH);
        Printed(match texts.len() {
            1 if is_short => Some(texts),
            2..=MAX_TEXTS if is_short => Some(distinct(texts)),
            _ => None,
        })
    }

    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    pub fn is_nothing(&self) -> bool {
        self.0.as_ref().is_some_and(|texts| texts.iter().all(|text| text.is_empty()))
    }

    pub fn then(self, next: Printed) -> Printed {
        let (Some(starts), Some(ends)) = (self.0, next.0) else { return Printed::ANYTHING };
        let join = |start: &Text, end: &Text| Text::from([&start[..], &end[..]].concat());
        Printed::one_of(
            starts.iter().flat_map(|start| ends.iter().map(move |end| join(start, end))).collect(),
        )
    }

    pub fn or(self, other: Printed) -> Printed {
        self.0.zip(other.0).map_or(Printed::ANYTHING, |(a, b)| Printed::one_of([a, b].concat()))
    }

    pub fn shapes(self) -> Shapes {
        self.0.into_iter().flatten().map(Shape::Text).collect()
    }
}
