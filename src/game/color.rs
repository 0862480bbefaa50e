//! The two sides.

use std::fmt;

use crate::support::error::{Error, Result};

/// Black maximises the utility, and White minimises it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Color {
    #[default]
    Black,
    White,
}

impl Color {
    #[inline(always)]
    pub fn other(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }

    /// 1 for Black and -1 for White, as in cells and results.
    #[inline(always)]
    pub fn sign(self) -> i8 {
        match self {
            Self::Black => 1,
            Self::White => -1,
        }
    }

    /// Turns a value for the side `from` into a value for this side.
    #[inline(always)]
    pub fn view(self, value: f64, from: Self) -> f64 {
        if self == from { value } else { -value }
    }

    pub fn from_sign(sign: i64) -> Result<Self> {
        match sign {
            1 => Ok(Self::Black),
            -1 => Ok(Self::White),
            _ => Err(Error::Value(format!("a colour is BLACK (1) or WHITE (-1), not {sign}"))),
        }
    }

    /// The character for a cell in a diagram.
    pub fn symbol(cell: i8) -> char {
        match cell {
            1 => 'X',
            -1 => 'O',
            _ => '.',
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}
