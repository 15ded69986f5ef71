//! Building, describing and freeing trees.

use super::{array, bpa_pose, check_flags, check_size, guard, input, output, write_sized};
use crate::convex::Primitive;
use crate::error::Result;
use crate::math::check_length;
use crate::memory::reserved;
use crate::shape::{CloudInput, Grid, MAX_MEMBERS, MAX_PARTS, MeshInput, Points, Tree};
use crate::{ensure, fail};
use glam::{DVec2, DVec3};
use libc::c_void;
use std::sync::Arc;

/// Immutable geometry.
pub struct bpa_tree {
    _opaque: (),
}

pub const BPA_VERTEX_F32: u32 = 1;
pub const BPA_VERTEX_F64: u32 = 2;

/// No inside, even where closed, as for a room. This is what a mesh means to FCL.
pub const BPA_MESH_SURFACE: u32 = 1;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct bpa_mesh {
    /// x, y and z of each vertex, at any alignment.
    pub vertices: *const c_void,
    pub vertex_count: usize,
    /// In bytes; 0 means packed.
    pub vertex_stride: usize,
    /// Three for each triangle. With NULL, each three vertices are a triangle.
    pub indices: *const u32,
    /// At most 100 million.
    pub triangle_count: usize,
    /// BPA_VERTEX_F32 or BPA_VERTEX_F64.
    pub vertex_type: u32,
    /// 0 or BPA_MESH_SURFACE.
    pub flags: u32,
}

pub const BPA_CLOUD_SPHERES: u32 = 1;
/// Cubes along the cloud's own axes.
pub const BPA_CLOUD_CUBES: u32 = 2;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct bpa_cloud {
    /// x, y and z of each point, at any alignment: a PointCloud2 buffer fits as it is.
    pub points: *const c_void,
    /// At most 100 million.
    pub point_count: usize,
    /// In bytes; 0 means packed.
    pub point_stride: usize,
    /// One for each point, or NULL for `radius` alone. A cube's is half its side.
    pub radii: *const f64,
    pub radius: f64,
    /// BPA_VERTEX_F32 or BPA_VERTEX_F64.
    pub vertex_type: u32,
    /// BPA_CLOUD_SPHERES or BPA_CLOUD_CUBES.
    pub shape: u32,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_info {
    /// Set this to sizeof(bpa_info) before the call.
    pub size: u32,
    /// Levels, counting the leaves.
    pub depth: u32,
    /// Triangles, finite points and primitives.
    pub parts: usize,
    /// All of the tree's memory, and the inner nodes' share of it.
    pub bytes: usize,
    pub node_bytes: usize,
    pub solid_shells: usize,
    pub open_shells: usize,
    /// Bounds in the tree's frame: all 0 if it is empty, and infinite with a half-space.
    pub min: [f64; 3],
    pub max: [f64; 3],
    /// Those of the parts that are triangles.
    pub triangles: usize,
    /// 1, or the number in a group; and how many are primitives, or meshes that are noticed to be convex.
    pub shapes: usize,
    pub convex_shapes: usize,
}

#[inline(always)]
pub(super) unsafe fn read_tree<'a>(name: &str, tree: *const bpa_tree) -> Result<&'a Tree> {
    unsafe { input(name, tree.cast::<Tree>()) }
}

/// Another owner of a handle's tree.
pub(super) unsafe fn share(tree: *const bpa_tree) -> Option<Arc<Tree>> {
    (!tree.is_null()).then(|| unsafe {
        Arc::increment_strong_count(tree.cast::<Tree>());
        Arc::from_raw(tree.cast::<Tree>())
    })
}

/// Guards a build, and hands its tree to the caller.
pub(super) unsafe fn build(out: *mut *mut bpa_tree, tree: impl FnOnce() -> Result<Tree>) -> i32 {
    // Written last, since `out` may be where an argument is kept.
    let mut built = std::ptr::null_mut();
    let status = guard(|| {
        ensure!(!out.is_null(), Argument, "out is NULL");
        built = Arc::into_raw(Arc::new(tree()?)).cast_mut().cast();
        Ok(())
    });
    unsafe { output(out, built) };
    status
}

unsafe fn read_points<'a>(
    name: &str,
    start: *const c_void,
    count: usize,
    stride: usize,
    vertex_type: u32,
) -> Result<Points<'a>> {
    let size = match vertex_type {
        BPA_VERTEX_F32 => 12,
        BPA_VERTEX_F64 => 24,
        _ => {
            return Err(fail!(
                Argument,
                "vertex_type is {vertex_type}; it must be BPA_VERTEX_F32 or BPA_VERTEX_F64"
            ));
        }
    };
    ensure!(
        stride == 0 || stride >= size,
        Argument,
        "{name}_stride is {stride}, but each takes {size} bytes"
    );
    let stride = stride.max(size);
    let length =
        count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let name = if name == "point" { "points" } else { "vertices" };
    ensure!(count == 0 || !start.is_null(), Argument, "{name} is NULL, but its count is {count}");
    ensure!(
        length <= isize::MAX as usize,
        Limit,
        "{name} has the count {count} and the stride {stride}, which no memory holds"
    );
    Ok(Points {
        bytes: unsafe { array(name, start.cast(), length)? },
        count,
        stride,
        is_double: size == 24,
    })
}

