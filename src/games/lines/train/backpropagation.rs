//! The backward pass of the engine's network.

use super::optimizer::Optimizer;
use crate::games::lines::engine::features::Features;
use crate::games::lines::engine::network::{Activations, HEAD_ROWS, HIDDEN_BIAS, Network, OUTPUTS};
use crate::games::lines::engine::row::WIDTH;

impl Network {
    /// Steps every row that had a part in an output that is `error` too low.
    #[inline(always)]
    pub fn backward(
        &mut self,
        features: &Features,
        activations: &Activations,
        error: f32,
        optimizer: &mut Optimizer,
    ) {
        let start = self.head_start(features.node_kind);
        let head = &self.rows[start..][..HEAD_ROWS];
        let hidden = head[OUTPUTS].scaled(error).leaky_relu_backward(&activations.hidden);
        let mut inputs = [head[OUTPUTS + 1].scaled(error), head[OUTPUTS + 2].scaled(error)];
        for (input, row) in head[..HIDDEN_BIAS].iter().enumerate() {
            inputs[input / WIDTH].0[input % WIDTH] += row.dot(&hidden);
        }

        let (rows, square) = (&mut self.rows[..], hidden.dot(&hidden));
        for input in 0..HIDDEN_BIAS {
            let scale = activations.inputs[input / WIDTH].0[input % WIDTH];
            optimizer.step_row(rows, start + input, &hidden, square, scale);
        }
        optimizer.step_row(rows, start + HIDDEN_BIAS, &hidden, square, 1.0);
        let outputs =
            [activations.hidden.leaky_relu(), activations.inputs[0], activations.inputs[1]];
        for (offset, row) in outputs.iter().enumerate() {
            optimizer.step_row(rows, start + OUTPUTS + offset, row, row.dot(row), error);
        }
        for (color, sum) in activations.colors.iter().enumerate() {
            let gradient = inputs[0].leaky_relu_backward(sum);
            optimizer.step_rows(rows, &features.of_color(color), &gradient);
        }
        optimizer.step_rows(
            rows,
            &features.of_board(),
            &inputs[1].leaky_relu_backward(&activations.board),
        );
    }
}
