//! Running independent jobs on several threads while the calling thread stays interruptible.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::search::Poll;

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// Room for the deepest search, and for Python code called from it.
const STACK_BYTES: usize = 16 << 20;

/// How to run a batch of jobs.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    /// With one, jobs run on the calling thread.
    pub threads: usize,
    /// Called often on the calling thread with the number of finished jobs. An error stops them.
    pub watch: &'a dyn Fn(usize) -> Result<()>,
}

impl Workers<'_> {
    pub const ALONE: Workers<'static> = Workers { threads: 1, watch: &|_| Ok(()) };

    /// The results of `job(0)` to `job(count - 1)` in order, or the first error to occur.
    pub fn map<T: Send>(
        self,
        count: usize,
        job: impl Fn(usize, Poll) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if self.threads.min(count) <= 1 {
            let run =
                |index| (self.watch)(index).and_then(|()| job(index, &|| (self.watch)(index)));
            return (0..count).map(run).collect();
        }
        // A pool that lives for one call leaves no threads behind, so a forked child can make its own.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.min(count))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|cause| {
                Error::Value(format!("cannot start {} threads: {cause}", self.threads))
            })?;

        let (finished, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let failure = Mutex::new(None);
        let fail = |error| {
            failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            stopped.store(true, Relaxed);
        };
        let poll = || if stopped.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) };
        let run = |index| {
            let result = poll().and_then(|()| job(index, &poll)).map_err(fail).ok();
            finished.fetch_add(1, Relaxed);
            result
        };

        let mut results = None;
        let (running, ended) = mpsc::channel::<()>();
        pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                let _hangs_up_when_done = running;
                results = (0..count).into_par_iter().with_max_len(1).map(run).collect();
            });
            while ended.recv_timeout(WATCH_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let Err(error) = (self.watch)(finished.load(Relaxed)) {
                    fail(error);
                    break;
                }
            }
        });
        match failure.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(error) => Err(error),
            None => results.ok_or(Error::Cancelled),
        }
    }
}
