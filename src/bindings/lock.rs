//! The standard library's file locks, which Python has no portable form of.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use pyo3::prelude::*;

/// The system lets go of it when the process ends, however it ends.
#[pyclass(module = "plyground._core")]
pub struct FileLock(Option<File>);

#[pymethods]
impl FileLock {
    /// The lock on a file, which is created if need be; `None` if another holder stands in the way.
    #[staticmethod]
    fn acquire(path: PathBuf, shared: bool) -> PyResult<Option<Self>> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        match if shared { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(Some(Self(Some(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Drops this process's share of the lock, and leaves a parent's standing.
    fn close(&mut self) {
        self.0 = None;
    }
}
