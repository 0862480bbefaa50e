//! The learned evaluation and move policy.
//!
//! Each empty point adds up a row of weights for each of its four lines, once from each colour's
//! side, and keeps what is positive. These *channels* are pooled over the board, so a move changes
//! the pool only through the points in line with it. A small head turns the pool into the mover's
//! value, and into a *taste*, by which each point's channels give it a place in the move order.
//!
//! A line without stones has no positive weight, so open space adds nothing, on a board of any size.

use std::sync::{Arc, OnceLock};

use super::field::Field;
use super::line::{Cell, Line, NEAR, NEAR_LINES, NEAR_SLOTS, STEPS, digit};
use super::weights::{self, CHANNELS, Head, ROLES, Role, Row, head};
use crate::games::gomoku::Position;
use crate::require;
use crate::search::Heuristic;
use crate::support::error::Result;
use crate::support::vector::{add_scaled, dot};

/// Scores and preferences count the logarithm of odds in these parts.
pub const LOGIT: i32 = 100;
pub const MAX_ESTIMATE: i32 = 20 * LOGIT;
/// The head sees the pool at this scale.
pub const POOL_SCALE: f32 = 1.0 / 16.0;

/// In the search, lines' weights and tastes are integers, in these parts.
const LINE_PARTS: f32 = 256.0;
const TASTE_PARTS: f32 = 256.0;

/// Channels from Black's side and then from White's.
type Views = [i16; 2 * CHANNELS];
pub type Pool = [i32; 2 * CHANNELS];
pub type Taste = [i16; CHANNELS];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(Views);

pub struct Network {
    file: Vec<u8>,
    lines: Box<[Aligned; NEAR_SLOTS]>,
    heads: Box<[Head; ROLES]>,
}

/// What the head makes of a position.
pub struct Opinion {
    pub score: i32,
    hidden: Row,
}

impl Network {
    pub fn trained() -> Arc<Self> {
        static TRAINED: OnceLock<Arc<Network>> = OnceLock::new();
        let load = || Self::from_bytes(include_bytes!("weights.bin")).expect("tests load it");
        TRAINED.get_or_init(|| Arc::new(load())).clone()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let rows = weights::from_bytes(file)?;
        let mut lines = vec![Aligned([0; _]); NEAR_SLOTS];
        for (number, line) in (0..NEAR_LINES).filter_map(|n| Some((n, Line::from_number(n)?))) {
            let most = if line.has_stones() { i16::MAX } else { 0 };
            let views = [rows[number], rows[line.with_colors_swapped().number()]];
            for (parts, weight) in lines[number].0.iter_mut().zip(views.as_flattened()) {
                *parts = most.min(rounded(weight * LINE_PARTS) as i16);
            }
        }
        let heads = rows[NEAR_LINES..].as_chunks().0.to_vec();
        let (Ok(lines), Ok(heads)) = (lines.try_into(), heads.try_into()) else {
            unreachable!("they have those lengths")
        };
        Ok(Self { file: file.to_vec(), lines, heads })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.file
    }

    pub fn weights(&self) -> Vec<f64> {
        weights::to_vector(&self.file)
    }

    /// Rounds each weight to what the file can hold.
    pub fn with_weights(&self, vector: &[f64]) -> Result<Self> {
        let count = self.weights().len();
        require!(vector.len() == count, "expected {count} weights, not {}", vector.len());
        require!(vector.iter().all(|weight| weight.is_finite()), "weights must be finite");
        Self::from_bytes(&weights::file_of(vector.iter().map(|&weight| weight as f32)))
    }

    /// The mover's score, with no search.
    pub fn estimate(&self, field: &Field) -> i32 {
        self.opinion(field, &self.pool(field)).score
    }

    #[inline(always)]
    fn line(&self, number: u32) -> &Views {
        &self.lines[number as usize % NEAR_SLOTS].0
    }

    pub fn pool(&self, field: &Field) -> Pool {
        let (mut pool, mut cells) = ([0; _], Vec::new());
        field.vacancies(&mut cells);
        for cell in cells {
            let rows = field.lines(cell).map(|number| self.line(number));
            for (channel, total) in pool.iter_mut().enumerate() {
                *total += i32::from(rows.iter().map(|row| row[channel]).sum::<i16>().max(0));
            }
        }
        pool
    }

