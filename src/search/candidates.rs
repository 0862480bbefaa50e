//! Which moves a depth-first search tries.

use crate::game::{Move, Rules};
use crate::support::error::Result;
use crate::support::simd::Cpu;

/// Replaces `moves` with the candidates, in the game's order. Forward pruning keeps only the
/// `width` with the best ordering scores.
#[inline(always)]
pub fn list_moves(
    cpu: impl Cpu,
    position: &impl Rules,
    width: Option<usize>,
    moves: &mut Vec<Move>,
) -> Result<()> {
    moves.clear();
    position.candidates(moves)?;
    if let Some(width) = width.filter(|&width| width < moves.len()) {
        let mut ranked = Vec::with_capacity(moves.len());
        for (place, &action) in moves.iter().enumerate() {
            ranked.push((-position.ordering_score(cpu, action), place as Move));
        }
        ranked.select_nth_unstable(width);
        ranked[..width].sort_unstable_by_key(|&(_, place)| place);
        for (kept, &(_, place)) in ranked[..width].iter().enumerate() {
            moves[kept] = moves[usize::from(place)];
        }
        moves.truncate(width);
    }
    Ok(())
}
