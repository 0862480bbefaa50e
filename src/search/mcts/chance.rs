//! Chance nodes, whose children are outcomes.

use super::Search;
use crate::game::{Chance, Rules};
use crate::support::error::Result;
use crate::support::random::{Rng, combine};
use crate::support::simd::Cpu;

/// Progressive widening: a node has about the root of its visits in samples, and at most this many.
const MAX_SAMPLES: usize = 16;

impl<P: Rules> Search<P> {
    /// Plays chance's answer to the move just made, adding its outcomes to the tree.
    #[inline(always)]
    pub(super) fn descend_through_chance(&mut self, cpu: impl Cpu, rng: &mut Rng) -> Result<()> {
        match P::CHANCE {
            Chance::Never => Ok(()),
            Chance::Listed => self.draw_outcomes(cpu, rng),
            Chance::Sampled => self.take_sample(),
        }
    }

    fn draw_outcomes(&mut self, cpu: impl Cpu, rng: &mut Rng) -> Result<()> {
        while self.position.is_chance() && !self.is_proven() {
            let (node, probabilities) = (self.node(), self.position.probabilities()?);
            if self.tree[node].is_leaf() {
                if self.is_full() {
                    return self.position.sample_chance(rng);
                }
                self.tree.add_outcomes(node, probabilities);
            }
            // Only a user's rules that change their answer could draw past the last child.
            let children = self.tree[node].children();
            let child = (children.start + rng.weighted(probabilities)).min(children.end - 1);
            self.enter(cpu, child)?;
        }
        Ok(())
    }

    /// Takes the samples in rotation.
    #[inline(always)]
    fn take_sample(&mut self) -> Result<()> {
        let node = self.node();
        if self.tree[node].is_leaf() {
            self.tree.add_outcomes(node, &[1.0 / MAX_SAMPLES as f64; MAX_SAMPLES]);
        }
        let visits = self.tree[node].visits as usize;
        let sample = visits % (visits + 1).isqrt().min(MAX_SAMPLES);
        self.path.push(self.tree[node].children().start + sample);
        let seed = self.sample_seed(self.ply, sample);
        self.position.sample_chance(&mut Rng::from_seed(seed))
    }

    /// Sibling moves meet the same samples, so that luck favours none: common random numbers.
    #[inline(always)]
    pub(super) fn sample_seed(&self, ply: usize, sample: usize) -> u64 {
        combine(&[self.chance_seed, ply as u64, sample as u64])
    }
}
