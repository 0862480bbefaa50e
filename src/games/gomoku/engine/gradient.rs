//! The network in floats: its errors on one position, and their gradient.

use super::field::Field;
use super::lessons::chance;
use super::line::{Cell, Line, NEAR_LINES, NEAR_SLOTS};
use super::network::{self, POOL_SCALE, rectify};
use super::weights::{CHANNELS, Head, ROWS, Role, Row, head};
use crate::support::simd::Cpu;
use crate::support::vector::{add_scaled, dot};

/// The policy's error counts for this much beside the value's.
const POLICY_WEIGHT: f32 = 0.15;
const ZERO: Row = [0.0; CHANNELS];

/// An empty point that sees a stone.
struct Point {
    cell: Cell,
    /// The rows of its lines and their channels: from the mover's side, and from the opponent's.
    rows: [[u16; 4]; 2],
    channels: [Row; 2],
    /// The gradient for its preference.
    pull: f32,
}

pub struct Gradient {
    pub rows: Vec<Row>,
    /// By colour and near line, the row of weights; and whether the line has stones.
    views: Vec<([u16; 2], bool)>,
    points: Vec<Point>,
    cells: Vec<Cell>,
}

impl Default for Gradient {
    fn default() -> Self {
        let lines = (0..NEAR_LINES).filter_map(Line::from_number);
        let view = |line: Line| {
            let rows =
                [line, line.with_colors_swapped()].map(|line| line.symmetric_number() as u16);
            (rows, line.has_stones())
        };
        let views = lines.map(view).collect();
        Self { rows: vec![ZERO; ROWS], views, points: Vec::new(), cells: Vec::new() }
    }
}

impl Gradient {
    /// Adds the gradient of a position, and gives the cross-entropies of its value and its policy.
    #[inline(always)]
    pub fn add(
        &mut self,
        cpu: impl Cpu,
        weights: &[Row],
        field: &Field,
        target: f32,
        best: Cell,
    ) -> [f32; 2] {
        let first_row = Role::of(field.rules(), field.turn()).first_row();
        let own_head: &Head = &weights[first_row..].as_chunks().0[0];
        let inputs = self.pool(weights, field);
        let (logit, hidden) = network::value(own_head, &inputs);
        let taste = network::taste(own_head, &hidden);
        let guess = chance(logit).clamp(1e-6, 1.0 - 1e-6);
        let value_loss = -target * libm::logf(guess) - (1.0 - target) * libm::logf(1.0 - guess);
        let policy_loss = self.pull_preferences(cpu, field, &taste, best);

        let (value_pull, mut taste_pull) = (guess - target, ZERO);
        for point in self.points.iter().filter(|point| point.pull != 0.0) {
            add_scaled(&mut taste_pull, &point.channels[0], point.pull);
        }
        let of_head = &mut self.rows[first_row..][..head::ROWS];
        add_scaled(&mut of_head[head::TASTE_BIAS], &taste_pull, 1.0);
        add_scaled(&mut of_head[head::VALUE + 2], &hidden, value_pull);
        let mut hidden_pull = ZERO;
        for unit in (0..CHANNELS).filter(|&unit| hidden[unit] > 0.0) {
            add_scaled(&mut of_head[head::TASTE + unit], &taste_pull, hidden[unit]);
            hidden_pull[unit] = value_pull * own_head[head::VALUE + 2][unit]
                + dot(&own_head[head::TASTE + unit], &taste_pull);
        }
        add_scaled(&mut of_head[head::HIDDEN_BIAS], &hidden_pull, 1.0);
        let mut pool_pulls = [ZERO; 2];
        for side in 0..2 {
            add_scaled(&mut of_head[head::VALUE + side], &inputs[side], value_pull);
            for at in 0..CHANNELS {
                let row = head::HIDDEN + side * CHANNELS + at;
                add_scaled(&mut of_head[row], &hidden_pull, inputs[side][at]);
                let direct = value_pull * own_head[head::VALUE + side][at];
                pool_pulls[side][at] = POOL_SCALE * (direct + dot(&own_head[row], &hidden_pull));
            }
        }

        for point in &self.points {
            let mut own_pull = pool_pulls[0];
            add_scaled(&mut own_pull, &taste, point.pull);
            pull_lines(&mut self.rows, point, 0, &own_pull);
            pull_lines(&mut self.rows, point, 1, &pool_pulls[1]);
        }
        [value_loss, policy_loss]
    }

