//! The engine's board: a padded mailbox whose lines, threats and Zobrist key are updated
//! incrementally as moves are made and unmade.

use super::kernels::{LANES, test_mask};
use super::line::{
    CELLS, Cell, FAR, LINE_SLOTS, NEAR, ORIGIN, SPAN, STEPS, STRIDE, alignment, cell_at, digit,
    empty_line, point_of,
};
use super::threats::{self, ThreatCounts, ThreatTable};
use crate::game::{Color, Move, Rules};
use crate::games::gomoku::stones::{MAX_SIZE, Point, Stones};
use crate::games::gomoku::{Position, Rule, Variant, renju};
use crate::support::bits::Bits;
use crate::support::random::mix;
use crate::support::simd::Cpu;

/// Candidates lie this near a stone in any direction, or one point further along a line.
const NEIGHBOURHOOD: usize = 2;
const BLANK_ROWS: usize = NEIGHBOURHOOD + 1;
const WHITE_TO_MOVE: u64 = mix(0);

#[derive(Clone)]
pub struct EngineBoard {
    rules: Variant,
    table: &'static ThreatTable,
    turn: Color,
    key: u64,
    empties: usize,
    /// The number of each cell's line along each axis.
    lines: [[u32; 4]; CELLS],
    /// The sum of those lines' threat counts, for both colours.
    threat_counts: [u32; CELLS],
    /// All ones on the empty points.
    vacant: [u32; CELLS],
    /// A bit for each stone, by row, between blank rows.
    occupied: [u32; MAX_SIZE + 2 * BLANK_ROWS],
    /// Kept only under Renju, to find forbidden points.
    stones: Stones,
}

impl EngineBoard {
    pub fn new(position: &Position) -> Self {
        let rules = position.rules();
        let mut board = Self::empty(rules);
        for (row, column) in
            (0..rules.size().pow(2)).map(|at| (at / rules.size(), at % rules.size()))
        {
            let point = Point { row, column };
            if let Some(color) = position.stones().color_at(point) {
                board.change::<true>(color, cell_at(point));
            }
        }
        board.turn = position.turn();
        board
    }

    /// With Black to move.
    pub fn empty(rules: Variant) -> Self {
        let (size, table) = (rules.size(), threats::threat_table(rules.rule()));
        let mut board = Self {
            rules,
            table,
            turn: Color::Black,
            key: mix(mix(size as u64) + rules.rule() as u64),
            empties: size * size,
            // The margin's lines take stones like any others, so they need room for them.
            lines: [[empty_line(MAX_SIZE, MAX_SIZE); 4]; CELLS],
            threat_counts: [0; CELLS],
            vacant: [0; CELLS],
            occupied: [0; _],
            stones: Stones::new(size),
        };
        for (up, left) in (0..size * size).map(|at| (at / size, at % size)) {
            let (down, right) = (size - 1 - up, size - 1 - left);
            let behind = [left, up, up.min(left), up.min(right)];
            let ahead = [right, down, down.min(right), down.min(left)];
            let cell = cell_at(Point { row: up, column: left });
            board.lines[cell] = std::array::from_fn(|axis| empty_line(behind[axis], ahead[axis]));
            board.vacant[cell] = !0;
        }
        board
    }

    #[inline(always)]
    pub fn rules(&self) -> Variant {
        self.rules
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key ^ if self.turn == Color::White { WHITE_TO_MOVE } else { 0 }
    }

    /// The `key` after a move.
    #[inline(always)]
    pub fn key_after(&self, cell: Cell) -> u64 {
        self.key() ^ WHITE_TO_MOVE ^ stone_key(self.turn, cell)
    }

    #[inline(always)]
    pub fn empties(&self) -> usize {
        self.empties
    }

    #[inline(always)]
    pub fn is_vacant(&self, cell: Cell) -> bool {
        self.vacant.get(cell).is_some_and(|&mask| mask != 0)
    }

    #[inline(always)]
    pub fn lines(&self, cell: Cell) -> [u32; 4] {
        self.lines[cell]
    }

    #[inline(always)]
    pub fn threats_at(&self, color: Color, cell: Cell) -> ThreatCounts {
        ThreatCounts::within(self.threat_counts[cell], color)
    }

    /// The part of `threats_at` that one axis gives.
    #[inline(always)]
    pub fn threats_along(&self, color: Color, cell: Cell, axis: usize) -> ThreatCounts {
        ThreatCounts::within(self.table[self.lines[cell][axis] as usize % LINE_SLOTS], color)
    }

    pub fn action(&self, cell: Cell) -> Move {
        self.stones.cell(point_of(cell)) as Move
    }

