// A picture of posed trees. Each pixel is a ray, so any finite shape can be drawn. Header only.
#pragma once

#include <array>
#include <vector>

#include "support/bpa_pose.hpp"
#include "support/png.hpp"

namespace support {

class Picture {
 public:
  // Glass shows what is opaque behind it, and marks show through everything.
  enum Layer { kOpaque, kGlass, kMarks };
  static constexpr Vec3 kGrey{185, 195, 205};

  // The camera is turned by `heading` about z, and looks a little down.
  explicit Picture(double heading = 0.7)
      : view_(about({1, 0, 0}, -1.2) * about({0, 0, 1}, -heading)) {}

  void add(Layer layer, const bpa_tree* tree, const bpa::Pose& pose, Vec3 colour) {
    const bpa::Pose seen = to_bpa(Pose{{}, view_} * from_bpa(pose));
    colours_[layer].resize(scenes_[layer].add("", tree, seen) + 1, colour);
    add_corners(bounds_, tree, seen);
  }

  Image image(double long_side = 640) const {
    const double border = std::max(bounds_.diagonal() / 50, 1e-9);
    const Vec3 low = bounds_.min - Vec3{border, border, border};
    const Vec3 high = bounds_.max + Vec3{border, border, border}, size = high - low;
    const double pixel = std::max(size.x, size.y) / long_side;
    Image image{static_cast<uint32_t>(size.x / pixel), static_cast<uint32_t>(size.y / pixel), {}};
    std::vector<bpa_ray> rays(image.width);
    std::array<std::vector<bpa_ray_hit>, 3> hits;
    for (uint32_t row = 0; row < image.height; ++row) {
      for (uint32_t column = 0; column < image.width; ++column) {
        rays[column] = {{low.x + column * pixel, high.y - row * pixel, high.z}, {0, 0, -1}, size.z};
      }
      for (const Layer layer : {kOpaque, kGlass, kMarks})
        scenes_[layer].cast_rays({}, rays, hits[layer]);
      for (uint32_t column = 0; column < image.width; ++column) {
        const bpa_ray_hit &body = hits[kOpaque][column], &pane = hits[kGlass][column],
                          &mark = hits[kMarks][column];
        Vec3 colour = shade(kOpaque, body);
        if (pane.distance < body.distance) colour = (colour + shade(kGlass, pane)) / 2;
        if (mark.body != BPA_NONE) colour = shade(kMarks, mark);
        for (int i = 0; i < 3; ++i) image.rgb += static_cast<char>(std::lround(colour[i]));
      }
    }
    return image;
  }

 private:
  Vec3 shade(Layer layer, const bpa_ray_hit& hit) const {
    if (hit.body == BPA_NONE) return {255, 255, 255};
    const double light = std::abs(dot(to_vec3(hit.normal), unit({-1, 2, 4})));
    return colours_[layer][hit.body] * (0.4 + 0.6 * light);
  }

  // Turns the world so that the view is along -z, with x to the right and y up.
  Rotation view_;
  std::array<bpa::Scene, 3> scenes_;
  std::array<std::vector<Vec3>, 3> colours_;
  Box bounds_;
};

}  // namespace support
