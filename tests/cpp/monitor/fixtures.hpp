// What the tests make their robots, clouds and tf trees with. Header only.
#pragma once

#include "monitor/monitor.hpp"

namespace monitor::fixtures {

constexpr double kNow = 100;

// A tf tree whose frames slide along x at steady speeds, and never turn.
struct SlidingFrames : Frames {
  struct Frame {
    std::string parent;
    double x = 0, speed = 0;  // at kNow
  };

  std::string parent(const std::string& frame) const override {
    return frames.count(frame) ? frames.at(frame).parent : "";
  }
  Stamped newest(const std::string& target, const std::string& source) const override {
    return {at(target, source, stamp, 0), stamp};
  }
  bpa::Pose at(const std::string& target, const std::string& source, double time,
               double) const override {
    const auto climb = [&](std::string frame) {
      double x = 0;
      for (; frames.count(frame); frame = parent(frame)) {
        x += frames.at(frame).x + frames.at(frame).speed * (time - kNow);
      }
      return std::pair(frame, x);
    };
    const auto from = climb(target), to = climb(source);
    if (from.first != to.first || time > stamp) throw std::runtime_error("no transform");
    return {to.second - from.second, 0, 0};
  }

  std::map<std::string, Frame> frames;
  double stamp = kNow;
};
inline const SlidingFrames kNoFrames;

template <class Scalar>
Cloud view(const std::vector<Scalar>& xyz, double stamp = kNow) {
  constexpr uint32_t size = sizeof(Scalar);
  constexpr uint8_t type = size == 4 ? Field::kFloat32 : Field::kFloat64;
  const auto count = static_cast<uint32_t>(xyz.size() / 3);
  return {stamp,
          "camera",
          {{"x", 0, type}, {"y", size, type}, {"z", 2 * size, type}},
          count,
          1,
          3 * size,
          3 * size * count,
          false,
          {reinterpret_cast<const uint8_t*>(xyz.data()), xyz.size() * size}};
}

inline Settings with_more(Settings settings, const std::string& xml) {
  settings.urdf.insert(settings.urdf.rfind("</robot>"), xml);
  return settings;
}

inline std::string joint(const std::string& name, const std::string& type,
                         const std::string& parent, const std::string& child,
                         const std::string& more = "") {
  return "<joint name='" + name + "' type='" + type + "'><parent link='" + parent +
         "'/><child link='" + child + "'/><limit lower='-9' upper='9' effort='1' velocity='1'/>" +
         more + "</joint>";
}

// With a ball of radius 0.1, at `xyz`.
inline std::string link(const std::string& name, const std::string& xyz = "0 0 0") {
  return "<link name='" + name + "'><collision><origin xyz='" + xyz +
         "'/><geometry><sphere radius='0.1'/></geometry></collision></link>";
}

}  // namespace monitor::fixtures
