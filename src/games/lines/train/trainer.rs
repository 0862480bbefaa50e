//! Temporal-difference learning of the model, from its own play.
//!
//! It fits the network to each position's λ-return, and the ranking to the network's choices by a
//! pairwise logistic loss. Each game is seen once, since new ones cost little more than that.

use super::examples::{Turn, ValueExample, add_examples};
use super::optimizer::Optimizer;
use crate::game::{Move, Rules};
use crate::games::lines::Position;
use crate::games::lines::engine::chance::ChanceSample;
use crate::games::lines::engine::evaluation::Evaluator;
use crate::games::lines::engine::features::Features;
use crate::games::lines::engine::model::Model;
use crate::games::lines::engine::ranking::{RANKING_WEIGHTS, Ranking};
use crate::games::lines::engine::risk;
use crate::support::error::{Error, Result};
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::{inside, with_cpu};

/// The share of turns that train the ranking, by comparing the move played with a rival.
const COMPARED_SHARE: f64 = 0.25;
/// A rival is one of this many of the ranking's best moves.
const RANKED_RIVALS: usize = 8;
/// One rival in this many is any legal move, so that the ranking learns of the moves it overlooks.
const RIVALS_PER_RANDOM_MOVE: usize = 8;
/// A move is preferred at odds of e to 1 when the logarithm of its risk is this much lower.
const PREFERENCE_SCALE: f32 = 0.05;

const NETWORK_RATE: f32 = 0.05;
const RANKING_RATE: f32 = 0.04;
/// The optimizers forget a little after this many turns.
const TURNS_PER_DECAY: usize = 25_000;
/// Errors are relative to the estimate, and are clipped, since a sudden loss would make a huge one.
const MAX_ERROR: f32 = 4.0;
const EXAMPLES_PER_POLL: usize = 1000;

/// Evaluating a move takes a sample only where cells are shown.
const UNUSED: ChanceSample = ChanceSample::new(0);

/// Two moves, and how surely the first is the better.
struct Comparison {
    position: Position,
    moves: [Move; 2],
    preference: f32,
}

pub struct Trainer {
    model: Model,
    rng: Rng,
    network: Optimizer,
    ranking: Optimizer,
    turns_since_decay: usize,
}

impl Trainer {
    pub fn new(start: &Model, seed: u64) -> Self {
        Self {
            model: start.widened(seed),
            rng: Rng::new(&[seed]),
            network: Optimizer::new(start.network.rows.len()),
            ranking: Optimizer::new(RANKING_WEIGHTS),
            turns_since_decay: 0,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Learns from games with the cells hidden, at `rate` times the usual learning rates.
    pub fn fit(&mut self, games: &[&[Turn]], rate: f32, poll: Poll) -> Result<()> {
        (self.network.rate, self.ranking.rate) = (rate * NETWORK_RATE, rate * RANKING_RATE);
        let (mut values, mut comparisons) = (Vec::new(), Vec::new());
        with_cpu!(|cpu| {
            for game in games {
                poll()?;
                add_examples(&mut Evaluator::new(cpu, &self.model), game, &mut values);
                self.add_comparisons(cpu, game, &mut comparisons)?;
                self.turns_since_decay += game.len();
            }
            self.rng.shuffle(&mut values);
            for examples in values.chunks(EXAMPLES_PER_POLL) {
                poll()?;
                self.fit_network(cpu, examples);
            }
            self.fit_ranking(cpu, &comparisons);
            Ok::<_, Error>(())
        })?;
        while self.turns_since_decay >= TURNS_PER_DECAY {
            self.turns_since_decay -= TURNS_PER_DECAY;
            self.network.decay();
            self.ranking.decay();
        }
        Ok(())
    }

    fn add_comparisons(
        &mut self,
        cpu: impl Cpu,
        game: &[Turn],
        into: &mut Vec<Comparison>,
    ) -> Result<()> {
        let (mut evaluator, rng) = (Evaluator::new(cpu, &self.model), &mut self.rng);
        for &Turn { position, action, room, .. } in game {
            if room.is_nan() || rng.unit() >= COMPARED_SHARE {
                continue;
            }
            let rival = if rng.below(RIVALS_PER_RANDOM_MOVE) == 0 {
                position.random_move(cpu, rng)?
            } else {
                rng.pick(&evaluator.top_moves(&position, RANKED_RIVALS).moves().collect::<Vec<_>>())
            };
            if rival != action {
                let [played, other] =
                    [action, rival].map(|action| evaluator.risk_of(&position, action, UNUSED));
                let preference = risk::sigmoid(libm::logf(other / played) / PREFERENCE_SCALE);
                into.push(Comparison { position, moves: [action, rival], preference });
            }
        }
        Ok(())
    }

    fn fit_network(&mut self, cpu: impl Cpu, examples: &[ValueExample]) {
        let (network, mut features) = (&mut self.model.network, Features::new());
        inside!(cpu, {
            for example in examples {
                features.extract(&example.position, example.node_kind);
                let activations = network.forward(&features);
                let error = (example.risk / risk::sigmoid(activations.output) - 1.0).min(MAX_ERROR);
                network.backward(&features, &activations, error, &mut self.network);
            }
        })
    }

    fn fit_ranking(&mut self, cpu: impl Cpu, comparisons: &[Comparison]) {
        let (weights, mut terms) = (&mut self.model.ranking, Vec::new());
        inside!(cpu, {
            for Comparison { position, moves, preference } in comparisons {
                let (balls, empty) = position.masks();
                let ranking = Ranking::new(balls, empty);
                terms.clear();
                ranking.for_each_weight(moves[0], |index, sign| terms.push((index, sign)));
                ranking.for_each_weight(moves[1], |index, sign| terms.push((index, -sign)));
                let lead: f32 = terms.iter().map(|&(index, sign)| sign * weights[index]).sum();
                let error = preference - risk::sigmoid(lead);
                for &(index, sign) in &terms {
                    self.ranking.step_pattern(weights, index, sign * error);
                }
            }
        })
    }
}
