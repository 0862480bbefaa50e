//! Turning the compact rows of a dataset into arrays for learning.

use crate::game::board::in_range;
use crate::game::symmetry::Symmetry;
use crate::game::{Encoding, Grid, Move, Rules, Symmetric};
use crate::support::error::Result;
use crate::{require, with_cpu};

/// The positions that lie packed one after another in `bytes`, under the rules of `like`.
pub fn unpack_all<P: Encoding>(like: &P, bytes: &[u8]) -> Result<impl Iterator<Item = Result<P>>> {
    Ok(bytes.chunks(like.packed()?.len()).map(|packed| like.unpacked(packed)))
}

/// Stored rows, each with the symmetry to show it under.
pub struct Compact {
    pub position: Vec<u8>,
    pub action: Vec<Move>,
    pub policy_lengths: Vec<i32>,
    pub policy_moves: Vec<Move>,
    pub policy_shares: Vec<f32>,
    pub symmetries: Vec<u8>,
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
            && [rows.policy_lengths.len(), rows.symmetries.len()] == [count; 2],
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
    let mut entries = rows.policy_moves.iter().zip(&rows.policy_shares);
    for (row, position) in unpack_all(like, &rows.position)?.enumerate() {
        let symmetry = Symmetry::among(P::SYMMETRIES, rows.symmetries[row].into())?;
        let turned = |action: Move| -> Result<usize> {
            Ok(like.transformed_move(in_range(like, action.into())?, symmetry).into())
        };
        let position = match position? {
            position if symmetry == Symmetry::IDENTITY => position,
            position => position.transformed(symmetry),
        };
        visit(&position);
        full.action.push(turned(rows.action[row])? as i64);
        if wanted.observation {
            let planes = &mut full.observation[row * observation_len..][..observation_len];
            with_cpu!(|_cpu| position.write_observation(planes))?;
        }
        if wanted.legal {
            position.write_legal_mask(&mut full.legal[row * legal_len..][..legal_len])?;
        }
        if wanted.policy {
            for (&action, &share) in entries.by_ref().take(rows.policy_lengths[row] as usize) {
                full.policy[row * policy_len + turned(action)?] = share;
            }
        }
        if wanted.position {
            position.pack(&mut full.position)?;
        }
    }
    Ok(full)
}
