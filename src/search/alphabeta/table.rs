//! The transposition table of the teaching search: what is known about positions already met.

use crate::game::Move;

/// The table starts small, so that a shallow search is cheap.
const FIRST_SLOTS: usize = 1 << 7;

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Upper,
    Exact,
    Lower,
}

#[derive(Clone, Copy)]
pub struct Entry {
    key: u64,
    score: f64,
    bound: Bound,
    depth: u8,
    ply: u8,
    pub best_move: Move,
}

impl Entry {
    /// The stored score, if it is known to lie outside the window.
    ///
    /// An engine would also trust a deeper result, but then its score would not be minimax's. A
    /// score inside the window is searched again, to find the line of play behind it.
    #[inline(always)]
    pub fn cutoff(&self, depth: u32, ply: usize, (alpha, beta): (f64, f64)) -> Option<f64> {
        let same_search = u32::from(self.depth) == depth && usize::from(self.ply) == ply;
        let too_low = self.bound != Bound::Lower && self.score <= alpha;
        let too_high = self.bound != Bound::Upper && self.score >= beta;
        (same_search && (too_low || too_high)).then_some(self.score)
    }
}

/// Each key has one slot, and a newer entry replaces an older one.
pub struct Table {
    slots: Vec<Option<Entry>>,
    filled: usize,
    max_slots: usize,
}

impl Table {
    /// A table that grows to `max_slots`, a power of two. With none it stores nothing.
    pub fn new(max_slots: usize) -> Self {
        Self { slots: vec![None; FIRST_SLOTS.min(max_slots)], filled: 0, max_slots }
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        self.slots.get(self.slot(key))?.filter(|entry| entry.key == key)
    }

    /// Records the `score` that a search with this window returned.
    #[inline(always)]
    pub fn store(
        &mut self,
        key: u64,
        depth: u32,
        ply: usize,
        (alpha, beta): (f64, f64),
        score: f64,
        best_move: Move,
    ) {
        let bound = match score {
            _ if score <= alpha => Bound::Upper,
            _ if score >= beta => Bound::Lower,
            _ => Bound::Exact,
        };
        let entry = Entry { key, score, bound, depth: depth as u8, ply: ply as u8, best_move };
        let slot = self.slot(key);
        if let Some(slot) = self.slots.get_mut(slot) {
            self.filled += usize::from(slot.replace(entry).is_none());
        }
        if 2 * self.filled > self.slots.len() && self.slots.len() < self.max_slots {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let old_len = self.slots.len();
        self.slots.resize(2 * old_len, None);
        for old_slot in 0..old_len {
            if let Some(entry) = self.slots[old_slot] {
                let new_slot = self.slot(entry.key);
                self.slots.swap(old_slot, new_slot);
            }
        }
    }
}
