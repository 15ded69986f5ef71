//! The parts of glTF's JSON that make or place triangles, under the specification's names.

use crate::error::Result;
use crate::io::ensure_room;
use crate::io::scalar::whole;
use crate::io::text::Quoted;
use crate::memory::push;
use crate::{ensure, fail};
use serde::de::{self, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// How the names start of extensions that leave the triangles alone, and of the one that is read.
const KNOWN_EXTENSIONS: [&str; 9] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_technique",
    "KHR_animation_",
    "KHR_mesh_quantization",
];
/// Marks a failed allocation on its way through the parser.
const NO_MEMORY: &str = "out of memory";

/// Read first, since it says whether the rest can be.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF object")]
struct Preamble<'a> {
    #[serde(borrow)]
    asset: Asset<'a>,
    #[serde(default)]
    extensions_required: List<Text<'a>>,
}

#[derive(Deserialize)]
struct Asset<'a> {
    /// A number in some files of version 1.
    #[serde(borrow)]
    version: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root<'a> {
    pub scene: Option<Whole>,
    pub scenes: List<Scene>,
    pub nodes: List<Node>,
    pub meshes: List<Mesh>,
    pub accessors: List<Accessor>,
    pub buffer_views: List<BufferView>,
    #[serde(borrow)]
    pub buffers: List<Buffer<'a>>,
}

#[derive(Deserialize)]
pub struct Scene {
    #[serde(default)]
    pub nodes: List<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub children: List<Whole>,
    pub mesh: Option<Whole>,
    pub skin: Option<IgnoredAny>,
    pub weights: Option<Weights>,
    pub matrix: Option<[f64; 16]>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extensions: Option<NodeExtensions>,
}

#[derive(Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub primitives: List<Primitive>,
    #[serde(default)]
    pub weights: Weights,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
}

#[derive(Deserialize)]
pub struct Attributes {
    #[serde(rename = "POSITION")]
    pub position: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    pub r#type: Type,
    pub sparse: Option<Sparse>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub enum Type {
    Scalar,
    Vec3,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseArray {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Of the indices only.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
}

#[derive(Deserialize)]
pub struct Buffer<'a> {
    #[serde(borrow)]
    pub uri: Option<Text<'a>>,
}

impl<'a> Root<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let Preamble { asset, extensions_required } = parse(text)?;
        let version = asset.version.get().trim_matches('"');
        ensure!(
            version.split('.').next() == Some("2"),
            File,
            "this is glTF {}; only version 2 can be read",
            Quoted(version.as_bytes())
        );
        for name in &extensions_required.0 {
            let name = name.read()?;
            ensure!(
                KNOWN_EXTENSIONS.iter().any(|start| name.starts_with(start)),
                File,
                "the required extension {} cannot be read; export the file without it",
                Quoted(name.as_bytes())
            );
        }
        parse(text)
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    // The parser's one buffer holds a string or a byte for each open bracket, and doubles.
    ensure_room(text.len().saturating_mul(2))?;
    // Some programs pad with NULs.
    serde_json::from_str(text.trim_end_matches(|letter| letter <= ' ')).map_err(|cause| match cause
        .to_string()
    {
        message if message.starts_with(NO_MEMORY) => fail!(Memory, "{message}"),
        message if cause.is_eof() => fail!(File, "cut short: {message}"),
        message => fail!(File, "not glTF's JSON: {message}"),
    })
}

/// An index, a count or a code. The specification lets 1 be written as 1.0.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> std::result::Result<Self, String> {
        let whole = whole(value).map(|whole| Self(whole as usize));
        whole.ok_or_else(|| format!("{value} is not an index or a count"))
    }
}

/// The weights of morph targets.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "List<f64>")]
pub struct Weights {
    /// Whether any is not zero.
    pub morphs: bool,
}

impl From<List<f64>> for Weights {
    fn from(weights: List<f64>) -> Self {
        Self { morphs: weights.0.iter().any(|&weight| weight != 0.0) }
    }
}

/// A string that is copied only if it is wanted and has escapes, since it may hold a whole buffer.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] &'a RawValue);

impl<'a> Text<'a> {
    pub fn read(&self) -> Result<Cow<'a, str>> {
        let raw = self.0.get();
        if !raw.contains('\\') {
            return Ok(raw.trim_matches('"').into());
        }
        // The parser's buffer, and the copy.
        ensure_room(raw.len().saturating_mul(3))?;
        parse(raw).map(Cow::Owned)
    }
}

/// An array that fails where a `Vec` would abort.
pub struct List<T>(pub Vec<T>);

impl<T> List<T> {
    /// Calls `read` on an item, and puts its place before an error.
    pub fn with<'a, U>(
        &'a self,
        name: &str,
        Whole(index): Whole,
        read: impl FnOnce(&'a T) -> Result<U>,
    ) -> Result<U> {
        let item = self.0.get(index).ok_or_else(|| fail!(File, "there is no {name} {index}"))?;
        read(item).map_err(|error| error.within(format_args!("{name} {index}")))
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, T: Deserialize<'a>> Deserialize<'a> for List<T> {
    fn deserialize<D: Deserializer<'a>>(source: D) -> std::result::Result<Self, D::Error> {
        source.deserialize_seq(Self::default())
    }
}

impl<'a, T: Deserialize<'a>> Visitor<'a> for List<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> std::result::Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            push(&mut self.0, item).map_err(|_| de::Error::custom(NO_MEMORY))?;
        }
        Ok(self)
    }
}
