//! Sets of cells as 128-bit bitboards. Each row has a tenth, unused bit, which stops shifts
//! wrapping.

use crate::support::bits::Bits;
use crate::support::simd::Cpu;
use crate::support::spread::spread;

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

/// The cells without the unused bits, so that each one's bit is its number.
#[inline(always)]
pub const fn numbered(cells: Cells) -> u128 {
    #[inline(always)]
    const fn three_rows(cells: Cells, first: usize) -> u128 {
        const ROW: u64 = (1 << SIZE) - 1;
        let rows = (cells >> (first * STRIDE as usize)) as u64;
        let joined = (rows & ROW) | (rows >> 1 & ROW << SIZE) | (rows >> 2 & ROW << (2 * SIZE));
        (joined as u128) << (first * SIZE)
    }
    three_rows(cells, 0) | three_rows(cells, 3) | three_rows(cells, 6)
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
    for half in [32, 16, 8, 4, 2, 1] {
        let below = (word & ((1 << half) - 1)).count_ones() as usize;
        let past = usize::from(rank >= below);
        (word, rank, bit) = (word >> (past * half), rank - past * below, bit + past * half);
    }
    (rank == 0 && word & 1 != 0).then(|| cell_of(bit))
}

/// The cells one horizontal or vertical step from any of `cells`.
#[inline(always)]
pub const fn adjacent(cells: Cells) -> Cells {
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

/// Whether a ball on `source` can reach the empty `target`. The flood stops once it arrives.
#[inline(always)]
pub fn has_path(source: Cells, target: Cells, empty: Cells) -> bool {
    let (goal, mut reached) = (adjacent(source), target);
    while reached & goal == 0 {
        let grown = reached | widened(reached, empty) & empty;
        if grown == reached {
            return false;
        }
        reached = grown;
    }
    true
}

/// A step of a flood `within` some cells, which may also give others. The carries of an addition
/// run along each row to its next obstacle, so the flood takes fewer steps.
#[inline(always)]
fn widened(cells: Cells, within: Cells) -> Cells {
    ((within + cells) ^ within) | cells >> 1 | cells << STRIDE | cells >> STRIDE
}

/// The connected parts of `empty`.
#[inline(always)]
pub fn regions(mut empty: Cells) -> impl Iterator<Item = Cells> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let first = Some(empty & empty.wrapping_neg()).filter(|&first| first != 0)?;
            let region = flood(first, empty, |cells| widened(cells, empty));
            empty ^= region;
            Some(region)
        },
    )
}

/// Calls `visit` with each cell beside the `empty` ones, ascending, and the [`numbered`] cells that
/// a ball there can reach.
///
/// Each region is flooded once and labelled, and a ball looks up the labels of its neighbours.
#[inline(always)]
pub fn for_each_reach(cpu: impl Cpu, empty: Cells, mut visit: impl FnMut(usize, u128)) {
    /// The bits of a board, in whole vectors.
    const BITS: usize = 96;
    /// The labels have a spare row above the board and below it.
    const MARGIN: usize = STRIDE as usize;
    /// Room for the regions of two cells or more, and for label 0, which has none.
    const LABELS: usize = CELLS / 2 + 1;
    static NEIGHBOURS: [u128; CELLS] = {
        let (mut neighbours, mut cell) = ([0; CELLS], 0);
        while cell < CELLS {
            neighbours[cell] = numbered(adjacent(only(cell)));
            cell += 1;
        }
        neighbours
    };
    // Most regions of a crowded board are lone cells, which need no flood.
    let lone = empty & !adjacent(empty);
    let (mut labels, mut labelled) = ([0u8; BITS + 2 * MARGIN], [0; LABELS]);
    for (label, region) in (1u8..).zip(regions(empty ^ lone)) {
        labelled[usize::from(label)] = numbered(region);
        let mut is_inside = [false; BITS];
        spread(cpu, region, &mut is_inside);
        for (cell, is_inside) in labels[MARGIN..].iter_mut().zip(is_inside) {
            *cell |= label & u8::from(is_inside).wrapping_neg();
        }
    }
    let lone = numbered(lone);
    for ball in members(adjacent(empty) & !empty) {
        let (at, mut targets) = (MARGIN + ball + ball / SIZE, NEIGHBOURS[ball] & lone);
        for neighbour in [at - MARGIN, at - 1, at + 1, at + MARGIN] {
            targets |= labelled[usize::from(labels[neighbour])];
        }
        visit(ball, targets);
    }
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
    // Most boards have no run anywhere, and that can be told without a branch for each ball.
    let starts = STEPS.iter().fold(0, |starts, step| {
        let pairs = balls & balls >> step;
        starts | pairs & pairs >> (2 * step) & balls >> (4 * step)
    });
    if starts == 0 {
        return 0;
    }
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
    use crate::support::simd::supported;
    use crate::with_cpu;

    #[test]
    fn every_instruction_set_finds_what_a_plain_flood_reaches() {
        let rng = &mut Rng::new(&[]);
        for share in (0..=CELLS).cycle().take(500) {
            let empty: Cells = (0..CELLS).filter(|_| rng.below(CELLS) < share).map(only).sum();
            let mut expected = Vec::new();
            for ball in members(ALL ^ empty) {
                let reach = flood(adjacent(only(ball)) & empty, empty, adjacent);
                for target in members(empty).map(only) {
                    assert_eq!(has_path(only(ball), target, empty), reach & target != 0);
                }
                if reach != 0 {
                    expected.push((ball, members(reach).map(|cell| 1u128 << cell).sum()));
                }
            }
            for any in supported() {
                let mut found = Vec::new();
                with_cpu!(any, |cpu| for_each_reach(cpu, empty, |ball, to| found.push((ball, to))));
                assert_eq!(found, expected, "{any:?}");
            }
        }
    }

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