    pub fn cell(&self, action: Move) -> Cell {
        cell_at(self.stones.point(action.into()))
    }

    #[inline(always)]
    pub fn play(&mut self, cell: Cell) {
        self.change::<true>(self.turn, cell);
        self.turn = self.turn.other();
    }

    #[inline(always)]
    pub fn undo(&mut self, cell: Cell) {
        self.turn = self.turn.other();
        self.change::<false>(self.turn, cell);
    }

    #[inline(always)]
    fn change<const PLACE: bool>(&mut self, color: Color, cell: Cell) {
        let point = point_of(cell);
        self.key ^= stone_key(color, cell);
        self.empties = if PLACE { self.empties - 1 } else { self.empties + 1 };
        self.vacant[cell] = if PLACE { 0 } else { !0 };
        self.occupied[BLANK_ROWS + point.row] ^= 1 << point.column;
        if self.rules.rule() == Rule::Renju {
            self.stones.toggle(color, point);
        }
        for distance in 1..=NEAR {
            self.change_ring::<PLACE>(color, cell, distance);
        }
        if threats::reach(self.rules.rule()) == FAR {
            self.change_ring::<PLACE>(color, cell, FAR);
        }
    }

    /// Updates the lines of the eight points at this distance from the stone.
    #[inline(always)]
    fn change_ring<const PLACE: bool>(&mut self, color: Color, cell: Cell, distance: isize) {
        let lines = &mut self.lines[cell - SPAN..][..=2 * SPAN];
        let threat_counts = &mut self.threat_counts[cell - SPAN..][..=2 * SPAN];
        for offset in [-distance, distance] {
            let digit = digit(color, offset);
            for (axis, step) in STEPS.into_iter().enumerate() {
                let at = SPAN.wrapping_add_signed(-offset * step);
                let old = lines[at][axis];
                let new = if PLACE { old + digit } else { old - digit };
                lines[at][axis] = new;
                threat_counts[at] =
                    threat_counts[at].wrapping_add(difference(self.table, old, new));
            }
        }
    }

    /// The threats of `color` at `cell`, if an opposing stone stood on the other empty point
    /// `block`.
    #[inline(always)]
    pub fn threats_if_blocked(&self, color: Color, cell: Cell, block: Cell) -> ThreatCounts {
        let mut both = self.threat_counts[cell];
        if let Some((axis, offset)) = alignment(cell, block)
            && offset.abs() <= threats::reach(self.rules.rule())
        {
            let old = self.lines[cell][axis];
            let new = old + digit(color.other(), offset);
            both = both.wrapping_add(difference(self.table, old, new));
        }
        ThreatCounts::within(both, color)
    }

    /// Whether `color` may play on the empty point.
    #[inline(always)]
    pub fn allows(&self, color: Color, cell: Cell) -> bool {
        !self.rules.has_fouls(color)
            || !self.threats_at(color, cell).may_be_foul()
            || renju::foul(&self.stones, point_of(cell)).is_none()
    }

    /// For the mover and then the opponent, the union of the threats on all empty points.
    #[inline(always)]
    pub fn threats(&self) -> [ThreatCounts; 2] {
        let mut lanes = [0; 2 * LANES];
        let rows = ORIGIN..ORIGIN + self.rules.size() * STRIDE;
        let threat_counts = self.threat_counts[rows.clone()].as_chunks::<{ 2 * LANES }>().0;
        let vacant = self.vacant[rows].as_chunks::<{ 2 * LANES }>().0;
        let halves = if self.rules.size() > 2 * LANES { 2 } else { 1 };
        for half in 0..halves {
            for (threat_counts, vacant) in
                threat_counts.as_chunks::<2>().0.iter().zip(vacant.as_chunks::<2>().0)
            {
                for lane in 0..2 * LANES {
                    lanes[lane] |= threat_counts[half][lane] & vacant[half][lane];
                }
            }
        }
        let both = lanes.into_iter().fold(0, |all, lane| all | lane);
        [ThreatCounts::within(both, self.turn), ThreatCounts::within(both, self.turn.other())]
    }

    /// Appends the empty points where `color` would make one of the threats in `kinds`.
    #[inline(always)]
    pub fn points_with(&self, cpu: impl Cpu, color: Color, kinds: u16, found: &mut Vec<Cell>) {
        let (size, mask) = (self.rules.size(), u32::from(kinds) << (16 * color as u32));
        let rows = self.threat_counts[ORIGIN..].as_chunks::<STRIDE>().0;
        for (row, threat_counts) in rows[..size].iter().enumerate() {
            let [a, b, c, d] = threat_counts.as_chunks::<LANES>().0 else { unreachable!() };
            let mut bits = test_mask(cpu, a, mask) | test_mask(cpu, b, mask) << LANES;
            if size > 2 * LANES {
                bits |= (test_mask(cpu, c, mask) | test_mask(cpu, d, mask) << LANES) << (2 * LANES);
            }
            self.append_row(row, bits, found);
        }
    }

