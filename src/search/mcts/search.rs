//! One simulation: select, expand, evaluate and back up.

use std::sync::Arc;

use super::gumbel::SequentialHalving;
use super::leaves::{Leaf, Simulation};
use super::selection::Range;
use super::tree::{ROOT, Tree};
use super::unexpanded::Unexpanded;
use super::{Estimator, Settings};
use crate::game::board::Board;
use crate::game::{Move, Rules};
use crate::search::candidates::list_moves;
use crate::support::error::Result;
use crate::support::random::Rng;
use crate::support::simd::{Cpu, Scalar};

impl<P: Rules> Search<P> {
    #[inline(always)]
    pub(super) fn simulate(
        &mut self,
        cpu: impl Cpu,
        estimator: &Estimator<P>,
        rng: &mut Rng,
    ) -> Result<()> {
        self.return_to_root();
        self.select(cpu, rng)?;
        self.expand(cpu, rng)?;
        let utility = self.evaluate(cpu, estimator, rng)?;
        self.back_up(utility)
    }

    /// 1. Walks down to a leaf, balancing moves that have done well against moves tried little.
    #[inline(always)]
    pub(super) fn select(&mut self, cpu: impl Cpu, rng: &mut Rng) -> Result<()> {
        while !self.tree[self.node()].is_leaf() && !self.is_proven() {
            let child = self.select_child();
            self.descend(cpu, child, rng)?;
        }
        Ok(())
    }

    /// 2. Adds the leaf's moves and takes one. Most leaves are met only once, so this waits for
    ///    the second visit.
    #[inline(always)]
    pub(super) fn expand(&mut self, cpu: impl Cpu, rng: &mut Rng) -> Result<()> {
        let is_open = !self.position.is_over() && !self.is_proven();
        if is_open && self.tree[self.node()].visits > 0 && self.add_moves(rng)? {
            let child = self.select_child();
            self.descend(cpu, child, rng)?;
        }
        Ok(())
    }

    /// 3. Estimates how the game will end for Black.
    #[inline(always)]
    fn evaluate(&mut self, cpu: impl Cpu, estimator: &Estimator<P>, rng: &mut Rng) -> Result<f64> {
        match (self.exact_utility(), estimator) {
            (exact, Estimator::Evaluator { evaluator, scale }) => {
                self.ask(evaluator, *scale, exact)
            }
            (Some(utility), _) => Ok(utility),
            (None, Estimator::Playout) => self.position.playout(cpu, rng),
            (None, Estimator::HeavyPlayout) => self.position.heavy_playout(cpu, rng),
        }
    }

    /// 4. Adds the estimate to every node on the way.
    #[inline(always)]
    pub(super) fn back_up(&mut self, utility: f64) -> Result<()> {
        for &node in &self.path {
            self.tree[node].record(utility);
        }
        self.range.include(utility)
    }
}

/// One search in progress.
pub struct Search<P: Rules> {
    pub(super) settings: Arc<Settings>,
    pub(super) tree: Tree,
    pub(super) root: Board<P>,
    pub(super) root_move: Option<Move>,
    /// Where the present simulation stands, and the nodes and the number of moves that led there.
    pub(super) position: P,
    pub(super) path: Vec<usize>,
    pub(super) ply: usize,
    /// Room to list moves in.
    pub(super) moves: Vec<Move>,
    pub(super) chance_seed: u64,
    pub(super) range: Range,
    /// Whether moves have priors, and so are selected by PUCT rather than UCT.
    pub(super) has_priors: bool,
    /// With a network, the number of its logits, and the leaves that wait for it.
    pub(super) network_actions: Option<usize>,
    pub(super) waiting: Vec<Leaf<P>>,
    pub(super) simulation: Simulation,
    pub(super) unexpanded: Unexpanded,
    pub(super) halving: Option<SequentialHalving>,
    pub(super) is_prepared: bool,
    pub(super) simulations: u64,
    pub(super) deepest: usize,
}

impl<P: Rules> Search<P> {
    /// The node of the present position.
    #[inline(always)]
    pub(super) fn node(&self) -> usize {
        self.path[self.path.len() - 1]
    }

    #[inline(always)]
    pub(super) fn return_to_root(&mut self) {
        self.position.clone_from(self.root.position());
        self.path.truncate(1);
        self.ply = 0;
    }

    /// Plays the move of `child`, and whatever chance answers.
    #[inline(always)]
    fn descend(&mut self, cpu: impl Cpu, child: usize, rng: &mut Rng) -> Result<()> {
        self.enter(cpu, child)?;
        self.descend_through_chance(cpu, rng)?;
        self.ply += 1;
        self.deepest = self.deepest.max(self.ply);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, cpu: impl Cpu, child: usize) -> Result<()> {
        let node = &mut self.tree[child];
        self.position.play(cpu, node.action)?;
        node.turn = self.position.turn();
        self.path.push(child);
        Ok(())
    }

    pub(super) fn is_full(&self) -> bool {
        self.tree.is_full(self.unexpanded.count())
    }

    /// Gives the present node a child for each move. Says whether the tree had room.
    #[inline(always)]
    pub(super) fn add_moves(&mut self, rng: &mut Rng) -> Result<bool> {
        let has_room = self.order_moves(rng)?;
        if has_room {
            let prior = 1.0 / self.moves.len() as f32;
            let moves = self.moves.iter().map(|&action| (action, prior));
            self.tree.add_moves(self.node(), self.position.turn(), moves);
        }
        Ok(has_room)
    }

    /// Lists the moves in random order, so that ties favour none, if the tree has room for them.
    #[inline(always)]
    pub(super) fn order_moves(&mut self, rng: &mut Rng) -> Result<bool> {
        if self.is_full() && self.node() != ROOT {
            return Ok(false);
        }
        self.list_moves_to_try()?;
        match (self.settings.gumbel, self.network_actions) {
            // Gumbel search with a network has no randomness but its noise.
            (Some(_), Some(_)) => self.moves.sort_unstable(),
            _ => rng.shuffle(&mut self.moves),
        }
        Ok(true)
    }

    #[inline(always)]
    fn list_moves_to_try(&mut self) -> Result<()> {
        self.moves.clear();
        if self.node() == ROOT && self.root_move.is_some() {
            self.moves.extend(self.root_move);
        } else if self.settings.decisive_moves {
            self.position.decisive_moves(&mut self.moves);
        }
        if !self.moves.is_empty() {
            Ok(())
        } else if self.settings.candidates {
            list_moves(Scalar, &self.position, self.settings.width, &mut self.moves)
        } else {
            self.position.legal_moves(&mut self.moves)
        }
    }

    /// The positions that a finished search holds.
    pub(super) fn positions(&self) -> [&P; 2] {
        [self.root.position(), &self.position]
    }

    /// The final utility, if the mover has `value` still to come.
    pub(super) fn utility_if(&self, value: f64) -> f64 {
        self.position.utility() + value * f64::from(self.position.turn().sign())
    }
}
