//! Static evaluation of positions and moves with the model.

use super::chance::ChanceSample;
use super::features::{Features, NodeKind};
use super::model::Model;
use super::ranking::{Ranking, TopMoves};
use super::risk::{self, LOST};
use crate::game::{Move, Rules};
use crate::games::lines::Position;
use crate::games::lines::cells::{Cells, only};
use crate::games::lines::position::COLORS;
use crate::inside;
use crate::support::simd::Cpu;

pub struct Evaluator<'a, C> {
    cpu: C,
    model: &'a Model,
    features: Features,
    /// How many moves it has evaluated.
    pub nodes: u64,
}

/// The position after a move, before any chance.
#[inline(always)]
pub fn afterstate(position: &Position, action: Move) -> (Position, NodeKind) {
    let mut after = *position;
    let node_kind = if after.move_ball(action) { NodeKind::Chance } else { NodeKind::Decision };
    (after, node_kind)
}

impl<'a, C: Cpu> Evaluator<'a, C> {
    pub fn new(cpu: C, model: &'a Model) -> Self {
        Self { cpu, model, features: Features::new(), nodes: 0 }
    }

    pub fn risk(&mut self, position: &Position, node_kind: NodeKind) -> f32 {
        if position.is_over() {
            return LOST;
        }
        inside!(self.cpu, {
            self.features.extract(position, node_kind);
            risk::sigmoid(self.model.network.forward(&self.features).output)
        })
    }

    /// The risk after a move. Where the landing cells are shown, the balls land first, and `sample`
    /// settles what is left to chance.
    pub fn risk_of(&mut self, position: &Position, action: Move, sample: ChanceSample) -> f32 {
        self.nodes += 1;
        let (after, node_kind) = inside!(self.cpu, afterstate(position, action));
        if node_kind == NodeKind::Decision || !position.options().show_cells {
            return self.risk(&after, node_kind);
        }
        let mut landed = after;
        inside!(self.cpu, sample.land(&mut landed));
        risk::before_landing(&after, self.risk(&landed, NodeKind::Decision))
    }

    /// The most promising `capacity` moves, ranked as if the balls whose cells are shown
    /// had landed.
    pub fn top_moves(&self, position: &Position, capacity: usize) -> TopMoves {
        let (&(mut balls), empty) = position.masks();
        for (color, cell) in position.preview().into_iter().zip(position.landing()) {
            balls[usize::from(color) - 1] |= cell.map_or(0, |cell| only(cell.into()) & empty);
        }
        let list = self.rank(&balls, empty, capacity);
        // That leaves out the moves to those balls' cells, which may be the only moves.
        if list.moves().len() > 0 {
            list
        } else {
            self.top_moves_without_landing(position, capacity)
        }
    }

    pub fn top_moves_without_landing(&self, position: &Position, capacity: usize) -> TopMoves {
        let (balls, empty) = position.masks();
        self.rank(balls, empty, capacity)
    }

    fn rank(&self, balls: &[Cells; COLORS], empty: Cells, capacity: usize) -> TopMoves {
        inside!(self.cpu, Ranking::new(balls, empty).top_moves(&self.model.ranking, capacity))
    }

    /// The least risk among the most promising `capacity` moves of an unfinished game, and
    /// its move.
    pub fn best_move(
        &mut self,
        position: &Position,
        capacity: usize,
        sample: ChanceSample,
    ) -> (f32, Move) {
        let list = self.top_moves(position, capacity);
        least_risky(list.moves().map(|action| (self.risk_of(position, action, sample), action)))
    }
}

pub fn least_risky(evaluated: impl Iterator<Item = (f32, Move)>) -> (f32, Move) {
    evaluated.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an unfinished game has a move")
}