unsafe fn read_mesh<'a>(name: &str, mesh: *const bpa_mesh) -> Result<MeshInput<'a>> {
    let mesh = unsafe { input(name, mesh)? };
    check_flags("flags", mesh.flags, BPA_MESH_SURFACE)?;
    let triangle_count = mesh.triangle_count;
    ensure!(
        triangle_count <= MAX_PARTS,
        Limit,
        "triangle_count is {triangle_count}; the limit is {MAX_PARTS}"
    );
    let vertices = unsafe {
        read_points(
            "vertex",
            mesh.vertices,
            mesh.vertex_count,
            mesh.vertex_stride,
            mesh.vertex_type,
        )?
    };
    let indices = (!mesh.indices.is_null())
        .then(|| unsafe { array("indices", mesh.indices.cast(), triangle_count) })
        .transpose()?;
    Ok(MeshInput { vertices, indices, triangle_count, is_surface: mesh.flags == BPA_MESH_SURFACE })
}

pub(super) unsafe fn read_cloud<'a>(cloud: *const bpa_cloud) -> Result<CloudInput<'a>> {
    let cloud = unsafe { input("cloud", cloud)? };
    let (shape, count) = (cloud.shape, cloud.point_count);
    ensure!(
        matches!(shape, BPA_CLOUD_SPHERES | BPA_CLOUD_CUBES),
        Argument,
        "shape is {shape}; it must be BPA_CLOUD_SPHERES or BPA_CLOUD_CUBES"
    );
    ensure!(count <= MAX_PARTS, Limit, "point_count is {count}; the limit is {MAX_PARTS}");
    let points = unsafe {
        read_points("point", cloud.points, count, cloud.point_stride, cloud.vertex_type)?
    };
    let radii = (!cloud.radii.is_null())
        .then(|| unsafe { array("radii", cloud.radii, count) })
        .transpose()?;
    Ok(CloudInput { points, radii, radius: cloud.radius, is_cubes: shape == BPA_CLOUD_CUBES })
}

/// Builds a mesh's tree, copying its input. Degenerate triangles are kept as segments and points.
/// No triangles is an error. A solid that is convex, or nearly, is noticed and is quicker against
/// others and primitives. Its answers are still those of its triangles: no dent is filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build(mesh: *const bpa_mesh, out: *mut *mut bpa_tree) -> i32 {
    unsafe { build(out, || Tree::mesh(&read_mesh("mesh", mesh)?)) }
}

/// Gives up a tree. Scenes and groups that hold it keep it. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_free(tree: *mut bpa_tree) {
    if !tree.is_null() {
        drop(unsafe { Arc::from_raw(tree.cast::<Tree>()) });
    }
}

/// Primitives are true shapes, not tessellations. They are solid, centred on the origin and along
/// z, as in URDF and shape_msgs. Any size may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_sphere(radius: f64, out: *mut *mut bpa_tree) -> i32 {
    unsafe {
        build(out, || Ok(Tree::primitive(Primitive::sphere(check_length("radius", radius)?))))
    }
}

fn checked_sizes(x: f64, y: f64, z: f64) -> Result<DVec3> {
    Ok(DVec3::new(check_length("x", x)?, check_length("y", y)?, check_length("z", z)?))
}

/// x, y and z are the full sides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_box(x: f64, y: f64, z: f64, out: *mut *mut bpa_tree) -> i32 {
    unsafe { build(out, || checked_sizes(x, y, z).map(Primitive::cuboid).map(Tree::primitive)) }
}

/// x, y and z are the radii.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_ellipsoid(
    x: f64,
    y: f64,
    z: f64,
    out: *mut *mut bpa_tree,
) -> i32 {
    unsafe { build(out, || checked_sizes(x, y, z).map(Primitive::ellipsoid).map(Tree::primitive)) }
}

unsafe fn build_round(
    shape: fn(f64, f64) -> Primitive,
    radius: f64,
    length: f64,
    out: *mut *mut bpa_tree,
) -> i32 {
    unsafe {
        build(out, || {
            Ok(Tree::primitive(shape(
                check_length("radius", radius)?,
                check_length("length", length)?,
            )))
        })
    }
}

