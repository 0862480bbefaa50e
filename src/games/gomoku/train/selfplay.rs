//! Self-play: games of the engine against itself, with a training example for each position.

use std::sync::Arc;

use crate::game::{Color, Move, Notation, Rules};
use crate::games::gomoku::engine::board::EngineBoard;
use crate::games::gomoku::engine::network::{LOGIT, Network};
use crate::games::gomoku::engine::threats::ThreatCounts;
use crate::games::gomoku::engine::{Engine, Settings};
use crate::games::gomoku::{Position, Rule, Variant};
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
const MAX_OPENING_STONES: usize = 9;
/// Opening stones fall this near to one point.
const OPENING_SPREADS: [usize; 4] = [2, 3, 3, 5];
/// The most balanced of this many openings is played.
const OPENINGS_DRAWN: usize = 4;
/// ε-greedy exploration: this share of moves is random, so the network meets bad positions too.
const EXPLORATION: f64 = 0.02;
/// Longer games are mostly dead draws.
const MAX_PLIES: usize = 90;
/// A position's target is this share of the next one's, and the rest its own score: TD(λ).
const LAMBDA: f32 = 0.7;

pub struct Game {
    pub rules: Variant,
    pub moves: Vec<Move>,
    pub examples: Vec<Example>,
}

pub struct Example {
    pub ply: u16,
    /// The policy target.
    pub best: Move,
    /// The value target: the mover's chance of winning.
    pub target: f32,
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// One game from a random opening, at `nodes` for each move.
pub fn play(network: &Arc<Network>, nodes: u64, rng: &mut Rng, poll: Poll) -> Result<Game> {
    let (rule, size, _) = VARIANTS[rng.weighted(&VARIANTS.map(|variant| variant.2))];
    let rules = Variant::new(size, rule, 5)?;
    let (mut moves, mut position) = opening(network, rules, rng)?;
    let mut board = EngineBoard::new(&position);
    let limits = Limits { nodes: Some(nodes), ..Limits::default() };
    let mut engine = Engine::new(Settings::new(network.clone(), limits));
    // Each example, and whether the search would ever evaluate its position.
    let mut examples = Vec::new();
    while !position.is_over() && moves.len() < MAX_PLIES {
        let [ours, theirs] = board.threats();
        let is_evaluated = !ours.has(ThreatCounts::FIVES | ThreatCounts::DOUBLE_FOURS)
            && !theirs.has(ThreatCounts::FIVES);
        let scored = engine.rank(&position, 1, poll)?.0.swap_remove(0);
        let (best, target) = (scored.pv[0], sigmoid(scored.score as f32 / LOGIT as f32));
        examples.push((Example { ply: moves.len() as u16, best, target }, is_evaluated));
        let mut action = best;
        if !ours.has(ThreatCounts::FIVES)
            && !theirs.has(ThreatCounts::FIVES | ThreatCounts::DOUBLE_FOURS)
            && rng.unit() < EXPLORATION
        {
            let mut candidates = Vec::new();
            position.candidates(&mut candidates)?;
            action = rng.pick(&candidates);
        }
        moves.push(action);
        position.play(Scalar, action)?;
        board.play(board.cell(action));
    }
    for index in (1..examples.len()).rev() {
        let next = 1.0 - examples[index].0.target;
        let example = &mut examples[index - 1].0;
        if moves[usize::from(example.ply)] == example.best {
            example.target += LAMBDA * (next - example.target);
        }
    }
    let evaluated =
        examples.into_iter().filter_map(|(example, is_evaluated)| is_evaluated.then_some(example));
    Ok(Game { rules, moves, examples: evaluated.collect() })
}

fn opening(network: &Network, rules: Variant, rng: &mut Rng) -> Result<(Vec<Move>, Position)> {
    let (size, spread) = (rules.size(), rng.pick(&OPENING_SPREADS));
    // The mean of two draws favours the middle, and still reaches the edges.
    let centre = [(); 2].map(|()| (rng.below(size) + rng.below(size)) / 2);
    let stones = 1 + rng.below(MAX_OPENING_STONES);
    let mut drawn = Vec::new();
    for _ in 0..OPENINGS_DRAWN {
        let (mut moves, mut position) = (Vec::new(), Position::new(rules, Color::Black)?);
        for _ in 0..stones {
            let [row, column] = centre.map(|at| {
                let (low, high) = (at.saturating_sub(spread), (at + spread).min(size - 1));
                low + rng.below(high + 1 - low)
            });
            let action = (row * size + column) as Move;
            if !position.is_over() && position.illegal_reason(action)?.is_none() {
                position.play(Scalar, action)?;
                moves.push(action);
            }
        }
        drawn.push((network.evaluate(&EngineBoard::new(&position)).abs(), moves, position));
    }
    drawn.sort_by_key(|(imbalance, ..)| *imbalance);
    let (_, moves, position) = drawn.swap_remove(0);
    Ok((moves, position))
}
