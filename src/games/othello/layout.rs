//! Where a board's squares lie among the bits of a bitboard.

/// The squares beyond one square along each axis, towards higher and lower bits.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Rays<B> {
    pub up: [B; 4],
    pub down: [B; 4],
}

/// The rows and columns of a step towards higher bits along each axis.
const AXES: [(isize, isize); 4] = [(0, 1), (1, 0), (1, -1), (1, 1)];

/// A board's shape, as the sets of squares that shifts have to respect.
pub struct Masks<B: 'static> {
    pub size: usize,
    /// The bit distance between neighbours along each axis: row, column and the two diagonals.
    pub steps: [usize; 4],
    pub squares: B,
    pub corners: B,
    /// The squares diagonally next to the corners.
    pub x_squares: B,
    /// Along each axis, the squares that have a neighbour towards lower and towards higher bits.
    pub has_lower: [B; 4],
    pub has_higher: [B; 4],
    /// The squares that can be enclosed along each axis. Runs stay inside them, so none wraps.
    pub inner: [B; 4],
    /// For each bit.
    pub rays: &'static [Rays<B>],
}

/// A board of `size` squares a side, in the middle of rows of `stride` bits.
#[derive(Clone, Copy)]
struct Frame {
    size: usize,
    stride: usize,
}

impl Frame {
    /// No bit, if the square is off the board.
    const fn bit(self, row: isize, column: isize) -> u128 {
        let (size, border) = (self.size as isize, (self.stride - self.size) / 2);
        if row < 0 || row >= size || column < 0 || column >= size {
            return 0;
        }
        1 << ((row as usize + border) * self.stride + column as usize + border)
    }

    /// The squares from which this step stays on the board.
    const fn with_neighbour(self, rows: isize, columns: isize) -> u128 {
        let (mut squares, mut at) = (0, 0);
        while at < self.size * self.size {
            let (row, column) = ((at / self.size) as isize, (at % self.size) as isize);
            if self.bit(row + rows, column + columns) != 0 {
                squares |= self.bit(row, column);
            }
            at += 1;
        }
        squares
    }

    /// The four squares that lie `distance` steps inwards from the corners.
    const fn on_diagonals(self, distance: isize) -> u128 {
        let (near, far) = (distance, self.size as isize - 1 - distance);
        self.bit(near, near) | self.bit(near, far) | self.bit(far, near) | self.bit(far, far)
    }

    /// The squares beyond `square`, on a board that fills its rows.
    const fn ray(self, square: usize, rows: isize, columns: isize) -> u128 {
        let (row, column) = ((square / self.size) as isize, (square % self.size) as isize);
        let (mut ray, mut distance) = (0, 1);
        while distance < self.size as isize {
            ray |= self.bit(row + distance * rows, column + distance * columns);
            distance += 1;
        }
        ray
    }
}

/// The `Masks<$bits>` of a frame. A `const fn` cannot be generic over the type of integer.
macro_rules! masks {
    ($bits:ty, $size:expr, $stride:expr, $rays:expr) => {{
        let frame = Frame { size: $size, stride: $stride };
        let (mut has_lower, mut has_higher, mut inner, mut axis) = ([0; 4], [0; 4], [0; 4], 0);
        while axis < 4 {
            let (rows, columns) = AXES[axis];
            has_lower[axis] = frame.with_neighbour(-rows, -columns) as $bits;
            has_higher[axis] = frame.with_neighbour(rows, columns) as $bits;
            inner[axis] = has_lower[axis] & has_higher[axis];
            axis += 1;
        }
        Masks {
            size: frame.size,
            steps: [1, frame.stride, frame.stride - 1, frame.stride + 1],
            squares: frame.with_neighbour(0, 0) as $bits,
            corners: frame.on_diagonals(0) as $bits,
            x_squares: frame.on_diagonals(1) as $bits,
            has_lower,
            has_higher,
            inner,
            rays: $rays,
        }
    }};
}

/// The rays from each bit of a `$bits`, on a board that fills its rows.
macro_rules! rays {
    ($bits:ty, $size:expr) => {{
        static RAYS: [Rays<$bits>; <$bits>::BITS as usize] = {
            let frame = Frame { size: $size, stride: $size };
            let (mut rays, mut at) = ([Rays { up: [0; 4], down: [0; 4] }; _], 0);
            while at < 4 * $size * $size {
                let (square, axis) = (at / 4, at % 4);
                let (rows, columns) = AXES[axis];
                rays[square].up[axis] = frame.ray(square, rows, columns) as $bits;
                rays[square].down[axis] = frame.ray(square, -rows, -columns) as $bits;
                at += 1;
            }
            rays
        };
        &RAYS
    }};
}

/// A board within one word, whose masks are constants in the vector kernels.
pub trait Layout: Copy + Send + Sync + 'static {
    const MASKS: &'static Masks<u64>;
    const SIZE: usize = Self::MASKS.size;
}

/// A board in the middle of the 8×8 bitboard, whose quadrants, rays and symmetries it then shares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Centered<const SIZE: usize>;

/// The 8×8 board.
pub type Standard = Centered<8>;

const STANDARD_RAYS: &[Rays<u64>] = rays!(u64, 8);

impl<const SIZE: usize> Layout for Centered<SIZE> {
    const MASKS: &'static Masks<u64> = &masks!(u64, SIZE, 8, STANDARD_RAYS);
}

impl<const SIZE: usize> Centered<SIZE> {
    const BORDER: usize = (8 - SIZE) / 2;

    /// The bit of a square that is numbered row by row.
    pub fn bit_of(square: usize) -> usize {
        8 * (square / SIZE + Self::BORDER) + square % SIZE + Self::BORDER
    }

    /// The inverse of `bit_of`.
    pub fn square_of(bit: usize) -> usize {
        SIZE * (bit / 8 - Self::BORDER) + bit % 8 - Self::BORDER
    }
}

/// The 6×6 board with its rows end to end, so that each bit is the number of its move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dense6;

impl Layout for Dense6 {
    const MASKS: &'static Masks<u64> = &masks!(u64, 6, 6, rays!(u64, 6));
}

/// The boards of 4, 6 and 10 squares a side, with their rows end to end.
pub const WIDE_MASKS: &[Masks<u128>; 3] = &[
    masks!(u128, 4, 4, rays!(u128, 4)),
    masks!(u128, 6, 6, rays!(u128, 6)),
    masks!(u128, 10, 10, rays!(u128, 10)),
];
