//! Positions to learn from, and their labels.

use crate::games::othello::Position;

/// How much of an example's margin comes from the positions after it.
const LAMBDA: f32 = 0.75;

/// A position whose mover has a move, and the margin that it should be given.
#[derive(Clone, Copy)]
pub struct Example {
    pub own: u64,
    pub other: u64,
    pub margin: f32,
}

/// A position of a game, with the score that a search gave it if the move played was that search's.
pub type Step = (Position, Option<f32>);

/// Turns a game into examples. Each margin blends the position's own score with those after it,
/// as far as the next move that no search chose: this is TD(λ).
pub fn add_examples(game: &[Step], examples: &mut Vec<Example>) {
    let mut later: Option<f32> = None;
    for &(position, score) in game.iter().rev() {
        later = score.map(|score| later.map_or(score, |later| score + LAMBDA * (-later - score)));
        if let Some(margin) = later.filter(|_| position.mobility() != 0) {
            let (own, other) = position.sides();
            examples.push(Example { own, other, margin });
        }
    }
}
