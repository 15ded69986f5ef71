//! The one guard around every entry point, and the checks on pointers.

use crate::error::{Error, Result, with_message};
use crate::{ensure, fail};
use libc::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// This header's version: major * 10000 + minor * 100 + patch.
pub const BPA_VERSION: u32 = 200;

pub const BPA_OK: i32 = 0;
pub const BPA_CLEAR: i32 = 0;
pub const BPA_HIT: i32 = 1;
/// An argument breaks a rule.
pub const BPA_ERROR_ARGUMENT: i32 = -1;
pub const BPA_ERROR_MEMORY: i32 = -2;
/// A file is missing, unreadable or malformed.
pub const BPA_ERROR_FILE: i32 = -3;
/// The input, or the work that it needs, is past a stated limit.
pub const BPA_ERROR_LIMIT: i32 = -4;
/// A fault in the library. Please report it.
pub const BPA_ERROR_INTERNAL: i32 = -5;

/// The library's version, to compare with BPA_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn bpa_version() -> u32 {
    BPA_VERSION
}

/// The message of this thread's last failure, or "". It is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn bpa_last_error() -> *const c_char {
    with_message(|message| if message.is_empty() { c"".as_ptr() } else { message.as_ptr().cast() })
}

/// Runs a query, which says whether there was a hit.
#[inline(always)]
pub(super) fn guard_query(query: impl FnOnce() -> Result<bool>) -> i32 {
    let outcome = catch_unwind(AssertUnwindSafe(query)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(fail!(Internal, "internal error: {}", text.unwrap_or("a panic")))
    });
    match outcome {
        Ok(is_hit) => is_hit.into(),
        Err(Error::Argument) => BPA_ERROR_ARGUMENT,
        Err(Error::Memory) => BPA_ERROR_MEMORY,
        Err(Error::File) => BPA_ERROR_FILE,
        Err(Error::Limit) => BPA_ERROR_LIMIT,
        Err(Error::Internal) => BPA_ERROR_INTERNAL,
    }
}

/// Runs a call that is not a query. One always comes first, so no query has to choose the SIMD level.
pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> i32 {
    guard_query(|| {
        std::sync::LazyLock::force(&crate::math::lanes::LEVEL);
        call().map(|()| false)
    })
}

#[inline(always)]
pub(super) fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| null(name))
}

/// Out of line, so that a call that passes does not prepare the message.
#[cold]
#[inline(never)]
fn null(name: &str) -> Error {
    fail!(Argument, "{name} is NULL")
}

#[inline(always)]
pub(super) unsafe fn input<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    required(name, unsafe { pointer.as_ref() })
}

/// Sets an output to what a failure leaves in it, unless it is NULL.
#[inline(always)]
pub(super) unsafe fn output<'a, T>(pointer: *mut T, on_failure: T) -> Option<&'a mut T> {
    (!pointer.is_null()).then(|| unsafe {
        pointer.write(on_failure);
        &mut *pointer
    })
}

#[inline(always)]
pub(super) unsafe fn array<'a, T>(name: &str, pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() || !pointer.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_array(name, pointer, count));
    }
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

#[cold]
#[inline(never)]
fn bad_array<T>(name: &str, pointer: *const T, count: usize) -> Error {
    if pointer.is_null() {
        fail!(Argument, "{name} is NULL, but its count is {count}")
    } else if !pointer.is_aligned() {
        fail!(Argument, "{name} is at {pointer:p}, which is not aligned for its type")
    } else {
        fail!(Limit, "{name} has the count {count}, which no memory holds")
    }
}

#[inline(always)]
pub(super) fn check_flags(name: &str, flags: u32, known: u32) -> Result<()> {
    ensure!(
        flags & !known == 0,
        Argument,
        "{name} is {flags:#x}, which holds a flag that is unknown here"
    );
    Ok(())
}

/// A struct that starts with its size. An older caller's is shorter, and the fields that it lacks
/// are zero. A newer caller's may be longer if the rest is zero. `T` is plain data, zero by default.
#[inline(always)]
pub(super) unsafe fn sized<T: Copy + Default>(name: &str, pointer: *const T) -> Result<T> {
    let (size, own) = (unsafe { check_size(name, pointer)? }, size_of::<T>());
    if size == own {
        return Ok(unsafe { *pointer });
    }
    let (bytes, mut value) = (pointer.cast::<u8>(), T::default());
    ensure!(
        (own..size).all(|place| unsafe { *bytes.add(place) } == 0),
        Argument,
        "{name}->size is {size}, and it sets fields that this version lacks"
    );
    unsafe { bytes.copy_to((&raw mut value).cast(), size.min(own)) };
    Ok(value)
}

/// Fills the `size` bytes of a caller's struct with the fields of `value` that fit, and then zeros.
pub(super) unsafe fn write_sized<T: Copy>(pointer: *mut T, size: usize, value: T) {
    let bytes = pointer.cast::<u8>();
    unsafe {
        bytes.write_bytes(0, size);
        bytes.copy_from((&raw const value).cast(), size.min(size_of::<T>()));
    }
}

/// A shorter struct ends where a field does, and so at a multiple of the alignment.
#[inline(always)]
pub(super) unsafe fn check_size<T>(name: &str, pointer: *const T) -> Result<usize> {
    let size = *unsafe { input(name, pointer.cast::<u32>())? } as usize;
    let own = size_of::<T>();
    ensure!(
        (1..=4 * own).contains(&size) && (size > own || size.is_multiple_of(align_of::<T>())),
        Argument,
        "{name}->size is {size}; set it to the struct's sizeof, {own}"
    );
    Ok(size)
}

#[inline(always)]
pub(super) fn check_limit(limit: f64) -> Result<f64> {
    ensure!(limit >= 0.0, Argument, "limit is {limit:?}; it must be zero, positive or INFINITY");
    Ok(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_header_is_the_generated_one() {
        let is_current = include_str!("../../include/bpa.h").lines().eq(include_str!(concat!(
            env!("OUT_DIR"),
            "/bpa.h"
        ))
        .lines());
        assert!(is_current, "include/bpa.h has drifted; run BPA_WRITE_HEADER=1 cargo build");
    }

    #[test]
    fn the_version_is_the_crate_s() {
        let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
        assert_eq!(bpa_version(), parts.fold(0, |version, part| version * 100 + part));
    }

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(guard_query(|| panic!("planted")), BPA_ERROR_INTERNAL);
        assert!(with_message(|message| message.contains("planted")));
    }

    #[test]
    fn a_build_that_panics_leaves_no_tree() {
        let mut tree = std::ptr::dangling_mut();
        let status = unsafe { crate::ffi::build(&mut tree, || panic!("planted")) };
        assert_eq!((status, tree), (BPA_ERROR_INTERNAL, std::ptr::null_mut()));
    }
}
