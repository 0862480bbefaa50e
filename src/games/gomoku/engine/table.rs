//! The transposition table, which threads share without locks: an entry is a single word.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::line::Cell;
use crate::support::error::Result;
use crate::support::memory::{Buckets, prefetch};

const BUCKET: usize = 4;

/// A bit field of an entry's word: its lowest bit, and its width.
type BitField = (u32, u32);
const CELL: BitField = (0, 11);
const SCORE: BitField = (11, 14);
const DEPTH: BitField = (25, 10);
const BOUND: BitField = (35, 2);
const AGE: BitField = (37, 3);
const CHECK: BitField = (40, 24);
const SCORE_OFFSET: i32 = 1 << (SCORE.1 - 1);

#[inline(always)]
fn read(word: u64, (low, width): BitField) -> u64 {
    word >> low & ((1 << width) - 1)
}

#[inline(always)]
fn packed(value: u64, (low, width): BitField) -> u64 {
    (value & ((1 << width) - 1)) << low
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub cell: Cell,
    pub score: i32,
    pub depth: i32,
    /// An exact score is both a lower and an upper bound.
    pub is_lower_bound: bool,
    pub is_upper_bound: bool,
}

impl Entry {
    /// Whether the true score is known to lie on the same side of `threshold` as this one.
    #[inline(always)]
    pub fn cuts_off(&self, threshold: i32) -> bool {
        if self.score >= threshold { self.is_lower_bound } else { self.is_upper_bound }
    }
}

pub struct Table {
    buckets: Buckets<BUCKET>,
    age: u64,
}

impl Table {
    pub fn new(bytes: usize) -> Result<Self> {
        Ok(Self { buckets: Buckets::new(bytes)?, age: 0 })
    }

    /// Ages the entries so far, so that new ones replace them first.
    pub fn new_search(&mut self) {
        self.age = (self.age + 1) % (1 << AGE.1);
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &[AtomicU64] {
        self.buckets.get(key as u32)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.bucket(key)[0]);
    }

    /// The entry may be another position's, so its cell needs checking.
    #[inline(always)]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        let mut word = 0;
        for slot in self.bucket(key) {
            let held = slot.load(Relaxed);
            word = if read(held ^ key, CHECK) == 0 { held } else { word };
        }
        (word != 0).then(|| Entry {
            cell: read(word, CELL) as Cell,
            score: read(word, SCORE) as i32 - SCORE_OFFSET,
            depth: read(word, DEPTH) as i32,
            is_lower_bound: read(word, BOUND) & 1 != 0,
            is_upper_bound: read(word, BOUND) & 2 != 0,
        })
    }

    /// Depth-preferred replacement, in which entries of earlier searches go first.
    #[inline(always)]
    pub fn store(&self, key: u64, entry: Entry) {
        let bucket = self.bucket(key);
        let (mut victim, mut lowest) = (&bucket[0], u64::MAX);
        for slot in bucket {
            let held = slot.load(Relaxed);
            if read(held ^ key, CHECK) == 0 {
                victim = slot;
                break;
            }
            let is_current = held != 0 && read(held, AGE) == self.age;
            let priority = read(held, DEPTH) + (u64::from(is_current) << DEPTH.1);
            if priority < lowest {
                (victim, lowest) = (slot, priority);
            }
        }
        let word = packed(entry.cell as u64, CELL)
            | packed((entry.score + SCORE_OFFSET) as u64, SCORE)
            | packed(entry.depth.max(0) as u64, DEPTH)
            | packed(u64::from(entry.is_lower_bound) | u64::from(entry.is_upper_bound) << 1, BOUND)
            | packed(self.age, AGE)
            | packed(read(key, CHECK), CHECK);
        victim.store(word, Relaxed);
    }
}
