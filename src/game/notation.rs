//! Moves and positions as people write them: names, move lists and diagrams.

use std::borrow::Cow;
use std::fmt;

use super::{Move, Rules};
use crate::support::error::{Error, Result, quoted};

/// How a game names its moves, and explains its rules to someone who breaks them.
pub trait Notation: Rules {
    fn move_name(&self, action: Move) -> String;

    fn parse_move(&self, text: &str) -> Result<Move>;

    /// Why `action`, which is one of the game's actions, is illegal in this unfinished game.
    fn illegal_reason(&self, action: Move) -> Result<Option<&'static str>>;

    /// The pass that the mover has to make, which move lists may leave out.
    fn forced_pass(&self) -> Option<Move> {
        None
    }

    /// A move list as [`Self::split_moves`] should see it.
    fn normalized(text: &str) -> Cow<'_, str> {
        half_width(text)
    }

    /// Splits a move list into the names of its moves.
    fn split_moves(text: &str) -> impl Iterator<Item = impl AsRef<str>> {
        words(text)
    }

    /// The line below the diagram of a two-player game.
    fn status(&self) -> String {
        match self.result() {
            None => format!("{} to move", self.turn()),
            Some(0) => "Draw".into(),
            Some(1) => "Black has won".into(),
            Some(_) => "White has won".into(),
        }
    }
}

/// A board's extent, and how it names its cells: a column letter, then a row number.
#[derive(Clone, Copy)]
pub struct Naming {
    pub rows: usize,
    pub columns: usize,
    pub rows_from_bottom: bool,
}

impl Naming {
    #[inline(always)]
    pub const fn square(size: usize, rows_from_bottom: bool) -> Self {
        Self { rows: size, columns: size, rows_from_bottom }
    }

    fn row_number(self, row: usize) -> usize {
        if self.rows_from_bottom { self.rows - row } else { row + 1 }
    }

    pub fn name(self, cell: usize) -> String {
        format!("{}{}", column_letter(cell % self.columns), self.row_number(cell / self.columns))
    }

    pub fn parse(self, text: &str) -> Result<usize> {
        self.cell(half_width(text).trim()).ok_or_else(|| {
            Error::MoveText(format!(
                "{} is not on this board: expected a letter from a to {} and a number from 1 to {}",
                quoted(text),
                column_letter(self.columns - 1),
                self.rows
            ))
        })
    }

    fn cell(self, text: &str) -> Option<usize> {
        let (letter, digits) = text.as_bytes().split_first()?;
        let column = usize::from(letter.to_ascii_lowercase().checked_sub(b'a')?);
        if !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let number: usize = text.get(1..)?.parse().ok()?;
        if column >= self.columns || !(1..=self.rows).contains(&number) {
            return None;
        }
        let row = if self.rows_from_bottom { self.rows - number } else { number - 1 };
        Some(row * self.columns + column)
    }

    /// Draws the board with its letters and numbers.
    pub fn diagram(self, out: &mut fmt::Formatter, symbol: impl Fn(usize) -> char) -> fmt::Result {
        let margin = self.rows.to_string().len();
        write!(out, "{:margin$}", "")?;
        (0..self.columns).try_for_each(|column| write!(out, " {}", column_letter(column)))?;
        for row in 0..self.rows {
            write!(out, "\n{:>margin$}", self.row_number(row))?;
            let mut cells = row * self.columns..(row + 1) * self.columns;
            cells.try_for_each(|cell| write!(out, " {}", symbol(cell)))?;
        }
        writeln!(out)
    }
}

/// Full-width letters, digits and signs, as East Asian keyboards type them, become plain ones.
fn half_width(text: &str) -> Cow<'_, str> {
    let plain = |c: char| match c {
        '！'..='～' => char::from(b'!' + (u32::from(c) - u32::from('！')) as u8),
        _ => c,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(plain).collect() }
}

fn column_letter(column: usize) -> char {
    char::from(b'a' + column as u8)
}

/// The spellings of a pass, longest first.
pub const PASS_WORDS: [&str; 4] = ["pass", "@@@@", "pa", "ps"];

/// Splits a move list into cell names and passes, leaving out separators and move numbers.
/// Anything else comes out as a word of its own, for the caller to refuse.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || ",;-\u{feff}".contains(c);
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_separator);
            let after_number = &rest[digits(rest)..];
            if after_number.len() == rest.len() || !after_number.starts_with(['.', ')', ':']) {
                break;
            }
            rest = after_number.trim_start_matches(['.', ')', ':']);
        }
        let first = rest.chars().next()?;
        let starts_with =
            |word: &&str| rest.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
        let length = if let Some(pass) = PASS_WORDS.into_iter().find(starts_with) {
            pass.len()
        } else if first.is_ascii_alphabetic() && digits(&rest[1..]) > 0 {
            1 + digits(&rest[1..])
        } else {
            rest.find(is_separator).unwrap_or(rest.len())
        };
        let (word, tail) = rest.split_at(length);
        rest = tail;
        Some(word)
    })
}