/// The length is between the centres of the caps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_capsule(
    radius: f64,
    length: f64,
    out: *mut *mut bpa_tree,
) -> i32 {
    unsafe { build_round(Primitive::capsule, radius, length, out) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_cylinder(
    radius: f64,
    length: f64,
    out: *mut *mut bpa_tree,
) -> i32 {
    unsafe { build_round(Primitive::cylinder, radius, length, out) }
}

/// The tip is at z = length / 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_cone(radius: f64, length: f64, out: *mut *mut bpa_tree) -> i32 {
    unsafe { build_round(Primitive::cone, radius, length, out) }
}

/// z <= 0. A query of one half-space against another is an error, but a scene leaves out
/// two that rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_halfspace(out: *mut *mut bpa_tree) -> i32 {
    unsafe { build(out, || Ok(Tree::primitive(Primitive::half_space()))) }
}

/// The solid from z = floor up to a grid of heights, which it copies. heights[row * columns + column]
/// is at x = column * step_x and y = row * step_y. There are at least 2 by 2 of them and at most 25
/// million, each finite and not below floor. Each cell is two triangles, cut from its least x and y
/// to its greatest. Its parts are 2 * (row * (columns - 1) + column), on the side of greater x, and
/// the next. The walls and the bottom follow those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_height_field(
    heights: *const f64,
    columns: usize,
    rows: usize,
    step_x: f64,
    step_y: f64,
    floor: f64,
    out: *mut *mut bpa_tree,
) -> i32 {
    let grid = Grid { columns, rows, steps: DVec2::new(step_x, step_y), floor };
    unsafe {
        build(out, || Tree::height_field(array("heights", heights, grid.checked_count()?)?, grid))
    }
}

/// Builds a cloud's tree, copying its input. It skips non-finite points, which is how sensors say
/// "nothing here". A cloud may be empty, and is then infinitely far from everything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_cloud(cloud: *const bpa_cloud, out: *mut *mut bpa_tree) -> i32 {
    unsafe { build(out, || Tree::cloud(&read_cloud(cloud)?)) }
}

/// Several posed trees as one. It shares them, so the caller may free them. Groups nest to any
/// depth, up to a million shapes in all; a contact's shape is the index in the outermost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_group(
    trees: *const *const bpa_tree,
    poses: *const bpa_pose,
    count: usize,
    out: *mut *mut bpa_tree,
) -> i32 {
    let group = || {
        ensure!(count <= MAX_MEMBERS, Limit, "count is {count}; the limit is {MAX_MEMBERS}");
        let (trees, poses) =
            unsafe { (array("trees", trees, count)?, array("poses", poses, count)?) };
        let mut members = reserved(count)?;
        for (index, (&tree, pose)) in trees.iter().zip(poses).enumerate() {
            let tree =
                unsafe { share(tree) }.ok_or_else(|| fail!(Argument, "trees[{index}] is NULL"))?;
            members.push((tree, pose.checked(format_args!("poses[{index}]"))?));
        }
        Tree::group(&members)
    };
    unsafe { build(out, group) }
}

/// The solid convex hull of a mesh, of a cloud's points, or of a group of them, in the tree's frame.
/// It holds every vertex and point exactly. A cloud's radii are left out, so give queries a margin
/// for them. The hull is a mesh, whose part indices name its own triangles; flat input gives a flat
/// one. A primitive or an empty tree is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_build_hull(tree: *const bpa_tree, out: *mut *mut bpa_tree) -> i32 {
    unsafe { build(out, || read_tree("tree", tree)?.hull()) }
}

/// A new tree of a mesh's triangles, in the same order, at new vertices. It answers as a rebuilt one
/// would, and is a far quicker refit unless the surface tears or closes. The first call on a built
/// tree also finds its connectivity, which later calls on it and on its results share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_deform(
    tree: *const bpa_tree,
    moved: *const bpa_mesh,
    out: *mut *mut bpa_tree,
) -> i32 {
    unsafe { build(out, || read_tree("tree", tree)?.deformed(&read_mesh("moved", moved)?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_tree_info(tree: *const bpa_tree, out: *mut bpa_info) -> i32 {
    guard(|| unsafe {
        let size = check_size("out", out)?;
        let blank = bpa_info { size: size as u32, ..bpa_info::default() };
        write_sized(out, size, blank);
        write_sized(out, size, described(read_tree("tree", tree)?, blank));
        Ok(())
    })
}

fn described(tree: &Tree, mut info: bpa_info) -> bpa_info {
    let census = tree.census();
    (info.depth, info.parts, info.bytes, info.node_bytes) =
        (census.depth, census.parts, census.bytes, census.node_bytes);
    (info.solid_shells, info.open_shells) = (census.solid_shells, census.open_shells);
    (info.triangles, info.shapes, info.convex_shapes) =
        (census.triangles, census.shapes, census.convex_shapes);
    if tree.is_unbounded() {
        let top = if tree.members().is_some() { f64::INFINITY } else { 0.0 };
        (info.min, info.max) = ([f64::NEG_INFINITY; 3], [f64::INFINITY, f64::INFINITY, top]);
    } else if !tree.is_empty() {
        (info.min, info.max) = (tree.bounds.min.into(), tree.bounds.max.into());
    }
    info
}
