//! Backpropagation through the network in floats: its losses on one position, and their gradient.

use super::selfplay::sigmoid;
use crate::games::gomoku::engine::board::EngineBoard;
use crate::games::gomoku::engine::line::{Cell, Line, NEAR_LINES, NEAR_SLOTS};
use crate::games::gomoku::engine::network::{self, ACCUMULATOR_SCALE, relu};
use crate::games::gomoku::engine::weights::{CHANNELS, Head, OutputBucket, ROWS, Row, head};
use crate::support::simd::Cpu;
use crate::support::vector::{add_scaled, dot};

/// The policy loss counts for this much beside the value loss.
const POLICY_WEIGHT: f32 = 0.15;
const ZERO: Row = [0.0; CHANNELS];

/// An empty point that sees a stone.
struct Point {
    cell: Cell,
    /// The rows of its lines and their channels: from the mover's side, and from the opponent's.
    rows: [[u16; 4]; 2],
    channels: [Row; 2],
    /// The gradient of the loss with respect to its policy logit.
    gradient: f32,
}

pub struct Gradient {
    pub rows: Vec<Row>,
    /// By colour and near line, the row of weights; and whether the line has stones.
    perspectives: Vec<([u16; 2], bool)>,
    points: Vec<Point>,
    cells: Vec<Cell>,
}

impl Default for Gradient {
    fn default() -> Self {
        let lines = (0..NEAR_LINES).filter_map(Line::from_number);
        let perspective = |line: Line| {
            let rows =
                [line, line.with_colors_swapped()].map(|line| line.symmetric_number() as u16);
            (rows, line.has_stones())
        };
        let perspectives = lines.map(perspective).collect();
        Self { rows: vec![ZERO; ROWS], perspectives, points: Vec::new(), cells: Vec::new() }
    }
}

impl Gradient {
    /// Adds the gradient of a position, and gives the cross-entropies of its value and its policy.
    #[inline(always)]
    pub fn add(
        &mut self,
        cpu: impl Cpu,
        weights: &[Row],
        board: &EngineBoard,
        target: f32,
        best: Cell,
    ) -> [f32; 2] {
        let first_row = OutputBucket::of(board.rules(), board.turn()).first_row();
        let own_head: &Head = &weights[first_row..].as_chunks().0[0];
        let inputs = self.accumulate(weights, board);
        let (logit, hidden) = network::value_layers(own_head, &inputs);
        let policy = network::policy_layer(own_head, &hidden);
        let predicted = sigmoid(logit).clamp(1e-6, 1.0 - 1e-6);
        let value_loss =
            -target * libm::logf(predicted) - (1.0 - target) * libm::logf(1.0 - predicted);
        let policy_loss = self.policy_loss(cpu, board, &policy, best);

        let (value_gradient, mut policy_head_gradient) = (predicted - target, ZERO);
        for point in self.points.iter().filter(|point| point.gradient != 0.0) {
            add_scaled(&mut policy_head_gradient, &point.channels[0], point.gradient);
        }
        let of_head = &mut self.rows[first_row..][..head::ROWS];
        add_scaled(&mut of_head[head::POLICY_BIAS], &policy_head_gradient, 1.0);
        add_scaled(&mut of_head[head::VALUE + 2], &hidden, value_gradient);
        let mut hidden_gradient = ZERO;
        for unit in (0..CHANNELS).filter(|&unit| hidden[unit] > 0.0) {
            add_scaled(&mut of_head[head::POLICY + unit], &policy_head_gradient, hidden[unit]);
            hidden_gradient[unit] = value_gradient * own_head[head::VALUE + 2][unit]
                + dot(&own_head[head::POLICY + unit], &policy_head_gradient);
        }
        add_scaled(&mut of_head[head::HIDDEN_BIAS], &hidden_gradient, 1.0);
        let mut accumulator_gradients = [ZERO; 2];
        for side in 0..2 {
            add_scaled(&mut of_head[head::VALUE + side], &inputs[side], value_gradient);
            for at in 0..CHANNELS {
                let row = head::HIDDEN + side * CHANNELS + at;
                add_scaled(&mut of_head[row], &hidden_gradient, inputs[side][at]);
                let direct = value_gradient * own_head[head::VALUE + side][at];
                accumulator_gradients[side][at] =
                    ACCUMULATOR_SCALE * (direct + dot(&own_head[row], &hidden_gradient));
            }
        }

        for point in &self.points {
            let mut own_gradient = accumulator_gradients[0];
            add_scaled(&mut own_gradient, &policy, point.gradient);
            backward_to_lines(&mut self.rows, point, 0, &own_gradient);
            backward_to_lines(&mut self.rows, point, 1, &accumulator_gradients[1]);
        }
        [value_loss, policy_loss]
    }

