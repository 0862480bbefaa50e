//! Asking a policy-value network about many positions at once, and about none twice.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard};

use lru::LruCache;
use xxhash_rust::xxh3::xxh3_128;

use crate::game::Encoding;
use crate::require;
use crate::support::error::Result;
use crate::support::parallel::locked;
use crate::support::simd::Cpu;

pub trait Network: Send + Sync {
    /// Fills `logits` and `values` with a row for each of the `shape[0]` observations.
    fn evaluate(
        &self,
        observations: &[f32],
        shape: &[usize],
        logits: &mut [f32],
        values: &mut [f32],
    ) -> Result<()>;
}

/// Logits and values by the hash of their observation, which is all that a network sees.
type Cache = LruCache<u128, (Arc<[f32]>, f32)>;

/// A network, with the answers that were used last if it has a cache.
pub struct CachedNetwork {
    network: Box<dyn Network>,
    cache: Option<Mutex<Cache>>,
}

impl CachedNetwork {
    pub fn new(network: impl Network + 'static, answers: usize) -> Self {
        let cache = NonZeroUsize::new(answers).map(|answers| Mutex::new(Cache::sparse(answers)));
        Self { network: Box::new(network), cache }
    }

    fn cache(&self) -> Option<MutexGuard<'_, Cache>> {
        self.cache.as_ref().map(locked)
    }
}

/// Where the answer about a position is to be found.
pub enum Answer {
    /// In this row, once the batch is evaluated.
    Row(usize),
    Cached(Arc<[f32]>, f32),
}

/// Buffers that serve every call of a network.
pub struct Batch {
    network: Arc<CachedNetwork>,
    /// The rows of the last call, and then the shape of one observation.
    shape: Vec<usize>,
    row_len: usize,
    num_actions: usize,
    capacity: usize,
    waiting: usize,
    observations: Vec<f32>,
    logits: Vec<f32>,
    values: Vec<f32>,
    /// With a cache, the hash of each waiting row, and the row of each hash.
    hashes: Vec<u128>,
    rows: HashMap<u128, usize>,
}

impl Batch {
    /// For up to `capacity` positions like this one.
    pub fn new(network: Arc<CachedNetwork>, like: &impl Encoding, capacity: usize) -> Self {
        Self {
            network,
            shape: like.batch_shape(0),
            row_len: like.observation_len(),
            num_actions: like.num_actions(),
            capacity,
            waiting: 0,
            observations: Vec::new(),
            logits: Vec::new(),
            values: Vec::new(),
            hashes: Vec::new(),
            rows: HashMap::new(),
        }
    }

    pub fn is_for(&self, network: &Arc<CachedNetwork>) -> bool {
        Arc::ptr_eq(&self.network, network)
    }

    #[inline(always)]
    pub fn push(&mut self, cpu: impl Cpu, position: &impl Encoding) -> Result<Answer> {
        let row = self.waiting * self.row_len..(self.waiting + 1) * self.row_len;
        self.observations.resize(self.observations.len().max(row.end), 0.0);
        let observation = &mut self.observations[row];
        position.write_observation_with(cpu, observation)?;
        if let Some(mut cache) = self.network.cache() {
            let hash = xxh3_128(bytemuck::cast_slice(observation));
            if let Some((logits, value)) = cache.get(&hash) {
                return Ok(Answer::Cached(logits.clone(), *value));
            }
            let row = *self.rows.entry(hash).or_insert(self.waiting);
            if row < self.waiting {
                return Ok(Answer::Row(row));
            }
            self.hashes.push(hash);
        }
        self.waiting += 1;
        Ok(Answer::Row(self.waiting - 1))
    }

    /// Asks about the positions pushed, and starts the next batch.
    ///
    /// The rows are padded to a power of two, because some frameworks compile anew for each size.
    pub fn evaluate(&mut self) -> Result<()> {
        let (asked, row_len) = (std::mem::take(&mut self.waiting), self.row_len);
        let rows = asked.next_power_of_two().min(self.capacity);
        while self.observations.len() < rows * row_len {
            self.observations.extend_from_within(..row_len);
        }
        self.logits.resize(rows * self.num_actions, 0.0);
        self.values.resize(rows, 0.0);
        self.shape[0] = rows;
        let observations = &self.observations[..rows * row_len];
        let network = &self.network.network;
        network.evaluate(observations, &self.shape, &mut self.logits, &mut self.values)?;
        for row in 0..asked {
            let (logits, value) = self.row(row);
            require!(value.is_finite(), "the network's values hold {value}, in row {row}");
            // Minus infinity is how a network masks a move.
            if !logits.iter().fold(true, |all, &logit| all & (logit < f32::INFINITY)) {
                let found = if logits.iter().any(|logit| logit.is_nan()) { "NaN" } else { "inf" };
                require!(false, "the network's policy logits hold {found}, in row {row}");
            }
        }
        if let Some(mut cache) = self.network.cache() {
            for (row, &hash) in self.hashes.iter().enumerate() {
                let (logits, value) = self.row(row);
                cache.put(hash, (logits.into(), value));
            }
        }
        self.hashes.clear();
        self.rows.clear();
        Ok(())
    }

    /// The logits and the value. A row's stay until the next call of the network.
    #[inline(always)]
    pub fn read<'a>(&'a self, answer: &'a Answer) -> (&'a [f32], f32) {
        match answer {
            Answer::Row(row) => self.row(*row),
            Answer::Cached(logits, value) => (logits, *value),
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> (&[f32], f32) {
        (&self.logits[row * self.num_actions..][..self.num_actions], self.values[row])
    }
}
