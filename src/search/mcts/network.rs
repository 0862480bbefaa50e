//! MCTS guided by a policy-value network, as in AlphaZero.
//!
//! A search is taken in steps, so that many games can share one call of the network: `begin`, then
//! `gather` before each call, and `finish`.

use std::sync::Arc;

use super::batch::Answer;
use super::{Batch, CachedNetwork, Search, Settings};
use crate::game::board::Board;
use crate::game::{Encoding, Rules};
use crate::search::{Account, Agent, Report, Request};
use crate::support::error::Result;
use crate::support::memory::prefetch;
use crate::with_cpu;

pub struct NetworkMcts<P: Rules> {
    settings: Arc<Settings>,
    network: Arc<CachedNetwork>,
    /// The search under way, or else the last one.
    search: Option<(Search<P>, Account)>,
    answers: Vec<Answer>,
}

impl<P: Rules + Encoding> NetworkMcts<P> {
    pub fn new(settings: Arc<Settings>, network: Arc<CachedNetwork>) -> Self {
        Self { settings, network, search: None, answers: Vec::new() }
    }

    pub fn network(&self) -> &Arc<CachedNetwork> {
        &self.network
    }

    /// A batch with room for the leaves of this many searches.
    pub fn new_batch(&self, like: &P, searches: usize) -> Batch {
        Batch::new(self.network.clone(), like, searches * self.settings.leaves)
    }

    pub fn begin(&mut self, board: &Board<P>, request: &mut Request) -> Result<()> {
        board.position().require_encoding()?;
        self.answers.clear();
        let previous = self.search.take().map(|(search, _)| search);
        let actions = Some(board.position().num_actions());
        let search = Search::new(&self.settings, actions, board, previous, request);
        let account = search.settings.account(self.settings.seconds.is_some());
        self.search = Some((search, account));
        Ok(())
    }

    /// Sets the clock of a search that shares its thread with others to the time that was its own.
    pub fn charge(&mut self, seconds: f64) {
        if let (Some(_), Some((_, account))) = (self.settings.seconds, &mut self.search) {
            account.set_seconds(seconds);
        }
    }

    /// Takes any answers that it is owed from the batch, and searches on until it has put another
    /// position there, or else to its end, and says which.
    pub fn gather(&mut self, batch: &mut Batch, request: &mut Request) -> Result<bool> {
        let (Some((search, account)), answers) = (&mut self.search, &mut self.answers) else {
            return Ok(false);
        };
        with_cpu!(|cpu| loop {
            search.resume(answers.iter().map(|answer| batch.read(answer)), request.rng)?;
            answers.clear();
            if !search.advance(cpu, account, request.poll, request.rng)? {
                return Ok(false);
            }
            for position in search.questions() {
                answers.push(batch.push(cpu, position)?);
            }
            if answers.iter().any(|answer| matches!(answer, Answer::Row(_))) {
                return Ok(true);
            }
        })
    }

    /// Starts to load what `gather` will read first.
    #[inline(always)]
    pub fn prefetch(&self) {
        if let Some((search, _)) = &self.search {
            self.answers.first().map(prefetch);
            search.prefetch();
        }
    }

    pub fn finish(&mut self, request: &mut Request) -> Result<Report> {
        let (search, _) = self.search.as_ref().expect("a search was begun");
        search.report(request.rng, request.trace)
    }

    fn search_alone(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        self.begin(board, request)?;
        let mut batch = self.new_batch(board.position(), 1);
        while self.gather(&mut batch, request)? {
            (request.poll)()?;
            batch.evaluate()?;
        }
        self.finish(request)
    }
}

impl<P: Rules + Encoding> Agent<P> for NetworkMcts<P> {
    fn search(&mut self, board: &Board<P>, request: &mut Request) -> Result<Report> {
        let report = self.search_alone(board, request);
        // A search that failed may have left virtual losses in its tree.
        if report.is_err() || !self.settings.reuse {
            self.search = None;
        }
        report
    }

    fn fresh(&self) -> Box<dyn Agent<P>> {
        Box::new(Self::new(self.settings.clone(), self.network.clone()))
    }

    fn kept_positions(&self) -> Vec<&P> {
        self.search.iter().flat_map(|(search, _)| search.positions()).collect()
    }
}
