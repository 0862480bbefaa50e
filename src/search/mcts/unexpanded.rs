//! A fast path: lazy expansion. Most leaves that a network judges are never met again, so their moves
//! and logits wait in a list a fifth the size of the nodes, and become children only when needed.

use super::Search;
use super::selection::softmax;
use crate::game::{Move, Rules};
use crate::support::memory::{prefetch, prefetch_all};

const PREFETCHED_NODES: usize = 16;

#[derive(Default)]
pub struct Unexpanded {
    /// For each leaf, its number of moves, and then each move with its logit.
    entries: Vec<(Move, f32)>,
    count: usize,
}

impl Unexpanded {
    /// How many children are still to be made.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.count = 0;
    }
}

impl<P: Rules> Search<P> {
    /// Starts to load the lists that a simulation uses, and the top of the tree.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch_all(&self.path[..1]);
        prefetch_all(self.moves.get(..1).unwrap_or_default());
        prefetch_all(self.tree.top(PREFETCHED_NODES));
        self.unexpanded.entries.last().map(prefetch);
    }

    /// Keeps the listed moves of the present leaf.
    #[inline(always)]
    pub(super) fn promise_children(&mut self, logits: &[f32]) {
        let (node, Unexpanded { entries, count }) = (self.node(), &mut self.unexpanded);
        self.tree[node].set_unexpanded(entries.len());
        *count += self.moves.len();
        entries.push((self.moves.len() as Move, 0.0));
        entries.extend(self.moves.iter().map(|&action| (action, logits[usize::from(action)])));
    }

    /// Makes the children that the present node was promised, and says whether there were any.
    #[inline(always)]
    pub(super) fn make_children(&mut self) -> bool {
        let node = self.node();
        let Some(place) = self.tree[node].unexpanded().filter(|_| self.tree[node].is_leaf()) else {
            return false;
        };
        let Unexpanded { entries, count } = &mut self.unexpanded;
        let entries = &entries[place + 1..][..entries[place].0.into()];
        *count -= entries.len();
        let children = self.tree.add_moves(node, self.position.turn(), entries.iter().copied());
        softmax(children, |child| &mut child.prior);
        true
    }
}
