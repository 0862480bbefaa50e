//! Running independent jobs on several threads while the calling thread stays interruptible.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::RecvTimeoutError::Timeout;
use std::sync::mpsc::{self};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Select, unbounded};

use crate::support::error::{Error, Result};
use crate::support::poll::Poll;

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// Workers pause when this many results wait for a slow sink or a slow job.
const MAX_UNDELIVERED: usize = 4096;
const BACKLOG_PAUSE: Duration = Duration::from_millis(1);
const MAX_SPIN: Duration = Duration::from_micros(100);
/// Room for the deepest search, and for Python code called from it.
const STACK_BYTES: usize = 16 << 20;

/// If it is set, each worker's thread does all its work inside this function.
pub static AROUND_WORKER: OnceLock<fn(&mut (dyn FnMut() + Send))> = OnceLock::new();

thread_local! {
    static STOPPED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Whether this thread is a worker whose run has been stopped, for a job that waits and cannot poll.
pub fn run_was_stopped() -> bool {
    STOPPED.with(|flag| flag.get().is_some_and(|stopped| stopped.load(Relaxed)))
}

/// How to run a batch of jobs.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    /// With one, jobs run on the calling thread.
    pub threads: usize,
    /// Called often on the calling thread with the number of finished jobs. An error stops them.
    pub watch: &'a dyn Fn(usize) -> Result<()>,
}

impl Workers<'_> {
    /// The results of `job(0)` to `job(count - 1)` in order, or the first error to occur.
    pub fn map<T: Send>(
        self,
        count: usize,
        job: impl Fn(usize, Poll) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        self.run(count, count, job, &mut |result| {
            results.push(result);
            Ok(())
        })?;
        Ok(results)
    }

    /// As `map`, but hands the results to `sink` on the calling thread while later jobs still run.
    pub fn stream<T: Send>(
        self,
        count: usize,
        job: impl Fn(usize, Poll) -> Result<T> + Sync,
        sink: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        self.run(count, MAX_UNDELIVERED.max(self.threads), job, sink)
    }

    /// No job starts more than `lead` places ahead of the results delivered.
    fn run<T: Send>(
        self,
        count: usize,
        lead: usize,
        job: impl Fn(usize, Poll) -> Result<T> + Sync,
        sink: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let threads = self.threads.min(count);
        if threads <= 1 {
            return (0..count).try_for_each(|index| {
                (self.watch)(index)?;
                sink(job(index, &|| (self.watch)(index))?)
            });
        }
        let pool = pool(threads)?;
        let shared = Shared::default();
        let (running, ended) = mpsc::channel::<()>();
        pool.in_place_scope(|scope| {
            for hangs_up_when_done in vec![running; threads] {
                scope.spawn(|_| {
                    let _running = { hangs_up_when_done };
                    shared.as_worker(|| shared.work(count, lead, &job));
                });
            }
            shared.attempt(|| {
                loop {
                    let running = ended.recv_timeout(WATCH_INTERVAL) == Err(Timeout);
                    (self.watch)(shared.finished.load(Relaxed))?;
                    while let Some(result) = shared.next_result() {
                        sink(result)?;
                        (self.watch)(shared.finished.load(Relaxed))?;
                    }
                    if !running {
                        return Ok(());
                    }
                }
            });
        });
        shared.outcome()
    }

    /// Passes each item back and forth between `work`, on any thread, and `serve`, on the calling
    /// one, until `serve` answers false for it. The calling thread works too when it is not needed.
    pub fn alternate<T: Send>(
        self,
        items: Vec<T>,
        work: impl Fn(&mut T, Poll) -> Result<()> + Sync,
        mut serve: impl FnMut(&mut T) -> Result<bool>,
    ) -> Result<()> {
        let (shared, mut left) = (Shared::<()>::default(), items.len());
        let poll = || (self.watch)(0).and_then(|()| shared.poll());
        let ((to_work, unworked), (to_serve, worked)) = (unbounded(), unbounded());
        let helpers = self.threads.min(left).saturating_sub(1);
        items.into_iter().for_each(|item| _ = to_work.send(item));
        let (work, unworked, to_serve, poll) = (&work, &unworked, &to_serve, &poll);
        // This owns the sender, so the helpers end when it does.
        let lead = move || {
            let mut kept = None;
            while left > 0 {
                poll()?;
                let spare = || worked.is_empty().then(|| unworked.try_recv().ok()).flatten();
                if let Some(mut item) = kept.take().or_else(spare) {
                    let started = Instant::now();
                    work(&mut item, poll)?;
                    _ = to_serve.send((item, started.elapsed()));
                } else {
                    spin_until(|| !worked.is_empty() || !unworked.is_empty());
                    let mut either = Select::new();
                    either.recv(&worked);
                    either.recv(unworked);
                    _ = either.ready_timeout(WATCH_INTERVAL);
                }
                for (mut item, own_work) in worked.try_iter().take(left) {
                    poll()?;
                    let started = Instant::now();
                    if !serve(&mut item)? {
                        left -= 1;
                    } else if started.elapsed() < own_work && unworked.is_empty() {
                        // It is in this core's cache. Where serving is slow, the helpers work.
                        kept = Some(item);
                    } else {
                        _ = to_work.send(item);
                    }
                }
            }
            Ok(())
        };
        if helpers == 0 {
            return { lead }();
        }
        pool(helpers)?.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    shared.as_worker(|| {
                        let next = || {
                            spin_until(|| !unworked.is_empty());
                            unworked.recv().ok()
                        };
                        std::iter::from_fn(next).try_for_each(|mut item| {
                            work(&mut item, &|| shared.poll())?;
                            // Nobody receives once the calling thread has failed.
                            _ = to_serve.send((item, Duration::ZERO));
                            Ok(())
                        })
                    });
                });
            }
            shared.attempt(lead);
        });
        shared.outcome()
    }
}

