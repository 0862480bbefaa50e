//! The private module `plyground._core`: convert, release the GIL, delegate, map errors.

mod agents;
mod board;
mod borrows;
mod callbacks;
mod convert;
mod data;
mod env;
mod errors;
mod evaluators;
mod expand;
mod games;
mod lock;
mod mcts;
mod moves;
mod play;
mod recycling;
mod report;
mod rules;
mod shutdown;
mod trace;
mod view;
mod watch;

use numpy::PyArrayMethods;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

/// The instruction set in use: "avx512", "avx2", "neon" or "scalar".
///
/// It is the best that the processor has, unless PLYGROUND_SIMD names a lower one at import.
#[pyfunction]
fn simd() -> &'static str {
    crate::support::simd::chosen().level().name()
}

#[pymodule(gil_used = false)]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    if let Err(cause) = crate::support::simd::ceiling() {
        let warn = module.py().import("warnings")?.getattr("warn")?;
        warn.call1((format!("{cause}; using scalar"), module.py().get_type::<PyRuntimeWarning>()))?;
    }
    // Setting these up can release the GIL, which must not happen while a board is borrowed.
    convert::color_member(module.py(), crate::game::Color::Black)?;
    convert::array(module.py(), vec![0i8], &[1])?.readonly();
    crate::support::simd::chosen();
    #[cfg(Py_GIL_DISABLED)]
    watch::keep_thread_states();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Color", convert::color_class(module.py())?)?;
    module.add("Chance", convert::chance_class(module.py())?)?;
    module.add_function(wrap_pyfunction!(simd, module)?)?;
    module.add_function(wrap_pyfunction!(shutdown::stop_other_threads, module)?)?;
    module.add_class::<board::PyBoard>()?;
    module.add_class::<rules::RulesBoard>()?;
    errors::register(module)?;
    evaluators::register(module)?;
    agents::register(module)?;
    mcts::register(module)?;
    play::register(module)?;
    data::register(module)?;
    expand::register(module)?;
    module.add_class::<env::PyVecEnv>()?;
    module.add_class::<env::PyEpisodes>()?;
    module.add_class::<lock::FileLock>()?;
    games::register(module)?;
    // The module is private, so it has no list of exports to keep in step with its stubs.
    module.delattr("__all__")
}
