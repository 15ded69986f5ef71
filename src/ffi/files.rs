//! Meshes and robots from files.

use super::{
    BPA_MESH_SURFACE, BPA_NONE, array, bpa_options, bpa_pose, bpa_scene, bpa_state, bpa_tree,
    build, change, check_flags, guard_query, output, read_pose, read_text, required, sized, utf8,
    with_request,
};
use crate::ensure;
use crate::error::Result;
use crate::io::{Fill, glb, load, robot};
use glam::DVec3;
use libc::c_char;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_robot_source {
    /// sizeof(bpa_robot_source).
    pub size: u32,
    /// 0.
    pub flags: u32,
    /// XML text, as in ROS's robot_description; not a file name.
    pub urdf: *const c_char,
    /// XML text. NULL or "" means none.
    pub srdf: *const c_char,
    /// Goes before each link's name, but not a joint's. May be NULL.
    pub prefix: *const c_char,
    /// Folders that hold meshes or packages.
    pub search_paths: *const *const c_char,
    pub search_path_count: usize,
}

unsafe fn read_path(name: &str, path: *const c_char) -> Result<PathBuf> {
    let path = required(name, unsafe { read_text(path) })?;
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes());
    #[cfg(not(unix))]
    let path = utf8(name, path)?;
    Ok(path.into())
}

/// Builds the tree of an STL, OBJ, COLLADA, PLY, glTF or GLB file, as its extension says. COLLADA
/// comes out in metres. glTF is turned from Y up to Z up, as in RViz and Drake but not Assimp: its
/// (x, y, z) becomes (x, -z, y). On Windows the path is UTF-8. scale is NULL, or three factors for
/// the resulting x, y and z, none of them 0; a negative one mirrors. flags is 0 or
/// BPA_MESH_SURFACE. A file may have up to 4 GiB and 50 million triangles. This call and
/// bpa_robot_add need the cargo feature `files`, a default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_load(
    path: *const c_char,
    scale: *const f64,
    flags: u32,
    out: *mut *mut bpa_tree,
) -> i32 {
    unsafe {
        build(out, || {
            check_flags("flags", flags, BPA_MESH_SURFACE)?;
            let scale = scale.cast::<[f64; 3]>().as_ref().copied().unwrap_or([1.0; 3]);
            ensure!(
                scale.iter().all(|factor| factor.is_normal()),
                Argument,
                "scale is {scale:?}; each factor must be finite and not zero"
            );
            let fill = if flags == BPA_MESH_SURFACE { Fill::Surface } else { Fill::Solid };
            load(&read_path("path", path)?, DVec3::from(scale), fill)
        })
    }
}

/// Adds a robot at base, with its joints at 0. Its links, up to 2048, become bodies named prefix +
/// link name, with consecutive ids from the root's, which is the robot's id. root may be NULL. Move
/// the root for a mobile base. The child of a floating or planar joint stays at the joint's origin
/// until a state gives it a pose.
///
/// Links with only fixed joints between them are allowed, and so are the SRDF's disable_collisions
/// pairs. Its disable_default_collisions allows a link against every body and guest, but for
/// enable_collisions pairs. With no SRDF, links are allowed that are next to each other, or that
/// touch at zero and in each of 1024 seeded states; never across a floating or planar joint.
/// A missing mesh, or a robot with no collision geometry, is an error.
///
/// package://NAME/REST and model://NAME/REST are REST in the first package called NAME: under the
/// search paths and then ROS_PACKAGE_PATH, as rospkg finds it, and then in AMENT_PREFIX_PATH. A
/// plain folder called NAME, at a path or right under it, will do. Relative names use the search
/// paths; absolute ones and file:// work. A joint's limits are the tighter of its <limit> and its
/// <safety_controller>.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_robot_add(
    scene: *mut bpa_scene,
    source: *const bpa_robot_source,
    base: *const bpa_pose,
    root: *mut u32,
) -> i32 {
    unsafe {
        let root = output(root, BPA_NONE);
        change(scene, |scene| {
            let (source, base) = (sized("source", source)?, read_pose("base", base)?);
            check_flags("source->flags", source.flags, 0)?;
            let search_paths =
                array("search_paths", source.search_paths, source.search_path_count)?
                    .iter()
                    .map(|&path| read_path("a search path", path))
                    .collect::<Result<Vec<_>>>()?;
            let robot = robot::read(
                required("source->urdf", read_text(source.urdf))?.to_bytes(),
                read_text(source.srdf).unwrap_or_default().to_bytes(),
                utf8("source->prefix", read_text(source.prefix).unwrap_or_default())?,
                &search_paths,
            )?;
            let id = scene.add_robot(&robot, base)?;
            root.into_iter().for_each(|root| *root = id);
            Ok(())
        })
    }
}

/// Writes a scene in a state, with its guests, as binary glTF for any viewer. Each body is a node of
/// its name. Those that bpa_scene_pairs reports are red glass, and balls mark the two deepest points
/// of each pair. BPA_HIT if there was any. Curved sides are drawn as triangles, paddings are not
/// drawn, and z up becomes y up, which bpa_load undoes. A file at path is replaced. This call
/// allocates, and needs the cargo feature `files`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_export_glb(
    scene: *const bpa_scene,
    state: *const bpa_state,
    options: *const bpa_options,
    path: *const c_char,
) -> i32 {
    guard_query(|| unsafe {
        let path = read_path("path", path)?;
        with_request(scene, [state; 2], options, |scene, state, filter, _| {
            glb::write(scene, state, filter, &path)
        })
    })
}
