//! One COLLADA `<geometry>`. Only positions are parsed; lines and splines are left out.

use crate::error::Result;
use crate::io::collect;
use crate::io::mesh::LoadedMesh;
use crate::io::text::{number, whole_number};
use crate::io::xml::{Element, Ids};
use crate::memory::push;
use crate::{ensure, fail};
use glam::DVec3;

pub fn read(geometry: Element) -> Result<LoadedMesh> {
    let mut mesh = LoadedMesh::default();
    if geometry.find("spline").is_some() {
        return Ok(mesh);
    }
    let element = geometry.child("mesh")?;
    for faces in element.children() {
        let read_faces = match faces.name() {
            "triangles" => read_triangles,
            "polylist" => read_polylist,
            "polygons" => read_polygons,
            "trifans" => read_fans,
            "tristrips" => read_strips,
            _ => continue,
        };
        // Exporters write an empty list for a material that nothing uses.
        let is_empty = faces.descendants().all(|list| list.words().next().is_none());
        let count = faces.parsed("count", Some(0), whole_number)?;
        if is_empty && count == 0 {
            continue;
        }
        if mesh.vertices.is_empty() {
            read_positions(element, &mut mesh)?;
        }
        let layout = CornerLayout::new(faces, mesh.vertices.len())?;
        let before = mesh.triangles.len();
        read_faces(faces, &layout, &mut mesh)?;
        let found = match faces.name() {
            "polylist" => faces.child("vcount")?.words().count(),
            "polygons" => faces.children().filter(|face| matches!(face.name(), "p" | "ph")).count(),
            // This suits a count of strips or fans, and one of their triangles.
            _ => mesh.triangles.len() - before,
        };
        if is_empty || found < count {
            let found = if is_empty { 0 } else { found };
            return Err(faces.blame(fail!(File, "{count} faces are promised and {found} follow")));
        }
    }
    Ok(mesh)
}

fn input<'a>(parent: Element<'a>, semantic: &str) -> Result<Element<'a>> {
    for input in parent.all("input") {
        if input.required("semantic")? == semantic {
            return Ok(input);
        }
    }
    Err(parent.blame(fail!(File, "no <input> has the semantic {semantic}")))
}

fn read_positions(element: Element, mesh: &mut LoadedMesh) -> Result<()> {
    if let Some(second) = element.all("vertices").nth(1) {
        return Err(second.blame(fail!(File, "a mesh may have only one")));
    }
    let positions = input(element.child("vertices")?, "POSITION")?;
    let source = Ids::new(element.all("source"))?.follow(positions, "source", "source")?;
    let accessor = source.child("technique_common")?.child("accessor")?;
    let count = accessor.parsed("count", None, whole_number)?;
    let offset = accessor.parsed("offset", Some(0), whole_number)?;
    let stride = accessor.parsed("stride", Some(3), whole_number)?;
    let axes = axes(accessor)?;
    // Interleaved sources share one array, which only one of them holds.
    let array = match source.find("float_array") {
        Some(array) => array,
        None => Ids::new(element.all("source").flat_map(|source| source.all("float_array")))?
            .follow(accessor, "source", "float_array")?,
    };
    let width = 1 + axes.into_iter().fold(0, usize::max);
    accessor.check(|| {
        ensure!(width <= stride, File, "a stride of {stride} holds no point");
        Ok(())
    })?;
    let mut words = array.words().skip(offset);
    for held in 0..count {
        let mut point = DVec3::ZERO;
        // The last point's stride may pass the array's end.
        for place in 0..if held + 1 < count { stride } else { width } {
            let word = words.next().ok_or_else(|| {
                accessor
                    .blame(fail!(File, "{count} points are promised and the array holds {held}"))
            })?;
            if let Some(axis) = axes.iter().position(|&at| at == place) {
                point[axis] = array.check(|| number(word))?;
            }
        }
        mesh.add_vertex(point)?;
    }
    Ok(())
}

