#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "bpa.hpp"
#include "files/compare.hpp"
#include "support/random.hpp"

namespace {

using support::Pose;
using support::Vec3;
using Values = std::map<std::string, double>;

constexpr int kStates = 20;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

Vec3 convert(const urdf::Vector3& v) { return {v.x, v.y, v.z}; }
Pose convert(const urdf::Pose& pose) {
  const urdf::Rotation& q = pose.rotation;
  return {convert(pose.position), {q.x, q.y, q.z, q.w}};
}
bpa::Pose convert(const Pose& pose) {
  const auto& [p, q] = pose;
  return {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
}

bool moves(const urdf::Joint& joint) {
  return joint.type == urdf::Joint::REVOLUTE || joint.type == urdf::Joint::CONTINUOUS ||
         joint.type == urdf::Joint::PRISMATIC;
}

const urdf::Joint* mimicked(const urdf::ModelInterface& model, const urdf::Joint& joint) {
  const auto source = joint.mimic ? model.getJoint(joint.mimic->joint_name) : nullptr;
  return source && moves(*source) ? source.get() : nullptr;
}

double value(const urdf::ModelInterface& model, const urdf::Joint& joint, const Values& values) {
  const urdf::Joint* source = mimicked(model, joint);
  if (source == nullptr) return values.at(joint.name);
  return joint.mimic->multiplier * value(model, *source, values) + joint.mimic->offset;
}

Pose pose_in_root(const urdf::ModelInterface& model, const urdf::Link& link, const Values& values) {
  if (!link.parent_joint) return {};
  const urdf::Joint& joint = *link.parent_joint;
  Pose motion;
  if (joint.type == urdf::Joint::PRISMATIC) {
    motion.position = unit(convert(joint.axis)) * value(model, joint, values);
  } else if (moves(joint)) {
    motion.rotation = about(convert(joint.axis), value(model, joint, values));
  }
  return pose_in_root(model, *link.getParent(), values) *
         convert(joint.parent_to_joint_origin_transform) * motion;
}

bool has_limits_of(const urdf::Joint& theirs, const bpa_joint& ours) {
  double lower = theirs.limits->lower, upper = theirs.limits->upper;
  // urdfdom gives 0 for a soft limit that is left out.
  if (const auto& soft = theirs.safety;
      soft && (soft->soft_lower_limit != 0 || soft->soft_upper_limit != 0)) {
    lower = std::max(lower, soft->soft_lower_limit);
    upper = std::min(upper, soft->soft_upper_limit);
  }
  return ours.lower == lower && ours.upper == upper;
}

void compare_joints(const urdf::ModelInterface& model, bpa::Span<bpa_joint> joints) {
  size_t count = 0;
  for (const auto& [name, joint] : model.joints_)
    count += moves(*joint) && !mimicked(model, *joint);
  require(joints.size == count, "the number of joints differs");
  for (const bpa_joint& ours : joints) {
    const auto theirs = model.getJoint(ours.name);
    require(theirs && (ours.type == BPA_CONTINUOUS) == (theirs->type == urdf::Joint::CONTINUOUS) &&
                (ours.type == BPA_CONTINUOUS || has_limits_of(*theirs, ours)),
            std::string("the type or the limits differ at ") + ours.name);
  }
}

// urdfdom does not read Pinocchio's <collision_checking>, so this looks for it in the link's text.
bool is_capsule(const urdf::Link& link, const urdf::Collision& collision, const std::string& text) {
  const size_t start = text.find("<link name=\"" + link.name + '"');
  return text.find("<capsule name=\"" + collision.name + '"', start) < text.find("</link>", start);
}

// The shape's farthest point along a direction.
Vec3 farthest(const urdf::Geometry& shape, Vec3 way, const std::filesystem::path& packages) {
  if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(&shape)) return way * sphere->radius;
  if (const auto* box = dynamic_cast<const urdf::Box*>(&shape)) {
    return Vec3{std::copysign(box->dim.x, way.x), std::copysign(box->dim.y, way.y),
                std::copysign(box->dim.z, way.z)} /
           2;
  }
  if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(&shape)) {
    return unit(Vec3{way.x, way.y, 0}) * cylinder->radius +
           Vec3{0, 0, std::copysign(cylinder->length / 2, way.z)};
  }
  const auto& mesh = dynamic_cast<const urdf::Mesh&>(shape);
  const size_t scheme = mesh.filename.find("://");
  const std::string file =
      packages.string() + "/" + mesh.filename.substr(scheme == std::string::npos ? 0 : scheme + 3);
  static std::map<std::string, support::Mesh> known;
  if (known.count(file) == 0) known[file] = read_with_assimp(file);
  const support::Mesh& read = known[file];
  Vec3 best = way * -1e300;
  for (const auto& triangle : read.triangles) {
    for (const uint32_t corner : triangle) {
      const Vec3 v = read.vertices[corner];
      const Vec3 scaled{v.x * mesh.scale.x, v.y * mesh.scale.y, v.z * mesh.scale.z};
      if (dot(scaled, way) > dot(best, way)) best = scaled;
    }
  }
  return best;
}

