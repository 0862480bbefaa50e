//! The rules of Othello, on a board of any size.

use std::fmt;

use num_traits::PrimInt;

use super::bitboard::Bitboard;
use super::geometry::{Geometry, Variant, standard_square};
use super::kernels;
use super::layout::{Centered, Dense6, Layout, Standard};
use crate::game::notation::{Naming, PASS_WORDS};
use crate::game::symmetry::Symmetry;
use crate::game::{Color, Game, Grid, Move, Notation, Rules, Symmetric, playouts_in_turn};
use crate::support::error::Result;
use crate::support::random::{Rng, combine};
use crate::support::simd::{Cpu, Level};
use crate::{require, with_cpu};

/// The pass on the 8×8 board.
pub const PASS: Move = 64;

/// For move ordering: what a square is worth, for the upper left quadrant of the board, and what
/// each opposing reply costs, and a reply in a corner besides.
const SQUARE_ORDERING: [[i8; 4]; 4] =
    [[16, -3, 2, 1], [-3, -8, -1, -1], [2, -1, 1, 0], [1, -1, 0, 0]];
const REPLY_COST: i32 = 2;
const CORNER_REPLY_COST: i32 = 12;
/// A random opening has as many plies as the board has columns, up to this.
const MAX_OPENING_PLIES: usize = 8;
/// Fewer playouts than this are quicker in turn than side by side.
const MIN_LANES: usize = 4;

/// A position on the standard board.
pub type Position = GenericPosition<Standard>;
/// A position on a board of 4×4, 6×6 or 10×10.
pub type VariantPosition = GenericPosition<Variant>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GenericPosition<G: Geometry> {
    own: G::Bits,
    other: G::Bits,
    /// The mover's legal squares, found when the position is made because every user needs them.
    moves: G::Bits,
    turn: Color,
    over: bool,
    geometry: G,
}

impl Position {
    pub fn new(black: u64, white: u64, turn: Color) -> Result<Self> {
        Self::on(Centered, black, white, turn)
    }
}

impl<G: Geometry> GenericPosition<G> {
    pub fn on(geometry: G, black: G::Bits, white: G::Bits, turn: Color) -> Result<Self> {
        require!(black & white == G::Bits::EMPTY, "a square cannot hold both colours");
        let outside = (black | white) & !geometry.masks().squares;
        require!(outside == G::Bits::EMPTY, "a disc lies outside the board");
        let (own, other) = if turn == Color::Black { (black, white) } else { (white, black) };
        Ok(with_cpu!(|cpu| Self::from_sides(cpu, geometry, (own, other), turn)))
    }

    /// From the mover's and the opponent's discs, which must not overlap.
    #[inline(always)]
    fn from_sides(
        cpu: impl Cpu,
        geometry: G,
        (own, other): (G::Bits, G::Bits),
        turn: Color,
    ) -> Self {
        let moves = geometry.moves(cpu, own, other);
        let over = moves == G::Bits::EMPTY && geometry.moves(cpu, other, own) == G::Bits::EMPTY;
        Self { own, other, moves, turn, over, geometry }
    }

    #[inline(always)]
    pub fn geometry(&self) -> G {
        self.geometry
    }

    /// The move of a side that has no square to play: the number after the last square's.
    #[inline(always)]
    pub fn pass_move(&self) -> Move {
        self.geometry.num_squares() as Move
    }

    /// The mover's discs and the opponent's.
    #[inline(always)]
    pub fn sides(&self) -> (G::Bits, G::Bits) {
        (self.own, self.other)
    }

    /// Black's discs and White's.
    #[inline(always)]
    pub fn bitboards(&self) -> (G::Bits, G::Bits) {
        if self.turn == Color::Black { (self.own, self.other) } else { (self.other, self.own) }
    }

    /// The squares on which the mover can play.
    #[inline(always)]
    pub fn mobility(&self) -> G::Bits {
        self.moves
    }

