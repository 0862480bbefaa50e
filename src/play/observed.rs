//! How datasets store a position that has no compact form of its own: as what a network sees of it.
//!
//! The rows of such a dataset then open without the game's rules.

use crate::game::symmetry::Symmetry;
use crate::game::{Encoding, Move, Rules, Symmetric};
use crate::require;
use crate::support::error::Result;

/// The key and the side to move.
const HEADER_BYTES: usize = size_of::<u64>() + 1;

/// The header, a bit for each action that is set if it is legal, and the observation as `f32`.
/// All numbers are little-endian.
#[derive(Clone)]
pub struct Observed<'a> {
    shape: &'a [usize],
    num_actions: usize,
    bytes: Vec<u8>,
}

impl<'a> Observed<'a> {
    /// `shape` is that of the position's observation.
    pub fn new(position: &(impl Rules + Encoding), shape: &'a [usize]) -> Result<Self> {
        let num_actions = position.num_actions();
        let (mut mask, mut observation) =
            (vec![false; num_actions], vec![0.0; position.observation_len()]);
        position.write_legal_mask(&mut mask)?;
        position.write_observation(&mut observation)?;
        let mut bytes = position.key().to_le_bytes().to_vec();
        bytes.push(position.turn().sign() as u8);
        let byte =
            |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        bytes.extend(mask.chunks(8).map(byte));
        bytes.extend(observation.iter().flat_map(|value| value.to_le_bytes()));
        Ok(Self { shape, num_actions, bytes })
    }
}

impl Encoding for Observed<'_> {
    fn num_actions(&self) -> usize {
        self.num_actions
    }

    fn observation_shape(&self) -> impl AsRef<[usize]> {
        self.shape
    }

    fn write_observation(&self, observation: &mut [f32]) -> Result<()> {
        let stored = self.bytes[HEADER_BYTES + self.num_actions.div_ceil(8)..].as_chunks().0;
        for (value, &bytes) in observation.iter_mut().zip(stored) {
            *value = f32::from_le_bytes(bytes);
        }
        Ok(())
    }

    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        for (action, legal) in mask.iter_mut().enumerate() {
            *legal = self.bytes[HEADER_BYTES + action / 8] >> (action % 8) & 1 != 0;
        }
        Ok(())
    }

    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend(&self.bytes);
        Ok(())
    }

    fn unpacked(&self, bytes: &[u8]) -> Result<Self> {
        let length = self.bytes.len();
        require!(bytes.len() == length, "a packed position of this game has {length} bytes");
        Ok(Self { bytes: bytes.to_vec(), ..*self })
    }
}

impl Symmetric for Observed<'_> {
    const SYMMETRIES: &'static [Symmetry] = &[Symmetry::IDENTITY];

    fn transformed(&self, _: Symmetry) -> Self {
        self.clone()
    }

    fn transformed_move(&self, action: Move, _: Symmetry) -> Move {
        action
    }
}
