//! The search tree, in one vector. A node's children lie side by side.

use std::ops::{Index, IndexMut, Range};

use crate::game::Move;

pub const ROOT: usize = 0;
/// About 270 MB. A full tree stops growing, and the search goes on refining what it has.
const MOST_NODES: usize = 1 << 23;

/// Values are from the side of the player whose move led to the node.
#[derive(Clone, Copy, Default)]
pub struct Node {
    total: f64,
    pub mean: f32,
    /// One over the root of the visits, kept because selection reads it far more often.
    pub uncertainty: f32,
    pub prior: f32,
    pub visits: u32,
    first_child: u32,
    child_count: u16,
    pub action: Move,
    /// The exact value, once it is certain.
    pub proof: Option<i8>,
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

    #[inline(always)]
    pub fn record(&mut self, value: f64) {
        self.total += value;
        self.visits = self.visits.saturating_add(1);
        self.mean = self.proof.map_or(self.total as f32 / self.visits as f32, f32::from);
        self.uncertainty = 1.0 / (self.visits as f32).sqrt();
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
    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_NODES
    }

    #[inline(always)]
    pub fn children(&self, node: usize) -> &[Node] {
        &self.0[self[node].children()]
    }

    pub fn children_mut(&mut self, node: usize) -> &mut [Node] {
        let children = self[node].children();
        &mut self.0[children]
    }

    /// Gives a leaf a child for each action, all equally likely.
    pub fn add_children(
        &mut self,
        node: usize,
        actions: impl ExactSizeIterator<Item = Move>,
    ) -> &mut [Node] {
        let prior = 1.0 / actions.len() as f32;
        (self[node].first_child, self[node].child_count) =
            (self.0.len() as u32, actions.len() as u16);
        self.0.extend(actions.map(|action| Node { action, prior, ..Node::default() }));
        self.children_mut(node)
    }

    /// Marks the end of `path` as certain, and then each node above that this settles: one with a
    /// winning move, or with nothing but certain moves.
    pub fn prove(&mut self, path: &[usize], mut proof: i8) {
        for (depth, &node) in path.iter().enumerate().rev() {
            self[node].proof = Some(proof);
            let Some(&parent) = path[..depth].last() else { return };
            let mut proofs = self.children(parent).iter().map(|child| child.proof);
            let best =
                if proof == 1 { Some(1) } else { proofs.try_fold(-1, |a, b| Some(b?.max(a))) };
            let Some(best) = best else { return };
            proof = -best;
        }
    }

    /// A copy of the part that `line` leads to, if the tree reaches that far.
    pub fn subtree(&self, mut line: impl Iterator<Item = Move>) -> Option<Self> {
        let top = line.try_fold(ROOT, |node, action| {
            self[node].children().find(|&child| self[child].action == action)
        })?;
        let mut nodes = vec![self[top]];
        let mut copied = 0;
        while let Some(&node) = nodes.get(copied) {
            nodes[copied].first_child = nodes.len() as u32;
            nodes.extend_from_slice(&self.0[node.children()]);
            copied += 1;
        }
        Some(Self(nodes))
    }
}
