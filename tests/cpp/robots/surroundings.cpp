#include "robots/surroundings.hpp"

#include "support/peers/to_bpa.hpp"
#include "support/tree_of.hpp"

namespace robots {
namespace {

support::Mesh scaled(support::Mesh mesh, double factor) {
  for (support::Vec3& vertex : mesh.vertices) vertex = vertex * factor;
  return mesh;
}

// A wavy sheet 0.6 across, row by row.
std::vector<double> scan(int side) {
  std::vector<double> xyz;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const double x = 0.6 * column / side - 0.3, y = 0.6 * row / side - 0.3;
      xyz.insert(xyz.end(), {x, y, 0.05 * std::sin(15 * x) * std::cos(11 * y)});
    }
  }
  return xyz;
}

template <class Item>
const Item& choose(const std::vector<Item>& items, support::Random& random) {
  return items[random.below(items.size())];
}

}  // namespace

Furnisher::Furnisher() {
  support::Random random(1);
  meshes_.push_back(tree_of(support::make_torus(0.2, 0.03, 1000)));
  meshes_.push_back(tree_of(scaled(support::make_knot(3000), 0.4)));
  meshes_.push_back(tree_of(scaled(support::make_sliver_tube(), 0.5)));
  meshes_.push_back(tree_of(support::make_sphere(0.15, 500)));
  meshes_.push_back(tree_of(support::make_box({0.5, 0.4, 0.002})));
  meshes_.push_back(tree_of(support::make_cube(0.35)));
  meshes_.push_back(tree_of(support::make_cube(0.35), BPA_MESH_SURFACE));
  std::vector<double> heights(12 * 12), specks(3 * 40);
  for (double& height : heights) height = random.uniform(0, 0.1);
  meshes_.push_back(bpa::Tree::height_field(heights, 12, 0.04, 0.04, -0.02));

  for (double& coordinate : specks) coordinate = random.uniform(-0.3, 0.3);
  clouds_.emplace_back(bpa::cloud(scan(100), 0.003));
  clouds_.emplace_back(bpa::cloud(scan(30), 0.01, BPA_CLOUD_CUBES));
  clouds_.emplace_back(bpa::cloud(specks, 0));

  primitives_.push_back(bpa::Tree::sphere(0.08));
  primitives_.push_back(bpa::Tree::box(0.4, 0.3, 0));
  primitives_.push_back(bpa::Tree::box(0.1, 0.2, 0.3));
  primitives_.push_back(bpa::Tree::capsule(0.001, 0.6));
  primitives_.push_back(bpa::Tree::capsule(0.05, 0.2));
  primitives_.push_back(bpa::Tree::cylinder(0.15, 0.02));
  primitives_.push_back(bpa::Tree::cone(0.1, 0.3));
  primitives_.push_back(bpa::Tree::ellipsoid(0.05, 0.1, 0.2));
  primitives_.push_back(
      bpa::Tree::group({primitives_[0], primitives_[3], meshes_[0]}, {{0.1, 0, 0}, {}, {}}));
}

Surroundings Furnisher::furnish(const Workload& workload, support::Random& random) const {
  const Robot& robot = workload.robot;
  const Problem& problem = choose(workload.problems, random);
  Surroundings made{robot.scene, {}, robot.state_near(problem.goal, 0, random)};
  bpa::Scene& scene = made.scene;
  const auto is_blocked = [&] { return scene.query({robot.joint_ids, made.home}, made.options); };
  const auto keep_if_clear = [&](uint32_t body) {
    if (is_blocked()) scene.remove(body);
  };
  if (random.chance(0.25)) {
    made.options.margin = random.log_uniform(1e-4, 0.03);
    made.options.self_margin = random.log_uniform(1e-4, 0.005);
    if (is_blocked()) made.options.self_margin = 0;
    scene.pad(choose(robot.joint_ids, random), 0.01);
  }
  if (random.chance(0.25)) {
    const uint32_t hand = robot.joint_ids.back();
    const support::Pose grip = support::from_bpa(scene.body(hand).pose) * random.pose(0.15);
    const bpa::Tree& tree = choose(random.chance(0.5) ? primitives_ : meshes_, random);
    const uint32_t held = scene.add("", tree, peers::to_bpa(grip));
    scene.attach(held, hand);
    keep_if_clear(held);
  }
  const std::vector<bpa::Tree>* const kinds[] = {nullptr, &primitives_, &meshes_, &clouds_};
  const auto* const stock = kinds[random.below(std::size(kinds))];
  for (const auto& [kind, sizes, pose] : problem.obstacles) {
    if (!stock) {
      keep_if_clear(scene.add("", peers::to_bpa(kind, sizes), peers::to_bpa(pose)));
    } else if (random.chance(0.5)) {
      const support::Pose place = random.chance(0.5) ? pose : random.pose(0.8);
      keep_if_clear(scene.add("", choose(*stock, random), peers::to_bpa(place)));
    }
  }
  if (random.chance(0.25)) {
    keep_if_clear(scene.add("", bpa::Tree::halfspace(), {0, 0, random.uniform(-1.2, 0)}));
  }
  return made;
}

}  // namespace robots
