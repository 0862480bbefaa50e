//! The course of a Gomoku game.

use std::fmt;

use super::renju::{self, Foul};
use super::rule::{Rule, Variant};
use super::shapes::{self, Counts, LineScorer};
use super::stones::{Axis, MAX_SIZE, Point, REACH, Stones};
use super::{playouts, tactics};
use crate::game::notation::Naming;
use crate::game::symmetry::Symmetry;
use crate::game::{Color, Encoding, Game, Grid, Move, Notation, Rules, Symmetric};
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::random::{Rng, combine, mix};
use crate::support::simd::Cpu;
use crate::support::spread::spread_square;
use crate::{inside, require, with_cpu};

/// Candidates lie at most this many rows and columns from a stone.
const NEARBY: usize = 2;
/// On boards up to this size every legal point is a candidate.
const SMALL_BOARD: usize = 7;
const OPENING_PLIES: usize = 4;

/// A word for each row of the largest board, and more to fill whole vectors.
pub type LegalRows = [u32; MAX_SIZE.next_multiple_of(8)];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    rules: Variant,
    stones: Stones,
    turn: Color,
    empties: usize,
    result: Option<i8>,
    /// The hash of the stones alone.
    hash: u64,
    shapes: Counts,
}

#[inline(always)]
fn stone_hash(color: Color, cell: usize) -> u64 {
    mix(2 * cell as u64 + color as u64)
}

impl Position {
    pub fn new(rules: Variant, first: Color) -> Result<Self> {
        require!(
            first == Color::Black || rules.rule() != Rule::Renju,
            "Black moves first in Renju"
        );
        Ok(Self::empty(rules, first))
    }

    fn empty(rules: Variant, turn: Color) -> Self {
        let (stones, empties) = (Stones::new(rules.size()), rules.size().pow(2));
        Self { rules, stones, turn, empties, result: None, hash: 0, shapes: Counts::default() }
    }

    /// Any arrangement of stones in which at most one side has won.
    pub fn from_cells(rules: Variant, cells: &[i8], turn: Color) -> Result<Self> {
        let mut position = Self::empty(rules, turn);
        require!(cells.len() == position.empties, "the cells do not fill the board");
        for (cell, &value) in cells.iter().enumerate().filter(|&(_, &value)| value != 0) {
            position.place(Color::from_sign(value.into())?, position.stones.point(cell));
        }
        let [black, white] = [Color::Black, Color::White].map(|color| position.has_won(color));
        require!(!(black && white), "both sides have a winning line");
        if black || white || !position.has_move() {
            position.result = Some(i8::from(black) - i8::from(white));
        }
        Ok(position)
    }

    #[inline(always)]
    pub fn rules(&self) -> Variant {
        self.rules
    }

    #[inline(always)]
    pub(super) fn stones(&self) -> &Stones {
        &self.stones
    }

    #[inline(always)]
    pub(super) fn shapes(&self) -> &Counts {
        &self.shapes
    }

    /// The points that are forbidden to Black, whoever is to move.
    pub fn forbidden(&self) -> Vec<Move> {
        let is_foul = |&point: &Point| self.foul(&self.stones, Color::Black, point).is_some();
        self.stones.empty_points().filter(is_foul).map(|at| self.stones.cell(at) as Move).collect()
    }

    /// The stones of the winning run, ascending; none without a winner.
    pub fn winning_line(&self) -> Vec<Move> {
        let winner = self.result.and_then(|result| Color::from_sign(result.into()).ok());
        let Some((color, (first, axis))) = winner.and_then(|c| Some((c, self.winning_run(c)?)))
        else {
            return Vec::new();
        };
        // The run starts at its lowest cell, so it goes on along the axis in one direction only.
        let bit = if axis == Axis::Rising { REACH - 1 } else { REACH + 1 };
        std::iter::successors(Some(first), |point| Some(point.at_bit(axis, bit as usize)))
            .take_while(|point| point.row.max(point.column) < self.size())
            .take_while(|&point| self.stones.color_at(point) == Some(color))
            .map(|point| self.stones.cell(point) as Move)
            .collect()
    }

    fn has_won(&self, color: Color) -> bool {
        self.winning_run(color).is_some()
    }

    fn winning_run(&self, color: Color) -> Option<(Point, Axis)> {
        (0..self.num_actions())
            .map(|cell| self.stones.point(cell))
            .filter(|&point| self.stones.color_at(point) == Some(color))
            .find_map(|point| Some((point, self.rules.winning_axis(&self.stones, color, point)?)))
    }

