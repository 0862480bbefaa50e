//! The settings of the searches that depend on the evaluation: on how good it is, and how slow.

/// How many selective searches to the end there are, before the exact one.
pub const SELECTIVITIES: usize = 4;

/// An evaluation carries these as constants, so that each search is compiled with its own.
pub struct Tuning {
    /// Whether to remember evaluations, order the last ply by history and prune it with ProbCut.
    pub saves_evaluations: bool,
    /// The empty squares from which each selective iteration saves the exact one more than it costs.
    pub min_empties_by_selectivity: [u32; SELECTIVITIES],
    /// Endgames of up to this many empty squares are solved without the evaluation.
    pub max_shallow_empties: u32,
    /// From this many empty squares, those use the enhanced transposition cutoff.
    pub min_shallow_etc_empties: u32,
    pub shallow_order: ShallowOrder,
    /// From this many empty squares moves are ordered by a search, a ply deeper for each so many more.
    pub min_ordering_search_empties: u32,
    pub empties_per_ordering_ply: u32,
    /// What each mobility of the opponent takes off a move's estimate, in 64ths of a part for each
    /// empty square.
    pub proof_costs: &'static [i32; 64],
}

/// The terms of a move's ordering score in a small endgame. An isolated square has no empty neighbour.
pub struct ShallowOrder {
    pub in_odd_quadrant: i32,
    pub isolated: i32,
    pub corner: i32,
    pub beside_empty_corner: i32,
    /// For each of these that the move leaves.
    pub reply: i32,
    pub isolated_reply: i32,
    pub own_disc: i32,
    pub own_edge_disc: i32,
}

/// The cost of a proof grows ever more slowly with the opponent's mobility: as its square root.
const fn proof_costs(scale: i32) -> [i32; 64] {
    let (mut costs, mut mobility) = ([0; 64], 0);
    while mobility < 64 {
        costs[mobility] = ((mobility as i32 + 1) * scale * scale).isqrt();
        mobility += 1;
    }
    costs
}

impl Tuning {
    /// Those of release 0.1.0, so that its weights play the games that they did.
    pub const PATTERNS: Self = Self {
        saves_evaluations: false,
        min_empties_by_selectivity: [17, 21, 24, 27],
        max_shallow_empties: 9,
        min_shallow_etc_empties: u32::MAX,
        shallow_order: ShallowOrder {
            in_odd_quadrant: 2,
            isolated: 2,
            corner: 1,
            beside_empty_corner: 0,
            reply: -4,
            isolated_reply: 0,
            own_disc: 0,
            own_edge_disc: 0,
        },
        min_ordering_search_empties: 17,
        empties_per_ordering_ply: 3,
        proof_costs: &proof_costs(216),
    };

    pub const NETWORK: Self = Self {
        saves_evaluations: true,
        min_empties_by_selectivity: [17, 18, 21, 24],
        max_shallow_empties: 12,
        min_shallow_etc_empties: 8,
        shallow_order: ShallowOrder {
            in_odd_quadrant: 8,
            isolated: 4,
            corner: 4,
            beside_empty_corner: -6,
            reply: -16,
            isolated_reply: -6,
            own_disc: -1,
            own_edge_disc: 2,
        },
        min_ordering_search_empties: 19,
        empties_per_ordering_ply: 4,
        proof_costs: &proof_costs(314),
    };
}
