//! Othello's solver and engine against plain minimax, on every instruction set.

use std::sync::Arc;

use plyground::game::symmetry::Symmetry;
use plyground::game::{Color, Move, Rules, Symmetric};
use plyground::games::othello::bitboard::Bitboard;
use plyground::games::othello::engine::{
    AnyEvaluator, Engine, NetworkEvaluator, PatternEvaluator, Settings, Solver,
};
use plyground::games::othello::geometry::{Geometry, Variant};
use plyground::games::othello::layout::{Centered, Standard};
use plyground::games::othello::{GenericPosition, PASS, Position, kernels};
use plyground::search::{Heuristic, Limits};
use plyground::support::bits::Bits;
use plyground::support::poll::UNINTERRUPTED;
use plyground::support::random::Rng;
use plyground::support::simd::{self, Scalar};

fn moves<G: Geometry>(position: &GenericPosition<G>) -> Vec<Move> {
    position.all_legal_moves().unwrap()
}

/// Textbook alpha-beta, which with no bounds is minimax.
fn perfect<G: Geometry>(position: &GenericPosition<G>, mut alpha: i32, beta: i32) -> i32 {
    if position.is_over() {
        return position.mover_margin();
    }
    for action in moves(position) {
        alpha = alpha.max(-perfect(&position.after(Scalar, action), -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

fn minimax(evaluator: &dyn Heuristic<Position>, position: &Position, depth: u32) -> f64 {
    if depth == 0 || position.is_over() {
        return evaluator.value(position);
    }
    let score = |action| {
        -minimax(evaluator, &position.after(Scalar, action), depth - u32::from(action != PASS))
    };
    moves(position).into_iter().map(score).fold(f64::MIN, f64::max)
}

fn played_on<G: Geometry>(geometry: G, empties: u32, seed: u64) -> GenericPosition<G> {
    let mut position = GenericPosition::opening(geometry, "standard", Color::Black).unwrap();
    let mut rng = Rng::new(&[seed]);
    while position.empties() > empties && !position.is_over() {
        position = position.after(Scalar, position.random_move(Scalar, &mut rng).unwrap());
    }
    position
}

fn played_at_random(empties: u32, seed: u64) -> Position {
    played_on(Centered, empties, seed)
}

/// Scattered discs, nearly all of one colour: these bring passes and wipe-outs.
fn lopsided<G: Geometry>(geometry: G, empties: u32, seed: u64) -> GenericPosition<G> {
    let (mut rng, squares) = (Rng::new(&[seed]), geometry.num_squares());
    let mut occupied = u64::MAX >> (64 - squares);
    while squares as u32 - occupied.count_ones() < empties {
        occupied &= !(1 << rng.below(squares));
    }
    let few = (0..2 + seed % 4).fold(occupied, |few, _| few & rng.next_u64());
    let [black, white] = [few, occupied ^ few].map(|discs| G::Bits::truncated(discs.into()));
    GenericPosition::on(geometry, black, white, rng.pick(&[Color::Black, Color::White])).unwrap()
}

/// The patterns or the network, by turns. Each has its own settings of the searches.
fn either_evaluator(turn: u64) -> AnyEvaluator {
    match turn % 2 {
        0 => AnyEvaluator::Patterns(PatternEvaluator::trained()),
        _ => AnyEvaluator::Network(NetworkEvaluator::trained()),
    }
}

fn solver(cpu: simd::AnyCpu) -> Solver {
    Solver { cpu, ..Solver::default() }
}

/// Asserts that the solver finds `expected`, with a legal line that ends in it.
fn assert_solves<G: Geometry>(
    solver: Solver,
    evaluator: &AnyEvaluator,
    position: &GenericPosition<G>,
    expected: i32,
) -> Vec<Move> {
    let found = solver.solve_ordered(evaluator, position, UNINTERRUPTED).unwrap();
    assert_eq!(found.score, expected, "{solver:?} on\n{position}");
    let end = found.line.iter().fold(*position, |position, action| {
        assert!(moves(&position).contains(action));
        position.after(Scalar, *action)
    });
    assert!(end.is_over());
    assert_eq!(end.disc_margin() * i32::from(position.turn().sign()), expected);

    let quick = Solver { outcome_only: true, ..solver };
    let outcome = quick.solve_ordered(evaluator, position, UNINTERRUPTED).unwrap();
    assert_eq!(outcome.score, expected.signum());
    if let Some(&action) = outcome.line.first() {
        let reply = quick.solve_ordered(evaluator, &position.after(Scalar, action), UNINTERRUPTED);
        assert_eq!(-reply.unwrap().score, expected.signum());
    }
    found.line
}

fn assert_agrees_with_plain_search<G: Geometry>(geometry: G, seeds: u64) {
    let (mut passes, mut wipe_outs, mut early_ends) = (0, 0, 0);
    for seed in 0..seeds {
        let empties = seed as u32 % 13;
        for position in [played_on(geometry, empties, seed), lopsided(geometry, empties, seed)] {
            let expected = perfect(&position, -65, 65);
            for cpu in simd::supported() {
                let line = assert_solves(solver(cpu), &either_evaluator(seed), &position, expected);
                let discs = line.iter().filter(|&&action| action != position.pass_move()).count();
                passes += line.len() - discs;
                early_ends += usize::from(discs < empties as usize);
            }
            wipe_outs += usize::from(expected.abs() == geometry.num_squares() as i32);
        }
    }
    assert!(passes > 100 && wipe_outs > 20 && early_ends > 20, "{passes} {wipe_outs} {early_ends}");
}

#[test]
fn the_solver_agrees_with_plain_search() {
    assert_agrees_with_plain_search::<Standard>(Centered, 520);
}

#[test]
fn the_solver_agrees_with_plain_search_on_small_boards() {
    assert_agrees_with_plain_search(Variant::Four, 260);
    assert_agrees_with_plain_search(Variant::Six, 260);
}

#[test]
fn the_selective_iterations_and_threads_change_no_score_on_six_by_six() {
    let position = played_on(Variant::Six, 17, 0);
    let found = Solver::default().solve(&position, UNINTERRUPTED);
    let expected = found.unwrap().score;
    assert_eq!(perfect(&position, expected - 1, expected + 1), expected);
    for cpu in simd::supported() {
        assert_solves(
            Solver { threads: 2, ..solver(cpu) },
            &either_evaluator(0),
            &position,
            expected,
        );
    }
}

#[test]
fn threads_and_tiny_tables_change_no_score() {
    for seed in 0..4 {
        let position =
            if seed == 0 { lopsided(Centered, 16, 1) } else { played_at_random(16, seed) };
        // Plain search would take minutes to find the margin, so it only confirms it.
        let found = Solver::default().solve(&position, UNINTERRUPTED);
        let expected = found.unwrap().score;
        if seed < 2 {
            assert_eq!(perfect(&position, expected - 1, expected + 1), expected);
        }
        for cpu in simd::supported() {
            for (threads, table_bytes) in [(1, 256), (2, 1 << 20), (3, 1 << 10), (8, 1 << 20)] {
                let solver = Solver { threads, table_bytes, ..solver(cpu) };
                for evaluator in [0, 1].map(either_evaluator) {
                    assert_solves(solver, &evaluator, &position, expected);
                }
            }
        }
    }
}

#[test]
fn the_last_square_is_counted_as_it_flips() {
    let mut rng = Rng::new(&[1]);
    for round in 0..2000 {
        let discs = (0..=round % 4).fold(u64::MAX, |discs, _| discs & rng.next_u64());
        for square in Bits(!discs) {
            let flips = kernels::flips::<Standard>(Scalar, discs, !discs ^ 1 << square, square);
            assert_eq!(kernels::last_flips(discs, square), flips.count_ones() as i32);
        }
    }
}

#[test]
fn the_evaluation_is_the_same_under_every_symmetry() {
    let trained = PatternEvaluator::trained();
    let mut rng = Rng::new(&[2]);
    let noise: Vec<_> =
        trained.weights().iter().map(|_| rng.below(17) as f64 / 8.0 - 1.0).collect();
    let evaluator = trained.with_weights(&noise).unwrap();
    assert_eq!(evaluator.weights(), noise);
    for seed in 0..300 {
        let position = played_at_random(1 + seed as u32 % 60, seed);
        for symmetry in Symmetry::all() {
            assert_eq!(
                evaluator.value(&position.transformed(symmetry)),
                evaluator.value(&position)
            );
        }
    }
}

/// Random weights, under which some units are off, some active and some clipped.
fn noisy_network() -> Arc<NetworkEvaluator> {
    let (untrained, mut rng) = (NetworkEvaluator::untrained(), Rng::new(&[3]));
    let noisy = |weight: &f64| weight + 0.3 * (rng.unit() - 0.5);
    let weights: Vec<_> = untrained.weights().iter().map(noisy).collect();
    Arc::new(untrained.with_weights(&weights).unwrap())
}

#[test]
fn a_network_searches_alike_on_every_instruction_set_and_changes_no_exact_score() {
    let evaluator = AnyEvaluator::Network(noisy_network());
    let search = |cpu| {
        let settings = Settings { cpu, ..Settings::new(evaluator.clone(), Limits::depth(6)) };
        Engine::new(settings).rank(&played_at_random(40, 7), 3, UNINTERRUPTED).unwrap()
    };
    let endgame = played_at_random(13, 7);
    for cpu in simd::supported() {
        assert_eq!(search(cpu), search(simd::AnyCpu::Scalar(Scalar)));
        let solved = solver(cpu).solve_ordered(&evaluator, &endgame, UNINTERRUPTED).unwrap();
        assert_eq!(solved.score, perfect(&endgame, -65, 65));
    }
}

#[test]
fn without_probcut_each_move_has_its_minimax_score() {
    let (patterns, network) = (PatternEvaluator::trained(), noisy_network());
    assert_minimax_scores(&AnyEvaluator::Patterns(patterns.clone()), &*patterns);
    assert_minimax_scores(&AnyEvaluator::Network(network.clone()), &*network);
}

fn assert_minimax_scores(evaluator: &AnyEvaluator, heuristic: &dyn Heuristic<Position>) {
    for seed in 0..60 {
        let (depth, empties) = (1 + seed as u32 % 5, 7 + seed as u32 * 7 % 50);
        let position = if seed % 3 == 0 {
            lopsided(Centered, 12, seed)
        } else {
            played_at_random(empties, seed)
        };
        if position.is_over() {
            continue;
        }
        let defaults = Settings::new(evaluator.clone(), Limits::depth(depth));
        let mut engine = Engine::new(Settings { selective: false, endgame: Some(0), ..defaults });
        let (scored_moves, _) = engine.rank(&position, 64, UNINTERRUPTED).unwrap();
        assert_eq!(scored_moves.len(), moves(&position).len());
        assert!(scored_moves.is_sorted_by(|a, b| a.score >= b.score));
        for scored_move in scored_moves {
            let (action, child) =
                (scored_move.line[0], position.after(Scalar, scored_move.line[0]));
            assert_eq!(
                scored_move.score,
                -minimax(heuristic, &child, depth - u32::from(action != PASS))
            );
        }
    }
}

/// These counts change with any change to the searches or the weights, which needs its evidence.
#[test]
fn fixed_searches_visit_known_numbers_of_nodes_on_every_instruction_set() {
    assert_node_counts(&either_evaluator(0), [39132, 201101, 1170961]);
    assert_node_counts(&either_evaluator(1), [7895, 206278, 750594]);
}

fn assert_node_counts(evaluator: &AnyEvaluator, expected: [u64; 3]) {
    for cpu in simd::supported() {
        let search = |limits, empties| {
            let mut engine =
                Engine::new(Settings { cpu, ..Settings::new(evaluator.clone(), limits) });
            engine.rank(&played_at_random(empties, 7), 1, UNINTERRUPTED).unwrap().1
        };
        let solved = solver(cpu).solve_ordered(evaluator, &played_at_random(19, 7), UNINTERRUPTED);
        let by_nodes = Limits { nodes: Some(200_000), ..Limits::default() };
        let counts = [search(Limits::depth(12), 40), search(by_nodes, 24), solved.unwrap().nodes];
        assert_eq!(counts, expected, "{cpu:?}");
    }
}
