//! Proofs of wins by threats, by depth-first proof-number search.
//!
//! The attacker makes only fours and open threes, and the defender tries every move that does not
//! lose at once. A proof ends in a real five. The network only chooses what to look at first.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::field::Field;
use super::line::Cell;
use super::network::{LOGIT, Network, Pool};
use super::tactics::keep;
use super::threats::Tally;
use crate::game::{Color, Move, Position as _};
use crate::games::gomoku::Position;
use crate::search::{Budget, Halt, Limits};
use crate::support::error::Result;
use crate::support::poll::Poll;
use crate::support::simd::{AnyCpu, Cpu};
use crate::{inside, with_cpu};

const NODES_BETWEEN_CHECKS: u64 = 64;
/// The nodes spent on finding the shortest win by fours, before any win will do.
const SHORTEST_FOURS_NODES: u64 = 30_000;
/// The table's entries: 52 MB of them, and half as much again while it grows to that.
const MOST_ENTRIES: usize = 1_800_000;
const INFINITE: u32 = 1 << 30;

// What a move is guessed to cost to prove, before it is tried.
const FOUR_COST: i32 = 4;
const THREE_COST: i32 = 8;
const SURPRISE_COST: i32 = 4;
/// Likewise for what is left after a defence. It grows with the ply, to favour short proofs.
const FOLLOW_UP_COST: i32 = 4;
const PLIES_PER_COST: i32 = 3;
/// And what a move is guessed to cost to refute.
const REFUTATION_COST: i32 = 4;
/// A move is kept at until it costs this many 16ths more than the next best, to save going to and fro.
const PATIENCE: i32 = 6;

/// Two stones change the tallies of at most this many points that were free of fouls.
const FOULS_IN_TWO_PLIES: usize = 2 * 41;

pub struct Proof {
    /// The main line, up to the five.
    pub line: Vec<Move>,
    pub nodes: u64,
}

/// A forced win for the mover, by fours alone unless `threes` may be used too.
pub fn solve(
    network: &Network,
    position: &Position,
    threes: bool,
    limits: Limits,
    cpu: AnyCpu,
    poll: Poll,
) -> Result<Option<Proof>> {
    let budget = Budget::new(limits, poll, NODES_BETWEEN_CHECKS);
    position.rules().require_five("the solver")?;
    if position.is_over() {
        return Ok(None);
    }
    let field = Field::new(position);
    with_cpu!(cpu, |cpu| {
        let mut prover = Box::new(Prover {
            cpu,
            network,
            attacker: field.turn(),
            field,
            budget,
            phase: Phase { threes, plies: 0, nodes: 0 },
            was_cut_short: false,
            known: HashMap::default(),
            cells: Vec::new(),
            children: Vec::new(),
        });
        match prover.prove(threes) {
            Ok(true) => Ok(Some(Proof { line: prover.main_line(), nodes: prover.budget.nodes() })),
            Ok(false) | Err(Halt::Spent) => Ok(None),
            Err(Halt::Failed(error)) => Err(*error),
        }
    })
}

/// How far a position is from being settled, for its mover. The defender succeeds by not losing.
#[derive(Clone, Copy)]
struct Standing {
    to_succeed: u32,
    to_fail: u32,
    /// The plies to the five once the attack is proved, and otherwise zero.
    plies: u32,
}

impl Standing {
    const SUCCESS: Self = Self { to_succeed: 0, to_fail: INFINITE, plies: 0 };
    const FAILURE: Self = Self { to_succeed: INFINITE, to_fail: 0, plies: 0 };
}

/// What the attacker may use, and when to give up.
#[derive(Clone, Copy)]
struct Phase {
    threes: bool,
    plies: usize,
    nodes: u64,
}

/// Keys are hashes already.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

struct Prover<'a, C> {
    cpu: C,
    network: &'a Network,
    attacker: Color,
    field: Field,
    budget: Budget<'a>,
    phase: Phase,
    /// Whether a line has been given up for its length alone.
    was_cut_short: bool,
    known: HashMap<u64, Standing, BuildHasherDefault<Unhashed>>,
    /// The moves of the position in hand.
    cells: Vec<Cell>,
    /// The moves of every position on the present line, with their standing for the other side.
    children: Vec<(Cell, Standing)>,
}

