//! Random streams that give the same numbers on every machine and in every release.
//!
//! Sampling is written here over raw 64-bit draws, because libraries may change theirs, and
//! takes its logarithms from `libm`, because the system's differ from machine to machine.

/// The xoshiro256++ generator of Blackman and Vigna. It is written here so that [`RngLanes`] can hold
/// several in a vector.
#[derive(Clone, Debug)]
pub struct Rng([u64; 4]);

/// Two of SplitMix64's odd constants, which also serve as factors of multiplicative hashes.
pub const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
pub const MIXING_FACTOR: u64 = 0xbf58_476d_1ce4_e5b9;

/// The next number, and the next state.
#[inline(always)]
fn xoshiro([a, b, c, d]: [u64; 4]) -> (u64, [u64; 4]) {
    let (ac, bd) = (a ^ c, b ^ d);
    (
        a.wrapping_add(d).rotate_left(23).wrapping_add(a),
        [a ^ bd, b ^ ac, ac ^ (b << 17), bd.rotate_left(45)],
    )
}

/// A number in `0..bound`, from a draw. The bias, under `bound / 2^64`, is too small to observe.
#[inline(always)]
pub fn scaled(draw: u64, bound: usize) -> usize {
    ((u128::from(draw) * bound as u128) >> 64) as usize
}

/// Streams side by side, for a loop over the lanes of a vector.
#[derive(Clone)]
pub struct RngLanes<const N: usize>([[u64; N]; 4]);

impl<const N: usize> RngLanes<N> {
    #[inline(always)]
    pub fn new(streams: &[Rng]) -> Self {
        let mut lanes = Self([[0; N]; 4]);
        streams.iter().enumerate().for_each(|(lane, stream)| lanes.set(lane, stream.0));
        lanes
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Rng {
        Rng([self.0[0][lane], self.0[1][lane], self.0[2][lane], self.0[3][lane]])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, [a, b, c, d]: [u64; 4]) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane], self.0[3][lane]) = (a, b, c, d);
    }

    #[inline(always)]
    pub fn next_u64(&mut self, lane: usize) -> u64 {
        let (draw, state) = xoshiro(self.get(lane).0);
        self.set(lane, state);
        draw
    }

    /// Takes the state of the same lane of `other` if `mask` is all ones, and not if it is zero.
    #[inline(always)]
    pub fn blend(&mut self, mask: u64, other: &Self, lane: usize) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            own[lane] ^= (own[lane] ^ other[lane]) & mask;
        }
    }
}

/// Scatters the bits of `value`, one to one (the SplitMix64 finaliser).
#[inline(always)]
pub const fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(GOLDEN_RATIO);
    let value = (value ^ (value >> 30)).wrapping_mul(MIXING_FACTOR);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// One number from several, in order: a seed for a stream, or a hash.
#[inline(always)]
pub fn combine(parts: &[u64]) -> u64 {
    parts.iter().fold(0, |hash, &part| mix(hash ^ part))
}

impl Rng {
    /// The stream named by `parts`, such as a run's seed and a game's number.
    #[inline(always)]
    pub fn new(parts: &[u64]) -> Self {
        Self::from_seed(combine(parts))
    }

    /// The stream whose parts [`combine`] to `seed`.
    #[inline(always)]
    pub fn from_seed(seed: u64) -> Self {
        Self([0, 1, 2, 3].map(|word| mix(seed.wrapping_add(GOLDEN_RATIO.wrapping_mul(word)))))
    }

    #[inline(always)]
    pub fn next_u64(&mut self) -> u64 {
        let draw;
        (draw, self.0) = xoshiro(self.0);
        draw
    }

    /// A number in `0..bound`.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        scaled(self.next_u64(), bound)
    }

    /// A number strictly between 0 and 1.
    pub fn unit(&mut self) -> f64 {
        ((self.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// One of `items`, which must not be empty.
    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// An index, drawn in proportion to `weights`, of which at least one must be positive.
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut left = self.unit() * weights.iter().sum::<f64>();
        let reached = weights.iter().position(|&weight| {
            left -= weight;
            left < 0.0
        });
        reached.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
    }

    pub fn gumbel(&mut self) -> f64 {
        -libm::log(-libm::log(self.unit()))
    }

    /// `count` shares that add up to 1. The lower `alpha` is, the fewer of them are large.
    pub fn dirichlet(&mut self, alpha: f64, count: usize) -> Vec<f64> {
        // A gamma variate of shape alpha is one of shape alpha + 1, times a uniform to the 1 / alpha.
        // For a small alpha that underflows, so the work is done in logarithms.
        let mut draw = |_| libm::log(self.gamma(alpha + 1.0)) + libm::log(self.unit()) / alpha;
        let logs: Vec<f64> = (0..count).map(&mut draw).collect();
        let highest = logs.iter().copied().fold(f64::MIN, f64::max);
        let weights: Vec<f64> = logs.iter().map(|log| libm::exp(log - highest)).collect();
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// Marsaglia and Tsang's rejection method, for a shape of at least 1.
    fn gamma(&mut self, shape: f64) -> f64 {
        let centre = shape - 1.0 / 3.0;
        loop {
            let radius = (-2.0 * libm::log(self.unit())).sqrt();
            let normal = radius * libm::cos(std::f64::consts::TAU * self.unit());
            let root = 1.0 + normal / (9.0 * centre).sqrt();
            let cube = root * root * root;
            let bound = normal * normal / 2.0 + centre * (1.0 - cube + libm::log(cube));
            if cube > 0.0 && libm::log(self.unit()) < bound {
                return centre * cube;
            }
        }
    }

    #[inline(always)]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        // A copy stays in registers.
        let mut stream = self.clone();
        for last in (1..items.len()).rev() {
            items.swap(last, stream.below(last + 1));
        }
        *self = stream;
    }
}
