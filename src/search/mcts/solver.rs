//! MCTS-Solver: a finished game has an exact value, and so has a node whose children decide it.

use super::Search;
use super::tree::{Node, Proof, ROOT, Tree};
use crate::game::{Chance, Color, Rules};

impl<P: Rules> Search<P> {
    /// Whether the simulation can stop here. It always leaves the root, to count a visit to a move.
    #[inline(always)]
    pub(super) fn is_proven(&self) -> bool {
        self.node() != ROOT && self.tree[self.node()].proof.is_some()
    }

    /// The utility of the present position, if it is finished or proven.
    #[inline(always)]
    pub(super) fn exact_utility(&mut self) -> Option<f64> {
        let node = &self.tree[self.node()];
        if node.proof.is_some() {
            return Some(node.value_for(Color::Black));
        }
        let utility = self.position.is_over().then(|| self.position.utility())?;
        // Samples prove nothing, and a full tree may have no node for the last outcome.
        let can_prove = match P::CHANCE {
            Chance::Never => true,
            Chance::Listed => !self.is_full(),
            Chance::Sampled => false,
        };
        if can_prove && self.settings.prove {
            prove(&mut self.tree, &self.path, utility, self.position.max_utility());
        }
        Some(utility)
    }
}

/// Marks the end of `path` as exact, and then each node above that this decides.
fn prove(tree: &mut Tree, path: &[usize], mut utility: f64, max_utility: Option<f64>) {
    let win = max_utility.unwrap_or(f64::INFINITY);
    for (depth, &node) in path.iter().enumerate().rev() {
        let value = tree[node].side.view(utility, Color::Black);
        let proof = match value {
            _ if value >= win => Proof::Best,
            _ if value <= -win => Proof::Worse,
            _ => Proof::Exact,
        };
        tree[node].set_exact(proof, value);
        let Some(&parent) = path[..depth].last() else { return };
        // One winning move decides a position. Otherwise it takes all the children.
        if proof != Proof::Best || tree[node].is_outcome {
            let Some(decided) = utility_of_all(tree.children_mut(parent)) else { return };
            utility = decided;
        }
    }
}

/// The utility of a node with these children, if all of them are proven.
fn utility_of_all(children: &mut [Node]) -> Option<f64> {
    if children.iter().any(|child| child.proof.is_none()) {
        return None;
    }
    if children[0].is_outcome {
        let share = |child: &Node| f64::from(child.prior);
        let total: f64 = children.iter().map(|c| share(c) * c.value_for(Color::Black)).sum();
        return Some(total / children.iter().map(share).sum::<f64>());
    }
    let mover = children[0].side;
    let best = children.iter().map(|child| child.value_for(mover)).fold(f64::MIN, f64::max);
    for child in children.iter_mut().filter(|child| child.value_for(mover) < best) {
        child.proof = Some(Proof::Worse);
    }
    Some(Color::Black.view(best, mover))
}
