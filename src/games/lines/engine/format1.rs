//! The network of format 1, which is narrower and has fewer features. With zeros for all that it
//! lacks, it is a network of today's shape that gives the same values.

use super::network::{HEAD_ROWS, HIDDEN_BIAS};
use super::row::WIDTH;
use super::shapes::SHAPES;

pub const ROW_WIDTH: usize = 16;

/// Where each of its rows goes.
pub fn rows() -> impl Iterator<Item = usize> {
    let head = |start: usize| {
        let inputs = (0..ROW_WIDTH).chain(WIDTH..WIDTH + ROW_WIDTH);
        inputs.chain(HIDDEN_BIAS..HEAD_ROWS).map(move |row| start + row)
    };
    (0..SHAPES.first_flanked).chain(head(SHAPES.rows)).chain(head(SHAPES.rows + HEAD_ROWS))
}