// Lowers a floor on to the link from a random side: both must reach equally far.
void compare_shapes(const urdf::Link& link, const bpa_tree* tree, support::Random& random,
                    const std::string& text, const std::filesystem::path& packages) {
  require((tree == nullptr) == link.collision_array.empty(), link.name + " lost or gained shapes");
  if (tree == nullptr) return;
  const support::Rotation turn = random.rotation();
  const Vec3 way = turn * Vec3{0, 0, -1};
  double reach = -bpa::unlimited;
  for (const auto& collision : link.collision_array) {
    const Pose origin = convert(collision->origin);
    const Vec3 local = inverse(origin.rotation) * way;
    Vec3 point = farthest(*collision->geometry, local, packages);
    const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(collision->geometry.get());
    if (cylinder != nullptr && is_capsule(link, *collision, text)) {
      point = Vec3{0, 0, point.z} + local * cylinder->radius;
    }
    reach = std::max(reach, dot(origin * point, way));
  }
  const bpa::Pose floor = convert(Pose{way * (reach + 1), turn});
  const double gap = bpa::distance(tree, {}, bpa::Tree::halfspace(), floor).distance;
  require(std::abs(gap - 1) < 1e-5, "the shapes of " + link.name + " differ");
}

}  // namespace

bool compare_robot(const std::filesystem::path& file, const std::filesystem::path& packages) {
  std::ifstream stream(file);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  const auto model = urdf::parseURDF(text);
  const auto collides = [](const auto& link) { return !link.second->collision_array.empty(); };
  const bool has_geometry =
      model && std::any_of(model->links_.begin(), model->links_.end(), collides);

  bpa::Scene scene;
  uint32_t root = BPA_NONE;
  try {
    root = scene.add_robot(text, {}, {packages.string()});
  } catch (const bpa::Error&) {
    if (has_geometry) throw;
    return false;
  }
  require(has_geometry, "it loads, though urdfdom finds no geometry");
  compare_joints(*model, scene.joints(root));

  support::Random random(1);
  for (int trial = 0; trial < kStates; ++trial) {
    Values by_name;
    std::vector<uint32_t> ids;
    std::vector<double> values;
    for (const bpa_joint& joint : scene.joints(root)) {
      ids.push_back(joint.id);
      values.push_back(by_name[joint.name] = random.uniform(-4, 4));
    }
    const Pose base = random.pose(10);
    const bpa::Pose our_base = convert(base);
    const bpa::State state({&root, 1}, {&our_base, 1}, ids, values);
    for (const auto& [name, link] : model->links_) {
      const bpa::Body body = scene.body(scene.find(name), state);
      const double* q = body.pose.orientation;
      const Pose ours{support::to_vec3(body.pose.position), {q[0], q[1], q[2], q[3]}};
      const Pose theirs = base * pose_in_root(*model, *link, by_name);
      for (const Vec3 point : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
        require(length(ours * point - theirs * point) < 1e-10, "the pose of " + name + " differs");
      }
      compare_shapes(*link, body.tree, random, text, packages);
    }
  }
  return true;
}
