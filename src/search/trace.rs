//! A record of the nodes that a search visits, in order.

use crate::game::Move;
use crate::require;
use crate::support::error::Result;

pub const MAX_TRACE_NODES: usize = 1_000_000;

/// Why a node stopped before trying all its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutoff {
    /// A move scored beta or more.
    Beta,
    /// The transposition table knew the answer.
    Table,
    /// The other moves looked worse at one ply.
    Width,
}

#[derive(Clone, Debug, Default)]
pub struct TraceNode {
    /// The parent's index. Each iteration of iterative deepening has a root of its own.
    pub parent: Option<usize>,
    /// The move or the listed outcome that led here; `None` at a root and after a sample.
    pub action: Option<Move>,
    /// The plies left to search.
    pub depth: u32,
    /// Alpha and beta on entry, for the side to move here.
    pub window: Option<(f64, f64)>,
    /// For the side to move here; `None` if a limit stopped the search inside this node.
    pub score: Option<f64>,
    pub cutoff: Option<Cutoff>,
    /// The moves that a cutoff left untried.
    pub pruned: Vec<Move>,
    pub visits: Option<u32>,
    pub prior: Option<f32>,
    /// The probability of the listed outcome, or of the random move, that led here.
    pub probability: Option<f64>,
    /// The seed of the sample of chance that led here.
    pub sample: Option<u64>,
}

/// Does nothing unless it is switched on.
pub struct Trace {
    enabled: bool,
    nodes: Vec<TraceNode>,
    current: Option<usize>,
}

impl Trace {
    pub fn new(enabled: bool) -> Self {
        Self { enabled, nodes: Vec::new(), current: None }
    }

    #[inline(always)]
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Starts a child of the current node, in a trace that is switched on.
    #[cold]
    pub fn enter(&mut self, node: TraceNode) -> Result<()> {
        require!(
            self.nodes.len() < MAX_TRACE_NODES,
            "a trace holds at most {MAX_TRACE_NODES} nodes: trace a smaller search"
        );
        self.nodes.push(TraceNode { parent: self.current, ..node });
        self.current = Some(self.nodes.len() - 1);
        Ok(())
    }

    #[inline(always)]
    pub fn cut(&mut self, cutoff: Cutoff, pruned: impl Iterator<Item = Move>) {
        if let Some(current) = self.current {
            self.nodes[current].cutoff = Some(cutoff);
            self.nodes[current].pruned = pruned.collect();
        }
    }

    /// Notes that the moves tried from the current node each had this probability.
    pub fn set_probabilities(&mut self, probability: f64) {
        if let Some(current) = self.current {
            let children = self.nodes[current..].iter_mut().filter(|n| n.parent == Some(current));
            children.for_each(|child| child.probability = Some(probability));
        }
    }

    /// Finishes the current node and returns to its parent.
    #[inline(always)]
    pub fn leave(&mut self, score: f64) {
        if let Some(current) = self.current {
            self.nodes[current].score = Some(score);
            self.current = self.nodes[current].parent;
        }
    }

    pub fn into_nodes(self) -> Vec<TraceNode> {
        self.nodes
    }
}
