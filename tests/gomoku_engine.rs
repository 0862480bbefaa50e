//! Gomoku's engine and solver against exhaustive searches that know only the rules.

use std::collections::{HashMap, HashSet};

use plyground::game::{Color, Encoding, Grid, Move, Rules};
use plyground::games::gomoku::engine::{Engine, Network, ScoredMove, Settings, solve};
use plyground::games::gomoku::{Position, RULES, Rule, Variant};
use plyground::search::{Limits, WIN};
use plyground::support::poll::UNINTERRUPTED;
use plyground::support::random::Rng;
use plyground::support::simd::{self, AnyCpu, Scalar};

fn after(position: &Position, action: Move) -> Position {
    let mut next = position.clone();
    next.play(Scalar, action).unwrap();
    next
}

/// 1, 0 or -1 for the mover under perfect play.
fn perfect(position: &Position, known: &mut HashMap<u64, i8>) -> i8 {
    if position.is_over() {
        return position.utility() as i8 * position.turn().sign();
    }
    if let Some(&value) = known.get(&position.key()) {
        return value;
    }
    let mut best = -1;
    for action in position.all_legal_moves().unwrap() {
        if best < 1 {
            best = best.max(-perfect(&after(position, action), known));
        }
    }
    known.insert(position.key(), best);
    best
}

fn fives(position: &Position) -> Vec<Move> {
    let moves = if position.is_over() { Vec::new() } else { position.all_legal_moves().unwrap() };
    moves.into_iter().filter(|&action| after(position, action).utility() != 0.0).collect()
}

fn cells(position: &Position) -> Vec<i8> {
    (0..position.num_actions()).map(|cell| position.cell(cell)).collect()
}

/// The position with the other side to move.
fn passed(position: &Position) -> Position {
    Position::from_cells(position.rules(), &cells(position), position.turn().other()).unwrap()
}

/// Whether the mover makes five within `plies`, threatening it with every move.
fn wins_by_fours(position: &Position, plies: usize) -> bool {
    let forces = |action| {
        let next = after(position, action);
        let loses = |reply| {
            let last = after(&next, reply);
            !last.is_over() && wins_by_fours(&last, plies - 2)
        };
        !next.is_over()
            && !fives(&passed(&next)).is_empty()
            && next.all_legal_moves().unwrap().into_iter().all(loses)
    };
    !fives(position).is_empty()
        || (plies >= 3 && position.all_legal_moves().unwrap().into_iter().any(forces))
}

/// An unfinished game with a few empty points, among patches of each colour that make many threats.
fn crowded(rule: Rule, empties: usize, rng: &mut Rng) -> Position {
    let size = 5 + rng.below(4);
    let rules = Variant::new(size as i64, rule, 5).unwrap();
    loop {
        let (mut cells, common) = (Vec::new(), rng.pick(&[1, -1]));
        for cell in 0..size * size {
            let beside = usize::checked_sub(cell, rng.pick(&[1, size - 1, size, size + 1]));
            let copied = beside.filter(|_| rng.unit() < 0.3).map(|beside| cells[beside]);
            cells.push(copied.unwrap_or_else(|| rng.pick(&[1, -1, common])));
        }
        let turn = Color::from_sign(rng.pick(&[1, -1, common]).into()).unwrap();
        // Each gap goes where it takes a five away, while there is one.
        for _ in 0..empties {
            let runs = [1, -1].into_iter().flat_map(|side| {
                let own: Vec<i8> =
                    cells.iter().map(|&cell| if cell == side { side } else { 0 }).collect();
                Position::from_cells(rules, &own, turn).unwrap().winning_line()
            });
            let mut choices: Vec<usize> = runs.map(usize::from).collect();
            if choices.is_empty() {
                choices = threatening_stones(rules, &cells);
            }
            cells[rng.pick(&choices)] = 0;
        }
        if let Some(position) =
            Position::from_cells(rules, &cells, turn).ok().filter(|p| !p.is_over())
        {
            return position;
        }
    }
}

/// The stones of a four, if there is one, so that the win is not always at hand; or else any.
fn threatening_stones(rules: Variant, cells: &[i8]) -> Vec<usize> {
    let mut stones: Vec<usize> = (0..cells.len()).collect();
    for color in [Color::Black, Color::White] {
        let Ok(position) = Position::from_cells(rules, cells, color) else { continue };
        if let Some(&five) = fives(&position).first() {
            stones = after(&position, five).winning_line().into_iter().map(usize::from).collect();
        }
    }
    stones.retain(|&cell| cells[cell] != 0);
    stones
}

fn prove(position: &Position, threes: bool, cpu: AnyCpu) -> Option<Vec<Move>> {
    let limits = Limits { nodes: Some(20_000), ..Limits::default() };
    let proof = solve(&Network::trained(), position, threes, limits, cpu, UNINTERRUPTED);
    proof.unwrap().map(|proof| proof.pv)
}

fn rank(position: &Position, limits: Limits, cpu: AnyCpu) -> (ScoredMove, u64) {
    let mut engine = Engine::new(Settings { cpu, ..Settings::new(Network::trained(), limits) });
    let (mut best_moves, nodes) = engine.rank(position, 1, UNINTERRUPTED).unwrap();
    (best_moves.swap_remove(0), nodes)
}

/// Plays a line, each move of which must be legal.
fn followed(position: &Position, line: &[Move]) -> Position {
    line.iter().fold(position.clone(), |position, action| {
        assert!(position.all_legal_moves().unwrap().contains(action), "{line:?} in\n{position}");
        after(&position, *action)
    })
}

