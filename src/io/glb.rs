//! Writes a scene as binary glTF, for any viewer.

use crate::convex::Primitive;
use crate::error::Result;
use crate::math::{Bounds, Pose};
use crate::memory::push;
use crate::scene::{BodyContact, Filter, GUEST, NONE, Scene, Sign, State};
use crate::shape::Tree;
use crate::{ensure, fail};
use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use std::f64::consts::FRAC_1_SQRT_2;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

/// A contact's marks, as a share of the smaller body's diagonal.
const MARK_RADIUS: f64 = 0.03;
/// GLB counts its bytes in 32 bits.
const MAX_BYTES: usize = u32::MAX as usize;
/// glTF's number for f32.
const FLOAT: u32 = 5126;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Paint {
    Clear,
    Hit,
    Contact,
}

/// In the order of `Paint`. What hits is glass, since its contacts may be within it.
fn materials() -> [Value; 3] {
    [
        ("clear", [0.45, 0.52, 0.6, 1.0]),
        ("hit", [0.9, 0.03, 0.03, 0.6]),
        ("contact", [1.0, 0.8, 0.0, 1.0]),
    ]
    .map(|(name, colour)| {
        json!({
            "name": name,
            "pbrMetallicRoughness": { "baseColorFactor": colour, "metallicFactor": 0.0 },
            "alphaMode": if colour[3] < 1.0 { "BLEND" } else { "OPAQUE" },
            "doubleSided": true,
        })
    })
}

struct Shown<'a> {
    id: u32,
    name: String,
    tree: &'a Tree,
    pose: Pose,
}