    /// The first layer's forward pass. It lists the points with their channels, and gives the
    /// accumulator, scaled for the heads.
    #[inline(always)]
    fn accumulate(&mut self, weights: &[Row], board: &EngineBoard) -> [Row; 2] {
        let mut inputs = [ZERO; 2];
        self.points.clear();
        self.cells.clear();
        board.empty_points(&mut self.cells);
        for &cell in &self.cells {
            let (mut rows, mut sees_stone, us) = ([[0; 4]; 2], false, board.turn() as usize);
            for (axis, line) in board.lines(cell).into_iter().enumerate() {
                let (perspectives, has_stones) = self.perspectives[line as usize % NEAR_SLOTS];
                (rows[0][axis], rows[1][axis]) = (perspectives[us], perspectives[1 - us]);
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
                relu(&mut channels[side]);
                add_scaled(&mut inputs[side], &channels[side], ACCUMULATOR_SCALE);
            }
            self.points.push(Point { cell, rows, channels, gradient: 0.0 });
        }
        inputs
    }

    /// The policy's cross-entropy, by a softmax over the moves that the search would order. It sets
    /// each point's gradient.
    #[inline(always)]
    fn policy_loss(&mut self, cpu: impl Cpu, board: &EngineBoard, policy: &Row, best: Cell) -> f32 {
        self.cells.clear();
        if !board.defences(cpu, &mut self.cells) {
            board.candidates(&mut self.cells);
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
                odds = libm::expf(dot(&point.channels[0], policy).clamp(-40.0, 40.0));
                point.gradient = odds;
            }
            total += odds;
            of_best = if cell == best { odds } else { of_best };
        }
        for point in &mut self.points {
            point.gradient =
                POLICY_WEIGHT * (point.gradient / total - f32::from(point.cell == best));
        }
        -libm::logf(of_best / total)
    }
}

/// Passes a gradient back through a point's ReLU to its four lines.
#[inline(always)]
fn backward_to_lines(rows: &mut [Row], point: &Point, side: usize, gradient: &Row) {
    let mut passed = ZERO;
    for at in 0..CHANNELS {
        passed[at] = gradient[at] * f32::from(point.channels[side][at] > 0.0);
    }
    for row in point.rows[side] {
        let mut sum = rows[usize::from(row)];
        add_scaled(&mut sum, &passed, 1.0);
        rows[usize::from(row)] = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::gomoku::engine::{Network, weights};
    use crate::games::gomoku::{Rule, Variant};
    use crate::support::simd::Scalar;

    #[test]
    fn the_gradient_matches_finite_differences_of_the_network_that_plays() {
        const STEP: f32 = 0.002;
        let mut board = EngineBoard::empty(Variant::new(15, Rule::Renju, 5).unwrap());
        for action in [112, 113, 98, 126, 96, 97, 128] {
            board.play(board.cell(action));
        }
        let (network, best) = (Network::trained(), board.cell(80));
        let mut rows = weights::from_bytes(network.bytes()).unwrap();
        let (mut gradient, mut scratch) = (Gradient::default(), Gradient::default());
        let [value_loss, _] = scratch.add(Scalar, &rows, &board, 1.0, best);
        let played = sigmoid(network.evaluate(&board) as f32 / 100.0);
        assert!((libm::expf(-value_loss) - played).abs() < 0.02);

        gradient.add(Scalar, &rows, &board, 0.25, best);
        let mut loss = |rows: &[Row]| {
            let [value, policy] = scratch.add(Scalar, rows, &board, 0.25, best);
            value + POLICY_WEIGHT * policy
        };
        let (mut checked, mut agreed) = (0, 0);
        for (row, at) in (0..ROWS).map(|row| (row, row % CHANNELS)) {
            let (derivative, weight) = (gradient.rows[row][at], rows[row][at]);
            if derivative.abs() > 0.005 {
                let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
                    rows[row][at] = weight + step;
                    loss(&rows)
                });
                checked += 1;
                agreed +=
                    i32::from(((above - below) / (2.0 * STEP) / derivative - 1.0).abs() < 0.1);
            }
        }
        // A finite difference may cross the kink of a ReLU.
        assert!(checked > 20 && agreed * 10 >= checked * 9, "{agreed} of {checked}");
    }
}
