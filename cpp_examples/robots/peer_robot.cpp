#include "robots/peer_robot.hpp"

#include <console_bridge/console.h>
#include <tinyxml.h>
#include <urdf_parser/urdf_parser.h>

#include <map>
#include <numeric>
#include <set>

#include "support/read_mesh.hpp"

namespace robots {
namespace {

using support::Vec3;

Vec3 row(const Frame& frame, size_t i) { return support::to_vec3(&frame.rotation[3 * i]); }

Vec3 absolute(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }

Vec3 operator*(const Frame& frame, Vec3 v) {
  return Vec3{dot(row(frame, 0), v), dot(row(frame, 1), v), dot(row(frame, 2), v)} + frame.position;
}

Vec3 into(const Frame& frame, Vec3 point) {
  const Vec3 v = point - frame.position;
  return row(frame, 0) * v.x + row(frame, 1) * v.y + row(frame, 2) * v.z;
}

Frame operator*(const Frame& a, const Frame& b) {
  Frame product{{}, a * b.position};
  for (size_t i = 0; i < 9; i += 3) {
    for (size_t j = 0; j < 3; ++j) {
      product.rotation[i + j] = a.rotation[i] * b.rotation[j] +
                                a.rotation[i + 1] * b.rotation[3 + j] +
                                a.rotation[i + 2] * b.rotation[6 + j];
    }
  }
  return product;
}

Frame to_frame(const support::Pose& pose) {
  const auto [x, y, z, w] = pose.rotation;
  return {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w),  //
           2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w),  //
           2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)},
          pose.position};
}

Vec3 to_vec3(const urdf::Vector3& v) { return {v.x, v.y, v.z}; }

Frame to_frame(const urdf::Pose& pose) {
  const urdf::Rotation& q = pose.rotation;
  return to_frame(support::Pose{to_vec3(pose.position), {q.x, q.y, q.z, q.w}});
}

// Takes the primitives of URDF and MotionBenchMaker.
Part primitive_part(const peers::Peer& peer, peers::Primitive kind, Vec3 sizes) {
  Vec3 half = sizes / 2;
  if (kind == peers::Primitive::sphere) half = {sizes.x, sizes.x, sizes.x};
  if (kind == peers::Primitive::cylinder) half = {sizes.x, sizes.x, sizes.y / 2};
  return {peer.primitive(kind, sizes), {-half, half}, nullptr, 0, {}};
}

class PartMaker {
 public:
  PartMaker(const peers::Peer& peer, std::string folder)
      : peer_(peer), folder_(std::move(folder)) {}

  Part operator()(const urdf::Geometry& geometry) {
    using peers::Primitive;
    if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(&geometry)) {
      return primitive_part(peer_, Primitive::sphere, {sphere->radius});
    }
    if (const auto* box = dynamic_cast<const urdf::Box*>(&geometry)) {
      return primitive_part(peer_, Primitive::box, to_vec3(box->dim));
    }
    if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(&geometry)) {
      return primitive_part(peer_, Primitive::cylinder, {cylinder->radius, cylinder->length});
    }
    const auto& file = dynamic_cast<const urdf::Mesh&>(geometry);
    const auto [x, y, z] = to_vec3(file.scale);
    Part& part = meshes_[{file.filename, x, y, z}];
    if (part.shape) return part;
    const std::string scheme = "package://";
    const size_t start = file.filename.rfind(scheme, 0) == 0 ? scheme.size() : 0;
    auto mesh = std::make_shared<support::Mesh>(
        support::read_mesh(folder_ + "/" + file.filename.substr(start)));
    for (Vec3& v : mesh->vertices) v = {v.x * x, v.y * y, v.z * z};
    return part = {peer_.mesh(*mesh), mesh->bounds(), mesh, 0, {}};
  }

 private:
  const peers::Peer& peer_;
  std::string folder_;
  std::map<std::tuple<std::string, double, double, double>, Part> meshes_;
};

std::set<std::pair<std::string, std::string>> allowed_pairs(const std::string& srdf) {
  TiXmlDocument document;
  document.Parse(srdf.c_str());
  if (document.Error()) throw std::runtime_error(std::string("SRDF: ") + document.ErrorDesc());
  std::set<std::pair<std::string, std::string>> allowed;
  const char* tag = "disable_collisions";
  for (auto* line = document.RootElement()->FirstChildElement(tag); line != nullptr;
       line = line->NextSiblingElement(tag)) {
    allowed.emplace(line->Attribute("link1"), line->Attribute("link2"));
    allowed.emplace(line->Attribute("link2"), line->Attribute("link1"));
  }
  return allowed;
}

