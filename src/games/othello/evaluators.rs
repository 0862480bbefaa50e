//! Simple ways to evaluate an Othello position, each a weighted sum that a student can tune.

use num_traits::PrimInt;

use super::GenericPosition;
use super::geometry::Geometry;
use crate::game::notation::Naming;
use crate::game::{Grid, Rules};
use crate::search::{Features, Heuristic, check_weights};
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::simd::Scalar;

/// A weight for each square, counted for the mover's discs and against the opponent's.
#[derive(Clone)]
pub struct Squares {
    /// For each byte of a bitboard, the total weight of every set of its squares.
    bytes: Box<[[f64; 256]; size_of::<u128>()]>,
}

impl Squares {
    /// For the board of this size alone.
    pub fn new(size: usize, weights: &[f64]) -> Result<Self> {
        check_weights(weights, size * size)?;
        let total =
            |byte: usize, set| Bits(set as u64).filter_map(|bit| weights.get(8 * byte + bit)).sum();
        let bytes = std::array::from_fn(|byte| std::array::from_fn(|set| total(byte, set)));
        Ok(Self { bytes: Box::new(bytes) })
    }

    pub fn names(size: usize) -> Vec<String> {
        (0..size * size).map(|square| Naming::square(size, false).name(square)).collect()
    }

    /// The mover's lead on the squares of one word. The order of the sum is the same everywhere.
    #[inline(always)]
    fn word_value(&self, word: usize, own: u128, other: u128) -> f64 {
        let (own, other) = (own.to_le_bytes(), other.to_le_bytes());
        let byte = |at: usize| {
            let at = 8 * word + at;
            self.bytes[at][own[at] as usize] - self.bytes[at][other[at] as usize]
        };
        ((byte(0) + byte(1)) + (byte(2) + byte(3))) + ((byte(4) + byte(5)) + (byte(6) + byte(7)))
    }
}

impl<G: Geometry> Heuristic<GenericPosition<G>> for Squares {
    #[inline]
    fn value(&self, position: &GenericPosition<G>) -> f64 {
        let (own, other) = position.sides();
        let word = |word| self.word_value(word, own.into(), other.into());
        word(0) + if position.num_cells() > 64 { word(1) + 0.0 } else { 0.0 }
    }

    fn features(&self, position: &GenericPosition<G>) -> Option<Vec<f64>> {
        let for_mover = |square| (position.cell(square) * position.turn().sign()).into();
        Some((0..position.num_cells()).map(for_mover).collect())
    }
}

/// The mover's legal squares minus the opponent's.
#[inline(always)]
pub(super) fn mobility_lead<G: Geometry>(position: &GenericPosition<G>) -> i32 {
    let (own, other) = position.sides();
    lead(position.mobility(), position.geometry().moves(Scalar, other, own))
}

#[inline(always)]
fn lead<B: PrimInt>(own: B, other: B) -> i32 {
    own.count_ones() as i32 - other.count_ones() as i32
}

/// The ideas of human players, each as the mover's count minus the opponent's.
pub struct Strategy;

impl<G: Geometry> Features<GenericPosition<G>, 8> for Strategy {
    fn names() -> Vec<String> {
        [
            "mobility",
            "frontier",
            "stability",
            "parity",
            "corners",
            "x_squares",
            "c_squares",
            "discs",
        ]
        .map(String::from)
        .into()
    }

    #[inline(always)]
    fn features(position: &GenericPosition<G>) -> [i32; 8] {
        let (own, other) = position.sides();
        let masks = position.geometry().masks();
        let empty = masks.empty(own, other);
        let on = |squares| lead(own & squares, other & squares);
        let by_empty_corner = masks.neighbours(empty & masks.corners);
        [
            mobility_lead(position),
            on(masks.neighbours(empty)),
            lead(masks.stable_discs(own, other), masks.stable_discs(other, own)),
            // Barring passes, the mover plays last when an odd number of squares is empty.
            if position.empties() % 2 == 1 { 1 } else { -1 },
            on(masks.corners),
            on(by_empty_corner & masks.x_squares),
            on(by_empty_corner & !masks.x_squares),
            lead(own, other),
        ]
    }
}

/// The classic stability count, from 0 to 8 a disc.
pub struct Stability;

impl<G: Geometry> Features<GenericPosition<G>, 1> for Stability {
    fn names() -> Vec<String> {
        vec!["stability_points".into()]
    }

    #[inline(always)]
    fn features(position: &GenericPosition<G>) -> [i32; 1] {
        let (own, other) = position.sides();
        let masks = position.geometry().masks();
        [masks.stability_points(own) as i32 - masks.stability_points(other) as i32]
    }
}
