//! The evaluation cache: what the network said of the positions that one thread has met.
//!
//! Iterative deepening meets most positions again, and so does the next move's search. The cache
//! changes no result, only the time that it takes.

use super::board::EngineBoard;
use super::network::{Activations, Network, Policy};
use crate::support::error::Result;
use crate::support::memory::{Pages, no_memory_for_table, prefetch};
use crate::support::simd::Cpu;

/// An entry fills a cache line: two words of key, one of evaluation, and the best moves.
const WORDS: usize = 16;
const EVALUATION: usize = 2;
const MOVES: usize = 3;
pub const KEPT_MOVES: usize = WORDS - MOVES;
const ENTRY_BYTES: usize = WORDS * size_of::<u32>();

/// The moves that the policy likes best, as `ordering` packs them. Zeros end the list.
pub type KeptMoves = [u32; KEPT_MOVES];

pub struct Cache {
    words: Pages<u32>,
    /// Those of the last forward pass, and its position's key.
    activations: Activations,
    activated: Option<u64>,
}

impl Cache {
    pub fn new(bytes: usize) -> Result<Self> {
        let words = Pages::try_zeroed((bytes / ENTRY_BYTES).max(1) * WORDS);
        let words = words.ok_or_else(|| no_memory_for_table(bytes))?;
        Ok(Self { words, activations: Activations::default(), activated: None })
    }

    #[inline(always)]
    fn entry(&mut self, key: u64) -> &mut [u32; WORDS] {
        let entries = self.words.as_chunks_mut().0;
        let index = (u64::from(key as u32) * entries.len() as u64) >> 32;
        &mut entries[index as usize]
    }

    #[inline(always)]
    fn probe(&mut self, key: u64) -> Option<&mut [u32; WORDS]> {
        Some(self.entry(key)).filter(|entry| entry[..EVALUATION] == halves(key))
    }

    #[inline(always)]
    pub fn prefetch(&mut self, key: u64) {
        prefetch(self.entry(key));
    }

    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, network: &Network, board: &EngineBoard) -> i32 {
        let key = board.key();
        if let Some(entry) = self.probe(key) {
            return entry[EVALUATION].cast_signed();
        }
        let evaluation = network.forward(cpu, board, &mut self.activations);
        self.activated = Some(key);
        let entry = self.entry(key);
        entry[..EVALUATION].copy_from_slice(&halves(key));
        entry[EVALUATION] = evaluation.cast_unsigned();
        entry[MOVES] = 0;
        evaluation
    }

    /// It takes a forward pass, unless the last one was of this position.
    #[inline(always)]
    pub fn policy(&mut self, cpu: impl Cpu, network: &Network, board: &EngineBoard) -> Policy<'_> {
        if self.activated.replace(board.key()) != Some(board.key()) {
            network.forward(cpu, board, &mut self.activations);
        }
        network.policy(board, &self.activations)
    }

    #[inline(always)]
    pub fn kept_moves(&mut self, key: u64) -> Option<KeptMoves> {
        self.probe(key)?.last_chunk().copied().filter(|moves: &KeptMoves| moves[0] != 0)
    }

    #[inline(always)]
    pub fn keep_moves(&mut self, key: u64, moves: &KeptMoves) {
        if let Some(entry) = self.probe(key) {
            entry[MOVES..].copy_from_slice(moves);
        }
    }
}

#[inline(always)]
fn halves(key: u64) -> [u32; 2] {
    bytemuck::cast(key)
}
