//! The private module `plyground._core`: convert, release the GIL, delegate, map errors.

mod agents;
mod board;
mod callbacks;
mod convert;
mod errors;
mod evaluators;
mod games;
mod gomoku;
mod lines;
mod moves;
mod othello;
mod othello_engine;
mod play;
mod report;
mod view;
mod watch;

use pyo3::prelude::*;

/// The instruction set in use: "avx512", "avx2" or "scalar".
///
/// It is the best that the processor has, unless PLYGROUND_SIMD names a lower one at import.
#[pyfunction]
fn simd() -> &'static str {
    crate::simd::chosen().level().name()
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    crate::simd::ceiling()?;
    crate::simd::chosen();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Color", convert::color_class(module.py())?)?;
    module.add_function(wrap_pyfunction!(simd, module)?)?;
    module.add_class::<board::PyBoard>()?;
    errors::register(module)?;
    evaluators::register(module)?;
    agents::register(module)?;
    play::register(module)?;
    othello::register(module)?;
    othello_engine::register(module)?;
    gomoku::register(module)?;
    lines::register(module)?;
    // The module is private, so it has no list of exports to keep in step with its stubs.
    module.delattr("__all__")
}