    /// Lists the points with their channels, and gives the head's inputs.
    #[inline(always)]
    fn pool(&mut self, weights: &[Row], field: &Field) -> [Row; 2] {
        let mut inputs = [ZERO; 2];
        self.points.clear();
        self.cells.clear();
        field.vacancies(&mut self.cells);
        for &cell in &self.cells {
            let (mut rows, mut sees_stone, us) = ([[0; 4]; 2], false, field.turn() as usize);
            for (axis, line) in field.lines(cell).into_iter().enumerate() {
                let (views, has_stones) = self.views[line as usize % NEAR_SLOTS];
                (rows[0][axis], rows[1][axis]) = (views[us], views[1 - us]);
                sees_stone |= has_stones;
            }
            if !sees_stone {
                continue;
            }
            let mut channels = [ZERO; 2];
            for side in 0..2 {
                for row in rows[side] {
                    add_scaled(&mut channels[side], &weights[usize::from(row)], 1.0);
                }
                rectify(&mut channels[side]);
                add_scaled(&mut inputs[side], &channels[side], POOL_SCALE);
            }
            self.points.push(Point { cell, rows, channels, pull: 0.0 });
        }
        inputs
    }

    /// Sets each point's pull, by a softmax over the moves that the search would order.
    #[inline(always)]
    fn pull_preferences(&mut self, cpu: impl Cpu, field: &Field, taste: &Row, best: Cell) -> f32 {
        self.cells.clear();
        if !field.defences(cpu, &mut self.cells) {
            field.candidates(&mut self.cells);
        }
        if !self.cells.contains(&best) {
            return 0.0;
        }
        self.cells.sort_unstable();
        let (mut total, mut of_best, mut points) = (0.0, 0.0, self.points.iter_mut().peekable());
        for &cell in &self.cells {
            while points.next_if(|point| point.cell < cell).is_some() {}
            let mut odds = 1.0;
            if let Some(point) = points.next_if(|point| point.cell == cell) {
                odds = libm::expf(dot(&point.channels[0], taste).clamp(-40.0, 40.0));
                point.pull = odds;
            }
            total += odds;
            of_best = if cell == best { odds } else { of_best };
        }
        for point in &mut self.points {
            point.pull = POLICY_WEIGHT * (point.pull / total - f32::from(point.cell == best));
        }
        -libm::logf(of_best / total)
    }
}

/// Hands a pull on to a point's four lines, in the channels that are above zero.
#[inline(always)]
fn pull_lines(gradient: &mut [Row], point: &Point, side: usize, pull: &Row) {
    let mut passed = ZERO;
    for at in 0..CHANNELS {
        passed[at] = pull[at] * f32::from(point.channels[side][at] > 0.0);
    }
    for row in point.rows[side] {
        let mut sum = gradient[usize::from(row)];
        add_scaled(&mut sum, &passed, 1.0);
        gradient[usize::from(row)] = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::gomoku::engine::{Network, weights};
    use crate::games::gomoku::{Rule, Rules};
    use crate::support::simd::Scalar;

    #[test]
    fn the_gradient_is_the_slope_of_the_network_that_plays() {
        const NUDGE: f32 = 0.002;
        let mut field = Field::empty(Rules::new(15, Rule::Renju, 5).unwrap());
        for action in [112, 113, 98, 126, 96, 97, 128] {
            field.play(field.cell(action));
        }
        let (network, best) = (Network::trained(), field.cell(80));
        let mut rows = weights::from_bytes(network.bytes()).unwrap();
        let (mut gradient, mut scratch) = (Gradient::default(), Gradient::default());
        let [surprise, _] = scratch.add(Scalar, &rows, &field, 1.0, best);
        let played = chance(network.estimate(&field) as f32 / 100.0);
        assert!((libm::expf(-surprise) - played).abs() < 0.02);

        gradient.add(Scalar, &rows, &field, 0.25, best);
        let mut loss = |rows: &[Row]| {
            let [value, policy] = scratch.add(Scalar, rows, &field, 0.25, best);
            value + POLICY_WEIGHT * policy
        };
        let (mut checked, mut agreed) = (0, 0);
        for (row, at) in (0..ROWS).map(|row| (row, row % CHANNELS)) {
            let (slope, weight) = (gradient.rows[row][at], rows[row][at]);
            if slope.abs() > 0.005 {
                let [above, below, _] = [NUDGE, -NUDGE, 0.0].map(|nudge| {
                    rows[row][at] = weight + nudge;
                    loss(&rows)
                });
                checked += 1;
                agreed += i32::from(((above - below) / (2.0 * NUDGE) / slope - 1.0).abs() < 0.1);
            }
        }
        // A nudge may cross the kink of a rectifier.
        assert!(checked > 20 && agreed * 10 >= checked * 9, "{agreed} of {checked}");
    }
}
