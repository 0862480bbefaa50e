//! Starting positions: the named openings, board strings and arrays.

use super::bitboard::Bitboard;
use super::geometry::{Geometry, SIZES, Variant};
use super::layout::Centered;
use super::{GenericPosition, Position, VariantPosition};
use crate::game::notation::{Naming, words};
use crate::game::{Color, Grid, Rules};
use crate::require;
use crate::support::error::{Error, Result, choose};

/// Each opening's name, with Black's discs and White's on the 8×8 board.
pub const OPENINGS: [(&str, (&str, &str)); 10] = [
    ("standard", ("d5 e4", "d4 e5")),
    ("mirrored", ("d4 e5", "d5 e4")),
    ("parallel", ("d5 e5", "d4 e4")),
    ("offset", ("c4 d3", "c3 d4")),
    ("wall", ("c4 e4 d5 f5", "d4 f4 c5 e5")),
    ("cross", ("d5 e4 c3 f6", "d4 e5 c6 f3")),
    ("pinwheel", ("d4 e4 d5 e5", "d3 f4 e6 c5")),
    ("twins", ("b3 c2 f7 g6", "b2 c3 f6 g7")),
    ("ring", ("d3 f4 e6 c5 c3 f6", "e3 f5 d6 c4 f3 c6")),
    ("checkers", ("d3 f3 c4 e4 d5 f5 c6 e6", "c3 e3 d4 f4 c5 e5 d6 f6")),
];

/// A position of whichever size a user has asked for.
#[derive(Clone, Copy, Debug)]
pub enum AnyPosition {
    Standard(Position),
    Variant(VariantPosition),
}

impl Default for Position {
    fn default() -> Self {
        Self::opening(Centered, "standard", Color::Black).expect("the standard opening is valid")
    }
}

impl<G: Geometry> GenericPosition<G> {
    /// A named opening around the board's centre. It fits a board whose corners it leaves empty.
    pub fn opening(geometry: G, name: &str, first: Color) -> Result<Self> {
        let size = geometry.size();
        let misfit = || {
            let name = name.trim().to_lowercase();
            Error::Value(format!("the {name} opening does not fit a board of {size}x{size}"))
        };
        let centered = |line: usize| (line + size / 2).checked_sub(4).filter(|&line| line < size);
        let discs = |names| {
            words(names).try_fold(G::Bits::EMPTY, |discs, name| {
                let square = Naming::square(8, false).parse(name)?;
                let (row, column) =
                    centered(square / 8).zip(centered(square % 8)).ok_or_else(misfit)?;
                Ok::<_, Error>(discs | G::Bits::bit(row * size + column))
            })
        };
        let (black, white) = choose("opening", name, &OPENINGS)?;
        let (black, white) = (discs(black)?, discs(white)?);
        if (black | white) & geometry.masks().corners != G::Bits::EMPTY {
            return Err(misfit());
        }
        Self::on(geometry, black, white, first)
    }

    fn from_cells(geometry: G, cells: &[i8], turn: Color) -> Result<Self> {
        let mut discs = [G::Bits::EMPTY; 2];
        for (square, &cell) in cells.iter().enumerate().filter(|&(_, &cell)| cell != 0) {
            let side = &mut discs[Color::from_sign(cell.into())? as usize];
            *side = *side | G::Bits::bit(square);
        }
        Self::on(geometry, discs[0], discs[1], turn)
    }

    pub fn board_string(&self) -> String {
        let symbol = |cell| if cell == 0 { '-' } else { Color::symbol(cell) };
        let cells = (0..self.num_cells()).map(|square| symbol(self.cell(square)));
        cells.chain([' ', symbol(self.turn().sign())]).collect()
    }
}

/// The size of the board that has this many cells.
fn size_for(cells: usize) -> Option<usize> {
    SIZES.into_iter().find(|size| size * size == cells)
}

impl AnyPosition {
    pub fn opening(size: i64, name: &str, first: Color) -> Result<Self> {
        Ok(match Variant::of_size(size)? {
            None => Self::Standard(Position::opening(Centered, name, first)?),
            Some(variant) => Self::Variant(VariantPosition::opening(variant, name, first)?),
        })
    }

    pub fn from_cells(cells: &[i8], turn: Color) -> Result<Self> {
        require!(
            size_for(cells.len()).is_some(),
            "an Othello board has 8 by 8 cells, or 4, 6 or 10 a side"
        );
        Ok(match Variant::of_size(cells.len().isqrt() as i64)? {
            None => Self::Standard(Position::from_cells(Centered, cells, turn)?),
            Some(variant) => Self::Variant(VariantPosition::from_cells(variant, cells, turn)?),
        })
    }

    /// Reads the cells and the side to move, in either case, ignoring white space.
    pub fn from_string(text: &str) -> Result<Self> {
        let symbols = text.trim_end().trim_end_matches(';').chars();
        let symbols = symbols.filter(|&c| !c.is_whitespace() && c != '\u{feff}');
        // Text of no board's length has its faults reported as for 8×8.
        let count = size_for(symbols.clone().count().saturating_sub(1)).unwrap_or(8).pow(2);
        let cells = symbols.enumerate().map(|(index, symbol)| match symbol.to_ascii_uppercase() {
            'X' | '*' | 'B' => Ok(1),
            'O' | 'W' => Ok(-1),
            '-' | '.' if index != count => Ok(0),
            _ if index == count => {
                Err(Error::Parse(format!("the side to move is X or O, not {symbol:?}")))
            }
            _ => Err(Error::Parse(format!("cell {}: {symbol:?} is not X, O or -", index + 1))),
        });
        let cells = cells.collect::<Result<Vec<i8>>>()?;
        if cells.len() != count + 1 {
            return Err(Error::Parse(format!(
                "a board string has 64 cells and the side to move, but this has {} symbols \
                (other sizes have 16, 36 or 100 cells)",
                cells.len()
            )));
        }
        Self::from_cells(&cells[..count], Color::from_sign(cells[count].into())?)
    }
}
