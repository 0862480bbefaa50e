//! Othello's kernels and features against published counts and square-by-square versions.

use plyground::game::symmetry::Symmetry;
use plyground::game::{Color, Rules};
use plyground::games::othello::bitboard::Bitboard;
use plyground::games::othello::geometry::{Geometry, Variant};
use plyground::games::othello::layout::{Centered, Standard};
use plyground::games::othello::{Position, VariantPosition, perft, symmetry};
use plyground::support::bits::Bits;
use plyground::support::poll::UNINTERRUPTED;
use plyground::support::random::Rng;
use plyground::support::simd::{self, Scalar};
use plyground::with_cpu;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DIRECTIONS: [(i32, i32); 8] =
    [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)];

fn beyond(size: usize, square: usize, (down, right): (i32, i32)) -> impl Iterator<Item = u128> {
    let (size, square) = (size as i32, square as i32);
    (1..size)
        .map(move |step| (square / size + step * down, square % size + step * right))
        .take_while(move |(row, column)| (0..size).contains(row) && (0..size).contains(column))
        .map(move |(row, column)| 1 << (size * row + column))
}

fn plain_flips(size: usize, own: u128, other: u128, square: usize) -> u128 {
    let enclosed = |direction| {
        let ray = || beyond(size, square, direction);
        let run: Vec<_> = ray().take_while(|bit| other & bit != 0).collect();
        ray().nth(run.len()).filter(|bit| own & bit != 0).map(|_| run.iter().sum::<u128>())
    };
    DIRECTIONS.into_iter().filter_map(enclosed).sum()
}

/// Sparse and crowded boards, some with long runs of one colour.
fn sides() -> impl Strategy<Value = (u128, u128)> {
    any::<([u128; 6], bool, bool)>().prop_map(|(bits, crowded, lopsided)| {
        let occupied = if crowded { bits[0] | bits[1] | bits[2] } else { bits[0] };
        let own = if lopsided { bits[3] & bits[4] & bits[5] } else { bits[3] };
        (occupied & own, occupied & !own)
    })
}

/// Runs a check on each size, with the discs that lie on its board.
macro_rules! on_every_size {
    ($check:ident, $sides:expr $(, $more:expr)?) => {
        let within = |size: usize| [$sides.0, $sides.1].map(|bits| bits & ((1 << (size * size)) - 1));
        $check::<Standard>(Centered, within(8) $(, $more)?);
        for variant in [Variant::Four, Variant::Six, Variant::Ten] {
            $check(variant, within(variant.size()) $(, $more)?);
        }
    };
}

fn empty_squares(size: usize, taken: u128) -> impl Iterator<Item = usize> {
    (0..size * size).filter(move |square| taken >> square & 1 == 0)
}

fn check_kernels<G: Geometry>(geometry: G, sides: [u128; 2]) {
    let (size, [own, other]) = (geometry.size(), sides.map(G::Bits::truncated));
    for cpu in simd::supported() {
        let mut legal = 0;
        for square in empty_squares(size, sides[0] | sides[1]) {
            let expected = plain_flips(size, sides[0], sides[1], square);
            let flips = with_cpu!(cpu, |cpu| geometry.flips(cpu, own, other, square));
            assert_eq!(flips.into(), expected);
            legal |= u128::from(expected != 0) << square;
        }
        assert_eq!(with_cpu!(cpu, |cpu| geometry.moves(cpu, own, other)).into(), legal);
        for (rank, square) in own.squares().enumerate() {
            assert_eq!(with_cpu!(cpu, |cpu| geometry.nth_square(cpu, own, rank)), square);
        }
        assert_eq!(with_cpu!(cpu, |cpu| geometry.nth_square(cpu, G::Bits::EMPTY, 0)), size * size);
    }
}

fn check_stability_points<G: Geometry>(geometry: G, [_, discs]: [u128; 2]) {
    let is_filled = |square, way| beyond(geometry.size(), square, way).all(|bit| discs & bit != 0);
    let filled = |square| DIRECTIONS.into_iter().filter(|&way| is_filled(square, way)).count();
    let expected: usize = discs.squares().map(filled).sum();
    assert_eq!(geometry.masks().stability_points(G::Bits::truncated(discs)) as usize, expected);
}

