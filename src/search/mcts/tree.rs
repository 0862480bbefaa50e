//! The search tree, in one vector. A node's children lie side by side.

use std::ops::{Index, IndexMut, Range};

use crate::game::{Color, Move};

pub const ROOT: usize = 0;
/// About 335 MB. A full tree stops growing, and the search goes on refining what it has.
const MAX_NODES: usize = 1 << 23;
const MAX_RESERVED_NODES: usize = 1 << 11;

/// What an exact value means to the player who chooses the node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    /// A loss, or less than another move that is proven.
    Worse,
    Exact,
    /// A win: nothing can be better.
    Best,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The sum of the values backed up, or the exact value once there is a proof.
    total: f64,
    pub mean: f32,
    /// One over the root of the visits, kept because selection reads it far more often.
    pub uncertainty: f32,
    pub prior: f32,
    /// What a network said of the position, for its mover.
    pub estimate: f32,
    pub visits: u32,
    first_child: u32,
    child_count: u16,
    pub action: Move,
    pub proof: Option<Proof>,
    /// Whose values the node holds: the player who chooses it, or Black if nobody does.
    pub side: Color,
    /// Who moves from it, once it has been visited.
    pub turn: Color,
    /// Whether chance chooses it. Its `prior` is then its probability.
    pub is_outcome: bool,
}

impl Node {
    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.child_count == 0
    }

    #[inline(always)]
    pub fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }

    /// For a leaf, the place where its search keeps the moves that it has yet to be given.
    #[inline(always)]
    pub fn unexpanded(&self) -> Option<usize> {
        (self.first_child as usize).checked_sub(1)
    }

    #[inline(always)]
    pub fn set_unexpanded(&mut self, place: usize) {
        self.first_child = place as u32 + 1;
    }

    /// Counts a simulation that ended with this utility for Black.
    #[inline(always)]
    pub fn record(&mut self, utility: f64) {
        self.visits = self.visits.saturating_add(1);
        self.uncertainty = 1.0 / (self.visits as f32).sqrt();
        if self.proof.is_none() {
            self.total += utility * f64::from(self.side.sign());
            self.mean = self.total as f32 / self.visits as f32;
        }
    }

    /// Takes back what `record` counted. The next `record` brings the mean up to date.
    pub fn forget(&mut self, utility: f64) {
        self.visits -= 1;
        if self.proof.is_none() {
            let rest = self.total - utility * f64::from(self.side.sign());
            self.total = if self.visits == 0 { 0.0 } else { rest };
        }
    }

    /// `mean` in double precision, for a visited node.
    pub fn precise_mean(&self) -> f64 {
        if self.proof.is_some() { self.total } else { self.total / f64::from(self.visits) }
    }

    pub fn set_exact(&mut self, proof: Proof, value: f64) {
        (self.proof, self.total, self.mean) = (Some(proof), value, value as f32);
    }

    /// The exact or the mean value, for either side.
    #[inline(always)]
    pub fn value_for(&self, side: Color) -> f64 {
        side.view(if self.proof.is_some() { self.total } else { self.mean.into() }, self.side)
    }

    /// Ranks what is proven above or below all that is not.
    pub fn certainty(&self) -> Proof {
        self.proof.unwrap_or(Proof::Exact)
    }
}

pub struct Tree(Vec<Node>);

impl Default for Tree {
    fn default() -> Self {
        Self(vec![Node::default()])
    }
}

impl Index<usize> for Tree {
    type Output = Node;

    #[inline(always)]
    fn index(&self, node: usize) -> &Node {
        &self.0[node]
    }
}

impl IndexMut<usize> for Tree {
    #[inline(always)]
    fn index_mut(&mut self, node: usize) -> &mut Node {
        &mut self.0[node]
    }
}

impl Tree {
    /// A new tree, in this one's memory if that is small.
    pub fn emptied(mut self) -> Self {
        self.0.clear();
        self.0.shrink_to(2 * MAX_RESERVED_NODES);
        self.0.push(Node::default());
        self
    }

    /// Whether it may not grow, with this many more nodes promised.
    pub fn is_full(&self, promised: usize) -> bool {
        self.0.len() + promised >= MAX_NODES
    }

    #[inline(always)]
    pub fn children(&self, node: usize) -> &[Node] {
        self.0.get(self[node].children()).unwrap_or_default()
    }

    /// The nodes that were made first.
    #[inline(always)]
    pub fn top(&self, count: usize) -> &[Node] {
        &self.0[..count.min(self.0.len())]
    }

    pub fn children_mut(&mut self, node: usize) -> &mut [Node] {
        let children = self[node].children();
        &mut self.0[children]
    }

    /// Gives a leaf a child for each of `side`'s moves, which come with their priors.
    #[inline(always)]
    pub fn add_moves(
        &mut self,
        node: usize,
        side: Color,
        moves: impl Iterator<Item = (Move, f32)>,
    ) -> &mut [Node] {
        self.add_children(
            node,
            moves.map(|(action, prior)| Node { action, prior, side, ..Node::default() }),
        )
    }

    /// Gives a leaf a child for each outcome of chance.
    pub fn add_outcomes(&mut self, node: usize, probabilities: &[f64]) {
        let outcome = |(action, &probability): (Move, &f64)| Node {
            action,
            prior: probability as f32,
            is_outcome: true,
            ..Node::default()
        };
        self.add_children(node, (0..=Move::MAX).zip(probabilities).map(outcome));
    }

    #[inline(always)]
    fn add_children(&mut self, node: usize, children: impl Iterator<Item = Node>) -> &mut [Node] {
        let first = self.0.len();
        // `extend` would not be inlined, and so would lose the vector instructions.
        for child in children {
            self.0.push(child);
        }
        let count = self.0.len() - first;
        (self[node].first_child, self[node].child_count) = (first as u32, count as u16);
        &mut self.0[first..]
    }

    /// Makes room for this many more nodes as wide as the root, so that growing copies none.
    pub fn reserve(&mut self, expansions: usize) {
        self.0.reserve((expansions * self[ROOT].children().len()).min(MAX_RESERVED_NODES));
    }

    /// Whether chance moves from the node.
    pub fn is_chance(&self, node: usize) -> bool {
        self.children(node).first().is_some_and(|child| child.is_outcome)
    }

    /// A copy of the part that `line` leads to, if the tree reaches that far without chance.
    pub fn subtree(&self, mut line: impl Iterator<Item = Move>) -> Option<Self> {
        let top = line.try_fold(ROOT, |node, action| {
            let child = self[node].children().find(|&child| self[child].action == action)?;
            (!self.is_chance(child)).then_some(child)
        })?;
        let mut nodes = vec![self[top]];
        let mut copied = 0;
        while let Some(&node) = nodes.get(copied) {
            nodes[copied].first_child = if node.is_leaf() { 0 } else { nodes.len() as u32 };
            nodes.extend_from_slice(&self.0[node.children()]);
            copied += 1;
        }
        Some(Self(nodes))
    }
}
