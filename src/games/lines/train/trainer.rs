//! Temporal-difference learning of the model, from its own play.
//!
//! Each round plays a short segment of many games without lookahead. It then fits the network to
//! each position's λ-return, and the ranking to the network's choices by a pairwise logistic loss.

use super::optimizer::Optimizer;
use crate::game::{Move, Rules};
use crate::games::lines::cells::CELLS;
use crate::games::lines::engine::chance::ChanceSample;
use crate::games::lines::engine::evaluation::{Evaluator, afterstate, least_risky};
use crate::games::lines::engine::features::{Features, NodeKind};
use crate::games::lines::engine::model::Model;
use crate::games::lines::engine::ranking::{RANKING_WEIGHTS, Ranking};
use crate::games::lines::engine::risk::{self, LOST};
use crate::games::lines::{Options, Position, Scoring};
use crate::support::error::Result;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::{inside, with_cpu};

const GAMES: usize = 32;
/// The turns of each game in a round.
const SEGMENT_TURNS: usize = 48;
/// How many of the ranked moves the network chooses among.
const EVALUATED_MOVES: usize = 6;
/// The λ of TD(λ): how far a target leans from the network's estimate towards what followed.
const LAMBDA: f32 = 0.5;
/// Exploring starts: good play seldom meets a crowded board, so this share of segments start with
/// missed turns.
const EXPLORING_START_SHARE: f64 = 0.1;
const MAX_MISSED_TURNS: usize = 5;

/// The share of turns that train the ranking, by comparing the best move with a rival.
const COMPARED_SHARE: f64 = 0.4;
/// One rival in this many is any legal move, so that the ranking learns of the moves it overlooks.
const RIVALS_PER_RANDOM_MOVE: usize = 8;
/// A move is preferred at odds of e to 1 when the logarithm of its risk is this much lower.
const PREFERENCE_SCALE: f32 = 0.05;

const NETWORK_RATE: f32 = 0.05;
const RANKING_RATE: f32 = 0.04;
/// The learning rates warm up for this many rounds, and decay linearly to zero over the run.
const WARMUP_ROUNDS: f32 = 50.0;
const ROUNDS_PER_DECAY: u64 = 16;
/// Errors are relative to the estimate, and are clipped, since a sudden loss would make a huge one.
const MAX_ERROR: f32 = 4.0;

const OPTIONS: Options = Options { scoring: Scoring::Balls, show_cells: false };

/// Evaluating a move takes a sample only where cells are shown.
const UNUSED: ChanceSample = ChanceSample::new(0);

/// A position and the risk that followed it.
struct ValueExample {
    position: Position,
    node_kind: NodeKind,
    risk: f32,
}

/// Two moves, and how surely the first is the better.
struct Comparison {
    position: Position,
    moves: [Move; 2],
    preference: f32,
}

#[derive(Default)]
struct TrainingExamples {
    values: Vec<ValueExample>,
    comparisons: Vec<Comparison>,
}

/// How the games of training have gone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub turns: u64,
    pub losses: u64,
    /// On the board, added over the turns.
    pub balls: u64,
}

pub struct Trainer {
    model: Model,
    games: Vec<Position>,
    rng: Rng,
    network: Optimizer,
    ranking: Optimizer,
    statistics: Statistics,
    rounds: u64,
    /// The length of the whole run.
    turns: u64,
    /// A factor on the learning rates.
    rate_factor: f32,
}

