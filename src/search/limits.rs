//! When a search has to stop.

use std::time::{Duration, Instant};

use crate::support::error::{Error, Result};
use crate::support::poll::Poll;

pub const MAX_DEPTH: u32 = 255;

/// The first limit to be reached stops the search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub depth: Option<u32>,
    pub seconds: Option<f64>,
    pub nodes: Option<u64>,
}

impl Limits {
    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    /// Whether the search may be stopped before it reaches its depth.
    pub fn may_run_out(&self) -> bool {
        self.seconds.is_some() || self.nodes.is_some()
    }
}

/// Why a search is unwinding.
#[derive(Debug)]
pub enum Halt {
    /// Time or nodes ran out, and the last finished result stands.
    Spent,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    #[cold]
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// Counts nodes against the limits.
pub struct Budget<'a> {
    limits: Limits,
    poll: Poll<'a>,
    started: Instant,
    nodes: u64,
    next_check: u64,
    nodes_between_checks: u64,
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits, poll: Poll<'a>, nodes_between_checks: u64) -> Self {
        let started = Instant::now();
        Self { limits, poll, started, nodes: 0, next_check: 0, nodes_between_checks }
    }

    /// Accounts for a node that is about to be visited.
    #[inline(always)]
    pub fn spend(&mut self) -> Result<(), Halt> {
        if self.nodes >= self.next_check {
            self.check()?;
        }
        self.nodes += 1;
        Ok(())
    }

    #[cold]
    fn check(&mut self) -> Result<(), Halt> {
        (self.poll)()?;
        let max_nodes = self.limits.nodes.unwrap_or(u64::MAX);
        if self.nodes >= max_nodes || self.limits.seconds.is_some_and(|s| self.seconds() >= s) {
            return Err(Halt::Spent);
        }
        self.next_check = max_nodes.min(self.nodes + self.nodes_between_checks);
        Ok(())
    }

    /// Gives back time that went to other work.
    pub fn extend(&mut self, by: Duration) {
        self.started += by;
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }
}
