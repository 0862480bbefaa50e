//! Judging positions and moves with the model, without looking further ahead.

use super::chance::Luck;
use super::features::{Features, Next};
use super::model::Model;
use super::ranking::{Ranking, Shortlist};
use super::risk::{self, LOST};
use crate::game::{Move, Position as _, Solitaire};
use crate::games::lines::Position;
use crate::games::lines::cells::{Cells, only};
use crate::games::lines::position::COLORS;
use crate::inside;
use crate::support::simd::Cpu;

pub struct Judge<'a, C> {
    cpu: C,
    model: &'a Model,
    features: Features,
    /// How many moves it has judged.
    pub nodes: u64,
}

/// The position after a move, before any chance.
#[inline(always)]
pub fn after(position: &Position, action: Move) -> (Position, Next) {
    let mut after = *position;
    let next = if after.commit(action) { Next::Landing } else { Next::Move };
    (after, next)
}

impl<'a, C: Cpu> Judge<'a, C> {
    pub fn new(cpu: C, model: &'a Model) -> Self {
        Self { cpu, model, features: Features::new(), nodes: 0 }
    }

    pub fn risk(&mut self, position: &Position, next: Next) -> f32 {
        if position.is_over() {
            return LOST;
        }
        inside!(self.cpu, {
            self.features.describe(position, next);
            risk::from_log_odds(self.model.network.forward(&self.features).output)
        })
    }

    /// The risk after a move. Where the landing cells are shown, the balls land first, and `luck`
    /// settles what is left to chance.
    pub fn risk_of(&mut self, position: &Position, action: Move, luck: Luck) -> f32 {
        self.nodes += 1;
        let (after, next) = inside!(self.cpu, after(position, action));
        if next == Next::Move || !position.options().show_cells {
            return self.risk(&after, next);
        }
        let mut landed = after;
        inside!(self.cpu, luck.land(&mut landed));
        risk::before_landing(&after, self.risk(&landed, Next::Move))
    }

    /// The most promising `room` moves, ranked as if the balls whose cells are shown had landed.
    pub fn shortlist(&self, position: &Position, room: usize) -> Shortlist {
        let (&(mut balls), empty) = position.masks();
        for (color, cell) in position.preview().into_iter().zip(position.landing()) {
            balls[usize::from(color) - 1] |= cell.map_or(0, |cell| only(cell.into()) & empty);
        }
        let list = self.rank(&balls, empty, room);
        // That leaves out the moves to those balls' cells, which may be the only moves.
        if list.moves().len() > 0 { list } else { self.shortlist_without_landing(position, room) }
    }

    pub fn shortlist_without_landing(&self, position: &Position, room: usize) -> Shortlist {
        let (balls, empty) = position.masks();
        self.rank(balls, empty, room)
    }

    fn rank(&self, balls: &[Cells; COLORS], empty: Cells, room: usize) -> Shortlist {
        inside!(self.cpu, Ranking::new(balls, empty).shortlist(&self.model.ranking, room))
    }

    /// The least risk among the most promising `room` moves of an unfinished game, and its move.
    pub fn best_move(&mut self, position: &Position, room: usize, luck: Luck) -> (f32, Move) {
        let list = self.shortlist(position, room);
        least_risky(list.moves().map(|action| (self.risk_of(position, action, luck), action)))
    }
}

pub fn least_risky(judged: impl Iterator<Item = (f32, Move)>) -> (f32, Move) {
    judged.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an unfinished game has a move")
}
