//! PLY, as text and in both byte orders: positions, faces and triangle strips.

mod header;

use super::mesh::LoadedMesh;
use super::scalar::{Scalar, whole};
use super::text::{Quoted, line_at, number};
use crate::error::{Error, Result};
use crate::memory::push;
use crate::{ensure, fail};
use glam::DVec3;
use header::{Element, Format, Header, Property};

pub fn parse(bytes: &[u8]) -> Result<LoadedMesh> {
    let Header { format, elements, length } = Header::parse(bytes)?;
    let count = elements.iter().filter(|element| element.name == b"vertex").count();
    ensure!(count == 1, File, "the header has {count} vertex elements, not 1");
    let has_faces = |element: &Element| matches!(element.name, b"face" | b"tristrips");
    ensure!(
        elements.iter().any(|element| has_faces(element) && element.count > 0),
        File,
        "the file has no faces; a point cloud goes to bpa_build_cloud"
    );
    let mut body = ValueCursor { bytes, format, offset: length };
    let mut mesh = LoadedMesh::default();
    let mut ahead_of_vertices = Vec::new();
    for element in &elements {
        if element.name == b"vertex" {
            read_vertices(element, &mut body, &mut mesh)?;
        } else if has_faces(element) && !mesh.vertices.is_empty() {
            read_faces(element, &mut body, &mut mesh)?;
        } else {
            if has_faces(element) {
                push(&mut ahead_of_vertices, (element, body.clone()))?;
            }
            body.for_each_row(element, |body| {
                element.properties.iter().try_for_each(|property| body.skip(property))
            })?;
        }
    }
    body.check_end()?;
    for (element, mut body) in ahead_of_vertices {
        read_faces(element, &mut body, &mut mesh)?;
    }
    Ok(mesh)
}

fn read_vertices(element: &Element, body: &mut ValueCursor, mesh: &mut LoadedMesh) -> Result<()> {
    let place = |name: &str| {
        let is_it =
            |it: &Property| it.name.eq_ignore_ascii_case(name.as_bytes()) && it.list.is_none();
        let place = element.properties.iter().position(is_it);
        place.ok_or_else(|| fail!(File, "the vertices have no property {name}"))
    };
    let axes = [place("x")?, place("y")?, place("z")?];
    body.for_each_row(element, |body| {
        let mut vertex = DVec3::ZERO;
        for (place, property) in element.properties.iter().enumerate() {
            match axes.iter().position(|&at| at == place) {
                Some(axis) => vertex[axis] = body.number(property.scalar)?,
                None => body.skip(property)?,
            }
        }
        mesh.add_vertex(vertex).map(drop)
    })
}

fn is_corners(property: &Property) -> bool {
    property.list.is_some() && matches!(property.name, b"vertex_indices" | b"vertex_index")
}

fn read_faces(element: &Element, body: &mut ValueCursor, mesh: &mut LoadedMesh) -> Result<()> {
    ensure!(
        element.count == 0 || element.properties.iter().any(is_corners),
        File,
        "the faces have no list called vertex_indices"
    );
    let (is_strip, count) = (element.name == b"tristrips", mesh.vertices.len());
    let mut corners = Vec::new();
    body.for_each_row(element, |body| {
        for property in &element.properties {
            if !is_corners(property) {
                body.skip(property)?;
                continue;
            }
            for _ in 0..body.length(property)? {
                let index = body.number(property.scalar)?;
                if is_strip && index == -1.0 {
                    mesh.add_strip(&corners)?;
                    corners.clear();
                    continue;
                }
                let corner = whole(index).filter(|&corner| (corner as usize) < count);
                let stray = || fail!(File, "a face uses vertex {index} of only {count}");
                push(&mut corners, corner.ok_or_else(stray)?)?;
            }
            if is_strip { mesh.add_strip(&corners) } else { mesh.add_face(&corners, &[]) }?;
            corners.clear();
        }
        Ok(())
    })
}

/// A cursor over the values after the header.
#[derive(Clone)]
struct ValueCursor<'a> {
    bytes: &'a [u8],
    format: Format,
    offset: usize,
}

impl<'a> ValueCursor<'a> {
    fn for_each_row(
        &mut self,
        element: &Element,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        // Rows of nothing would take time that the file's size does not bound.
        let Some(last) = element.properties.last() else {
            return Ok(());
        };
        // A line may end in values that the header leaves out, unless they could be corners.
        let skips_surplus = matches!(self.format, Format::Text) && !is_corners(last);
        let (name, count) = (Quoted(element.name), element.count);
        for row in 0..count {
            read(self).map_err(|error| {
                self.blame(error.within(format_args!("{name} {row} of the {count} promised")))
            })?;
            self.advance_while(|byte| skips_surplus && byte != b'\n' && byte != b'\r');
        }
        Ok(())
    }

    fn blame(&self, error: Error) -> Error {
        match self.format {
            Format::Text => error.within(format_args!("line {}", line_at(self.bytes, self.offset))),
            Format::Binary(_) => error.within(format_args!("byte {}", self.offset)),
        }
    }

    fn advance_while(&mut self, holds: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.bytes[self.offset..];
        let length = rest.iter().take_while(|&&byte| holds(byte)).count();
        self.offset += length;
        &rest[..length]
    }

    /// The next value's word or bytes.
    fn take(&mut self, scalar: Scalar) -> Result<&'a [u8]> {
        let value = match self.format {
            Format::Text => {
                self.advance_while(|byte| byte <= b' ');
                self.advance_while(|byte| byte > b' ')
            }
            Format::Binary(_) => {
                let value = self.bytes[self.offset..].get(..scalar.size()).unwrap_or_default();
                self.offset += value.len();
                value
            }
        };
        ensure!(!value.is_empty(), File, "the file is cut short");
        Ok(value)
    }

    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        let bytes = self.take(scalar)?;
        let Format::Binary(order) = self.format else {
            return number(bytes);
        };
        let value = scalar.read(bytes, order);
        ensure!(value.is_finite(), File, "{value} is not a finite number");
        Ok(value)
    }

    /// How many values a property has in this row.
    fn length(&mut self, property: &Property) -> Result<u32> {
        let length = property.list.map_or(Ok(1.0), |scalar| self.number(scalar))?;
        whole(length).ok_or_else(|| fail!(File, "{length} is not the length of a list"))
    }

    fn skip(&mut self, property: &Property) -> Result<()> {
        (0..self.length(property)?).try_for_each(|_| self.take(property.scalar).map(drop))
    }

    /// Faces that the header does not count would be lost.
    fn check_end(&mut self) -> Result<()> {
        // A binary face can be made of control characters alone.
        let is_text = matches!(self.format, Format::Text);
        self.advance_while(|byte| {
            byte == 0 || byte.is_ascii_whitespace() || (is_text && byte < b' ')
        });
        if self.offset == self.bytes.len() {
            return Ok(());
        }
        Err(self.blame(fail!(File, "more follows than the header counts")))
    }
}
