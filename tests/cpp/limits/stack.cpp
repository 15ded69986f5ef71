// Measures the stack of every query, and fails if one takes more than the header promises.
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <map>

#include "limits/snake.hpp"
#include "support/bpa_pose.hpp"
#include "support/random.hpp"
#include "support/tree_of.hpp"

namespace {

// What the header promises, and the most that each call has taken.
struct Ledger {
  const char* title;
  size_t promise;
  std::map<std::string, size_t> most_bytes{};
};
Ledger usual{"With no negative margin", 256 << 10}, overlapping{"With one", 384 << 10};

// Runs on a painted stack, and notes how much of the paint is gone.
void measure(Ledger& ledger, const char* name, const std::function<void()>& query) {
  constexpr uint64_t kPaint = 0xa5c3'96e1'5a3c'691e;
  static std::vector<uint64_t> stack(2 * overlapping.promise / sizeof kPaint);
  static uintptr_t top;
  std::fill(stack.begin(), stack.end(), kPaint);
  pthread_attr_t attributes;
  pthread_t thread;
  const auto run = [](void* function) -> void* {
    top = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  std::function<void()> copy = query;
  if (pthread_attr_init(&attributes) ||
      pthread_attr_setstack(&attributes, stack.data(), stack.size() * sizeof kPaint) ||
      pthread_create(&thread, &attributes, run, &copy) || pthread_join(thread, nullptr)) {
    throw std::runtime_error("could not run a thread");
  }
  const auto used = std::find_if(stack.begin(), stack.end(), [](auto it) { return it != kPaint; });
  size_t& most = ledger.most_bytes[name];
  most = std::max<size_t>(most, top - reinterpret_cast<uintptr_t>(&*used));
}

// In a macro, so that a call is also its own name.
#define MEASURE(call, ...) measure(ledger, #call, [&] { (void)call(__VA_ARGS__); })

const std::vector<bpa_ray> kRays(100, {{3, 0.02, 0.03}, {-1, 0, 0}, bpa::unlimited});

// Each has about `parts` parts, and is 1 across.
std::vector<bpa::Tree> large_trees(size_t parts) {
  const support::Mesh ring = support::make_torus(0.35, 0.15, parts);
  std::vector<bpa::Tree> trees;
  trees.push_back(support::tree_of(ring));
  trees.push_back(support::tree_of(support::make_sphere(0.5, parts)));
  trees.emplace_back(bpa::cloud(ring.vertices_f32(), 0.001, BPA_CLOUD_CUBES));
  trees.emplace_back(bpa::cloud(ring.vertices_f32(), 0.001, BPA_CLOUD_SPHERES));
  const auto side = static_cast<size_t>(std::sqrt(parts / 2.0));
  std::vector<double> heights(side * side);
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = 0.1 * std::sin(9.0 * (i % side) / side);
  trees.push_back(bpa::Tree::height_field(heights, side, 1.0 / side, 1.0 / side, -0.2));
  // A group's own tree stands on its members', of which it may have a million.
  const bpa::Tree bead = bpa::Tree::sphere(0.001);
  std::vector<const bpa_tree*> members{trees[0]};
  std::vector<bpa::Pose> poses(1);
  support::Random random(1);
  while (members.size() < std::min<size_t>(parts / 16, 1'000'000)) {
    members.push_back(bead);
    poses.push_back(support::to_bpa({random.direction() * 0.2}));
  }
  trees.push_back(bpa::Tree::group(members, poses));
  return trees;
}

void measure_pair(const bpa_tree* a, const bpa::Pose& far, const bpa_tree* b,
                  const bpa::Pose& near) {
  using namespace bpa;
  Ledger& ledger = usual;
  const Pose origin;
  std::vector<bpa_ray_hit> hits;
  MEASURE(cast_rays, a, origin, kRays, hits);
  MEASURE(sweep, a, origin, origin, b, far, near);
  for (const Pose& pose : {far, near}) {
    MEASURE(query, a, origin, b, pose);
    MEASURE(query, a, origin, b, pose, 0.001);
    MEASURE(distance, a, origin, b, pose, unlimited, BPA_SIGNED);
    MEASURE(contacts, a, origin, b, pose, 0, [](const bpa_contact&) { return true; });
  }
}

void measure_scene(Ledger& ledger, const bpa::Scene& scene, const bpa_state& from,
                   const bpa_state& to, const bpa_tree* guest_tree, size_t guest_count = 1) {
  std::vector<bpa_guest> guests;
  while (guests.size() < guest_count) {
    const bpa::Pose aside(0, 9, 2 * static_cast<double>(guests.size()));
    guests.push_back({guest_tree, aside, BPA_NONE, 0});
  }
  bpa::Options options{BPA_SIGNED, 0.001, 0, guests, {}};
  bpa_pair pair;
  double time;
  std::vector<int8_t> results;
  std::vector<bpa_ray_hit> hits;
  bpa::Gradients gradients;
  const auto rows = [](const bpa_state& state) {
    return bpa::States({state.bodies, state.body_count}, {state.poses, state.body_count},
                       {state.joints, state.joint_count}, {state.values, state.joint_count});
  };
  MEASURE(scene.query, to, options, &pair);
  MEASURE(scene.distance, from, options);
  MEASURE(scene.distance, to, options);
  MEASURE(scene.pairs, to, options, [](const bpa_pair&) {});
  MEASURE(scene.gradients, to, options, 8, gradients);
  MEASURE(scene.cast_rays, to, kRays, hits, options);
  MEASURE(scene.sweep, from, to, options);
  MEASURE(scene.sweep, from, to, options, 0, &time, &pair);
  MEASURE(scene.query_many, rows(to), results, options);
  MEASURE(scene.sweep_many, rows(from), rows(to), results, options);
  std::vector<double> positions(from.values, from.values + from.joint_count);
  positions.insert(positions.end(), to.values, to.values + to.joint_count);
  const std::vector<double> times{0, 1}, rest(positions.size());
  const bpa::Trajectory curve({from.joints, from.joint_count}, times, positions, rest, rest);
  if (from.joint_count > 0) MEASURE(scene.sweep_trajectory, curve, options, 0, &time, &pair);
}

// A free body and a robot's link each come from afar to 1% into `a`, in a crowd.
void measure_contact(const bpa_tree* a, const bpa_tree* b, const bpa::Scene& crowd) {
  const bpa::Pose origin, far(0.1, 0.2, 3, 0.1, 0.2, 0.3, 1), middle(0.1, 0.2, 0, 0.1, 0.2, 0.3, 1);
  double time = 0;
  (void)bpa::sweep(a, origin, origin, b, far, middle, 0, 0, &time);
  bpa::Pose near = middle;
  near.position[2] = far.position[2] * (1 - time) - 0.01;
  measure_pair(a, far, b, near);

  bpa::Scene scene = crowd;
  const uint32_t fixed = scene.add("", a), free = scene.add("", b, far);
  const auto with_margins = [&](uint32_t mover, const bpa_state& from, const bpa_state& to) {
    // A state of many poses takes other routes.
    for (const size_t guests : {1, 40}) measure_scene(usual, scene, from, to, b, guests);
    scene.pair_margin(fixed, mover, -0.005);
    for (const size_t guests : {1, 40}) measure_scene(overlapping, scene, from, to, b, guests);
  };
  with_margins(free, bpa::State(free, far), bpa::State(free, near));
  scene.remove(free);

  const support::Vec3 down = inverse(support::from_bpa(far).rotation) * support::Vec3{0, 0, -1};
  bpa_link links[2] = {};
  links[0].origin = origin;
  links[1] = {nullptr, nullptr,       b, far, {down.x, down.y, down.z}, 0, 3, 0, 0,
              0,       BPA_PRISMATIC, 0, 0};
  const uint32_t joint[] = {scene.build_robot(links) + 1};
  const double start[] = {0}, end[] = {far.position[2] - near.position[2]};
  with_margins(joint[0], bpa::State(joint, start), bpa::State(joint, end));
}

// Curls up until its ends meet.
void measure_snake(size_t links, const std::vector<bpa::Tree>& shapes) {
  bpa::Scene scene;
  std::vector<const bpa_tree*> trees;
  while (trees.size() + 1 < links) trees.push_back(shapes[trees.size() % shapes.size()]);
  const std::vector<uint32_t> joints = limits::add_snake(scene, trees, 1.5);
  std::vector<double> from(joints.size()), to(joints.size());
  for (size_t i = 0; i < joints.size(); i += 2) {
    to[i] = 4 * support::kPi / static_cast<double>(joints.size() - 2);
    from[i] = to[i] * (1 - 5.0 / static_cast<double>(links));
  }
  measure_scene(usual, scene, bpa::State(joints, from), bpa::State(joints, to), shapes[0]);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("give the parts of the largest trees, such as 2e7");
  const auto parts = static_cast<size_t>(std::stod(arguments[1]));
  std::vector<bpa::Tree> small;
  small.push_back(support::tree_of(support::make_knot(500)));
  small.push_back(support::tree_of(support::make_cube(0.5)));
  small.push_back(bpa::Tree::sphere(0.4));
  small.push_back(bpa::Tree::cylinder(0.4, 0.8));
  const std::vector<bpa::Tree> large = large_trees(parts);
  std::printf("A mesh of %zu triangles has %u levels\n", large[0].info().parts,
              large[0].info().depth);
  const char* least_height = std::getenv("BPA_LEAST_HEIGHT");
  if (least_height != nullptr && small[0].info().depth <= std::stoul(least_height)) {
    throw std::runtime_error("BPA_LEAST_HEIGHT needs the cargo feature `reference`");
  }

  bpa::Scene crowd;
  support::Random random(1);
  for (size_t i = 0; i < parts / 100; ++i) {
    crowd.add("", small[2], support::to_bpa({random.direction() * random.uniform(20, 200)}));
  }
  for (const bpa::Tree& a : large) {
    measure_contact(a, a, crowd);
    if (&a != &large[0]) measure_contact(a, large[0], crowd);
    for (const bpa::Tree& b : small) measure_contact(a, b, crowd);
  }
  // The most that need no allocation, and the most of all.
  measure_snake(255, small);
  measure_snake(std::clamp<size_t>(parts / 100, 300, 2048), small);

  bool is_kept = true;
  for (const Ledger& ledger : {usual, overlapping}) {
    std::printf("%s, of %zu KiB:\n", ledger.title, ledger.promise >> 10);
    for (const auto& [name, bytes] : ledger.most_bytes) {
      std::printf("%5zu KiB  %s\n", (bytes + 1023) >> 10, name.c_str());
      is_kept &= bytes <= ledger.promise;
    }
  }
  return is_kept ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "measure_stack: %s\n", error.what());
  return 2;
}
