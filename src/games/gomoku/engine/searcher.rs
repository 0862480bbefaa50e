//! What one thread of the engine works with, and the scale of its scores.

use super::board::EngineBoard;
use super::cache::Cache;
use super::line::{CELLS, Cell, NO_CELL};
use super::network::{MAX_EVAL, Network};
use super::parameters::Parameters;
use super::table::Table;
use crate::search::{Budget, Halt};
use crate::support::simd::Cpu;

/// A five is this game's mate. One that is made n plies from the root is worth `MATE - n`.
pub const MATE: i32 = 8000;
/// Depths are fractional: this much is one ply.
pub const PLY: i32 = 16;
/// No line is followed further.
pub const MAX_PLY: usize = 120;

pub type Outcome<T> = Result<T, Halt>;

#[inline(always)]
pub fn mate_in(ply: usize) -> i32 {
    MATE - ply as i32
}

#[inline(always)]
pub fn is_mate_score(score: i32) -> bool {
    score.abs() > MAX_EVAL
}

/// A score as seen from `plies` further on, where a five is that much nearer.
#[inline(always)]
pub fn shift_mate_score(score: i32, plies: i32) -> i32 {
    if is_mate_score(score) { score + score.signum() * plies } else { score }
}

pub struct Searcher<'a, C> {
    pub cpu: C,
    pub network: &'a Network,
    pub parameters: Parameters,
    pub table: &'a Table,
    pub cache: &'a mut Cache,
    pub budget: Budget<'a>,
    pub board: EngineBoard,
    /// For each ply, the latest move to cause a cutoff there.
    pub killers: [Cell; MAX_PLY],
    /// The lists of moves of every ply, one after another.
    pub moves: Vec<Cell>,
    /// The history heuristic: by colour and cell, how well a move has done lately.
    pub history: [[i16; CELLS]; 2],
}

impl<'a, C: Cpu> Searcher<'a, C> {
    pub fn new(
        cpu: C,
        network: &'a Network,
        parameters: Parameters,
        table: &'a Table,
        cache: &'a mut Cache,
        board: &EngineBoard,
        budget: Budget<'a>,
    ) -> Self {
        let (killers, moves) = ([NO_CELL; MAX_PLY], Vec::with_capacity(CELLS));
        let (board, history) = (board.clone(), [[0; CELLS]; 2]);
        Self { cpu, network, parameters, table, cache, budget, board, killers, moves, history }
    }
}
