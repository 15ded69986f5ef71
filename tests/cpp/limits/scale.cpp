// Prints time and memory at large sizes, and at a tenth of each.
#include <malloc.h>

#include <cstdio>
#include <ctime>

#include "limits/snake.hpp"
#include "support/bpa_pose.hpp"
#include "support/random.hpp"
#include "support/tree_of.hpp"

namespace {

struct Figure {
  const char* name;
  double value;
};
using Figures = std::vector<Figure>;

double heap_kib() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1024;
}

// Of the processor's time, for each of `count` calls.
template <class Work>
double microseconds(size_t count, Work work) {
  const std::clock_t start = std::clock();
  for (size_t i = 0; i < count; ++i) work(i);
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / count;
}

// A snake of concave meshes, 0.1 a link, among balls that it cannot reach while nearly straight.
struct Setting {
  static constexpr size_t kStates = 200;

  Setting(size_t link_count, size_t obstacle_count) : bend(0.1 / link_count) {
    const std::vector<const bpa_tree*> trees(link_count, link);
    const double before = heap_kib(), height = 0.1 * link_count;
    build_time = microseconds(1, [&](size_t) {
      joints = limits::add_snake(scene, trees, 0.1);
      for (size_t i = 0; i < obstacle_count; ++i) {
        const double angle = random.uniform(0, 2 * support::kPi);
        const double out = 0.15 + 0.02 * height + 0.2 * std::sqrt(i / height);
        scene.add("", ball,
                  {out * std::cos(angle), out * std::sin(angle), random.uniform(0, height)});
      }
    });
    memory = heap_kib() - before;
  }

  std::vector<double> rows(size_t count) {
    std::vector<double> values(count * joints.size());
    for (double& value : values) value = random.uniform(-bend, bend);
    return values;
  }

  Figures queries() {
    const std::vector<double> values = rows(kStates + 1);
    const auto state = [&](size_t i) {
      return bpa::State(joints, {&values[i * joints.size()], joints.size()});
    };
    const auto time = [&](auto hits) {
      return microseconds(kStates, [&](size_t i) {
        if (hits(i)) throw std::runtime_error("a hit would end a query early");
      });
    };
    return {
        {"Build, µs", build_time},
        {"Memory, KiB", memory},
        {"Clear state, µs", time([&](size_t i) { return scene.query(state(i)); })},
        {"Distance, µs",
         time([&](size_t i) { return scene.distance(state(i)).contact.distance <= 0; })},
        {"Clear edge, µs", time([&](size_t i) { return scene.sweep(state(i), state(i + 1)); })}};
  }

  Figures trajectory(size_t points) {
    const std::vector<double> positions = rows(points), velocities = rows(points),
                              pushes = rows(points);
    std::vector<double> times;
    while (times.size() < points) times.push_back(0.01 * times.size());
    const double before = heap_kib();
    const double time = microseconds(1, [&](size_t) {
      if (scene.sweep_trajectory({joints, times, positions, velocities, pushes})) {
        throw std::runtime_error("a hit would end the trajectory early");
      }
    });
    return {{"Clear trajectory, µs", time}, {"Memory, KiB", heap_kib() - before}};
  }

  const bpa::Tree link = support::tree_of(support::make_torus(0.03, 0.01, 500));
  const bpa::Tree ball = bpa::Tree::sphere(0.05);
  support::Random random{1};
  bpa::Scene scene;
  std::vector<uint32_t> joints;
  double bend, build_time = 0, memory = 0;
};

template <class Measure>
void compare(const char* what, size_t size, Measure measure) {
  const Figures tenth = measure(size / 10), whole = measure(size);
  std::printf("\n| %s | %zu | %zu |\n|---|--:|--:|\n", what, size / 10, size);
  for (size_t i = 0; i < whole.size(); ++i) {
    std::printf("| %s | %.1f | %.1f |\n", whole[i].name, tenth[i].value, whole[i].value);
  }
}

}  // namespace

int main() try {
  compare("Links", 500, [](size_t count) { return Setting(count, 100).queries(); });
  compare("Obstacles", 10'000, [](size_t count) { return Setting(7, count).queries(); });
  compare("Points", 100'000, [](size_t count) { return Setting(7, 100).trajectory(count); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "measure_scale: %s\n", error.what());
  return 1;
}
