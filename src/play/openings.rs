//! Seeded openings for matches: different from each other, and roughly level.

use std::collections::HashSet;

use crate::game::board::Board;
use crate::game::{Game, Move};
use crate::search::{Agent, Request};
use crate::support::error::{Error, Result};
use crate::support::parallel::Workers;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::{require, with_cpu};

/// After this many repeats in a row, openings of the present length are taken to be used up.
const REPEATS_BEFORE_LONGER: usize = 100;
/// Lengths are tried up to this many plies beyond the usual one.
const MAX_EXTRA_PLIES: usize = 6;
const OPENING_STREAM: u64 = u64::from_le_bytes(*b"openings");

/// How level openings are picked out.
pub struct OpeningFilter<P: Game> {
    /// An opening is level if the scores of these add up to nothing.
    pub judges: Vec<Box<dyn Agent<P>>>,
    /// This many openings are drawn for each one kept.
    pub drawn_per_kept: usize,
    /// Their length, if not the game's usual one.
    pub plies: Option<usize>,
}

/// Up to `count` lines of play from `start`, no two of which end alike under symmetry. There are
/// fewer only where the game has no more to offer.
pub fn balanced_openings<P: Game>(
    start: &P,
    count: usize,
    seed: u64,
    filter: &OpeningFilter<P>,
    workers: Workers,
) -> Result<Vec<Vec<Move>>> {
    let plies = filter.plies.unwrap_or(start.opening_plies());
    let drawn =
        distinct_lines(start, plies, filter.drawn_per_kept * count, seed, &|| (workers.watch)(0))?;
    let start = Board::new(start.clone());
    let watch = |judged| (workers.watch)(judged / filter.drawn_per_kept);
    let workers = Workers { watch: &watch, ..workers };
    let imbalances = workers
        .map(drawn.len(), |index, poll| imbalance(&start.after(&drawn[index])?, filter, poll))?;
    let mut kept: Vec<usize> = (0..drawn.len()).collect();
    kept.sort_by(|&a, &b| imbalances[a].total_cmp(&imbalances[b]));
    kept.truncate(count);
    kept.sort_unstable();
    Ok(kept.into_iter().map(|index| drawn[index].clone()).collect())
}

/// Plays `plies` random candidates, unless that ends the game.
fn random_line<P: Game>(start: &P, plies: usize, rng: &mut Rng) -> Result<Option<(Vec<Move>, P)>> {
    let (mut position, mut line, mut moves) = (start.clone(), Vec::new(), Vec::new());
    while line.len() < plies && !position.is_over() {
        moves.clear();
        position.candidates(&mut moves)?;
        let action = rng.pick(&moves);
        with_cpu!(|cpu| position.play(cpu, action))?;
        require!(!position.is_chance(), "a game with chance has no fixed openings");
        line.push(action);
    }
    Ok((!position.is_over()).then_some((line, position)))
}

fn distinct_lines<P: Game>(
    start: &P,
    usual: usize,
    count: usize,
    seed: u64,
    poll: Poll,
) -> Result<Vec<Vec<Move>>> {
    let rng = &mut Rng::new(&[seed, OPENING_STREAM]);
    let (mut lines, mut seen) = (Vec::new(), HashSet::new());
    // Shorter lines come last: they serve a start that is close to the end of its game.
    for plies in (usual..=usual + MAX_EXTRA_PLIES).chain((0..usual).rev()) {
        let mut repeats = 0;
        while lines.len() < count && repeats < REPEATS_BEFORE_LONGER {
            poll()?;
            repeats += 1;
            let Some((line, position)) = random_line(start, plies, rng)? else { continue };
            if seen.insert(position.canonical_key()) {
                lines.push(line);
                repeats = 0;
            }
        }
    }
    Ok(lines)
}

fn imbalance<P: Game>(board: &Board<P>, filter: &OpeningFilter<P>, poll: Poll) -> Result<f64> {
    let mut total = 0.0;
    for judge in &filter.judges {
        let rng = &mut Rng::new(&[]);
        let request = &mut Request::new(rng, poll);
        let score = judge.fresh().search(board, request)?.score;
        total += score.ok_or_else(|| Error::Value("the judge gives no scores".into()))?;
    }
    Ok(f64::abs(total))
}
