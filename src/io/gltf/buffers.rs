//! glTF's binary data: the GLB container, buffers, and accessors that read them in place.

use super::json::{self, Root, Type, Whole};
use crate::error::Result;
use crate::io::MAX_FILE_BYTES;
use crate::io::mesh::check_size;
use crate::io::scalar::{ByteOrder, Scalar};
use crate::io::text::{Quoted, percent_decoded};
use crate::memory::filled;
use crate::{ensure, fail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;

/// Reads a file whose name is relative to the glTF file.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// The JSON of a file, and the binary chunk if it is a GLB that has one.
pub fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let Some(mut rest) = bytes.strip_prefix(b"glTF") else {
        return Ok((bytes, None));
    };
    let (version, length) = (take_u32(&mut rest)?, take_u32(&mut rest)?);
    ensure!(version == 2, File, "this is GLB {version}; only version 2 can be read");
    let held = bytes.len();
    ensure!(held >= length, File, "cut short: the header promises {length} bytes of {held}");
    let json = take_chunk(&mut rest, b"JSON")?;
    let json = json.ok_or_else(|| fail!(File, "the first chunk is not JSON"))?;
    Ok((json, take_chunk(&mut rest, b"BIN\0")?))
}

fn take_u32(rest: &mut &[u8]) -> Result<usize> {
    let bytes = rest.split_off(..4).ok_or_else(|| fail!(File, "cut short in a header"))?;
    Ok(Scalar::U32.read(bytes, ByteOrder::Little) as usize)
}

/// The next chunk, if it is of this kind.
fn take_chunk<'a>(rest: &mut &'a [u8], kind: &[u8]) -> Result<Option<&'a [u8]>> {
    if rest.get(4..8) != Some(kind) {
        return Ok(None);
    }
    let length = take_u32(rest)?;
    *rest = &rest[kind.len()..];
    let short = || fail!(File, "cut short: a chunk promises {length} bytes");
    rest.split_off(..length).ok_or_else(short).map(Some)
}

/// A buffer is loaded when first used, so one that holds only images or animation may be missing.
pub struct Buffers<'a> {
    root: &'a Root<'a>,
    chunk: Option<&'a [u8]>,
    read_file: ReadFile<'a>,
    loaded: Vec<OnceCell<Vec<u8>>>,
    /// Buffers may share a file and accessors a sparse array, so their sums need limits too.
    loaded_bytes: Cell<u64>,
    sparse_items: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, chunk: Option<&'a [u8]>, read_file: ReadFile<'a>) -> Result<Self> {
        let loaded = filled(OnceCell::new(), root.buffers.0.len())?;
        Ok(Self { root, chunk, read_file, loaded, loaded_bytes: 0.into(), sparse_items: 0.into() })
    }

    fn buffer(&self, index: Whole) -> Result<&[u8]> {
        self.root.buffers.with("buffer", index, |buffer| {
            let Some(uri) = &buffer.uri else {
                return self
                    .chunk
                    .filter(|_| index.0 == 0)
                    .ok_or_else(|| fail!(File, "has no uri"));
            };
            let slot = &self.loaded[index.0];
            if let Some(bytes) = slot.get() {
                return Ok(bytes);
            }
            let uri = uri.read()?;
            let bytes = self.load(&uri).map_err(|error| error.within(Quoted(uri.as_bytes())))?;
            let sum = self.loaded_bytes.get() + bytes.len() as u64;
            ensure!(sum <= MAX_FILE_BYTES, Limit, "the buffers pass {MAX_FILE_BYTES} bytes in all");
            self.loaded_bytes.set(sum);
            Ok(slot.get_or_init(|| bytes))
        })
    }

    fn load(&self, uri: &str) -> Result<Vec<u8>> {
        let Some(data) = uri.strip_prefix("data:") else {
            ensure!(!uri.contains("://"), File, "not a data URI or the path of a file");
            // Some programs leave a name unescaped.
            let name = percent_decoded(uri)?;
            return (self.read_file)(&name)
                .or_else(|error| if name == uri { Err(error) } else { (self.read_file)(uri) });
        };
        let (_, text) = data.split_once(";base64,").ok_or_else(|| fail!(File, "not base64"))?;
        let mut bytes = filled(0, base64::decoded_len_estimate(text.len()))?;
        let length = STANDARD_PAD_INDIFFERENT.decode_slice(text, &mut bytes);
        bytes.truncate(length.map_err(|cause| fail!(File, "not base64: {cause}"))?);
        Ok(bytes)
    }

    fn array(&self, view: Whole, offset: Whole, layout: Layout) -> Result<Array<'_>> {
        self.root.buffer_views.with("bufferView", view, |view| {
            let buffer = self.buffer(view.buffer)?;
            let bytes = buffer.get(view.byte_offset.0..);
            let bytes = bytes.and_then(|rest| rest.get(..view.byte_length.0));
            let held = buffer.len();
            let bytes =
                bytes.ok_or_else(|| fail!(File, "its buffer is cut short at {held} bytes"))?;
            let bytes = bytes.get(offset.0..).unwrap_or_default();
            let Layout { scalar, components, count } = layout;
            let size = components * scalar.size();
            let stride = if view.byte_stride.0 == 0 { size } else { view.byte_stride.0 };
            ensure!(stride >= size, File, "a stride of {stride} is less than {size} bytes");
            let held = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
            ensure!(held >= count, File, "{count} items are promised and it holds {held}");
            Ok(Array { bytes, stride, scalar, count })
        })
    }

    /// Positions if `kind` is `Vec3`, and else indices.
    pub fn accessor(&self, index: Whole, kind: Type) -> Result<AccessorData<'_>> {
        self.root.accessors.with("accessor", index, |accessor| {
            ensure!(accessor.r#type == kind, File, "its type is not {kind:?}");
            let layout = Layout::new(kind, accessor.component_type, accessor.count)?;
            let dense = accessor.buffer_view.map(|it| self.array(it, accessor.byte_offset, layout));
            let sparse = accessor.sparse.as_ref().map(|sparse| self.sparse(sparse, layout));
            ensure!(
                dense.is_some() || sparse.is_some(),
                File,
                "has no bufferView; if the mesh is compressed, as by Draco, export it without that"
            );
            let unit = match layout.scalar {
                _ if !accessor.normalized || kind == Type::Scalar => None,
                Scalar::I8 => Some(i8::MAX.into()),
                Scalar::U8 => Some(u8::MAX.into()),
                Scalar::I16 => Some(i16::MAX.into()),
                Scalar::U16 => Some(u16::MAX.into()),
                _ => None,
            };
            let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
            Ok(AccessorData { count: layout.count, dense, sparse, unit })
        })
    }

    fn sparse(&self, sparse: &json::Sparse, layout: Layout) -> Result<SparseValues<'_>> {
        let json::Sparse { count, indices, values } = sparse;
        let of_indices = Layout::new(Type::Scalar, indices.component_type, *count)?;
        let indices = self.array(indices.buffer_view, indices.byte_offset, of_indices)?;
        let of_values = Layout { count: count.0, ..layout };
        let values = self.array(values.buffer_view, values.byte_offset, of_values)?;
        self.sparse_items.set(self.sparse_items.get() + count.0);
        check_size(self.sparse_items.get(), 0)?;
        let items = (0..count.0).map(|place| indices.get(place, 0) as usize);
        ensure!(
            items.chain([layout.count]).is_sorted_by(|a, b| a < b),
            File,
            "its sparse indices do not rise, or pass its count"
        );
        Ok(SparseValues { indices, values })
    }
}

