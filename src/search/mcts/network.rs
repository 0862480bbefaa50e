//! MCTS guided by a policy-value network, as in AlphaZero.
//!
//! The network expands and evaluates a leaf in one go. A search pauses there, so that many games
//! can share one call of the network.

use std::sync::Arc;

use super::selection::softmax;
use super::tree::ROOT;
use super::{Batch, Network, Search, Settings};
use crate::game::board::Board;
use crate::game::{Encoding, Rules};
use crate::search::{Agent, Budget, Report, Request};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::with_cpu;

pub struct NetworkMcts<P: Rules> {
    settings: Arc<Settings>,
    network: Arc<dyn Network>,
    /// The last search, if its tree is to be used again.
    previous: Option<Search<P>>,
}

impl<P: Rules> NetworkMcts<P> {
    pub fn new(settings: Settings, network: impl Network + 'static) -> Self {
        Self { settings: Arc::new(settings), network: Arc::new(network), previous: None }
    }

    pub fn network(&self) -> &dyn Network {
        self.network.as_ref()
    }

    /// A search for [`Search::advance`] to run, with its budget.
    pub fn start<'a>(
        &self,
        board: &Board<P>,
        previous: Option<Search<P>>,
        rng: &mut Rng,
        poll: Poll<'a>,
    ) -> (Search<P>, Budget<'a>) {
        let budget = self.settings.budget(poll, self.settings.seconds.is_some());
        (Search::new(&self.settings, true, board, previous, rng), budget)
    }
}

impl<P: Rules> Search<P> {
    /// Simulates until the budget is spent, or until a position needs the network. That position is
    /// returned, and [`Self::resume`] takes the network's answer.
    pub fn advance(&mut self, budget: &mut Budget, rng: &mut Rng) -> Result<Option<&P>> {
        if self.tree[ROOT].is_leaf() {
            return Ok(Some(&self.position));
        }
        if !self.is_prepared {
            self.prepare_root(rng)?;
        }
        while self.spend(budget)? {
            with_cpu!(|cpu| self.select(cpu, rng))?;
            match self.exact_utility() {
                Some(utility) => self.back_up(utility)?,
                None => return Ok(Some(&self.position)),
            }
        }
        Ok(None)
    }

    /// Takes the network's logits and value for the position that [`Self::advance`] returned.
    pub fn resume(&mut self, logits: &[f32], value: f32, rng: &mut Rng) -> Result<()> {
        if self.add_moves(rng)? {
            let children = self.tree.children_mut(self.node());
            children.iter_mut().for_each(|child| child.prior = logits[usize::from(child.action)]);
            softmax(children, |child| &mut child.prior);
        }
        let win = self.position.max_utility().unwrap_or(f64::INFINITY);
        self.back_up(self.utility_if(f64::from(value).clamp(-win, win)))
    }
}

impl<P: Rules + Encoding> Agent<P> for NetworkMcts<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        board.position().require_encoding()?;
        let previous = self.previous.take();
        let (mut search, mut budget) = self.start(board, previous, request.rng, request.poll);
        let mut batch = Batch::new(board.position(), 1);
        while let Some(position) = search.advance(&mut budget, request.rng)? {
            (request.poll)()?;
            batch.push(position)?;
            batch.evaluate(self.network())?;
            let (logits, value) = batch.answer(0);
            search.resume(logits, value, request.rng)?;
        }
        let report = search.report(request.rng, request.trace)?;
        self.previous = self.settings.reuse.then_some(search);
        Ok(report)
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        let (settings, network) = (self.settings.clone(), self.network.clone());
        Box::new(Self { settings, network, previous: None })
    }

    fn kept_positions(&self) -> Vec<&P> {
        self.previous.iter().flat_map(|search| [search.root.position(), &search.position]).collect()
    }
}
