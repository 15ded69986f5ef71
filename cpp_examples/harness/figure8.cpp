// The paper's figure 8: the time to find all colliding pairs, against the number of objects.
#include <bpa.hpp>
#include <chrono>
#include <cstdio>
#include <functional>

#include "harness/case.hpp"
#include "harness/reference/paper_trees.hpp"
#include "support/mesh.hpp"
#include "support/plot.hpp"

namespace {

using harness::require;
using harness::to_bpa;
using support::Mesh;
using support::Pose;

// Every object fits in a sphere of this diameter, and has this much room on average.
constexpr double kDiameter = 1.1, kVolume = 0.6;

using Frame = std::vector<Pose>;

struct Method {
  std::string name;
  double node_bytes;
  // Readies a frame of the first `count` objects. The function it returns counts the pairs that
  // hit.
  std::function<std::function<size_t(const Frame&)>(size_t count)> prepare;
};

// Knots, rings and balls. Each object has a tree of its own, as the paper's subject is memory.
Mesh make_object(size_t number) {
  const size_t triangles = 1000 + number * 37 % 2000;
  Mesh mesh = number % 3 == 0   ? support::make_knot(triangles)
              : number % 3 == 1 ? support::make_torus(0.4, 0.1, triangles)
                                : support::make_sphere(0.3, triangles);
  mesh.round_to_f32();
  return mesh;
}

// All but the scene call share this loop, with a test of bounding spheres before each pair.
template <class Hits>
auto pair_loop(Hits hits) {
  return [hits](size_t) {
    return [hits](const Frame& poses) {
      size_t count = 0;
      for (size_t a = 0; a < poses.size(); ++a) {
        for (size_t b = 0; b < a; ++b) {
          const support::Vec3 between = poses[a].position - poses[b].position;
          if (dot(between, between) < kDiameter * kDiameter)
            count += hits(a, poses[a], b, poses[b]);
        }
      }
      return count;
    };
  };
}

template <class Nodes>
Method paper_method(const char* name, const std::vector<Mesh>& meshes) {
  auto trees = std::make_shared<std::vector<reference::PaperTree<Nodes>>>();
  double bytes = 0;
  for (const Mesh& mesh : meshes) {
    std::vector<reference::Triangle> triangles;
    for (size_t i = 0; i < mesh.triangles.size(); ++i) triangles.push_back(mesh.corners(i));
    bytes += static_cast<double>(trees->emplace_back(triangles).node_bytes());
  }
  return {name, bytes, pair_loop([trees](size_t a, const Pose& at_a, size_t b, const Pose& at_b) {
            return (*trees)[a].hits((*trees)[b], inverse(at_a) * at_b);
          })};
}

void add_library_methods(const std::vector<Mesh>& meshes, std::vector<Method>& methods) {
  auto trees = std::make_shared<std::vector<bpa::Tree>>();
  double bytes = 0;
  for (const Mesh& mesh : meshes) {
    const std::vector<float> vertices = mesh.vertices_f32();
    trees->emplace_back(bpa::mesh(vertices, {mesh.triangles[0].data(), 3 * mesh.triangles.size()}));
    bytes += static_cast<double>(trees->back().info().node_bytes);
  }
  const auto query = [trees](size_t a, const Pose& at_a, size_t b, const Pose& at_b) {
    return bpa::query((*trees)[a], to_bpa(at_a), (*trees)[b], to_bpa(at_b));
  };
  const auto scene_call = [trees](size_t count) {
    bpa::Scene scene;
    std::vector<uint32_t> bodies;
    for (size_t i = 0; i < count; ++i) bodies.push_back(scene.add("", (*trees)[i]));
    return [scene, bodies](const Frame& frame) {
      std::vector<bpa_pose> poses;
      for (const Pose& pose : frame) poses.push_back(to_bpa(pose));
      size_t hits = 0;
      scene.pairs({bodies, poses}, {}, [&](const bpa_pair&) { ++hits; });
      return hits;
    };
  };
  methods.push_back({"libbpa, pair calls", bytes, pair_loop(query)});
  methods.push_back({"libbpa, scene call", bytes, scene_call});
}

std::vector<Method> make_methods(size_t objects) {
  std::vector<Mesh> meshes;
  double triangles = 0;
  for (size_t i = 0; i < objects; ++i) {
    triangles += static_cast<double>(meshes.emplace_back(make_object(i)).triangles.size());
  }
  std::vector methods{paper_method<reference::ClassicNodes>("classic", meshes),
                      paper_method<reference::CompressedNodes>("node-compressed", meshes),
                      paper_method<reference::FlagByteNodes>("the paper's", meshes)};
  add_library_methods(meshes, methods);
  for (Method& method : methods) method.node_bytes /= triangles;
  return methods;
}

// Enough frames that every count is timed on about as many pairs.
std::vector<Frame> make_frames(size_t count, size_t objects_in_all) {
  support::Random random(count);
  const double half = std::cbrt(kVolume * static_cast<double>(count)) / 2;
  std::vector<Frame> frames(std::max<size_t>(1, objects_in_all / count), Frame(count));
  for (Frame& frame : frames) {
    for (Pose& pose : frame) pose = random.pose(half);
  }
  return frames;
}

// Each method's milliseconds a frame: the best of a few rounds, in which the methods take turns.
std::vector<double> measure(const std::vector<Method>& methods, const std::vector<Frame>& frames) {
  std::vector<double> best(methods.size(), INFINITY), hits(methods.size());
  for (int round = 0; round < 3; ++round) {
    for (size_t i = 0; i < methods.size(); ++i) {
      const auto detect = methods[i].prepare(frames[0].size());
      const auto start = std::chrono::steady_clock::now();
      hits[i] = 0;
      for (const Frame& frame : frames) hits[i] += static_cast<double>(detect(frame));
      const std::chrono::duration<double, std::milli> spent =
          std::chrono::steady_clock::now() - start;
      best[i] = std::min(best[i], spent.count() / static_cast<double>(frames.size()));
      // A pair within the library's tolerance may go either way.
      require(hits[i] > 0 && std::abs(hits[i] - hits[0]) <= hits[0] / 1000, methods[i].name,
              " finds ", hits[i], " pairs, and ", methods[0].name, " finds ", hits[0]);
    }
  }
  return best;
}

}  // namespace

