//! Turning the compact rows of a dataset into arrays for learning.

use crate::game::board::in_range;
use crate::game::symmetry::Symmetry;
use crate::game::{Encoding, Grid, Move, Rules, Symmetric};
use crate::support::error::Result;
use crate::support::memory::prefetch;
use crate::{require, with_cpu};

/// The policies of shuffled rows lie far apart, so each is fetched this many rows ahead.
const PREFETCH_DISTANCE: usize = 8;

/// The positions that lie packed one after another in `bytes`, under the rules of `like`.
pub fn unpack_all<P: Encoding>(like: &P, bytes: &[u8]) -> Result<impl Iterator<Item = Result<P>>> {
    Ok(bytes.chunks(like.packed()?.len()).map(|packed| like.unpacked(packed)))
}

/// Stored rows, each with the symmetry to show it under.
pub struct Compact<'a> {
    pub position: Vec<u8>,
    pub action: Vec<Move>,
    pub policy_lengths: Vec<i32>,
    /// Where each row's entries begin in the two lists, which may hold those of other rows too.
    pub policy_starts: Vec<i64>,
    pub policy_moves: &'a [Move],
    pub policy_shares: &'a [f32],
    pub symmetries: Vec<u8>,
}

impl Compact<'_> {
    #[inline(always)]
    fn policy(&self, row: usize) -> impl Iterator<Item = (&Move, &f32)> {
        let (start, length) = (self.policy_starts[row] as usize, self.policy_lengths[row] as usize);
        let moves = self.policy_moves.get(start..).unwrap_or_default();
        moves.iter().zip(self.policy_shares.get(start..).unwrap_or_default()).take(length)
    }

    #[inline(always)]
    fn prefetch_policy(&self, row: usize) {
        if row < self.action.len()
            && let Some((action, share)) = self.policy(row).next()
        {
            prefetch(action);
            prefetch(share);
        }
    }
}

/// Those rows in full. An array that was not wanted is empty.
pub struct Expanded {
    pub observation: Vec<f32>,
    pub legal: Vec<bool>,
    pub policy: Vec<f32>,
    pub action: Vec<i64>,
    pub position: Vec<u8>,
}

/// Which of the large arrays to make.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub observation: bool,
    pub legal: bool,
    pub policy: bool,
    pub position: bool,
}

/// What only a game's own position can tell. An array that is `None` is not wanted.
pub struct Facts {
    pub cells: Option<Vec<i8>>,
    pub turn: Option<Vec<i8>>,
    pub canonical_key: Option<Vec<u64>>,
}

impl Facts {
    pub fn push<P: Rules + Grid + Symmetric>(&mut self, position: &P) {
        if let Some(cells) = &mut self.cells {
            cells.extend((0..position.num_cells()).map(|cell| position.cell(cell)));
        }
        if let Some(turns) = &mut self.turn {
            turns.push(position.turn().sign());
        }
        if let Some(keys) = &mut self.canonical_key {
            keys.push(position.canonical_key());
        }
    }
}

/// Also shows each turned position to `visit`. Stored rows may be damaged, so everything about
/// them is checked.
pub fn expand<P: Encoding + Symmetric>(
    like: &P,
    rows: &Compact,
    wanted: Wanted,
    mut visit: impl FnMut(&P),
) -> Result<Expanded> {
    let count = rows.action.len();
    require!(
        rows.position.len() == count * like.packed()?.len()
            && [rows.policy_lengths.len(), rows.policy_starts.len(), rows.symmetries.len()]
                == [count; 3],
        "the columns differ in length"
    );
    let observation_len = usize::from(wanted.observation) * like.observation_len();
    let legal_len = usize::from(wanted.legal) * like.num_actions();
    let policy_len = usize::from(wanted.policy) * like.num_actions();
    let mut full = Expanded {
        observation: vec![0.0; count * observation_len],
        legal: vec![false; count * legal_len],
        policy: vec![0.0; count * policy_len],
        action: Vec::with_capacity(count),
        position: Vec::new(),
    };
    // Where each action goes, under each symmetry that is met, if there are rows enough to pay.
    let mut turned_moves: [Vec<Move>; Symmetry::ALL.len()] = Default::default();
    with_cpu!(|cpu| {
        for (row, position) in unpack_all(like, &rows.position)?.enumerate() {
            rows.prefetch_policy(row + PREFETCH_DISTANCE);
            let symmetry = Symmetry::among(P::SYMMETRIES, rows.symmetries[row].into())?;
            let (mut position, images) = (position?, &mut turned_moves[symmetry.index()]);
            if symmetry != Symmetry::IDENTITY {
                position = position.transformed(symmetry);
            }
            if images.is_empty() && count >= like.num_actions() {
                let actions = 0..like.num_actions() as Move;
                images.extend(actions.map(|action| like.transformed_move(action, symmetry)));
            }
            let turned = |action: Move| match images.get(usize::from(action)) {
                Some(&image) => Ok(image),
                None => in_range(like, action.into()).map(|at| like.transformed_move(at, symmetry)),
            };
            visit(&position);
            full.action.push(turned(rows.action[row])?.into());
            if wanted.observation {
                let planes = &mut full.observation[row * observation_len..][..observation_len];
                position.write_observation_with(cpu, planes)?;
            }
            if wanted.legal {
                position
                    .write_legal_mask_with(cpu, &mut full.legal[row * legal_len..][..legal_len])?;
            }
            if wanted.policy {
                let policy = &mut full.policy[row * policy_len..][..policy_len];
                for (&action, &share) in rows.policy(row) {
                    policy[usize::from(turned(action)?)] = share;
                }
            }
            if wanted.position {
                position.pack(&mut full.position)?;
            }
        }
        Ok(full)
    })
}
