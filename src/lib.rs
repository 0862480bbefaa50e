//! Othello, Gomoku and Color Lines, with the searches and experiments built on them.
//!
//! Imports point one way: `game` <- `search` <- the three games <- `play` <- `bindings`.

pub mod board;
pub mod error;
pub mod game;
pub mod grid;
pub mod header;
pub mod memory;
pub mod notation;
pub mod random;
pub mod simd;
pub mod vector;

pub mod search;

pub mod gomoku;
pub mod lines;
pub mod othello;

pub mod play;

#[cfg(feature = "python")]
mod bindings;