void set_joint(const urdf::Joint& joint, const std::vector<std::string>& names,
               PeerRobot::Link& link) {
  link.axis = unit(to_vec3(joint.axis));
  link.slides = joint.type == urdf::Joint::PRISMATIC;
  const std::string& driver = joint.mimic ? joint.mimic->joint_name : joint.name;
  link.value = std::find(names.begin(), names.end(), driver) - names.begin();
  if (link.value == names.size()) throw std::runtime_error("no value for the joint " + driver);
  if (joint.mimic) {
    link.multiplier = joint.mimic->multiplier;
    link.offset = joint.mimic->offset;
  }
}

// One corner of each connected piece.
std::vector<Vec3> piece_corners(const support::Mesh& mesh) {
  std::vector<size_t> leader(mesh.triangles.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  std::map<std::array<double, 3>, size_t> first_user;
  for (size_t i = 0; i < leader.size(); ++i) {
    for (const auto& [x, y, z] : mesh.corners(i)) {
      leader[find(i)] = find(first_user.try_emplace({x, y, z}, i).first->second);
    }
  }
  std::vector<Vec3> corners;
  for (size_t i = 0; i < leader.size(); ++i) {
    if (leader[i] == i) corners.push_back(mesh.corners(i)[0]);
  }
  return corners;
}

// Sums the solid angles of Van Oosterom and Strackee (1983).
double winding_number(const support::Mesh& mesh, Vec3 point) {
  double sum = 0;
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto corners = mesh.corners(i);
    const Vec3 a = unit(corners[0] - point), b = unit(corners[1] - point),
               c = unit(corners[2] - point);
    sum += std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  }
  return sum / (2 * support::kPi);
}

}  // namespace

PeerRobot::PeerRobot(const peers::Peer& checker, const Description& description,
                     const std::vector<std::string>& joint_names)
    : peer(checker), links(1) {
  console_bridge::setLogLevel(console_bridge::CONSOLE_BRIDGE_LOG_ERROR);
  const auto model = urdf::parseURDF(description.urdf);
  if (!model) throw std::runtime_error("urdfdom could not read the robot");
  PartMaker make_part(peer, description.search_path);
  std::vector<urdf::LinkConstSharedPtr> sources{model->getRoot()};
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto source = sources[i];
    links[i].name = source->name;
    for (const auto& collision : source->collision_array) {
      Part& part = parts.emplace_back(make_part(*collision->geometry));
      part.link = i;
      part.offset = to_frame(collision->origin);
    }
    for (const auto& child : source->child_links) {
      const urdf::Joint& joint = *child->parent_joint;
      const bool fixed = joint.type == urdf::Joint::FIXED;
      Link link;
      link.parent = i;
      link.rigid_with = fixed ? links[i].rigid_with : links.size();
      link.origin = to_frame(joint.parent_to_joint_origin_transform);
      if (!fixed) set_joint(joint, joint_names, link);
      links.push_back(link);
      sources.push_back(child);
    }
  }
  const auto allowed = allowed_pairs(description.srdf);
  for (size_t a = 0; a < parts.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const Link &first = links[parts[a].link], &second = links[parts[b].link];
      if (first.rigid_with != second.rigid_with && allowed.count({first.name, second.name}) == 0) {
        self_pairs.emplace_back(a, b);
      }
    }
  }
}

PeerScene::PeerScene(const PeerRobot& robot, const std::vector<Obstacle>& obstacles)
    : robot_(robot),
      parts_(robot.parts),
      placed_(parts_.size() + obstacles.size()),
      link_frames_(robot.links.size()) {
  const auto add_pair = [&](size_t a, size_t b) {
    pairs_.push_back({a, b, robot.peer.pair(parts_[a].shape, parts_[b].shape)});
  };
  for (const auto& [kind, sizes, pose] : obstacles) {
    parts_.push_back(primitive_part(robot.peer, kind, sizes));
    place(parts_.size() - 1, to_frame(pose));
  }
  // The far end of an arm against the world is the likeliest hit.
  for (size_t a = robot.parts.size(); a-- > 0;) {
    if (robot.links[parts_[a].link].rigid_with == 0) continue;
    for (size_t b = robot.parts.size(); b < parts_.size(); ++b) add_pair(a, b);
  }
  for (const auto& [a, b] : robot.self_pairs) add_pair(a, b);
}

