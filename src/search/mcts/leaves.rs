//! A search that pauses at its leaves, until a network has judged them.
//!
//! It may gather several leaves before it pauses. Each then counts as a loss until its answer comes,
//! which steers the next simulation elsewhere: virtual loss.

use std::mem::swap;

use super::Search;
use super::selection::Range;
use super::tree::{Node, ROOT};
use crate::game::{Color, Rules};
use crate::search::Account;
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::support::simd::Cpu;

/// A leaf that was set aside to wait for its answer.
pub struct Leaf<P> {
    pub position: P,
    path: Vec<usize>,
    /// The range of values at the time, whose ends its virtual losses are.
    range: Range,
}

/// Where the present simulation stands while the search is paused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Simulation {
    Finished,
    /// At a leaf of its own.
    Asking,
    /// At a leaf that was already set aside. It goes on from there once that has its moves.
    Collided,
}

impl<P: Rules> Search<P> {
    /// Simulates until some positions need the network, or else until the budget is spent, and says
    /// which. [`Self::questions`] lists them, and [`Self::resume`] takes the answers.
    #[inline(always)]
    pub fn advance(
        &mut self,
        cpu: impl Cpu,
        account: &mut Account,
        poll: Poll,
        rng: &mut Rng,
    ) -> Result<bool> {
        if self.tree[ROOT].is_leaf() {
            self.simulation = Simulation::Asking;
            return Ok(true);
        }
        if !self.is_prepared {
            self.prepare_root(rng)?;
        }
        loop {
            if self.simulation != Simulation::Collided {
                if self.must_wait() || !self.spend(account, poll)? {
                    return Ok(!self.waiting.is_empty());
                }
                self.return_to_root();
            }
            self.select(cpu, rng)?;
            while !self.is_proven() && self.make_children() {
                self.select(cpu, rng)?;
            }
            self.simulation = Simulation::Finished;
            if let Some(utility) = self.exact_utility() {
                self.back_up(utility)?;
            } else if self.waiting.iter().any(|leaf| leaf.path.last() == self.path.last()) {
                self.simulation = Simulation::Collided;
                return Ok(true);
            } else if self.waiting.len() + 1 >= self.settings.leaves {
                self.simulation = Simulation::Asking;
                return Ok(true);
            } else {
                self.set_leaf_aside();
            }
        }
    }

    /// Sequential halving drops moves by their real values alone.
    fn must_wait(&self) -> bool {
        !self.waiting.is_empty()
            && self.halving.as_ref().is_some_and(|halving| halving.is_between_phases())
    }

    /// The positions that the paused search asks about.
    pub fn questions(&self) -> impl Iterator<Item = &P> {
        let present = (self.simulation == Simulation::Asking).then_some(&self.position);
        self.waiting.iter().map(|leaf| &leaf.position).chain(present)
    }

    /// Takes the logits and the value of each position, in the order of [`Self::questions`].
    #[inline(always)]
    pub fn resume<'a>(
        &mut self,
        mut answers: impl Iterator<Item = (&'a [f32], f32)>,
        rng: &mut Rng,
    ) -> Result<()> {
        if !self.waiting.is_empty() {
            self.resume_waiting(&mut answers, rng)?;
        }
        if let Some(answer) = answers.next() {
            self.simulation = Simulation::Finished;
            self.expand_with(answer, rng)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn resume_waiting(
        &mut self,
        answers: &mut dyn Iterator<Item = (&[f32], f32)>,
        rng: &mut Rng,
    ) -> Result<()> {
        for (mut leaf, answer) in std::mem::take(&mut self.waiting).into_iter().zip(answers) {
            self.for_virtual_losses(&leaf, Node::forget);
            self.exchange(&mut leaf);
            self.expand_with(answer, rng)?;
            self.exchange(&mut leaf);
        }
        Ok(())
    }

    /// The network expands and evaluates the present leaf in one go.
    #[inline(always)]
    fn expand_with(&mut self, (logits, value): (&[f32], f32), rng: &mut Rng) -> Result<()> {
        let (node, win) = (self.node(), self.position.max_utility().unwrap_or(f64::INFINITY));
        if self.order_moves(rng)? {
            self.promise_children(logits);
            // A tree that is kept must be whole.
            if node == ROOT || self.settings.reuse {
                self.make_children();
            }
        }
        let utility = self.utility_if(f64::from(value).clamp(-win, win));
        self.tree[node].estimate = self.position.turn().view(utility, Color::Black) as f32;
        self.back_up(utility)
    }

    #[inline(never)]
    fn set_leaf_aside(&mut self) {
        let leaf =
            Leaf { position: self.position.clone(), path: self.path.clone(), range: self.range };
        self.for_virtual_losses(&leaf, Node::record);
        self.waiting.push(leaf);
    }

    fn exchange(&mut self, leaf: &mut Leaf<P>) {
        swap(&mut self.position, &mut leaf.position);
        swap(&mut self.path, &mut leaf.path);
    }

    /// Applies `change` to each move that led to the leaf, with the worst utility for its mover.
    /// Sequential halving spreads the root's moves by itself.
    fn for_virtual_losses(&mut self, leaf: &Leaf<P>, change: fn(&mut Node, f64)) {
        for &node in leaf.path.iter().skip(1 + usize::from(self.halving.is_some())) {
            let node = &mut self.tree[node];
            if !node.is_outcome {
                change(node, leaf.range.worst_for(node.side).into());
            }
        }
    }
}