impl<C: Cpu> Prover<'_, C> {
    fn prove(&mut self, threes: bool) -> Result<bool, Halt> {
        let mut plies = 1;
        loop {
            match self.attempt(Phase { threes: false, plies, nodes: SHORTEST_FOURS_NODES }) {
                Ok(false) if self.was_cut_short => plies += 2,
                Ok(false) | Err(Halt::Spent) => break,
                proved_or_failed => return proved_or_failed,
            }
        }
        self.attempt(Phase { threes, plies: usize::MAX, nodes: u64::MAX })
    }

    fn attempt(&mut self, phase: Phase) -> Result<bool, Halt> {
        (self.phase, self.was_cut_short) = (phase, false);
        self.known.clear();
        let pool = self.network.pool(&self.field);
        Ok(self.search(&pool, 0, INFINITE, INFINITE)?.to_succeed == 0)
    }

    /// Works on the position until either of its numbers reaches the limit given.
    fn search(
        &mut self,
        pool: &Pool,
        ply: usize,
        succeed: u32,
        fail: u32,
    ) -> Result<Standing, Halt> {
        inside!(self.cpu, {
            if self.budget.nodes() >= self.phase.nodes {
                return Err(Halt::Spent);
            }
            self.budget.spend()?;
            let first = self.children.len();
            let standing = match self.list_moves(ply) {
                Some(settled) => Ok(settled),
                None => self.work_on_moves(pool, ply, succeed, fail),
            };
            self.children.truncate(first);
            let standing = standing?;
            self.make_room()?;
            self.known.insert(self.field.key(), standing);
            Ok(standing)
        })
    }

    #[inline(always)]
    fn work_on_moves(
        &mut self,
        pool: &Pool,
        ply: usize,
        succeed: u32,
        fail: u32,
    ) -> Result<Standing, Halt> {
        let first = self.children.len();
        self.guess_standings(pool, ply);
        loop {
            let children = &self.children[first..];
            let (standing, best, second) = self.combined(children);
            if standing.to_succeed >= succeed || standing.to_fail >= fail {
                return Ok(standing);
            }
            let (cell, child) = children[best];
            let patient = second + 1 + second / 16 * PATIENCE as u32;
            let limits = (fail - standing.to_fail + child.to_succeed, succeed.min(patient));
            self.field.play(cell);
            let pool = self.network.pool_after(pool, &self.field, cell);
            let searched = self.search(&pool, ply + 1, limits.0, limits.1);
            self.field.undo(cell);
            self.children[first + best].1 = searched?;
        }
    }

    /// The mover's standing, the index of the most promising move, and the cost of the next best.
    #[inline(always)]
    fn combined(&self, children: &[(Cell, Standing)]) -> (Standing, usize, u32) {
        let (mut standing, mut best, mut second) = (Standing::FAILURE, 0, INFINITE);
        for (index, (_, child)) in children.iter().enumerate() {
            if child.to_fail < standing.to_succeed {
                (second, standing.to_succeed, best) = (standing.to_succeed, child.to_fail, index);
            } else {
                second = second.min(child.to_fail);
            }
            standing.to_fail = (standing.to_fail + child.to_succeed).min(INFINITE - 1);
        }
        let is_attacking = self.field.turn() == self.attacker;
        if standing.to_succeed == 0 {
            let plies = if is_attacking { children[best].1.plies + 1 } else { 0 };
            standing = Standing { plies, ..Standing::SUCCESS };
        } else if standing.to_fail == 0 && !is_attacking {
            standing.plies = children.iter().fold(0, |most, (_, child)| most.max(child.plies + 1));
        }
        (standing, best, second)
    }

    /// Puts the moves on the stack, each with what is known of it or else a guess.
    #[inline(always)]
    fn guess_standings(&mut self, pool: &Pool, ply: usize) {
        let (field, network) = (&self.field, self.network);
        let taste = network.taste(field, &network.opinion(field, pool));
        let mut top = i32::MIN;
        for &cell in &self.cells {
            top = top.max(network.preference(field, &taste, cell));
        }
        for &cell in &self.cells {
            let surprise = (top - network.preference(field, &taste, cell)) * SURPRISE_COST / LOGIT;
            let lateness = ply as i32 / PLIES_PER_COST;
            let (to_succeed, to_fail) = if field.turn() != self.attacker {
                (FOLLOW_UP_COST + lateness, REFUTATION_COST + surprise)
            } else if field.tally(self.attacker, cell).has(Tally::FOURS) {
                (REFUTATION_COST, FOUR_COST + lateness + surprise)
            } else {
                (REFUTATION_COST, THREE_COST + lateness + surprise)
            };
            let guess =
                Standing { to_succeed: to_succeed as u32, to_fail: to_fail as u32, plies: 0 };
            self.children
                .push((cell, self.known.get(&field.key_after(cell)).copied().unwrap_or(guess)));
        }
    }

    /// Lists the moves that matter in `cells`, or gives the standing of a position that needs none.
    #[inline(always)]
    fn list_moves(&mut self, ply: usize) -> Option<Standing> {
        self.cells.clear();
        let [ours, theirs] = self.field.threats();
        let is_attacking = self.field.turn() == self.attacker;
        if ours.has(Tally::FIVES) {
            return Some(Standing { plies: is_attacking.into(), ..Standing::SUCCESS });
        }
        if !is_attacking {
            self.list_defences(theirs);
            // With no threat to meet, or no legal move, the defender has not lost.
            return self.cells.is_empty().then_some(Standing::SUCCESS);
        }
        self.list_attacks(ours, theirs);
        if !self.cells.is_empty() && ply + 3 > self.phase.plies {
            self.was_cut_short = true;
            self.cells.clear();
        }
        self.cells.is_empty().then_some(Standing::FAILURE)
    }

    #[inline(always)]
    fn list_attacks(&mut self, ours: Tally, theirs: Tally) {
        let threats = Tally::FOURS | if self.phase.threes { Tally::OPEN_THREES } else { 0 };
        let may_finish = ours.has(Tally::DOUBLE_FOURS) && !self.is_cramped();
        let (field, cpu, cells, us) = (&self.field, self.cpu, &mut self.cells, self.attacker);
        if theirs.has(Tally::FIVES) {
            // The block itself need not threaten, if an open three still stands.
            field.parries(cpu, cells);
            keep(cells, 0, |cell| self.phase.threes || field.tally(us, cell).has(threats));
            return;
        }
        if may_finish {
            field.moves_with(cpu, us, Tally::DOUBLE_FOURS, cells);
            cells.truncate(1);
        }
        if cells.is_empty() {
            if !(theirs.has(Tally::DOUBLE_FOURS) && field.defences(cpu, cells)) {
                field.moves_with(cpu, us, threats, cells);
            }
            keep(cells, 0, |cell| field.tally(us, cell).has(threats));
        }
    }

    #[inline(always)]
    fn list_defences(&mut self, attacker: Tally) {
        if attacker.has(Tally::FIVES) {
            self.field.parries(self.cpu, &mut self.cells);
        } else if !(self.phase.threes && self.field.defences(self.cpu, &mut self.cells)) {
            return;
        } else if self.is_cramped() {
            self.cells.clear();
            return self.field.legal_moves(&mut self.cells);
        }
        if self.cells.is_empty() {
            // Every move loses alike, so one stands for all.
            let (field, cells) = (&self.field, &mut self.cells);
            field.points_with(self.cpu, self.attacker, Tally::FIVES, cells);
            field.points_with(self.cpu, self.attacker, Tally::DOUBLE_FOURS, cells);
            cells.retain(|&cell| field.allows(field.turn(), cell));
            if cells.is_empty() {
                field.legal_moves(cells);
            }
            cells.truncate(1);
        }
    }

    /// Whether the defender might escape into a draw, by having nothing but fouls left.
    fn is_cramped(&self) -> bool {
        let (defender, mut cells) = (self.attacker.other(), Vec::new());
        self.field.rules().has_fouls(defender) && {
            self.field.vacancies(&mut cells);
            cells.retain(|&cell| !self.field.tally(defender, cell).may_be_foul());
            cells.len() <= FOULS_IN_TWO_PLIES
        }
    }

    /// Forgets all but the proofs once the table is full.
    fn make_room(&mut self) -> Result<(), Halt> {
        if self.known.len() >= MOST_ENTRIES {
            self.known.retain(|_, known| known.plies > 0);
            if self.known.len() >= MOST_ENTRIES / 2 {
                return Err(Halt::Spent);
            }
        }
        Ok(())
    }

    /// The attacker's quickest known way, against the longest defence.
    fn main_line(&mut self) -> Vec<Move> {
        let mut line = Vec::new();
        while self.list_moves(line.len()).is_none() {
            let plies = |cell| self.known.get(&self.field.key_after(cell)).map_or(0, |at| at.plies);
            let proved = self.cells.iter().copied().filter(|&cell| plies(cell) > 0);
            let chosen = match self.field.turn() == self.attacker {
                true => proved.min_by_key(|&cell| plies(cell)),
                false => proved.max_by_key(|&cell| plies(cell)),
            };
            let cell = chosen.expect("the table keeps every proof");
            line.push(self.field.action(cell));
            self.field.play(cell);
        }
        let five = self.field.move_with(self.cpu, Tally::FIVES, &mut self.cells);
        line.extend(five.map(|cell| self.field.action(cell)));
        line
    }
}