    /// Appends the empty points near stones.
    #[inline(always)]
    pub fn neighbours(&self, found: &mut Vec<Cell>) {
        for row in 0..self.rules.size() {
            let rows = &self.occupied[row..][..=2 * BLANK_ROWS];
            let band = rows[1..2 * BLANK_ROWS].iter().fold(0, |all, row| all | row);
            let square = (0..NEIGHBOURHOOD).fold(band, |near, _| near | near << 1 | near >> 1);
            let outer = rows[0] | rows[2 * BLANK_ROWS];
            let beside = outer | rows[BLANK_ROWS];
            self.append_row(
                row,
                square | outer | beside << BLANK_ROWS | beside >> BLANK_ROWS,
                found,
            );
        }
    }

    #[inline(always)]
    pub fn empty_points(&self, found: &mut Vec<Cell>) {
        (0..self.rules.size()).for_each(|row| self.append_row(row, !0, found));
    }

    #[inline(always)]
    fn append_row(&self, row: usize, columns: u32, found: &mut Vec<Cell>) {
        let open = columns & self.stones.full_row() & !self.occupied[BLANK_ROWS + row];
        for column in Bits(open) {
            found.push(cell_at(Point { row, column }));
        }
    }
}

/// What a point's threat counts gain when one of its lines changes.
#[inline(always)]
fn difference(table: &ThreatTable, old: u32, new: u32) -> u32 {
    table[new as usize % LINE_SLOTS].wrapping_sub(table[old as usize % LINE_SLOTS])
}

#[inline(always)]
fn stone_key(color: Color, cell: Cell) -> u64 {
    mix(2 * cell as u64 + color as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::gomoku::RULES;
    use crate::support::random::Rng;
    use crate::support::simd::Scalar;

    fn wins(position: &Position, action: Move) -> bool {
        let mut after = position.clone();
        after.play(Scalar, action).unwrap();
        after.utility() != 0.0
    }

    /// Long games with no five, in which the incremental updates follow the rules at every ply.
    #[test]
    fn threats_keep_up_with_the_game() {
        let (mut fives, mut fouls) = (0, 0);
        for (seed, size) in [5, 6, 9, 15, 16, 17, 26].into_iter().enumerate() {
            for (_, rule) in RULES {
                let rng = &mut Rng::new(&[seed as u64]);
                let mut position =
                    Position::new(Variant::new(size, rule, 5).unwrap(), Color::Black).unwrap();
                let (mut board, mut played) = (EngineBoard::new(&position), Vec::new());
                let start = board.clone();
                while !position.is_over() && played.len() < 150 {
                    let (legal, mut listed) = (position.all_legal_moves().unwrap(), Vec::new());
                    board.legal_moves(&mut listed);
                    assert!(
                        listed.iter().map(|&cell| board.action(cell)).eq(legal.iter().copied())
                    );
                    fouls += board.empties() - legal.len();

                    let (winning, quiet): (Vec<Move>, Vec<Move>) =
                        legal.iter().partition(|&&action| wins(&position, action));
                    listed.clear();
                    crate::with_cpu!(|cpu| board.points_with(
                        cpu,
                        board.turn,
                        ThreatCounts::FIVES,
                        &mut listed
                    ));
                    assert!(
                        listed.iter().map(|&cell| board.action(cell)).eq(winning.iter().copied())
                    );
                    assert_eq!(board.threats()[0].has(ThreatCounts::FIVES), !winning.is_empty());
                    fives += winning.len();
                    if quiet.is_empty() {
                        break;
                    }

                    // The last rows, where the widest boards come nearest to the arrays' end.
                    let action = rng.pick(&quiet[quiet.len().saturating_sub(160)..]);
                    position.play(Scalar, action).unwrap();
                    played.push(board.cell(action));
                    assert_eq!(
                        board.key_after(board.cell(action)),
                        EngineBoard::new(&position).key()
                    );
                    board.play(board.cell(action));
                    assert!(board.lines == EngineBoard::new(&position).lines);
                }
                played.into_iter().rev().for_each(|cell| board.undo(cell));
                assert!(board.lines == start.lines && board.threat_counts == start.threat_counts);
            }
        }
        assert!(fives > 1000 && fouls > 100, "{fives} fives and {fouls} fouls");
    }
}
