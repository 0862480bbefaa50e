//! The kernels in ordinary integer arithmetic, one direction at a time, for a board of any size.

use crate::games::othello::bitboard::Bitboard;
use crate::games::othello::layout::Masks;

/// The discs of `other` in runs that start next to one of `own`, upwards and downwards along an axis.
#[inline(always)]
pub fn runs<B: Bitboard>(masks: &Masks<B>, axis: usize, own: B, other: B) -> (B, B) {
    let step = masks.steps[axis];
    let enclosable = other & masks.inner[axis];
    // A parallel prefix (Kogge-Stone) fill from own discs: one square twice, then two at a time.
    let mut up = enclosable & (own << step);
    let mut down = enclosable & (own >> step);
    up = up | enclosable & (up << step);
    down = down | enclosable & (down >> step);
    let pairs_up = enclosable & (enclosable << step);
    let pairs_down = pairs_up >> step;
    // A loop to a bound that depends on the size would compile to more instructions.
    for filled in [4, 6, 8] {
        if masks.size > filled {
            up = up | pairs_up & (up << (2 * step));
            down = down | pairs_down & (down >> (2 * step));
        }
    }
    (up, down)
}

/// Free of branches and tables, so a loop over many positions compiles to vector code.
#[inline(always)]
pub fn moves<B: Bitboard>(masks: &Masks<B>, own: B, other: B) -> B {
    let mut reached = B::EMPTY;
    for axis in 0..4 {
        let ((up, down), step) = (runs(masks, axis, own, other), masks.steps[axis]);
        reached = reached | (up << step) | (down >> step);
    }
    reached & masks.empty(own, other)
}

/// Along each ray, a run ends at the first square that is not `other`'s, and flips if that is `own`'s.
#[inline(always)]
pub fn flips<B: Bitboard>(masks: &Masks<B>, own: B, other: B, square: usize) -> B {
    let rays = &masks.rays[square];
    let mut flipped = B::EMPTY;
    for ray in rays.up {
        let stops = ray & !other;
        let anchor = stops & stops.wrapping_neg() & own;
        flipped = flipped | ray & anchor.saturating_sub(B::one());
    }
    for ray in rays.down {
        let stops = ray & !other;
        let highest = B::BITS - 1 - (stops | B::one()).leading_zeros() as usize;
        let anchor = B::bit(highest) & stops & own;
        flipped = flipped | ray & (anchor.wrapping_neg() << 1);
    }
    flipped
}

/// The index of the set bit that has `rank` set bits below it, or the width if no bit is set.
#[inline(always)]
pub fn nth_bit<B: Bitboard>(bits: B, rank: usize) -> usize {
    (0..rank).fold(bits, |bits, _| bits & (bits - B::one())).trailing_zeros() as usize
}
