//! What the model learns from games of self-play: each position's λ-return.

use crate::game::{Move, Rules};
use crate::games::lines::Position;
use crate::games::lines::engine::chance::StratifiedSampler;
use crate::games::lines::engine::evaluation::{Evaluator, afterstate};
use crate::games::lines::engine::features::NodeKind;
use crate::games::lines::engine::risk::{self, LOST};
use crate::support::random::Rng;
use crate::support::simd::Cpu;

/// The λ of TD(λ): how far a target leans from the engine's estimate towards what followed.
const LAMBDA: f32 = 0.25;
/// How many other landings each real one is compared with.
const OTHER_LANDINGS: usize = 3;

/// A row of a dataset.
pub struct Turn {
    pub position: Position,
    pub action: Move,
    /// The engine's score for that move, or NaN if it was random.
    pub room: f32,
    /// Whether the game was lost before another turn.
    pub is_last: bool,
}

/// A position and the risk that followed it.
pub struct ValueExample {
    pub position: Position,
    pub node_kind: NodeKind,
    pub risk: f32,
}

/// The examples in the turns of one game. What follows a random move tells nothing of the positions
/// before it, so the return is cut there, as in Watkins's Q(λ).
pub fn add_examples(
    evaluator: &mut Evaluator<impl Cpu>,
    game: &[Turn],
    examples: &mut Vec<ValueExample>,
) {
    let mut later = game.last().filter(|turn| turn.is_last).map(|_| LOST);
    let mut next = None;
    for &Turn { position, action, room, .. } in game.iter().rev() {
        let (moved, node_kind) = afterstate(&position, action);
        if node_kind == NodeKind::Chance
            && let Some(risk) = &mut later
        {
            let landed = next.map_or(LOST, |next| evaluator.risk(&next, NodeKind::Decision));
            *risk = risk::before_landing(&moved, *risk - bad_luck(evaluator, &moved, landed));
            examples.push(ValueExample { position: moved, node_kind, risk: *risk });
        }
        later = Some(if room.is_nan() {
            evaluator.risk(&position, NodeKind::Decision)
        } else {
            let expected = risk::of_room(room);
            let risk = later.map_or(expected, |later| expected + LAMBDA * (later - expected));
            examples.push(ValueExample { position, node_kind: NodeKind::Decision, risk });
            risk
        });
        next = Some(position);
    }
}

/// How much more risk the network sees after the balls `landed` as they did than after the mean
/// landing. It averages zero, so taking it from a return removes only noise: a control variate.
fn bad_luck(evaluator: &mut Evaluator<impl Cpu>, moved: &Position, landed: f32) -> f32 {
    let (mut sampler, mut total) =
        (StratifiedSampler::new(moved, Rng::new(&[moved.key()])), landed);
    for _ in 0..OTHER_LANDINGS {
        let mut other = *moved;
        sampler.sample().land(&mut other);
        total += evaluator.risk(&other, NodeKind::Decision);
    }
    landed - total / (1 + OTHER_LANDINGS) as f32
}
