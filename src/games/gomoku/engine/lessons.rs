//! Games of the engine against itself, and what there is to learn from each position.

use std::sync::Arc;

use super::field::Field;
use super::network::{LOGIT, Network};
use super::player::{Engine, Settings};
use super::threats::Tally;
use crate::game::{Color, Duel, Move, Position as _};
use crate::games::gomoku::{Position, Rule, Rules};
use crate::search::Limits;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Scalar;

/// The games' rules and sizes, and how common each is.
const VARIANTS: [(Rule, i64, f64); 6] = [
    (Rule::Freestyle, 15, 62.0),
    (Rule::Freestyle, 20, 8.0),
    (Rule::Freestyle, 9, 2.0),
    (Rule::Standard, 15, 6.0),
    (Rule::Renju, 15, 18.0),
    (Rule::Caro, 15, 4.0),
];
const MOST_OPENING_STONES: usize = 9;
/// Opening stones fall this near to one point.
const OPENING_SPREADS: [usize; 4] = [2, 3, 3, 5];
/// The most level of this many openings is played.
const OPENINGS_DRAWN: usize = 4;
/// The share of moves that are drawn at random, so that the network meets bad positions too.
const EXPLORATION: f64 = 0.02;
/// Longer games are mostly dead draws.
const MOST_PLIES: usize = 90;
/// A position's target is this share of the next one's, and the rest its own score: TD(λ).
const LAMBDA: f32 = 0.7;

pub struct Game {
    pub rules: Rules,
    pub moves: Vec<Move>,
    pub lessons: Vec<Lesson>,
}

pub struct Lesson {
    pub ply: u16,
    pub best: Move,
    /// The mover's chance of winning.
    pub target: f32,
}

pub fn chance(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// One game from a random opening, at `nodes` for each move.
pub fn play(network: &Arc<Network>, nodes: u64, rng: &mut Rng, poll: Poll) -> Result<Game> {
    let (rule, size, _) = VARIANTS[rng.weighted(&VARIANTS.map(|variant| variant.2))];
    let rules = Rules::new(size, rule, 5)?;
    let (mut moves, mut position) = opening(network, rules, rng)?;
    let mut field = Field::new(&position);
    let limits = Limits { nodes: Some(nodes), ..Limits::default() };
    let mut engine = Engine::new(Settings::new(network.clone(), limits));
    // Each lesson, and whether the search would ever ask the network about its position.
    let mut lessons = Vec::new();
    while !position.is_over() && moves.len() < MOST_PLIES {
        let [ours, theirs] = field.threats();
        let is_asked = !ours.has(Tally::FIVES | Tally::DOUBLE_FOURS) && !theirs.has(Tally::FIVES);
        let verdict = engine.rank(&position, 1, poll)?.0.swap_remove(0);
        let (best, target) = (verdict.line[0], chance(verdict.score as f32 / LOGIT as f32));
        lessons.push((Lesson { ply: moves.len() as u16, best, target }, is_asked));
        let mut action = best;
        if !ours.has(Tally::FIVES)
            && !theirs.has(Tally::FIVES | Tally::DOUBLE_FOURS)
            && rng.unit() < EXPLORATION
        {
            let mut candidates = Vec::new();
            position.candidates(&mut candidates);
            action = rng.pick(&candidates);
        }
        moves.push(action);
        position.play(Scalar, action);
        field.play(field.cell(action));
    }
    for index in (1..lessons.len()).rev() {
        let next = 1.0 - lessons[index].0.target;
        let lesson = &mut lessons[index - 1].0;
        if moves[usize::from(lesson.ply)] == lesson.best {
            lesson.target += LAMBDA * (next - lesson.target);
        }
    }
    let asked = lessons.into_iter().filter_map(|(lesson, is_asked)| is_asked.then_some(lesson));
    Ok(Game { rules, moves, lessons: asked.collect() })
}

fn opening(network: &Network, rules: Rules, rng: &mut Rng) -> Result<(Vec<Move>, Position)> {
    let (size, spread) = (rules.size(), rng.pick(&OPENING_SPREADS));
    // The mean of two draws favours the middle, and still reaches the edges.
    let centre = [(); 2].map(|()| (rng.below(size) + rng.below(size)) / 2);
    let stones = 1 + rng.below(MOST_OPENING_STONES);
    let mut drawn = Vec::new();
    for _ in 0..OPENINGS_DRAWN {
        let (mut moves, mut position) = (Vec::new(), Position::new(rules, Color::Black)?);
        for _ in 0..stones {
            let [row, column] = centre.map(|at| {
                let (low, high) = (at.saturating_sub(spread), (at + spread).min(size - 1));
                low + rng.below(high + 1 - low)
            });
            let action = (row * size + column) as Move;
            if !position.is_over() && position.objection(action).is_none() {
                position.play(Scalar, action);
                moves.push(action);
            }
        }
        drawn.push((network.estimate(&Field::new(&position)).abs(), moves, position));
    }
    drawn.sort_by_key(|(imbalance, ..)| *imbalance);
    let (_, moves, position) = drawn.swap_remove(0);
    Ok((moves, position))
}
