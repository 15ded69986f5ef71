#include "plan/picture.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "plan/png.hpp"
#include "support/bpa_pose.hpp"

namespace plan {
namespace {

using support::Vec3;

constexpr int kMoments = 5;
constexpr double kLongSide = 640;
const Vec3 kPaper{255, 255, 255}, kGlass{185, 195, 205}, kFirst{30, 120, 235}, kLast{250, 130, 20};
const Vec3 kLamp = support::unit({-1, 2, 4});

// Turns the world so that the view is along -z, with x to the right and y up.
const support::Rotation kView = support::about({1, 0, 0}, -1.2) * support::about({0, 0, 1}, -0.7);

// Coloured bodies in the view's frame.
class Layer {
 public:
  struct Spot {
    double depth = INFINITY;
    Vec3 colour = kPaper;
  };

  void add(const bpa::Body& body, Vec3 colour, support::Box& bounds) {
    const bpa::Pose pose = to_bpa(support::Pose{{}, kView} * support::from_bpa(body.pose));
    colours_.resize(scene_.add("", body.tree, pose) + 1, colour);
    add_corners(bounds, body.tree, pose);
  }

  Spot look(double x, double y, double front, double back, double pixel) const {
    const bpa::Pose from(x, y, front), to(x, y, back);
    Spot spot;
    bpa_pair hit;
    if (!scene_.sweep({eye_, from}, {eye_, to}, {}, pixel / 4, &spot.depth, &hit)) return {};
    const double light = std::abs(dot(support::to_vec3(hit.contact.normal), kLamp));
    spot.colour = colours_[hit.body_a == eye_ ? hit.body_b : hit.body_a] * (0.4 + 0.6 * light);
    return spot;
  }

 private:
  bpa::Scene scene_;
  uint32_t eye_ = scene_.add("", bpa::Tree::sphere(0));
  std::vector<Vec3> colours_;
};

Configuration along(const Space& space, const Path& path, double share) {
  const auto edge = [&](size_t i) { return space.distance(path[i - 1].data(), path[i].data()); };
  double left = 0;
  for (size_t i = 1; i < path.size(); ++i) left += share * edge(i);
  Configuration at = path.back();
  for (size_t i = 1; i < path.size() && left >= 0; left -= edge(i++)) {
    if (left < edge(i))
      space.interpolate(path[i - 1].data(), path[i].data(), left / edge(i), at.data());
  }
  return at;
}

}  // namespace

void write_picture(const std::string& png_path, const Problem& problem, const Path& path) {
  Layer glass, movers;
  support::Box bounds;
  for (uint32_t id : problem.obstacles) glass.add(problem.scene.body(id), kGlass, bounds);
  for (int moment = 0; moment < kMoments; ++moment) {
    const double share = moment / (kMoments - 1.0);
    const Configuration at = along(problem.space, path, share);
    for (uint32_t id : problem.movers) {
      movers.add(problem.scene.body(id, problem.space.state(at.data())),
                 kFirst + (kLast - kFirst) * share, bounds);
    }
  }

  const double border = std::max(bounds.diagonal() / 50, 1e-9);
  const Vec3 low = bounds.min - Vec3{border, border, border};
  const Vec3 high = bounds.max + Vec3{border, border, border}, size = high - low;
  const double pixel = std::max(size.x, size.y) / kLongSide;
  Image image{static_cast<uint32_t>(size.x / pixel), static_cast<uint32_t>(size.y / pixel), {}};
  image.rgb.resize(size_t{3} * image.width * image.height);
  std::atomic<uint32_t> next_row{0};
  const auto paint_rows = [&] {
    for (size_t row = 0; (row = next_row++) < image.height;) {
      char* out = &image.rgb[3 * row * image.width];
      for (uint32_t column = 0; column < image.width; ++column) {
        const double x = low.x + column * pixel, y = high.y - static_cast<double>(row) * pixel;
        const Layer::Spot mover = movers.look(x, y, high.z, low.z, pixel);
        const Layer::Spot pane = glass.look(x, y, high.z, low.z, pixel);
        const Vec3 colour =
            pane.depth < mover.depth ? (pane.colour + mover.colour) / 2 : mover.colour;
        for (int i = 0; i < 3; ++i) *out++ = static_cast<char>(std::lround(colour[i]));
      }
    }
  };
  std::vector<std::future<void>> painters(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& painter : painters) painter = std::async(std::launch::async, paint_rows);
  for (auto& painter : painters) painter.get();
  write_file(png_path, encode_png(image));
}

}  // namespace plan
