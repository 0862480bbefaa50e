//! The search of a root position: ever more thorough passes, and the line of play that they expect.

use super::endgame::Confidence;
use super::node::{DISC, INFINITE, MAX_MARGIN, Node};
use super::searcher::{Outcome, Searcher};
use super::table::{Key, NO_SQUARE};
use crate::game::Move;
use crate::games::othello::{PASS, Position};
use crate::inside;
use crate::support::bits::Bits;
use crate::support::simd::Cpu;

/// With fewer empty squares, starting threads takes longer than solving.
const LEAST_SHARED_EMPTIES: u32 = 16;
/// The empty squares from which each selective pass saves the exact one more than it costs.
const LEAST_EMPTIES_BY_CONFIDENCE: [u32; Confidence::EXACT.0 as usize] = [17, 21, 24, 27];
/// From this depth, a pass first tries a window this wide on each side of the last score.
const LEAST_ASPIRING_DEPTH: u32 = 5;
const ASPIRATION: i32 = 3 * DISC / 2;

/// One search of the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// To a depth short of the game's end.
    Depth(u32),
    End(Confidence),
}

impl Pass {
    pub const EXACT: Self = Self::End(Confidence::EXACT);
}

/// The passes that solve a position soonest. Each leaves the next good moves and a close guess.
pub fn solving_passes(empties: u32) -> impl Iterator<Item = Pass> {
    let depths = (2..=empties.saturating_sub(6) * 3 / 4).map(Pass::Depth);
    let selective =
        (0..).zip(LEAST_EMPTIES_BY_CONFIDENCE).filter(move |&(_, least)| empties >= least);
    depths.chain(selective.map(|(level, _)| Pass::End(Confidence(level)))).chain([Pass::EXACT])
}

/// The best move so far, among some of the root's.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub square: u8,
    /// In parts of a disc.
    pub score: i32,
    /// The pass that chose the move.
    pub pass: Pass,
}

/// What a search to the end has to find out, and with how many threads.
#[derive(Clone, Copy)]
pub struct Goal {
    /// Margins of this size or more need not be told apart.
    pub decisive_margin: i32,
    pub threads: usize,
}

impl Goal {
    pub const MARGIN: Self = Self { decisive_margin: MAX_MARGIN, threads: 1 };
}

impl<C: Cpu> Searcher<'_, C> {
    /// The choice among the root's moves, of which there must be one, by a look at each.
    pub fn first_choice(&mut self, root: &Node) -> Choice {
        inside!(self.cpu, {
            let mut choice = Choice { square: NO_SQUARE, score: -INFINITE, pass: Pass::Depth(1) };
            for square in Bits(root.moves) {
                self.nodes += 1;
                let score = -self.evaluator.score(self.cpu, &root.after(self.cpu, square));
                if score > choice.score {
                    (choice.square, choice.score) = (square as u8, score);
                }
            }
            choice
        })
    }

    /// Improves `choice` by one pass. If that is halted, `choice` holds the best move known.
    pub fn refine(
        &mut self,
        root: &Node,
        pass: Pass,
        goal: Goal,
        choice: &mut Choice,
    ) -> Outcome<()> {
        match pass {
            Pass::Depth(depth) => self.refine_to_depth(root, depth, choice),
            Pass::End(confidence) => self.refine_to_end(root, confidence, goal, choice),
        }
    }

    /// Searches a narrow window around the last score, and widens it until the new one is inside.
    fn refine_to_depth(&mut self, root: &Node, depth: u32, choice: &mut Choice) -> Outcome<()> {
        let mut width = if depth < LEAST_ASPIRING_DEPTH { 2 * INFINITE } else { ASPIRATION };
        let (mut alpha, mut beta) = (choice.score - width, choice.score + width);
        loop {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let hint = choice.square;
            let improved =
                |score, square| *choice = Choice { square, score, pass: Pass::Depth(depth) };
            let (score, _) =
                inside!(self.cpu, self.search_moves(root, depth, (alpha, beta), hint, improved))?;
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

    /// Closes in on the margin with null windows, starting from the last score.
    fn refine_to_end(
        &mut self,
        root: &Node,
        confidence: Confidence,
        goal: Goal,
        choice: &mut Choice,
    ) -> Outcome<()> {
        self.cache.reserve(root.empties());
        let (mut lower, mut upper) = (-goal.decisive_margin, goal.decisive_margin);
        let mut guess = 2 * (choice.score + DISC).div_euclid(2 * DISC);
        while lower < upper {
            let alpha = (guess - 1).clamp(lower + 1, upper - 1);
            let (bound, square) = if goal.threads > 1 && root.empties() >= LEAST_SHARED_EMPTIES {
                self.prove_moves_together(goal.threads, root, alpha, confidence, choice.square)?
            } else {
                self.prove_moves(root, alpha, confidence, choice.square)?
            };
            if bound > alpha {
                lower = bound.min(upper);
                if square != choice.square {
                    (choice.square, choice.score) = (square, lower * DISC);
                }
            } else {
                upper = bound.max(lower);
            }
            guess = bound;
        }
        (choice.score, choice.pass) = (lower * DISC, Pass::End(confidence));
        Ok(())
    }

    /// The moves that the table expects, starting with the choice.
    pub fn expected_line(&self, root: &Node, choice: &Choice) -> Vec<Move> {
        let most = match choice.pass {
            Pass::Depth(depth) => depth,
            Pass::End(_) => root.empties(),
        };
        let (mut line, mut node) =
            (vec![choice.square.into()], root.after(self.cpu, choice.square.into()));
        for _ in 1..most {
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

    /// Perfect play to the end of the game, starting with a choice whose score is exact.
    pub fn perfect_line(&mut self, root: &Node, choice: &Choice) -> Outcome<Vec<Move>> {
        let (mut line, mut node) =
            (vec![choice.square.into()], root.after(self.cpu, choice.square.into()));
        let mut margin = -choice.score / DISC;
        loop {
            if node.moves != 0 {
                let hint = self.table.probe(Key::new(node.own, node.other)).square;
                let (_, square) = self.prove_moves(&node, margin - 1, Confidence::EXACT, hint)?;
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
pub fn root_with_moves(cpu: impl Cpu, position: &Position) -> (Node, bool) {
    inside!(cpu, {
        let node = Node::new(position);
        if node.moves == 0 { (node.passed(cpu), true) } else { (node, false) }
    })
}
