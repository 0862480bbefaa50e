//! The engine's shortcuts against the rules, and against plain sums.

use std::sync::Arc;

use super::chance::StratifiedSampler;
use super::evaluation::Evaluator;
use super::ranking::{MAX_TOP_MOVES, Ranking};
use super::{Engine, Model};
use crate::game::{Move, Rules};
use crate::games::lines::cells::{CELLS, members};
use crate::games::lines::{Options, Position, Scoring};
use crate::search::Limits;
use crate::support::poll::UNINTERRUPTED;
use crate::support::random::Rng;
use crate::support::simd::{self, Scalar};

/// Every unfinished position of some random games.
fn positions(games: u64, show_cells: bool) -> Vec<Position> {
    let (mut positions, mut rng) = (Vec::new(), Rng::new(&[games]));
    for seed in 0..games {
        let mut position = Position::deal(Options { scoring: Scoring::Balls, show_cells }, seed);
        while !position.is_over() {
            positions.push(position);
            let action = position.random_move(Scalar, &mut rng).unwrap();
            position.step(Scalar, action, &mut rng).unwrap();
        }
    }
    positions
}

fn moves(position: &Position) -> Vec<Move> {
    position.all_legal_moves().unwrap()
}

#[test]
fn top_moves_are_legal_and_complete_if_they_fit() {
    let model = Model::trained();
    let evaluator = Evaluator::new(Scalar, &model);
    for position in [positions(20, false), positions(20, true)].concat() {
        let legal = moves(&position);
        let mut listed: Vec<_> =
            evaluator.top_moves_without_landing(&position, MAX_TOP_MOVES).moves().collect();
        listed.sort_unstable();
        listed.dedup();
        assert_eq!(listed.len(), legal.len().min(MAX_TOP_MOVES));
        listed.extend(evaluator.top_moves(&position, MAX_TOP_MOVES).moves());
        assert!(listed.iter().all(|action| legal.contains(action)), "{position}");
    }
}

#[test]
fn top_moves_are_in_the_order_of_the_weights_that_training_steps() {
    let model = Model::trained();
    let (positions, mut found_best) = (positions(10, false), 0);
    for position in &positions {
        let (balls, empty) = position.masks();
        let ranking = Ranking::new(balls, empty);
        let score = |action| {
            let mut score = 0.0;
            ranking.for_each_weight(action, |index, sign| score += sign * model.ranking[index]);
            score
        };
        let listed: Vec<f32> = ranking.top_moves(&model.ranking, 8).moves().map(score).collect();
        assert!(listed.is_sorted_by(|first, second| first + 1e-3 >= *second), "{listed:?}");
        let best = moves(position).into_iter().map(score).fold(f32::MIN, f32::max);
        found_best += usize::from(listed[0] + 1e-3 >= best);
    }
    // A move along one line is missed if its two halves look worse than the whole.
    assert!(found_best * 100 >= positions.len() * 97, "{found_best} of {}", positions.len());
}

#[test]
fn sampled_balls_land_on_every_empty_cell_alike() {
    const SAMPLES: usize = 40_000;
    for show_cells in [false, true] {
        // The sampler is of another board, as it is deep in a rollout.
        let game = positions(1, show_cells);
        let (mut sampler, start) = (StratifiedSampler::new(&game[14], Rng::new(&[0])), game[12]);
        let (mut hits, mut open) = ([0; CELLS], 0);
        for _ in 0..SAMPLES {
            let mut position = start;
            sampler.sample().land(&mut position);
            let (before, after) = (start.masks().1, position.masks().1);
            assert_eq!((before ^ after).count_ones(), 3);
            let shown = position.landing().into_iter().flatten().map(usize::from);
            assert_eq!(shown.clone().count(), if show_cells { 3 } else { 0 });
            let landed = members(if show_cells { 0 } else { before ^ after });
            shown.chain(landed).for_each(|cell| hits[cell] += 1);
            open = if show_cells { after } else { before };
        }
        let expected = (3 * SAMPLES) as f64 / f64::from(open.count_ones());
        for cell in members(open) {
            assert!((f64::from(hits[cell]) - expected).abs() < 4.0 * expected.sqrt(), "{hits:?}");
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_search() {
    let engine = Engine::new(Model::trained(), Limits { nodes: Some(600), ..Limits::default() });
    for position in [positions(1, false), positions(1, true)].concat() {
        let search = |cpu| {
            let found = Engine { cpu, ..engine.clone() }.choose(&position, UNINTERRUPTED).unwrap();
            (found.action, found.score, found.nodes)
        };
        let found: Vec<_> = simd::supported().into_iter().map(search).collect();
        assert!(found.iter().all(|each| *each == found[0]), "{found:?}");
    }
}

#[test]
fn the_largest_weights_still_give_legal_moves() {
    for weight in [-1000.0, 0.0, 1000.0] {
        let weights = vec![weight; Model::trained().weights().len()];
        let model = Arc::new(Model::trained().with_weights(&weights).unwrap());
        let engine = Engine::new(model, Limits { nodes: Some(200), ..Limits::default() });
        for position in positions(1, true) {
            let found = engine.choose(&position, UNINTERRUPTED).unwrap();
            assert!(moves(&position).contains(&found.action));
            assert!((0.0..=81.0).contains(&found.score.unwrap()));
        }
    }
}
