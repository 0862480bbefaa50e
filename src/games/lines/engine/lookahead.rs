//! Choosing among the best moves by playing each out a little way, many times.
//!
//! All the candidates meet the same lucks. As the budget goes, the worse half is dropped again and
//! again, so most of it is spent on telling the best few apart.

use super::chance::{Deck, Luck};
use super::features::Next;
use super::judge::{Judge, after};
use super::risk::{self, LOST};
use crate::game::{Move, Position as _};
use crate::games::lines::Position;
use crate::games::lines::cells::CELLS;
use crate::support::error::Result;
use crate::support::random::{Rng, combine};
use crate::support::simd::Cpu;

/// How many of the ranked moves the network judges first.
pub const JUDGED_AT_ROOT: usize = 48;
/// A move onto a shown cell sends its ball anywhere, so it is judged under this many lucks.
const DISPLACEMENT_LUCKS: u64 = 6;
/// A move is not played out if its risk is this many times the least.
const HOPELESS: f32 = 1.3;
/// The network's own opinion of a move counts as this many play-outs.
const PRIOR_SAMPLES: f64 = 3.0;
const JUDGED_IN_PLAY_OUT: usize = 4;
/// How far a play-out's risk leans from the network's estimate towards what followed.
const LAMBDA: f32 = 0.65;

#[derive(Clone, Copy)]
pub struct Candidate {
    pub action: Move,
    /// What the network says of it.
    prior: f32,
    /// The risks at the ends of its play-outs, added up, and their number.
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

/// The most promising moves, best first by the network alone. It judges `most` of them, and
/// where cells are shown up to a quarter more.
pub fn candidates(judge: &mut Judge<impl Cpu>, position: &Position, most: usize) -> Vec<Candidate> {
    let mut moves: Vec<_> = judge.shortlist(position, most).moves().collect();
    if position.options().show_cells {
        // Taking a ball's landing cell is sometimes best, and only this ranking offers it.
        let unaware = judge.shortlist_without_landing(position, most.div_ceil(4));
        moves.extend(unaware.moves().filter(|action| !moves.contains(action)).collect::<Vec<_>>());
    }
    let key = position.key();
    let judged = |action| {
        let displaces = position.landing().contains(&Some((usize::from(action) % CELLS) as u8));
        let lucks = if displaces { DISPLACEMENT_LUCKS } else { 1 };
        let risks = (0..lucks)
            .map(|luck| judge.risk_of(position, action, Luck::new(combine(&[key, luck]))));
        Candidate { action, prior: risks.sum::<f32>() / lucks as f32, total: 0.0, samples: 0 }
    };
    let mut candidates: Vec<_> = moves.into_iter().map(judged).collect();
    best_first(&mut candidates);
    candidates
}

/// The risk after `action`, by one imagined game: a landing for each of `lucks`, and then a move.
fn play_out(judge: &mut Judge<impl Cpu>, position: &Position, action: Move, lucks: &[Luck]) -> f32 {
    judge.nodes += 1;
    let (moved, next) = after(position, action);
    let (mut position, mut left) = (moved, lucks);
    if next == Next::Landing {
        lucks[0].land(&mut position);
        left = &lucks[1..];
    }
    let mut risk = LOST;
    if !position.is_over() {
        let (expected, reply) =
            judge.best_move(&position, JUDGED_IN_PLAY_OUT, lucks[0].unrelated());
        let later =
            if left.is_empty() { expected } else { play_out(judge, &position, reply, left) };
        risk = if next == Next::Landing { expected + LAMBDA * (later - expected) } else { later };
    }
    if next == Next::Landing { risk::before_landing(&moved, risk) } else { risk }
}

/// Sorts out the best of `candidates`, which is left first.
///
/// `spent` tells the share of the budget that is gone, given the nodes so far.
pub fn race(
    judge: &mut Judge<impl Cpu>,
    position: &Position,
    candidates: &mut Vec<Candidate>,
    landings: u32,
    spent: impl Fn(u64) -> Result<f64>,
) -> Result<()> {
    let hopeless = candidates[0].prior * HOPELESS;
    candidates.retain(|candidate| candidate.prior <= hopeless);
    let (entrants, key) = (candidates.len(), position.key());
    let stages = entrants.next_power_of_two().ilog2();
    let mut risks = Vec::with_capacity(entrants);
    let deck = |landing: u32| Deck::new(position, Rng::new(&[key, landing.into()]));
    let mut decks: Vec<_> = (0..landings).map(deck).collect();
    loop {
        let stage = (spent(judge.nodes)? * f64::from(stages)).min(stages.into()) as u32;
        candidates.truncate(entrants.div_ceil(1 << stage));
        if candidates.len() == 1 {
            return Ok(());
        }
        let lucks: Vec<_> = decks.iter_mut().map(Deck::deal).collect();
        risks.clear();
        for candidate in candidates.iter() {
            if spent(judge.nodes)? >= 1.0 {
                return Ok(());
            }
            risks.push(play_out(judge, position, candidate.action, &lucks));
        }
        for (candidate, &risk) in candidates.iter_mut().zip(&risks) {
            candidate.total += f64::from(risk);
            candidate.samples += 1;
        }
        best_first(candidates);
    }
}
