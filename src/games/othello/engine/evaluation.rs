//! What the searches ask of an evaluation, and the choice among the engine's own.

use std::sync::Arc;

use super::indices::Vector;
use super::network::NetworkEvaluator;
use super::node::{DISC, Node};
use super::pattern_sum::PatternEvaluator;
use super::probcut::ErrorModel;
use super::tuning::Tuning;
use crate::games::othello::kernels;
use crate::games::othello::layout::Layout;
use crate::inside;
use crate::support::simd::Cpu;

/// A stage is this many empty squares long. Each has a phase for even counts and one for odd.
pub const STAGE_EMPTIES: u32 = 6;
pub const STAGES: usize = 10;
pub const PHASES: usize = 2 * STAGES;

#[inline(always)]
pub fn phase(empties: u32) -> usize {
    2 * (STAGES - 1).min((empties / STAGE_EMPTIES) as usize) + empties as usize % 2
}

/// Estimates the mover's final margin under perfect play, from the indices of some patterns.
pub trait Evaluation: Send + Sync + Sized + 'static {
    type Lanes: Vector;

    const TUNING: Tuning;

    /// The place value of a square in each pattern, or 0 where it has no part.
    fn place_values<L: Layout>(square: usize) -> &'static Self::Lanes;

    /// In parts of a disc, where the sides have these legal squares and the mover has some.
    fn estimate<L: Layout>(
        &self,
        cpu: impl Cpu,
        indices: &Self::Lanes,
        moves: [u64; 2],
        empties: u32,
    ) -> i32;

    /// How far searches with these weights differ from deeper ones.
    fn errors(&self) -> &ErrorModel;

    fn with_errors(self, errors: ErrorModel) -> Self;

    /// The mover's score in parts of a disc; exact if the game is over.
    #[inline(always)]
    fn score<L: Layout>(&self, cpu: impl Cpu, node: &Node<L, Self>) -> i32 {
        let replies = kernels::moves::<L>(cpu, node.other, node.own);
        if node.moves == 0 {
            return score_without_move(self, cpu, node, replies);
        }
        let moves = [node.moves, replies];
        short_of_wipe_out::<L>(self.estimate::<L>(cpu, &node.indices.mover, moves, node.empties()))
    }
}

#[cold]
fn score_without_move<L: Layout, E: Evaluation>(
    evaluator: &E,
    cpu: impl Cpu,
    node: &Node<L, E>,
    replies: u64,
) -> i32 {
    if replies == 0 {
        return node.margin() * DISC;
    }
    let indices = node.indices.passed().mover;
    let estimate =
        inside!(cpu, evaluator.estimate::<L>(cpu, &indices, [replies, 0], node.empties()));
    -short_of_wipe_out::<L>(estimate)
}

/// Estimates stay short of a wipe-out, so that a real one is preferred.
#[inline(always)]
fn short_of_wipe_out<L: Layout>(estimate: i32) -> i32 {
    let max = (Node::<L>::MAX_MARGIN - 1) * DISC;
    estimate.clamp(-max, max)
}

/// One of the evaluations, for [`with_evaluator!`] to unpack.
#[derive(Clone)]
pub enum AnyEvaluator {
    Patterns(Arc<PatternEvaluator>),
    Network(Arc<NetworkEvaluator>),
}

impl AnyEvaluator {
    /// The strongest that comes with the library.
    pub fn trained() -> Self {
        Self::Network(NetworkEvaluator::trained())
    }
}

/// Evaluates an expression with a reference to the evaluator, as its own type.
macro_rules! with_evaluator {
    ($any:expr, |$evaluator:ident| $body:expr) => {
        match $any {
            AnyEvaluator::Patterns(shared) => {
                let $evaluator = &**shared;
                $body
            }
            AnyEvaluator::Network(shared) => {
                let $evaluator = &**shared;
                $body
            }
        }
    };
}
pub(super) use with_evaluator;
