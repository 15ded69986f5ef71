//! Any bytes, through every reader: each refuses them with a message, or gives sound data.

use bpa::error::{Error, Result, with_message};
use bpa::io::allowed::Allowed;
use bpa::io::{collada, gltf, obj, ply, stl, urdf};

pub fn run(bytes: &[u8]) {
    // The input stands in for any file that it names, so the disk is never read.
    let gltf = |bytes: &[u8]| gltf::parse(bytes, &|_| Ok(bytes.to_vec()));
    for parse in [stl::parse, obj::parse, collada::parse, ply::parse, gltf] {
        if let Some(mesh) = accepted(|| parse(bytes)) {
            assert!(mesh.vertices.as_flattened().iter().all(|value| value.is_finite()));
            let corners = mesh.triangles.as_flattened();
            assert!(corners.iter().all(|&corner| (corner as usize) < mesh.vertices.len()));
        }
    }
    if let Some(links) = accepted(|| urdf::parse(bytes)) {
        check_tree(&links);
        check_pairs(&Allowed::read(b"", &links).unwrap(), links.len());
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
