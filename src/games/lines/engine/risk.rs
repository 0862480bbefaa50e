//! The value that the engine minimises: an expected discounted cost.
//!
//! A position's *risk*, from 0 to 1, is the average crowding of the board at the landings to come,
//! with later ones counting for less. A finished game is fully crowded for ever. Crowding rises so
//! steeply with the balls that near the end risk is the chance of losing soon, and yet it still
//! tells good moves from bad on a board that is nowhere near losing.

use crate::games::lines::Position;
use crate::games::lines::cells::CELLS;

pub const LOST: f32 = 1.0;
/// This many fewer empty cells make a board e times as crowded.
const CROWDING_CELLS: f32 = 12.0;
/// What each landing counts for, beside the one before.
const DISCOUNT: f32 = 0.94;
/// Log-odds are held within this, so that no risk is 0.
const MAX_LOG_ODDS: f32 = 30.0;

/// The risk of a position where balls are about to land, from the risk once they have.
#[inline(always)]
pub fn before_landing(position: &Position, afterwards: f32) -> f32 {
    let crowding = of_room(position.masks().1.count_ones() as f32);
    (1.0 - DISCOUNT) * crowding + DISCOUNT * afterwards
}

#[inline(always)]
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS)))
}

/// The risk that has this much [`room`].
#[inline(always)]
pub fn of_room(room: f32) -> f32 {
    libm::expf(-room / CROWDING_CELLS)
}

/// A risk as users see it: the empty cells of a board that is as crowded. A lost game has 0.
pub fn room(risk: f64) -> f64 {
    (f64::from(CROWDING_CELLS) * libm::log(1.0 / risk)).min(CELLS as f64)
}
