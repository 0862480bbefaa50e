//! The adapter for games written in Python: a `pg.Rules` object behind the traits of `game`.
//!
//! `methods.rs` calls the user's code and checks its answers, `position.rs` makes a position of a
//! state, and `board.rs` is the class that users hold.

mod board;
mod hashing;
mod methods;
mod numbering;
mod position;

pub use board::RulesBoard;
pub use position::Position;
