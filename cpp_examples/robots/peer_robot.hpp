// A robot as an expert would check it with FCL or Coal: a fixed list of pairs, each behind a test
// of boxes. It reads the files with urdfdom, TinyXML and Assimp, and shares nothing with libbpa.
#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "robots/robot.hpp"
#include "support/mesh.hpp"

namespace robots {

// A rigid motion with its rotation as a matrix, row by row.
struct Frame {
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
  support::Vec3 position;
};

struct Part {
  peers::Shape shape;
  support::Box bounds;
  std::shared_ptr<const support::Mesh> mesh;  // none for a primitive
  size_t link = 0;
  Frame offset;
  // A corner of each piece of the mesh, found when first needed and shared by all copies.
  std::shared_ptr<std::vector<support::Vec3>> corners =
      std::make_shared<std::vector<support::Vec3>>();
};

struct PeerRobot {
  PeerRobot(const peers::Peer& peer, const Description& description,
            const std::vector<std::string>& joint_names);

  struct Link {
    std::string name;
    size_t parent = 0;
    size_t rigid_with = 0;  // the nearest link towards the root that has a moving joint, else 0
    Frame origin;
    support::Vec3 axis;
    bool slides = false;
    size_t value = 0;  // the joint is at state[value] * multiplier + offset
    double multiplier = 1, offset = 0;
  };

  const peers::Peer& peer;
  std::vector<Link> links;  // parents first
  std::vector<Part> parts;
  std::vector<std::pair<size_t, size_t>> self_pairs;
};

// For one thread at a time. As in libbpa, pairs that no joint moves are left out.
class PeerScene {
 public:
  PeerScene(const PeerRobot& robot, const std::vector<Obstacle>& obstacles);

  bool collides(const State& state);
  double clearance(const State& state);
  // Samples coarse to fine, `to` included and `from` left out.
  bool edge_collides(const State& from, const State& to, double samples_a_radian);
  // How often any mesh winds round a piece of another part, at most: 1 inside a closed shell.
  double enclosure(const State& state);

 private:
  struct Placed {
    Frame frame;
    peers::Transform pose;
    support::Vec3 centre, half;
  };
  struct Pair {
    size_t a, b;
    std::unique_ptr<peers::Pair> test;
  };

  void place(size_t part, const Frame& frame);
  void move_to(const State& state);
  support::Vec3 box_gap(const Pair& pair) const;
  double enclosure(size_t inner, size_t outer) const;

  const PeerRobot& robot_;
  std::vector<Part> parts_;
  std::vector<Placed> placed_;
  std::vector<Pair> pairs_;
  std::vector<Frame> link_frames_;
  std::vector<std::pair<double, size_t>> nearest_first_;
  State sample_;
};

// Calls `hits` on each of 1 to `count`, widest strides first, until one is true.
template <class Hits>
bool any_coarse_to_fine(size_t count, Hits hits) {
  if (count > 0 && hits(count)) return true;
  size_t stride = 1;
  while (stride * 2 < count) stride *= 2;
  for (; stride > 0; stride /= 2) {
    for (size_t i = stride; i < count; i += 2 * stride) {
      if (hits(i)) return true;
    }
  }
  return false;
}

}  // namespace robots
