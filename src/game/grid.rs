//! Games that are played on rows and columns.

use super::notation::Naming;

pub trait Grid {
    /// The board's width and height, and how it names its cells.
    fn naming(&self) -> Naming;

    /// What stands on cell `row * columns + column`: 0 for nothing.
    fn cell(&self, cell: usize) -> i8;

    /// The number of columns, which on a square board is also that of the rows.
    #[inline(always)]
    fn size(&self) -> usize {
        self.naming().columns
    }

    /// The rows and the columns.
    #[inline(always)]
    fn shape(&self) -> [usize; 2] {
        [self.naming().rows, self.size()]
    }

    #[inline(always)]
    fn num_cells(&self) -> usize {
        self.naming().rows * self.size()
    }
}
