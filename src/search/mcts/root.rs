//! Starting a search, and deciding when it ends.

use std::sync::Arc;

use super::gumbel::SequentialHalving;
use super::leaves::Simulation;
use super::selection::Range;
use super::tree::{ROOT, Tree};
use super::{Search, Settings};
use crate::game::board::Board;
use crate::game::{Chance, Rules};
use crate::search::{Account, Halt, Request};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;

/// Root noise is spread as if by this many draws over all the moves, unless told otherwise.
const NOISE_CONCENTRATION: f64 = 10.0;

impl<P: Rules> Search<P> {
    /// Starts on what is left of the `previous` search's tree, if that is allowed.
    pub(super) fn new(
        settings: &Arc<Settings>,
        network_actions: Option<usize>,
        board: &Board<P>,
        previous: Option<Self>,
        request: &mut Request,
    ) -> Self {
        let settings = match request.fast_simulations {
            None => settings.clone(),
            simulations => {
                Arc::new(Settings { simulations, noise: 0.0, ..Settings::clone(settings) })
            }
        };
        let position = board.position().clone();
        let reused = previous
            .as_ref()
            .filter(|_| settings.reuse && P::CHANCE != Chance::Sampled)
            .and_then(|old| old.subtree_at(board));
        let (old_tree, mut path, moves, mut unexpanded) =
            previous.map(|old| (old.tree, old.path, old.moves, old.unexpanded)).unwrap_or_default();
        let (mut tree, range) =
            reused.unwrap_or_else(|| (old_tree.emptied(), Range::new(position.max_utility())));
        path.clear();
        path.push(ROOT);
        unexpanded.clear();
        tree[ROOT].turn = position.turn();
        Self {
            tree,
            root: board.clone(),
            root_move: request.root_move,
            position,
            path,
            ply: 0,
            moves,
            unexpanded,
            chance_seed: request.rng.next_u64(),
            range,
            has_priors: network_actions.is_some()
                || settings.noise > 0.0
                || settings.gumbel.is_some(),
            settings,
            network_actions,
            waiting: Vec::new(),
            simulation: Simulation::Finished,
            halving: None,
            is_prepared: false,
            simulations: 0,
            deepest: 0,
        }
    }

    /// The part of the tree below `board`, if that follows from this search's root without chance.
    fn subtree_at(&self, board: &Board<P>) -> Option<(Tree, Range)> {
        let ply = self.root.ply();
        let follows = board.ply() > ply && board.rewound(ply).position() == self.root.position();
        Some((follows.then(|| self.tree.subtree(board.moves().skip(ply)))??, self.range))
    }

    /// Gives the root its moves, their Dirichlet noise, and the plan of a Gumbel search.
    pub(super) fn prepare_root(&mut self, rng: &mut Rng) -> Result<()> {
        if self.tree[ROOT].is_leaf() {
            self.add_moves(rng)?;
        }
        let Settings { noise, noise_alpha, gumbel, simulations, .. } = *self.settings;
        let children = self.tree.children_mut(ROOT);
        if noise > 0.0 {
            let alpha = noise_alpha.unwrap_or(NOISE_CONCENTRATION / children.len() as f64);
            let shares = rng.dirichlet(alpha, children.len());
            for (child, share) in children.iter_mut().zip(shares) {
                child.prior += noise * (share as f32 - child.prior);
            }
        }
        let simulations = simulations.unwrap_or(1);
        self.tree.reserve(simulations as usize);
        self.halving = gumbel.map(|gumbel| {
            SequentialHalving::new(self.tree.children(ROOT), gumbel, simulations, rng)
        });
        self.is_prepared = true;
        Ok(())
    }

    /// Accounts for another simulation, and says whether there is to be one.
    #[inline(always)]
    pub(super) fn spend(&mut self, account: &mut Account, poll: Poll) -> Result<bool> {
        // With no count to complete, there is nothing to learn about a proven root.
        if self.settings.simulations.is_none() && self.tree[ROOT].proof.is_some() {
            return Ok(false);
        }
        match account.spend(poll) {
            Ok(()) => self.simulations += 1,
            Err(Halt::Spent) => return Ok(false),
            Err(Halt::Failed(error)) => return Err(*error),
        }
        Ok(true)
    }
}
