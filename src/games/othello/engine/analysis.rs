//! How a move that was played compares with the best.

use super::player::{Engine, ScoredMove, Settings};
use crate::game::Move;
use crate::games::othello::Position;
use crate::support::error::Result;
use crate::support::poll::Poll;

pub struct Review {
    pub played: ScoredMove,
    /// The move played, if none scores higher.
    pub best: ScoredMove,
}

/// Searches the best move and then, within the same limits, the legal `action`.
pub fn review(
    settings: &Settings,
    position: &Position,
    action: Move,
    poll: Poll,
) -> Result<Review> {
    let mut engine = Engine::new(settings.clone());
    let best = engine.rank(position, 1, poll)?.0.swap_remove(0);
    if best.line[0] == action {
        return Ok(Review { played: best.clone(), best });
    }
    let played = engine.rank_among(position, 1 << action, 1, None, poll)?.0.swap_remove(0);
    Ok(Review { best: if played.score >= best.score { played.clone() } else { best }, played })
}
