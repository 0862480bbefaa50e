//! Backpropagation through the network in floats: its losses on one position, and their gradient.

use super::examples::sigmoid;
use crate::games::gomoku::engine::board::EngineBoard;
use crate::games::gomoku::engine::line::{CELLS, Cell, NEAR, NEAR_SLOTS, SPAN, STEPS};
use crate::games::gomoku::engine::network::MAX_MESSAGE;
use crate::games::gomoku::engine::network::heads::{self, POOLING_SCALE, relu};
use crate::games::gomoku::engine::network::weights::{
    Layers, OutputBucket, PART, Part, ROW_OF_LINE, ROWS, Row, WIDTH, layer, part, parts, parts_mut,
};
use crate::support::memory::Pages;
use crate::support::simd::Cpu;
use crate::support::vector::{add_product, add_scaled, dot, sum, where_positive};

/// The policy loss counts for this much beside the value loss.
const POLICY_WEIGHT: f32 = 0.12;
const ZERO: Part = [0.0; PART];
/// What a point's convolution sums: the messages along each axis, and those of its neighbours.
type Gathered = [Part; 5];
const NEIGHBOURS: usize = 4;

/// An empty point near a stone. Its arrays have the mover's perspective, and then the opponent's.
#[derive(Clone)]
#[repr(align(64))]
struct Point {
    gathered: [Gathered; 2],
    channels: Row,
    rows: [[u16; 4]; 2],
    cell: Cell,
    /// The gradient of the loss with respect to its policy logit.
    gradient: f32,
}

/// What a cell shows the points around it. It is zero between passes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Shared {
    message: Part,
    gathered_gradient: Gathered,
}

const NOTHING: Shared = Shared { message: ZERO, gathered_gradient: [ZERO; 5] };

pub struct Gradient {
    pub weights: Pages<f32>,
    points: Vec<Point>,
    /// By perspective and cell.
    shared: [Vec<Shared>; 2],
    cells: Vec<Cell>,
}

impl Default for Gradient {
    fn default() -> Self {
        let (weights, shared) =
            (Pages::zeroed(ROWS * WIDTH), [(); 2].map(|()| vec![NOTHING; CELLS]));
        Self { weights, points: Vec::new(), shared, cells: Vec::new() }
    }
}

/// One part of a point's rows, added to its bias.
#[inline(always)]
fn summed(weights: &[Row], bias: &Row, rows: [u16; 4], part: usize) -> Part {
    let mut total = parts(bias)[part];
    for row in rows {
        total = sum(total, parts(&weights[usize::from(row)])[part]);
    }
    total
}

