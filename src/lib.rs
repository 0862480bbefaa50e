//! Othello, Gomoku and Color Lines, with the searches and experiments built on them.
//!
//! Imports point one way: `support` <- `game` <- `search` <- `games` and `play` <- `bindings`.

pub mod game;
pub mod games;
pub mod play;
pub mod search;
pub mod support;

#[cfg(feature = "python")]
mod bindings;
