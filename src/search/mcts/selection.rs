//! Which move a simulation tries next: UCT, or PUCT where moves have priors.

use std::sync::LazyLock;

use super::Search;
use super::tree::{Node, Proof};
use crate::game::{Color, Rules};
use crate::require;
use crate::support::error::Result;

/// The weights of exploration, for values from 0 to 1.
const UCT_EXPLORATION: f32 = 0.7;
const PUCT_EXPLORATION: f32 = 1.25;

/// Values are single precision, and a billion of them must still add up.
const MAX_VALUE: f64 = 1e28;

/// The lowest and highest values, which scale the others to between 0 and 1. Where a game states no
/// bounds, those seen so far serve, as in MuZero.
#[derive(Clone, Copy)]
pub struct Range(f32, f32);

impl Range {
    pub fn new(max_utility: Option<f64>) -> Self {
        let bounded = |win: f64| Self(-win.min(MAX_VALUE) as f32, win.min(MAX_VALUE) as f32);
        max_utility.map_or(Self(f32::INFINITY, f32::NEG_INFINITY), bounded)
    }

    #[inline(always)]
    pub fn include(&mut self, value: f64) -> Result<()> {
        require!(
            value.abs() <= MAX_VALUE,
            "MCTS takes values up to {MAX_VALUE:e} in size, not {value:e}"
        );
        *self = Self(self.0.min(value as f32), self.1.max(value as f32));
        Ok(())
    }

    /// The worst utility for one side.
    pub fn worst_for(self, side: Color) -> f32 {
        if side == Color::Black { self.0 } else { self.1 }
    }

    #[inline(always)]
    pub fn width(self) -> f32 {
        if self.1 > self.0 { self.1 - self.0 } else { 1.0 }
    }
}

impl<P: Rules> Search<P> {
    /// The child with the highest sum of its mean value and a bonus for being tried little.
    #[inline(always)]
    pub(super) fn select_child(&mut self) -> usize {
        let node = self.node();
        if self.halving.is_some() {
            return self.tree[node].children().start + self.select_by_gumbel(node);
        }
        let (parent, children) = (&self.tree[node], self.tree.children(node));
        let (visits, exploration) = (parent.visits.max(1) as f32, self.settings.exploration);
        let index = if self.has_priors {
            let bonus =
                exploration.unwrap_or(PUCT_EXPLORATION) * self.range.width() * visits.sqrt();
            // First-play urgency: an untried move is taken to be as good as its position.
            let untried = parent.value_for(parent.turn) as f32;
            best(children, |child| {
                let mean = if child.visits == 0 { untried } else { child.mean };
                mean + bonus * child.prior / (child.visits as f32 + 1.0)
            })
        } else if parent.proof.is_none() && children.last().is_some_and(|last| last.visits == 0) {
            // Every move is tried once, in order, before any is tried again.
            children.iter().take_while(|child| child.visits > 0).count()
        } else {
            let weight = exploration.unwrap_or(UCT_EXPLORATION);
            let bonus = weight * self.range.width() * root_of_log(parent.visits.max(1));
            best(children, |child| match child.visits {
                0 => f32::MAX,
                _ => child.mean + bonus * child.uncertainty,
            })
        };
        parent.children().start + index
    }
}

/// The square root of the logarithm. Most nodes have few visits, and for those it is looked up.
#[inline(always)]
fn root_of_log(visits: u32) -> f32 {
    fn computed(visits: usize) -> f32 {
        libm::logf(visits as f32).sqrt()
    }
    static KNOWN: LazyLock<[f32; 512]> = LazyLock::new(|| std::array::from_fn(computed));
    KNOWN.get(visits as usize).copied().unwrap_or_else(|| computed(visits as usize))
}

/// The index of the first child with the highest upper confidence bound. A proven win comes before
/// all else, and a proven loss after.
#[inline(always)]
pub fn best(children: &[Node], upper_bound: impl Fn(&Node) -> f32) -> usize {
    let mut best = (f32::NEG_INFINITY, 0);
    for (index, child) in children.iter().enumerate() {
        let mut bound = upper_bound(child);
        if let Some(proof) = child.proof {
            rarely();
            match proof {
                Proof::Best => return index,
                // Among proven losses, the one that was hardest to prove.
                Proof::Worse => bound = f32::MIN * child.uncertainty,
                Proof::Exact => {}
            }
        }
        if bound > best.0 {
            best = (bound, index);
        }
    }
    best.1
}

/// Tells the compiler to keep a branch out of the way of the usual case.
#[cold]
fn rarely() {}

/// Turns logits into probabilities, in place. If all are minus infinity, all become equal.
#[inline(always)]
pub fn softmax<T>(items: &mut [T], logit: impl Fn(&mut T) -> &mut f32) {
    let highest = items.iter_mut().map(|item| *logit(item)).fold(f32::NEG_INFINITY, f32::max);
    let mut total = 0.0;
    for value in items.iter_mut().map(&logit) {
        *value = if *value == highest { 1.0 } else { libm::expf(*value - highest) };
        total += *value;
    }
    items.iter_mut().for_each(|item| *logit(item) /= total);
}
