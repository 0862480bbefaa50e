//! An engine's time for a whole game, which it shares out among its moves.

/// No iteration starts after the soft part of a move's share, and none runs past the hard one.
const SOFT_LIMIT: f64 = 0.6;
const HARD_LIMIT: f64 = 2.0;
/// No move takes more of what is left.
const MAX_CLOCK_SHARE: f64 = 0.5;

/// The seconds after which a search starts no iteration, and those after which it stops.
#[derive(Clone, Copy, Debug)]
pub struct Allotment {
    pub soft: f64,
    pub hard: f64,
}

pub struct GameClock {
    seconds: f64,
    used: f64,
    last_empties: usize,
}

impl GameClock {
    pub fn new(seconds: f64) -> Self {
        Self { seconds, used: 0.0, last_empties: usize::MAX }
    }

    /// The time for one of `moves_left` equal moves, on a board with so many empty cells.
    pub fn allot(&mut self, empties: usize, moves_left: f64) -> Allotment {
        // Cells never empty again, so this is a new game, with a new clock.
        if empties > self.last_empties {
            self.used = 0.0;
        }
        self.last_empties = empties;
        let left = (self.seconds - self.used).max(0.0);
        let share = left / moves_left;
        Allotment {
            soft: share * SOFT_LIMIT,
            hard: (share * HARD_LIMIT).min(left * MAX_CLOCK_SHARE),
        }
    }

    pub fn charge(&mut self, seconds: f64) {
        self.used += seconds;
    }
}
