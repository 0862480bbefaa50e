//! The built-in games. None imports another.

pub mod gomoku;
pub mod lines;
pub mod othello;
