//! Which move a simulation tries next: UCT, or PUCT where moves have priors.

use super::Settings;
use super::tree::{Node, Tree};
use crate::game::Position;

/// The weights of exploration, for values from 0 to 1.
const UCT_EXPLORATION: f32 = 0.7;
const PUCT_EXPLORATION: f32 = 1.25;

/// The lowest and highest values, which scale the others to between 0 and 1. A duel's are a loss
/// and a win. A solitaire's scores have no bounds, so those seen so far serve.
#[derive(Clone, Copy)]
pub struct Range(f32, f32);

impl Range {
    pub fn new(solitaire: bool) -> Self {
        if solitaire { Self(f32::INFINITY, f32::NEG_INFINITY) } else { Self(-1.0, 1.0) }
    }

    pub fn include(&mut self, value: f32) {
        *self = Self(self.0.min(value), self.1.max(value));
    }

    pub fn lowest(self) -> f32 {
        self.0
    }

    #[inline(always)]
    pub fn width(self) -> f32 {
        if self.1 > self.0 { self.1 - self.0 } else { 1.0 }
    }
}

/// What a node is worth to the player who moves from it.
#[inline(always)]
pub fn worth_to_mover<P: Position>(node: &Node) -> f32 {
    if P::SOLITAIRE { node.mean } else { -node.mean }
}

/// The child with the highest sum of its mean value and a bonus for being tried little.
#[inline(always)]
pub fn most_urgent<P: Position>(
    tree: &Tree,
    node: usize,
    settings: &Settings<P>,
    range: Range,
) -> usize {
    let (parent, children) = (&tree[node], tree.children(node));
    let visits = parent.visits.max(1) as f32;
    let index = if settings.has_priors() {
        let weight = settings.exploration.unwrap_or(PUCT_EXPLORATION);
        let bonus = weight * range.width() * visits.sqrt();
        // An untried move is taken to be as good as its position.
        let untried = worth_to_mover::<P>(parent);
        best(children, |child| {
            let mean = if child.visits == 0 { untried } else { child.mean };
            mean + bonus * child.prior / (child.visits as f32 + 1.0)
        })
    } else {
        let weight = settings.exploration.unwrap_or(UCT_EXPLORATION);
        let bonus = weight * range.width() * libm::logf(visits).sqrt();
        // Every move is tried once before any is tried again.
        best(children, |child| match child.visits {
            0 => f32::MAX,
            _ => child.mean + bonus * child.uncertainty,
        })
    };
    parent.children().start + index
}

/// The index of the first child with the highest urgency. A certain win comes before all else, and
/// a certain loss after.
#[inline(always)]
fn best(children: &[Node], urgency: impl Fn(&Node) -> f32) -> usize {
    let mut best = (f32::NEG_INFINITY, 0);
    for (index, child) in children.iter().enumerate() {
        let urgency = match child.proof {
            Some(1) => return index,
            // Among certain losses, the one that was hardest to prove.
            Some(-1) => f32::MIN * child.uncertainty,
            _ => urgency(child),
        };
        if urgency > best.0 {
            best = (urgency, index);
        }
    }
    best.1
}

/// Turns logits into probabilities, in place. If all are minus infinity, all become equal.
pub fn softmax<T>(items: &mut [T], logit: impl Fn(&mut T) -> &mut f32) {
    let highest = items.iter_mut().map(|item| *logit(item)).fold(f32::NEG_INFINITY, f32::max);
    let mut total = 0.0;
    for value in items.iter_mut().map(&logit) {
        *value = if *value == highest { 1.0 } else { libm::expf(*value - highest) };
        total += *value;
    }
    items.iter_mut().for_each(|item| *logit(item) /= total);
}