void PeerScene::place(size_t part, const Frame& frame) {
  const support::Box& bounds = parts_[part].bounds;
  const Vec3 half = (bounds.max - bounds.min) / 2;
  const double position[] = {frame.position.x, frame.position.y, frame.position.z};
  placed_[part] = {frame,
                   robot_.peer.transform(frame.rotation.data(), position),
                   frame * bounds.centre(),
                   {dot(absolute(row(frame, 0)), half), dot(absolute(row(frame, 1)), half),
                    dot(absolute(row(frame, 2)), half)}};
}

void PeerScene::move_to(const State& state) {
  for (size_t i = 1; i < link_frames_.size(); ++i) {
    const PeerRobot::Link& link = robot_.links[i];
    link_frames_[i] = link_frames_[link.parent] * link.origin;
    if (link.rigid_with != i) continue;
    const double value = state[link.value] * link.multiplier + link.offset;
    link_frames_[i] =
        link_frames_[i] * to_frame(link.slides ? support::Pose{link.axis * value, {}}
                                               : support::Pose{{}, about(link.axis, value)});
  }
  for (size_t i = 0; i < robot_.parts.size(); ++i) {
    place(i, link_frames_[parts_[i].link] * parts_[i].offset);
  }
}

Vec3 PeerScene::box_gap(const Pair& pair) const {
  const Placed &a = placed_[pair.a], &b = placed_[pair.b];
  return absolute(a.centre - b.centre) - a.half - b.half;
}

bool PeerScene::collides(const State& state) {
  move_to(state);
  return std::any_of(pairs_.begin(), pairs_.end(), [&](const Pair& pair) {
    const auto [x, y, z] = box_gap(pair);
    return std::max({x, y, z}) <= 0 &&
           pair.test->collide(placed_[pair.a].pose, placed_[pair.b].pose);
  });
}

double PeerScene::clearance(const State& state) {
  // Far cheaper than a distance, and a hit settles it.
  if (collides(state)) return 0;
  nearest_first_.clear();
  for (size_t i = 0; i < pairs_.size(); ++i) {
    const auto [x, y, z] = box_gap(pairs_[i]);
    nearest_first_.emplace_back(length(Vec3{std::max(x, 0.0), std::max(y, 0.0), std::max(z, 0.0)}),
                                i);
  }
  std::sort(nearest_first_.begin(), nearest_first_.end());
  double least = std::numeric_limits<double>::max();
  for (const auto& [bound, i] : nearest_first_) {
    if (bound >= least) break;
    const Pair& pair = pairs_[i];
    least = std::min(least, pair.test->distance(placed_[pair.a].pose, placed_[pair.b].pose, least));
  }
  return least;
}

bool PeerScene::edge_collides(const State& from, const State& to, double samples_a_radian) {
  const double count = std::max(1.0, std::ceil(separation(from, to) * samples_a_radian - 1e-9));
  return any_coarse_to_fine(static_cast<size_t>(count), [&](size_t i) {
    interpolate(from, to, static_cast<double>(i) / count, sample_);
    return collides(sample_);
  });
}

double PeerScene::enclosure(size_t inner, size_t outer) const {
  const Part &piece = parts_[inner], &shell = parts_[outer];
  if (!shell.mesh) return 0;
  if (piece.mesh && piece.corners->empty()) *piece.corners = piece_corners(*piece.mesh);
  double most = 0;
  for (const Vec3 corner : piece.mesh ? *piece.corners : std::vector<Vec3>(1)) {
    const Vec3 point = into(placed_[outer].frame, placed_[inner].frame * corner);
    support::Box grown = shell.bounds;
    grown.add(point);
    if (grown.diagonal() > shell.bounds.diagonal()) continue;
    most = std::max(most, std::abs(winding_number(*shell.mesh, point)));
  }
  return most;
}

double PeerScene::enclosure(const State& state) {
  move_to(state);
  double most = 0;
  for (const Pair& pair : pairs_) {
    const auto [x, y, z] = box_gap(pair);
    if (std::max({x, y, z}) > 0) continue;
    most = std::max({most, enclosure(pair.a, pair.b), enclosure(pair.b, pair.a)});
  }
  return most;
}

}  // namespace robots
