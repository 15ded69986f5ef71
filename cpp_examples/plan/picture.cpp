#include "plan/picture.hpp"

#include "support/picture.hpp"
#include "support/user_input.hpp"

namespace plan {
namespace {

constexpr int kMoments = 5;
constexpr support::Vec3 kFirst{30, 120, 235}, kLast{250, 130, 20};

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
  using support::Picture;
  Picture picture;
  for (uint32_t id : problem.obstacles) {
    const bpa::Body body = problem.scene.body(id);
    picture.add(Picture::kGlass, body.tree, body.pose, Picture::kGrey);
  }
  for (int moment = 0; moment < kMoments; ++moment) {
    const double share = moment / (kMoments - 1.0);
    const Configuration at = along(problem.space, path, share);
    for (uint32_t id : problem.movers) {
      const bpa::Body body = problem.scene.body(id, problem.space.state(at.data()));
      picture.add(Picture::kOpaque, body.tree, body.pose, kFirst + (kLast - kFirst) * share);
    }
  }
  support::write_file(png_path, support::encode_png(picture.image()));
}

}  // namespace plan
