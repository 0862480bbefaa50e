//! Gumbel root selection, after Danihelka and others, "Policy improvement by planning with Gumbel".
//!
//! A few moves are drawn from the prior without replacement. They share the simulations in rounds,
//! and after each round the worse half is dropped. This improves on the prior even with very few
//! simulations, where visit counts would say nothing.

use super::selection::{Range, softmax};
use super::tree::{Node, Proof, ROOT, Tree};
use crate::support::random::Rng;

/// A value from 0 to 1 weighs as much as this many logits, plus one for each visit of the leader.
const VALUE_LOGITS: f32 = 50.0;

pub struct SequentialHalving {
    /// The moves still in the running, each with its logit plus its Gumbel noise.
    contenders: Vec<(usize, f32)>,
    simulations_a_round: usize,
    /// How many simulations this round has had.
    spent: usize,
}

fn logit(child: &Node) -> f32 {
    libm::logf(child.prior.max(f32::MIN_POSITIVE))
}

/// How many logits a unit of value is worth: more as the search grows sure of its values.
fn value_weight(tree: &Tree, range: Range) -> f32 {
    let max_visits = tree.children(ROOT).iter().map(|child| child.visits).max().unwrap_or(0);
    (VALUE_LOGITS + max_visits as f32) / range.width()
}

impl SequentialHalving {
    pub fn new(tree: &Tree, width: usize, simulations: u32, rng: &mut Rng) -> Self {
        let mut noisy = |child| (child, logit(&tree[child]) + rng.gumbel() as f32);
        let mut contenders: Vec<_> = tree[ROOT].children().map(&mut noisy).collect();
        contenders.sort_by(|a, b| b.1.total_cmp(&a.1));
        contenders.truncate(width.min(simulations as usize).max(1));
        let rounds = contenders.len().next_power_of_two().ilog2().max(1);
        Self { contenders, simulations_a_round: (simulations / rounds) as usize, spent: 0 }
    }

    /// The move for the next simulation.
    pub fn next(&mut self, tree: &Tree, range: Range) -> usize {
        let count = self.contenders.len();
        if count > 2 && self.spent == count * (self.simulations_a_round / count).max(1) {
            self.contenders = self.ranking(tree, range);
            self.contenders.truncate(count.div_ceil(2));
            self.spent = 0;
        }
        self.spent += 1;
        self.contenders[(self.spent - 1) % self.contenders.len()].0
    }

    /// The contenders, best first: by what is proven, then by noisy logit and value together.
    pub fn ranking(&self, tree: &Tree, range: Range) -> Vec<(usize, f32)> {
        let weight = value_weight(tree, range);
        let merit = |&(child, noisy): &(usize, f32)| match &tree[child] {
            Node { proof: Some(Proof::Best), .. } => f32::INFINITY,
            Node { proof: Some(Proof::Worse), .. } | Node { visits: 0, .. } => f32::NEG_INFINITY,
            child => noisy + weight * child.mean,
        };
        let mut ranking = self.contenders.clone();
        ranking.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        ranking
    }
}

/// The prior, shifted towards the moves that did well. An untried move counts as the prior's
/// average of the tried ones.
pub fn improved_policy(tree: &Tree, range: Range) -> Vec<f32> {
    let (children, weight) = (tree.children(ROOT), value_weight(tree, range));
    let tried = || children.iter().filter(|child| child.visits > 0);
    let mass: f32 = tried().map(|child| child.prior).sum();
    let average =
        tried().map(|child| child.prior * child.mean).sum::<f32>() / mass.max(f32::MIN_POSITIVE);
    let advantage = |child: &Node| if child.visits > 0 { child.mean - average } else { 0.0 };
    let mut policy: Vec<_> =
        children.iter().map(|child| logit(child) + weight * advantage(child)).collect();
    softmax(&mut policy, |logit| logit);
    policy
}
