// What the planner moves: a free rigid body, or a robot's joints.
#pragma once

#include <utility>
#include <vector>

#include "bpa.hpp"
#include "support/random.hpp"

namespace plan {

// x y z qx qy qz qw for a rigid body; one value a joint for a robot.
using Configuration = std::vector<double>;
using Path = std::vector<Configuration>;

class Space {
 public:
  virtual ~Space() = default;
  virtual Configuration sample(support::Random& random) const = 0;
  virtual double distance(const Configuration& a, const Configuration& b) const = 0;
  // The motion that bpa_scene_sweep proves.
  virtual Configuration between(const Configuration& a, const Configuration& b,
                                double time) const = 0;
  // Points into `configuration`.
  virtual bpa::State state(const Configuration& configuration) const = 0;
};

class RigidSpace : public Space {
 public:
  // The body's origin stays in `bounds`; no point of it is farther than `reach` from that origin.
  RigidSpace(uint32_t body, support::Box bounds, double reach)
      : body_(body), bounds_(bounds), reach_(reach) {}

  Configuration sample(support::Random& random) const override {
    support::Pose pose{{}, random.rotation()};
    for (int axis = 0; axis < 3; ++axis) {
      pose.position[axis] = random.uniform(bounds_.min[axis], bounds_.max[axis]);
    }
    return pack(pose);
  }
  // Roughly how far the body's points travel.
  double distance(const Configuration& a, const Configuration& b) const override {
    double shift = 0, cosine = 0;
    for (int i = 0; i < 3; ++i) shift += (a[i] - b[i]) * (a[i] - b[i]);
    for (int i = 3; i < 7; ++i) cosine += a[i] * b[i];
    return std::sqrt(shift + 8 * reach_ * reach_ * std::abs(1 - std::abs(cosine)));
  }
  Configuration between(const Configuration& a, const Configuration& b,
                        double time) const override {
    return pack(support::interpolate(unpack(a), unpack(b), time));
  }
  bpa::State state(const Configuration& configuration) const override {
    return {body_, *reinterpret_cast<const bpa_pose*>(configuration.data())};
  }

  static Configuration pack(const support::Pose& pose) {
    const auto& [p, q] = pose;
    return {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
  }
  static support::Pose unpack(const Configuration& c) {
    return {{c[0], c[1], c[2]}, {c[3], c[4], c[5], c[6]}};
  }

 private:
  uint32_t body_;
  support::Box bounds_;
  double reach_;
};

class JointSpace : public Space {
 public:
  void add(uint32_t joint, double lower, double upper) {
    joints_.push_back(joint);
    ranges_.emplace_back(lower, upper);
  }

  Configuration sample(support::Random& random) const override {
    Configuration values;
    for (const auto& [lower, upper] : ranges_) values.push_back(random.uniform(lower, upper));
    return values;
  }
  double distance(const Configuration& a, const Configuration& b) const override {
    double square = 0;
    for (size_t i = 0; i < a.size(); ++i) square += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(square);
  }
  Configuration between(const Configuration& a, const Configuration& b,
                        double time) const override {
    Configuration values = a;
    for (size_t i = 0; i < a.size(); ++i) values[i] += (b[i] - a[i]) * time;
    return values;
  }
  bpa::State state(const Configuration& configuration) const override {
    return {joints_, configuration};
  }

 private:
  std::vector<uint32_t> joints_;
  std::vector<std::pair<double, double>> ranges_;
};

}  // namespace plan
