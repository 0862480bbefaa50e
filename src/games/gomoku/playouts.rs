//! Heavy playouts: each side plays the point whose ordering score, plus some noise, is highest.
//!
//! The noise is small beside the score of a threat, so fives, fours and open threes are made and
//! blocked, while quiet moves vary.

use super::Position;
use super::shapes::{LineScorer, weigh};
use super::stones::{AXES, Point, REACH, Stones};
use crate::game::{Color, Encoding, Rules};
use crate::support::bits::Bits;
use crate::support::random::Rng;

/// Up to this much is added to each ordering score. Making an open three scores about 1,200.
const NOISE: i32 = 400;
/// The score of a point that cannot be played.
const CLOSED: i32 = i32::MIN;
const CHUNK: usize = 32;

/// The ordering score of every point, kept up to date along the lines that change.
struct Scores {
    scorer: LineScorer,
    /// By cell and axis, what Black and White would gain.
    lines: Vec<[[i32; 2]; 4]>,
    /// By mover and cell.
    totals: [Vec<i32>; 2],
}

impl Scores {
    #[inline(always)]
    fn new(position: &Position) -> Self {
        let (stones, cells) = (position.stones(), position.num_actions().next_multiple_of(CHUNK));
        let mut scores = Self {
            scorer: LineScorer::new(position.rules()),
            lines: vec![[[0; 2]; 4]; cells],
            totals: [vec![CLOSED; cells], vec![CLOSED; cells]],
        };
        for point in stones.empty_points() {
            let cell = stones.cell(point);
            for axis in AXES {
                let window = stones.window(Color::Black, point, axis);
                scores.lines[cell][axis as usize] = scores.scorer.scores(window);
            }
            scores.add_up(cell);
        }
        scores
    }

    #[inline(always)]
    fn add_up(&mut self, cell: usize) {
        let [a, b, c, d] = self.lines[cell];
        let (black, white) = (a[0] + b[0] + c[0] + d[0], a[1] + b[1] + c[1] + d[1]);
        (self.totals[0][cell], self.totals[1][cell]) = (weigh(black, white), weigh(white, black));
    }

    /// Accounts for the stone that was just placed on `point`.
    #[inline(always)]
    fn update(&mut self, stones: &Stones, point: Point) {
        self.totals.iter_mut().for_each(|totals| totals[stones.cell(point)] = CLOSED);
        for axis in AXES {
            let (line, centre) = stones.line(Color::Black, point, axis);
            for bit in Bits(line.around(centre).empty) {
                let cell = stones.cell(point.at_bit(axis, bit));
                let window = line.around(centre + bit - REACH as usize);
                self.lines[cell][axis as usize] = self.scorer.scores(window);
                self.add_up(cell);
            }
        }
    }
}

/// The open cell with the highest noisy score.
#[inline(always)]
fn choose(scores: &[i32], rng: &mut Rng) -> Option<usize> {
    let highest = scores.iter().copied().fold(CLOSED, i32::max);
    let floor = highest.checked_sub(NOISE)?;
    let mut best = (CLOSED, 0);
    // Few cells can come out on top, so they are picked out a chunk at a time.
    for (chunk, scores) in scores.as_chunks::<CHUNK>().0.iter().enumerate() {
        let mut contenders = 0u32;
        for (at, &score) in scores.iter().enumerate() {
            contenders |= u32::from(score > floor) << at;
        }
        for at in Bits(contenders) {
            best = best.max((scores[at] + rng.below(NOISE as usize) as i32, CHUNK * chunk + at));
        }
    }
    Some(best.1)
}

/// The final utility of an unfinished game.
#[inline(always)]
pub fn heavy(position: &Position, rng: &mut Rng) -> f64 {
    let (mut stones, mut color) = (position.stones().clone(), position.turn());
    let (mut scores, mut fouls) = (Scores::new(position), Vec::new());
    while let Some(cell) = choose(&scores.totals[color as usize], rng) {
        let point = stones.point(cell);
        if position.foul(&stones, color, point).is_some() {
            scores.totals[color as usize][cell] = CLOSED;
            fouls.push(cell);
            continue;
        }
        if position.rules().winning_axis(&stones, color, point).is_some() {
            return color.sign().into();
        }
        // A point that is forbidden now may be allowed later.
        fouls.drain(..).for_each(|foul| scores.add_up(foul));
        stones.toggle(color, point);
        scores.update(&stones, point);
        color = color.other();
    }
    0.0
}
