//! Integers that remember their Go type, which templates can observe.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntType {
    Int,
    Int32,
    Int64,
    Uint8,
    Uint32,
    Uint64,
}

impl IntType {
    pub fn name(self) -> &'static str {
        match self {
            IntType::Int => "int",
            IntType::Int32 => "int32",
            IntType::Int64 => "int64",
            IntType::Uint8 => "uint8",
            IntType::Uint32 => "uint32",
            IntType::Uint64 => "uint64",
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, IntType::Uint8 | IntType::Uint32 | IntType::Uint64)
    }
}

/// Two integers are equal only if their types are too, as in Go's `reflect.DeepEqual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    bits: i64,
    pub go_type: IntType,
}

impl Int {
    /// Converts as Go does: a number that does not fit wraps around.
    pub fn new(number: impl Into<i128>, go_type: IntType) -> Int {
        let number = number.into();
        let bits = match go_type {
            IntType::Int32 => i64::from(number as i32),
            IntType::Uint8 => i64::from(number as u8),
            IntType::Uint32 => i64::from(number as u32),
            IntType::Int | IntType::Int64 | IntType::Uint64 => number as i64,
        };
        Int { bits, go_type }
    }

    /// The exact number.
    pub fn wide(self) -> i128 {
        if self.go_type.is_unsigned() { i128::from(self.bits as u64) } else { self.bits.into() }
    }

    /// Go's `int64(n)`, which wraps the largest unsigned numbers.
    pub fn as_i64(self) -> i64 {
        self.bits
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.go_type.is_unsigned() { (self.bits as u64).fmt(f) } else { self.bits.fmt(f) }
    }
}