    /// The pool of a field, from the pool `before` its last stone was played on `cell`.
    #[inline(always)]
    pub fn pool_after(&self, before: &Pool, field: &Field, cell: Cell) -> Pool {
        let color = field.turn().other();
        // For each point in line: the line before and after, and its other three lines.
        let (mut changes, mut count) = ([[0; 5]; 8 * NEAR as usize + 1], 0);
        for (axis, step) in STEPS.into_iter().enumerate() {
            for offset in [-4, -3, -2, -1, 1, 2, 3, 4] {
                let point = cell.wrapping_add_signed(-offset * step);
                let lines = field.lines(point);
                let [a, b, c] = [lines[axis ^ 1], lines[axis ^ 2], lines[axis ^ 3]];
                changes[count] = [lines[axis] - digit(color, offset), lines[axis], a, b, c];
                count += usize::from(field.is_vacant(point));
            }
        }
        let mut change = [0i16; 2 * CHANNELS];
        let [a, b, c, d] = field.lines(cell);
        let (a, b, c, d) = (self.line(a), self.line(b), self.line(c), self.line(d));
        for at in 0..2 * CHANNELS {
            change[at] = -(a[at] + b[at] + c[at] + d[at]).max(0);
        }
        for &[old, new, a, b, c] in &changes[..count] {
            let (old, new) = (self.line(old), self.line(new));
            let (a, b, c) = (self.line(a), self.line(b), self.line(c));
            for at in 0..2 * CHANNELS {
                // The rest is added before and after the cut at zero, so it can move the cut instead.
                let cut = -(a[at] + b[at] + c[at]);
                change[at] = change[at].wrapping_add(new[at].max(cut) - old[at].max(cut));
            }
        }
        let mut pool = *before;
        for at in 0..2 * CHANNELS {
            pool[at] += i32::from(change[at]);
        }
        pool
    }

    #[inline(always)]
    fn head(&self, field: &Field) -> &Head {
        &self.heads[Role::of(field.rules(), field.turn()) as usize]
    }

    #[inline(always)]
    pub fn opinion(&self, field: &Field, pool: &Pool) -> Opinion {
        let views = pool.as_chunks::<CHANNELS>().0;
        let mut inputs = [[0.0; CHANNELS]; 2];
        for (input, color) in inputs.iter_mut().zip([field.turn(), field.turn().other()]) {
            for at in 0..CHANNELS {
                input[at] = views[color as usize][at] as f32 * (POOL_SCALE / LINE_PARTS);
            }
        }
        let (logit, hidden) = value(self.head(field), &inputs);
        Opinion { score: rounded(logit * LOGIT as f32).clamp(-MAX_ESTIMATE, MAX_ESTIMATE), hidden }
    }

    #[inline(always)]
    pub fn taste(&self, field: &Field, opinion: &Opinion) -> Taste {
        /// Keeps a preference's sum within its integer.
        const MOST: f32 = 8.0;
        let (taste, mut parts) = (taste(self.head(field), &opinion.hidden), [0; CHANNELS]);
        for at in 0..CHANNELS {
            parts[at] = rounded(taste[at].clamp(-MOST, MOST) * TASTE_PARTS) as i16;
        }
        parts
    }

    /// How much the mover likes an empty point. Only differences between points mean anything.
    #[inline(always)]
    pub fn preference(&self, field: &Field, taste: &Taste, cell: Cell) -> i32 {
        let view = |number| &self.line(number).as_chunks::<CHANNELS>().0[field.turn() as usize];
        let [a, b, c, d] = field.lines(cell);
        let (a, b, c, d) = (view(a), view(b), view(c), view(d));
        let mut sum = 0;
        for at in 0..CHANNELS {
            sum += i32::from((a[at] + b[at] + c[at] + d[at]).max(0)) * i32::from(taste[at]);
        }
        sum / ((LINE_PARTS * TASTE_PARTS) as i32 / LOGIT)
    }
}

impl Heuristic<Position> for Network {
    fn value(&self, position: &Position) -> f64 {
        self.estimate(&Field::new(position)).into()
    }
}

/// The nearest integer to a small number, in a form that compiles to vector code everywhere.
#[inline(always)]
fn rounded(number: f32) -> i32 {
    /// Floats near this are whole numbers, which their low bits count.
    const SHIFT: f32 = (3 << 22) as f32;
    ((number + SHIFT).to_bits() as i32).wrapping_sub(SHIFT.to_bits() as i32)
}

// The order of every sum below is fixed, so all instruction sets give the same bits.

#[inline(always)]
pub fn rectify(row: &mut Row) {
    for value in row {
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
}

/// The mover's value as a logit, and the hidden units.
#[inline(always)]
pub fn value(weights: &Head, [own, other]: &[Row; 2]) -> (f32, Row) {
    // Two sums, so that neither waits for its last addition.
    let (mut hidden, mut rest) = (weights[head::HIDDEN_BIAS], [0.0; CHANNELS]);
    for at in 0..CHANNELS {
        add_scaled(&mut hidden, &weights[head::HIDDEN + at], own[at]);
        add_scaled(&mut rest, &weights[head::HIDDEN + CHANNELS + at], other[at]);
    }
    add_scaled(&mut hidden, &rest, 1.0);
    rectify(&mut hidden);
    let direct = dot(own, &weights[head::VALUE]) + dot(other, &weights[head::VALUE + 1]);
    (direct + dot(&hidden, &weights[head::VALUE + 2]), hidden)
}

#[inline(always)]
pub fn taste(weights: &Head, hidden: &Row) -> Row {
    let mut taste = weights[head::TASTE_BIAS];
    for at in 0..CHANNELS {
        add_scaled(&mut taste, &weights[head::TASTE + at], hidden[at]);
    }
    taste
}
