//! The rules of Color Lines.

use std::fmt;

use super::cells::{self, ALL, CELLS, Cells, SIZE, members, only};
use crate::game::notation::{Naming, words};
use crate::game::symmetry::Symmetry;
use crate::game::{Chance, Color, Encoding, Game, Grid, Move, Notation, Rules, Symmetric};
use crate::support::bits::Bits;
use crate::support::error::{Error, Result, quoted};
use crate::support::random::{Rng, mix};
use crate::support::simd::Cpu;
use crate::support::spread::spread;
use crate::{require, with_cpu};

pub const COLORS: usize = 7;
/// How many balls land at a time.
pub const PREVIEW: usize = 3;
const STARTING_BALLS: usize = 5;
/// Names the stream of the first deal, apart from those of the plies.
const DEAL_STREAM: u64 = u64::MAX;
const PACKED_LEN: usize = CELLS.div_ceil(2) + 2 * PREVIEW + 4 + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoring {
    Balls,
    Klines,
    Quadratic,
}

pub const SCORINGS: [(&str, Scoring); 3] =
    [("balls", Scoring::Balls), ("klines", Scoring::Klines), ("quadratic", Scoring::Quadratic)];

impl Scoring {
    pub fn name(self) -> &'static str {
        SCORINGS[self as usize].0
    }

    /// The points for removing five or more balls at once.
    fn points(self, balls: u32) -> u32 {
        match self {
            Self::Balls => balls,
            Self::Klines => 2 * balls * balls + 60 - 20 * balls,
            Self::Quadratic => balls * (balls - 4),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub scoring: Scoring,
    /// Whether the preview also tells where its balls will land.
    pub show_cells: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    options: Options,
    balls: [Cells; COLORS],
    empty: Cells,
    /// The next colours, from 1 to 7.
    preview: [u8; PREVIEW],
    /// Where they will land, if that is shown and there was room to say.
    landing: [Option<u8>; PREVIEW],
    score: u32,
    phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Moving,
    /// A move has been made, and new balls are due.
    Landing,
    Over,
}

impl Phase {
    fn over_if(over: bool) -> Self {
        if over { Self::Over } else { Self::Moving }
    }
}

fn split(action: Move) -> (usize, usize) {
    (usize::from(action) / CELLS, usize::from(action) % CELLS)
}

#[inline(always)]
fn random_cell(among: Cells, chance: &mut Rng) -> Option<usize> {
    cells::nth_member(among, chance.below(among.count_ones() as usize))
}

fn random_color(chance: &mut Rng) -> u8 {
    1 + chance.below(COLORS) as u8
}

impl Position {
    fn blank(options: Options) -> Self {
        let (balls, preview, landing) = ([0; COLORS], [1; PREVIEW], [None; PREVIEW]);
        Self { options, balls, empty: ALL, preview, landing, score: 0, phase: Phase::Moving }
    }

    pub fn deal(options: Options, seed: u64) -> Self {
        let (mut position, chance) = (Self::blank(options), &mut Rng::new(&[seed, DEAL_STREAM]));
        for _ in 0..STARTING_BALLS {
            let cell = random_cell(position.empty, chance).expect("a new board has room");
            position.toggle(random_color(chance), only(cell));
        }
        position.draw_preview(chance);
        position
    }

    /// A set-up position. Landing cells that are shown but not given are drawn from `seed`.
    pub fn from_cells(
        options: Options,
        cells: &[i8],
        preview: [i64; PREVIEW],
        landing: Option<[Option<u8>; PREVIEW]>,
        score: u32,
        seed: u64,
    ) -> Result<Self> {
        require!(cells.len() == CELLS, "a Color Lines board has 9 by 9 cells");
        let color = |value: i64| -> Result<u8> {
            require!((1..=COLORS as i64).contains(&value), "a ball is 1 to {COLORS}, not {value}");
            Ok(value as u8)
        };
        let mut position = Self { score, ..Self::blank(options) };
        for (cell, &value) in cells.iter().enumerate().filter(|&(_, &value)| value != 0) {
            position.toggle(color(value.into())?, only(cell));
        }
        for (slot, value) in position.preview.iter_mut().zip(preview) {
            *slot = color(value)?;
        }
        position.phase = Phase::over_if(position.empty == 0);
        match landing {
            None => position.draw_landing(&mut Rng::new(&[seed, DEAL_STREAM])),
            Some(landing) => position.set_landing(landing)?,
        }
        Ok(position)
    }

    fn set_landing(&mut self, landing: [Option<u8>; PREVIEW]) -> Result<()> {
        let mut named = 0;
        for cell in landing.into_iter().flatten().map(usize::from) {
            require!(self.options.show_cells, "preview cells need show_cells=True");
            require!(
                cell < CELLS && named & only(cell) == 0,
                "preview cells must be distinct cells"
            );
            named |= only(cell);
        }
        self.landing = landing;
        Ok(())
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn preview(&self) -> [u8; PREVIEW] {
        self.preview
    }

    pub fn landing(&self) -> [Option<u8>; PREVIEW] {
        self.landing
    }

    pub fn balls(&self) -> usize {
        CELLS - self.empty.count_ones() as usize
    }

    pub fn has_balls(&self) -> bool {
        self.empty != ALL
    }

    /// The cells of each colour, and the empty ones.
    #[inline(always)]
    pub(super) fn masks(&self) -> (&[Cells; COLORS], Cells) {
        (&self.balls, self.empty)
    }

    /// Lets a search choose the chance: says where the preview will land, shown or not.
    #[inline(always)]
    pub(super) fn aim(&mut self, landing: [Option<u8>; PREVIEW]) {
        self.landing = landing;
    }

    /// A shortest route for a legal move, from its source to its target.
    pub fn path(&self, action: Move) -> Vec<usize> {
        let (source, target) = split(action);
        cells::shortest_path(source, target, self.empty).unwrap_or_default()
    }

    /// Plays the certain part of a legal move, and says whether new balls are then due.
    #[inline(always)]
    pub fn move_ball(&mut self, action: Move) -> bool {
        let (source, target) = split(action);
        let color = self.cell(source) as u8;
        self.toggle(color, only(source) | only(target));
        let removed = self.clear_runs(color, target);
        self.phase = Phase::over_if((self.empty.count_ones() as usize) < PREVIEW);
        !self.is_over() && (!removed || !self.has_balls())
    }

    /// Plays chance's part.
    pub fn add_balls(&mut self, chance: &mut Rng) {
        with_cpu!(|_cpu| loop {
            self.land(chance);
            if self.has_balls() {
                break;
            }
        });
        self.phase = Phase::over_if(self.empty == 0);
    }

    /// The position as users are shown an afterstate: one from which they may move again.
    pub fn without_landing(&self) -> Self {
        Self { phase: Phase::over_if(self.is_over()), ..*self }
    }

    #[inline(always)]
    fn toggle(&mut self, color: u8, cells: Cells) {
        self.balls[usize::from(color) - 1] ^= cells;
        self.empty ^= cells;
    }

    /// Removes and scores the runs through the ball on `cell`, and says whether there were any.
    #[inline(always)]
    fn clear_runs(&mut self, color: u8, cell: usize) -> bool {
        let runs = cells::runs_through(cell, self.balls[usize::from(color) - 1]);
        if runs != 0 {
            self.toggle(color, runs);
            self.score = self.score.saturating_add(self.options.scoring.points(runs.count_ones()));
        }
        runs != 0
    }

    #[inline(always)]
    fn draw_preview(&mut self, chance: &mut Rng) {
        self.preview = std::array::from_fn(|_| random_color(chance));
        self.draw_landing(chance);
    }

    #[inline(always)]
    fn draw_landing(&mut self, chance: &mut Rng) {
        if self.options.show_cells {
            self.landing = self.assign_cells([None; PREVIEW], chance);
        }
    }

    /// Gives each ball that has no cell a random empty one, while there are any.
    #[inline(always)]
    fn assign_cells(
        &self,
        mut kept: [Option<u8>; PREVIEW],
        chance: &mut Rng,
    ) -> [Option<u8>; PREVIEW] {
        let mut free = kept.iter().flatten().fold(self.empty, |free, &at| free & !only(at.into()));
        for cell in &mut kept {
            if cell.is_none() {
                *cell = random_cell(free, chance).map(|at| at as u8);
                free ^= cell.map_or(0, |at| only(at.into()));
            }
        }
        kept
    }

    #[inline(always)]
    fn land(&mut self, chance: &mut Rng) {
        let still_free = self.landing.map(|at| at.filter(|&at| self.empty & only(at.into()) != 0));
        let cells = self.assign_cells(still_free, chance).into_iter().flatten().map(usize::from);
        let arrivals = self.preview.into_iter().zip(cells);
        arrivals.clone().for_each(|(color, cell)| self.toggle(color, only(cell)));
        for (color, cell) in arrivals {
            if self.empty & only(cell) == 0 {
                self.clear_runs(color, cell);
            }
        }
        self.draw_preview(chance);
    }

    /// Calls `visit` with each ball that can move, ascending, and a bit for each of its targets.
    #[inline(always)]
    fn for_each_ball(&self, cpu: impl Cpu, visit: impl FnMut(usize, u128)) {
        if !self.is_over() {
            cells::for_each_reach(cpu, self.empty, visit);
        }
    }
}

impl Rules for Position {
    const SINGLE_PLAYER: bool = true;
    const CHANCE: Chance = Chance::Sampled;
    type Undo = Self;

    #[inline(always)]
    fn turn(&self) -> Color {
        Color::Black
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    #[inline(always)]
    fn utility(&self) -> f64 {
        self.score.into()
    }

    fn legal_moves(&self, moves: &mut Vec<Move>) -> Result<()> {
        with_cpu!(|cpu| self.for_each_ball(
            cpu,
            #[inline(always)]
            |source, targets| {
                Bits(targets as u64).append_to(moves, source * CELLS);
                Bits((targets >> 64) as u64).append_to(moves, source * CELLS + 64);
            }
        ));
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, _: impl Cpu, action: Move) -> Result<Self> {
        let before = *self;
        if self.move_ball(action) {
            self.phase = Phase::Landing;
        }
        Ok(before)
    }

    fn undo(&mut self, before: Self) {
        *self = before;
    }

    /// Leaves out the score, which has no bearing on what follows.
    fn key(&self) -> u64 {
        let halves = self.balls.iter().flat_map(|&balls| [balls as u64, (balls >> 64) as u64]);
        let landing = self.landing.map(|cell| cell.unwrap_or(u8::MAX));
        let flags =
            [self.options.scoring as u8, self.options.show_cells.into(), self.is_over().into()];
        let bytes = [self.preview, landing, flags].into_iter().flatten().map(u64::from);
        halves.chain(bytes).fold(0, |hash, part| mix(hash ^ part))
    }

    #[inline(always)]
    fn is_chance(&self) -> bool {
        self.phase == Phase::Landing || (self.phase == Phase::Moving && !self.has_balls())
    }

    #[inline(always)]
    fn sample_chance(&mut self, rng: &mut Rng) -> Result<()> {
        if self.is_chance() {
            self.add_balls(rng);
        }
        Ok(())
    }

    #[inline(always)]
    fn random_move(&self, cpu: impl Cpu, rng: &mut Rng) -> Result<Move> {
        let (mut reach, mut total) = ([0; CELLS], 0);
        self.for_each_ball(cpu, |source, targets| {
            reach[source] = targets;
            total += targets.count_ones() as usize;
        });
        let mut rank = rng.below(total);
        for (source, targets) in reach.into_iter().enumerate() {
            match rank.checked_sub(targets.count_ones() as usize) {
                Some(later) => rank = later,
                None => {
                    return Ok((source * CELLS + Bits(targets).nth(rank).unwrap_or(0)) as Move);
                }
            }
        }
        unreachable!("an unfinished game has a legal move")
    }
}

impl Grid for Position {
    #[inline(always)]
    fn naming(&self) -> Naming {
        Naming::square(SIZE, false)
    }

    #[inline(always)]
    fn cell(&self, cell: usize) -> i8 {
        // A sum has no branch to mispredict, as a search would.
        (1..).zip(&self.balls).map(|(color, balls)| color * i8::from(balls & only(cell) != 0)).sum()
    }
}

impl Notation for Position {
    fn move_name(&self, action: Move) -> String {
        let (source, target) = split(action);
        format!("{}-{}", self.naming().name(source), self.naming().name(target))
    }

    fn parse_move(&self, text: &str) -> Result<Move> {
        let [source, target] = words(text).take(3).collect::<Vec<_>>()[..] else {
            let text = quoted(text);
            return Err(Error::MoveText(format!("{text} is not two cells, such as a1-e5")));
        };
        Ok((self.naming().parse(source)? * CELLS + self.naming().parse(target)?) as Move)
    }

    #[inline(always)]
    fn illegal_reason(&self, action: Move) -> Result<Option<&'static str>> {
        let (source, target) = split(action);
        Ok(if self.empty & only(source) != 0 {
            Some("there is no ball to move")
        } else if self.empty & only(target) == 0 {
            Some("the target is taken")
        } else if !cells::has_path(only(source), only(target), self.empty) {
            Some("no free path leads there")
        } else {
            None
        })
    }

    fn split_moves(text: &str) -> impl Iterator<Item = impl AsRef<str>> {
        let mut cells = words(text);
        std::iter::from_fn(move || {
            Some(format!("{}-{}", cells.next()?, cells.next().unwrap_or("")))
        })
    }
}

impl Symmetric for Position {
    const SYMMETRIES: &'static [Symmetry] = &Symmetry::ALL;

    fn transformed(&self, symmetry: Symmetry) -> Self {
        let turn = |cells| members(cells).map(|cell| only(symmetry.apply(cell, SIZE))).sum();
        let landing = self.landing.map(|at| at.map(|at| symmetry.apply(at.into(), SIZE) as u8));
        Self { balls: self.balls.map(turn), empty: turn(self.empty), landing, ..*self }
    }

    fn transformed_move(&self, action: Move, symmetry: Symmetry) -> Move {
        let (source, target) = split(action);
        (symmetry.apply(source, SIZE) * CELLS + symmetry.apply(target, SIZE)) as Move
    }
}

impl Encoding for Position {
    #[inline(always)]
    fn num_actions(&self) -> usize {
        CELLS * CELLS
    }

    #[inline(always)]
    fn observation_shape(&self) -> impl AsRef<[usize]> {
        [2 * COLORS, SIZE, SIZE]
    }

    fn write_observation(&self, planes: &mut [f32]) -> Result<()> {
        with_cpu!(|cpu| self.write_observation_with(cpu, planes))
    }

    fn write_legal_mask(&self, mask: &mut [bool]) -> Result<()> {
        with_cpu!(|cpu| self.write_legal_mask_with(cpu, mask))
    }

    /// A plane of balls for each colour, then a plane of the preview for each colour: ones on the
    /// landing cells where those are shown, and otherwise that colour's share of the preview.
    #[inline(always)]
    fn write_observation_with(&self, cpu: impl Cpu, planes: &mut [f32]) -> Result<()> {
        let (balls, previews) = planes.as_chunks_mut::<CELLS>().0.split_at_mut(COLORS);
        for (plane, &balls) in balls.iter_mut().zip(&self.balls) {
            spread(cpu, cells::numbered(balls), plane);
        }
        let mut shares = [0.0; COLORS];
        if !self.options.show_cells {
            for color in self.preview {
                shares[usize::from(color) - 1] += 1.0 / PREVIEW as f32;
            }
        }
        for (plane, share) in previews.iter_mut().zip(shares) {
            plane.fill(share);
        }
        for (color, landing) in self.preview.into_iter().zip(self.landing) {
            if let Some(cell) = landing {
                previews[usize::from(color) - 1][usize::from(cell)] = 1.0;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn write_legal_mask_with(&self, cpu: impl Cpu, mask: &mut [bool]) -> Result<()> {
        mask.fill(false);
        let rows = mask.as_chunks_mut::<CELLS>().0;
        self.for_each_ball(
            cpu,
            #[inline(always)]
            |source, targets| spread(cpu, targets, &mut rows[source]),
        );
        Ok(())
    }

    /// Two cells a byte, the preview, its cells (255 for none), the score and whether it is over.
    fn pack(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let nibble = |cell| if cell < CELLS { self.cell(cell) as u8 } else { 0 };
        bytes.extend((0..CELLS).step_by(2).map(|cell| nibble(cell) | nibble(cell + 1) << 4));
        bytes.extend(self.preview);
        bytes.extend(self.landing.map(|cell| cell.unwrap_or(u8::MAX)));
        bytes.extend(self.score.to_le_bytes());
        bytes.push(self.is_over().into());
        Ok(())
    }

    fn unpacked(&self, bytes: &[u8]) -> Result<Self> {
        require!(bytes.len() == PACKED_LEN, "a packed Color Lines position has {PACKED_LEN} bytes");
        let cells: Vec<_> =
            (0..CELLS).map(|at| (bytes[at / 2] >> (at % 2 * 4) & 15) as i8).collect();
        let rest = &bytes[CELLS.div_ceil(2)..];
        let preview = std::array::from_fn(|at| rest[at].into());
        let landing = std::array::from_fn(|at| Some(rest[PREVIEW + at]).filter(|&c| c != u8::MAX));
        let score = u32::from_le_bytes(std::array::from_fn(|at| rest[2 * PREVIEW + at]));
        let position = Self::from_cells(self.options, &cells, preview, Some(landing), score, 0)?;
        Ok(Self {
            phase: Phase::over_if(position.is_over() || bytes[PACKED_LEN - 1] != 0),
            ..position
        })
    }
}

impl Game for Position {
    const NAME: &'static str = "lines";

    fn dealt(&self, seed: u64) -> Result<Self> {
        Ok(Self::deal(self.options, seed))
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.naming().diagram(out, |cell| b".1234567"[self.cell(cell) as usize].into())?;
        write!(out, "Score {}, ", self.score)?;
        if self.is_over() {
            return write!(out, "game over");
        }
        write!(out, "next")?;
        self.preview.into_iter().zip(self.landing).try_for_each(|(color, cell)| match cell {
            Some(cell) => write!(out, " {color}@{}", self.naming().name(cell.into())),
            None => write!(out, " {color}"),
        })
    }
}
