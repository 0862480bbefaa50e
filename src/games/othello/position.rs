//! The rules of Othello.

use std::fmt;

use super::kernels;
use crate::game::notation::{Naming, PASS_WORDS};
use crate::game::symmetry::Symmetry;
use crate::game::{Color, Encoding, Game, Grid, Move, Notation, Rules, Symmetric};
use crate::support::bits::{Bits, Spread};
use crate::support::error::{Error, Result};
use crate::support::random::{Rng, combine};
use crate::support::simd::Cpu;
use crate::{require, with_cpu};

pub const PASS: Move = 64;
pub const CORNERS: u64 = 0x8100_0000_0000_0081;
/// The squares diagonally next to the corners.
pub const X_SQUARES: u64 = 0x0042_0000_0000_4200;

/// When guessing at a move: what its square is worth, for the upper left quarter of the board, and
/// what each opposing reply costs, and a reply in a corner besides.
const SQUARE_ORDERING: [[i8; 4]; 4] =
    [[16, -3, 2, 1], [-3, -8, -1, -1], [2, -1, 1, 0], [1, -1, 0, 0]];
const REPLY_COST: i32 = 2;
const CORNER_REPLY_COST: i32 = 12;
const OPENING_PLIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    own: u64,
    other: u64,
    /// The mover's legal squares, found when the position is made because every user needs them.
    moves: u64,
    turn: Color,
    over: bool,
}

/// The mover's final disc margin, with the empty squares given to the winner.
#[inline(always)]
pub fn final_margin(own: u64, other: u64) -> i32 {
    let lead = own.count_ones() as i32 - other.count_ones() as i32;
    lead + lead.signum() * (own | other).count_zeros() as i32
}

#[inline(always)]
fn spread_squares<T: Spread>(squares: u64, cells: &mut [T; 64]) {
    for (row, cells) in squares.to_le_bytes().into_iter().zip(cells.as_chunks_mut().0) {
        *cells = T::spread(row);
    }
}

impl Position {
    pub fn new(black: u64, white: u64, turn: Color) -> Result<Self> {
        require!(black & white == 0, "a square cannot hold both colours");
        let (own, other) = if turn == Color::Black { (black, white) } else { (white, black) };
        Ok(with_cpu!(|cpu| Self::from_sides(cpu, own, other, turn)))
    }

    /// From the mover's and the opponent's discs, which must not overlap.
    #[inline(always)]
    pub fn from_sides(cpu: impl Cpu, own: u64, other: u64, turn: Color) -> Self {
        let moves = kernels::moves(cpu, own, other);
        let over = moves == 0 && kernels::moves(cpu, other, own) == 0;
        Self { own, other, moves, turn, over }
    }

    /// The mover's discs and the opponent's.
    #[inline(always)]
    pub fn sides(&self) -> (u64, u64) {
        (self.own, self.other)
    }

    /// Black's discs and White's.
    pub fn bitboards(&self) -> (u64, u64) {
        if self.turn == Color::Black { (self.own, self.other) } else { (self.other, self.own) }
    }

    /// The squares on which the mover can play.
    #[inline(always)]
    pub fn mobility(&self) -> u64 {
        self.moves
    }

    #[inline(always)]
    pub fn empties(&self) -> u32 {
        (self.own | self.other).count_zeros()
    }

    /// Black's discs minus White's. Once the game is over, the winner also gets the empty squares.
    #[inline(always)]
    pub fn disc_margin(&self) -> i32 {
        let lead = self.own.count_ones() as i32 - self.other.count_ones() as i32;
        let for_mover = if self.over { final_margin(self.own, self.other) } else { lead };
        for_mover * i32::from(self.turn.sign())
    }

    /// The discs that the mover would flip: none unless `action` is a legal square.
    pub fn flips(&self, action: Move) -> u64 {
        if action >= PASS || self.moves >> action & 1 == 0 {
            return 0;
        }
        with_cpu!(|cpu| kernels::flips(cpu, self.own, self.other, action.into()))
    }

    /// The position after a legal move.
    #[inline(always)]
    pub fn after(&self, cpu: impl Cpu, action: Move) -> Self {
        let (own, other) = match action {
            PASS => (self.other, self.own),
            square => kernels::play(cpu, self.own, self.other, square.into()),
        };
        Self::from_sides(cpu, own, other, self.turn.other())
    }
}

impl Rules for Position {
    type Undo = Self;

    #[inline(always)]
    fn turn(&self) -> Color {
        self.turn
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.over
    }

    #[inline(always)]
    fn utility(&self) -> f64 {
        if self.over { self.disc_margin().signum().into() } else { 0.0 }
    }

    #[inline(always)]
    fn legal_moves(&self, moves: &mut Vec<Move>) -> Result<()> {
        Bits(self.moves).append_to(moves, 0);
        if let Some(pass) = self.forced_pass() {
            moves.push(pass);
        }
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, cpu: impl Cpu, action: Move) -> Result<Self> {
        Ok(std::mem::replace(self, self.after(cpu, action)))
    }

