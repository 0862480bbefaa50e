//! Imagined landings, with the chances of real ones but less noise.
//!
//! The rules pick the nth empty cell, so one move changes where every ball lands. Here each ball
//! tries cells in an order that its [`Luck`] fixes, and takes the first that is free, so moves
//! compared under one luck meet nearly the same balls. A [`Deck`] also spreads its lucks evenly.

use crate::game::Solitaire;
use crate::games::lines::Position;
use crate::games::lines::cells::{CELLS, Cells, members, only};
use crate::games::lines::position::PREVIEW;
use crate::support::random::{Rng, mix};

/// Settles one landing, and the preview after it.
#[derive(Clone, Copy)]
pub struct Luck {
    seed: u64,
    /// A ball bound for any cell of a deck goes to the one that it was dealt, if that is free.
    /// This favours none of the deck's cells over another, and so leaves the chances as they were.
    deck: Cells,
    dealt: [u8; PREVIEW],
}

impl Luck {
    pub const fn new(seed: u64) -> Self {
        Self { seed, deck: 0, dealt: [0; PREVIEW] }
    }

    /// A luck that tells nothing of this one, for choosing a move before this one is known.
    pub fn unrelated(self) -> Self {
        Self::new(mix(!self.seed))
    }

    #[inline(always)]
    fn cell(&self, ball: usize, free: Cells) -> usize {
        let (mut draw, dealt) = (self.seed.wrapping_add(ball as u64), self.dealt[ball].into());
        loop {
            draw = mix(draw);
            let cell = (draw % CELLS as u64) as usize;
            if free & only(cell) != 0 {
                return if self.deck & only(cell) != 0 && free & only(dealt) != 0 {
                    dealt
                } else {
                    cell
                };
            }
        }
    }

    /// Gives a free cell to each ball of the preview that `kept` has no free cell for.
    #[inline(always)]
    fn aim(&self, position: &mut Position, kept: [Option<u8>; PREVIEW]) {
        let (mut free, mut landing) = (position.masks().1, [None; PREVIEW]);
        for (landing, cell) in landing.iter_mut().zip(kept) {
            *landing = cell.filter(|&cell| free & only(cell.into()) != 0);
            free &= !landing.map_or(0, |cell| only(cell.into()));
        }
        for (ball, landing) in landing.iter_mut().enumerate() {
            if landing.is_none() && free != 0 {
                let cell = self.cell(ball, free);
                (free, *landing) = (free ^ only(cell), Some(cell as u8));
            }
        }
        position.aim(landing);
    }

    /// Lands the preview and draws the next.
    #[inline(always)]
    pub fn land(&self, position: &mut Position) {
        let shown = position.options().show_cells;
        // Where cells are shown, the deal is kept for the next ones, which are the unknown.
        let landing = if shown { Self::new(!self.seed) } else { *self };
        landing.aim(position, position.landing());
        position.resolve(&mut Rng::new(&[self.seed]));
        if shown {
            self.aim(position, [None; PREVIEW]);
        } else {
            position.aim([None; PREVIEW]);
        }
    }
}

/// Deals a board's empty cells like cards, so that each is landed on once before any is twice.
pub struct Deck {
    cells: Cells,
    undealt: Vec<u8>,
    rng: Rng,
}

impl Deck {
    pub fn new(position: &Position, rng: Rng) -> Self {
        Self { cells: position.masks().1, undealt: Vec::new(), rng }
    }

    pub fn deal(&mut self) -> Luck {
        if self.undealt.len() < PREVIEW {
            self.undealt = members(self.cells).map(|cell| cell as u8).collect();
            self.rng.shuffle(&mut self.undealt);
        }
        let luck = Luck::new(self.rng.next_u64());
        let Some((rest, &dealt)) = self.undealt.split_last_chunk() else { return luck };
        self.undealt.truncate(rest.len());
        Luck { deck: self.cells, dealt, ..luck }
    }
}
