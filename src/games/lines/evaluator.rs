//! Evaluating a Color Lines position by its 140 windows of five cells in a line.

use super::Position;
use super::cells::{ALL, STEPS, by_count};
use crate::search::Features;

/// Each kind of window: its name, the balls of its main colour, and all its balls.
const KINDS: [(&str, usize, usize); 9] = [
    ("empty_windows", 0, 0),
    ("one", 1, 1),
    ("two", 2, 2),
    ("three", 3, 3),
    ("four", 4, 4),
    ("blocked_two", 2, 3),
    ("blocked_three", 3, 4),
    ("blocked_four", 4, 5),
    ("twice_blocked_three", 3, 5),
];
const FEATURES: usize = KINDS.len() + 1;

/// How many windows there are of each kind, and how many cells are empty.
pub struct Windows;

impl Features<Position, FEATURES> for Windows {
    fn names() -> Vec<String> {
        KINDS.iter().map(|kind| kind.0).chain(["empty_cells"]).map(String::from).collect()
    }

    #[inline(always)]
    fn features(position: &Position) -> [i32; FEATURES] {
        let (colors, empty) = position.masks();
        let mut features = [0; FEATURES];
        for step in STEPS {
            let windows = by_count(ALL, step)[5];
            let total = by_count(ALL ^ empty, step);
            // With no ball or one, the total alone tells the kind.
            let mut main = [ALL, ALL, 0, 0, 0];
            for &balls in colors {
                let count = by_count(balls, step);
                (2..5).for_each(|balls| main[balls] |= count[balls]);
            }
            for (feature, (_, same, all)) in features.iter_mut().zip(KINDS) {
                *feature += (windows & main[same] & total[all]).count_ones() as i32;
            }
        }
        features[KINDS.len()] = empty.count_ones() as i32;
        features
    }
}
