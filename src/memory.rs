//! Vectors whose size the input decides: running out of memory is an error, not an abort.

use crate::error::Result;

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

/// Gives an empty one `count` copies of `value`.
#[inline(always)]
pub fn fill<A: smallvec::Array<Item: Copy>>(
    items: &mut smallvec::SmallVec<A>,
    value: A::Item,
    count: usize,
) -> Result<&mut [A::Item]> {
    make_room(items, count)?;
    items.resize(count, value);
    Ok(items)
}
