//! Monte Carlo tree search.
//!
//! Each simulation (1) walks down the tree, balancing moves that have done well against moves that
//! have been tried little, (2) estimates the new position that it reaches, and (3) adds that
//! estimate to every node on its way. The estimate is a random playout, an evaluator or a network.
//!
//! A search can pause at step 2, so that many games can share one call of a network.

mod choice;
mod gumbel;
mod network;
mod selection;
mod tree;

use std::sync::Arc;

pub use network::{Batch, Network};

use self::gumbel::Halving;
use self::selection::Range;
use self::tree::{ROOT, Tree};
use super::{Agent, Budget, Evaluator, Halt, Limits, Report, Request};
use crate::game::board::Board;
use crate::game::{Move, Position};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;
use crate::with_cpu;

/// A chance node has at most this many sampled outcomes, and about the root of its visits.
const MOST_OUTCOMES: usize = 16;
const SIMULATIONS_BETWEEN_CHECKS: u64 = 32;
/// Root noise is spread as if by this many draws over all the moves, unless told otherwise.
const NOISE_CONCENTRATION: f64 = 10.0;

/// Where the estimate of a new position comes from.
pub enum Estimator<P: Position> {
    Playout,
    /// In a duel, a score of `scale` counts as a value of about 0.76.
    Evaluator {
        evaluator: Evaluator<P>,
        scale: f64,
    },
    Network(Box<dyn Network>),
}

pub struct Settings<P: Position> {
    pub simulations: Option<u32>,
    pub seconds: Option<f64>,
    pub estimator: Estimator<P>,
    pub exploration: Option<f32>,
    /// Tries only the position's candidates, rather than every legal move.
    pub candidates: bool,
    /// The share of each prior at the root that is replaced by Dirichlet noise.
    pub noise: f32,
    pub noise_alpha: Option<f64>,
    /// For each ply; the last holds from then on.
    pub temperatures: Vec<f64>,
    pub reuse: bool,
    /// Backs up certain wins, draws and losses.
    pub prove: bool,
    /// Chooses at the root by sequential halving among this many moves, drawn by Gumbel noise.
    pub gumbel: Option<usize>,
}

impl<P: Position> Settings<P> {
    /// Whether moves have priors, and so are selected by PUCT rather than UCT.
    fn has_priors(&self) -> bool {
        matches!(self.estimator, Estimator::Network(_)) || self.noise > 0.0 || self.gumbel.is_some()
    }
}

pub struct Mcts<P: Position> {
    settings: Arc<Settings<P>>,
    /// The last search, if its tree is to be used again.
    previous: Option<Search<P>>,
}

impl<P: Position> Mcts<P> {
    pub fn new(settings: Settings<P>) -> Self {
        Self { settings: Arc::new(settings), previous: None }
    }

    pub fn network(&self) -> Option<&dyn Network> {
        match &self.settings.estimator {
            Estimator::Network(network) => Some(network.as_ref()),
            _ => None,
        }
    }

    /// Starts a search, on what is left of the `previous` one's tree if that is allowed.
    pub fn start(&self, board: &Board<P>, previous: Option<Search<P>>, rng: &mut Rng) -> Search<P> {
        let reusable = previous.filter(|_| self.settings.reuse && !P::SOLITAIRE);
        let mut search = Search {
            settings: self.settings.clone(),
            tree: reusable.and_then(|search| search.subtree_at(board)).unwrap_or_default(),
            root: board.clone(),
            position: board.position().clone(),
            path: vec![ROOT],
            moves: Vec::new(),
            chance_seed: rng.next_u64(),
            range: Range::new(P::SOLITAIRE),
            halving: None,
            prepared: false,
            simulations: 0,
            deepest: 0,
        };
        if search.tree[ROOT].is_leaf() && self.network().is_none() {
            search.expand(ROOT, None, rng);
        }
        search
    }

    /// The account of a search's simulations and time.
    pub fn budget<'a>(&self, poll: Poll<'a>) -> Budget<'a> {
        let Settings { simulations, seconds, ref estimator, .. } = *self.settings;
        let limits =
            Limits { depth: None, seconds, nodes: Some(simulations.unwrap_or(1 << 31).into()) };
        let between_checks = match estimator {
            Estimator::Evaluator { evaluator: Evaluator::Callback(_), .. } => 1,
            Estimator::Network(_) if seconds.is_some() => 1,
            _ => SIMULATIONS_BETWEEN_CHECKS,
        };
        Budget::new(limits, poll, between_checks)
    }
}

