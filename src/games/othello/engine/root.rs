//! The search of a root position: iterative deepening, and the principal variation.

use std::sync::Mutex;

use super::endgame::Selectivity;
use super::evaluation::Evaluation;
use super::node::{DISC, INFINITE, MAX_MARGIN, Node};
use super::searcher::{Abortable, Searcher};
use super::table::{Key, NO_SQUARE};
use crate::game::Move;
use crate::games::othello::PASS;
use crate::games::othello::layout::Layout;
use crate::inside;
use crate::support::bits::Bits;
use crate::support::parallel::locked;
use crate::support::simd::Cpu;

/// With fewer empty squares or less depth, starting threads takes longer than searching.
const MIN_PARALLEL_EMPTIES: u32 = 16;
const MIN_PARALLEL_DEPTH: u32 = 9;
/// From this depth, an iteration first tries a window this wide on each side of the last score.
const MIN_ASPIRATION_DEPTH: u32 = 5;
const ASPIRATION_WINDOW: i32 = 3 * DISC / 2;

/// One search of the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iteration {
    /// To a depth short of the game's end.
    Depth(u32),
    End(Selectivity),
}

impl Iteration {
    pub const EXACT: Self = Self::End(Selectivity::EXACT);
}

/// The iterations that solve a position soonest. Each leaves the next good moves and a close guess.
pub fn solving_iterations<E: Evaluation>(empties: u32) -> impl Iterator<Item = Iteration> {
    let depths = (2..=empties.saturating_sub(6) * 3 / 4).map(Iteration::Depth);
    let selective =
        (0..).zip(E::TUNING.min_empties_by_selectivity).filter(move |&(_, min)| empties >= min);
    depths
        .chain(selective.map(|(level, _)| Iteration::End(Selectivity(level))))
        .chain([Iteration::EXACT])
}

/// The best move so far, among some of the root's.
#[derive(Clone, Copy, Debug)]
pub struct RootMove {
    pub square: u8,
    /// In parts of a disc.
    pub score: i32,
    /// The iteration that chose the move.
    pub iteration: Iteration,
}

/// What a search has to find out, and with how many threads.
#[derive(Clone, Copy)]
pub struct SolveOptions {
    /// Margins of this size or more need not be told apart.
    pub decisive_margin: i32,
    pub threads: usize,
}

impl SolveOptions {
    pub const MARGIN: Self = Self { decisive_margin: MAX_MARGIN, threads: 1 };
}

