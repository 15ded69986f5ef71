//! Any bytes, through every reader: each refuses them with a message, or gives sound data.

use bpa::error::{Error, Result, with_message};
use bpa::ffi::*;
use bpa::io::allowed::Allowed;
use bpa::io::mesh::LoadedMesh;
use bpa::io::paths::Finder;
use bpa::io::{collada, gltf, obj, ply, stl, urdf};

pub fn run(bytes: &[u8]) {
    // The input stands in for any file that it names, so the disk is never read.
    let gltf = |bytes: &[u8]| gltf::parse(bytes, &|_| Ok(bytes.to_vec()));
    for parse in [stl::parse, obj::parse, collada::parse, ply::parse, gltf] {
        if let Some(mesh) = accepted(|| parse(bytes)) {
            assert!(mesh.vertices.as_flattened().iter().all(|value| value.is_finite()));
            let corners = mesh.triangles.as_flattened();
            assert!(corners.iter().all(|&corner| (corner as usize) < mesh.vertices.len()));
            check_build(&mesh);
        }
    }
    if let Some(links) = accepted(|| urdf::parse(bytes)) {
        check_tree(&links);
        check_pairs(&Allowed::read(b"", &links).unwrap(), links.len());
    }
    if bytes.windows(8).any(|word| word == b"<package") {
        check_manifest(bytes);
    }
    thread_local! {
        static GRIPPER: Vec<urdf::Link> = urdf::parse(include_bytes!("seeds/gripper.urdf")).unwrap();
    }
    GRIPPER.with(|links| {
        if let Some(pairs) = accepted(|| Allowed::read(bytes, links)) {
            check_pairs(&pairs, links.len());
        }
    });
}

/// Loading goes on to build the mesh, which may only be refused for a reason.
fn check_build(mesh: &LoadedMesh) {
    /// A small file can hold many instances, which take long to build.
    const MAX_TRIANGLES: usize = 1000;
    if mesh.triangles.len() > MAX_TRIANGLES {
        return;
    }
    let input = bpa_mesh {
        vertices: mesh.vertices.as_ptr().cast(),
        vertex_count: mesh.vertices.len(),
        indices: mesh.triangles.as_ptr().cast(),
        triangle_count: mesh.triangles.len(),
        vertex_type: BPA_VERTEX_F64,
        vertex_stride: 0,
        flags: 0,
    };
    let mut tree = std::ptr::null_mut();
    let status = unsafe { bpa_build(&input, &mut tree) };
    assert!([BPA_OK, BPA_ERROR_LIMIT].contains(&status) || mesh.triangles.is_empty());
    unsafe { bpa_free(tree) };
}

/// The bytes as the package.xml by which a mesh is looked for.
fn check_manifest(bytes: &[u8]) {
    let top = tempfile::tempdir().unwrap();
    let (search_paths, package) = ([top.path().to_owned()], top.path().join("source"));
    std::fs::create_dir(&package).unwrap();
    std::fs::write(package.join("package.xml"), bytes).unwrap();
    std::fs::write(package.join("palm.stl"), "").unwrap();
    if let Some(path) = accepted(|| Finder::new(&search_paths).find("package://gripper/palm.stl")) {
        assert!(path.ends_with("source/palm.stl"));
    }
}

fn accepted<T>(read: impl FnOnce() -> Result<T>) -> Option<T> {
    bpa::fail!(Internal, "stale");
    let result = read();
    if let Err(error) = result {
        assert!(matches!(error, Error::File | Error::Limit), "{error:?}");
        with_message(|message| assert!(message.len() > 10 && !message.ends_with("stale\0")));
    }
    result.ok()
}

fn check_tree(links: &[urdf::Link]) {
    for (index, link) in links.iter().enumerate() {
        assert!(link.parent.map_or(index == 0, |parent| parent < index));
        assert!(link.origin.position.is_finite() && link.origin.rotation.is_finite());
        let Some(joint) = &link.joint else { continue };
        assert!(joint.axis.is_normalized() && !joint.lower.is_nan() && !joint.upper.is_nan());
        if let Some(mimic) = joint.mimic {
            assert!(links[mimic.link].joint.as_ref().unwrap().mimic.is_none());
            assert!(mimic.multiplier.is_finite() && mimic.offset.is_finite());
        }
    }
}

fn check_pairs(allowed: &Allowed, count: usize) {
    assert!(allowed.rules.iter().all(|&([a, b], _)| a < b && b < count));
}
