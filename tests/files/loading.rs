//! Writing files and descriptions, and loading them.

use crate::library::*;
use crate::meshes::Triangle;
use std::ffi::{CStr, CString};
use std::path::Path;
use std::ptr::{null, null_mut};

pub const TET: &str = include_str!("../fuzz/seeds/tet.stl");
pub const BRACKET: &str = include_str!("../fuzz/seeds/bracket.obj");
pub const PARTS: &str = include_str!("../fuzz/seeds/parts.dae");
pub const BRACKET_PLY: &str = include_str!("../fuzz/seeds/bracket.ply");
pub const WEDGES: &str = include_str!("../fuzz/seeds/wedges.gltf");
pub const GRIPPER: &str = include_str!("../fuzz/seeds/gripper.urdf");
pub const GRIPPER_SRDF: &str = include_str!("../fuzz/seeds/gripper.srdf");
pub const SEEDS: &str = "tests/fuzz/seeds";
pub const BALL: &str = "<collision><geometry><sphere radius='0.1'/></geometry></collision>";

/// A status and its message.
pub type Outcome<T> = Result<T, (i32, String)>;

fn outcome<T>(status: i32, value: T) -> Outcome<T> {
    if status == BPA_OK { Ok(value) } else { Err((status, last_error())) }
}

#[track_caller]
pub fn assert_refused<T>(outcome: Outcome<T>, status: i32, words: &[&str]) {
    let (found, message) = outcome.err().unwrap_or_else(|| panic!("accepted despite {words:?}"));
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks {words:?}");
    assert_eq!(found, status, "{message}");
}

/// `text` with the first `old` replaced, which must be there.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old:?}");
    text.replacen(old, new, 1)
}

pub fn binary_stl(header: &str, triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for corners in triangles {
        bytes.extend([0xff; 12]);
        bytes.extend(
            corners.iter().flat_map(|at| at.as_vec3().to_array()).flat_map(f32::to_le_bytes),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

pub fn load_path(path: &Path, scale: Option<&[f64; 3]>, flags: u32) -> Outcome<Tree> {
    let path = CString::new(path.to_str().unwrap()).unwrap();
    let mut tree = std::ptr::dangling_mut();
    let scale = scale.map_or(null(), |scale| scale.as_ptr());
    let status = unsafe { bpa_load(path.as_ptr(), scale, flags, &mut tree) };
    assert_eq!(status != BPA_OK, tree.is_null());
    outcome(status, Tree(tree))
}

/// A new folder that holds one file.
pub fn folder_with(name: &str, bytes: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
    folder
}

pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Outcome<Tree> {
    load_path(&folder_with(name, bytes).path().join(name), None, 0)
}

/// From a point to a tree.
pub fn gap(tree: &Tree, [x, y, z]: [f64; 3]) -> f64 {
    tree.at(ORIGIN).nearest(Tree::sphere(0.0).at(at(x, y, z)), 0).distance
}

pub fn summary(tree: &Tree) -> (usize, usize, [f64; 3], [f64; 3]) {
    let info = tree.info();
    (info.parts, info.solid_shells, info.min, info.max)
}

/// Zero inside.
#[track_caller]
pub fn assert_gaps(tree: &Tree, cases: &[([f64; 3], f64)]) {
    for &(point, wanted) in cases {
        assert_near(gap(tree, point), wanted, 1e-9);
    }
}

/// A link, and the joint of the same name that it hangs by.
pub fn link(name: &str, parent: &str, kind: &str, in_joint: &str, in_link: &str) -> String {
    format!(
        "<link name='{name}'>{in_link}</link>\n<joint name='{name}' type='{kind}'>\
         <parent link='{parent}'/><child link='{name}'/>{in_joint}</joint>\n"
    )
}

/// Its root is "base".
pub fn robot(in_base: &str, links: &[String]) -> String {
    format!("<robot name='test'><link name='base'>{in_base}</link>\n{}</robot>", links.concat())
}

pub fn mesh_collision(file: &str) -> String {
    format!("<collision><geometry><mesh filename='{file}'/></geometry></collision>")
}

#[derive(Clone, Copy, Default)]
pub struct Source<'a> {
    pub urdf: &'a str,
    pub srdf: &'a str,
    pub prefix: &'a str,
    pub search_paths: &'a [&'a Path],
}

impl<'a> Source<'a> {
    pub fn add_to(self, scene: &Scene, base: bpa_pose) -> Outcome<u32> {
        let text = |text: &str| CString::new(text).unwrap();
        let [urdf, srdf, prefix] = [self.urdf, self.srdf, self.prefix].map(text);
        let paths: Vec<_> =
            self.search_paths.iter().map(|path| text(path.to_str().unwrap())).collect();
        let pointers: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        let optional = |text: &CStr| if text.is_empty() { null() } else { text.as_ptr() };
        let source = bpa_robot_source {
            size: size_of::<bpa_robot_source>() as u32,
            flags: 0,
            urdf: urdf.as_ptr(),
            srdf: optional(&srdf),
            prefix: optional(&prefix),
            search_paths: pointers.as_ptr(),
            search_path_count: pointers.len(),
        };
        let mut root = 0;
        let status = unsafe { bpa_robot_add(scene.0, &source, &base, &mut root) };
        assert_eq!(status != BPA_OK, root == BPA_NONE);
        outcome(status, root)
    }

    pub fn scene(self) -> Outcome<Scene> {
        let (scene, _) = Scene::of(&[]);
        self.add_to(&scene, ORIGIN).map(|_| scene)
    }
}

/// A scene of one robot, whose meshes are among the seeds.
pub fn load_robot(urdf: &str, srdf: &str) -> Outcome<Scene> {
    Source { urdf, srdf, prefix: "", search_paths: &[Path::new(SEEDS)] }.scene()
}

impl Scene {
    #[track_caller]
    pub fn id(&self, name: &str) -> u32 {
        let (name, mut id) = (CString::new(name).unwrap(), BPA_NONE);
        checked(unsafe { bpa_scene_find(self.0, name.as_ptr(), &mut id) });
        id
    }

    /// The scene keeps the tree.
    pub fn tree(&self, name: &str) -> std::mem::ManuallyDrop<Tree> {
        let (id, mut tree) = (self.id(name), null());
        checked(unsafe { bpa_scene_body(self.0, null(), id, null_mut(), &mut tree, null_mut()) });
        std::mem::ManuallyDrop::new(Tree(tree.cast_mut()))
    }

    pub fn joints(&self, root: &str) -> Vec<(String, bpa_joint)> {
        let (mut joints, mut count) = (null(), 0);
        checked(unsafe { bpa_robot_joints(self.0, self.id(root), &mut joints, &mut count) });
        let named = |joint: &bpa_joint| {
            (unsafe { CStr::from_ptr(joint.name) }.to_str().unwrap().to_owned(), *joint)
        };
        unsafe { std::slice::from_raw_parts(joints, count) }.iter().map(named).collect()
    }
}
