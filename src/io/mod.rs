//! Files: meshes and robot descriptions, read into plain data and then into trees. See `docs/files.md`.

pub mod allowed;
pub mod collada;
pub mod glb;
pub mod gltf;
mod instances;
pub mod mesh;
pub mod obj;
mod packages;
pub mod paths;
pub mod ply;
pub mod robot;
mod scalar;
pub mod stl;
mod text;
pub mod urdf;
mod xml;

use crate::error::{Error, Result};
use crate::memory::push;
use crate::shape::{MeshInput, Tree};
use crate::{ensure, fail};
use glam::DVec3;
use mesh::LoadedMesh;
use std::path::Path;
use std::{fs, io};

pub const MAX_FILE_BYTES: u64 = 4 << 30;

/// Reads a mesh file in the format that its extension names.
pub fn read_mesh(path: &Path, scale: DVec3) -> Result<LoadedMesh> {
    let read = || {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let folder = path.parent().unwrap_or(path);
        let read_beside = |name: &str| read_bytes(&folder.join(name));
        let mut mesh = match extension.to_str() {
            Some("stl") => stl::parse(&read_bytes(path)?),
            Some("obj") => obj::parse(&read_bytes(path)?),
            Some("dae") => collada::parse(&read_bytes(path)?),
            Some("ply") => ply::parse(&read_bytes(path)?),
            Some("gltf" | "glb") => gltf::parse(&read_bytes(path)?, &read_beside),
            _ => Err(fail!(File, "only .stl, .obj, .dae, .ply, .gltf and .glb files can be read")),
        }?;
        ensure!(!mesh.triangles.is_empty(), File, "the file has no faces");
        for vertex in &mut mesh.vertices {
            *vertex = (DVec3::from(*vertex) * scale).into();
        }
        Ok(mesh)
    };
    read().map_err(|error| error.within(path.display()))
}

/// Whether a mesh holds the space that it encloses.
#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Solid,
    Surface,
}

pub fn load(path: &Path, scale: DVec3, fill: Fill) -> Result<Tree> {
    let (mesh, is_surface) = (read_mesh(path, scale)?, fill == Fill::Surface);
    Tree::mesh(&MeshInput::indexed(&mesh.vertices, &mesh.triangles, is_surface))
        .map_err(|error| as_file_error(error).within(path.display()))
}

/// A number that the core refuses is the file's fault, not the caller's.
fn as_file_error(error: Error) -> Error {
    if error == Error::Argument { Error::File } else { error }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let explain = |cause: io::Error| match cause.kind() {
        io::ErrorKind::OutOfMemory => fail!(Memory, "{cause}"),
        _ => fail!(File, "{cause}"),
    };
    let metadata = fs::metadata(path).map_err(explain)?;
    // A pipe or a device might never end.
    ensure!(metadata.is_file(), File, "not a regular file");
    let size = metadata.len();
    ensure!(
        size <= MAX_FILE_BYTES,
        Limit,
        "the file has {size} bytes; the limit is {MAX_FILE_BYTES}"
    );
    let bytes = fs::read(path).map_err(explain)?;
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        File,
        "this is a Git LFS pointer; fetch the mesh with `git lfs pull`"
    );
    Ok(bytes)
}

/// `Iterator::collect`, with an error where that would abort.
fn collect<T>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    for item in items {
        push(&mut list, item?)?;
    }
    Ok(list)
}

/// Asks for memory and returns it, ahead of a library call that would abort without it.
fn ensure_room(bytes: usize) -> Result<()> {
    Ok(std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes)?)
}
