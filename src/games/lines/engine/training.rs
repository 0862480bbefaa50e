//! Learning the model from its own play, by temporal differences.
//!
//! Each round plays a short stretch of many games without lookahead, and then fits the network to
//! the risks that followed each position, and the ranking to the network's choices.

use super::chance::Luck;
use super::features::{Features, Next};
use super::judge::{Judge, after, least_risky};
use super::model::Model;
use super::optimizer::Optimizer;
use super::ranking::{RANKING_WEIGHTS, Ranking};
use super::risk::{self, LOST};
use crate::game::{Move, Position as _};
use crate::games::lines::cells::CELLS;
use crate::games::lines::{Options, Position, Scoring};
use crate::support::error::Result;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::{inside, with_cpu};

const GAMES: usize = 32;
/// The turns of each game in a round.
const STRETCH: usize = 48;
/// How many of the ranked moves the network chooses among.
const JUDGED: usize = 6;
/// The λ of TD(λ): how far a label leans from the network's estimate towards what followed.
const LAMBDA: f32 = 0.5;
/// Good play seldom meets a crowded board, so this share of stretches start with missed turns.
const SETBACK_CHANCE: f64 = 0.1;
const MOST_MISSED_TURNS: usize = 5;

/// The share of turns that teach the ranking, by comparing the best move with a rival.
const COMPARED: f64 = 0.4;
/// One rival in this many is any legal move, so that the ranking learns of the moves it overlooks.
const RIVALS_A_STRANGER: usize = 8;
/// A move is preferred at odds of e to 1 when the logarithm of its risk is this much lower.
const PREFERENCE_SCALE: f32 = 0.05;

const NETWORK_RATE: f32 = 0.05;
const RANKING_RATE: f32 = 0.04;
/// The rates rise for this many rounds, and then fall evenly to nothing at the end of the run.
const WARMING_ROUNDS: f32 = 50.0;
const ROUNDS_A_FADE: u64 = 16;
/// Errors are relative to the estimate, so a sudden loss would make a huge one.
const MOST_ERROR: f32 = 4.0;

const OPTIONS: Options = Options { scoring: Scoring::Balls, show_cells: false };

/// Judging a move takes luck only where cells are shown.
const UNUSED: Luck = Luck::new(0);

/// A position and the risk that followed it.
struct Example {
    position: Position,
    next: Next,
    risk: f32,
}

/// Two moves, and how surely the first is the better.
struct Comparison {
    position: Position,
    moves: [Move; 2],
    preference: f32,
}

#[derive(Default)]
struct Lessons {
    examples: Vec<Example>,
    comparisons: Vec<Comparison>,
}

/// How the games of training have gone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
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
    tally: Tally,
    rounds: u64,
    /// The length of the whole run.
    turns: u64,
    /// A factor on the learning rates.
    pace: f32,
}

impl Trainer {
    pub fn new(model: Model, turns: u64, pace: f32, seed: u64) -> Self {
        let mut rng = Rng::new(&[seed, turns]);
        Self {
            games: (0..GAMES).map(|_| Position::deal(OPTIONS, rng.next_u64())).collect(),
            rng,
            network: Optimizer::new(model.network.rows.len()),
            ranking: Optimizer::new(RANKING_WEIGHTS),
            model,
            tally: Tally::default(),
            rounds: 0,
            turns,
            pace,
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
    ) -> Result<Tally> {
        while self.tally.turns < turns.min(self.turns) {
            with_cpu!(|cpu| self.round(cpu, watch))?;
        }
        Ok(self.tally)
    }

    fn round(&mut self, cpu: impl Cpu, watch: &dyn Fn(usize) -> Result<()>) -> Result<()> {
        self.rounds += 1;
        let left = 1.0 - self.tally.turns as f32 / self.turns as f32;
        let pace = self.pace * left.min(self.rounds as f32 / WARMING_ROUNDS);
        (self.network.rate, self.ranking.rate) = (pace * NETWORK_RATE, pace * RANKING_RATE);

        let mut lessons = Lessons::default();
        for game in 0..GAMES {
            watch(self.tally.turns as usize)?;
            self.play(cpu, game, &mut lessons);
        }
        self.rng.shuffle(&mut lessons.examples);
        self.fit_network(cpu, &lessons.examples);
        self.fit_ranking(cpu, &lessons.comparisons);
        if self.rounds.is_multiple_of(ROUNDS_A_FADE) {
            self.network.fade();
            self.ranking.fade();
        }
        Ok(())
    }

    fn play(&mut self, cpu: impl Cpu, game: usize, lessons: &mut Lessons) {
        let (position, rng) = (&mut self.games[game], &mut self.rng);
        if rng.unit() < SETBACK_CHANCE {
            for _ in 0..=rng.below(MOST_MISSED_TURNS) {
                Luck::new(rng.next_u64()).land(position);
            }
        }
        if position.is_over() {
            *position = Position::deal(OPTIONS, rng.next_u64());
        }
        let mut judge = Judge::new(cpu, &self.model);
        let (mut steps, mut judged) = (Vec::with_capacity(STRETCH), Vec::new());
        while steps.len() < STRETCH && !position.is_over() {
            let list = judge.shortlist(position, JUDGED);
            judged.clear();
            judged.extend(
                list.moves().map(|action| (judge.risk_of(position, action, UNUSED), action)),
            );
            let rival = if rng.below(RIVALS_A_STRANGER) == 0 {
                let action = position.random_move(cpu, rng);
                judged.push((judge.risk_of(position, action, UNUSED), action));
                judged[judged.len() - 1]
            } else {
                rng.pick(&judged)
            };
            let best = least_risky(judged.iter().copied());
            if rival.1 != best.1 && rng.unit() < COMPARED {
                let preference =
                    risk::from_log_odds(libm::logf(rival.0 / best.0) / PREFERENCE_SCALE);
                lessons.comparisons.push(Comparison {
                    position: *position,
                    moves: [best.1, rival.1],
                    preference,
                });
            }
            let (moved, next) = after(position, best.1);
            steps.push((*position, moved, next, best.0));
            self.tally.balls += CELLS as u64 - position.masks().1.count_ones() as u64;
            *position = moved;
            if next == Next::Landing {
                Luck::new(rng.next_u64()).land(position);
            }
        }
        self.tally.turns += steps.len() as u64;
        self.tally.losses += u64::from(position.is_over());
        let mut risk = if position.is_over() { LOST } else { judge.risk(position, Next::Move) };
        for (before, moved, next, expected) in steps.into_iter().rev() {
            if next == Next::Landing {
                risk = risk::before_landing(&moved, risk);
                lessons.examples.push(Example { position: moved, next, risk });
            }
            risk = expected + LAMBDA * (risk - expected);
            lessons.examples.push(Example { position: before, next: Next::Move, risk });
        }
    }

    fn fit_network(&mut self, cpu: impl Cpu, examples: &[Example]) {
        let (network, mut features) = (&mut self.model.network, Features::new());
        inside!(cpu, {
            for example in examples {
                features.describe(&example.position, example.next);
                let activity = network.forward(&features);
                let error =
                    (example.risk / risk::from_log_odds(activity.output) - 1.0).min(MOST_ERROR);
                network.backward(&features, &activity, error, &mut self.network);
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
                let error = preference - risk::from_log_odds(lead);
                for &(index, sign) in &terms {
                    self.ranking.learn_pattern(weights, index, sign * error);
                }
            }
        })
    }
}
