//! The transposition table, which threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::node::INFINITE;
use crate::support::error::Result;
use crate::support::memory::{Buckets, prefetch};
use crate::support::random::{GOLDEN_RATIO, MIXING_FACTOR};

/// Lockless hashing: an entry is its data, and the data XOR the key, so a torn one matches nothing.
const BUCKET_WORDS: usize = 8;
pub const NO_SQUARE: u8 = 64;

/// Two independent hashes of a position: one finds its bucket and the other recognises it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub index: u32,
    pub check: u64,
}

impl Key {
    #[inline(always)]
    pub fn new(own: u64, other: u64) -> Self {
        let fold = |bits: u64, factor: u64| {
            let product = u128::from(bits) * u128::from(factor);
            product as u64 ^ (product >> 64) as u64
        };
        let own_hash = fold(own, GOLDEN_RATIO);
        let other_hash = fold(other, MIXING_FACTOR);
        // Once `own` is known, `check` tells `other` exactly, and `index` tells most of `own`.
        Self {
            index: ((own_hash ^ other_hash) >> 32) as u32,
            check: fold(own_hash, 0x94d0_49bb_1331_11eb) ^ other,
        }
    }
}

/// How thorough a search was: a depth in plies, or above those, the selectivity of a search to the end.
pub type Draft = u8;

#[derive(Clone, Copy)]
pub struct Entry {
    /// Bounds on the score, in parts of a disc.
    pub lower: i16,
    pub upper: i16,
    pub draft: Draft,
    pub square: u8,
    /// The binary logarithm of the nodes that it took, which the replacement scheme prefers.
    log_nodes: u8,
    age: u8,
}

impl Entry {
    pub const UNKNOWN: Self = Self {
        lower: -INFINITE as i16,
        upper: INFINITE as i16,
        draft: 0,
        square: NO_SQUARE,
        log_nodes: 0,
        age: 0,
    };

    /// What a search of the window from `alpha` to `beta` has shown by returning `score`.
    #[inline(always)]
    pub fn new(
        draft: Draft,
        (alpha, beta): (i32, i32),
        score: i32,
        square: u8,
        nodes: u64,
    ) -> Self {
        Self {
            lower: if score > alpha { score } else { -INFINITE } as i16,
            upper: if score < beta { score } else { INFINITE } as i16,
            draft,
            square: if score > alpha { square } else { NO_SQUARE },
            log_nodes: (nodes | 1).ilog2() as u8 + 1,
            age: 0,
        }
    }

    /// The score with which a search of this draft and window may return at once.
    #[inline(always)]
    pub fn cutoff(&self, draft: Draft, alpha: i32, beta: i32) -> Option<i32> {
        let (lower, upper) = (i32::from(self.lower), i32::from(self.upper));
        if self.draft < draft {
            None
        } else if lower >= beta || lower == upper {
            Some(lower)
        } else {
            (upper <= alpha).then_some(upper)
        }
    }

    /// This entry with what is still of use in an `older` one for the same position.
    #[inline(always)]
    fn merged(mut self, older: Self) -> Self {
        if older.draft > self.draft {
            return older;
        }
        if older.draft == self.draft && older.lower <= self.upper && self.lower <= older.upper {
            (self.lower, self.upper) = (self.lower.max(older.lower), self.upper.min(older.upper));
        }
        if self.square == NO_SQUARE {
            self.square = older.square;
        }
        Self { log_nodes: self.log_nodes.max(older.log_nodes), ..self }
    }

    #[inline(always)]
    fn to_word(self) -> u64 {
        let small = u32::from_le_bytes([self.draft, self.square, self.log_nodes, self.age]);
        u64::from(self.lower as u16) | u64::from(self.upper as u16) << 16 | u64::from(small) << 32
    }

    #[inline(always)]
    fn from_word(word: u64) -> Self {
        let [.., draft, square, log_nodes, age] = word.to_le_bytes();
        Self { lower: word as i16, upper: (word >> 16) as i16, draft, square, log_nodes, age }
    }
}

pub struct Table {
    buckets: Buckets<BUCKET_WORDS>,
    age: u8,
}

impl Table {
    pub fn new(bytes: usize) -> Result<Self> {
        Ok(Self { buckets: Buckets::new(bytes)?, age: 0 })
    }

    pub fn bytes(&self) -> u64 {
        self.buckets.bytes()
    }

    /// Ages the entries so far, so that new ones replace them first.
    pub fn new_search(&mut self) {
        self.age = self.age.wrapping_add(1);
    }

    #[inline(always)]
    fn bucket(&self, key: Key) -> &[[AtomicU64; 2]] {
        self.buckets.get(key.index).as_chunks().0
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch(&self.bucket(key)[0]);
    }

    #[inline(always)]
    pub fn probe(&self, key: Key) -> Entry {
        let mut found = Entry::UNKNOWN.to_word();
        for [data, mixed] in self.bucket(key) {
            let word = data.load(Relaxed);
            found = if word ^ mixed.load(Relaxed) == key.check { word } else { found };
        }
        Entry::from_word(found)
    }

    #[inline(always)]
    pub fn store(&self, key: Key, mut entry: Entry) {
        let bucket = self.bucket(key);
        let (mut victim, mut lowest) = (&bucket[0], u32::MAX);
        for slot in bucket {
            let word = slot[0].load(Relaxed);
            let held = Entry::from_word(word);
            if word ^ slot[1].load(Relaxed) == key.check {
                (victim, entry) = (slot, entry.merged(held));
                break;
            }
            let priority = u32::from(held.log_nodes) + 64 * u32::from(held.age == self.age);
            if priority < lowest {
                (victim, lowest) = (slot, priority);
            }
        }
        let word = Entry { age: self.age, ..entry }.to_word();
        victim[0].store(word, Relaxed);
        victim[1].store(word ^ key.check, Relaxed);
    }
}
