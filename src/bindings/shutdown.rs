//! Stopping the work of daemon threads when the interpreter exits. `_support/shutdown.py` says why.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};

use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;

/// Later exit handlers run on this thread, so it may go on working.
static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Counts as work that may call Python, until it is dropped.
pub struct Running(());

impl Running {
    pub fn start() -> PyResult<Self> {
        RUNNING.fetch_add(1, SeqCst);
        let running = Self(());
        check().map(|()| running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

/// Raises what ends a thread without a message.
pub fn check() -> PyResult<()> {
    match EXITING_THREAD.get() {
        Some(&exiting) if exiting != thread::current().id() => Err(PySystemExit::new_err(())),
        _ => Ok(()),
    }
}

/// Stops the work of all threads but this one, and says whether any has yet to end.
#[pyfunction]
pub fn stop_other_threads() -> bool {
    EXITING_THREAD.get_or_init(|| thread::current().id());
    RUNNING.load(SeqCst) > 0
}
