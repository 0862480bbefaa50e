//! The transposition table, which threads share without locks: an entry is a single word.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::line::Cell;
use crate::support::error::Result;
use crate::support::memory::{Buckets, prefetch};

const BUCKET: usize = 4;

/// A part of an entry's word: its lowest bit, and its width.
type Part = (u32, u32);
const CELL: Part = (0, 11);
const SCORE: Part = (11, 14);
const DEPTH: Part = (25, 10);
const BOUND: Part = (35, 2);
const AGE: Part = (37, 3);
const CHECK: Part = (40, 24);
const SCORE_OFFSET: i32 = 1 << (SCORE.1 - 1);

#[inline(always)]
fn read(word: u64, (low, width): Part) -> u64 {
    word >> low & ((1 << width) - 1)
}

#[inline(always)]
fn written(value: u64, (low, width): Part) -> u64 {
    (value & ((1 << width) - 1)) << low
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub cell: Cell,
    pub score: i32,
    pub depth: i32,
    /// The true score is no less, or no more. An exact one is both.
    pub is_floor: bool,
    pub is_ceiling: bool,
}

impl Entry {
    /// Whether the true score is known to lie on the same side of `threshold` as this one.
    #[inline(always)]
    pub fn decides(&self, threshold: i32) -> bool {
        if self.score >= threshold { self.is_floor } else { self.is_ceiling }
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

    /// Lets the entries so far give way to new ones.
    pub fn grow_older(&mut self) {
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
            is_floor: read(word, BOUND) & 1 != 0,
            is_ceiling: read(word, BOUND) & 2 != 0,
        })
    }

    #[inline(always)]
    pub fn store(&self, key: u64, entry: Entry) {
        let bucket = self.bucket(key);
        let (mut victim, mut least) = (&bucket[0], u64::MAX);
        for slot in bucket {
            let held = slot.load(Relaxed);
            if read(held ^ key, CHECK) == 0 {
                victim = slot;
                break;
            }
            let is_current = held != 0 && read(held, AGE) == self.age;
            let worth = read(held, DEPTH) + (u64::from(is_current) << DEPTH.1);
            if worth < least {
                (victim, least) = (slot, worth);
            }
        }
        let word = written(entry.cell as u64, CELL)
            | written((entry.score + SCORE_OFFSET) as u64, SCORE)
            | written(entry.depth.max(0) as u64, DEPTH)
            | written(u64::from(entry.is_floor) | u64::from(entry.is_ceiling) << 1, BOUND)
            | written(self.age, AGE)
            | written(read(key, CHECK), CHECK);
        victim.store(word, Relaxed);
    }
}
