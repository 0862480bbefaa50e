//! What one thread of the engine works with, and the scale of its scores.

use super::field::Field;
use super::line::{CELLS, Cell, NO_CELL};
use super::network::{MAX_ESTIMATE, Network, Pool};
use super::table::Table;
use crate::search::{Budget, Halt};
use crate::support::simd::Cpu;

/// A five that is made n plies from the root is worth `FIVE - n`.
pub const FIVE: i32 = 8000;
/// Depths count plies in these parts.
pub const PLY: i32 = 16;
/// No line is followed further.
pub const MAX_PLY: usize = 120;

pub type Outcome<T> = Result<T, Halt>;

#[inline(always)]
pub fn win_at(ply: usize) -> i32 {
    FIVE - ply as i32
}

#[inline(always)]
pub fn is_decided(score: i32) -> bool {
    score.abs() > MAX_ESTIMATE
}

/// A score as seen from `plies` further on, where a five is that much nearer.
#[inline(always)]
pub fn advanced(score: i32, plies: i32) -> i32 {
    if is_decided(score) { score + score.signum() * plies } else { score }
}

/// What is kept for each ply of the present line.
#[derive(Clone)]
pub struct Frame {
    pub pool: Pool,
    /// The move that led here.
    pub last: Cell,
    /// The latest move to cause a cutoff at this ply.
    pub killer: Cell,
}

pub struct Searcher<'a, C> {
    pub cpu: C,
    pub network: &'a Network,
    pub table: &'a Table,
    pub budget: Budget<'a>,
    pub field: Field,
    pub frames: Vec<Frame>,
    /// The lists of moves of every ply, one after another.
    pub moves: Vec<Cell>,
    /// By colour and cell, how well a move has done lately.
    pub history: [[i16; CELLS]; 2],
}

impl<'a, C: Cpu> Searcher<'a, C> {
    pub fn new(
        cpu: C,
        network: &'a Network,
        table: &'a Table,
        field: &Field,
        budget: Budget<'a>,
    ) -> Self {
        let root = Frame { pool: network.pool(field), last: NO_CELL, killer: NO_CELL };
        let (frames, moves) = (vec![root; MAX_PLY + 1], Vec::with_capacity(CELLS));
        let (field, history) = (field.clone(), [[0; CELLS]; 2]);
        Self { cpu, network, table, budget, field, frames, moves, history }
    }
}