/// The two cells at a distance along an axis, in the window of cells around a point.
#[inline(always)]
fn pair(around: &[Shared], axis: usize, distance: usize) -> [&Shared; 2] {
    let offset = distance * STEPS[axis] as usize;
    [&around[SPAN - offset], &around[SPAN + offset]]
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
        let layers: &Layers = &weights[first_row..].as_chunks().0[0];
        self.list_points(board);
        for side in 0..2 {
            self.convolve(weights, layers, side);
        }
        let (mut sums, mut squares, mut pooled) = ([0.0; WIDTH], [0.0; WIDTH], [0.0; WIDTH]);
        for Point { channels, .. } in &self.points {
            sums = sum(sums, *channels);
            add_product(&mut squares, channels, channels);
        }
        add_product(&mut pooled, &squares, &layers[layer::QUADRATIC]);
        add_product(&mut pooled, &sums, &layers[layer::LINEAR]);
        pooled.iter_mut().for_each(|total| *total *= POOLING_SCALE);
        let hidden = heads::hidden_layer(layers, &pooled);
        let (logit, policy) =
            (heads::value_head(layers, &pooled, &hidden), heads::policy_head(layers, &hidden));
        let predicted = sigmoid(logit).clamp(1e-6, 1.0 - 1e-6);
        let value_loss =
            -target * libm::logf(predicted) - (1.0 - target) * libm::logf(1.0 - predicted);
        let policy_loss = self.policy_loss(cpu, board, &policy, best);

        let mut policy_gradient = [0.0; WIDTH];
        for point in &self.points {
            add_scaled(&mut policy_gradient, &point.channels, point.gradient);
        }
        let of_layers = &mut self.weights.as_chunks_mut().0[first_row..].as_chunks_mut().0[0];
        let gradients = (predicted - target, &policy_gradient);
        let pooled_gradient =
            backward_through_heads(layers, of_layers, &pooled, &hidden, gradients);
        add_product(&mut of_layers[layer::QUADRATIC], &pooled_gradient, &squares);
        add_product(&mut of_layers[layer::LINEAR], &pooled_gradient, &sums);

        self.backward_through_pooling(layers, &pooled_gradient, &policy);
        for side in 0..2 {
            self.backward_through_convolution(weights, layers, first_row, side);
        }
        [value_loss, policy_loss]
    }

    #[inline(always)]
    fn list_points(&mut self, board: &EngineBoard) {
        let (row_of_line, turn) = (&*ROW_OF_LINE, board.turn() as usize);
        self.cells.clear();
        board.neighbours(&mut self.cells);
        let blank = Point {
            gathered: [[ZERO; 5]; 2],
            channels: [0.0; WIDTH],
            rows: [[0; 4]; 2],
            cell: 0,
            gradient: 0.0,
        };
        self.points.resize(self.cells.len(), blank);
        for (point, &cell) in self.points.iter_mut().zip(&self.cells) {
            (point.cell, point.gradient) = (cell, 0.0);
            for (axis, line) in board.lines(cell).into_iter().enumerate() {
                for side in 0..2 {
                    point.rows[side][axis] = row_of_line[turn ^ side][line as usize % NEAR_SLOTS];
                }
            }
        }
    }

    /// The forward pass up to the channels, from one perspective.
    #[inline(always)]
    fn convolve(&mut self, weights: &[Row], layers: &Layers, side: usize) {
        let (bias, kernel) =
            (&layers[layer::POINT_BIAS + side], parts(&layers[layer::KERNEL + side]));
        for point in &self.points {
            let mut message = summed(weights, bias, point.rows[side], part::MESSAGE);
            for value in &mut message {
                *value = if *value < MAX_MESSAGE { relu(*value) } else { MAX_MESSAGE };
            }
            self.shared[side][point.cell].message = message;
        }
        for point in &mut self.points {
            let (around, rows) =
                (&self.shared[side][point.cell - SPAN..][..=2 * SPAN], point.rows[side]);
            let (mut convolved, mut neighbours) =
                (summed(weights, bias, rows, part::CONVOLVED), ZERO);
            for axis in 0..4 {
                let mut along = ZERO;
                for distance in 1..=NEAR as usize {
                    let [behind, ahead] = pair(around, axis, distance);
                    let both = sum(behind.message, ahead.message);
                    add_product(&mut along, &both, &kernel[distance - 1]);
                    if distance == 1 {
                        neighbours = sum(neighbours, both);
                    }
                }
                add_product(
                    &mut convolved,
                    &along,
                    &parts(&weights[usize::from(rows[axis])])[part::GATE],
                );
                point.gathered[side][axis] = along;
            }
            add_product(&mut convolved, &neighbours, &parts(bias)[part::GATE]);
            point.gathered[side][NEIGHBOURS] = neighbours;
            let (plain, channels) =
                (summed(weights, bias, rows, part::PLAIN), parts_mut(&mut point.channels));
            channels[2 * side + part::CONVOLVED] = where_positive(&convolved, convolved);
            channels[2 * side + part::PLAIN] = where_positive(&plain, plain);
        }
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
                odds = libm::expf(dot(&point.channels, policy).clamp(-30.0, 30.0));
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

    /// Replaces each point's channels with the gradient before their ReLU.
    #[inline(always)]
    fn backward_through_pooling(&mut self, layers: &Layers, pooled_gradient: &Row, policy: &Row) {
        let (mut constant, mut slope) = ([0.0; WIDTH], [0.0; WIDTH]);
        add_product(&mut constant, pooled_gradient, &layers[layer::LINEAR]);
        add_product(
            &mut slope,
            &sum(*pooled_gradient, *pooled_gradient),
            &layers[layer::QUADRATIC],
        );
        for point in &mut self.points {
            let mut gradient = constant;
            add_product(&mut gradient, &slope, &point.channels);
            add_scaled(&mut gradient, policy, point.gradient);
            point.channels = where_positive(&point.channels, gradient);
        }
    }

    #[inline(always)]
    fn backward_through_convolution(
        &mut self,
        weights: &[Row],
        layers: &Layers,
        first_row: usize,
        side: usize,
    ) {
        let (bias, kernel) =
            (&layers[layer::POINT_BIAS + side], parts(&layers[layer::KERNEL + side]));
        let (shared, gradient) = (&mut self.shared[side], self.weights.as_chunks_mut::<WIDTH>().0);
        for point in &self.points {
            let convolved = &parts(&point.channels)[2 * side + part::CONVOLVED];
            let mut gathered = [ZERO; 5];
            for (axis, row) in point.rows[side].into_iter().enumerate() {
                add_product(
                    &mut gathered[axis],
                    convolved,
                    &parts(&weights[usize::from(row)])[part::GATE],
                );
            }
            add_product(&mut gathered[NEIGHBOURS], convolved, &parts(bias)[part::GATE]);
            shared[point.cell].gathered_gradient = gathered;
        }
        let (mut of_bias, mut of_kernel) = ([ZERO; 4], [ZERO; 4]);
        for point in &self.points {
            let around = &shared[point.cell - SPAN..][..=2 * SPAN];
            let (message, mut of_message) = (&around[SPAN].message, ZERO);
            for distance in 1..=NEAR as usize {
                let mut along = ZERO;
                for axis in 0..4 {
                    let [behind, ahead] = pair(around, axis, distance);
                    let (behind, ahead) = (&behind.gathered_gradient, &ahead.gathered_gradient);
                    along = sum(along, sum(behind[axis], ahead[axis]));
                    if distance == 1 {
                        of_message = sum(of_message, sum(behind[NEIGHBOURS], ahead[NEIGHBOURS]));
                    }
                }
                add_product(&mut of_message, &along, &kernel[distance - 1]);
                add_product(&mut of_kernel[distance - 1], &along, message);
            }
            let channels = &parts(&point.channels)[2 * side..];
            let of_parts = [
                channels[part::CONVOLVED],
                channels[part::PLAIN],
                where_positive(message, of_message),
            ];
            for (axis, row) in point.rows[side].into_iter().enumerate() {
                add_to_row(
                    parts_mut(&mut gradient[usize::from(row)]),
                    &of_parts,
                    &point.gathered[side][axis],
                );
            }
            add_to_row(&mut of_bias, &of_parts, &point.gathered[side][NEIGHBOURS]);
        }
        for (layer, total) in [(layer::POINT_BIAS, of_bias), (layer::KERNEL, of_kernel)] {
            add_scaled(&mut gradient[first_row + layer + side], &bytemuck::cast(total), 1.0);
        }
        for point in &self.points {
            shared[point.cell] = NOTHING;
        }
    }
}

