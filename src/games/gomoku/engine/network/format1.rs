//! Weights of format 1, whose network is a special case of the present one: it has no convolution,
//! half the hidden units, linear pooling, and a policy from the mover's perspective alone.

use super::weights::{
    CHANNELS, LINE_ROWS, OUTPUT_BUCKETS, PART, ROWS, Row, WIDTH, layer, lines, part,
};

/// Its rows were this wide, and so many of the hidden units are its own.
const HIDDEN_UNITS: usize = CHANNELS;
const BUCKET_ROWS: usize = WIDTH + HIDDEN_UNITS + 5;
pub const WEIGHTS: usize = (LINE_ROWS + OUTPUT_BUCKETS * BUCKET_ROWS) * CHANNELS;

/// The rows that give the same values and policy.
pub fn widened(vector: &[f32]) -> Vec<Row> {
    let (mut rows, mut stored) = (vec![[0.0; WIDTH]; ROWS], vector.iter());
    let mut fill =
        |weights: &mut [f32]| weights.iter_mut().zip(&mut stored).for_each(|(a, b)| *a = *b);
    let (of_lines, of_buckets) = rows.split_at_mut(LINE_ROWS);
    for (row, line) in of_lines.iter_mut().zip(lines()) {
        fill(&mut row[..CHANNELS]);
        // It pooled every empty point, so open space had to add nothing, on a board of any size.
        if !line.has_stones() {
            *row = row.map(|weight| weight.min(0.0));
        }
    }
    for layers in of_buckets.chunks_mut(layer::ROWS) {
        layers[layer::LINEAR] = [1.0; WIDTH];
        for row in &mut layers[layer::HIDDEN..=layer::HIDDEN_BIAS] {
            fill(&mut row[..HIDDEN_UNITS]);
        }
        fill(&mut layers[layer::SKIP]);
        fill(&mut layers[layer::VALUE][..HIDDEN_UNITS]);
        for row in (layer::POLICY..layer::POLICY + HIDDEN_UNITS).chain([layer::POLICY_BIAS]) {
            fill(&mut layers[row][..CHANNELS]);
        }
    }
    rows
}

/// Whether a widened weight feeds only what the later weights ignore. Training starts these at
/// random, since a path that is zero at both ends has no gradient.
pub fn is_unused(row: usize, column: usize) -> bool {
    match row.checked_sub(LINE_ROWS).map(|row| row % layer::ROWS) {
        None => column / PART == part::MESSAGE,
        Some(layer::KERNEL..layer::QUADRATIC) => true,
        Some(layer::HIDDEN..=layer::HIDDEN_BIAS) => column >= HIDDEN_UNITS,
        Some(_) => false,
    }
}
