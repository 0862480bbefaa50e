//! Positions as numbers: arrays for networks, and bytes for files.

use crate::support::error::Result;
use crate::support::simd::Cpu;

pub trait Encoding: Sized {
    /// How many moves the game has, legal or not. They are numbered from 0.
    fn num_actions(&self) -> usize;

    /// On a grid: the planes, the rows and the columns.
    fn observation_shape(&self) -> impl AsRef<[usize]>;

    /// Overwrites all of `observation`, which has `observation_len` elements.
    fn write_observation(&self, observation: &mut [f32]) -> Result<()>;

    /// Overwrites all of `mask`, which has `num_actions` elements.
    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()>;

    /// As `write_observation`, for a loop that has already chosen its instruction set.
    #[inline(always)]
    fn write_observation_with(&self, _cpu: impl Cpu, observation: &mut [f32]) -> Result<()> {
        self.write_observation(observation)
    }

    /// As `write_legal_mask`, for a loop that has already chosen its instruction set.
    #[inline(always)]
    fn write_legal_mask_with(&self, _cpu: impl Cpu, mask: &mut [bool]) -> Result<()> {
        self.write_legal_mask(mask)
    }

    /// Turns the mover's observation into the other side's, where the game knows how they differ.
    fn swap_sides(&self, _observation: &mut [f32]) {}

    /// Appends the position, without the rules, in as many bytes as any other under those rules.
    /// Datasets store these bytes, so the layout is fixed for good.
    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()>;

    /// The position that `pack` wrote, under this one's rules.
    fn unpacked(&self, bytes: &[u8]) -> Result<Self>;

    /// Checks that the rest can be asked of it. A game that users write need not have an encoding.
    #[inline(always)]
    fn require_encoding(&self) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn observation_len(&self) -> usize {
        self.observation_shape().as_ref().iter().product()
    }

    /// The shape of `count` observations in one array.
    fn batch_shape(&self, count: usize) -> Vec<usize> {
        [&[count], self.observation_shape().as_ref()].concat()
    }

    fn packed(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.pack(&mut bytes)?;
        Ok(bytes)
    }
}