    #[inline(always)]
    pub fn empties(&self) -> u32 {
        self.geometry.masks().empty(self.own, self.other).count_ones()
    }

    /// The mover's discs minus the opponent's. Once the game is over, the winner also gets the
    /// empty squares.
    #[inline(always)]
    pub fn mover_margin(&self) -> i32 {
        match self.over {
            true => self.geometry.masks().final_margin(self.own, self.other),
            false => self.own.count_ones() as i32 - self.other.count_ones() as i32,
        }
    }

    /// As `mover_margin`, for Black.
    #[inline(always)]
    pub fn disc_margin(&self) -> i32 {
        self.mover_margin() * i32::from(self.turn.sign())
    }

    /// The discs that the mover would flip: none unless `action` is a legal square.
    pub fn flips(&self, action: Move) -> G::Bits {
        if action >= self.pass_move() || !self.moves.contains(action.into()) {
            return G::Bits::EMPTY;
        }
        with_cpu!(|cpu| self.geometry.flips(cpu, self.own, self.other, action.into()))
    }

    /// The position after a legal move.
    #[inline(always)]
    pub fn after(&self, cpu: impl Cpu, action: Move) -> Self {
        let sides = match action == self.pass_move() {
            true => (self.other, self.own),
            false => self.geometry.play(cpu, self.own, self.other, action.into()),
        };
        Self::from_sides(cpu, self.geometry, sides, self.turn.other())
    }

    #[inline(always)]
    fn play_to_end(mut self, cpu: impl Cpu, rng: &mut Rng) -> Result<f64> {
        while !self.over {
            self = self.after(cpu, self.random_move(cpu, rng)?);
        }
        Ok(self.utility())
    }

    #[inline(always)]
    fn playouts_in_lanes<L: Layout>(
        cpu: impl Cpu,
        starts: &[Self],
        rngs: &mut [Rng],
        utilities: &mut [f64],
    ) {
        let boards =
            starts.iter().map(|start| (start.own.into() as u64, start.other.into() as u64));
        let finish = |lane: usize, margin: i32| {
            utilities[lane] = (margin.signum() * i32::from(starts[lane].turn.sign())).into();
        };
        kernels::lanes::playouts::<L, _>(cpu, boards, rngs, finish);
    }
}

