//! Counting the flips of a game's last move, where every other square is taken.

use crate::games::othello::layout::{Layout, Standard};

const COLUMN_A: u64 = 0x0101_0101_0101_0101;
/// Multiplying column A by this gathers its squares in the top byte.
const COLUMN_TO_BYTE: u64 = 0x0102_0408_1020_4080;

/// The flips in a full line of eight, by the place played and the mover's discs.
static LINE_FLIPS: [[u8; 256]; 8] = {
    let mut flips = [[0; 256]; 8];
    let mut at = 0;
    while at < 8 * 256 {
        let (place, own) = (at / 256, at as u32 % 256);
        let (above, below) = (own >> (place + 1), own & ((1 << place) - 1));
        let up = if above == 0 { 0 } else { above.trailing_zeros() };
        let down = if below == 0 { 0 } else { place as u32 - 1 - below.ilog2() };
        flips[place][own as usize] = (up + down) as u8;
        at += 1;
    }
    flips
};

/// How many discs `own` flips on `square`, when all squares but these are the opponent's.
/// It serves any centred board, since no run can end outside one.
#[inline(always)]
pub fn last_flips(own: u64, square: usize) -> i32 {
    let (row, column) = (square / 8 % 8, square % 8);
    let rays = &Standard::MASKS.rays[square % 64];
    let by_column = |line: u64| ((own & line).wrapping_mul(COLUMN_A) >> 56) as usize;
    let in_column = ((own >> column & COLUMN_A).wrapping_mul(COLUMN_TO_BYTE) >> 56) as usize;
    let count = LINE_FLIPS[column][usize::from((own >> (8 * row)) as u8)]
        + LINE_FLIPS[column][by_column(rays.up[2] | rays.down[2])]
        + LINE_FLIPS[column][by_column(rays.up[3] | rays.down[3])]
        + LINE_FLIPS[row][in_column];
    count.into()
}
