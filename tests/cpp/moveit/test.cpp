// Tests the logic that needs no MoveIt, against kinematics and interpolation written out here.
#include <octomap/OcTree.h>

#include <atomic>
#include <thread>

#include "core/allowed_pairs.hpp"
#include "core/load.hpp"
#include "core/motion.hpp"
#include "core/nearby.hpp"
#include "core/obstacles.hpp"
#include "support/expect.hpp"
#include "support/random.hpp"

namespace {

using namespace bpa_moveit;
using Eigen::AngleAxisd;
using Eigen::Quaterniond;
using Eigen::Translation3d;
using support::kPi;
using support::Random;
using Variables = std::vector<double>;

Vector3d random_point(Random& random, double half) {
  const support::Vec3 point = random.in_cube(half);
  return {point.x, point.y, point.z};
}

Isometry3d random_pose(Random& random, double half) {
  const support::Rotation turn = random.rotation();
  return Translation3d(random_point(random, half)) * Quaterniond(turn.w, turn.x, turn.y, turn.z);
}

Isometry3d at(double x, double y = 0, double z = 0) { return Isometry3d(Translation3d(x, y, z)); }
PlacedShape ball_at(double x) { return {shape_of(bpa::Tree::sphere(0.1)), at(x)}; }
bpa::Scene build_with_all_pairs(const Skeleton& skeleton) {
  return skeleton.build([](size_t, size_t) { return false; });
}

constexpr size_t kLeader = 2, kVariablesEach = 7;

// A row of every type of joint, and then a follower of the continuous one.
std::vector<Link> chain(JointType base, Random& random) {
  std::vector<Link> links;
  for (const JointType type :
       {base, JointType::planar, JointType::continuous, JointType::floating, JointType::prismatic,
        JointType::fixed, JointType::revolute, JointType::revolute}) {
    Link link;
    if (!links.empty()) {
      link.parent = links.size() - 1;
      link.origin = random_pose(random, 0.3);
    }
    link.type = type;
    link.axis = random_point(random, 1);
    link.variable = kVariablesEach * links.size();
    link.shapes = {ball_at(0.2)};
    links.push_back(link);
  }
  links.back().mimic = Mimic{kLeader, 0.5, 0.1};
  return links;
}

void lead(const std::vector<Link>& links, Variables& variables) {
  variables[links.back().variable] = 0.5 * variables[links[kLeader].variable] + 0.1;
}

Variables random_variables(const std::vector<Link>& links, Random& random) {
  Variables variables(kVariablesEach * links.size());
  for (double& value : variables) value = random.uniform(-kPi, kPi);
  lead(links, variables);
  return variables;
}

std::vector<Isometry3d> poses_of(const std::vector<Link>& links, const Variables& variables) {
  std::vector<Isometry3d> poses;
  for (const Link& link : links) {
    const double* v = &variables[link.variable];
    Isometry3d pose = poses.empty() ? link.origin : poses[link.parent] * link.origin;
    if (link.type == JointType::planar) {
      pose = pose * at(v[0], v[1]) * AngleAxisd(v[2], Vector3d::UnitZ());
    } else if (link.type == JointType::floating) {
      pose = pose * at(v[0], v[1], v[2]) * Quaterniond(v + 3).normalized();
    } else if (link.type == JointType::prismatic) {
      pose.translate(*v * link.axis);
    } else if (link.type != JointType::fixed) {
      pose.rotate(AngleAxisd(*v, link.axis.normalized()));
    }
    poses.push_back(pose);
  }
  return poses;
}

Variables interpolate(const std::vector<Link>& links, const Variables& from, const Variables& to,
                      double time) {
  Variables out = from;
  for (size_t i = 0; i < out.size(); ++i) out[i] += time * (to[i] - from[i]);
  for (const Link& link : links) {
    if (link.type == JointType::floating) {
      const size_t i = link.variable + 3;
      const Quaterniond start = Quaterniond(&from[i]).normalized(),
                        end = Quaterniond(&to[i]).normalized();
      Eigen::Vector4d::Map(&out[i]) = start.slerp(time, end).coeffs();
    } else if (link.type == JointType::planar || link.type == JointType::continuous) {
      const size_t i = link.variable + (link.type == JointType::planar ? 2 : 0);
      out[i] = std::remainder(from[i] + time * std::remainder(to[i] - from[i], 2 * kPi), 2 * kPi);
    }
  }
  lead(links, out);
  return out;
}

Isometry3d pose_in(const Skeleton& skeleton, const bpa::Scene& scene,
                   const Configuration& configuration, size_t link) {
  return isometry_of(scene.body(skeleton.frame_of(link), skeleton.state(configuration)).pose);
}

void expect_poses(const Skeleton& skeleton, const bpa::Scene& scene,
                  const Configuration& configuration, const Variables& variables) {
  const std::vector<Isometry3d> poses = poses_of(skeleton.links(), variables);
  for (size_t link = 0; link < poses.size(); ++link) {
    EXPECT_NEAR(
        (pose_in(skeleton, scene, configuration, link).matrix() - poses[link].matrix()).norm(), 0,
        1e-9);
  }
}

void legs_follow_the_interpolation() {
  Random random(1);
  for (const JointType base : {JointType::fixed, JointType::planar, JointType::floating}) {
    const Skeleton skeleton(chain(base, random));
    const std::vector<Link>& links = skeleton.links();
    const bpa::Scene scene = build_with_all_pairs(skeleton);
    size_t split = 0;
    for (int round = 0; round < 100; ++round) {
      const Variables from = random_variables(links, random), to = random_variables(links, random);
      expect_poses(skeleton, scene, skeleton.configure(from.data()), from);
      const std::vector<Leg> legs = legs_between(skeleton, from, to);
      split += legs.size() > 1;
      double reached = 0;
      for (const Leg& leg : legs) {
        EXPECT(leg.start == std::exchange(reached, leg.end));
        const double share = random.uniform();
        expect_poses(skeleton, scene, leg.at(share),
                     interpolate(links, from, to, leg.start + share * (leg.end - leg.start)));
        const size_t link = random.below(links.size());
        const Vector3d point = random_point(random, 1);
        const auto place = [&](double time) -> Vector3d {
          return pose_in(skeleton, scene, leg.at(time), link) * point;
        };
        const double speed = (place(share) - place(0.99 * share)).norm() / (0.01 * share);
        EXPECT(speed <= skeleton.travel(leg, link, point.norm()) + 1e-6);
      }
      EXPECT(reached == 1);
    }
    EXPECT(split > 10);
  }
}

void a_differential_drive_turns_drives_and_turns() {
  Link base;
  base.type = JointType::planar;
  base.drive.emplace(DifferentialDrive{[](const double*, const double*) {
                                         return std::array{kPi / 2, -kPi};
                                       },
                                       2 / kPi});
  const Skeleton skeleton({base});
  const std::vector<Leg> legs =
      legs_between(skeleton, Variables{0, 0, 0}, Variables{0, 1, -kPi / 2});
  // The half turn is split, so that each leg's ends tell its way round.
  const double ends[][3] = {{0.25, 0, kPi / 2}, {0.5, 1, kPi / 2}, {0.75, 1, 0}, {1, 1, -kPi / 2}};
  EXPECT(legs.size() == std::size(ends));
  for (size_t i = 0; i < legs.size(); ++i) {
    EXPECT_NEAR(legs[i].end, ends[i][0], 1e-9);
    EXPECT(isometry_of(legs[i].to.root)
               .isApprox(at(0, ends[i][1]) * AngleAxisd(ends[i][2], Vector3d::UnitZ()), 1e-9));
  }
}

void odd_ends_are_visited_or_refused() {
  Random random(2);
  const Skeleton skeleton(chain(JointType::planar, random));
  const Variables from = random_variables(skeleton.links(), random);
  Variables to = from;
  to[skeleton.links().back().variable] += 1;
  expect_poses(skeleton, build_with_all_pairs(skeleton), legs_between(skeleton, from, to).back().to,
               to);
  // A continuous leader wraps, which takes its geared follower away from either end.
  for (int trial = 0; trial < 100; ++trial) {
    Variables ends[] = {random_variables(skeleton.links(), random),
                        random_variables(skeleton.links(), random)};
    for (const Link& link : skeleton.links()) {
      if (link.type == JointType::continuous) ends[trial % 2][link.variable] += 3;
    }
    for (Variables& end : ends) lead(skeleton.links(), end);
    const std::vector<Leg> legs = legs_between(skeleton, ends[0], ends[1]);
    const bpa::Scene scene = build_with_all_pairs(skeleton);
    expect_poses(skeleton, scene, legs.front().from, ends[0]);
    expect_poses(skeleton, scene, legs.back().to, ends[1]);
  }
  to[2] = 1e9;
  EXPECT_THROWS("turns too far", legs_between(skeleton, from, to));
  to[2] = std::nan("");
  EXPECT_THROWS("not finite", legs_between(skeleton, from, to));
}

void shapes_of_one_link_hit_only_others() {
  std::vector<Link> links(2);
  links[0].shapes = {ball_at(0), ball_at(0.1)};
  links[1].shapes = {ball_at(1)};
  links[1].type = JointType::prismatic;
  links[1].axis = -Vector3d::UnitX();
  const Skeleton skeleton(links);
  const bpa::Scene scene = build_with_all_pairs(skeleton);
  const auto hits = [&](const bpa::Scene& in, double value, const bpa::Options& options) {
    return in.query(skeleton.state(skeleton.configure(&value)), options);
  };
  EXPECT(!hits(scene, 0.69, {}) && hits(scene, 0.71, {}));
  EXPECT(!hits(skeleton.build([](size_t, size_t) { return true; }), 0.71, {}));
  const bpa::Tree held = bpa::Tree::sphere(0.1);
  const bpa_guest guest{held, bpa::Pose(1.1, 0, 0), skeleton.frame_of(1), 0};
  bpa::Options options;
  options.guests = {&guest, 1};
  EXPECT(hits(scene, 0, options));
}

void allowed_pairs_agree_with_a_look_up_for_each() {
  enum Type { never, always, conditional };
  Random random(3);
  const std::vector<std::string> links{"wrist_2_link", "b", "bb", "left_finger_tip_link"},
      names{
          "a",           "b", "bb", "left_finger_pad_link", "left_finger_tip_link", "wrist_2_line",
          "wrist_2_link"};
  size_t allowed = 0;
  for (int round = 0; round < 5000; ++round) {
    std::map<std::string, std::map<std::string, Type>> entries;
    std::map<std::string, Type> defaults;
    const auto type = [&] {
      return random.chance(0.8) ? always : static_cast<Type>(random.below(3));
    };
    for (const std::string& a : names) {
      if (round % 2 && random.chance(0.5)) defaults[a] = type();
      for (const std::string& b : names) {
        if (random.chance(0.4)) entries[a][b] = entries[b][a] = type();
      }
    }
    const auto allows = [&](const std::string& a, const std::string& b) {
      if (entries.count(a) && entries.at(a).count(b)) return entries.at(a).at(b) == always;
      const auto objects = [&](const std::string& name) {
        return defaults.count(name) && defaults.at(name) != always;
      };
      return defaults.count(a) + defaults.count(b) > 0 && !objects(a) && !objects(b);
    };
    bool wanted = true;
    const AllowedPairs pairs(links, [&](const std::string& a, const std::string& b) {
      const bool is_listed = random.chance(0.4);
      wanted &= !is_listed || allows(a, b);
      return is_listed;
    });
    EXPECT(pairs.are_allowed_by(entries, defaults, always) == wanted);
    allowed += wanted;
  }
  EXPECT(allowed > 1000 && allowed < 4000);
}

// Freed nodes are soon used again, for other keys.
void a_finder_follows_edits_in_place() {
  Random random(5);
  std::vector<std::string> keys{"", "a", "b"};
  for (size_t size : {7, 8, 9, 16, 17, 40}) {
    for (size_t place = 0; place < size; ++place) keys.emplace_back(size, 'x')[place] = 'y';
  }
  const std::vector<Finder> finders(keys.begin(), keys.end());
  std::map<std::string, int> map;
  for (int round = 0; round < 3000; ++round) {
    if (round % 500 == 0) map.clear();
    map[keys[random.below(keys.size())]] = round;
    map.erase(keys[random.below(keys.size())]);
    for (size_t index = 0; index < keys.size(); ++index) {
      EXPECT(finders[index](map) == (map.count(keys[index]) ? &map.at(keys[index]) : nullptr));
    }
  }
}

void a_load_becomes_bodies_where_its_guests_were() {
  Random random(6);
  const Skeleton skeleton(chain(JointType::planar, random));
  const bpa::Scene scene = build_with_all_pairs(skeleton);
  const size_t link = 5;
  const Isometry3d offset = random_pose(random, 1);
  Load load({{skeleton.frame_of(link), {ball_at(0).shape, offset}}});
  const Stamp stamp = new_stamp();
  size_t queries = 0;
  while (!load.laden(scene, stamp)) EXPECT(++queries < 10000);
  EXPECT(queries > 100);
  const auto laden = load.laden(scene, stamp);
  const Variables variables = random_variables(skeleton.links(), random);
  const Configuration configuration = skeleton.configure(variables.data());
  EXPECT(isometry_of(laden->scene.body(laden->bodies[0], skeleton.state(configuration)).pose)
             .isApprox(poses_of(skeleton.links(), variables)[link] * offset, 1e-9));
  EXPECT(!load.laden(scene, new_stamp()) && !load.laden(laden->scene, stamp));
  EXPECT(load.laden(scene, stamp) == laden);
}

std::shared_ptr<const Object> object_of(const std::string& name, std::vector<PlacedShape> shapes,
                                        const std::string& fault = "") {
  return std::make_shared<Object>(Object{name, std::move(shapes), fault});
}

void obstacles_are_shared_until_they_change() {
  Link link;
  link.shapes = {ball_at(0)};
  const Skeleton skeleton({link});
  const bpa::Scene robot = build_with_all_pairs(skeleton);
  const auto nearest = [&](const Obstacles& obstacles) {
    return obstacles.around(robot).scene().distance(skeleton.state({}));
  };
  const auto gap = [&](const Obstacles& obstacles) {
    return nearest(obstacles).contact.distance + 0.2;
  };
  Obstacles parent;
  parent.set("row", object_of("row", {ball_at(3), ball_at(2)}));
  Obstacles child = parent;
  EXPECT(&child.around(robot) == &parent.around(robot));
  child.set("row", object_of("row", {ball_at(4)}));
  parent.set("lone", object_of("lone", {ball_at(1)}));
  EXPECT_NEAR(gap(child), 4, 1e-9);
  EXPECT(parent.around(robot).object_of(nearest(parent).body_b).name == "lone");
  const Surroundings* edited = &parent.around(robot);
  const Stamp before = edited->stamp();
  parent.set("lone", nullptr);
  EXPECT(&parent.around(robot) == edited && edited->stamp() != before);
  EXPECT_NEAR(gap(parent), 2, 1e-9);

  child.set("bad", object_of("bad", {}, "torn"));
  EXPECT_THROWS("object \"bad\": torn", gap(child));
  child.set("bad", object_of("bad", {ball_at(1), ball_at(std::nan(""))}));
  EXPECT_THROWS("object \"bad\"", gap(child));
  child.set("bad", nullptr);
  EXPECT_NEAR(gap(child), 4, 1e-9);

  parent.set("row", object_of("row", {ball_at(100)}));
  std::atomic<int> right{0};
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int x = 1; x <= 50; ++x) {
        Obstacles own = parent;
        own.set("new", object_of("new", {ball_at(x)}));
        right += std::abs(gap(own) - x) < 1e-9 && std::abs(gap(parent) - 100) < 1e-9;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT(right == 200);
}

double distance_to(const Volume& volume, const PlacedTree& part) {
  if (!part.tree) return bpa::unlimited;
  return bpa::distance(volume.shape->tree, volume.pose, part.tree, part.pose).distance;
}

// Each need gets the answers that the whole would give.
void expect_the_same_distances(const PlacedShape& unbounded, const PlacedTree& whole,
                               Random& random) {
  const auto stick =
      shape_of(bpa::Tree::group({bpa::Tree::box(0.3, 0.05, 0.1)}, {bpa::Pose(0.2, 0.1, 0)}));
  for (int round = 0; round < 100; ++round) {
    std::vector<Volume> volumes;
    for (int i = 0; i < 3; ++i)
      volumes.push_back({stick.get(), unbounded.pose * random_pose(random, 1), 0.1});
    const PlacedTree within = nearby_part(unbounded, volumes, Need::all);
    for (Volume& volume : volumes) volume.reach = kMaxValue;
    const PlacedTree each = nearby_part(unbounded, volumes, Need::nearest_to_each);
    const PlacedTree any = nearby_part(unbounded, volumes, Need::nearest_to_any);
    double least = bpa::unlimited, least_found = bpa::unlimited;
    for (const Volume& volume : volumes) {
      const double distance = distance_to(volume, whole);
      EXPECT_NEAR(std::min(distance_to(volume, within), 0.1), std::min(distance, 0.1), 1e-6);
      EXPECT_NEAR(distance_to(volume, each), distance, 1e-6);
      least = std::min(least, distance);
      least_found = std::min(least_found, distance_to(volume, any));
    }
    EXPECT_NEAR(least_found, least, 1e-6);
  }
}

void the_nearby_part_stands_for_the_whole() {
  Random random(4);
  const auto octree = std::make_shared<octomap::OcTree>(0.0625);
  const PlacedShape map{std::make_shared<Shape>(Shape{{}, {}, {}, octree}),
                        random_pose(random, 100)};
  const auto mark = [&](const Vector3d& point, bool is_occupied) {
    octree->updateNode(point.x(), point.y(), point.z(), is_occupied);
  };
  for (int i = 0; i < 600; ++i) mark(random_point(random, 1), i % 3 == 0);
  // Eight equal voxels become one of twice the size.
  for (int i = 0; i < 8; ++i)
    mark(Vector3d(i & 1, i >> 1 & 1, i >> 2) / 16 + Vector3d::Constant(0.01), true);
  std::vector<double> centres, halves;
  for (auto leaf = octree->begin_leafs(); leaf != octree->end_leafs(); ++leaf) {
    if (!octree->isNodeOccupied(*leaf)) continue;
    centres.insert(centres.end(), {leaf.getX(), leaf.getY(), leaf.getZ()});
    halves.push_back(leaf.getSize() / 2);
  }
  EXPECT(std::count(halves.begin(), halves.end(), 0.0625) == 1);
  EXPECT(voxels_of(*octree).info().parts == halves.size());
  bpa_cloud cloud = bpa::cloud(centres, 0, BPA_CLOUD_CUBES);
  cloud.radii = halves.data();
  expect_the_same_distances(map, {bpa::Tree(cloud), map.pose}, random);

  const Eigen::Hyperplane<double, 3> plane(Vector3d::UnitZ(), -0.3);
  const PlacedShape wall{std::make_shared<Shape>(Shape{{}, {}, plane, {}}), map.pose};
  expect_the_same_distances(wall, {bpa::Tree::box(10, 10, 0), map.pose * at(0, 0, 0.3)}, random);
}

}  // namespace

int main() {
  legs_follow_the_interpolation();
  a_differential_drive_turns_drives_and_turns();
  odd_ends_are_visited_or_refused();
  shapes_of_one_link_hit_only_others();
  allowed_pairs_agree_with_a_look_up_for_each();
  a_finder_follows_edits_in_place();
  a_load_becomes_bodies_where_its_guests_were();
  obstacles_are_shared_until_they_change();
  the_nearby_part_stands_for_the_whole();
  std::puts("The MoveIt plugin's logic passed.");
}
