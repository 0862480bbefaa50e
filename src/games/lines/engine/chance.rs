//! Sampling the chance nodes, with the probabilities of real landings but less variance.
//!
//! The rules pick the nth empty cell, so one move changes where every ball lands. Here each ball
//! tries cells in an order that its [`ChanceSample`] fixes, and takes the first that is free. Moves
//! compared under one sample then meet nearly the same balls: these are common random numbers. A
//! [`StratifiedSampler`] also spreads its samples evenly over the board.

use crate::games::lines::Position;
use crate::games::lines::cells::{CELLS, Cells, members, only};
use crate::games::lines::position::PREVIEW;
use crate::support::random::{Rng, mix};

/// Settles one landing, and the preview after it.
#[derive(Clone, Copy)]
pub struct ChanceSample {
    seed: u64,
    /// A ball bound for any cell of the strata goes to the one that it was assigned, if that is
    /// free. This favours none of those cells over another, and so leaves the probabilities as they
    /// were.
    strata: Cells,
    assigned: [u8; PREVIEW],
}

impl ChanceSample {
    pub const fn new(seed: u64) -> Self {
        Self { seed, strata: 0, assigned: [0; PREVIEW] }
    }

    /// A sample that tells nothing of this one, for choosing a move before this one is known.
    pub fn independent(self) -> Self {
        Self::new(mix(!self.seed))
    }

    #[inline(always)]
    fn cell(&self, ball: usize, free: Cells) -> usize {
        let (mut draw, assigned) =
            (self.seed.wrapping_add(ball as u64), self.assigned[ball].into());
        loop {
            draw = mix(draw);
            let cell = (draw % CELLS as u64) as usize;
            if free & only(cell) != 0 {
                return if self.strata & only(cell) != 0 && free & only(assigned) != 0 {
                    assigned
                } else {
                    cell
                };
            }
        }
    }

    /// Gives a free cell to each ball of the preview that `kept` has no free cell for.
    #[inline(always)]
    fn choose_cells(&self, position: &mut Position, kept: [Option<u8>; PREVIEW]) {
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
        // Where cells are shown, the assigned cells are kept for the next balls, which are the
        // unknown.
        let landing = if shown { Self::new(!self.seed) } else { *self };
        landing.choose_cells(position, position.landing());
        position.add_balls(&mut Rng::new(&[self.seed]));
        if shown {
            self.choose_cells(position, [None; PREVIEW]);
        } else {
            position.aim([None; PREVIEW]);
        }
    }
}

/// Stratified sampling of a board's empty cells: each is landed on once before any is twice.
pub struct StratifiedSampler {
    cells: Cells,
    remaining: Vec<u8>,
    rng: Rng,
}

impl StratifiedSampler {
    pub fn new(position: &Position, rng: Rng) -> Self {
        Self { cells: position.masks().1, remaining: Vec::new(), rng }
    }

    pub fn sample(&mut self) -> ChanceSample {
        if self.remaining.len() < PREVIEW {
            self.remaining = members(self.cells).map(|cell| cell as u8).collect();
            self.rng.shuffle(&mut self.remaining);
        }
        let sample = ChanceSample::new(self.rng.next_u64());
        let Some((rest, &assigned)) = self.remaining.split_last_chunk() else { return sample };
        self.remaining.truncate(rest.len());
        ChanceSample { strata: self.cells, assigned, ..sample }
    }
}
