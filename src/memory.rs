//! Vectors whose size the input decides: running out of memory is an error, not an abort.

use crate::error::Result;
use arrayvec::ArrayVec;

pub fn reserved<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    Ok(items)
}

pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut items = reserved(count)?;
    items.resize(count, value);
    Ok(items)
}

#[inline(always)]
pub fn collected<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = reserved(source.len())?;
    items.extend(source);
    Ok(items)
}

#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    items.try_reserve(1)?;
    items.push(item);
    Ok(())
}

/// Reads `values` and drops them. In so short a loop their cache misses overlap.
#[inline(always)]
pub fn prefetch(values: impl Iterator<Item = u32>) {
    std::hint::black_box(values.fold(0, |any, value| any | value));
}

pub fn bytes_of<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

#[inline(always)]
pub fn make_room<A: smallvec::Array>(items: &mut smallvec::SmallVec<A>, more: usize) -> Result<()> {
    if items.len() + more <= A::size() {
        return Ok(());
    }
    items
        .try_reserve(more)
        .map_err(|_| crate::fail!(Memory, "out of memory for {more} more bodies"))
}

/// Memory for a query, which is on the stack for up to `N` items.
pub struct Room<T, const N: usize> {
    stack: ArrayVec<T, N>,
    heap: Vec<T>,
}

impl<T, const N: usize> Default for Room<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self { stack: ArrayVec::new(), heap: Vec::new() }
    }
}

impl<T: Copy, const N: usize> Room<T, N> {
    pub fn held(&self) -> &[T] {
        if self.heap.is_empty() { &self.stack } else { &self.heap }
    }

    /// `count` of `value`, in place of as many or fewer that it held.
    #[inline(always)]
    pub fn filled(&mut self, value: T, count: usize) -> Result<&mut [T]> {
        if count > N {
            self.heap = filled(value, count)?;
            return Ok(&mut self.heap);
        }
        self.stack.clear();
        for _ in 0..count {
            self.stack.push(value);
        }
        Ok(&mut self.stack)
    }
}