    #[inline(always)]
    pub(super) fn foul(&self, stones: &Stones, color: Color, point: Point) -> Option<Foul> {
        if self.rules.has_fouls(color) { renju::foul(stones, point) } else { None }
    }

    #[inline(always)]
    fn has_move(&self) -> bool {
        let (stones, color) = (&self.stones, self.turn);
        self.empties > 0
            && (!self.rules.has_fouls(color)
                || stones.empty_points().any(|point| renju::foul(stones, point).is_none()))
    }

    #[inline(always)]
    fn table(&self) -> &'static shapes::Table {
        shapes::Table::get(Rule::Freestyle, self.rules.connect())
    }

    #[inline(always)]
    fn place(&mut self, color: Color, point: Point) {
        self.count_shapes::<false>(color, point);
        self.put_stone(color, point);
    }

    /// Accounts for a stone that is about to be put on `point`. See [`shapes::Table::update`].
    #[inline(always)]
    fn count_shapes<const TRIM: bool>(&mut self, color: Color, point: Point) {
        match self.rules.rule() {
            Rule::Freestyle => {
                self.table().update::<TRIM>(&mut self.shapes, &self.stones, color, point)
            }
            rule => shapes::recount(&mut self.shapes, rule, &self.stones, color, point),
        }
    }

    #[inline(always)]
    fn put_stone(&mut self, color: Color, point: Point) {
        self.stones.toggle(color, point);
        self.hash ^= stone_hash(color, self.stones.cell(point));
        self.empties -= 1;
    }

    #[inline(always)]
    fn play_counting<const TRIM: bool>(&mut self, action: Move) -> (Move, Counts) {
        let (undo, point) = ((action, self.shapes), self.stones.point(action.into()));
        self.count_shapes::<TRIM>(self.turn, point);
        self.take_turn(point);
        undo
    }

    /// All of a legal move but the counting of shapes.
    #[inline(always)]
    fn take_turn(&mut self, point: Point) {
        let color = self.turn;
        let wins = self.rules.winning_axis(&self.stones, color, point).is_some();
        self.put_stone(color, point);
        self.turn = color.other();
        if wins {
            self.result = Some(color.sign());
        } else if !self.has_move() {
            self.result = Some(0);
        }
    }

    /// The columns on which the mover may play, for each row. Rows off the board have none.
    #[inline(always)]
    pub fn legal_rows(&self) -> LegalRows {
        let mut rows = [0; _];
        if self.is_over() {
            return rows;
        }
        if self.rules.has_fouls(self.turn) {
            (0..self.size()).for_each(|row| rows[row] = self.legal_in_row(row, !0));
            return rows;
        }
        // A fixed number of rows makes this a few vector instructions.
        let (size, full) = (self.size() as u32, self.stones.full_row());
        for (row, legal) in rows.iter_mut().enumerate() {
            *legal = !self.stones.occupied(row) & if (row as u32) < size { full } else { 0 };
        }
        rows
    }

    /// The columns of a row on which the mover may play, among those `allowed`.
    #[inline(always)]
    fn legal_in_row(&self, row: usize, allowed: u32) -> u32 {
        let open = allowed & self.stones.full_row() & !self.stones.occupied(row);
        if !self.rules.has_fouls(self.turn) {
            return open;
        }
        let is_foul = |&column: &usize| renju::foul(&self.stones, Point { row, column }).is_some();
        open ^ Bits(open).filter(is_foul).map(|column| 1 << column).sum::<u32>()
    }

    /// Appends the legal points among those that `allowed` gives for each row.
    #[inline(always)]
    fn collect(&self, moves: &mut Vec<Move>, allowed: impl Fn(usize) -> u32) {
        if self.is_over() {
            return;
        }
        for row in 0..self.size() {
            let legal = self.legal_in_row(row, allowed(row));
            Bits(u64::from(legal)).append_to(moves, row * self.size());
        }
    }
}

impl Rules for Position {
    type Undo = (Move, Counts);

    #[inline(always)]
    fn turn(&self) -> Color {
        self.turn
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.result.is_some()
    }

    #[inline(always)]
    fn utility(&self) -> f64 {
        self.result.unwrap_or(0).into()
    }

    #[inline(always)]
    fn legal_moves(&self, moves: &mut Vec<Move>) -> Result<()> {
        moves.reserve(self.empties);
        self.collect(moves, |_| !0);
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, _: impl Cpu, action: Move) -> Result<Self::Undo> {
        Ok(self.play_counting::<false>(action))
    }

    /// A board's moves come one at a time, with other work between them that fills the cache.
    #[inline(always)]
    fn step(&mut self, _: impl Cpu, action: Move, _: &mut Rng) -> Result<Self::Undo> {
        Ok(self.play_counting::<true>(action))
    }

