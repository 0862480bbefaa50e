//! Running the searches of many games or positions: each job alone, or together so that they share
//! the calls of a network. A job's result is the same either way.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::game::board::Board;
use crate::game::{Game, Rules};
use crate::search::mcts::{Batch, NetworkMcts};
use crate::search::{Agent, Report, Request};
use crate::support::error::Result;
use crate::support::parallel::Workers;
use crate::support::poll::Poll;

/// A thread has a group to advance while another of its groups waits for the network.
pub const GROUPS_PER_THREAD: usize = 2;

/// A game, or other work that needs one search after another.
pub trait Job<P: Rules>: Send {
    type Output: Send;

    /// Goes on until a search is due, or else to the end, and says which.
    fn needs_search(&mut self) -> Result<bool>;

    /// The search that is due.
    fn turn<'a>(&'a mut self, poll: Poll<'a>) -> Turn<'a, P>;

    /// Takes that search's result, and the time that it was charged.
    fn record(&mut self, report: Result<Report>, seconds: f64) -> Result<()>;

    fn finish(self) -> Self::Output;
}

pub struct Turn<'a, P: Rules> {
    pub agent: &'a mut dyn Agent<P>,
    pub board: &'a Board<P>,
    pub request: Request<'a>,
}

/// How jobs share the calls of networks.
#[derive(Clone, Copy)]
pub struct Batching {
    /// The most jobs in one call.
    pub jobs: usize,
    /// How many of the agents have a network. With none, each job runs alone.
    pub networks: usize,
}

impl Batching {
    pub const NONE: Self = Self { jobs: 1, networks: 0 };

    pub fn new<'a, P: Game>(
        jobs: usize,
        agents: impl IntoIterator<Item = &'a dyn Agent<P>>,
    ) -> Self {
        let has_network = |&agent: &&dyn Agent<P>| (agent as &dyn Any).is::<NetworkMcts<P>>();
        Self { jobs: jobs.max(1), networks: agents.into_iter().filter(has_network).count() }
    }
}

/// Runs the jobs `begin(0)` to `begin(count - 1)`, and hands their results to `sink` in that order.
/// In batches, every network is called on the calling thread.
pub fn run<P: Game, J: Job<P>>(
    count: usize,
    begin: &(dyn Fn(usize) -> Result<J> + Sync),
    batching: Batching,
    workers: Workers,
    sink: &mut dyn FnMut(J::Output) -> Result<()>,
) -> Result<()> {
    if batching.networks == 0 || count == 0 {
        return workers.stream(count, |index, poll| run_alone(begin(index)?, poll), sink);
    }
    let full = batching.jobs * batching.networks;
    let groups = match workers.threads {
        ..=1 => 1,
        threads => (count / full).clamp(2, GROUPS_PER_THREAD * threads).min(count),
    };
    let size = full.min(count.div_ceil(groups));
    let jobs = Jobs { count, begin, started: AtomicUsize::new(0), ended: AtomicUsize::new(0) };
    let (mut undelivered, mut delivered) = (BTreeMap::new(), 0);
    let watch = |_| (workers.watch)(jobs.ended.load(Relaxed));
    Workers { watch: &watch, ..workers }.alternate(
        (0..groups).map(|_| Group::new(size, size.div_ceil(batching.networks))).collect(),
        |group: &mut Group<P, J>, poll| group.advance(&jobs, poll),
        |group| {
            undelivered.extend(group.finished.drain(..));
            while let Some(output) = undelivered.remove(&delivered) {
                sink(output)?;
                delivered += 1;
                watch(0)?;
            }
            group.evaluate()?;
            Ok(group.running > 0)
        },
    )
}

fn run_alone<P: Game, J: Job<P>>(mut job: J, poll: Poll) -> Result<J::Output> {
    while job.needs_search()? {
        search_alone(&mut job, poll)?;
    }
    Ok(job.finish())
}

/// Makes the search that is due, and returns its seconds.
fn search_alone<P: Game>(job: &mut impl Job<P>, poll: Poll) -> Result<f64> {
    poll()?;
    let (Turn { agent, board, mut request }, started) = (job.turn(poll), Instant::now());
    let report = agent.search(board, &mut request);
    let seconds = started.elapsed().as_secs_f64();
    job.record(report, seconds)?;
    Ok(seconds)
}

fn network_mcts<P: Game>(agent: &mut dyn Agent<P>) -> Option<&mut NetworkMcts<P>> {
    (agent as &mut dyn Any).downcast_mut()
}

/// The jobs that the groups draw on.
struct Jobs<'a, J> {
    count: usize,
    begin: &'a (dyn Fn(usize) -> Result<J> + Sync),
    started: AtomicUsize,
    ended: AtomicUsize,
}

