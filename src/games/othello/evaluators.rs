//! Simple ways to judge an Othello position, each a weighted sum that a student can tune.

use super::features::{neighbours, stability_points, stable_discs};
use super::{Position, kernels};
use crate::game::{Grid, Rules};
use crate::search::{Features, Heuristic, checked_weights};
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::simd::Scalar;

/// A weight for each square, counted for the mover's discs and against the opponent's.
pub struct Squares {
    /// For each row, the total weight of every set of its squares.
    rows: Box<[[f64; 256]; 8]>,
}

impl Squares {
    pub fn new(weights: &[f64]) -> Result<Self> {
        let weights: [f64; 64] = checked_weights(weights)?;
        let total =
            |row: usize, set| Bits(set as u64).map(|column| weights[8 * row + column]).sum();
        let rows = std::array::from_fn(|row| std::array::from_fn(|set| total(row, set)));
        Ok(Self { rows: Box::new(rows) })
    }

    pub fn names() -> Vec<String> {
        let naming = Position::default().naming();
        (0..64).map(|square| naming.name(square)).collect()
    }
}

impl Heuristic<Position> for Squares {
    #[inline]
    fn value(&self, position: &Position) -> f64 {
        let (own, other) = position.sides();
        let (own, other) = (own.to_le_bytes(), other.to_le_bytes());
        let row = |at: usize| self.rows[at][own[at] as usize] - self.rows[at][other[at] as usize];
        ((row(0) + row(1)) + (row(2) + row(3))) + ((row(4) + row(5)) + (row(6) + row(7))) + 0.0
    }

    fn features(&self, position: &Position) -> Option<Vec<f64>> {
        Some((0..64).map(|at| (position.cell(at) * position.turn().sign()).into()).collect())
    }
}

/// The mover's legal squares minus the opponent's.
#[inline(always)]
pub(super) fn mobility_lead(position: &Position) -> i32 {
    let (own, other) = position.sides();
    lead(position.mobility(), kernels::moves(Scalar, other, own))
}

#[inline(always)]
fn lead(own: u64, other: u64) -> i32 {
    own.count_ones() as i32 - other.count_ones() as i32
}

/// The ideas of human players, each as the mover's count minus the opponent's.
pub struct Strategy;

impl Features<Position, 8> for Strategy {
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
    fn features(position: &Position) -> [i32; 8] {
        let (own, other) = position.sides();
        let empty = !(own | other);
        let on = |squares: u64| lead(own & squares, other & squares);
        let by_empty_corner = neighbours(empty & super::CORNERS);
        [
            mobility_lead(position),
            on(neighbours(empty)),
            lead(stable_discs(own, other), stable_discs(other, own)),
            // Barring passes, the mover plays last when an odd number of squares is empty.
            if position.empties() % 2 == 1 { 1 } else { -1 },
            on(super::CORNERS),
            on(by_empty_corner & super::X_SQUARES),
            on(by_empty_corner & !super::X_SQUARES),
            on(!0),
        ]
    }
}

/// The classic stability count, from 0 to 8 a disc.
pub struct Stability;

impl Features<Position, 1> for Stability {
    fn names() -> Vec<String> {
        vec!["stability_points".into()]
    }

    #[inline(always)]
    fn features(position: &Position) -> [i32; 1] {
        let (own, other) = position.sides();
        [stability_points(own) as i32 - stability_points(other) as i32]
    }
}
