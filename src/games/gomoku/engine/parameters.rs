//! The search's margins and reductions, which `benchmarks/gomoku_tuning.py` tunes by play.
//!
//! Depths are in fractions of a `PLY`, and margins and bonuses in fractions of a `LOGIT`.

macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident = $value:expr,)*) => {
        #[derive(Clone, Copy)]
        pub struct Parameters {
            $($(#[$doc])* pub $name: i32,)*
        }

        impl Parameters {
            pub const TUNED: [(&str, i16); [$($value),*].len()] = [$((stringify!($name), $value)),*];

            /// From values in the order of `TUNED`.
            pub fn from_values(values: [i16; Self::TUNED.len()]) -> Self {
                let [$($name),*] = values.map(i32::from);
                Self { $($name),* }
            }
        }
    };
}

impl Default for Parameters {
    fn default() -> Self {
        Self::from_values(Self::TUNED.map(|(_, value)| value))
    }
}

parameters! {
    /// The first aspiration window reaches this far on each side of the last score.
    aspiration_window = 20,
    /// Reverse futility pruning: a static evaluation this far above beta, and more for each ply
    /// left, is trusted without a search.
    futility_base = 10,
    futility_per_ply = 34,
    /// Razoring: likewise below alpha.
    razor_base = 45,
    razor_per_ply = 48,
    /// The depth used up by a defence against an open three. An answer to a four uses none.
    defence_cost = 8,
    /// Internal iterative reduction: a node with no hash move is searched this much less deeply.
    iir_reduction = 8,
    /// Late move reductions (LMR): this much for each `LOGIT` by which a move's ordering score
    /// trails the best.
    lmr_per_logit = 11,
    /// And by this many 16ths of the product of the binary logarithms of its number and the plies
    /// left.
    lmr_log_factor = 90,
    /// Reductions shrink by this much on the principal variation, and among defences.
    lmr_pv_discount = 16,
    lmr_defence_discount = 8,
    /// A move is pruned when its reduced depth falls this far below zero.
    pruning_depth = 16,
    /// Late move pruning: this many quarters of a move are tried, and so many more for each ply
    /// left.
    max_moves_base = 12,
    max_moves_per_ply = 8,
    /// What the killer move, and at most a move's history, add to its ordering score.
    killer_bonus = 120,
    max_history = 150,
    /// History gravity: a cutoff moves a cell's history this many 1024ths of the way to its
    /// maximum, for each ply of depth.
    history_step = 40,
}
