//! Wavefront OBJ: positions and faces. Material files are never opened.

use super::mesh::LoadedMesh;
use super::text::{Quoted, for_each_line, vector, whole_number, words};
use crate::error::Result;
use crate::memory::push;
use crate::{ensure, fail};

pub fn parse(bytes: &[u8]) -> Result<LoadedMesh> {
    let mut mesh = LoadedMesh::default();
    let mut corners = Vec::new();
    // The start of a statement whose lines end in backslashes.
    let mut continued = Vec::new();
    for_each_line(bytes, |line| {
        let line = line.trim_ascii_end();
        // A stray backslash must not swallow the next statement.
        if !continued.is_empty()
            && words(line).next().is_some_and(|word| word[0].is_ascii_alphabetic())
        {
            read_statement(&continued, &mut mesh, &mut corners)?;
            continued.clear();
        }
        let start = line.strip_suffix(b"\\").filter(|start| is_geometry(&continued, start));
        if start.is_none() && continued.is_empty() {
            return read_statement(line, &mut mesh, &mut corners);
        }
        continued.try_reserve(line.len() + 1)?;
        continued.extend(start.unwrap_or(line));
        continued.push(b' ');
        if start.is_none() {
            read_statement(&continued, &mut mesh, &mut corners)?;
            continued.clear();
        }
        Ok(())
    })?;
    ensure!(continued.is_empty(), File, "cut short: the last line ends in a backslash");
    Ok(mesh)
}

/// A comment or a name may end in a Windows path's backslash, which must not swallow a face.
fn is_geometry(continued: &[u8], line: &[u8]) -> bool {
    !line.contains(&b'#')
        && (!continued.is_empty()
            || matches!(words(line).next(), Some(b"v" | b"vn" | b"vt" | b"f" | b"l" | b"p")))
}

fn read_statement(line: &[u8], mesh: &mut LoadedMesh, corners: &mut Vec<u32>) -> Result<()> {
    let mut words = words(line).take_while(|word| word[0] != b'#');
    match words.next().unwrap_or_default() {
        b"v" => {
            mesh.add_vertex(vector(words.by_ref().take(3))?)?;
            // A weight or a colour may follow.
            ensure!(
                !words.any(|word| matches!(word, b"v" | b"f")),
                File,
                "two statements share a line"
            );
            Ok(())
        }
        b"f" | b"fo" => {
            corners.clear();
            for word in words {
                push(corners, vertex_index(word, mesh.vertices.len())?)?;
            }
            mesh.add_face(corners, &[])
        }
        // These describe no surface.
        b"" | b"vn" | b"vt" | b"vp" | b"vc" | b"g" | b"o" | b"s" | b"l" | b"p" | b"mg"
        | b"mtllib" | b"usemtl" | b"maplib" | b"usemap" | b"lod" | b"bevel" | b"c_interp"
        | b"d_interp" | b"shadow_obj" | b"trace_obj" | b"cstype" | b"deg" | b"bmat" | b"step"
        | b"curv" | b"curv2" | b"parm" | b"ctech" | b"stech" | b"end" => Ok(()),
        b"surf" => Err(fail!(File, "free-form surfaces cannot be read; export polygons")),
        other => Err(fail!(File, "{} is not an OBJ statement", Quoted(other))),
    }
}

/// A corner is `v`, `v/vt`, `v//vn` or `v/vt/vn`. It counts from 1, or back from -1.
fn vertex_index(corner: &[u8], vertex_count: usize) -> Result<u32> {
    let position = corner.split(|&byte| byte == b'/').next().unwrap_or(corner);
    let index = match position.strip_prefix(b"-") {
        Some(back) => vertex_count.wrapping_sub(whole_number(back)?),
        None => whole_number(position)?.wrapping_sub(1),
    };
    ensure!(
        index < vertex_count,
        File,
        "a face uses vertex {}, but {vertex_count} come before it",
        Quoted(position)
    );
    Ok(index as u32)
}