fn check_stable_discs<G: Geometry>(geometry: G, mut sides: [u128; 2], colours: u128) {
    let (masks, [other, own]) = (geometry.masks(), sides.map(G::Bits::truncated));
    let stable = masks.stable_discs(own, other);
    assert_eq!(stable & masks.corners, own & masks.corners);
    for square in empty_squares(masks.size, sides[0] | sides[1]) {
        let mover = (colours >> square & 1) as usize;
        let flipped = plain_flips(masks.size, sides[mover], sides[1 - mover], square);
        assert_eq!(flipped & stable.into(), 0);
        sides[mover] |= flipped | 1 << square;
        sides[1 - mover] ^= flipped;
    }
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

fn check_playout(start: impl Rules, seed: u64) {
    let (mut end, mut rng) = (start.clone(), Rng::new(&[seed]));
    while !end.is_over() {
        end.play(Scalar, end.random_move(Scalar, &mut rng).unwrap()).unwrap();
    }
    let expected = (end.utility(), rng.next_u64());
    for cpu in simd::supported() {
        let mut rng = Rng::new(&[seed]);
        let utility = with_cpu!(cpu, |cpu| start.playout(cpu, &mut rng)).unwrap();
        assert_eq!((utility, rng.next_u64()), expected);
    }
}

/// Some of the boards are further on than others, or over.
fn check_playouts_side_by_side<P: Rules>(mut position: P, seed: u64) {
    let (mut rng, mut starts) = (Rng::new(&[seed]), Vec::new());
    for _ in 0..=rng.below(P::PLAYOUT_LANES) {
        starts.push(position.clone());
        if !position.is_over() {
            position.play(Scalar, position.random_move(Scalar, &mut rng).unwrap()).unwrap();
        }
    }
    let streams = || (0..starts.len() as u64).map(|lane| Rng::new(&[seed, lane]));
    let alone =
        |(start, mut rng): (&P, Rng)| (start.playout(Scalar, &mut rng).unwrap(), rng.next_u64());
    let expected: Vec<_> = starts.iter().zip(streams()).map(alone).collect();
    for cpu in simd::supported() {
        let (mut rngs, mut utilities) = (Vec::from_iter(streams()), vec![0.0; starts.len()]);
        with_cpu!(cpu, |cpu| P::playouts(cpu, &starts, &mut rngs, &mut utilities)).unwrap();
        let draws = rngs.iter_mut().map(Rng::next_u64);
        assert_eq!(Vec::from_iter(utilities.into_iter().zip(draws)), expected);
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
    fn kernels_match_the_plain_version(sides in sides()) {
        on_every_size!(check_kernels, sides);
    }

    #[test]
    fn stability_points_match_the_plain_version(sides in sides()) {
        on_every_size!(check_stability_points, sides);
    }

    #[test]
    fn stable_discs_survive_any_filling_of_the_board(sides in sides(), colours: u128) {
        on_every_size!(check_stable_discs, sides, colours);
    }

    #[test]
    fn a_playout_is_a_game_of_random_moves((black, white) in sides(), seed: u64) {
        let (squares, turn) = (Variant::Six.masks().squares, [Color::Black, Color::White][seed as usize % 2]);
        check_playout(VariantPosition::on(Variant::Six, black & squares, white & squares, turn).unwrap(), seed);
        check_playout(Position::new(black as u64, white as u64, turn).unwrap(), seed);
    }

    #[test]
    fn playouts_side_by_side_are_those_played_alone((black, white) in sides(), seed: u64) {
        let (squares, turn) = (Variant::Six.masks().squares, [Color::Black, Color::White][seed as usize % 2]);
        check_playouts_side_by_side(VariantPosition::on(Variant::Six, black & squares, white & squares, turn).unwrap(), seed);
        check_playouts_side_by_side(Position::new(black as u64, white as u64, turn).unwrap(), seed);
    }

    #[test]
    fn bitboards_turn_as_their_squares_do(bits: u64) {
        for turn in Symmetry::all() {
            let expected: u64 = Bits(bits).map(|square| 1 << turn.apply(square, 8)).sum();
            prop_assert_eq!(symmetry::transformed(bits, turn), expected);
            let small = bits >> (64 - 36);
            let expected: u64 = Bits(small).map(|square| 1 << turn.apply(square, 6)).sum();
            prop_assert_eq!(Variant::Six.transformed(small.into(), turn), u128::from(expected));
        }
    }
}
