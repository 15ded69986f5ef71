#include "plan/built_in.hpp"

#include "support/bpa_pose.hpp"
#include "support/tree_of.hpp"

namespace plan {
namespace {

using support::kPi;
using support::tree_of;
using support::Vec3;

// A ring with a gap about +x, and a knob on each end.
support::Mesh make_horseshoe(double radius, double thickness, double half_gap) {
  const support::Mesh ring = support::make_torus(radius, thickness, 4000);
  support::Mesh horseshoe{ring.vertices, {}};
  for (const auto& triangle : ring.triangles) {
    const Vec3 corner = ring.vertices[triangle[0]];
    if (std::abs(std::atan2(corner.y, corner.x)) > half_gap) {
      horseshoe.triangles.push_back(triangle);
    }
  }
  for (double angle : {-half_gap, half_gap}) {
    horseshoe.append(support::make_sphere(1.4 * thickness, 500),
                     {Vec3{std::cos(angle), std::sin(angle), 0} * radius});
  }
  return horseshoe;
}

// Four slabs in the plane x = 0, laid like a pinwheel round a square window.
support::Mesh make_wall(double side, double window, double thickness) {
  const double wide = (side + window) / 2, high = (side - window) / 2;
  support::Mesh wall;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const support::Rotation turn = support::about({1, 0, 0}, quarter * kPi / 2);
    wall.append(support::make_box({thickness, wide, high}),
                {turn * Vec3{0, high / 2, wide / 2}, turn});
  }
  return wall;
}

// Upright with its joints at 0. Links that are not neighbours are tested against each other.
constexpr char kArm[] = R"(<robot name="arm">
  <link name="base"><collision><origin xyz="0 0 0.06"/>
    <geometry><cylinder radius="0.12" length="0.12"/></geometry></collision></link>
  <link name="turret"><collision><origin xyz="0 0 0.11"/>
    <geometry><capsule radius="0.07" length="0.2"/></geometry></collision></link>
  <link name="upper arm"><collision><origin xyz="0 0 0.225"/>
    <geometry><capsule radius="0.05" length="0.45"/></geometry></collision></link>
  <link name="elbow"><collision><origin xyz="0 0 0.07"/>
    <geometry><capsule radius="0.045" length="0.14"/></geometry></collision></link>
  <link name="forearm"><collision><origin xyz="0 0 0.1"/>
    <geometry><capsule radius="0.035" length="0.2"/></geometry></collision></link>
  <link name="wrist"><collision><origin xyz="0 0 0.04"/>
    <geometry><capsule radius="0.03" length="0.08"/></geometry></collision></link>
  <link name="hand">
    <collision><origin xyz="0 0 0.02"/><geometry><box size="0.08 0.04 0.02"/></geometry></collision>
    <collision><origin xyz="0.025 0 0.06"/><geometry><box size="0.01 0.02 0.07"/></geometry></collision>
    <collision><origin xyz="-0.025 0 0.06"/><geometry><box size="0.01 0.02 0.07"/></geometry></collision>
  </link>
  <joint name="pan" type="revolute"><parent link="base"/><child link="turret"/>
    <origin xyz="0 0 0.12"/><axis xyz="0 0 1"/><limit lower="-3" upper="3"/></joint>
  <joint name="lift" type="revolute"><parent link="turret"/><child link="upper arm"/>
    <origin xyz="0 0 0.23"/><axis xyz="0 1 0"/><limit lower="-2" upper="2"/></joint>
  <joint name="bend" type="revolute"><parent link="upper arm"/><child link="elbow"/>
    <origin xyz="0 0 0.45"/><axis xyz="0 1 0"/><limit lower="-2.6" upper="2.6"/></joint>
  <joint name="roll" type="revolute"><parent link="elbow"/><child link="forearm"/>
    <origin xyz="0 0 0.2"/><axis xyz="0 0 1"/><limit lower="-3" upper="3"/></joint>
  <joint name="flex" type="revolute"><parent link="forearm"/><child link="wrist"/>
    <origin xyz="0 0 0.2"/><axis xyz="0 1 0"/><limit lower="-2" upper="2"/></joint>
  <joint name="twist" type="continuous"><parent link="wrist"/><child link="hand"/>
    <origin xyz="0 0 0.1"/><axis xyz="0 0 1"/></joint>
</robot>)";

// Two by two pigeonholes that open towards the arm.
support::Mesh make_shelves() {
  support::Mesh shelves;
  for (const double z : {0.2, 0.5, 0.8}) {
    shelves.append(support::make_box({0.92, 0.35, 0.02}), {{0, 0.8, z}});
  }
  for (const double x : {-0.45, 0.0, 0.45}) {
    shelves.append(support::make_box({0.02, 0.35, 0.8}), {{x, 0.8, 0.4}});
  }
  return shelves;
}

}  // namespace

Problem horseshoe_problem() {
  bpa::Scene scene;
  const uint32_t wall = scene.add("the wall", tree_of(make_wall(2.2, 0.32, 0.04)));
  const uint32_t horseshoe = scene.add("the horseshoe", tree_of(make_horseshoe(0.4, 0.05, 0.7)));
  // Too tight for the horseshoe to go round the wall.
  const Space space({horseshoe, {-1.3, -0.6, -0.6}, {1.3, 0.6, 0.6}, 0.47});
  const auto upright_at = [](double x) {
    return Configuration{x, 0, 0, std::sqrt(0.5), 0, 0, std::sqrt(0.5)};
  };
  return {std::move(scene), {wall}, {horseshoe}, space, upright_at(-1.3), upright_at(1.3)};
}

Problem arm_problem() {
  bpa::Scene scene;
  const uint32_t root = scene.add_robot(kArm), hand = scene.find("hand");
  std::vector<uint32_t> movers = links_with_geometry(scene, root);
  const support::Pose grasp{{0, 0, 0.15}, support::about({0, 1, 0}, kPi / 2)};
  const uint32_t ring = scene.add("the ring", tree_of(support::make_torus(0.08, 0.02, 2000)),
                                  to_bpa(support::from_bpa(scene.body(hand).pose) * grasp));
  scene.attach(ring, hand);
  scene.allow(ring, hand);
  movers.push_back(ring);
  const uint32_t shelves = scene.add("the shelves", tree_of(make_shelves()));
  const uint32_t floor = scene.add("the floor", bpa::Tree::box(1.1, 1.3, 0.02), {0, 0.4, -0.011});
  const Space space(scene.joints(root));
  // Lift, bend and flex add up to a quarter turn, which holds the hand level.
  const Configuration start{1.27, 0.81, 1.69, 0, -0.93, 0}, goal{1.87, 0.4, 1.45, 0, -0.28, 0};
  return {std::move(scene), {shelves, floor}, movers, space, start, goal};
}

}  // namespace plan
