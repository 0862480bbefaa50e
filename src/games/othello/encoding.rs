//! Othello positions as arrays and as bytes.

use super::GenericPosition;
use super::bitboard::Bitboard;
use super::geometry::Geometry;
use crate::game::{Color, Encoding, Grid, Notation, Rules};
use crate::require;
use crate::support::bits::Spread;
use crate::support::error::Result;

#[inline(always)]
fn spread_squares<T: Spread>(squares: impl Bitboard, cells: &mut [T]) {
    let bytes = squares.into().to_le_bytes();
    let (groups, rest) = cells.as_chunks_mut();
    rest.copy_from_slice(&T::spread(bytes[groups.len()])[..rest.len()]);
    for (group, byte) in groups.iter_mut().zip(bytes) {
        *group = T::spread(byte);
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

    #[inline(always)]
    fn write_observation(&self, planes: &mut [f32]) -> Result<()> {
        let ((own, other), cells) = (self.sides(), self.num_cells());
        spread_squares(own, &mut planes[..cells]);
        spread_squares(other, &mut planes[cells..][..cells]);
        Ok(())
    }

    #[inline(always)]
    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        spread_squares(self.mobility(), &mut mask[..self.num_cells()]);
        mask[self.num_cells()] = self.forced_pass().is_some();
        Ok(())
    }

    /// Black's bitboard and White's, little-endian, and the sign of the mover.
    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let (black, white) = self.bitboards();
        for discs in [black, white] {
            bytes.extend_from_slice(&discs.into().to_le_bytes()[..self.side_bytes()]);
        }
        bytes.push(self.turn().sign() as u8);
        Ok(())
    }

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
