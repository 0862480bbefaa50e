//! The traits that search and self-play are written against.

pub mod board;
pub mod notation;
pub mod symmetry;

use std::fmt;

use crate::game::notation::Naming;
use crate::game::symmetry::Symmetry;
use crate::support::error::{Error, Result};
use crate::support::random::Rng;
use crate::support::simd::{Cpu, Scalar};

/// An index into a game's actions.
pub type Move = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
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

/// A game's rules and its state at one moment, with no history and no random stream.
pub trait Position: Clone + PartialEq + fmt::Display + Send + Sync + 'static {
    const NAME: &'static str;
    /// Whether one player plays against chance, rather than two against each other.
    const SOLITAIRE: bool = false;
    /// Those that leave the rules as they are, starting with the identity.
    const SYMMETRIES: &'static [Symmetry] = &Symmetry::ALL;
    /// What it takes to undo a move.
    type Undo: Clone + Send + Sync;

    // Rules

    /// Who moves next. A lone player counts as Black.
    fn turn(&self) -> Color;

    fn is_over(&self) -> bool;

    /// Whether the game goes on, but nobody can move until chance has played.
    fn is_between_turns(&self) -> bool {
        false
    }

    /// What Black has earned so far: the result of a duel once it is over, or a running score.
    fn payoff(&self) -> f64;

    /// The final result in more detail than `payoff`, such as a difference in discs.
    fn margin(&self) -> i32 {
        self.payoff() as i32
    }

    fn num_actions(&self) -> usize;

    /// Appends the legal moves, ascending.
    fn legal_moves(&self, moves: &mut Vec<Move>);

    #[inline]
    fn all_legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(32);
        self.legal_moves(&mut moves);
        moves
    }

    /// Appends the moves that a search should try, ascending.
    #[inline(always)]
    fn candidates(&self, moves: &mut Vec<Move>) {
        self.legal_moves(moves);
    }

    /// Why `action`, which is below `num_actions`, is illegal in this unfinished game.
    fn objection(&self, action: Move) -> Option<&'static str>;

    /// The pass that the mover has to make, which move lists may leave out.
    fn forced_pass(&self) -> Option<Move> {
        None
    }

    /// Plays a legal move, drawing from `chance` whatever follows by chance.
    fn step(&mut self, cpu: impl Cpu, action: Move, chance: &mut Rng) -> Self::Undo;

    fn undo(&mut self, undo: Self::Undo);

    /// The start of a new game under the same options, where that is up to chance.
    fn dealt(&self, _seed: u64) -> Self {
        self.clone()
    }

    /// The position after a legal move, but before chance has answered it.
    fn before_chance(&self, action: Move) -> Self {
        let mut after = self.clone();
        after.step(Scalar, action, &mut Rng::new(&[]));
        after
    }

    /// How many random plies make an opening.
    fn opening_plies(&self) -> usize {
        0
    }

    /// A hash of the position, the same on every machine.
    fn key(&self) -> u64;

    /// A uniformly random legal move, in an unfinished game.
    fn random_move(&self, _cpu: impl Cpu, rng: &mut Rng) -> Move {
        rng.pick(&self.all_legal_moves())
    }

    /// The final `payoff` after random legal moves to the end of the game.
    #[inline(always)]
    fn playout(&self, cpu: impl Cpu, rng: &mut Rng) -> f64 {
        let mut position = self.clone();
        while !position.is_over() {
            let action = position.random_move(cpu, rng);
            position.step(cpu, action, rng);
        }
        position.payoff()
    }

    // Arrays

    /// The board's width and height, and how it names its cells.
    fn naming(&self) -> Naming;

    /// The number of columns, which on a square board is also that of the rows.
    #[inline(always)]
    fn size(&self) -> usize {
        self.naming().columns
    }

    /// The rows and the columns.
    #[inline(always)]
    fn shape(&self) -> [usize; 2] {
        [self.naming().rows, self.size()]
    }

    #[inline(always)]
    fn num_cells(&self) -> usize {
        self.naming().rows * self.size()
    }

    fn cell(&self, cell: usize) -> i8;

    fn planes(&self) -> usize;

    fn observation_shape(&self) -> [usize; 3] {
        [self.planes(), self.naming().rows, self.size()]
    }

    #[inline(always)]
    fn observation_len(&self) -> usize {
        self.planes() * self.num_cells()
    }

    /// Overwrites all of `planes`, which has `observation_len` elements.
    fn write_observation(&self, planes: &mut [f32]);

    /// Overwrites all of `mask`, which has `num_actions` elements.
    fn write_legal_mask(&self, mask: &mut [bool]) {
        mask.fill(false);
        self.all_legal_moves().into_iter().for_each(|action| mask[usize::from(action)] = true);
    }

    /// The position under one of `SYMMETRIES`.
    fn transformed(&self, symmetry: Symmetry) -> Self;

    fn transformed_move(&self, action: Move, symmetry: Symmetry) -> Move {
        symmetry.apply(action.into(), self.size()) as Move
    }

    // Storage and text

    /// Appends the position, without the rules, in as many bytes as any other under those rules.
    /// Datasets store these bytes, so the layout is fixed for good.
    fn pack(&self, bytes: &mut Vec<u8>);

    fn packed(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.pack(&mut bytes);
        bytes
    }

    /// The position that `pack` wrote, under this one's rules.
    fn unpacked(&self, bytes: &[u8]) -> Result<Self>;

    fn move_name(&self, action: Move) -> String {
        self.naming().name(action.into())
    }

    fn parse_move(&self, text: &str) -> Result<Move> {
        Ok(self.naming().parse(text)? as Move)
    }

    /// Splits a move list into the names of its moves.
    fn split_moves(text: &str) -> impl Iterator<Item = impl AsRef<str>> {
        notation::words(text)
    }
}

/// A game in which two players alternate, nothing is hidden and nothing is left to chance.
pub trait Duel: Position {
    /// Plays a legal move.
    fn play(&mut self, cpu: impl Cpu, action: Move) -> Self::Undo;

    /// A quick guess at how good a legal move is, from the position alone. Higher is better.
    fn promise(&self, cpu: impl Cpu, action: Move) -> i32;

    /// 1, 0 or -1 from Black's side, once the game is over.
    #[inline(always)]
    fn result(&self) -> Option<i8> {
        self.is_over().then(|| self.payoff() as i8)
    }

    /// The line below a diagram.
    fn status(&self) -> String {
        match self.result() {
            None => format!("{} to move", self.turn()),
            Some(0) => "Draw".into(),
            Some(1) => "Black has won".into(),
            Some(_) => "White has won".into(),
        }
    }
}

/// A game for one player, in which chance answers each move.
pub trait Solitaire: Position {
    /// Plays the certain part of a legal move, and says whether chance has a part to play.
    fn commit(&mut self, action: Move) -> bool;

    /// Plays chance's part.
    fn resolve(&mut self, chance: &mut Rng);
}
