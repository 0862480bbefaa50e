//! Padded indices: cells numbered by their bit in a mask, which spares the hot loops a division.

use crate::game::Move;
use crate::games::lines::cells::{CELLS, SIZE, STRIDE};

pub const ROW: usize = STRIDE as usize;
pub const PADDED_CELLS: usize = SIZE * ROW;

#[inline(always)]
pub const fn padded_index(cell: usize) -> usize {
    cell + cell / SIZE
}

#[inline(always)]
pub const fn move_between(source: usize, target: usize) -> Move {
    ((source - source / ROW) * CELLS + target - target / ROW) as Move
}

/// A move's source and target.
#[inline(always)]
pub const fn ends_of(action: Move) -> (usize, usize) {
    (padded_index(action as usize / CELLS), padded_index(action as usize % CELLS))
}

/// Nine bits: the square of three by three cells whose top left corner is bit 0 of `cells`.
#[inline(always)]
pub fn square(cells: u32) -> usize {
    (cells & 7 | cells >> (ROW - 3) & 7 << 3 | cells >> (2 * ROW - 6) & 7 << 6) as usize
}
