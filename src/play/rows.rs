//! The rows of a dataset, in compact columns.

use crate::game::board::Board;
use crate::game::{Chance, Game, Move};
use crate::search::Report;
use crate::support::error::Result;
use crate::support::simd::Cpu;
use crate::with_cpu;

/// A game starts with room for this many rows.
const USUAL_PLIES: usize = 64;

/// A row for each move. docs/datasets.md defines the columns.
#[derive(Default)]
pub struct Rows {
    pub game: Vec<i64>,
    pub ply: Vec<i32>,
    pub seed: Vec<u64>,
    pub position: Vec<u8>,
    pub action: Vec<Move>,
    pub opening: Vec<bool>,
    pub value: Vec<f32>,
    pub margin: Vec<f32>,
    pub score: Vec<f32>,
    pub truncated: Vec<bool>,
    /// How many of the entries below belong to each row.
    pub policy_lengths: Vec<i32>,
    pub policy_moves: Vec<Move>,
    pub policy_shares: Vec<f32>,
    /// The marks of self-play's options. Each is empty unless its option is on.
    pub fast: Vec<bool>,
    pub resigned: Vec<bool>,
    pub would_resign: Vec<bool>,
}

/// Calls a macro with the name of every column.
macro_rules! each_column {
    ($then:ident) => {
        $then! {
            game, ply, seed, position, action, opening, value, margin, score, truncated,
            policy_lengths, policy_moves, policy_shares, fast, resigned, would_resign
        }
    };
}

impl Rows {
    pub fn append(&mut self, more: &Self) {
        macro_rules! append {
            ($($column:ident),+) => { $(self.$column.extend_from_slice(&more.$column);)+ };
        }
        each_column!(append);
    }

    /// Takes the rows, and leaves room for a few more than as many, since growing copies them all.
    pub fn take(&mut self) -> Self {
        macro_rules! with_room {
            ($($column:ident),+) => {
                Self { $($column: Vec::with_capacity(self.$column.len() * 9 / 8)),+ }
            };
        }
        let next = each_column!(with_room);
        std::mem::replace(self, next)
    }
}

/// Plays moves on a board and keeps a row for each.
pub struct Recorder<P: Game> {
    board: Board<P>,
    rows: Rows,
    /// For each row, the mover's sign and the utility so far, from which its value will follow.
    standings: Vec<(f64, f64)>,
}

impl<P: Game> Recorder<P> {
    pub fn new(mut board: Board<P>) -> Result<Self> {
        macro_rules! with_room {
            ($($column:ident),+) => {
                Rows { $($column: Vec::with_capacity(USUAL_PLIES),)+ ..Rows::default() }
            };
        }
        let mut rows =
            with_room!(action, opening, score, policy_lengths, policy_moves, policy_shares);
        rows.position.reserve(USUAL_PLIES * board.position().packed()?.len());
        board.reserve(USUAL_PLIES);
        Ok(Self { board, rows, standings: Vec::with_capacity(USUAL_PLIES) })
    }

    pub fn board(&self) -> &Board<P> {
        &self.board
    }

    pub fn plies(&self) -> usize {
        self.standings.len()
    }

    /// Plays the move that an agent chose.
    pub fn push(&mut self, report: &Report) -> Result<()> {
        let chosen = [(self.board.check(report.action.into())?, 1.0)];
        let policy = if report.policy.is_empty() { &chosen[..] } else { &report.policy };
        let rows = &mut self.rows;
        rows.opening.push(false);
        rows.score.push(report.score.map_or(f32::NAN, |score| score as f32));
        rows.policy_lengths.push(policy.len() as i32);
        rows.policy_moves.extend(policy.iter().map(|&(action, _)| action));
        rows.policy_shares.extend(policy.iter().map(|&(_, share)| share));
        with_cpu!(|cpu| self.push_position(cpu, report.action))
    }

    /// Plays the legal moves that `next` gives for each position and ply, until it gives none. They
    /// have no search behind them, and an `opening` is not the player's own choice.
    #[inline(always)]
    pub fn push_moves(
        &mut self,
        cpu: impl Cpu,
        opening: bool,
        mut next: impl FnMut(&mut Board<P>, usize) -> Result<Option<Move>>,
    ) -> Result<()> {
        let first = self.plies();
        while let Some(action) = next(&mut self.board, self.standings.len())? {
            self.push_position(cpu, action)?;
        }
        let (rows, count) = (&mut self.rows, self.standings.len());
        rows.opening.resize(count, opening);
        rows.score.resize(count, f32::NAN);
        rows.policy_lengths.resize(count, 1);
        rows.policy_moves.extend_from_slice(&rows.action[first..]);
        rows.policy_shares.resize(rows.policy_moves.len(), 1.0);
        Ok(())
    }

    #[inline(always)]
    fn push_position(&mut self, cpu: impl Cpu, action: Move) -> Result<()> {
        let position = self.board.position();
        position.pack(&mut self.rows.position)?;
        self.rows.action.push(action);
        self.standings.push((position.turn().sign().into(), position.utility()));
        self.board.push_legal_with(cpu, action)
    }

    /// The rows of game `number`. A `recorded` result, such as a resignation, overrules the board.
    pub fn finish(self, number: u64, recorded: Option<f64>) -> Rows {
        let (end, count) = (self.board.position(), self.plies());
        // A record holds only the sign, so the board's own utility stands where the two agree.
        let overruled =
            |&result: &f64| P::SINGLE_PLAYER || end.result().map(f64::from) != Some(result);
        let utility = recorded.filter(overruled).unwrap_or(end.utility());
        let shown = P::SINGLE_PLAYER || (end.is_over() && utility == end.utility());
        let margin = if shown { end.margin() } else { f64::NAN };
        // Adding zero turns a negated zero into a plain one.
        let value = |&(sign, so_far): &(f64, f64)| (sign * (utility - so_far) + 0.0) as f32;
        Rows {
            game: vec![number as i64; count],
            ply: (0..count as i32).collect(),
            seed: vec![self.board.seed(); count],
            value: self.standings.iter().map(value).collect(),
            margin: self.standings.iter().map(|&(sign, _)| (sign * margin + 0.0) as f32).collect(),
            truncated: vec![!end.is_over() && recorded.is_none(); count],
            ..self.rows
        }
    }
}

/// The rows of a game that has already been played.
pub fn rows_of_game<P: Game>(board: &Board<P>, number: u64, result: Option<f64>) -> Result<Rows> {
    // Listed outcomes need not have come from the board's present seed, so its own positions stand.
    let (mut start, mut later) = (board.clone(), Vec::new());
    while start.ply() > 0 {
        if P::CHANCE == Chance::Listed {
            later.push(start.position().clone());
        }
        start.pop();
    }
    let (mut recorder, mut moves) = (Recorder::new(start)?, board.moves());
    let next = |replayed: &mut Board<P>, ply| {
        if let Some(position) = (ply > 0).then(|| later.pop()).flatten() {
            *replayed.position_mut() = position;
        }
        moves.next().map(|action| replayed.check(action.into())).transpose()
    };
    with_cpu!(|cpu| recorder.push_moves(cpu, false, next))?;
    Ok(recorder.finish(number, result))
}
