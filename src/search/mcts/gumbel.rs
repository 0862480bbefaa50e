//! Gumbel search, after Danihelka and others, "Policy improvement by planning with Gumbel".
//!
//! A few moves are drawn from the prior without replacement. They share the simulations in phases,
//! and after each phase the worse half is dropped. This improves on the prior even with very few
//! simulations, where visit counts would say nothing. The constants are the defaults of the
//! authors' library, mctx, and the tests hold the results to it.

use super::Search;
use super::selection::best;
use super::tree::{Node, ROOT};
use crate::game::Rules;
use crate::support::random::Rng;

/// The best value leads the worst by `VALUE_SCALE` logits for each visit of the most visited move,
/// and for `VISIT_OFFSET` more.
const VALUE_SCALE: f64 = 0.1;
const VISIT_OFFSET: f64 = 50.0;
/// Values that differ by less than this are not stretched to the full range.
const MIN_SPREAD: f64 = 1e-8;

#[derive(Clone, Copy)]
pub struct Gumbel {
    /// How many moves the halving starts with.
    pub moves: usize,
    /// The weight of the noise. At 0 the moves with the highest priors are taken.
    pub scale: f64,
}

/// The completed Q-values of a node's moves, as shifts of their logits.
pub struct CompletedValues {
    /// What an untried move is taken to be worth.
    mixed: f64,
    highest: f64,
    weight: f64,
    visits: f64,
    /// The factor for the prior of an untried move, which most moves share.
    untried_factor: f64,
}

impl CompletedValues {
    /// The best value shifts by 0, so that no exponential overflows.
    fn shift(&self, child: &Node) -> f64 {
        let value = if child.visits > 0 { child.precise_mean() } else { self.mixed };
        self.weight * (value - self.highest)
    }

    /// A move's share of the improved policy, before the shares are made to add up to 1.
    fn share(&self, child: &Node) -> f64 {
        let factor =
            if child.visits > 0 { libm::exp(self.shift(child)) } else { self.untried_factor };
        f64::from(child.prior) * factor
    }

    fn total_share(&self, children: &[Node]) -> f64 {
        children.iter().map(|child| self.share(child)).sum::<f64>().max(f64::MIN_POSITIVE)
    }
}

impl<P: Rules> Search<P> {
    /// An untried move gets a mix of the node's own estimate and the prior's average of the tried.
    pub(super) fn completed_values(&self, node: usize) -> CompletedValues {
        let (parent, children) = (&self.tree[node], self.tree.children(node));
        let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
        let (mut tried, mut visits, mut max_visits, mut mass, mut sum) = (0, 0.0, 0, 0.0, 0.0);
        for child in children.iter().filter(|child| child.visits > 0) {
            let (prior, value) =
                (f64::from(child.prior.max(f32::MIN_POSITIVE)), child.precise_mean());
            (lowest, highest) = (lowest.min(value), highest.max(value));
            (tried, visits) = (tried + 1, visits + f64::from(child.visits));
            (max_visits, mass, sum) =
                (child.visits.max(max_visits), mass + prior, sum + prior * value);
        }
        let estimate = match self.network_actions {
            Some(_) => parent.estimate.into(),
            None => parent.value_for(parent.turn),
        };
        let mixed = (estimate + visits * sum / f64::max(mass, f64::MIN_POSITIVE)) / (visits + 1.0);
        // As in mctx, a network's illegal actions count as untried.
        if tried < self.network_actions.unwrap_or(children.len()) {
            (lowest, highest) = (lowest.min(mixed), highest.max(mixed));
        }
        let logits = VALUE_SCALE * (VISIT_OFFSET + f64::from(max_visits));
        let weight = logits / (highest - lowest).max(MIN_SPREAD);
        let untried_factor = libm::exp(weight * (mixed - highest));
        CompletedValues { mixed, highest, weight, visits, untried_factor }
    }

    /// Sequential halving at the root. Below it, the move whose share of the visits lags furthest
    /// behind the improved policy.
    #[inline(never)]
    pub(super) fn select_by_gumbel(&mut self, node: usize) -> usize {
        let (values, children) = (self.completed_values(node), self.tree.children(node));
        if let (ROOT, Some(halving)) = (node, &mut self.halving) {
            return halving.next(children, &values);
        }
        let total = values.total_share(children);
        best(children, |child| {
            (values.share(child) / total - f64::from(child.visits) / (1.0 + values.visits)) as f32
        })
    }

    /// The root's prior, shifted towards the moves that did well.
    pub(super) fn improved_policy(&self) -> Vec<f32> {
        let (values, children) = (self.completed_values(ROOT), self.tree.children(ROOT));
        let total = values.total_share(children);
        children.iter().map(|child| (values.share(child) / total) as f32).collect()
    }
}

/// Shares the simulations among the root's moves. A sweep gives one to each move still considered.
pub struct SequentialHalving {
    /// For each move, its logit plus its Gumbel noise, and the simulations that it was given.
    moves: Vec<(f64, u32)>,
    simulations_a_phase: usize,
    considered: usize,
    /// The sweeps so far, and the simulations of this phase.
    sweeps: u32,
    spent: usize,
}

impl SequentialHalving {
    pub fn new(children: &[Node], gumbel: Gumbel, simulations: u32, rng: &mut Rng) -> Self {
        let noisy = |child: &Node| (libm::log(child.prior.into()) + gumbel.scale * rng.gumbel(), 0);
        let considered = gumbel.moves.clamp(1, children.len());
        let phases = considered.next_power_of_two().ilog2().max(1);
        Self {
            moves: children.iter().map(noisy).collect(),
            simulations_a_phase: (simulations / phases) as usize,
            considered,
            sweeps: 0,
            spent: 0,
        }
    }

    /// The move for the next simulation.
    fn next(&mut self, children: &[Node], values: &CompletedValues) -> usize {
        let chosen = self.best_given(self.sweeps, children, values);
        self.moves[chosen].1 += 1;
        self.spent += 1;
        if self.spent.is_multiple_of(self.considered) {
            self.sweeps += 1;
            if self.spent + self.considered > self.simulations_a_phase {
                (self.considered, self.spent) =
                    ((self.considered / 2).max(2).min(self.considered), 0);
            }
        }
        chosen
    }

    /// Whether the next simulation depends on the results of all that came before.
    pub fn is_between_phases(&self) -> bool {
        self.spent == 0
    }

    /// The best of the moves that stayed to the end.
    pub fn winner(&self, children: &[Node], values: &CompletedValues) -> usize {
        let most = self.moves.iter().map(|&(_, given)| given).max().unwrap_or(0);
        self.best_given(most, children, values)
    }

    /// The first best among the moves with this many simulations: by what is proven, then by noisy
    /// logit and value together.
    fn best_given(&self, simulations: u32, children: &[Node], values: &CompletedValues) -> usize {
        let moves = self.moves.iter().zip(children).enumerate();
        let merits = moves.filter(|(_, ((_, given), _))| *given == simulations).map(
            |(index, ((noisy, _), child))| {
                (index, (child.certainty(), noisy + values.shift(child)))
            },
        );
        merits.reduce(|a, b| if b.1 > a.1 { b } else { a }).map_or(0, |(index, _)| index)
    }
}