impl Trainer {
    pub fn new(model: Model, turns: u64, rate_factor: f32, seed: u64) -> Self {
        let mut rng = Rng::new(&[seed, turns]);
        Self {
            games: (0..GAMES).map(|_| Position::deal(OPTIONS, rng.next_u64())).collect(),
            rng,
            network: Optimizer::new(model.network.rows.len()),
            ranking: Optimizer::new(RANKING_WEIGHTS),
            model,
            statistics: Statistics::default(),
            rounds: 0,
            turns,
            rate_factor,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Trains until the run has played `turns`, or a little more. `watch` is often told how many
    /// it has. Where a run is paused makes no difference to its result.
    pub fn train_until(
        &mut self,
        turns: u64,
        watch: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Statistics> {
        while self.statistics.turns < turns.min(self.turns) {
            with_cpu!(|cpu| self.round(cpu, watch))?;
        }
        Ok(self.statistics)
    }

    fn round(&mut self, cpu: impl Cpu, watch: &dyn Fn(usize) -> Result<()>) -> Result<()> {
        self.rounds += 1;
        let left = 1.0 - self.statistics.turns as f32 / self.turns as f32;
        let rate_factor = self.rate_factor * left.min(self.rounds as f32 / WARMUP_ROUNDS);
        (self.network.rate, self.ranking.rate) =
            (rate_factor * NETWORK_RATE, rate_factor * RANKING_RATE);

        let mut examples = TrainingExamples::default();
        for game in 0..GAMES {
            watch(self.statistics.turns as usize)?;
            self.play(cpu, game, &mut examples)?;
        }
        self.rng.shuffle(&mut examples.values);
        self.fit_network(cpu, &examples.values);
        self.fit_ranking(cpu, &examples.comparisons);
        if self.rounds.is_multiple_of(ROUNDS_PER_DECAY) {
            self.network.decay();
            self.ranking.decay();
        }
        Ok(())
    }

    fn play(&mut self, cpu: impl Cpu, game: usize, examples: &mut TrainingExamples) -> Result<()> {
        let (position, rng) = (&mut self.games[game], &mut self.rng);
        if rng.unit() < EXPLORING_START_SHARE {
            for _ in 0..=rng.below(MAX_MISSED_TURNS) {
                ChanceSample::new(rng.next_u64()).land(position);
            }
        }
        if position.is_over() {
            *position = Position::deal(OPTIONS, rng.next_u64());
        }
        let mut evaluator = Evaluator::new(cpu, &self.model);
        let (mut steps, mut evaluated) = (Vec::with_capacity(SEGMENT_TURNS), Vec::new());
        while steps.len() < SEGMENT_TURNS && !position.is_over() {
            let list = evaluator.top_moves(position, EVALUATED_MOVES);
            evaluated.clear();
            evaluated.extend(
                list.moves().map(|action| (evaluator.risk_of(position, action, UNUSED), action)),
            );
            let rival = if rng.below(RIVALS_PER_RANDOM_MOVE) == 0 {
                let action = position.random_move(cpu, rng)?;
                evaluated.push((evaluator.risk_of(position, action, UNUSED), action));
                evaluated[evaluated.len() - 1]
            } else {
                rng.pick(&evaluated)
            };
            let best = least_risky(evaluated.iter().copied());
            if rival.1 != best.1 && rng.unit() < COMPARED_SHARE {
                let preference = risk::sigmoid(libm::logf(rival.0 / best.0) / PREFERENCE_SCALE);
                examples.comparisons.push(Comparison {
                    position: *position,
                    moves: [best.1, rival.1],
                    preference,
                });
            }
            let (moved, node_kind) = afterstate(position, best.1);
            steps.push((*position, moved, node_kind, best.0));
            self.statistics.balls += CELLS as u64 - position.masks().1.count_ones() as u64;
            *position = moved;
            if node_kind == NodeKind::Chance {
                ChanceSample::new(rng.next_u64()).land(position);
            }
        }
        self.statistics.turns += steps.len() as u64;
        self.statistics.losses += u64::from(position.is_over());
        let mut risk =
            if position.is_over() { LOST } else { evaluator.risk(position, NodeKind::Decision) };
        for (before, moved, node_kind, expected) in steps.into_iter().rev() {
            if node_kind == NodeKind::Chance {
                risk = risk::before_landing(&moved, risk);
                examples.values.push(ValueExample { position: moved, node_kind, risk });
            }
            risk = expected + LAMBDA * (risk - expected);
            examples.values.push(ValueExample {
                position: before,
                node_kind: NodeKind::Decision,
                risk,
            });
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pausing_does_not_change_what_training_learns() {
        let train = |pauses: &[u64]| {
            let mut trainer = Trainer::new(Model::untrained(0), 4000, 1.0, 0);
            for &turns in pauses {
                trainer.train_until(turns, &|_| Ok(())).unwrap();
            }
            trainer.model().clone()
        };
        let whole = train(&[4000]);
        assert!(whole == train(&[1, 2000, 4000]) && whole != Model::untrained(0));
    }
}
