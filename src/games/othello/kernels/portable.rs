//! The kernels in ordinary integer arithmetic, one direction at a time.

use super::{INNER, RAYS, STEPS};

/// Free of branches and tables, so a loop over many positions compiles to vector code.
#[inline(always)]
pub fn moves(own: u64, other: u64) -> u64 {
    let mut reached = 0;
    for axis in 0..4 {
        let step = STEPS[axis];
        let enclosable = other & INNER[axis];
        // A parallel prefix (Kogge-Stone) fill from own discs: one square twice, then two twice.
        let mut up = enclosable & (own << step);
        let mut down = enclosable & (own >> step);
        up |= enclosable & (up << step);
        down |= enclosable & (down >> step);
        let pairs_up = enclosable & (enclosable << step);
        let pairs_down = pairs_up >> step;
        for _ in 0..2 {
            up |= pairs_up & (up << (2 * step));
            down |= pairs_down & (down >> (2 * step));
        }
        reached |= (up << step) | (down >> step);
    }
    reached & !(own | other)
}

/// Along each ray, a run ends at the first square that is not `other`'s, and flips if that is `own`'s.
#[inline(always)]
pub fn flips(own: u64, other: u64, square: usize) -> u64 {
    let rays = &RAYS[square];
    let mut flipped = 0;
    for ray in rays.up {
        let stops = ray & !other;
        let anchor = stops & stops.wrapping_neg() & own;
        flipped |= ray & anchor.saturating_sub(1);
    }
    for ray in rays.down {
        let stops = ray & !other;
        let anchor = (1 << (stops | 1).ilog2()) & stops & own;
        flipped |= ray & (anchor.wrapping_neg() << 1);
    }
    flipped
}
