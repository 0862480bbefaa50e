//! What the network learns from games of self-play: a value and a move for each position.

use crate::game::Move;
use crate::games::gomoku::Variant;
use crate::games::gomoku::engine::board::EngineBoard;
use crate::games::gomoku::engine::network::LOGIT;
use crate::games::gomoku::engine::threats::ThreatCounts;
use crate::require;
use crate::support::error::Result;

/// A position's target is this share of the next one's, and the rest its own score: TD(λ).
const LAMBDA: f32 = 0.7;

/// A game from the empty board.
pub struct Game {
    pub rules: Variant,
    pub moves: Vec<Move>,
    pub examples: Vec<Example>,
}

/// The move of its ply is the policy's target.
pub struct Example {
    pub ply: u16,
    /// The value's target: the mover's chance of winning.
    pub target: f32,
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// From a dataset's rows: the ply, the move, and the engine's score, or NaN for a random move.
pub fn games_of_rows(rules: Variant, rows: &[(u32, Move, f32)]) -> Result<Vec<Game>> {
    rules.require_five("the engine")?;
    let mut board = EngineBoard::empty(rules);
    rows.chunk_by(|_, next| next.0 > 0).map(|rows| game_of_rows(&mut board, rows)).collect()
}

/// It leaves the board empty again.
fn game_of_rows(board: &mut EngineBoard, rows: &[(u32, Move, f32)]) -> Result<Game> {
    let mut targets: Vec<f32> = rows.iter().map(|row| sigmoid(row.2 / LOGIT as f32)).collect();
    for ply in (1..targets.len()).rev() {
        if !targets[ply].is_nan() {
            targets[ply - 1] += LAMBDA * (1.0 - targets[ply] - targets[ply - 1]);
        }
    }
    let mut game = Game { rules: board.rules(), moves: Vec::new(), examples: Vec::new() };
    for (&(ply, action, _), target) in rows.iter().zip(targets) {
        require!(
            ply as usize == game.moves.len()
                && usize::from(action) < game.rules.size().pow(2)
                && board.is_vacant(board.cell(action)),
            "the rows are not whole games from the empty board"
        );
        // The search never evaluates a position that is settled so soon.
        let [ours, theirs] = board.threats();
        let is_settled = ours.has(ThreatCounts::FIVES | ThreatCounts::DOUBLE_FOURS)
            || theirs.has(ThreatCounts::FIVES);
        if !is_settled && !target.is_nan() {
            game.examples.push(Example { ply: ply as u16, target });
        }
        game.moves.push(action);
        board.play(board.cell(action));
    }
    game.moves.iter().rev().for_each(|&action| board.undo(board.cell(action)));
    Ok(game)
}
