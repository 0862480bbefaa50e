//! Properties of discs that evaluators and the solver count.

use super::bitboard::Bitboard;
use super::layout::Masks;

impl<B: Bitboard> Masks<B> {
    #[inline(always)]
    pub fn empty(&self, own: B, other: B) -> B {
        self.squares & !(own | other)
    }

    /// The mover's final disc margin, with the empty squares given to the winner.
    #[inline(always)]
    pub fn final_margin(&self, own: B, other: B) -> i32 {
        let lead = own.count_ones() as i32 - other.count_ones() as i32;
        lead + lead.signum() * self.empty(own, other).count_ones() as i32
    }

    /// The squares next to any of `bits`.
    #[inline(always)]
    pub fn neighbours(&self, bits: B) -> B {
        let beside = (bits << 1 & self.has_lower[0]) | (bits >> 1 & self.has_higher[0]);
        let (band, row) = (beside | bits, self.steps[1]);
        (beside | band << row | band >> row) & self.squares
    }

    /// The X-squares and C-squares, which tend to give a corner away.
    #[inline(always)]
    pub fn beside_corners(&self) -> B {
        self.neighbours(self.corners)
    }

    /// The squares of `bits` beyond which all squares along `axis` are in `bits` too: towards
    /// lower bits, and towards higher ones.
    #[inline(always)]
    fn filled_to_edge(&self, bits: B, axis: usize) -> (B, B) {
        // A Kogge-Stone fill spreads the gaps over 1, 2, 4 and, in two words, 8 squares.
        let (mut above_gap, mut below_gap) = (!bits, !bits);
        let (mut has_lower, mut has_higher) = (self.has_lower[axis], self.has_higher[axis]);
        let rounds = if B::BITS > 64 { 4 } else { 3 };
        for round in 0..rounds {
            let distance = self.steps[axis] << round;
            above_gap = above_gap | has_lower & (above_gap << distance);
            below_gap = below_gap | has_higher & (below_gap >> distance);
            has_lower = has_lower & has_lower << distance;
            has_higher = has_higher & has_higher >> distance;
        }
        (!above_gap, !below_gap)
    }

    /// A point for each disc and direction in which every square beyond holds the same colour.
    #[inline(always)]
    pub fn stability_points(&self, discs: B) -> u32 {
        let mut points = 0;
        for axis in 0..4 {
            let (lower, higher) = self.filled_to_edge(discs, axis);
            points += lower.count_ones() + higher.count_ones();
        }
        points
    }

    /// Discs of `own` that can never be flipped, though not always all of them: on every axis,
    /// each lies in a full line, or next to the edge or to another such disc.
    #[inline(always)]
    pub fn stable_discs(&self, own: B, other: B) -> B {
        let mut safe = [B::EMPTY; 4];
        for (axis, safe) in safe.iter_mut().enumerate() {
            let (lower, higher) = self.filled_to_edge(own | other, axis);
            *safe = (lower & higher) | !self.inner[axis];
        }
        let mut stable = B::EMPTY;
        loop {
            let mut grown = own;
            for (safe, step) in safe.into_iter().zip(self.steps) {
                grown = grown & (safe | stable << step | stable >> step);
            }
            if grown == stable {
                return stable;
            }
            stable = grown;
        }
    }
}