/// One search in progress. Values are kept from Black's side, as final payoffs.
pub struct Search<P: Position> {
    settings: Arc<Settings<P>>,
    tree: Tree,
    root: Board<P>,
    /// Where the present simulation stands, and the nodes that led there.
    position: P,
    path: Vec<usize>,
    moves: Vec<Move>,
    chance_seed: u64,
    range: Range,
    halving: Option<Halving>,
    prepared: bool,
    simulations: u64,
    deepest: usize,
}

impl<P: Position> Search<P> {
    /// Simulates until the budget is spent, or until a position needs the network. That position is
    /// returned, and [`Self::resume`] takes the network's answer.
    pub fn advance(&mut self, budget: &mut Budget, rng: &mut Rng) -> Result<Option<&P>> {
        if self.tree[ROOT].is_leaf() {
            return Ok(Some(&self.position));
        }
        if !self.prepared {
            self.prepare_root(rng);
        }
        loop {
            // With no count to complete, there is nothing to learn about a proven root.
            if self.settings.simulations.is_none() && self.tree[ROOT].proof.is_some() {
                return Ok(None);
            }
            match budget.spend() {
                Ok(()) => self.simulations += 1,
                Err(Halt::Spent) => return Ok(None),
                Err(Halt::Failed(error)) => return Err(*error),
            }
            let estimate = with_cpu!(|cpu| {
                self.descend(cpu, rng);
                self.estimate(cpu, rng)
            });
            match estimate? {
                Some(payoff) => self.back_up(payoff),
                None => return Ok(Some(&self.position)),
            }
        }
    }

    /// Takes the network's logits and value for the position that [`Self::advance`] returned.
    pub fn resume(&mut self, logits: &[f32], value: f32, rng: &mut Rng) {
        self.expand(self.leaf(), Some(logits), rng);
        let value = if P::SOLITAIRE { value } else { value.clamp(-1.0, 1.0) };
        self.back_up(self.payoff_if(value.into()));
    }

    fn leaf(&self) -> usize {
        self.path[self.path.len() - 1]
    }

    /// Step 1: follows the most urgent moves to a position that is new, finished or proven.
    #[inline(always)]
    fn descend(&mut self, cpu: impl Cpu, rng: &mut Rng) {
        self.position.clone_from(self.root.position());
        self.path.truncate(1);
        let (mut node, mut ply) = (ROOT, 0);
        while !self.tree[node].is_leaf() {
            node = match &mut self.halving {
                Some(halving) if ply == 0 => halving.next(&self.tree, self.range),
                _ => selection::most_urgent(&self.tree, node, &self.settings, self.range),
            };
            self.path.push(node);
            let action = self.tree[node].action;
            let mut outcome = 0;
            if P::SOLITAIRE {
                (node, outcome) = self.sample_outcome(node);
                self.path.push(node);
            }
            self.position.step(cpu, action, &mut self.chance(ply, outcome));
            ply += 1;
            if self.position.is_over() || self.tree[node].proof.is_some() {
                break;
            }
            // Most positions are met only once, so moves are listed on the second visit.
            if self.tree[node].is_leaf() && self.tree[node].visits > 0 && !self.asks_network() {
                self.expand(node, None, rng);
            }
        }
        self.deepest = self.deepest.max(ply);
    }

    /// Chance's turn below a move: its outcomes are taken in rotation, and grow in number slowly.
    fn sample_outcome(&mut self, node: usize) -> (usize, usize) {
        let visits = self.tree[node].visits as usize;
        if self.tree[node].is_leaf() {
            self.tree.add_children(node, [0; MOST_OUTCOMES].into_iter());
        }
        let outcome = visits % (visits + 1).isqrt().min(MOST_OUTCOMES);
        (self.tree[node].children().start + outcome, outcome)
    }

    /// An outcome is known by its draws. Sibling moves meet the same ones, so luck favours none.
    #[inline(always)]
    fn chance(&self, ply: usize, outcome: usize) -> Rng {
        Rng::new(&[self.chance_seed, ply as u64, outcome as u64])
    }

    fn asks_network(&self) -> bool {
        matches!(self.settings.estimator, Estimator::Network(_))
    }