impl<G: Geometry> Rules for GenericPosition<G> {
    const PLAYOUT_LANES: usize = kernels::lanes::LANES;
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
        self.moves.append_squares(moves);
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
        let (own, other): (u128, u128) = (self.own.into(), self.other.into());
        let key = combine(&[own as u64, other as u64, self.turn as u64]);
        match self.size() {
            8 => key,
            size => combine(&[key, (own >> 64) as u64, (other >> 64) as u64, size as u64]),
        }
    }

    /// Good moves take corners, keep away from them, and leave the opponent few replies.
    #[inline(always)]
    fn ordering_score(&self, cpu: impl Cpu, action: Move) -> i32 {
        const SQUARES: [i8; 64] = super::symmetry::from_quadrant(SQUARE_ORDERING);
        let replies = self.after(cpu, action).moves;
        i32::from(SQUARES[standard_square(action.into(), self.size()) % 64])
            - REPLY_COST * replies.count_ones() as i32
            - CORNER_REPLY_COST
                * i32::from(replies & self.geometry.masks().corners != G::Bits::EMPTY)
    }

    #[inline(always)]
    fn random_move(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<Move> {
        let rank = rng.below(self.moves.count_ones() as usize);
        Ok(self.geometry.nth_square(cpu, self.moves, rank) as Move)
    }

    #[inline(always)]
    fn playout(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<f64> {
        let (own, other) = (self.own.into() as u64, self.other.into() as u64);
        let margin = match self.size() {
            8 => kernels::playout::<Standard>(cpu, own, other, rng),
            6 => kernels::playout::<Dense6>(cpu, own, other, rng),
            _ => None,
        };
        if let Some(margin) = margin {
            return Ok((margin.signum() * i32::from(self.turn.sign())).into());
        }
        if self.size() != 6 {
            return self.play_to_end(cpu, rng);
        }
        // Narrowing to one word spares each move a test of the size.
        let (moves, turn, over) = (self.moves.into() as u64, self.turn, self.over);
        GenericPosition { own, other, moves, turn, over, geometry: Dense6 }.play_to_end(cpu, rng)
    }

    #[inline(always)]
    fn playouts<C: Cpu>(
        cpu: C,
        starts: &[Self],
        rngs: &mut [Rng],
        utilities: &mut [f64],
    ) -> Result<()> {
        match (C::LEVEL >= Level::Avx2 && starts.len() >= MIN_LANES, starts[0].size()) {
            (true, 8) => Self::playouts_in_lanes::<Standard>(cpu, starts, rngs, utilities),
            (true, 6) => Self::playouts_in_lanes::<Dense6>(cpu, starts, rngs, utilities),
            _ => return playouts_in_turn(cpu, starts, rngs, utilities),
        }
        Ok(())
    }
}

impl<G: Geometry> Grid for GenericPosition<G> {
    #[inline(always)]
    fn naming(&self) -> Naming {
        Naming::square(self.geometry.size(), false)
    }

    #[inline]
    fn cell(&self, cell: usize) -> i8 {
        (i8::from(self.own.contains(cell)) - i8::from(self.other.contains(cell))) * self.turn.sign()
    }
}

impl<G: Geometry> Notation for GenericPosition<G> {
    fn move_name(&self, action: Move) -> String {
        if action == self.pass_move() { "pass".into() } else { self.naming().name(action.into()) }
    }

    fn parse_move(&self, text: &str) -> Result<Move> {
        if PASS_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text.trim())) {
            return Ok(self.pass_move());
        }
        Ok(self.naming().parse(text)? as Move)
    }

    #[inline(always)]
    fn illegal_reason(&self, action: Move) -> Result<Option<&'static str>> {
        Ok(if action == self.pass_move() {
            (self.moves != G::Bits::EMPTY).then_some("a side may pass only when it has no move")
        } else if self.moves.contains(action.into()) {
            None
        } else if (self.own | self.other).contains(action.into()) {
            Some("the square is taken")
        } else if self.moves == G::Bits::EMPTY {
            Some("the side to move has no move and must pass")
        } else {
            Some("it flips no disc")
        })
    }

    #[inline(always)]
    fn forced_pass(&self) -> Option<Move> {
        (self.moves == G::Bits::EMPTY && !self.over).then_some(self.pass_move())
    }
}

impl<G: Geometry> Symmetric for GenericPosition<G> {
    const SYMMETRIES: &'static [Symmetry] = &Symmetry::ALL;

    #[inline(always)]
    fn transformed(&self, symmetry: Symmetry) -> Self {
        let map = |bits| self.geometry.transformed(bits, symmetry);
        Self { own: map(self.own), other: map(self.other), moves: map(self.moves), ..*self }
    }

    #[inline]
    fn transformed_move(&self, action: Move, symmetry: Symmetry) -> Move {
        if action == self.pass_move() {
            action
        } else {
            symmetry.apply(action.into(), self.size()) as Move
        }
    }
}

impl<G: Geometry> Game for GenericPosition<G> {
    const NAME: &'static str = "othello";

    fn opening_plies(&self) -> usize {
        self.size().min(MAX_OPENING_PLIES)
    }

    fn margin(&self) -> f64 {
        self.disc_margin().into()
    }
}

impl<G: Geometry> fmt::Display for GenericPosition<G> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.naming().diagram(out, |cell| Color::symbol(self.cell(cell)))?;
        let (black, white) = self.bitboards();
        write!(out, "{} (X {}, O {})", self.status(), black.count_ones(), white.count_ones())
    }
}
