//! What a search takes a leaf to be worth.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::game::Rules;
use crate::game::board::Board;
use crate::support::error::Result;
use crate::{require, with_cpu};

/// The worth of a win at the root. Each ply until the win costs one.
pub const WIN: f64 = 1e9;

/// What a finished game, `ply` plies from the root, is worth to the side to move.
#[inline(always)]
pub fn final_score<P: Rules>(position: &P, ply: usize) -> f64 {
    let utility = position.utility() * f64::from(position.turn().sign());
    match (P::MATE_SCORES, P::SINGLE_PLAYER) {
        (false, _) => utility,
        (true, false) => utility * (WIN - ply as f64),
        // A lone player's game ends in a loss, the later the better.
        (true, true) => ply as f64 - WIN,
    }
}

/// A native estimate of a position's worth to the mover.
pub trait Heuristic<P>: Send + Sync {
    fn value(&self, position: &P) -> f64;

    /// The numbers whose weighted sum is the value, if it is such a sum and they are few.
    fn features(&self, _position: &P) -> Option<Vec<f64>> {
        None
    }
}

/// `N` named things to count in a position, from the mover's side.
pub trait Features<P, const N: usize>: 'static {
    fn names() -> Vec<String>;

    /// Should be `#[inline(always)]`, to be compiled for each instruction set.
    fn features(position: &P) -> [i32; N];
}

/// The weighted sum of some [`Features`].
pub struct Weighted<F, const N: usize> {
    weights: [f64; N],
    features: PhantomData<fn() -> F>,
}

impl<F, const N: usize> Weighted<F, N> {
    pub fn new(weights: &[f64]) -> Result<Self> {
        check_weights(weights, N)?;
        Ok(Self { weights: std::array::from_fn(|at| weights[at]), features: PhantomData })
    }
}

pub fn check_weights(weights: &[f64], count: usize) -> Result<()> {
    require!(weights.iter().all(|weight| weight.is_finite()), "weights must be finite");
    require!(weights.len() == count, "expected {count} weights, not {}", weights.len());
    Ok(())
}

impl<P, F: Features<P, N>, const N: usize> Heuristic<P> for Weighted<F, N> {
    fn value(&self, position: &P) -> f64 {
        with_cpu!(|_cpu| {
            // Four running sums keep the additions independent, in the same order on every machine.
            let mut sums = [0.0; 4];
            let features = F::features(position);
            for at in 0..N {
                sums[at % 4] += f64::from(features[at]) * self.weights[at];
            }
            (sums[0] + sums[1]) + (sums[2] + sums[3])
        })
    }

    fn features(&self, position: &P) -> Option<Vec<f64>> {
        Some(with_cpu!(|_cpu| F::features(position)).map(f64::from).to_vec())
    }
}

type Callback<P> = dyn Fn(Cow<Board<P>>) -> Result<f64> + Send + Sync;

#[derive(Clone)]
pub enum Evaluator<P: Rules> {
    Native(Arc<dyn Heuristic<P>>),
    /// The user's own function, which gets a whole board.
    Callback(Arc<Callback<P>>),
}

impl<P: Rules> Evaluator<P> {
    pub fn native(heuristic: impl Heuristic<P> + 'static) -> Self {
        Self::Native(Arc::new(heuristic))
    }

    /// Scores `position` for the mover. `board` builds it with its history, if that is needed.
    #[inline(always)]
    pub fn score<'a>(
        &self,
        position: &P,
        board: impl FnOnce() -> Result<Cow<'a, Board<P>>>,
    ) -> Result<f64> {
        let score = match self {
            Self::Native(heuristic) => heuristic.value(position),
            Self::Callback(function) => function(board()?)?,
        };
        let (limit, rule) = match P::MATE_SCORES {
            true => (WIN / 2.0, "finite and under WIN / 2 in size"),
            false => (f64::INFINITY, "finite"),
        };
        require!(
            score.abs() < limit,
            "the evaluator gave {score:?}, but a score must be {rule}\n{position}"
        );
        Ok(score)
    }

    /// How many nodes a search may visit between looks at the clock.
    pub fn nodes_between_checks(&self) -> u64 {
        match self {
            Self::Native(_) if !P::SLOW => 256,
            _ => 1,
        }
    }
}
