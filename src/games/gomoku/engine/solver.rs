//! The solver of forced wins: depth-first proof-number search (df-pn) over threats.
//!
//! The attacker makes only fours and open threes, and the defender tries every move that does not
//! lose at once. A proof ends in a real five. The network only chooses what to look at first.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::board::EngineBoard;
use super::line::Cell;
use super::movegen::retain_from;
use super::network::{Activations, LOGIT, Network};
use super::threats::ThreatCounts;
use crate::game::{Color, Move, Rules};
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
const MAX_ENTRIES: usize = 1_800_000;
const INFINITE: u32 = 1 << 30;

// Heuristic initialisation, as in df-pn+: what a move is guessed to cost to prove.
const FOUR_COST: i32 = 4;
const THREE_COST: i32 = 8;
const POLICY_GAP_COST: i32 = 4;
/// Likewise for what is left after a defence. It grows with the ply, to favour short proofs.
const FOLLOW_UP_COST: i32 = 4;
const PLIES_PER_COST: i32 = 3;
/// And what a move is guessed to cost to refute.
const REFUTATION_COST: i32 = 4;
/// The 1 + ε trick: a child is searched until it costs this many 16ths more than the second best,
/// which saves switching between them.
const EPSILON_SIXTEENTHS: i32 = 6;

/// Two stones change the threats of at most this many points that were free of fouls.
const FOULS_IN_TWO_PLIES: usize = 2 * 41;

pub struct Proof {
    /// The principal variation, up to the five.
    pub pv: Vec<Move>,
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
    let board = EngineBoard::new(position);
    with_cpu!(cpu, |cpu| {
        let mut solver = Box::new(Solver {
            cpu,
            network,
            activations: Activations::default(),
            attacker: board.turn(),
            board,
            budget,
            phase: Phase { threes, plies: 0, nodes: 0 },
            was_cut_short: false,
            table: HashMap::default(),
            cells: Vec::new(),
            logits: Vec::new(),
            children: Vec::new(),
        });
        match solver.prove(threes) {
            Ok(true) => {
                Ok(Some(Proof { pv: solver.principal_variation(), nodes: solver.budget.nodes() }))
            }
            Ok(false) | Err(Halt::Spent) => Ok(None),
            Err(Halt::Failed(error)) => Err(*error),
        }
    })
}

/// A position's proof and disproof numbers for its mover, which df-pn calls φ and δ. The defender
/// succeeds by not losing.
#[derive(Clone, Copy)]
struct ProofNumbers {
    phi: u32,
    delta: u32,
    /// The plies to the five once the attack is proved, and otherwise zero.
    plies: u32,
}

impl ProofNumbers {
    const SUCCESS: Self = Self { phi: 0, delta: INFINITE, plies: 0 };
    const FAILURE: Self = Self { phi: INFINITE, delta: 0, plies: 0 };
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
struct IdentityHasher(u64);

impl Hasher for IdentityHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

struct Solver<'a, C> {
    cpu: C,
    network: &'a Network,
    activations: Activations,
    attacker: Color,
    board: EngineBoard,
    budget: Budget<'a>,
    phase: Phase,
    /// Whether a line has been given up for its length alone.
    was_cut_short: bool,
    table: HashMap<u64, ProofNumbers, BuildHasherDefault<IdentityHasher>>,
    /// The moves of the position in hand, and their policy.
    cells: Vec<Cell>,
    logits: Vec<i32>,
    /// The moves of every position on the present line, with their numbers for the other side.
    children: Vec<(Cell, ProofNumbers)>,
}

