//! Sets of cells as 128-bit bitboards. Each row has a tenth, unused bit, which stops shifts
//! wrapping.

use crate::support::bits::Bits;

pub const SIZE: usize = 9;
pub const CELLS: usize = SIZE * SIZE;
/// The shortest run that is removed.
pub const RUN: u32 = 5;

pub const STRIDE: u32 = SIZE as u32 + 1;
/// The bit distance between neighbours along each axis.
pub const STEPS: [u32; 4] = [1, STRIDE, STRIDE - 1, STRIDE + 1];

pub type Cells = u128;

pub const ALL: Cells = {
    let (mut all, mut cell) = (0, 0);
    while cell < CELLS {
        all |= only(cell);
        cell += 1;
    }
    all
};

#[inline(always)]
pub const fn only(cell: usize) -> Cells {
    1 << (cell + cell / SIZE)
}

/// The members, ascending.
#[inline(always)]
pub fn members(cells: Cells) -> impl Iterator<Item = usize> {
    let bits = Bits(cells as u64).chain(Bits((cells >> 64) as u64).map(|bit| bit + 64));
    bits.map(cell_of)
}

#[inline(always)]
fn cell_of(bit: usize) -> usize {
    bit - bit / STRIDE as usize
}

/// The member that has `rank` others before it. Halving the mask beats counting through it.
#[inline(always)]
pub fn nth_member(cells: Cells, rank: usize) -> Option<usize> {
    let below = (cells as u64).count_ones() as usize;
    let (mut word, mut rank, mut bit) = if rank < below {
        (cells as u64, rank, 0)
    } else {
        ((cells >> 64) as u64, rank - below, 64)
    };
    for half in [32, 16, 8] {
        let below = (word & ((1 << half) - 1)).count_ones() as usize;
        let past = usize::from(rank >= below);
        (word, rank, bit) = (word >> (past * half), rank - past * below, bit + past * half);
    }
    Bits(word).nth(rank).map(|last| cell_of(bit + last))
}

/// The cells one horizontal or vertical step from any of `cells`.
#[inline(always)]
pub fn adjacent(cells: Cells) -> Cells {
    (cells << 1 | cells >> 1 | cells << STRIDE | cells >> STRIDE) & ALL
}

/// Flood fill: grows `seed` through `within`, by `grow`, until it stops.
#[inline(always)]
fn flood(mut seed: Cells, within: Cells, grow: impl Fn(Cells) -> Cells) -> Cells {
    loop {
        let grown = seed | (grow(seed) & within);
        if grown == seed {
            return seed;
        }
        seed = grown;
    }
}

/// The `empty` cells that a ball on `source` can reach.
#[inline(always)]
pub fn reachable(source: Cells, empty: Cells) -> Cells {
    flood(adjacent(source) & empty, empty, adjacent)
}

/// The connected parts of `empty`.
#[inline(always)]
pub fn regions(mut empty: Cells) -> impl Iterator<Item = Cells> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let first = Some(empty & empty.wrapping_neg()).filter(|&first| first != 0)?;
            let region = flood(first, empty, adjacent);
            empty ^= region;
            Some(region)
        },
    )
}

/// A shortest way from `source` to `target` through `empty` cells, with both its ends.
pub fn shortest_path(source: usize, target: usize, empty: Cells) -> Option<Vec<usize>> {
    // Breadth-first search: each ring holds the cells one step further from the target.
    let mut rings = vec![only(target)];
    let mut unseen = (empty | only(source)) & !only(target);
    while unseen & only(source) != 0 {
        let ring = Some(adjacent(*rings.last()?) & unseen).filter(|&ring| ring != 0)?;
        unseen ^= ring;
        rings.push(ring);
    }
    let mut path = vec![source];
    for ring in rings.iter().rev().skip(1) {
        path.push(members(ring & adjacent(only(*path.last()?))).next()?);
    }
    Some(path)
}

/// The `balls` in runs of five or more through `cell`, which holds one of them.
#[inline(always)]
pub fn runs_through(cell: usize, balls: Cells) -> Cells {
    let mut found = 0;
    for step in STEPS {
        let run = flood(only(cell), balls, |run| run << step | run >> step);
        if run.count_ones() >= RUN {
            found |= run;
        }
    }
    found
}

/// For each count from 0 to 5, the first cells of the windows that hold that many of `cells`.
#[inline(always)]
pub fn by_count(cells: Cells, step: u32) -> [Cells; 6] {
    let add = |a: Cells, b: Cells, c: Cells| (a ^ b ^ c, (a & b) | (c & (a ^ b)));
    let (partial, carry) = add(cells, cells >> step, cells >> (2 * step));
    let (ones, second_carry) = add(partial, cells >> (3 * step), cells >> (4 * step));
    let (twos, fours) = (carry ^ second_carry, carry & second_carry);
    let few = !(twos | fours);
    [few & !ones, few & ones, twos & !ones, twos & ones, fours & !ones, fours & ones]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::Rng;

    #[test]
    fn nth_member_agrees_with_counting() {
        let rng = &mut Rng::new(&[]);
        for share in (0..=CELLS).cycle().take(500) {
            let cells = (0..CELLS).filter(|_| rng.below(CELLS) < share).map(only).sum();
            for rank in 0..=CELLS {
                assert_eq!(nth_member(cells, rank), members(cells).nth(rank));
            }
        }
    }
}
