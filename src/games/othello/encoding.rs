//! Othello positions as arrays and as bytes.

use super::GenericPosition;
use super::bitboard::Bitboard;
use super::geometry::Geometry;
use crate::game::{Color, Encoding, Grid, Notation, Rules};
use crate::support::error::Result;
use crate::support::simd::Cpu;
use crate::support::spread::{Spread, spread};
use crate::{require, with_cpu};

/// An arm for the usual small board makes its number of squares a constant too.
#[inline(always)]
fn spread_squares<T: Spread>(cpu: impl Cpu, squares: impl Bitboard, cells: &mut [T]) {
    match cells.len() {
        36 => spread(cpu, squares.into(), &mut cells[..36]),
        _ => spread(cpu, squares.into(), cells),
    }
}

impl<G: Geometry> GenericPosition<G> {
    /// The bytes of one side's packed discs.
    #[inline(always)]
    fn side_bytes(&self) -> usize {
        self.num_cells().div_ceil(8)
    }
}

impl<G: Geometry> Encoding for GenericPosition<G> {
    #[inline(always)]
    fn num_actions(&self) -> usize {
        self.num_cells() + 1
    }

    #[inline(always)]
    fn observation_shape(&self) -> impl AsRef<[usize]> {
        [2, self.size(), self.size()]
    }

    fn write_observation(&self, planes: &mut [f32]) -> Result<()> {
        with_cpu!(|cpu| self.write_observation_with(cpu, planes))
    }

    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        with_cpu!(|cpu| self.write_legal_mask_with(cpu, mask))
    }

    #[inline(always)]
    fn write_observation_with(&self, cpu: impl Cpu, planes: &mut [f32]) -> Result<()> {
        let ((own, other), cells) = (self.sides(), self.num_cells());
        spread_squares(cpu, own, &mut planes[..cells]);
        spread_squares(cpu, other, &mut planes[cells..][..cells]);
        Ok(())
    }

    #[inline(always)]
    fn write_legal_mask_with(&self, cpu: impl Cpu, mask: &mut [bool]) -> Result<()> {
        spread_squares(cpu, self.mobility(), &mut mask[..self.num_cells()]);
        mask[self.num_cells()] = self.forced_pass().is_some();
        Ok(())
    }

    fn swap_sides(&self, planes: &mut [f32]) {
        planes.rotate_left(self.num_cells());
    }

    /// Black's bitboard and White's, little-endian, and the sign of the mover.
    #[inline(always)]
    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let (black, white) = self.bitboards();
        for discs in [black, white] {
            bytes.extend_from_slice(&discs.into().to_le_bytes()[..self.side_bytes()]);
        }
        bytes.push(self.turn().sign() as u8);
        Ok(())
    }

    #[inline(always)]
    fn unpacked(&self, bytes: &[u8]) -> Result<Self> {
        let side = self.side_bytes();
        require!(
            bytes.len() == 2 * side + 1,
            "a packed Othello position has {} bytes",
            2 * side + 1
        );
        let discs = |first: usize| {
            let mut padded = [0; size_of::<u128>()];
            padded[..side].copy_from_slice(&bytes[first..][..side]);
            G::Bits::truncated(u128::from_le_bytes(padded))
        };
        let turn = Color::from_sign((bytes[2 * side] as i8).into())?;
        Self::on(self.geometry(), discs(0), discs(side), turn)
    }
}
