//! The tournament engine and the exact solver.