fn each_crowded(count: u64, empties: usize, mut check: impl FnMut(&Position)) {
    for (_, rule) in RULES {
        for seed in 0..count {
            let rng = &mut Rng::new(&[seed, empties as u64]);
            check(&crowded(rule, empties - rng.below(empties / 2), rng));
        }
    }
}

#[test]
fn every_move_of_a_proof_wins_under_perfect_play() {
    let mut long = 0;
    each_crowded(700, 12, |position| {
        let Some(line) = prove(position, true, simd::chosen()) else { return };
        let known = &mut HashMap::new();
        for plies in (1..=line.len()).step_by(2) {
            let next = followed(position, &line[..plies]);
            assert_eq!(perfect(&next, known), -1, "{line:?} in\n{position}");
        }
        assert_eq!(followed(position, &line).utility() as i8, position.turn().sign());
        long += usize::from(line.len() >= 5);
    });
    assert!(long >= 50, "{long}");
}

/// Plays the solver's moves against every legal reply, until each branch ends in a five.
fn beats_every_defence(position: &Position, beaten: &mut HashSet<u64>) -> bool {
    if !beaten.insert(position.key()) || !fives(position).is_empty() {
        return true;
    }
    prove(position, true, simd::chosen()).is_some_and(|line| {
        let next = followed(position, &line[..1]);
        let mut replies =
            next.all_legal_moves().unwrap().into_iter().map(|reply| after(&next, reply));
        !next.is_over() && replies.all(|last| !last.is_over() && beats_every_defence(&last, beaten))
    })
}

#[test]
fn proofs_by_threes_beat_every_defence() {
    // Black has room to spare only on the largest board, where the solver leaves more replies out.
    for (size, count, most_plies) in [(7, 8, 11), (8, 2, 9), (11, 1, 5)] {
        for (_, rule) in RULES {
            let start = Position::new(Variant::new(size, rule, 5).unwrap(), Color::Black).unwrap();
            let drawn = (0..).map(|seed| {
                let (mut position, rng) = (start.clone(), &mut Rng::new(&[seed]));
                for _ in 0..10 + rng.below(9) {
                    if !position.is_over() {
                        position = after(&position, position.random_move(Scalar, rng).unwrap());
                    }
                }
                position
            });
            let needs_threes = |position: &Position| {
                prove(position, false, simd::chosen()).is_none()
                    && prove(position, true, simd::chosen()).is_some_and(|l| l.len() <= most_plies)
            };
            for position in drawn.filter(needs_threes).take(count) {
                assert!(beats_every_defence(&position, &mut HashSet::new()), "\n{position}");
            }
        }
    }
}

#[test]
fn fours_find_the_shortest_win_that_there_is() {
    let mut long = 0;
    each_crowded(400, 16, |position| {
        let plies = prove(position, false, simd::chosen()).map(|line| line.len());
        let shortest = (1..=15).step_by(2).find(|&plies| wins_by_fours(position, plies));
        assert_eq!(plies, shortest, "\n{position}");
        long += usize::from(plies >= Some(5));
    });
    assert!(long >= 50, "{long}");
}

#[test]
fn even_one_node_takes_a_five_and_blocks_one() {
    let (mut taken, mut blocked) = (0, 0);
    each_crowded(700, 6, |position| {
        let is_safe = |action| fives(&after(position, action)).is_empty();
        let threatened = !fives(&passed(position)).is_empty();
        for nodes in [1, 50] {
            let limits = Limits { nodes: Some(nodes), ..Limits::default() };
            let (ScoredMove { pv: line, score, .. }, spent) =
                rank(position, limits, simd::chosen());
            followed(position, &line);
            assert!(spent <= nodes);
            if !fives(position).is_empty() {
                assert!(fives(position).contains(&line[0]) && score == WIN - 1.0, "\n{position}");
                taken += 1;
            } else if threatened && position.all_legal_moves().unwrap().into_iter().any(is_safe) {
                assert!(is_safe(line[0]), "\n{position}");
                blocked += 1;
            }
        }
    });
    assert!(taken >= 100 && blocked >= 100, "{taken} taken and {blocked} blocked");
}

#[test]
fn a_deep_search_plays_small_endings_perfectly() {
    let mut mattered = 0;
    each_crowded(250, 9, |position| {
        let known = &mut HashMap::new();
        let best = perfect(position, known);
        let (found, _) = rank(position, Limits::depth(14), simd::chosen());
        let mut keeps = |action| -perfect(&after(position, action), known) == best;
        assert!(keeps(found.pv[0]), "{found:?} in\n{position}");
        mattered += usize::from(!position.all_legal_moves().unwrap().into_iter().all(keeps));
    });
    assert!(mattered >= 200, "{mattered}");
}

fn middle_game(rule: Rule, size: i64) -> Position {
    let start = Position::new(Variant::new(size, rule, 5).unwrap(), Color::Black).unwrap();
    let points = [(7, 7), (7, 8), (6, 8), (8, 6), (6, 6), (6, 7), (8, 9), (5, 5)];
    followed(&start, &points.map(|(row, column)| (row * size + column) as Move))
}

#[test]
fn every_instruction_set_searches_the_same_tree() {
    for (size, (_, rule)) in [15, 20, 15, 26].into_iter().zip(RULES) {
        let position = middle_game(rule, size);
        let results = simd::supported()
            .into_iter()
            .map(|cpu| (rank(&position, Limits::depth(9), cpu), prove(&position, true, cpu)));
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

/// Any change to the search or the weights shows here. Keep one only on the evidence of a match.
#[test]
fn a_fixed_search_visits_a_fixed_number_of_nodes() {
    let (found, nodes) = rank(&middle_game(Rule::Freestyle, 15), Limits::depth(10), simd::chosen());
    assert_eq!((found.pv[0], found.score, nodes), (130, 449.0, 1928));
}