/// A job under way.
struct Slot<J> {
    index: usize,
    job: J,
    /// The queue of the network that its present search asks, if one is under way.
    queue: Option<usize>,
    /// That search's share of the time so far.
    seconds: f64,
}

/// The jobs whose positions are in a network's next call.
struct Queue<J> {
    batch: Batch,
    slots: Vec<Box<Slot<J>>>,
    /// What each of them is charged for that call.
    seconds: f64,
}

/// Jobs that advance together, on one thread at a time.
struct Group<P: Game, J: Job<P>> {
    size: usize,
    jobs_a_call: usize,
    running: usize,
    queues: Vec<Queue<J>>,
    /// Jobs that found their network's call full. They come first in its next one.
    overflow: Vec<Box<Slot<J>>>,
    finished: Vec<(usize, J::Output)>,
    /// The time of the last `advance`, less that of the agents without a network.
    tree_seconds: f64,
}

impl<P: Game, J: Job<P>> Group<P, J> {
    fn new(size: usize, jobs_a_call: usize) -> Self {
        let (queues, overflow, finished) = Default::default();
        Self { size, jobs_a_call, running: 0, queues, overflow, finished, tree_seconds: 0.0 }
    }

    /// Hands out the networks' answers, and takes every job to its next question.
    fn advance(&mut self, jobs: &Jobs<J>, poll: Poll) -> Result<()> {
        let started = Instant::now();
        self.tree_seconds = 0.0;
        let take = |queue: &mut Queue<J>| {
            std::mem::replace(&mut queue.slots, Vec::with_capacity(self.jobs_a_call))
        };
        let answered: Vec<_> = self.queues.iter_mut().map(take).collect();
        for slot in std::mem::take(&mut self.overflow) {
            self.play_on(slot, jobs, poll)?;
        }
        for (queue, slots) in answered.into_iter().enumerate() {
            for mut slot in slots {
                let Queue { batch, seconds, .. } = &self.queues[queue];
                let Turn { agent, mut request, .. } = slot.job.turn(poll);
                network_mcts(agent).map_or(Ok(()), |mcts| mcts.resume(batch, &mut request))?;
                slot.seconds += seconds;
                self.play_on(slot, jobs, poll)?;
            }
        }
        while self.running < self.size
            && let index = jobs.started.fetch_add(1, Relaxed)
            && index < jobs.count
        {
            self.running += 1;
            let slot = Slot { index, job: (jobs.begin)(index)?, queue: None, seconds: 0.0 };
            self.play_on(Box::new(slot), jobs, poll)?;
        }
        self.tree_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Goes on with a job until it waits for a network, or ends.
    fn play_on(&mut self, mut slot: Box<Slot<J>>, jobs: &Jobs<J>, poll: Poll) -> Result<()> {
        while slot.queue.is_some() || slot.job.needs_search()? {
            let Turn { agent, board, mut request } = slot.job.turn(poll);
            let Some(mcts) = network_mcts(agent) else {
                self.tree_seconds -= search_alone(&mut slot.job, poll)?;
                continue;
            };
            let queue = match slot.queue {
                Some(queue) => queue,
                None => {
                    mcts.begin(board, &mut request)?;
                    *slot.queue.insert(self.queue_of(mcts, board.position()))
                }
            };
            let Queue { batch, slots, .. } = &mut self.queues[queue];
            if slots.len() == self.jobs_a_call {
                self.overflow.push(slot);
                return Ok(());
            }
            mcts.charge(slot.seconds);
            if mcts.gather(batch, &mut request)? {
                slots.push(slot);
                return Ok(());
            }
            let report = mcts.finish(&mut request);
            slot.job.record(report, slot.seconds)?;
            (slot.queue, slot.seconds) = (None, 0.0);
        }
        self.running -= 1;
        self.finished.push((slot.index, slot.job.finish()));
        jobs.ended.fetch_add(1, Relaxed);
        poll()
    }

    fn queue_of(&mut self, mcts: &NetworkMcts<P>, like: &P) -> usize {
        let found = self.queues.iter().position(|queue| queue.batch.is_for(mcts.network()));
        found.unwrap_or_else(|| {
            let batch = mcts.new_batch(like, self.jobs_a_call);
            self.queues.push(Queue { batch, slots: Vec::new(), seconds: 0.0 });
            self.queues.len() - 1
        })
    }

    /// Calls each network that has questions, and shares out the time.
    fn evaluate(&mut self) -> Result<()> {
        let asking: usize = self.queues.iter().map(|queue| queue.slots.len()).sum();
        for queue in self.queues.iter_mut().filter(|queue| !queue.slots.is_empty()) {
            let started = Instant::now();
            queue.batch.evaluate()?;
            queue.seconds = started.elapsed().as_secs_f64() / queue.slots.len() as f64
                + self.tree_seconds.max(0.0) / asking as f64;
        }
        Ok(())
    }
}