/// True if any pair is within its margin.
pub fn write(scene: &Scene, state: &State, filter: &Filter, path: &Path) -> Result<bool> {
    let bodies = bodies(scene, state)?;
    let (mut contacts, mut pushed) = (Vec::new(), Ok(()));
    scene.contacts(state, filter, Sign::Signed, &mut |contact| {
        pushed = push(&mut contacts, contact);
        if pushed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    pushed?;
    contacts.sort_unstable_by_key(|contact| contact.ids);
    let hitting: FxHashSet<u32> = contacts.iter().flat_map(|contact| contact.ids).collect();

    let view = view_of(&bodies);
    let (mark, mut document) = (Tree::primitive(Primitive::sphere(1.0)), GlbWriter::default());
    let mut children = Vec::new();
    for Shown { id, name, tree, pose } in &bodies {
        let paint = if hitting.contains(id) { Paint::Hit } else { Paint::Clear };
        let mut shapes = Vec::new();
        for (shape, offset, _) in tree.shapes() {
            let view = view.posed(&(pose * offset).relative(&Pose::IDENTITY));
            let mesh = document.mesh(shape, paint, &view)?;
            let node = placed(&(offset * &Pose::at(shape.origin)), json!({ "mesh": mesh }));
            push(&mut shapes, document.node(node)?)?;
        }
        push(
            &mut children,
            document.node(placed(pose, json!({ "name": name, "children": shapes })))?,
        )?;
    }
    for BodyContact { ids, contact, .. } in &contacts {
        let [a, b] = ids.map(|id| &bodies[bodies.partition_point(|body| body.id < id)]);
        let (mesh, radius) = (
            document.mesh(&mark, Paint::Contact, &view)?,
            MARK_RADIUS * a.tree.diagonal.min(b.tree.diagonal),
        );
        for (point, on, with) in [(contact.point_a, a, b), (contact.point_b(), b, a)] {
            let node = json!({
                "name": format!("contact on {} with {}", on.name, with.name),
                "mesh": mesh,
                "translation": point.to_array(),
                "scale": DVec3::splat(radius).to_array(),
                "extras": { "distance": contact.distance },
            });
            push(&mut children, document.node(node)?)?;
        }
    }
    // glTF has y up.
    let root = document.node(json!({ "name": "world", "rotation": [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2], "children": children }))?;
    document.save(root, path).map_err(|error| error.within(path.display()))?;
    Ok(!contacts.is_empty())
}

/// What a half-space's square must cover. Half-spaces and points have no size to go by.
fn view_of(bodies: &[Shown]) -> Bounds {
    let view =
        bodies.iter().fold(Bounds::EMPTY, |view, it| view.union(it.tree.bounds.posed(&it.pose)));
    let mut shapes = bodies.iter().flat_map(|body| body.tree.shapes());
    if shapes.any(|(shape, ..)| !shape.is_unbounded() && shape.diagonal > 0.0) {
        return view;
    }
    Bounds::centred(view.centre(), view.half() + 1.0)
}

/// The bodies and guests that have geometry, in the order of their ids.
fn bodies<'a>(scene: &'a Scene, state: &State<'a>) -> Result<Vec<Shown<'a>>> {
    let mut bodies = crate::memory::reserved(scene.body_count() + state.guests.len())?;
    scene.bodies_in(state, &mut |body| {
        let name = body.name.map_or_else(
            || format!("body {}", body.id),
            |name| name.to_string_lossy().into_owned(),
        );
        bodies.extend(body.tree.map(|tree| Shown { id: body.id, name, tree, pose: body.pose }));
    })?;
    for ((index, guest), pose_path) in
        (0..).zip(state.guests).zip(&state.pose_paths[state.bodies.len()..])
    {
        let parent = if guest.parent == NONE {
            Pose::IDENTITY
        } else {
            scene.body_in(state, guest.parent)?.pose
        };
        bodies.push(Shown {
            id: GUEST | index,
            name: format!("guest {index}"),
            tree: guest.tree,
            pose: &parent * &pose_path.pose(0.0),
        });
    }
    bodies.retain(|body| !body.tree.is_empty());
    bodies.sort_unstable_by_key(|body| body.id);
    Ok(bodies)
}

fn placed(pose: &Pose, mut node: Value) -> Value {
    node["translation"] = json!(pose.position.to_array());
    node["rotation"] = json!(pose.orientation().to_array());
    node
}

/// glTF allows no empty list and no null.
fn pruned(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}

#[derive(Default)]
struct GlbWriter {
    nodes: Vec<Value>,
    meshes: Vec<Value>,
    accessors: Vec<Value>,
    /// Three for each triangle, about its tree's origin.
    vertices: Vec<[f32; 3]>,
    /// By a tree's address.
    known: FxHashMap<(usize, Paint), Option<usize>>,
}

impl GlbWriter {
    fn node(&mut self, node: Value) -> Result<usize> {
        push(&mut self.nodes, pruned(node)).map(|()| self.nodes.len() - 1)
    }

    /// Nothing for a shape with no area.
    fn mesh(&mut self, tree: &Tree, paint: Paint, view: &Bounds) -> Result<Option<usize>> {
        let key = (std::ptr::from_ref(tree).addr(), paint);
        if let Some(&known) = self.known.get(&key).filter(|_| !tree.is_unbounded()) {
            return Ok(known);
        }
        let (first, mut min, mut max) = (self.vertices.len(), Vec3::MAX, Vec3::MIN);
        tree.draw(view, &mut |corners| {
            ensure!(
                size_of_val(&self.vertices[..]) < MAX_BYTES,
                Limit,
                "the scene needs more than a GLB's 4 GiB"
            );
            corners.map(|corner| (corner - tree.origin).as_vec3()).into_iter().try_for_each(
                |corner| {
                    (min, max) = (min.min(corner), max.max(corner));
                    push(&mut self.vertices, corner.into())
                },
            )
        })?;
        let (count, mesh) = (self.vertices.len() - first, self.meshes.len());
        if count > 0 {
            let accessor = json!({
                "bufferView": 0, "byteOffset": first * size_of::<Vec3>(), "componentType": FLOAT, "type": "VEC3",
                "count": count, "min": min.to_array(), "max": max.to_array(),
            });
            push(&mut self.accessors, accessor)?;
            push(
                &mut self.meshes,
                json!({ "primitives": [{ "attributes": { "POSITION": mesh }, "material": paint as u8 }] }),
            )?;
        }
        self.known.try_reserve(1)?;
        Ok(*self.known.entry(key).insert_entry((count > 0).then_some(mesh)).get())
    }

    fn save(self, root: usize, path: &Path) -> Result<()> {
        let binary: &[u8] = bytemuck::cast_slice(&self.vertices);
        let unless_empty = |value: Value| (!binary.is_empty()).then_some([value]);
        let document = pruned(json!({
            "asset": { "version": "2.0", "generator": "libbpa" },
            "scene": 0,
            "scenes": [{ "nodes": [root] }],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": materials(),
            "accessors": self.accessors,
            "bufferViews": unless_empty(json!({ "buffer": 0, "byteLength": binary.len(), "byteStride": size_of::<Vec3>() })),
            "buffers": unless_empty(json!({ "byteLength": binary.len() })),
        }));
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(b"JSON", &text[..]), (b"BIN\0", binary)];
        let chunks = &chunks[..1 + usize::from(!binary.is_empty())];
        let length = 12 + chunks.iter().map(|chunk| 8 + chunk.1.len()).sum::<usize>();
        ensure!(length <= MAX_BYTES, Limit, "the scene needs more than a GLB's 4 GiB");
        let word = |number: usize| (number as u32).to_le_bytes();
        let write = || {
            let mut file = std::fs::File::create(path)?;
            file.write_all([*b"glTF", word(2), word(length)].as_flattened())?;
            chunks.iter().try_for_each(|(kind, bytes)| {
                file.write_all([word(bytes.len()), **kind].as_flattened())?;
                file.write_all(bytes)
            })
        };
        write().map_err(|cause| fail!(File, "{cause}"))
    }
}
