//! Choosing among the best moves by truncated Monte Carlo rollouts and sequential halving.
//!
//! All the candidates meet the same chance samples (common random numbers). As the budget goes, the
//! worse half is dropped again and again, so most of it is spent on telling the best few apart.

use super::chance::{ChanceSample, StratifiedSampler};
use super::evaluation::{Evaluator, afterstate};
use super::features::NodeKind;
use super::risk::{self, LOST};
use crate::game::{Move, Rules};
use crate::games::lines::Position;
use crate::games::lines::cells::CELLS;
use crate::support::error::Result;
use crate::support::random::{Rng, combine};
use crate::support::simd::Cpu;

/// How many of the ranked moves the network evaluates first.
pub const EVALUATED_AT_ROOT: usize = 48;
/// A move onto a shown cell sends its ball anywhere, so it is evaluated under this many samples.
const DISPLACEMENT_SAMPLES: u64 = 6;
/// A move gets no rollouts if its risk is this many times the least.
const PRUNING_RATIO: f32 = 1.3;
/// The network's estimate for a move is a prior that counts as this many rollouts.
const PRIOR_SAMPLES: f64 = 3.0;
const EVALUATED_IN_ROLLOUT: usize = 4;
/// The λ-return: how far a rollout's risk leans from the network's estimate towards what followed.
const LAMBDA: f32 = 0.65;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub action: Move,
    /// What the network says of it.
    prior: f32,
    /// The returns of its rollouts, added up, and their number.
    total: f64,
    samples: u32,
}

impl Candidate {
    pub fn risk(&self) -> f64 {
        (self.total + PRIOR_SAMPLES * f64::from(self.prior))
            / (f64::from(self.samples) + PRIOR_SAMPLES)
    }
}

fn best_first(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| a.risk().total_cmp(&b.risk()));
}

/// The most promising moves, best first by the network alone. It evaluates `count` of them, and
/// where cells are shown up to a quarter more.
pub fn candidates(
    evaluator: &mut Evaluator<impl Cpu>,
    position: &Position,
    count: usize,
) -> Vec<Candidate> {
    let mut moves: Vec<_> = evaluator.top_moves(position, count).moves().collect();
    if position.options().show_cells {
        // Taking a ball's landing cell is sometimes best, and only this ranking offers it.
        let unaware = evaluator.top_moves_without_landing(position, count.div_ceil(4));
        moves.extend(unaware.moves().filter(|action| !moves.contains(action)).collect::<Vec<_>>());
    }
    let key = position.key();
    let mut candidates: Vec<_> =
        moves.into_iter().map(|action| candidate(evaluator, position, key, action)).collect();
    best_first(&mut candidates);
    candidates
}

/// A move with what the network says of it. The position's `key` seeds the samples.
pub fn candidate(
    evaluator: &mut Evaluator<impl Cpu>,
    position: &Position,
    key: u64,
    action: Move,
) -> Candidate {
    let displaces = position.landing().contains(&Some((usize::from(action) % CELLS) as u8));
    let samples = if displaces { DISPLACEMENT_SAMPLES } else { 1 };
    let risks = (0..samples).map(|sample| {
        evaluator.risk_of(position, action, ChanceSample::new(combine(&[key, sample])))
    });
    Candidate { action, prior: risks.sum::<f32>() / samples as f32, total: 0.0, samples: 0 }
}

/// The risk after `action`, by one rollout: a landing for each of `samples`, and then a move.
fn rollout(
    evaluator: &mut Evaluator<impl Cpu>,
    position: &Position,
    action: Move,
    samples: &[ChanceSample],
) -> f32 {
    evaluator.nodes += 1;
    let (moved, node_kind) = afterstate(position, action);
    let (mut position, mut left) = (moved, samples);
    if node_kind == NodeKind::Chance {
        samples[0].land(&mut position);
        left = &samples[1..];
    }
    let mut risk = LOST;
    if !position.is_over() {
        let (expected, reply) =
            evaluator.best_move(&position, EVALUATED_IN_ROLLOUT, samples[0].independent());
        let later =
            if left.is_empty() { expected } else { rollout(evaluator, &position, reply, left) };
        risk = if node_kind == NodeKind::Chance {
            expected + LAMBDA * (later - expected)
        } else {
            later
        };
    }
    if node_kind == NodeKind::Chance { risk::before_landing(&moved, risk) } else { risk }
}

/// Finds the best of `candidates`, which is left first.
///
/// `spent` tells the share of the budget that is gone, given the nodes so far. A lone candidate
/// gets rollouts only if the search `is_for_score`.
pub fn sequential_halving(
    evaluator: &mut Evaluator<impl Cpu>,
    position: &Position,
    candidates: &mut Vec<Candidate>,
    landings: u32,
    is_for_score: bool,
    spent: impl Fn(u64) -> Result<f64>,
) -> Result<()> {
    let cutoff = candidates[0].prior * PRUNING_RATIO;
    candidates.retain(|candidate| candidate.prior <= cutoff);
    let (arms, key) = (candidates.len(), position.key());
    let stages = arms.next_power_of_two().ilog2();
    let mut risks = Vec::with_capacity(arms);
    let sampler = |landing: u32| StratifiedSampler::new(position, Rng::new(&[key, landing.into()]));
    let mut samplers: Vec<_> = (0..landings).map(sampler).collect();
    loop {
        let stage = (spent(evaluator.nodes)? * f64::from(stages)).min(stages.into()) as u32;
        candidates.truncate(arms.div_ceil(1 << stage));
        if candidates.len() == 1 && !is_for_score {
            return Ok(());
        }
        let samples: Vec<_> = samplers.iter_mut().map(StratifiedSampler::sample).collect();
        risks.clear();
        for candidate in candidates.iter() {
            if spent(evaluator.nodes)? >= 1.0 {
                return Ok(());
            }
            risks.push(rollout(evaluator, position, candidate.action, &samples));
        }
        for (candidate, &risk) in candidates.iter_mut().zip(&risks) {
            candidate.total += f64::from(risk);
            candidate.samples += 1;
        }
        best_first(candidates);
    }
}
