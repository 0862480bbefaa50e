//! Running the searches of many games or positions: each job alone, or together so that they share
//! the calls of a network. A job's result is the same either way.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::game::board::Board;
use crate::game::{Game, Rules};
use crate::search::mcts::{Batch, Mcts, NetworkMcts};
use crate::search::{Agent, Report, Request};
use crate::support::error::Result;
use crate::support::memory::prefetch_all;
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

/// How jobs share their work.
#[derive(Clone, Copy)]
pub enum Batching {
    Alone,
    /// Every search is by MCTS with playouts, and several go in lockstep.
    Playouts,
    /// So many of the agents have a network, and each call of one is for up to `jobs`.
    Networks {
        networks: usize,
        jobs: usize,
    },
}

impl Batching {
    /// For jobs in which these agents take turns.
    pub fn of_networks<'a, P: Game>(
        jobs: usize,
        agents: impl IntoIterator<Item = &'a dyn Agent<P>>,
    ) -> Self {
        let has_network = |&agent: &&dyn Agent<P>| (agent as &dyn Any).is::<NetworkMcts<P>>();
        match agents.into_iter().filter(has_network).count() {
            0 => Self::Alone,
            networks => Self::Networks { networks, jobs: jobs.max(1) },
        }
    }

    /// For jobs that are all one agent's.
    pub fn of_one<P: Game>(jobs: usize, agent: &dyn Agent<P>) -> Self {
        match (agent as &dyn Any).downcast_ref::<Mcts<P>>() {
            Some(mcts) if mcts.suits_lockstep() => Self::Playouts,
            _ => Self::of_networks(jobs, [agent]),
        }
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
    let (networks, jobs) = match batching {
        Batching::Networks { networks, jobs } if count > 0 => (networks, jobs),
        Batching::Playouts if P::PLAYOUT_LANES > 1 => {
            return run_in_lockstep(count, begin, workers, sink);
        }
        _ => return workers.stream(count, |index, poll| run_alone(begin(index)?, poll), sink),
    };
    let full = jobs * networks;
    let groups = match workers.threads {
        ..=1 => 1,
        threads => (count / full).clamp(2, GROUPS_PER_THREAD * threads).min(count),
    };
    let size = full.min(count.div_ceil(groups));
    let jobs = Jobs { count, begin, started: AtomicUsize::new(0), ended: AtomicUsize::new(0) };
    let (mut undelivered, mut delivered) = (BTreeMap::new(), 0);
    let watch = |_| (workers.watch)(jobs.ended.load(Relaxed));
    Workers { watch: &watch, ..workers }.alternate(
        (0..groups).map(|_| Group::new(size, size.div_ceil(networks))).collect(),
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

fn run_in_lockstep<P: Game, J: Job<P>>(
    count: usize,
    begin: &(dyn Fn(usize) -> Result<J> + Sync),
    workers: Workers,
    sink: &mut dyn FnMut(J::Output) -> Result<()>,
) -> Result<()> {
    // Each thread gets as many groups as the others.
    let groups = count.div_ceil(P::PLAYOUT_LANES).next_multiple_of(workers.threads.max(1));
    let first = |group: usize| group * count / groups.max(1);
    let run_group = |group: usize, poll: Poll| {
        let mut jobs = (first(group)..first(group + 1)).map(begin).collect::<Result<Vec<_>>>()?;
        loop {
            let mut due = Vec::with_capacity(jobs.len());
            for job in &mut jobs {
                if job.needs_search()? {
                    due.push(job);
                }
            }
            if due.is_empty() {
                return Ok(jobs.into_iter().map(J::finish).collect::<Vec<_>>());
            }
            let turns = due.iter_mut().map(|job| {
                let Turn { agent, board, request } = job.turn(poll);
                ((agent as &mut dyn Any).downcast_mut().expect("the agent is MCTS"), board, request)
            });
            let started = Instant::now();
            let reports = Mcts::search_in_lockstep(&mut turns.collect::<Vec<_>>())?;
            let seconds = started.elapsed().as_secs_f64() / reports.len() as f64;
            for (job, report) in due.into_iter().zip(reports) {
                job.record(Ok(report), seconds)?;
            }
        }
    };
    let watch = |finished| (workers.watch)(first(finished));
    Workers { watch: &watch, ..workers }
        .stream(groups, run_group, &mut |outputs| outputs.into_iter().try_for_each(&mut *sink))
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
}

/// The jobs whose positions are in a network's next call.
struct Queue<J> {
    batch: Batch,
    /// Each with its search's share of the time so far.
    slots: Vec<(Box<Slot<J>>, f64)>,
}

/// Jobs that advance together, on one thread at a time.
struct Group<P: Game, J: Job<P>> {
    size: usize,
    jobs_a_call: usize,
    running: usize,
    queues: Vec<Queue<J>>,
    /// A search keeps its place in its network's calls to its end. These jobs take the places left.
    waiting: Vec<Box<Slot<J>>>,
    finished: Vec<(usize, J::Output)>,
    /// The time of the last `advance`, less that of the agents without a network.
    tree_seconds: f64,
}

impl<P: Game, J: Job<P>> Group<P, J> {
    fn new(size: usize, jobs_a_call: usize) -> Self {
        let (queues, waiting, finished) = Default::default();
        Self { size, jobs_a_call, running: 0, queues, waiting, finished, tree_seconds: 0.0 }
    }

    /// Hands out the networks' answers, and takes every job to its next question.
    fn advance(&mut self, jobs: &Jobs<J>, poll: Poll) -> Result<()> {
        let started = Instant::now();
        self.tree_seconds = 0.0;
        let take = |queue: &mut Queue<J>| {
            std::mem::replace(&mut queue.slots, Vec::with_capacity(self.jobs_a_call))
        };
        let answered: Vec<_> = self.queues.iter_mut().map(take).collect();
        for (queue, mut slots) in answered.into_iter().map(Vec::into_iter).enumerate() {
            while let Some(slot) = slots.next() {
                Self::prefetch(slots.as_mut_slice(), poll);
                let searched = self.search_on(queue, slot, poll)?;
                self.waiting.extend(searched);
            }
        }
        for slot in std::mem::take(&mut self.waiting) {
            self.play_on(slot, jobs, poll)?;
        }
        while self.running < self.size
            && let index = jobs.started.fetch_add(1, Relaxed)
            && index < jobs.count
        {
            self.running += 1;
            let slot = Slot { index, job: (jobs.begin)(index)?, queue: None };
            self.play_on(Box::new(slot), jobs, poll)?;
        }
        self.tree_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// A batch's searches outgrow the cache. Each step of the way from a slot to its tree is started
    /// one turn before the next.
    #[inline(always)]
    fn prefetch(coming: &mut [(Box<Slot<J>>, f64)], poll: Poll) {
        if let [(first, _), (second, _), (third, _), ..] = coming {
            prefetch_all(third.as_ref());
            prefetch_all(second.job.turn(poll).agent);
            network_mcts(first.job.turn(poll).agent).inspect(|mcts| mcts.prefetch());
        }
    }

    /// Puts a search's next question in its queue, or else records its result and returns the job.
    #[inline(always)]
    fn search_on(
        &mut self,
        queue: usize,
        (mut slot, seconds): (Box<Slot<J>>, f64),
        poll: Poll,
    ) -> Result<Option<Box<Slot<J>>>> {
        let Turn { agent, mut request, .. } = slot.job.turn(poll);
        let mcts = network_mcts(agent).expect("the agent has a network");
        let Queue { batch, slots } = &mut self.queues[queue];
        mcts.charge(seconds);
        if mcts.gather(batch, &mut request)? {
            slots.push((slot, seconds));
            return Ok(None);
        }
        let report = mcts.finish(&mut request);
        slot.job.record(report, seconds)?;
        slot.queue = None;
        Ok(Some(slot))
    }

    /// Goes on with a job that is in no queue, until it waits for a network, or ends.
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
            if self.queues[queue].slots.len() == self.jobs_a_call {
                self.waiting.push(slot);
                return Ok(());
            }
            let Some(searched) = self.search_on(queue, (slot, 0.0), poll)? else { return Ok(()) };
            slot = searched;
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
            self.queues.push(Queue { batch, slots: Vec::new() });
            self.queues.len() - 1
        })
    }

    /// Calls each network that has questions, and shares out the time.
    fn evaluate(&mut self) -> Result<()> {
        let asking: usize = self.queues.iter().map(|queue| queue.slots.len()).sum();
        for queue in self.queues.iter_mut().filter(|queue| !queue.slots.is_empty()) {
            let started = Instant::now();
            queue.batch.evaluate()?;
            let seconds = started.elapsed().as_secs_f64() / queue.slots.len() as f64
                + self.tree_seconds.max(0.0) / asking as f64;
            queue.slots.iter_mut().for_each(|waiting| waiting.1 += seconds);
        }
        Ok(())
    }
}