#[derive(Clone, Copy)]
struct Layout {
    scalar: Scalar,
    components: usize,
    count: usize,
}

impl Layout {
    fn new(kind: Type, Whole(component_type): Whole, Whole(count): Whole) -> Result<Self> {
        // OpenGL's codes.
        let scalar = match (component_type, kind) {
            (5120, Type::Vec3) => Scalar::I8,
            (5121, _) => Scalar::U8,
            (5122, Type::Vec3) => Scalar::I16,
            (5123, _) => Scalar::U16,
            (5125, _) => Scalar::U32,
            (5126, Type::Vec3) => Scalar::F32,
            _ => return Err(fail!(File, "componentType {component_type} does not belong here")),
        };
        Ok(Self { scalar, components: if kind == Type::Vec3 { 3 } else { 1 }, count })
    }
}

struct Array<'a> {
    bytes: &'a [u8],
    stride: usize,
    scalar: Scalar,
    count: usize,
}

impl Array<'_> {
    fn get(&self, item: usize, component: usize) -> f64 {
        let offset = item * self.stride + component * self.scalar.size();
        self.scalar.read(&self.bytes[offset..], ByteOrder::Little)
    }
}

/// Values that replace those at rising indices.
struct SparseValues<'a> {
    indices: Array<'a>,
    values: Array<'a>,
}

impl SparseValues<'_> {
    fn get(&self, item: usize, component: usize) -> Option<f64> {
        let (mut low, mut high) = (0, self.indices.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.indices.get(middle, 0) as usize).cmp(&item) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(self.values.get(middle, component)),
            }
        }
        None
    }
}

pub struct AccessorData<'a> {
    pub count: usize,
    /// Zeros if there is none.
    dense: Option<Array<'a>>,
    sparse: Option<SparseValues<'a>>,
    /// The integer that stands for 1, if it is normalised.
    unit: Option<f64>,
}

impl AccessorData<'_> {
    /// `item` must be under `count`.
    pub fn get(&self, item: usize, component: usize) -> f64 {
        let replaced = self.sparse.as_ref().and_then(|sparse| sparse.get(item, component));
        let value = replaced.or_else(|| Some(self.dense.as_ref()?.get(item, component)));
        let value = value.unwrap_or(0.0);
        self.unit.map_or(value, |unit| (value / unit).max(-1.0))
    }
}
