//! Kernels for memory: large tables that are read at random, and large arrays.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;

use crate::support::error::{Error, Result};

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// A type that may be made of zero bytes.
///
/// # Safety
/// All zero bytes must be a valid value, and the type's size must divide a cache line.
pub unsafe trait Zeroable {}

// SAFETY: zero is an integer, and its size is 1.
unsafe impl Zeroable for i8 {}
// SAFETY: zero is an integer, and its size is 4.
unsafe impl Zeroable for u32 {}
// SAFETY: zero is false, and its size is 1.
unsafe impl Zeroable for bool {}
// SAFETY: zero is 0.0, and its size is 4.
unsafe impl Zeroable for f32 {}
// SAFETY: an atomic has the layout of its integer, and its size is 8.
unsafe impl Zeroable for AtomicU64 {}

/// A zeroed slice that starts on a cache line, and lies on huge pages where the system has them.
/// A large one costs nothing until it is touched.
pub struct Pages<T> {
    store: Box<[T]>,
    start: usize,
    len: usize,
}

impl<T: Zeroable> Pages<T> {
    pub fn zeroed(len: usize) -> Self {
        Self::try_zeroed(len).expect("out of memory")
    }

    /// `None` if the system refuses the memory.
    pub fn try_zeroed(len: usize) -> Option<Self> {
        let is_large = len.checked_mul(size_of::<T>())? >= HUGE_PAGE;
        Self::aligned(len, if is_large { HUGE_PAGE } else { CACHE_LINE })
    }

    /// As `try_zeroed`, without huge pages, which may take megabytes more than is asked.
    pub fn try_compact(len: usize) -> Option<Self> {
        Self::aligned(len, CACHE_LINE)
    }

    fn aligned(len: usize, alignment: usize) -> Option<Self> {
        let bytes = len.checked_mul(size_of::<T>())?;
        let whole_bytes = bytes.checked_next_multiple_of(alignment)?;
        let padded = whole_bytes.checked_add(alignment)? / size_of::<T>();
        let layout = std::alloc::Layout::array::<T>(padded).ok()?;
        // SAFETY: the padding keeps the layout's size above zero.
        let first = std::ptr::NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?;
        let elements = std::ptr::slice_from_raw_parts_mut(first.as_ptr().cast::<T>(), padded);
        // SAFETY: the global allocator gave this memory for that slice, and zeros are valid in it.
        let mut store = unsafe { Box::from_raw(elements) };
        let start = store.as_ptr().addr().wrapping_neg() % alignment / size_of::<T>();
        if alignment == HUGE_PAGE {
            ask_for_huge_pages(&mut store[start..][..whole_bytes / size_of::<T>()]);
        }
        Some(Self { store, start, len })
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.store[self.start..][..self.len]
    }
}

impl<T> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.store[self.start..][..self.len]
    }
}

pub fn no_memory_for_table(bytes: usize) -> Error {
    Error::Value(format!("there is no memory for a table of {} MB", bytes >> 20))
}

/// The memory of a transposition table: buckets of `WORDS` words, which threads share.
pub struct Buckets<const WORDS: usize> {
    words: Pages<AtomicU64>,
    count: u64,
}

impl<const WORDS: usize> Buckets<WORDS> {
    const BYTES: usize = WORDS * size_of::<AtomicU64>();

    pub fn new(bytes: usize) -> Result<Self> {
        let count = (bytes / Self::BYTES).clamp(1, u32::MAX as usize);
        let words = Pages::try_zeroed(count * WORDS).ok_or_else(|| no_memory_for_table(bytes))?;
        Ok(Self { words, count: count as u64 })
    }

    pub fn bytes(&self) -> u64 {
        self.count * Self::BYTES as u64
    }

    /// The bucket for a hash. Scaling it spares a division, whatever the number of buckets.
    #[inline(always)]
    pub fn get(&self, hash: u32) -> &[AtomicU64] {
        let index = ((u64::from(hash) * self.count) >> 32) as usize;
        &self.words[index * WORDS..][..WORDS]
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(memory: &mut [T]) {
    use std::ffi::{c_int, c_void};
    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    }
    // SAFETY: the range is ours, and this advice changes no contents. A refusal only costs speed.
    unsafe { madvise(memory.as_mut_ptr().cast(), size_of_val(memory), MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}

/// Starts loading `value` into the cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_at(std::ptr::from_ref(value).cast());
}

#[inline(always)]
fn prefetch_at(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// As [`prefetch`], for every cache line of a value.
#[inline(always)]
pub fn prefetch_all<T: ?Sized>(value: &T) {
    for offset in (0..size_of_val(value)).step_by(CACHE_LINE) {
        prefetch_at(std::ptr::from_ref(value).cast::<u8>().wrapping_add(offset));
    }
}
