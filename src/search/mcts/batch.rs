//! Asking a policy-value network about many positions at once.

use crate::game::Encoding;
use crate::support::error::Result;
use crate::{require, with_cpu};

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

/// Buffers that serve every call of a network.
pub struct Batch {
    /// The rows of the last call, and then the shape of one observation.
    shape: Vec<usize>,
    row_len: usize,
    num_actions: usize,
    capacity: usize,
    waiting: usize,
    observations: Vec<f32>,
    logits: Vec<f32>,
    values: Vec<f32>,
}

impl Batch {
    /// For up to `capacity` positions like this one.
    pub fn new(like: &impl Encoding, capacity: usize) -> Self {
        let (shape, row_len) = (like.batch_shape(0), like.observation_len());
        let num_actions = like.num_actions();
        let [observations, logits, values] = Default::default();
        Self { shape, row_len, num_actions, capacity, waiting: 0, observations, logits, values }
    }

    pub fn push(&mut self, position: &impl Encoding) -> Result<()> {
        let row = self.waiting * self.row_len..(self.waiting + 1) * self.row_len;
        self.observations.resize(self.observations.len().max(row.end), 0.0);
        with_cpu!(|_cpu| position.write_observation(&mut self.observations[row.clone()]))?;
        self.waiting += 1;
        Ok(())
    }

    /// Asks about the positions pushed, and starts the next batch.
    ///
    /// The rows are padded to a power of two, because some frameworks compile anew for each size.
    pub fn evaluate(&mut self, network: &dyn Network) -> Result<()> {
        let (asked, row_len) = (std::mem::take(&mut self.waiting), self.row_len);
        let rows = asked.next_power_of_two().min(self.capacity);
        while self.observations.len() < rows * row_len {
            self.observations.extend_from_within(..row_len);
        }
        self.logits.resize(rows * self.num_actions, 0.0);
        self.values.resize(rows, 0.0);
        self.shape[0] = rows;
        let observations = &self.observations[..rows * row_len];
        network.evaluate(observations, &self.shape, &mut self.logits, &mut self.values)?;
        for row in 0..asked {
            let (logits, value) = self.answer(row);
            require!(value.is_finite(), "the network's values hold {value}, in row {row}");
            // Minus infinity is how a network masks a move.
            if !logits.iter().fold(true, |all, &logit| all & (logit < f32::INFINITY)) {
                let found = if logits.iter().any(|logit| logit.is_nan()) { "NaN" } else { "inf" };
                require!(false, "the network's policy logits hold {found}, in row {row}");
            }
        }
        Ok(())
    }

    /// The logits and the value for the position that was pushed in place `row`.
    pub fn answer(&self, row: usize) -> (&[f32], f32) {
        (&self.logits[row * self.num_actions..][..self.num_actions], self.values[row])
    }
}
