//! What a PLY header says of the body that follows it.

use crate::error::Result;
use crate::io::scalar::{ByteOrder, Scalar};
use crate::io::text::{Quoted, for_each_line, whole_number, without_byte_order_mark, words};
use crate::memory::push;
use crate::{ensure, fail};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Binary(ByteOrder),
}

pub struct Header<'a> {
    pub format: Format,
    pub elements: Vec<Element<'a>>,
    /// Where the body starts.
    pub length: usize,
}

pub struct Element<'a> {
    pub name: &'a [u8],
    pub count: usize,
    pub properties: Vec<Property<'a>>,
}

pub struct Property<'a> {
    pub name: &'a [u8],
    /// The type of a list's length.
    pub list: Option<Scalar>,
    pub scalar: Scalar,
}

impl<'a> Header<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let magic = words(without_byte_order_mark(bytes)).next().unwrap_or_default();
        ensure!(
            magic.eq_ignore_ascii_case(b"ply"),
            File,
            "not PLY: it starts with {}",
            Quoted(magic)
        );
        let length = length(bytes).ok_or_else(|| fail!(File, "cut short: no \"end_header\""))?;
        let (mut format, mut elements) = (None, Vec::<Element>::new());
        for_each_line(&bytes[..length], |line| {
            let mut words = words(line);
            let mut next = || words.next().unwrap_or_default();
            match (next(), elements.last_mut()) {
                (b"format", _) => format = Some(read_format(next())?),
                (b"element", _) => {
                    let (name, count) = (next(), whole_number(next())?);
                    push(&mut elements, Element { name, count, properties: Vec::new() })?;
                }
                (b"property", Some(element)) => {
                    let (list, scalar) = match next() {
                        b"list" => (Some(read_scalar(next())?), read_scalar(next())?),
                        word => (None, read_scalar(word)?),
                    };
                    push(&mut element.properties, Property { name: next(), list, scalar })?;
                }
                (b"property", None) => return Err(fail!(File, "a property has no element")),
                // Old Blender writes its comment, ahead of the elements, with no keyword.
                (b"" | b"comment" | b"obj_info" | b"end_header", _) | (_, None) => {}
                (other, _) => return Err(fail!(File, "{} is not a PLY keyword", Quoted(other))),
            }
            Ok(())
        })?;
        let format = format.ok_or_else(|| fail!(File, "the header has no \"format\""))?;
        Ok(Self { format, elements, length })
    }
}

/// Up to the end of the line "end_header".
fn length(bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
        if bytes[start..end].trim_ascii() == b"end_header" {
            // After a lone CR, a line feed is the first byte of a binary body.
            let is_crlf = bytes[end..].starts_with(b"\r\n") && bytes[..start].ends_with(b"\n");
            return Some(end + 1 + usize::from(is_crlf));
        }
        start = end + 1;
    }
    None
}

fn read_format(word: &[u8]) -> Result<Format> {
    match word {
        b"ascii" => Ok(Format::Text),
        b"binary_little_endian" => Ok(Format::Binary(ByteOrder::Little)),
        b"binary_big_endian" => Ok(Format::Binary(ByteOrder::Big)),
        _ => Err(fail!(File, "{} is not a PLY format", Quoted(word))),
    }
}

fn read_scalar(word: &[u8]) -> Result<Scalar> {
    Ok(match word {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => return Err(fail!(File, "{} is not a PLY type", Quoted(word))),
    })
}
