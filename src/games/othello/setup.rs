//! Starting positions: the named openings, board strings and arrays.

use super::Position;
use crate::game::notation::words;
use crate::game::{Color, Grid, Rules};
use crate::require;
use crate::support::error::{Error, Result, choose};

/// Each opening's name, with Black's discs and White's.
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

impl Default for Position {
    fn default() -> Self {
        Self::opening("standard", Color::Black).expect("the standard opening is valid")
    }
}

impl Position {
    pub fn opening(name: &str, first: Color) -> Result<Self> {
        let naming = Self::new(0, 0, first)?.naming();
        let discs =
            |names| words(names).map(|name| Ok(1u64 << naming.parse(name)?)).sum::<Result<_>>();
        let (black, white) = choose("opening", name, &OPENINGS)?;
        Self::new(discs(black)?, discs(white)?, first)
    }

    pub fn from_cells(cells: &[i8], turn: Color) -> Result<Self> {
        require!(cells.len() == 64, "an Othello board has 8 by 8 cells");
        let mut discs = [0, 0];
        for (square, &cell) in cells.iter().enumerate().filter(|&(_, &cell)| cell != 0) {
            discs[Color::from_sign(cell.into())? as usize] |= 1 << square;
        }
        Self::new(discs[0], discs[1], turn)
    }

    /// Reads 64 cells and the side to move, in either case, ignoring white space.
    pub fn from_string(text: &str) -> Result<Self> {
        let symbols = text.trim_end().trim_end_matches(';').chars();
        let symbols = symbols.filter(|&c| !c.is_whitespace() && c != '\u{feff}');
        let cells = symbols.enumerate().map(|(index, symbol)| match symbol.to_ascii_uppercase() {
            'X' | '*' | 'B' => Ok(1),
            'O' | 'W' => Ok(-1),
            '-' | '.' if index != 64 => Ok(0),
            _ if index == 64 => {
                Err(Error::Parse(format!("the side to move is X or O, not {symbol:?}")))
            }
            _ => Err(Error::Parse(format!("cell {}: {symbol:?} is not X, O or -", index + 1))),
        });
        let cells = cells.collect::<Result<Vec<i8>>>()?;
        if cells.len() != 65 {
            return Err(Error::Parse(format!(
                "a board string has 64 cells and the side to move, but this has {} symbols",
                cells.len()
            )));
        }
        Self::from_cells(&cells[..64], Color::from_sign(cells[64].into())?)
    }

    pub fn board_string(&self) -> String {
        let symbol = |cell| if cell == 0 { '-' } else { Color::symbol(cell) };
        let cells = (0..64).map(|square| symbol(self.cell(square)));
        cells.chain([' ', symbol(self.turn().sign())]).collect()
    }
}