/// Waits a little without sleeping, as waking a thread can take longer than its next piece of work.
fn spin_until(is_ready: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_ready() && started.elapsed() < MAX_SPIN {
        std::hint::spin_loop();
    }
}

/// A pool that lives for one call leaves no threads behind, so a forked child can make its own.
fn pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    pool.build().map_err(|cause| Error::Value(format!("cannot start {threads} threads: {cause}")))
}

/// Held by a worker. If it panics, the others must not wait for its result.
struct Alive<'a>(&'a AtomicBool);

impl Drop for Alive<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Relaxed);
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the workers and the calling thread have in common.
struct Shared<T> {
    started: AtomicUsize,
    finished: AtomicUsize,
    delivered: AtomicUsize,
    undelivered: Mutex<BTreeMap<usize, T>>,
    stopped: Arc<AtomicBool>,
    failure: Mutex<Option<Error>>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        let (started, finished, delivered, undelivered, stopped, failure) = Default::default();
        Self { started, finished, delivered, undelivered, stopped, failure }
    }
}

impl<T> Shared<T> {
    /// Keeps the first error, and tells everyone to stop.
    fn attempt(&self, work: impl FnOnce() -> Result<()>) {
        if let Err(error) = work() {
            locked(&self.failure).get_or_insert(error);
            self.stopped.store(true, Relaxed);
        }
    }

    fn as_worker(&self, mut work: impl FnMut() -> Result<()> + Send)
    where
        T: Send,
    {
        let _alive = Alive(&self.stopped);
        STOPPED.with(|flag| _ = flag.set(self.stopped.clone()));
        let around = AROUND_WORKER.get().copied().unwrap_or(|work| work());
        around(&mut || self.attempt(&mut work));
    }

    fn poll(&self) -> Result<()> {
        if self.stopped.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn outcome(&self) -> Result<()> {
        locked(&self.failure).take().map_or(Ok(()), Err)
    }

    fn work(
        &self,
        count: usize,
        lead: usize,
        job: impl Fn(usize, Poll) -> Result<T>,
    ) -> Result<()> {
        let poll = || self.poll();
        loop {
            let index = self.started.fetch_add(1, Relaxed);
            if index >= count {
                return Ok(());
            }
            poll()?;
            while index >= self.delivered.load(Relaxed) + lead {
                std::thread::sleep(BACKLOG_PAUSE);
                poll()?;
            }
            let result = job(index, &poll)?;
            locked(&self.undelivered).insert(index, result);
            self.finished.fetch_add(1, Relaxed);
        }
    }

    fn next_result(&self) -> Option<T> {
        let result = locked(&self.undelivered).remove(&self.delivered.load(Relaxed))?;
        self.delivered.fetch_add(1, Relaxed);
        Some(result)
    }
}
