//! Reading a finished search: the move, the policy, the expected line and the trace.

use super::Search;
use super::tree::{Node, ROOT};
use crate::game::{Chance, Color, Move, Rules};
use crate::search::{Report, Trace, TraceNode};
use crate::support::error::Result;
use crate::support::random::Rng;

/// Smaller probabilities are dropped, so that policies can be stored sparsely.
const MIN_PROBABILITY: f32 = 1e-6;

/// Proven wins rank first and proven losses last; then more visits, then a higher mean.
fn rank(node: &Node) -> impl PartialOrd + use<> {
    (node.certainty(), node.visits, node.mean, node.prior)
}

fn normalise(weights: &mut [f32]) {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / total) as f32);
}

impl<P: Rules> Search<P> {
    pub fn report(&self, rng: &mut Rng, traced: bool) -> Result<Report> {
        let (children, policy) = (self.tree.children(ROOT), self.policy());
        let chosen = self.choose(&policy, rng);
        let node = &self.tree[chosen];
        let judged = if node.visits > 0 { node } else { &self.tree[ROOT] };
        let actions = || children.iter().map(|child| child.action);
        let mut policy: Vec<_> = actions().zip(policy).filter(|&(_, share)| share > 0.0).collect();
        policy.sort_unstable_by_key(|&(action, _)| action);
        Ok(Report {
            action: node.action,
            score: Some(self.score(judged, self.root.position().turn()) + 0.0),
            pv: self.line_from(chosen),
            depth: self.deepest as u32,
            nodes: self.simulations,
            visits: actions().zip(children.iter().map(|child| child.visits)).collect(),
            policy,
            trace: if traced { self.trace()? } else { Vec::new() },
        })
    }

    /// What `side` has still to come from the root, by way of this node.
    fn score(&self, node: &Node, side: Color) -> f64 {
        node.value_for(side) - self.root.position().utility()
    }

    /// A probability for each move of the root. What is proven overrules what is estimated.
    fn policy(&self) -> Vec<f32> {
        let children = self.tree.children(ROOT);
        let mut policy = match self.halving {
            Some(_) => self.improved_policy(),
            None => children.iter().map(|child| child.visits as f32).collect(),
        };
        let best = children.iter().map(Node::certainty).max();
        let eligible = || children.iter().map(|child| Some(child.certainty()) == best);
        let unsearched =
            policy.iter().zip(eligible()).all(|(&share, counts)| !counts || share == 0.0);
        for (share, counts) in policy.iter_mut().zip(eligible()) {
            *share = if unsearched { 1.0 } else { *share } * f32::from(counts);
        }
        normalise(&mut policy);
        if policy.iter().any(|&share| 0.0 < share && share < MIN_PROBABILITY) {
            policy
                .iter_mut()
                .filter(|share| **share < MIN_PROBABILITY)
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
        let winner = self.halving.as_ref().map(|halving| {
            first + halving.winner(self.tree.children(ROOT), &self.completed_values(ROOT))
        });
        let certainty = |node: usize| self.tree[node].certainty();
        winner.filter(|&winner| certainty(winner) == certainty(best)).unwrap_or(best)
    }

    fn best_child(&self, node: usize) -> usize {
        let better = |a, b| if rank(&self.tree[b]) > rank(&self.tree[a]) { b } else { a };
        self.tree[node].children().reduce(better).unwrap_or(node)
    }

    /// The best moves from `node` on, as far as they have been tried and chance has no say.
    fn line_from(&self, mut node: usize) -> Vec<Move> {
        let mut line = vec![self.tree[node].action];
        while self.tree.children(node).iter().any(|child| child.visits > 0 && !child.is_outcome) {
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

    /// Every node that was visited, depth first.
    fn trace(&self) -> Result<Vec<TraceNode>> {
        let mut trace = Trace::new(true);
        trace.enter(self.trace_node(ROOT, 0))?;
        // Each node under way, the moves that led to it, and its children still to come.
        let mut stack = vec![(ROOT, 0, self.visited(ROOT).into_iter())];
        while let Some((node, ply, children)) = stack.last_mut() {
            if let Some(child) = children.next() {
                let ply = *ply + usize::from(!self.tree[child].is_outcome);
                trace.enter(self.trace_node(child, ply))?;
                stack.push((child, ply, self.visited(child).into_iter()));
            } else {
                trace.leave(self.score(&self.tree[*node], self.tree[*node].turn));
                stack.pop();
            }
        }
        Ok(trace.into_nodes())
    }

    fn trace_node(&self, node: usize, ply: usize) -> TraceNode {
        let Node { action, visits, prior, is_outcome, .. } = self.tree[node];
        let visited = TraceNode { visits: Some(visits), ..TraceNode::default() };
        if node == ROOT {
            visited
        } else if !is_outcome {
            TraceNode { action: Some(action), prior: self.has_priors.then_some(prior), ..visited }
        } else if P::CHANCE == Chance::Sampled {
            TraceNode { sample: Some(self.sample_seed(ply - 1, action.into())), ..visited }
        } else {
            TraceNode { action: Some(action), probability: Some(prior.into()), ..visited }
        }
    }
}
