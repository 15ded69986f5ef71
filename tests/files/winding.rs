//! The inside of every collision mesh of example-robot-data, against its generalised winding number
//! (Jacobson, Kavan and Sorkine-Hornung, 2013).

use crate::library::*;
use crate::meshes::{Triangle, mapped};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use std::collections::{BTreeSet, HashMap};
use std::f64::consts::PI;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Meshes with an opening as wide as their hollow, though parts of that are nearly surrounded.
const OPEN: [&str; 15] = [
    // A skirt and a cup.
    "ALX02_02_A01_BaseLink.obj",
    "ALX02_02_A04_BaseDiffLink.obj",
    // Rings of a channel section.
    "cycloidal_arm/LeftGripperYawLink.obj",
    "cycloidal_arm/RightGripperYawLink.obj",
    // Covers that end in an open pipe.
    "cycloidal_arm/LeftShoulderPitchLink.obj",
    "cycloidal_arm/RightShoulderPitchLink.obj",
    "cycloidal_arm/LeftShoulderRollLink_shortBicep.obj",
    "cycloidal_arm/RightShoulderRollLink_shortBicep.obj",
    "cycloidal_arm/LeftShoulderYawLink.obj",
    "cycloidal_arm/RightShoulderYawLink.obj",
    // Shields and sleeves around a solid core.
    "icub_simple_collision_l_foot.dae",
    "icub_simple_collision_r_foot.dae",
    "icub_simple_collision_l_shank.dae",
    "icub_simple_collision_r_shank.dae",
    // A bowl on two solid joints.
    "collision/TrunkYaw.dae",
];

fn robot_data() -> Option<PathBuf> {
    let root = env::var_os("BPA_ROBOT_DATA_DIR").filter(|root| !root.is_empty());
    assert!(
        root.is_some() || env::var("CI").as_deref() != Ok("true"),
        "CI needs BPA_ROBOT_DATA_DIR"
    );
    root.map(PathBuf::from)
}

fn collision_meshes(root: &Path, folder: &Path, meshes: &mut BTreeSet<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collision_meshes(root, &path, meshes);
        } else if path.extension().is_some_and(|extension| extension == "urdf") {
            let text = fs::read_to_string(&path).unwrap();
            let names = text.split("<collision").skip(1).filter_map(|element| {
                let (_, name) = element.split_once("</collision>")?.0.split_once("package://")?;
                Some(root.join(name.split_once('"')?.0))
            });
            meshes.extend(names.filter(|mesh| mesh.is_file()));
        }
    }
}

fn read(path: &Path) -> Vec<Triangle> {
    let mesh = bpa::io::read_mesh(path, DVec3::ONE).unwrap();
    let corners = |face: &[u32; 3]| face.map(|vertex| mesh.vertices[vertex as usize].into());
    mesh.triangles.iter().map(corners).collect()
}

/// The share of all directions that a triangle about the origin fills (Van Oosterom and Strackee).
fn share_of_view([a, b, c]: Triangle) -> f64 {
    let [x, y, z] = [a, b, c].map(DVec3::length);
    let below = x * y * z + a.dot(b) * z + b.dot(c) * x + c.dot(a) * y;
    a.dot(b.cross(c)).atan2(below) / (2.0 * PI)
}