impl<C: Cpu> Solver<'_, C> {
    /// Iterative deepening for the shortest victory by continuous fours (VCF), and then one search
    /// for any win, with `threes` a victory by continuous threats (VCT).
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
        self.table.clear();
        Ok(self.search(0, INFINITE, INFINITE)?.phi == 0)
    }

    /// Searches the position until either of its numbers reaches its threshold.
    fn search(
        &mut self,
        ply: usize,
        phi_threshold: u32,
        delta_threshold: u32,
    ) -> Result<ProofNumbers, Halt> {
        inside!(self.cpu, {
            if self.budget.nodes() >= self.phase.nodes {
                return Err(Halt::Spent);
            }
            self.budget.spend()?;
            let first = self.children.len();
            let numbers = match self.list_moves(ply) {
                Some(settled) => Ok(settled),
                None => self.search_children(ply, phi_threshold, delta_threshold),
            };
            self.children.truncate(first);
            let numbers = numbers?;
            self.collect_garbage()?;
            self.table.insert(self.board.key(), numbers);
            Ok(numbers)
        })
    }

    #[inline(always)]
    fn search_children(
        &mut self,
        ply: usize,
        phi_threshold: u32,
        delta_threshold: u32,
    ) -> Result<ProofNumbers, Halt> {
        let first = self.children.len();
        self.initialise_children(ply);
        loop {
            let children = &self.children[first..];
            let (numbers, best, second) = self.back_up(children);
            if numbers.phi >= phi_threshold || numbers.delta >= delta_threshold {
                return Ok(numbers);
            }
            let (cell, child) = children[best];
            let relaxed = second + 1 + second / 16 * EPSILON_SIXTEENTHS as u32;
            let thresholds =
                (delta_threshold - numbers.delta + child.phi, phi_threshold.min(relaxed));
            self.board.play(cell);
            let searched = self.search(ply + 1, thresholds.0, thresholds.1);
            self.board.undo(cell);
            self.children[first + best].1 = searched?;
        }
    }

    /// The mover's numbers, the index of the most-proving child, and the δ of the second best.
    #[inline(always)]
    fn back_up(&self, children: &[(Cell, ProofNumbers)]) -> (ProofNumbers, usize, u32) {
        let (mut numbers, mut best, mut second) = (ProofNumbers::FAILURE, 0, INFINITE);
        for (index, (_, child)) in children.iter().enumerate() {
            if child.delta < numbers.phi {
                (second, numbers.phi, best) = (numbers.phi, child.delta, index);
            } else {
                second = second.min(child.delta);
            }
            numbers.delta = (numbers.delta + child.phi).min(INFINITE - 1);
        }
        let is_attacking = self.board.turn() == self.attacker;
        if numbers.phi == 0 {
            let plies = if is_attacking { children[best].1.plies + 1 } else { 0 };
            numbers = ProofNumbers { plies, ..ProofNumbers::SUCCESS };
        } else if numbers.delta == 0 && !is_attacking {
            numbers.plies = children.iter().fold(0, |most, (_, child)| most.max(child.plies + 1));
        }
        (numbers, best, second)
    }

    /// Puts the moves on the stack, each with its numbers from the table or else heuristic ones.
    #[inline(always)]
    fn initialise_children(&mut self, ply: usize) {
        let (board, network) = (&self.board, self.network);
        self.logits.clear();
        if self.cells.len() > 1 {
            network.forward(self.cpu, board, &mut self.activations);
            let policy = network.policy(board, &self.activations);
            for &cell in &self.cells {
                self.logits.push(policy.logit(self.cpu, cell));
            }
        }
        self.logits.resize(self.cells.len(), 0);
        let top = self.logits.iter().copied().max().unwrap_or(0);
        for (&cell, logit) in self.cells.iter().zip(&self.logits) {
            let policy_gap = (top - logit) * POLICY_GAP_COST / LOGIT;
            let ply_cost = ply as i32 / PLIES_PER_COST;
            let (phi, delta) = if board.turn() != self.attacker {
                (FOLLOW_UP_COST + ply_cost, REFUTATION_COST + policy_gap)
            } else if board.threats_at(self.attacker, cell).has(ThreatCounts::FOURS) {
                (REFUTATION_COST, FOUR_COST + ply_cost + policy_gap)
            } else {
                (REFUTATION_COST, THREE_COST + ply_cost + policy_gap)
            };
            let guess = ProofNumbers { phi: phi as u32, delta: delta as u32, plies: 0 };
            self.children
                .push((cell, self.table.get(&board.key_after(cell)).copied().unwrap_or(guess)));
        }
    }

    /// Lists the moves that matter in `cells`, or gives the numbers of a position that needs none.
    #[inline(always)]
    fn list_moves(&mut self, ply: usize) -> Option<ProofNumbers> {
        self.cells.clear();
        let [ours, theirs] = self.board.threats();
        let is_attacking = self.board.turn() == self.attacker;
        if ours.has(ThreatCounts::FIVES) {
            return Some(ProofNumbers { plies: is_attacking.into(), ..ProofNumbers::SUCCESS });
        }
        if !is_attacking {
            self.list_defences(theirs);
            // With no threat to meet, or no legal move, the defender has not lost.
            return self.cells.is_empty().then_some(ProofNumbers::SUCCESS);
        }
        self.list_attacks(ours, theirs);
        if !self.cells.is_empty() && ply + 3 > self.phase.plies {
            self.was_cut_short = true;
            self.cells.clear();
        }
        self.cells.is_empty().then_some(ProofNumbers::FAILURE)
    }

    #[inline(always)]
    fn list_attacks(&mut self, ours: ThreatCounts, theirs: ThreatCounts) {
        let threats =
            ThreatCounts::FOURS | if self.phase.threes { ThreatCounts::OPEN_THREES } else { 0 };
        let may_finish = ours.has(ThreatCounts::DOUBLE_FOURS) && !self.may_run_out_of_moves();
        let (board, cpu, cells, us) = (&self.board, self.cpu, &mut self.cells, self.attacker);
        if theirs.has(ThreatCounts::FIVES) {
            // The block itself need not threaten, if an open three still stands.
            board.four_blocks(cpu, cells);
            retain_from(cells, 0, |cell| {
                self.phase.threes || board.threats_at(us, cell).has(threats)
            });
            return;
        }
        if may_finish {
            board.moves_with(cpu, us, ThreatCounts::DOUBLE_FOURS, cells);
            cells.truncate(1);
        }
        if cells.is_empty() {
            if !(theirs.has(ThreatCounts::DOUBLE_FOURS) && board.defences(cpu, cells)) {
                board.moves_with(cpu, us, threats, cells);
            }
            retain_from(cells, 0, |cell| board.threats_at(us, cell).has(threats));
        }
    }

    #[inline(always)]
    fn list_defences(&mut self, attacker: ThreatCounts) {
        if attacker.has(ThreatCounts::FIVES) {
            self.board.four_blocks(self.cpu, &mut self.cells);
        } else if !(self.phase.threes && self.board.defences(self.cpu, &mut self.cells)) {
            return;
        } else if self.may_run_out_of_moves() {
            self.cells.clear();
            return self.board.legal_moves(&mut self.cells);
        }
        if self.cells.is_empty() {
            // Every move loses alike, so one stands for all.
            let (board, cells) = (&self.board, &mut self.cells);
            board.points_with(self.cpu, self.attacker, ThreatCounts::FIVES, cells);
            board.points_with(self.cpu, self.attacker, ThreatCounts::DOUBLE_FOURS, cells);
            cells.retain(|&cell| board.allows(board.turn(), cell));
            if cells.is_empty() {
                board.legal_moves(cells);
            }
            cells.truncate(1);
        }
    }

    /// Whether the defender might escape into a draw, by having nothing but fouls left.
    fn may_run_out_of_moves(&self) -> bool {
        let (defender, mut cells) = (self.attacker.other(), Vec::new());
        self.board.rules().has_fouls(defender) && {
            self.board.empty_points(&mut cells);
            cells.retain(|&cell| !self.board.threats_at(defender, cell).may_be_foul());
            cells.len() <= FOULS_IN_TWO_PLIES
        }
    }

    /// Drops all entries but the proofs once the table is full.
    fn collect_garbage(&mut self) -> Result<(), Halt> {
        if self.table.len() >= MAX_ENTRIES {
            self.table.retain(|_, entry| entry.plies > 0);
            if self.table.len() >= MAX_ENTRIES / 2 {
                return Err(Halt::Spent);
            }
        }
        Ok(())
    }

    /// The attacker's quickest known way, against the longest defence.
    fn principal_variation(&mut self) -> Vec<Move> {
        let mut line = Vec::new();
        while self.list_moves(line.len()).is_none() {
            let plies = |cell| self.table.get(&self.board.key_after(cell)).map_or(0, |at| at.plies);
            let proved = self.cells.iter().copied().filter(|&cell| plies(cell) > 0);
            let chosen = match self.board.turn() == self.attacker {
                true => proved.min_by_key(|&cell| plies(cell)),
                false => proved.max_by_key(|&cell| plies(cell)),
            };
            let cell = chosen.expect("the table keeps every proof");
            line.push(self.board.action(cell));
            self.board.play(cell);
        }
        let five = self.board.move_with(self.cpu, ThreatCounts::FIVES, &mut self.cells);
        line.extend(five.map(|cell| self.board.action(cell)));
        line
    }
}
