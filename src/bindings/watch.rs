//! Long work with the GIL released, and with Ctrl-C and progress still served.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRecursionError;
use pyo3::prelude::*;

use super::games::Exposed;
use super::shutdown::{self, Running};
use crate::support::error::Result;
use crate::support::parallel::Workers;
use crate::support::poll::Poll;

/// Taking the GIL from a busy Python thread costs milliseconds, so it is not done more often.
const INTERVAL: Duration = Duration::from_millis(20);

/// Python's recursion limit does not see the native stack that each search takes.
const MAX_NESTING: u32 = 12;

/// A Python function to tell how many jobs have finished. It raises to stop the work.
pub type Watch = Option<Py<PyAny>>;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

/// Without a GIL, making a thread's Python state costs many times as much as calling an agent.
/// So a worker keeps one throughout, instead of making one for each call.
#[cfg(Py_GIL_DISABLED)]
pub fn keep_thread_states() {
    crate::support::parallel::AROUND_WORKER
        .get_or_init(|| |work| Python::attach(|py| py.detach(work)));
}

/// Runs jobs on `threads` threads. Now and then the calling thread checks for signals and calls
/// `watch` with the number of finished jobs; an exception from either stops the work.
pub fn in_parallel<T: Send>(
    py: Python,
    threads: usize,
    watch: Option<&Py<PyAny>>,
    work: impl FnOnce(Workers) -> Result<T> + Send,
) -> PyResult<T> {
    let nesting = NESTING.get();
    if nesting >= MAX_NESTING {
        return Err(PyRecursionError::new_err(format!(
            "callbacks may nest searches only {MAX_NESTING} deep"
        )));
    }
    let _running = Running::start()?;
    NESTING.set(nesting + 1);
    let outcome = py.detach(|| {
        let last = Cell::new(Instant::now());
        let watch = |finished: usize| {
            if last.get().elapsed() < INTERVAL {
                return Ok(());
            }
            let outcome = Python::attach(|py| {
                py.check_signals()?;
                shutdown::check()?;
                watch.map_or(Ok(()), |watch| watch.call1(py, (finished,)).map(drop))
            });
            last.set(Instant::now());
            Ok(outcome?)
        };
        work(Workers { threads, watch: &watch })
    });
    NESTING.set(nesting);
    Ok(outcome?)
}

/// As [`in_parallel`], for work on a game. One written in Python would take the GIL at every move,
/// so it keeps it, and the calling thread. The interpreter still lets other threads have their turns.
pub fn playing<P: Exposed, T: Send>(
    py: Python,
    _like: &P,
    threads: usize,
    watch: Option<&Py<PyAny>>,
    work: impl FnOnce(Workers) -> Result<T> + Send,
) -> PyResult<T> {
    match P::CALLS_PYTHON {
        true => in_parallel(py, 1, watch, |workers| Python::attach(|_| work(workers))),
        false => in_parallel(py, threads, watch, work),
    }
}

/// Runs one job on the calling thread, watched in the same way.
pub fn detached<T: Send>(
    py: Python,
    watch: Option<&Py<PyAny>>,
    work: impl FnOnce(Poll) -> Result<T> + Send,
) -> PyResult<T> {
    in_parallel(py, 1, watch, |workers| work(&|| (workers.watch)(0)))
}
