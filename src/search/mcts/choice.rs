//! Reading a finished search: the move, the policy, the expected line and the trace.

use super::selection::worth_to_mover;
use super::tree::{Node, ROOT};
use super::{Search, gumbel};
use crate::game::{Move, Position};
use crate::search::{Report, Trace, TraceNode};
use crate::support::error::Result;
use crate::support::random::Rng;
use crate::support::simd::Scalar;

/// Smaller probabilities are dropped, so that policies can be stored sparsely.
const LEAST_PROBABILITY: f32 = 1e-6;

/// Certain wins rank first and certain losses last; then more visits, then a higher mean.
fn standing(node: &Node) -> impl PartialOrd + use<> {
    (node.proof.unwrap_or(0), node.visits, node.mean, node.prior)
}

fn normalise(weights: &mut [f32]) {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / total) as f32);
}

impl<P: Position> Search<P> {
    pub fn report(&self, rng: &mut Rng, traced: bool) -> Result<Report> {
        let (children, policy) = (self.tree.children(ROOT), self.policy());
        let chosen = self.choose(&policy, rng);
        let node = &self.tree[chosen];
        let value = if node.visits > 0 { node.mean } else { worth_to_mover::<P>(&self.tree[ROOT]) };
        let actions = || children.iter().map(|child| child.action);
        let mut policy: Vec<_> = actions().zip(policy).filter(|&(_, share)| share > 0.0).collect();
        policy.sort_unstable_by_key(|&(action, _)| action);
        let mut trace = Trace::new(traced);
        if traced {
            self.record(&mut trace, ROOT, self.root.position(), 0)?;
        }
        Ok(Report {
            action: node.action,
            score: Some(f64::from(value) - self.root.position().payoff() + 0.0),
            pv: self.line_from(chosen),
            depth: self.deepest as u32,
            nodes: self.simulations,
            visits: actions().zip(children.iter().map(|child| child.visits)).collect(),
            policy,
            trace: trace.into_nodes(),
        })
    }

    /// A probability for each move of the root. What is proven overrules what is estimated.
    fn policy(&self) -> Vec<f32> {
        let children = self.tree.children(ROOT);
        let mut policy = match self.halving {
            Some(_) => gumbel::improved_policy(&self.tree, self.range),
            None => children.iter().map(|child| child.visits as f32).collect(),
        };
        let certainty = |child: &Node| child.proof.unwrap_or(0);
        let best = children.iter().map(certainty).max();
        let eligible = || children.iter().map(|child| Some(certainty(child)) == best);
        let unsearched =
            policy.iter().zip(eligible()).all(|(&share, counts)| !counts || share == 0.0);
        for (share, counts) in policy.iter_mut().zip(eligible()) {
            *share = if unsearched { 1.0 } else { *share } * f32::from(counts);
        }
        normalise(&mut policy);
        if policy.iter().any(|&share| 0.0 < share && share < LEAST_PROBABILITY) {
            policy
                .iter_mut()
                .filter(|share| **share < LEAST_PROBABILITY)
                .for_each(|share| *share = 0.0);
            normalise(&mut policy);
        }
        policy
    }

    fn choose(&self, policy: &[f32], rng: &mut Rng) -> usize {
        let (first, best) = (self.tree[ROOT].children().start, self.best_child(ROOT));
        let temperatures = &self.settings.temperatures;
        let temperature = temperatures.get(self.root.ply()).or(temperatures.last());
        if let Some(&temperature) = temperature.filter(|&&temperature| temperature > 0.0) {
            let highest = policy.iter().copied().fold(0.0, f32::max);
            let sharpened = |&share: &f32| libm::pow((share / highest).into(), 1.0 / temperature);
            return first + rng.weighted(&policy.iter().map(sharpened).collect::<Vec<_>>());
        }
        let winner =
            self.halving.as_ref().map(|halving| halving.ranking(&self.tree, self.range)[0].0);
        let certainty = |node: usize| self.tree[node].proof.unwrap_or(0);
        winner.filter(|&winner| certainty(winner) == certainty(best)).unwrap_or(best)
    }

    fn best_child(&self, node: usize) -> usize {
        let better = |a, b| if standing(&self.tree[b]) > standing(&self.tree[a]) { b } else { a };
        self.tree[node].children().reduce(better).unwrap_or(node)
    }

    /// The best moves from `node` on, as far as they have been tried and chance has no say.
    fn line_from(&self, mut node: usize) -> Vec<Move> {
        let mut line = vec![self.tree[node].action];
        while !P::SOLITAIRE && self.tree.children(node).iter().any(|child| child.visits > 0) {
            node = self.best_child(node);
            line.push(self.tree[node].action);
        }
        line
    }

    /// The visited children of `node`, most visited first.
    fn visited(&self, node: usize) -> Vec<usize> {
        let mut visited: Vec<_> =
            self.tree[node].children().filter(|&child| self.tree[child].visits > 0).collect();
        visited.sort_by_key(|&child| (!self.tree[child].visits, self.tree[child].action));
        visited
    }

    fn enter(&self, trace: &mut Trace, node: usize, is_move: bool, packed: Vec<u8>) -> Result<()> {
        let Node { action, visits, prior, .. } = self.tree[node];
        let prior = (is_move && self.settings.has_priors()).then_some(prior);
        let action = is_move.then_some(action);
        trace.enter(|| TraceNode {
            action,
            visits: Some(visits),
            prior,
            packed,
            ..Default::default()
        })
    }

    fn leave(&self, trace: &mut Trace, node: usize) {
        trace.leave(
            f64::from(worth_to_mover::<P>(&self.tree[node])) - self.root.position().payoff(),
        );
    }

    /// Traces `node`, where a player moves from `position`, and all that was visited below it.
    fn record(&self, trace: &mut Trace, node: usize, position: &P, ply: usize) -> Result<()> {
        let packed = || if P::SOLITAIRE { position.packed() } else { Vec::new() };
        self.enter(trace, node, node != ROOT && !P::SOLITAIRE, packed())?;
        for child in self.visited(node) {
            if !P::SOLITAIRE {
                self.record(trace, child, position, ply + 1)?;
                continue;
            }
            let action = self.tree[child].action;
            self.enter(trace, child, true, position.before_chance(action).packed())?;
            for outcome in self.visited(child) {
                let mut chance = self.chance(ply, outcome - self.tree[child].children().start);
                let mut next = position.clone();
                next.step(Scalar, action, &mut chance);
                self.record(trace, outcome, &next, ply + 1)?;
            }
            self.leave(trace, child);
        }
        self.leave(trace, node);
        Ok(())
    }
}
