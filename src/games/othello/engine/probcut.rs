//! Multi-ProbCut's model of how far a shallow search strays from a deep one.

use super::node::{DISC, MAX_MARGIN};
use crate::support::error::{Error, Result};

pub const ERROR_TERMS: usize = 6;
/// Larger endgames take too long to solve by the hundred, so the error is taken to level off here.
pub const MAX_MEASURED_EMPTIES: u32 = 20;
pub const MAX_MEASURED_DEPTH: u32 = 6;
/// No estimate is trusted to less than this many discs.
const MIN_DEVIATION: f32 = 1.0;

/// The standard deviation of the difference, in discs, as a weighted sum of [`terms`]: against a
/// deeper search, and against the final margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorModel(pub [[f32; ERROR_TERMS]; 2]);

/// Only square roots and products, which every processor rounds alike.
#[inline(always)]
pub fn terms(empties: u32, shallow: u32, deep: u32) -> [f32; ERROR_TERMS] {
    let (progress, seen) = (empties as f32 / 32.0, (shallow as f32).sqrt());
    let unseen = ((deep - shallow) as f32).sqrt();
    [1.0, progress, seen, unseen, progress * seen, progress * unseen]
}

impl ErrorModel {
    /// A cautious guess, for weights that have not been measured.
    pub const UNFITTED: Self = Self([[8.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 2]);

    pub const BYTES: usize = size_of::<Self>();

    pub fn to_bytes(self) -> Vec<u8> {
        self.0.as_flattened().iter().flat_map(|term| term.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut model = Self::UNFITTED;
        for (term, bytes) in model.0.as_flattened_mut().iter_mut().zip(bytes.as_chunks().0) {
            *term = f32::from_le_bytes(*bytes);
        }
        if !model.0.as_flattened().iter().all(|term| term.is_finite()) {
            return Err(Error::Parse("the error model of these weights is not finite".into()));
        }
        Ok(model)
    }

    /// So many `deviations` of the error, in parts of a disc.
    #[inline(always)]
    pub fn margin(&self, empties: u32, shallow: u32, deep: u32, deviations: f32) -> i32 {
        let (weights, terms) = if deep < empties {
            (&self.0[0], terms(empties, shallow, deep))
        } else {
            let empties = empties.min(MAX_MEASURED_EMPTIES);
            (&self.0[1], terms(empties, shallow.min(MAX_MEASURED_DEPTH), empties))
        };
        let products = weights.iter().zip(terms).map(|(weight, term)| weight * term);
        let deviation = products.sum::<f32>().clamp(MIN_DEVIATION, MAX_MARGIN as f32);
        (deviations * deviation * DISC as f32) as i32
    }
}