/// The sides that no other side undoes.
fn boundary(triangles: &[Triangle]) -> Vec<[DVec3; 2]> {
    let mut counts = HashMap::<_, i32>::new();
    for &[a, b, c] in triangles {
        for side in [[a, b], [b, c], [c, a]] {
            let [from, to] = side.map(|end| end.to_array().map(f64::to_bits));
            *counts.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }
    let sides = counts.into_iter().flat_map(|(ends, count)| {
        let [low, high] = ends.map(|end| DVec3::from_array(end.map(f64::from_bits)));
        std::iter::repeat_n(
            if count < 0 { [low, high] } else { [high, low] },
            count.unsigned_abs() as usize,
        )
    });
    sides.collect()
}

/// Points in the mesh's box, with their winding numbers. A curtain that hangs from the boundary
/// closes the mesh, so the number is the crossings above a point less that curtain's share.
fn winding_numbers(triangles: &[Triangle], low: DVec3, high: DVec3) -> Vec<(DVec3, f64)> {
    let (mut random, boundary) = (fastrand::Rng::with_seed(1), boundary(triangles));
    let mut points = Vec::new();
    for _ in 0..200 {
        let column = low.xy() + (high - low).xy() * DVec2::new(random.f64(), random.f64());
        let crossings = triangles.iter().filter_map(|corners| {
            let [a, b, c] = corners.map(|corner| corner.xy() - column);
            let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            (areas.min_element() > 0.0 || areas.max_element() < 0.0).then(|| {
                let heights = DVec3::from_array(corners.map(|corner| corner.z));
                (areas.dot(heights) / areas.element_sum(), areas.x.signum())
            })
        });
        let crossings: Vec<_> = crossings.collect();
        for _ in 0..10 {
            let point = column.extend(low.z + (high - low).z * random.f64());
            let above =
                crossings.iter().filter(|crossing| crossing.0 > point.z).map(|crossing| crossing.1);
            let curtain = boundary
                .iter()
                .map(|&[from, to]| share_of_view([from - point, to - point, -DVec3::Z]));
            points.push((point, above.chain(curtain).sum()));
        }
    }
    let (point, winding) = points[0];
    let plain = triangles.iter().map(|corners| share_of_view(corners.map(|corner| corner - point)));
    assert_near(winding, plain.sum(), 1e-5);
    points
}

#[test]
fn robot_meshes_are_solid_where_their_winding_number_says() {
    let Some(root) = robot_data() else { return };
    let mut paths = BTreeSet::new();
    collision_meshes(&root, &root.join("example-robot-data"), &mut paths);
    assert!(paths.len() >= 345, "only {} meshes", paths.len());
    let (probe, mut faults) = (Tree::sphere(0.0), Vec::new());
    for path in &paths {
        let triangles = read(path);
        let tree = Tree::mesh(&triangles);
        let info = tree.info();
        // For the points inside and those outside: how many there are, and how many are misjudged.
        let (mut inside, mut outside) = ([0, 0], [0, 0]);
        let points = winding_numbers(&triangles, info.min.into(), info.max.into());
        for (DVec3 { x, y, z }, winding) in points {
            let hit = tree.at(ORIGIN).hits(probe.at(at(x, y, z)), 0.0);
            if winding.abs() > 0.9 {
                inside = [inside[0] + 1, inside[1] + usize::from(!hit)];
            } else if winding.abs() < 0.1 {
                outside = [outside[0] + 1, outside[1] + usize::from(hit)];
            }
        }
        if 20 * inside[1] > inside[0] && !OPEN.iter().any(|name| path.ends_with(name)) {
            faults.push(format!("{path:?} loses {} of {} points", inside[1], inside[0]));
        }
        // A flat lid on a curved part, or a part that is inside out, holds a few such points.
        if 200 * outside[1] > outside[0] {
            faults.push(format!("{path:?} holds {} of {} points outside", outside[1], outside[0]));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_ball_in_romeo_s_torso_hits() {
    let Some(root) = robot_data() else { return };
    let path = "example-robot-data/robots/romeo_description/meshes/V1/collision/Torso.dae";
    let (mut torso, mut random) = (read(&root.join(path)), fastrand::Rng::with_seed(1));
    let (mut turn, ball) = (DQuat::IDENTITY, Tree::sphere(0.09));
    for _ in 0..20 {
        let centre = pose(turn * DVec3::new(-0.027, 0.006, -0.072), turn);
        assert!(Tree::mesh(&mapped(&torso, |at| turn * at)).at(ORIGIN).hits(ball.at(centre), 0.0));
        turn = DQuat::from_array(random_pose(&mut random, 0.0).orientation);
        random.shuffle(&mut torso);
    }
}