/// The places of x, y and z in a stride: by name, or else the first three parameters with a name.
fn axes(accessor: Element) -> Result<[usize; 3]> {
    let names = collect(accessor.all("param").map(|parameter| parameter.attribute("name")))?;
    let named = || (0..).zip(&names).filter_map(|(place, name)| Some((place, name.as_ref()?)));
    let find = |axis| named().find(|(_, name)| name.eq_ignore_ascii_case(axis));
    if let [Some(x), Some(y), Some(z)] = ["X", "Y", "Z"].map(find) {
        return Ok([x.0, y.0, z.0]);
    }
    let mut axes = [0, 1, 2];
    for (axis, (place, _)) in axes.iter_mut().zip(named()) {
        *axis = place;
    }
    if axes[0] < axes[1] && axes[1] < axes[2] {
        return Ok(axes);
    }
    Err(accessor.blame(fail!(File, "fewer than three parameters have a name")))
}

/// Where a position's index stands among the indices of a corner.
struct CornerLayout {
    offset: usize,
    stride: usize,
    vertex_count: usize,
}

impl CornerLayout {
    fn new(faces: Element, vertex_count: usize) -> Result<Self> {
        let offset_of = |input: Element| input.parsed("offset", Some(0), whole_number);
        let mut stride = 1;
        for input in faces.all("input") {
            stride = stride.max(offset_of(input)?.saturating_add(1));
        }
        Ok(Self { offset: offset_of(input(faces, "VERTEX")?)?, stride, vertex_count })
    }

    fn append(&self, list: Element, corners: &mut Vec<u32>) -> Result<()> {
        list.check(|| {
            let mut place = 0;
            for word in list.words() {
                if place == self.offset {
                    let (index, count) = (whole_number(word)?, self.vertex_count);
                    ensure!(index < count, File, "a face uses vertex {index} of only {count}");
                    push(corners, index as u32)?;
                }
                place = if place + 1 == self.stride { 0 } else { place + 1 };
            }
            ensure!(place == 0, File, "the indices end in the middle of a corner");
            Ok(())
        })
    }

    fn corners<'a>(&self, lists: impl IntoIterator<Item = Element<'a>>) -> Result<Vec<u32>> {
        let mut corners = Vec::new();
        lists.into_iter().try_for_each(|list| self.append(list, &mut corners))?;
        Ok(corners)
    }
}

fn read_triangles(faces: Element, layout: &CornerLayout, mesh: &mut LoadedMesh) -> Result<()> {
    let corners = layout.corners(faces.all("p"))?;
    let (triangles, rest) = corners.as_chunks::<3>();
    let count = faces.parsed("count", Some(0), whole_number)?;
    faces.check(|| {
        ensure!(
            rest.is_empty() && triangles.len() >= count,
            File,
            "{} corners do not make {count} triangles",
            corners.len()
        );
        triangles.iter().try_for_each(|&triangle| mesh.add_triangle(triangle))
    })
}

fn read_polylist(faces: Element, layout: &CornerLayout, mesh: &mut LoadedMesh) -> Result<()> {
    let corners = layout.corners(faces.all("p"))?;
    let counts = faces.child("vcount")?;
    counts.check(|| {
        let mut rest = corners.as_slice();
        for count in counts.words() {
            let face = rest.split_off(..whole_number(count)?);
            mesh.add_face(
                face.ok_or_else(|| fail!(File, "counts more corners than <p> has"))?,
                &[],
            )?;
        }
        ensure!(rest.is_empty(), File, "counts fewer corners than <p> has");
        Ok(())
    })
}

fn read_polygons(faces: Element, layout: &CornerLayout, mesh: &mut LoadedMesh) -> Result<()> {
    for face in faces.children() {
        let mut corners = match face.name() {
            "p" => layout.corners([face])?,
            "ph" => layout.corners([face.child("p")?])?,
            _ => continue,
        };
        let mut holes = Vec::new();
        for hole in face.all("h").filter(|hole| hole.words().next().is_some()) {
            push(&mut holes, corners.len() as u32)?;
            layout.append(hole, &mut corners)?;
        }
        face.check(|| mesh.add_face(&corners, &holes))?;
    }
    Ok(())
}

fn read_fans(faces: Element, layout: &CornerLayout, mesh: &mut LoadedMesh) -> Result<()> {
    faces.all("p").try_for_each(|fan| mesh.add_fan(&layout.corners([fan])?))
}

fn read_strips(faces: Element, layout: &CornerLayout, mesh: &mut LoadedMesh) -> Result<()> {
    faces.all("p").try_for_each(|strip| mesh.add_strip(&layout.corners([strip])?))
}
