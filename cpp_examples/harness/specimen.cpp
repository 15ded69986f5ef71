#include "harness/specimen.hpp"

namespace harness {
namespace {

using reference::Kind;
using support::Mesh;

template <class Build, class... Arguments>
Tree built(Build build, Arguments... arguments) {
  bpa_tree* tree = nullptr;
  checked(build(arguments..., &tree));
  return {tree, bpa_free};
}

void find_bounds(Specimen& specimen) {
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 direction;
    direction[axis] = 1;
    specimen.bounds.min[axis] = -extent(specimen.body, -direction);
    specimen.bounds.max[axis] = extent(specimen.body, direction);
  }
  specimen.coordinate += length(specimen.centre()) + specimen.diagonal();
}

// Builds the mesh, or refits `original` to it.
Specimen from_mesh(const std::string& name, const Mesh& mesh, bool solid,
                   const bpa_tree* original) {
  std::vector<reference::Triangle> triangles;
  for (size_t i = 0; i < mesh.triangles.size(); ++i) triangles.push_back(mesh.corners(i));
  const std::vector<float> narrow = mesh.vertices_f32();
  bool fits = true;
  for (size_t i = 0; i < narrow.size(); ++i) fits &= narrow[i] == mesh.vertices[i / 3][i % 3];

  bpa_mesh input{};
  input.vertices = fits ? static_cast<const void*>(narrow.data()) : mesh.vertices.data();
  input.vertex_count = mesh.vertices.size();
  input.vertex_type = fits ? BPA_VERTEX_F32 : BPA_VERTEX_F64;
  input.indices = mesh.triangles.data()->data();
  input.triangle_count = triangles.size();
  input.flags = solid ? 0 : BPA_MESH_SURFACE;

  Specimen specimen;
  specimen.name = text(name, solid ? ", solid, " : ", surface, ", triangles.size(), " triangles");
  if (triangles.size() <= 3) {
    for (const auto& [a, b, c] : triangles) specimen.name += text(" {", a, ", ", b, ", ", c, '}');
  }
  specimen.tree = original ? built(bpa_deform, original, &input) : built(bpa_build, &input);
  specimen.body = reference::make_mesh(triangles, solid);
  for (const auto& [a, b, c] : triangles) {
    const double longest = std::max({length(b - a), length(c - b), length(a - c)});
    const double width = length(cross(b - a, c - a)) / longest;
    if (width > 0)
      specimen.blur = std::max(specimen.blur, std::min(width, 2e-16 * longest * longest / width));
  }
  find_bounds(specimen);
  return specimen;
}

// Half are whole quarters of `size`, so that aligned bodies meet exactly.
double random_side(double size, Random& random, bool awkward) {
  if (awkward && random.chance(0.4)) {
    return random.chance(0.5) ? 0 : size * random.log_uniform(1e-7, 1e-2);
  }
  return size * (random.chance(0.5) ? random.uniform(0.1, 1) : (1 + random.below(4)) / 4.0);
}

Specimen random_primitive(Shape shape, double size, Random& random, bool awkward) {
  const Vec3 sides{random_side(size, random, awkward), random_side(size, random, awkward),
                   random_side(size, random, awkward)};
  const double radius = sides.x / 2;
  Specimen specimen;
  const auto make = [&](const char* name, Kind kind, Vec3 half, peers::Primitive peer, auto build,
                        auto... sizes) {
    specimen.name = (name + ... + text(' ', sizes));
    specimen.tree = built(build, sizes...);
    specimen.body.add(reference::make_primitive(kind, half));
    if (!awkward) specimen.fcl = fcl().primitive(peer, {sizes...});
  };
  const auto make_round = [&](const char* name, Kind kind, peers::Primitive peer, auto build) {
    make(name, kind, Vec3{sides.x, sides.x, sides.z} / 2, peer, build, radius, sides.z);
  };
  using peers::Primitive;
  if (shape == Shape::kSphere) {
    make("sphere", Kind::kSphere, {radius, radius, 0}, Primitive::sphere, bpa_build_sphere, radius);
  } else if (shape == Shape::kBox) {
    make("box", Kind::kBox, sides / 2, Primitive::box, bpa_build_box, sides.x, sides.y, sides.z);
  } else if (shape == Shape::kCapsule) {
    make_round("capsule", Kind::kCapsule, Primitive::capsule, bpa_build_capsule);
  } else if (shape == Shape::kCylinder) {
    make_round("cylinder", Kind::kCylinder, Primitive::cylinder, bpa_build_cylinder);
  } else if (shape == Shape::kCone) {
    make_round("cone", Kind::kCone, Primitive::cone, bpa_build_cone);
  } else if (shape == Shape::kEllipsoid) {
    make("ellipsoid", Kind::kEllipsoid, sides / 2, Primitive::ellipsoid, bpa_build_ellipsoid,
         radius, sides.y / 2, sides.z / 2);
  } else {
    make("half-space", Kind::kHalfSpace, {}, Primitive::halfspace, bpa_build_halfspace);
  }
  specimen.convex = true;
  find_bounds(specimen);
  return specimen;
}

// Many heights are the same, so cells share planes. An awkward one comes down to its floor in
// places.
Specimen random_field(double size, Random& random, bool awkward) {
  support::Field field{{}, 2 + random.below(7)};
  const size_t rows = 2 + random.below(7);
  field.step_x = random_side(size, random, false) / static_cast<double>(field.columns - 1);
  field.step_y = random_side(size, random, false) / static_cast<double>(rows - 1);
  field.floor = size * (random.chance(0.2) ? random.uniform(-1e3, 1e3) : -0.5);
  while (field.heights.size() < rows * field.columns) {
    field.heights.push_back(field.floor + random_side(size, random, awkward));
  }
  Specimen specimen =
      from_mesh(text("height field of ", field.columns, " by ", rows, ", size ", size),
                field.mesh(), true, nullptr);
  specimen.tree = built(bpa_build_height_field, field.heights.data(), field.columns, rows,
                        field.step_x, field.step_y, field.floor);
  return specimen;
}

Specimen random_cloud(double size, Random& random, bool awkward) {
  const bool cubes = random.chance(0.5), mixed = random.chance(0.5), grid = random.chance(0.5);
  std::vector<Vec3> points(awkward && random.chance(0.1) ? 0 : 1 + random.below(80));
  std::vector<double> radii;
  const double common = random_side(size / 8, random, awkward);
  Specimen specimen;
  for (Vec3& point : points) {
    const double radius = mixed ? random_side(size / 8, random, awkward) : common;
    point = random.in_cube(2);
    if (grid) point = {std::round(point.x), std::round(point.y), std::round(point.z)};
    point = point * (size / 4);
    radii.push_back(radius);
    if (radii.size() > 1 && random.chance(0.1)) {
      point.y = NAN;
      continue;
    }
    reference::Part part = reference::make_primitive(cubes ? Kind::kBox : Kind::kSphere,
                                                     {radius, radius, cubes ? radius : 0});
    part.index = static_cast<uint32_t>(radii.size() - 1);
    specimen.body.add(placed(part, {point}));
  }
  bpa_cloud input{};
  input.points = points.data();
  input.point_count = points.size();
  input.radii = mixed ? radii.data() : nullptr;
  input.radius = common;
  input.vertex_type = BPA_VERTEX_F64;
  input.shape = cubes ? BPA_CLOUD_CUBES : BPA_CLOUD_SPHERES;
  specimen.name = text("cloud of ", points.size(), cubes ? " cubes" : " spheres", ", size ", size);
  specimen.tree = built(bpa_build_cloud, &input);
  find_bounds(specimen);
  return specimen;
}

Specimen random_group(double size, Random& random, bool awkward) {
  const size_t count = 1 + random.below(random.chance(0.1) ? 12 : 3);
  std::vector<Tree> owners;
  std::vector<const bpa_tree*> trees;
  std::vector<bpa_pose> poses;
  Specimen specimen;
  specimen.name = "group";
  for (uint32_t i = 0; i < count; ++i) {
    const auto shape = static_cast<Shape>(random.below(kFiniteShapes - (count < 3 ? 0 : 1)));
    const Specimen member = random_specimen(shape, size * 0.6, random, awkward);
    Pose pose = random.pose(size / 3);
    if (random.chance(0.3)) pose.rotation = {};
    pose = shifted(pose, -(pose.rotation * member.centre()));
    specimen.coordinate = std::max(specimen.coordinate, member.coordinate);
    specimen.blur = std::max(specimen.blur, member.blur);
    owners.push_back(member.tree);
    trees.push_back(member.tree.get());
    poses.push_back(to_bpa(pose));
    specimen.body.add(member.body, pose, i);
    specimen.name += text(" [", member.name, " at ", pose, ']');
  }
  specimen.tree = built(bpa_build_group, trees.data(), poses.data(), count);
  find_bounds(specimen);
  if (specimen.empty()) return specimen;
  // A group's tolerance goes by the box round its members' boxes, which is looser than ours.
  bpa_info info{};
  info.size = sizeof info;
  checked(bpa_tree_info(specimen.tree.get(), &info));
  const double tight = specimen.diagonal();
  specimen.bounds.add(support::to_vec3(info.min));
  specimen.bounds.add(support::to_vec3(info.max));
  require(specimen.diagonal() <= 4 * tight + 1e-9 * size, "loose bounds for ", specimen.name);
  return specimen;
}

// Loose triangles. Those on a lattice share planes, lines and corners, and many have no area.
Mesh loose_triangles(Form form, double size, Random& random) {
  const auto step = [&] { return (static_cast<double>(random.below(5)) - 2) * size / 4; };
  Mesh mesh;
  const size_t count = 1 + random.below(random.chance(0.5) ? 3 : 40);
  for (uint32_t i = 0; i < count; ++i) {
    Vec3 a{step(), step(), step()}, b{step(), step(), step()}, c{step(), step(), step()};
    if (form == Form::kFlat) {
      a.z = b.z = c.z = 0;
    } else if (form == Form::kSoup) {
      a = random.in_cube(size / 2);
      b = a + random.in_cube(size / 3);
      c = a + random.in_cube(size / 3);
    } else if (random.chance(0.8)) {
      if (random.chance(0.3)) b = a;
      c = a + (b - a) * (static_cast<double>(random.below(5)) / 2 - 0.5);
      if (random.chance(0.3)) c = c + random.direction() * (size * random.log_uniform(1e-16, 1e-4));
    }
    mesh.vertices.insert(mesh.vertices.end(), {a, b, c});
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  return mesh;
}

}  // namespace

bool checked(int32_t status) {
  if (status < 0) throw std::runtime_error(text("error ", status, ": ", bpa_last_error()));
  return status == BPA_HIT;
}

const peers::Peer& fcl() {
  static const auto peer = peers::fcl();
  return *peer;
}

Mesh make_form(Form form, double size, Random& random) {
  if (!is_closed(form)) return loose_triangles(form, size, random);
  // A few are large enough for trees of three levels and more.
  const double luck = random.uniform();
  const size_t triangles = (luck < 0.0003 ? 5000 : luck < 0.01 ? 700 : 18) + random.below(100);
  const Vec3 sides{random_side(1, random, false), random_side(1, random, false), 1};
  Mesh mesh;
  if (form == Form::kBall) {
    mesh = support::make_sphere(0.5, triangles);
  } else if (form == Form::kTorus) {
    mesh = support::make_torus(0.375, 0.125, triangles);
  } else if (form == Form::kKnot) {
    mesh = support::make_knot(std::max<size_t>(triangles, 140));
  } else if (form == Form::kSlivers) {
    mesh = support::make_sliver_tube(triangles);
  } else if (form == Form::kPieces) {
    for (int i = 0; i < 3; ++i) mesh.append(support::make_box(sides / 2), random.pose(0.4));
  } else {
    mesh = support::make_box(sides, static_cast<uint32_t>(1 + random.below(3)));
    if (form == Form::kHollow) mesh.append(support::make_box(sides * -0.75));
  }
  for (Vec3& vertex : mesh.vertices) vertex = vertex * size;
  return mesh;
}

Specimen mesh_specimen(const std::string& name, const Mesh& mesh, bool solid) {
  Specimen specimen = from_mesh(name, mesh, solid, nullptr);
  specimen.fcl = fcl().mesh(mesh);
  return specimen;
}

Specimen deformed(const Specimen& original, const Mesh& moved) {
  return from_mesh(original.name + ", deformed", moved, !original.body.solids.empty(),
                   original.tree.get());
}

Specimen random_mesh(Form form, double size, Random& random) {
  static constexpr std::array<const char*, kForms> kNames{
      "box", "ball", "torus", "knot", "slivers", "hollow", "pieces", "soup", "broken", "flat"};
  Mesh mesh = make_form(form, size, random);
  // Survey data lies far from its own origin, where only f64 holds it.
  const bool distant = random.chance(0.1);
  const Vec3 shift = distant ? random.direction() * (size * random.log_uniform(1, 1e6)) : Vec3{};
  for (Vec3& vertex : mesh.vertices) vertex = vertex + shift;
  const bool rounded = !distant && random.chance(0.5);
  if (rounded) mesh.round_to_f32();
  const bool solid = is_closed(form) && random.chance(0.8);
  const std::string name =
      text(kNames[static_cast<size_t>(form)], " mesh, size ", size, " at ", shift);
  Specimen specimen = mesh_specimen(name, mesh, solid);
  specimen.convex = solid && form == Form::kBox;
  // FCL asserts that a triangle has an area.
  if (form > Form::kSoup) specimen.fcl = nullptr;
  return specimen;
}

Specimen random_specimen(Shape shape, double size, Random& random, bool awkward) {
  switch (shape) {
    case Shape::kMesh:
      return random_mesh(static_cast<Form>(random.below(kForms)), size, random);
    case Shape::kField:
      return random_field(size, random, awkward);
    case Shape::kCloud:
      return random_cloud(size, random, awkward);
    case Shape::kGroup:
      return random_group(size, random, awkward);
    default:
      return random_primitive(shape, size, random, awkward);
  }
}

}  // namespace harness