int main(int count, char** words) try {
  const bool quick = count == 3 && std::string(words[2]) == "--quick";
  require(count == 2 || quick, "usage: figure8 PLOT.svg [--quick]");
  const size_t most = quick ? 50 : 1000;
  const std::vector<Method> methods = make_methods(most);
  std::vector<support::Series> lines;
  std::printf("%-22s", "ms a frame");
  for (const Method& method : methods) {
    std::printf("%20s", method.name.c_str());
    lines.push_back(
        {harness::text(method.name, " (", std::lround(method.node_bytes), " B a triangle)"),
         {},
         {}});
  }
  std::printf("\n%-22s", "node bytes a triangle");
  for (const Method& method : methods) std::printf("%20.1f", method.node_bytes);
  for (const size_t objects : {10, 20, 50, 100, 200, 500, 1000}) {
    if (objects > most) break;
    const std::vector<double> times = measure(methods, make_frames(objects, 3 * most));
    std::printf("\n%14zu objects", objects);
    for (size_t i = 0; i < methods.size(); ++i) {
      std::printf("%20.3f", times[i]);
      lines[i].x.push_back(static_cast<double>(objects));
      lines[i].y.push_back(times[i]);
    }
  }
  std::printf("\n");
  support::write_line_plot(words[1],
                           "Time to find all colliding pairs, with each tree's node bytes",
                           {"objects", true}, {"milliseconds", true}, lines);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