    /// Step 2: the expected final payoff of the position reached, unless the network must say.
    #[inline(always)]
    fn estimate(&mut self, cpu: impl Cpu, rng: &mut Rng) -> Result<Option<f64>> {
        let (leaf, mover) = (self.leaf(), f64::from(self.position.turn().sign()));
        if let Some(proof) = self.tree[leaf].proof {
            return Ok(Some(-mover * f64::from(proof)));
        }
        let payoff = self.position.payoff();
        if self.position.is_over() && self.settings.prove && !P::SOLITAIRE {
            self.tree.prove(&self.path, (-mover * payoff) as i8);
        }
        Ok(match &self.settings.estimator {
            // An evaluator's zero is arbitrary, so the end must rank below all that it has said.
            Estimator::Evaluator { .. } if self.position.is_over() && P::SOLITAIRE => {
                Some(payoff.min(self.range.lowest().into()))
            }
            _ if self.position.is_over() => Some(payoff),
            Estimator::Playout => Some(self.position.playout(cpu, rng)),
            Estimator::Evaluator { evaluator, scale } => {
                let score = evaluator.score(&self.position, || self.board_at_leaf())?;
                Some(self.payoff_if(if P::SOLITAIRE { score } else { libm::tanh(score / scale) }))
            }
            Estimator::Network(_) => None,
        })
    }

    /// The final payoff, if the mover has `value` still to come.
    fn payoff_if(&self, value: f64) -> f64 {
        self.position.payoff() + value * f64::from(self.position.turn().sign())
    }

    /// Step 3: each node learns the payoff from the side of the player who moved into it.
    fn back_up(&mut self, payoff: f64) {
        let turn = if P::SOLITAIRE { 1.0 } else { -1.0 };
        let mut value = payoff * f64::from(self.root.position().turn().sign()) * turn;
        self.range.include(payoff as f32);
        for &node in &self.path {
            self.tree[node].record(value);
            value *= turn;
        }
    }

    /// Lists the moves of the present position, in random order so that ties favour none.
    fn expand(&mut self, node: usize, logits: Option<&[f32]>, rng: &mut Rng) {
        if self.tree.is_full() && node != ROOT {
            return;
        }
        self.moves.clear();
        if self.settings.candidates {
            self.position.candidates(&mut self.moves);
        } else {
            self.position.legal_moves(&mut self.moves);
        }
        rng.shuffle(&mut self.moves);
        let children = self.tree.add_children(node, self.moves.iter().copied());
        if let Some(logits) = logits {
            children.iter_mut().for_each(|child| child.prior = logits[usize::from(child.action)]);
            selection::softmax(children, |child| &mut child.prior);
        }
    }

    fn prepare_root(&mut self, rng: &mut Rng) {
        let Settings { noise, noise_alpha, gumbel, simulations, .. } = *self.settings;
        let children = self.tree.children_mut(ROOT);
        if noise > 0.0 {
            let alpha = noise_alpha.unwrap_or(NOISE_CONCENTRATION / children.len() as f64);
            let shares = rng.dirichlet(alpha, children.len());
            for (child, share) in children.iter_mut().zip(shares) {
                child.prior += noise * (share as f32 - child.prior);
            }
        }
        self.halving =
            gumbel.map(|width| Halving::new(&self.tree, width, simulations.unwrap_or(1), rng));
        self.prepared = true;
    }

    fn board_at_leaf(&self) -> Board<P> {
        if P::SOLITAIRE {
            return Board::seeded(self.position.clone(), self.chance_seed);
        }
        let line: Vec<_> = self.path[1..].iter().map(|&node| self.tree[node].action).collect();
        self.root.after(&line)
    }

    /// The part of the tree below `board`, if that follows from this search's root.
    fn subtree_at(self, board: &Board<P>) -> Option<Tree> {
        let ply = self.root.ply();
        let follows = board.ply() > ply && board.rewound(ply).position() == self.root.position();
        follows.then(|| self.tree.subtree(board.moves().skip(ply)))?
    }
}

impl<P: Position> Agent<P> for Mcts<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let (previous, mut budget) = (self.previous.take(), self.budget(request.poll));
        let mut search = self.start(board, previous, request.rng);
        let mut batch = Batch::new(board.position(), 1);
        while let (Some(position), Some(network)) =
            (search.advance(&mut budget, request.rng)?, self.network())
        {
            (request.poll)()?;
            batch.push(position);
            batch.evaluate(network)?;
            let (logits, value) = batch.answer(0);
            search.resume(logits, value, request.rng);
        }
        let report = search.report(request.rng, request.trace)?;
        self.previous = self.settings.reuse.then_some(search);
        Ok(report)
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(Self { settings: self.settings.clone(), previous: None })
    }
}
