//! When a search has to stop.

use std::ops::Deref;
use std::time::{Duration, Instant};

use crate::support::error::{Error, Result};
use crate::support::poll::Poll;

pub const MAX_DEPTH: u32 = 255;

/// Where nodes may be slow, the clock is read after each. It is read half as often for every so
/// many readings in a row that find them quick, up to a limit.
const QUICK_CHECKS_PER_DOUBLING: u32 = 64;
const MAX_DOUBLINGS: u32 = 4;
const QUICK_CHECK_SECONDS: f64 = 0.001;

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

/// An [`Account`] with the poll of the thread that searches.
pub struct Budget<'a> {
    account: Account,
    poll: Poll<'a>,
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits, poll: Poll<'a>, nodes_between_checks: u64) -> Self {
        Self { account: Account::new(limits, nodes_between_checks), poll }
    }

    #[inline(always)]
    pub fn spend(&mut self) -> Result<(), Halt> {
        self.account.spend(self.poll)
    }
}

impl Deref for Budget<'_> {
    type Target = Account;

    fn deref(&self) -> &Account {
        &self.account
    }
}

/// Counts nodes against the limits.
pub struct Account {
    limits: Limits,
    started: Instant,
    nodes: u64,
    next_check: u64,
    nodes_between_checks: u64,
    last_check: f64,
    quick_checks: u32,
}

impl Account {
    pub fn new(limits: Limits, nodes_between_checks: u64) -> Self {
        Self {
            limits,
            started: Instant::now(),
            nodes: 0,
            next_check: 0,
            nodes_between_checks,
            last_check: 0.0,
            quick_checks: 0,
        }
    }

    /// Accounts for a node that is about to be visited.
    #[inline(always)]
    pub fn spend(&mut self, poll: Poll) -> Result<(), Halt> {
        if self.nodes >= self.next_check {
            self.check(poll)?;
        }
        self.nodes += 1;
        Ok(())
    }

    #[cold]
    fn check(&mut self, poll: Poll) -> Result<(), Halt> {
        poll()?;
        let max_nodes = self.limits.nodes.unwrap_or(u64::MAX);
        if self.nodes >= max_nodes || self.limits.seconds.is_some_and(|s| self.seconds() >= s) {
            return Err(Halt::Spent);
        }
        self.next_check = max_nodes.min(self.nodes + self.interval());
        Ok(())
    }

    /// Puts the clock at this many seconds, as the rest of the time went to other work.
    pub fn set_seconds(&mut self, seconds: f64) {
        let now = Instant::now();
        self.started = now.checked_sub(Duration::from_secs_f64(seconds)).unwrap_or(now);
    }

    /// How many nodes may pass before the next check.
    fn interval(&mut self) -> u64 {
        if self.nodes_between_checks > 1 {
            return self.nodes_between_checks;
        }
        let now = self.seconds();
        let is_quick = now - std::mem::replace(&mut self.last_check, now) < QUICK_CHECK_SECONDS;
        self.quick_checks = if is_quick { self.quick_checks.saturating_add(1) } else { 0 };
        1 << MAX_DOUBLINGS.min(self.quick_checks / QUICK_CHECKS_PER_DOUBLING)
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
