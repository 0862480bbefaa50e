//! Othello's kernels and features against published counts and square-by-square versions.

use plyground::game::symmetry::Symmetry;
use plyground::games::othello::{Position, features, kernels, perft, symmetry};
use plyground::support::bits::Bits;
use plyground::support::poll::UNINTERRUPTED;
use plyground::support::simd;
use plyground::with_cpu;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DIRECTIONS: [(i32, i32); 8] =
    [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)];

fn beyond(square: usize, (down, right): (i32, i32)) -> impl Iterator<Item = u64> {
    (1..8)
        .map(move |step| (square as i32 / 8 + step * down, square as i32 % 8 + step * right))
        .take_while(|(row, column)| (0..8).contains(row) && (0..8).contains(column))
        .map(|(row, column)| 1 << (8 * row + column))
}

fn plain_flips(own: u64, other: u64, square: usize) -> u64 {
    let enclosed = |direction| {
        let run: Vec<_> = beyond(square, direction).take_while(|bit| other & bit != 0).collect();
        let anchor = beyond(square, direction).nth(run.len()).filter(|bit| own & bit != 0);
        anchor.map(|_| run.iter().sum::<u64>())
    };
    DIRECTIONS.into_iter().filter_map(enclosed).sum()
}

/// Sparse and crowded boards, some with long runs of one colour.
fn sides() -> impl Strategy<Value = (u64, u64)> {
    any::<([u64; 6], bool, bool)>().prop_map(|(bits, crowded, lopsided)| {
        let occupied = if crowded { bits[0] | bits[1] | bits[2] } else { bits[0] };
        let own = if lopsided { bits[3] & bits[4] & bits[5] } else { bits[3] };
        (occupied & own, occupied & !own)
    })
}

#[test]
fn perft_matches_the_published_counts_on_every_instruction_set() {
    let counts = [1, 4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284];
    for cpu in simd::supported() {
        for (depth, count) in counts.into_iter().enumerate() {
            let found = perft(cpu, &Position::default(), depth as u32, UNINTERRUPTED).unwrap();
            assert_eq!(found, count, "depth {depth} on {cpu:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kernels_match_the_plain_version((own, other) in sides()) {
        for cpu in simd::supported() {
            let moves = with_cpu!(cpu, |cpu| kernels::moves(cpu, own, other));
            prop_assert_eq!(moves & (own | other), 0);
            for square in Bits(!(own | other)) {
                let expected = plain_flips(own, other, square);
                let flips = with_cpu!(cpu, |cpu| kernels::flips(cpu, own, other, square));
                prop_assert_eq!(flips, expected);
                prop_assert_eq!(moves >> square & 1 == 1, expected != 0);
            }
            for (rank, square) in Bits(own).enumerate() {
                prop_assert_eq!(with_cpu!(cpu, |cpu| kernels::nth_bit(cpu, own, rank)), square);
            }
        }
    }

    #[test]
    fn stability_points_match_the_plain_version((_, discs) in sides()) {
        let filled = |square| {
            DIRECTIONS.iter().filter(|&&way| beyond(square, way).all(|bit| discs & bit != 0)).count()
        };
        let expected: usize = Bits(discs).map(filled).sum();
        prop_assert_eq!(features::stability_points(discs) as usize, expected);
    }

    #[test]
    fn stable_discs_survive_any_filling_of_the_board((other, own) in sides(), colours: u64) {
        let stable = features::stable_discs(own, other);
        prop_assert_eq!(stable & plyground::games::othello::CORNERS, own & plyground::games::othello::CORNERS);
        let mut sides = [own, other];
        for square in Bits(!(own | other)) {
            let mover = (colours >> square & 1) as usize;
            let flipped = plain_flips(sides[mover], sides[1 - mover], square);
            prop_assert_eq!(flipped & stable, 0);
            sides[mover] |= flipped | 1 << square;
            sides[1 - mover] ^= flipped;
        }
    }

    #[test]
    fn bitboards_turn_as_their_squares_do(bits: u64) {
        for turn in Symmetry::all() {
            let expected: u64 = Bits(bits).map(|square| 1 << turn.apply(square, 8)).sum();
            prop_assert_eq!(symmetry::transformed(bits, turn), expected);
        }
    }
}