    #[inline(always)]
    fn undo(&mut self, before: Self) {
        *self = before;
    }

    #[inline(always)]
    fn key(&self) -> u64 {
        combine(&[self.own, self.other, self.turn as u64])
    }

    /// Good moves take corners, keep away from them, and leave the opponent few replies.
    #[inline(always)]
    fn ordering_score(&self, cpu: impl Cpu, action: Move) -> i32 {
        const SQUARES: [i8; 64] = super::symmetry::unfolded(SQUARE_ORDERING);
        let replies = self.after(cpu, action).moves;
        i32::from(SQUARES[usize::from(action) % 64])
            - REPLY_COST * replies.count_ones() as i32
            - CORNER_REPLY_COST * i32::from(replies & CORNERS != 0)
    }

    #[inline(always)]
    fn random_move(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<Move> {
        let rank = rng.below(self.moves.count_ones() as usize);
        // With no square to choose, this finds bit 64, which is the pass.
        Ok(kernels::nth_bit(cpu, self.moves, rank) as Move)
    }
}

impl Grid for Position {
    #[inline(always)]
    fn naming(&self) -> Naming {
        Naming::square(8, false)
    }

    #[inline]
    fn cell(&self, cell: usize) -> i8 {
        ((self.own >> cell & 1) as i8 - (self.other >> cell & 1) as i8) * self.turn.sign()
    }
}

impl Notation for Position {
    fn move_name(&self, action: Move) -> String {
        if action == PASS { "pass".into() } else { self.naming().name(action.into()) }
    }

    fn parse_move(&self, text: &str) -> Result<Move> {
        if PASS_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim())) {
            return Ok(PASS);
        }
        Ok(self.naming().parse(text)? as Move)
    }

    #[inline(always)]
    fn illegal_reason(&self, action: Move) -> Result<Option<&'static str>> {
        Ok(if action == PASS {
            (self.moves != 0).then_some("a side may pass only when it has no move")
        } else if self.moves >> action & 1 != 0 {
            None
        } else if (self.own | self.other) >> action & 1 != 0 {
            Some("the square is taken")
        } else if self.moves == 0 {
            Some("the side to move has no move and must pass")
        } else {
            Some("it flips no disc")
        })
    }

    #[inline(always)]
    fn forced_pass(&self) -> Option<Move> {
        (self.moves == 0 && !self.over).then_some(PASS)
    }
}

impl Symmetric for Position {
    const SYMMETRIES: &'static [Symmetry] = &Symmetry::ALL;

    fn transformed(&self, symmetry: Symmetry) -> Self {
        let map = |bits| super::symmetry::transformed(bits, symmetry);
        Self { own: map(self.own), other: map(self.other), moves: map(self.moves), ..*self }
    }

    #[inline]
    fn transformed_move(&self, action: Move, symmetry: Symmetry) -> Move {
        if action == PASS { PASS } else { symmetry.apply(action.into(), 8) as Move }
    }
}

impl Encoding for Position {
    #[inline(always)]
    fn num_actions(&self) -> usize {
        65
    }

    #[inline(always)]
    fn observation_shape(&self) -> impl AsRef<[usize]> {
        [2, 8, 8]
    }

    #[inline(always)]
    fn write_observation(&self, planes: &mut [f32]) -> Result<()> {
        for (discs, plane) in [self.own, self.other].into_iter().zip(planes.as_chunks_mut().0) {
            spread_squares(discs, plane);
        }
        Ok(())
    }

    #[inline(always)]
    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        spread_squares(self.moves, &mut mask.as_chunks_mut().0[0]);
        mask[64] = self.forced_pass().is_some();
        Ok(())
    }

    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let (black, white) = self.bitboards();
        bytes.extend(black.to_le_bytes());
        bytes.extend(white.to_le_bytes());
        bytes.push(self.turn.sign() as u8);
        Ok(())
    }

    fn unpacked(&self, bytes: &[u8]) -> Result<Self> {
        let (&[black, white], &[turn]) = bytes.as_chunks::<8>() else {
            return Err(Error::Value("a packed Othello position has 17 bytes".into()));
        };
        let turn = Color::from_sign((turn as i8).into())?;
        Self::new(u64::from_le_bytes(black), u64::from_le_bytes(white), turn)
    }
}

impl Game for Position {
    const NAME: &'static str = "othello";

    fn opening_plies(&self) -> usize {
        OPENING_PLIES
    }

    fn margin(&self) -> f64 {
        self.disc_margin().into()
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.naming().diagram(out, |cell| Color::symbol(self.cell(cell)))?;
        let (black, white) = self.bitboards();
        write!(out, "{} (X {}, O {})", self.status(), black.count_ones(), white.count_ones())
    }
}
