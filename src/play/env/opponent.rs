//! An agent that answers a learner on many boards. Its network, if any, sees them all at once.

use std::sync::{Mutex, PoisonError};

use super::Slot;
use crate::game::board::Board;
use crate::game::{Color, Game};
use crate::play::SeededAgent;
use crate::play::driver::{self, Batching, Job, Turn};
use crate::search::{Agent, Report, Request};
use crate::support::error::{Error, Result};
use crate::support::parallel::Workers;
use crate::support::poll::Poll;
use crate::support::random::Rng;
use crate::with_cpu;

pub struct Opponent<P: Game> {
    pub player: SeededAgent<P>,
    /// The most boards in one call of its network.
    pub batch: usize,
}

/// What the opponent keeps for one game: its memory, and a board that can be searched.
pub(super) struct Seat<P: Game> {
    agent: Box<dyn Agent<P>>,
    board: Board<P>,
    first_ply: usize,
}

impl<P: Game> Seat<P> {
    pub fn kept_positions(&self) -> impl Iterator<Item = &P> {
        self.agent.kept_positions().into_iter().chain([self.board.position()])
    }
}

/// A board's index, the opponent's side there, the game, and its seat once it has one.
type Table<'a, P> = (usize, Color, &'a mut Slot<P>, &'a mut Option<Seat<P>>);

impl<P: Game> Opponent<P> {
    /// Moves at each of the `tables` for as long as it is its turn there. Returns its forfeits.
    pub(super) fn answer<'a>(
        &self,
        start: &Board<P>,
        tables: impl Iterator<Item = Table<'a, P>>,
        workers: Workers,
    ) -> Result<Vec<(usize, String)>> {
        let due = tables.filter(|(_, color, slot, _)| is_to_move(&slot.position, *color));
        let due: Vec<_> = due.map(|table| Mutex::new(Some(table))).collect();
        let begin = |place: usize| {
            let table = due[place].lock().unwrap_or_else(PoisonError::into_inner).take();
            self.reply(start, table.expect("a job begins once"))
        };
        let (batching, mut forfeits) =
            (Batching::of_one(self.batch, &*self.player.agent), Vec::new());
        driver::run(due.len(), &begin, batching, workers, &mut |forfeit| {
            forfeits.extend(forfeit);
            Ok(())
        })?;
        Ok(forfeits)
    }

    fn reply<'a>(&self, start: &Board<P>, table: Table<'a, P>) -> Result<Reply<'a, P>> {
        let (index, color, slot, seat) = table;
        let seat = match seat {
            Some(seat) => seat,
            None => {
                let (agent, board) =
                    (self.player.agent.fresh(), start.dealt(slot.deal.0, slot.deal.1)?);
                seat.insert(Seat { agent, first_ply: board.ply(), board })
            }
        };
        for &action in &slot.moves[seat.board.ply() - seat.first_ply..] {
            seat.board.push_legal(action)?;
        }
        Ok(Reply { index, color, slot, seat, seed: self.player.seed, rng: None, forfeit: None })
    }
}

fn is_to_move(position: &impl Game, color: Color) -> bool {
    position.turn() == color && !position.is_over()
}

/// The opponent's moves on one board, up to the learner's next.
struct Reply<'a, P: Game> {
    index: usize,
    color: Color,
    slot: &'a mut Slot<P>,
    seat: &'a mut Seat<P>,
    seed: u64,
    /// The stream of the search under way.
    rng: Option<Rng>,
    forfeit: Option<String>,
}

impl<P: Game> Job<P> for Reply<'_, P> {
    type Output = Option<(usize, String)>;

    fn needs_search(&mut self) -> Result<bool> {
        Ok(self.forfeit.is_none() && is_to_move(&self.slot.position, self.color))
    }

    fn turn<'a>(&'a mut self, poll: Poll<'a>) -> Turn<'a, P> {
        let Seat { agent, board, .. } = self.seat;
        let name = [self.slot.deal.0, self.seed, board.ply() as u64];
        let rng = self.rng.get_or_insert_with(|| Rng::new(&name));
        Turn { agent: agent.as_mut(), board, request: Request::new(rng, poll) }
    }

    fn record(&mut self, report: Result<Report>, _seconds: f64) -> Result<()> {
        self.rng = None;
        match report {
            Err(Error::Forfeit(reason)) => self.forfeit = Some(reason),
            report => {
                let action = report?.action;
                self.seat.board.push(action.into())?;
                with_cpu!(|cpu| self.slot.play(cpu, self.seat.first_ply, action))?;
            }
        }
        Ok(())
    }

    fn finish(self) -> Self::Output {
        self.forfeit.map(|reason| (self.index, reason))
    }
}
