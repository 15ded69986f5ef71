//! Lines, words and numbers. These work on bytes, so names and comments may be in any encoding.

use crate::error::Result;
use crate::{ensure, fail};
use glam::DVec3;
use std::borrow::Cow;
use std::fmt::{self, Display};

/// Linux's `PATH_MAX`, with every byte escaped.
const MAX_PATH_BYTES: usize = 3 * 4096;

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// A byte that is not UTF-8 is read as Latin-1, so names in any such encoding stay distinct.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let bytes = without_byte_order_mark(bytes);
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.into());
    }
    let mut text = String::new();
    text.try_reserve_exact(bytes.len().saturating_mul(2))?;
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    Ok(text.into())
}

/// Calls `read` on each line, and puts the line's number before an error.
pub fn for_each_line<'a>(
    bytes: &'a [u8],
    mut read: impl FnMut(&'a [u8]) -> Result<()>,
) -> Result<()> {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        if start < end {
            // Joined files have a mark in the middle.
            read(without_byte_order_mark(&bytes[start..end]))
                .map_err(|error| error.within(format_args!("line {}", line_at(bytes, start))))?;
        }
        start = end + 1;
    }
    Ok(())
}

pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    let count = |ending| memchr::memchr_iter(ending, &bytes[..offset]).count();
    1 + count(b'\n').max(count(b'\r'))
}

/// Control characters part words too: some programs pad a file with NULs or end it with Ctrl-Z.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte <= b' ').filter(|word| !word.is_empty())
}

pub fn number(word: &[u8]) -> Result<f64> {
    let value = fast_float2::parse(word).unwrap_or(f64::NAN);
    ensure!(value.is_finite(), File, "{} is not a finite number", Quoted(word));
    Ok(value)
}

pub fn whole_number(word: &[u8]) -> Result<usize> {
    let digits = word.strip_prefix(b"+").unwrap_or(word);
    let value = digits.iter().try_fold(0u32, |value, &digit| {
        value.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?)
    });
    match value {
        Some(value) if !digits.is_empty() => Ok(value as usize),
        _ => Err(fail!(File, "{} is not an index or a count", Quoted(word))),
    }
}

/// Exactly `N` numbers.
pub fn numbers<'a, const N: usize>(mut words: impl Iterator<Item = &'a [u8]>) -> Result<[f64; N]> {
    let mut values = [0.0; N];
    let mut found = 0;
    for (value, word) in values.iter_mut().zip(&mut words) {
        *value = number(word)?;
        found += 1;
    }
    found += words.count();
    ensure!(found == N, File, "found {found} numbers where {N} belong");
    Ok(values)
}

pub fn vector<'a>(words: impl Iterator<Item = &'a [u8]>) -> Result<DVec3> {
    numbers(words).map(DVec3::from_array)
}

/// The start of a word, fit for a message.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\"{}\"", self.0[..self.0.len().min(40)].escape_ascii())
    }
}

/// A URI's path with `%20` and the like decoded, or as it is where that would not be UTF-8.
pub fn percent_decoded(path: &str) -> Result<Cow<'_, str>> {
    let length = path.len();
    ensure!(
        length <= MAX_PATH_BYTES,
        Limit,
        "a path has {length} bytes; the limit is {MAX_PATH_BYTES}"
    );
    Ok(percent_encoding::percent_decode_str(path).decode_utf8().unwrap_or(path.into()))
}