impl<C: Cpu, L: Layout, E: Evaluation> Searcher<'_, C, L, E> {
    /// The best of the root's moves, of which there must be one, by static evaluation.
    pub fn best_by_evaluation(&mut self, root: &Node<L, E>) -> RootMove {
        inside!(self.cpu, {
            let mut best =
                RootMove { square: NO_SQUARE, score: -INFINITE, iteration: Iteration::Depth(1) };
            for square in Bits(root.moves) {
                self.nodes += 1;
                let score = -self.static_score(&root.after(self.cpu, square));
                if score > best.score {
                    (best.square, best.score) = (square as u8, score);
                }
            }
            best
        })
    }

    /// Improves `best` by one iteration. If that is stopped, `best` holds the best move known.
    pub fn run_iteration(
        &mut self,
        root: &Node<L, E>,
        iteration: Iteration,
        options: SolveOptions,
        best: &mut RootMove,
    ) -> Abortable<()> {
        match iteration {
            Iteration::Depth(depth) => self.aspiration_search(root, depth, options.threads, best),
            Iteration::End(selectivity) => self.mtdf(root, selectivity, options, best),
        }
    }

    /// Aspiration windows: searches near the last score, and widens until the new one is inside.
    fn aspiration_search(
        &mut self,
        root: &Node<L, E>,
        depth: u32,
        threads: usize,
        best: &mut RootMove,
    ) -> Abortable<()> {
        let threads = if depth < MIN_PARALLEL_DEPTH { 1 } else { threads };
        let mut width = if depth < MIN_ASPIRATION_DEPTH { 2 * INFINITE } else { ASPIRATION_WINDOW };
        let (mut alpha, mut beta) = (best.score - width, best.score + width);
        loop {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let hash_move = best.square;
            // The best of any thread is kept, in case the search is stopped.
            let improvement = Mutex::new(None);
            let improved = |score, square| {
                let mut known = locked(&improvement);
                *known = known.max(Some((score, square)));
            };
            let result = self.in_parallel(threads, |worker| {
                inside!(
                    worker.cpu,
                    worker.search_moves(root, depth, (alpha, beta), hash_move, improved)
                )
            });
            let found = result.ok().filter(|&(score, _)| score > alpha).or(*locked(&improvement));
            if let Some((score, square)) = found {
                *best = RootMove { square, score, iteration: Iteration::Depth(depth) };
            }
            let (score, _) = result?;
            width *= 2;
            if score <= alpha {
                alpha = score - width;
            } else if score >= beta {
                beta = score + width;
            } else {
                return Ok(());
            }
        }
    }

    /// MTD(f): closes in on the margin with null windows, starting from the last score.
    fn mtdf(
        &mut self,
        root: &Node<L, E>,
        selectivity: Selectivity,
        options: SolveOptions,
        best: &mut RootMove,
    ) -> Abortable<()> {
        let threads = if root.empties() < MIN_PARALLEL_EMPTIES { 1 } else { options.threads };
        let (mut lower, mut upper) = (-options.decisive_margin, options.decisive_margin);
        let mut guess = 2 * (best.score + DISC).div_euclid(2 * DISC);
        while lower < upper {
            let alpha = (guess - 1).clamp(lower + 1, upper - 1);
            let (bound, square) = self.in_parallel(threads, |worker| {
                worker.memory.endgames.reserve(root.empties());
                worker.solve_moves(root, alpha, selectivity, best.square)
            })?;
            if bound > alpha {
                lower = bound.min(upper);
                if square != best.square {
                    (best.square, best.score) = (square, lower * DISC);
                }
            } else {
                upper = bound.max(lower);
            }
            guess = bound;
        }
        (best.score, best.iteration) = (lower * DISC, Iteration::End(selectivity));
        Ok(())
    }

    /// The moves that the table expects, starting with `best`.
    pub fn principal_variation(&self, root: &Node<L, E>, best: &RootMove) -> Vec<Move> {
        let max_plies = match best.iteration {
            Iteration::Depth(depth) => depth,
            Iteration::End(_) => root.empties(),
        };
        let (mut line, mut node) =
            (vec![best.square.into()], root.after(self.cpu, best.square.into()));
        for _ in 1..max_plies {
            let must_pass = node.moves == 0;
            if must_pass {
                node = node.passed(self.cpu);
            }
            let square = self.table.probe(Key::new(node.own, node.other)).square;
            if node.moves & 1u64.unbounded_shl(square.into()) == 0 {
                break;
            }
            line.extend(must_pass.then_some(PASS));
            line.push(square.into());
            node = node.after(self.cpu, square.into());
        }
        line
    }

    /// Perfect play to the end of the game, starting with a move whose score is exact.
    pub fn perfect_line(&mut self, root: &Node<L, E>, best: &RootMove) -> Abortable<Vec<Move>> {
        let (mut line, mut node) =
            (vec![best.square.into()], root.after(self.cpu, best.square.into()));
        let mut margin = -best.score / DISC;
        self.memory.endgames.reserve(root.empties());
        loop {
            if node.moves != 0 {
                let hash_move = self.table.probe(Key::new(node.own, node.other)).square;
                let (_, square) =
                    self.solve_moves(&node, margin - 1, Selectivity::EXACT, hash_move)?;
                line.push(square.into());
                node = node.after(self.cpu, square.into());
            } else {
                node = node.passed(self.cpu);
                if node.moves == 0 {
                    return Ok(line);
                }
                line.push(PASS);
            }
            margin = -margin;
        }
    }
}

/// The root to search, which is the opponent's after a forced pass, and whether that was made.
/// It has no moves only if the game is over.
pub fn root_with_moves<L: Layout, E: Evaluation>(
    cpu: impl Cpu,
    (own, other): (u64, u64),
) -> (Node<L, E>, bool) {
    inside!(cpu, {
        let node = Node::from_sides(cpu, own, other);
        if node.moves == 0 { (node.passed(cpu), true) } else { (node, false) }
    })
}