    #[inline(always)]
    fn undo(&mut self, (action, shapes): Self::Undo) {
        self.turn = self.turn.other();
        self.stones.toggle(self.turn, self.stones.point(action.into()));
        self.hash ^= stone_hash(self.turn, action.into());
        self.empties += 1;
        self.result = None;
        self.shapes = shapes;
    }

    #[inline(always)]
    fn key(&self) -> u64 {
        let Self { rules, turn, .. } = *self;
        let setting = [rules.size() as u8, rules.rule() as u8, rules.connect() as u8, turn as u8];
        combine(&[u32::from_le_bytes(setting).into(), self.hash])
    }

    #[inline(always)]
    fn candidates(&self, moves: &mut Vec<Move>) -> Result<()> {
        let (size, before) = (self.size(), moves.len());
        if size > SMALL_BOARD && self.empties == size * size {
            moves.push((size / 2 * size + size / 2) as Move);
        } else if size > SMALL_BOARD {
            moves.reserve(self.empties);
            self.collect(moves, |row| {
                let rows = row.saturating_sub(NEARBY)..size.min(row + NEARBY + 1);
                let stones = rows.fold(0, |stones, row| stones | self.stones.occupied(row));
                (0..NEARBY).fold(stones, |near, _| near | near << 1 | near >> 1)
            });
        }
        if moves.len() == before {
            self.legal_moves(moves)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn ordering_score(&self, _: impl Cpu, action: Move) -> i32 {
        let point = self.stones.point(action.into());
        match self.rules.rule() {
            Rule::Freestyle => self.table().ordering_score(&self.stones, self.turn, point),
            _ => LineScorer::ordering_score(self.rules, &self.stones, self.turn, point),
        }
    }

    /// The move that a draw from the list of legal moves would give, without the list.
    #[inline(always)]
    fn random_move(&self, _: impl Cpu, rng: &mut Rng) -> Result<Move> {
        let rows = self.legal_rows();
        let mut rank = rng.below(rows.iter().map(|row| row.count_ones()).sum::<u32>() as usize);
        for (row, &columns) in rows.iter().enumerate() {
            match rank.checked_sub(columns.count_ones() as usize) {
                Some(later) => rank = later,
                None => {
                    let column = Bits(columns).nth(rank).unwrap_or(0);
                    return Ok(self.stones.cell(Point { row, column }) as Move);
                }
            }
        }
        unreachable!("an unfinished game has a legal move")
    }

    fn decisive_moves(&self, moves: &mut Vec<Move>) {
        tactics::decisive_moves(self, moves);
    }

    /// Kept out of line, so that the random playout beside it has the registers to itself.
    #[inline(never)]
    fn heavy_playout(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<f64> {
        Ok(if self.is_over() { self.utility() } else { inside!(cpu, playouts::heavy(self, rng)) })
    }

    /// Moves bare stones, drawn from a list of the empty points, and counts no shapes.
    #[inline(always)]
    fn playout(&self, _: impl Cpu, rng: &mut Rng) -> Result<f64> {
        if self.is_over() {
            return Ok(self.utility());
        }
        let (mut stones, mut color) = (self.stones.clone(), self.turn);
        let mut open = [[0u8; 2]; MAX_SIZE * MAX_SIZE];
        let mut count = 0;
        for row in 0..self.size() {
            for column in Bits(stones.full_row() & !stones.occupied(row)) {
                open[count] = [row as u8, column as u8];
                count += 1;
            }
        }
        // The points before `untried` are those not yet found forbidden on this turn.
        let mut untried = count;
        while untried > 0 {
            let drawn = rng.below(untried);
            let point = Point { row: open[drawn][0].into(), column: open[drawn][1].into() };
            if self.foul(&stones, color, point).is_some() {
                untried -= 1;
                open.swap(drawn, untried);
                continue;
            }
            if self.rules.winning_axis(&stones, color, point).is_some() {
                return Ok(color.sign().into());
            }
            stones.toggle(color, point);
            count -= 1;
            open[drawn] = open[count];
            (untried, color) = (count, color.other());
        }
        Ok(0.0)
    }
}

impl Grid for Position {
    #[inline(always)]
    fn naming(&self) -> Naming {
        Naming::square(self.rules.size(), true)
    }

    #[inline]
    fn cell(&self, cell: usize) -> i8 {
        self.stones.color_at(self.stones.point(cell)).map_or(0, Color::sign)
    }
}

impl Notation for Position {
    fn move_name(&self, action: Move) -> String {
        self.naming().name(action.into())
    }

    fn parse_move(&self, text: &str) -> Result<Move> {
        Ok(self.naming().parse(text)? as Move)
    }

    #[inline]
    fn illegal_reason(&self, action: Move) -> Result<Option<&'static str>> {
        let point = self.stones.point(action.into());
        if self.stones.color_at(point).is_some() {
            return Ok(Some("the point is taken"));
        }
        Ok(self.foul(&self.stones, self.turn, point).map(Foul::explanation))
    }
}

impl Symmetric for Position {
    const SYMMETRIES: &'static [Symmetry] = &Symmetry::ALL;

    fn transformed(&self, symmetry: Symmetry) -> Self {
        let mut turned = Self { result: self.result, ..Self::empty(self.rules, self.turn) };
        for cell in 0..self.num_actions() {
            if let Some(color) = self.stones.color_at(self.stones.point(cell)) {
                turned.place(color, self.stones.point(symmetry.apply(cell, self.size())));
            }
        }
        turned
    }

    #[inline]
    fn transformed_move(&self, action: Move, symmetry: Symmetry) -> Move {
        symmetry.apply(action.into(), self.size()) as Move
    }
}

impl Encoding for Position {
    #[inline(always)]
    fn num_actions(&self) -> usize {
        self.size() * self.size()
    }

    #[inline(always)]
    fn observation_shape(&self) -> impl AsRef<[usize]> {
        [3, self.size(), self.size()]
    }

    fn write_observation(&self, planes: &mut [f32]) -> Result<()> {
        with_cpu!(|cpu| self.write_observation_with(cpu, planes))
    }

    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        with_cpu!(|cpu| self.write_legal_mask_with(cpu, mask))
    }

    #[inline(always)]
    fn write_observation_with(&self, cpu: impl Cpu, planes: &mut [f32]) -> Result<()> {
        let (own, rest) = planes.split_at_mut(self.num_actions());
        let (other, turn) = rest.split_at_mut(self.num_actions());
        spread_square(cpu, self.size(), own, |row| self.stones.row(self.turn, row));
        spread_square(cpu, self.size(), other, |row| self.stones.row(self.turn.other(), row));
        let turn_row = if self.turn == Color::Black { self.stones.full_row() } else { 0 };
        spread_square(cpu, self.size(), turn, |_| turn_row);
        Ok(())
    }

    #[inline(always)]
    fn write_legal_mask_with(&self, cpu: impl Cpu, mask: &mut [bool]) -> Result<()> {
        let rows = self.legal_rows();
        spread_square(cpu, self.size(), mask, |row| rows[row]);
        Ok(())
    }

    /// The third plane says whether the side in the first is Black.
    fn swap_sides(&self, planes: &mut [f32]) {
        let (stones, turn) = planes.split_at_mut(2 * self.num_actions());
        stones.rotate_left(self.num_actions());
        turn.fill(if self.turn == Color::Black { 0.0 } else { 1.0 });
    }

    /// Two bits a point, four points a byte (1 for Black, 2 for White), then the side to move.
    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        bytes.resize(start + self.num_actions().div_ceil(4), 0);
        for color in [Color::Black, Color::White] {
            for row in 0..self.size() {
                for column in Bits(self.stones.row(color, row)) {
                    let cell = self.stones.cell(Point { row, column });
                    bytes[start + cell / 4] |= (color as u8 + 1) << (cell % 4 * 2);
                }
            }
        }
        bytes.push(self.turn.sign() as u8);
        Ok(())
    }

    fn unpacked(&self, bytes: &[u8]) -> Result<Self> {
        let length = self.num_actions().div_ceil(4) + 1;
        require!(bytes.len() == length, "a packed position of this size has {length} bytes");
        let value = |cell: usize| [0, 1, -1, 3][usize::from(bytes[cell / 4] >> (cell % 4 * 2) & 3)];
        let cells: Vec<i8> = (0..self.num_actions()).map(value).collect();
        Self::from_cells(self.rules, &cells, Color::from_sign((bytes[length - 1] as i8).into())?)
    }
}

impl Game for Position {
    const NAME: &'static str = "gomoku";

    fn opening_plies(&self) -> usize {
        OPENING_PLIES.min(self.rules.connect() as usize - 1)
    }

    /// Counts no shapes, which only searches read.
    #[inline(always)]
    fn advance(&mut self, _: impl Cpu, action: Move, _: &mut Rng) -> Result<()> {
        self.take_turn(self.stones.point(action.into()));
        Ok(())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.naming().diagram(out, |cell| Color::symbol(self.cell(cell)))?;
        out.write_str(&self.status())
    }
}