/// Adds the gradients at a point's first three parts, and the one at the gate on what it `gathered`.
#[inline(always)]
fn add_to_row(row: &mut [Part], of_parts: &[Part; 3], gathered: &Part) {
    for part in 0..part::GATE {
        row[part] = sum(row[part], of_parts[part]);
    }
    add_product(&mut row[part::GATE], &of_parts[part::CONVOLVED], gathered);
}

/// From the gradients at the value and at the policy's weights, to that at the sums before pooling's
/// scale.
#[inline(always)]
fn backward_through_heads(
    layers: &Layers,
    of_layers: &mut Layers,
    pooled: &Row,
    hidden: &Row,
    (of_value, of_policy): (f32, &Row),
) -> Row {
    add_scaled(&mut of_layers[layer::POLICY_BIAS], of_policy, 1.0);
    add_scaled(&mut of_layers[layer::VALUE], hidden, of_value);
    add_scaled(&mut of_layers[layer::SKIP], pooled, of_value);
    let (mut of_hidden, mut of_pooled) = ([0.0; WIDTH], [0.0; WIDTH]);
    for unit in heads::active_units(hidden) {
        add_scaled(&mut of_layers[layer::POLICY + unit], of_policy, hidden[unit]);
        of_hidden[unit] =
            of_value * layers[layer::VALUE][unit] + dot(&layers[layer::POLICY + unit], of_policy);
    }
    add_scaled(&mut of_layers[layer::HIDDEN_BIAS], &of_hidden, 1.0);
    for at in 0..WIDTH {
        add_scaled(&mut of_layers[layer::HIDDEN + at], &of_hidden, pooled[at]);
        let direct = of_value * layers[layer::SKIP][at];
        of_pooled[at] = POOLING_SCALE * (direct + dot(&layers[layer::HIDDEN + at], &of_hidden));
    }
    of_pooled
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::gomoku::engine::Network;
    use crate::games::gomoku::engine::network::weights::{self, LINE_ROWS};
    use crate::games::gomoku::{Rule, Variant};
    use crate::support::simd::Scalar;

    #[test]
    fn the_gradient_matches_finite_differences_of_the_network_that_plays() {
        const STEP: f32 = 0.002;
        let mut board = EngineBoard::empty(Variant::new(15, Rule::Renju, 5).unwrap());
        for action in [112, 113, 98, 126, 96, 97, 129] {
            board.play(board.cell(action));
        }
        let (network, best) = (Network::trained(), board.cell(80));
        let mut rows = weights::from_bytes(network.bytes()).unwrap().1;
        let (mut gradient, mut scratch) = (Gradient::default(), Gradient::default());
        let [value_loss, _] = scratch.add(Scalar, &rows, &board, 1.0, best);
        let played = sigmoid(network.evaluate(&board) as f32 / 100.0);
        assert!((libm::expf(-value_loss) - played).abs() < 0.02);

        gradient.add(Scalar, &rows, &board, 0.25, best);
        let mut loss = |rows: &[Row]| {
            let [value, policy] = scratch.add(Scalar, rows, &board, 0.25, best);
            value + POLICY_WEIGHT * policy
        };
        // Each part of the lines' rows, and each layer.
        let first = OutputBucket::of(board.rules(), board.turn()).first_row();
        let of_lines = (0..4).map(|part| (0..LINE_ROWS, part * PART..(part + 1) * PART));
        let layers = [
            layer::POINT_BIAS..layer::KERNEL,
            layer::KERNEL..layer::QUADRATIC,
            layer::QUADRATIC..layer::HIDDEN,
            layer::HIDDEN..layer::SKIP,
            layer::SKIP..layer::POLICY,
            layer::POLICY..layer::ROWS,
        ];
        let of_layers = layers.map(|rows| (first + rows.start..first + rows.end, 0..WIDTH));
        for (group, columns) in of_lines.chain(of_layers) {
            let places = group.clone().flat_map(|row| columns.clone().map(move |at| (row, at)));
            let (mut checked, mut agreed) = (0, 0);
            for (row, at) in places {
                let (derivative, weight) = (gradient.weights[row * WIDTH + at], rows[row][at]);
                if derivative.abs() > 0.003 && checked < 40 {
                    let [above, below, here] = [STEP, -STEP, 0.0].map(|step| {
                        rows[row][at] = weight + step;
                        loss(&rows)
                    });
                    checked += 1;
                    // A ReLU's kink may lie on one side, and rarely on both, so each side counts too.
                    let rises = [(above - below) / 2.0, above - here, here - below];
                    let agrees = |rise: &f32| (rise / STEP / derivative - 1.0).abs() < 0.1;
                    agreed += i32::from(rises.iter().any(agrees));
                }
            }
            assert!(checked > 20 && agreed + 1 >= checked, "{agreed} of {checked}, {group:?}");
        }
    }
}
