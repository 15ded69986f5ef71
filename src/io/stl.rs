//! STL, binary and text. Stored normals are ignored.

use super::mesh::LoadedMesh;
use super::text::{Quoted, for_each_line, vector, without_byte_order_mark, words};
use crate::error::Result;
use crate::{ensure, fail};
use glam::Vec3;
use std::iter::from_fn;

/// Eighty bytes of anything, then the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three corners and two spare bytes.
const TRIANGLE_BYTES: usize = 50;
const KEYWORDS: [&str; 6] = ["facet", "outer", "vertex", "endloop", "endfacet", "endsolid"];

pub fn parse(bytes: &[u8]) -> Result<LoadedMesh> {
    let start = without_byte_order_mark(bytes).trim_ascii_start();
    let says_solid = start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    let Some((header, body)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
        ensure!(says_solid, File, "{} bytes is too short for an STL file", bytes.len());
        return parse_text(bytes);
    };
    let [.., a, b, c, d] = *header;
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    // Binary headers may start with "solid" too, but text never makes so small a count.
    if says_solid && d >= b'\t' { parse_text(bytes) } else { parse_binary(count, body) }
}

fn parse_binary(count: usize, body: &[u8]) -> Result<LoadedMesh> {
    let records = body.as_chunks::<TRIANGLE_BYTES>().0;
    let held = records.len();
    ensure!(
        held >= count,
        File,
        "cut short, or not STL: a binary header promises {count} triangles and {held} follow"
    );
    let (records, surplus) = records.split_at(count);
    ensure!(
        surplus.as_flattened().iter().all(|&byte| byte <= b' '),
        File,
        "the binary header counts {count} triangles, but the file is as long as {held}"
    );
    let mut mesh = LoadedMesh::with_capacity(3 * count, count)?;
    for (index, record) in (0u32..).zip(records) {
        let fields = record.as_chunks::<4>().0;
        let corners = [3, 6, 9].map(|at| {
            Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(fields[at + axis])))
        });
        ensure!(
            corners.iter().all(|corner| corner.is_finite()),
            File,
            "triangle {index} has a corner that is not finite: {corners:?}"
        );
        mesh.vertices.extend(corners.map(|corner| corner.as_dvec3().to_array()));
        mesh.triangles.push([0, 1, 2].map(|corner| 3 * index + corner));
    }
    Ok(mesh)
}

/// A statement is a keyword and the words up to the next one, so a line may hold any number.
fn parse_text(bytes: &[u8]) -> Result<LoadedMesh> {
    let mut mesh = LoadedMesh::default();
    let mut in_facet = false;
    for_each_line(bytes, |line| {
        let mut words = words(line).peekable();
        while let Some(keyword) = words.next() {
            let arguments = from_fn(|| words.next_if(|word| !is_any(word, &KEYWORDS)));
            match in_facet {
                true if is_any(keyword, &["vertex"]) => drop(mesh.add_vertex(vector(arguments)?)?),
                true if is_any(keyword, &["outer", "endloop"]) => arguments.for_each(drop),
                true if is_any(keyword, &["endfacet"]) => {
                    let first = 3 * mesh.triangles.len() as u32;
                    let corners = mesh.vertices.len() as u32 - first;
                    ensure!(corners == 3, File, "a facet has {corners} vertices, not 3");
                    mesh.add_triangle([first, first + 1, first + 2])?;
                    in_facet = false;
                    arguments.for_each(drop);
                }
                false if is_any(keyword, &["facet"]) => {
                    in_facet = true;
                    arguments.for_each(drop);
                }
                false if is_any(keyword, &["solid", "endsolid", "end", "color"]) => {
                    // A name may hold any one keyword, so it takes two to end it.
                    while let (false, Some(word)) = (in_facet, words.next()) {
                        let starts_facet = |next: &&[u8]| is_any(next, &["normal", "outer"]);
                        in_facet =
                            is_any(word, &["facet"]) && words.peek().is_some_and(starts_facet);
                    }
                    while words.next_if(|word| !is_any(word, &KEYWORDS)).is_some() {}
                }
                _ => return Err(fail!(File, "{} does not belong here in STL", Quoted(keyword))),
            }
        }
        Ok(())
    })?;
    ensure!(!in_facet, File, "cut short: the text ends inside a facet");
    Ok(mesh)
}

fn is_any(word: &[u8], keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword.as_bytes()))
}
