// The shapes that a robot holds. They are guests at first, which need no preparing. Once a scene
// has been asked about them often enough to repay it, they become bodies of a copy of that scene.
#pragma once

#include <array>
#include <vector>

#include "shape.hpp"
#include "stamp.hpp"

namespace bpa_moveit {

// For one thread.
class Load {
 public:
  // A shape that has a tree, in a body's frame.
  struct Item {
    uint32_t frame;
    PlacedShape placed;
  };

  struct Laden {
    bpa::Scene scene;
    // One for each item.
    std::vector<uint32_t> bodies;
  };

  explicit Load(std::vector<Item> items);

  const std::vector<Item>& items() const { return items_; }
  const std::vector<bpa_guest>& guests() const { return guests_; }

  // Counts a query of a scene, whose stamp changes whenever it does. Null until there were enough.
  std::shared_ptr<const Laden> laden(const bpa::Scene& scene, Stamp stamp);

 private:
  struct Use {
    const bpa::Scene* scene = nullptr;
    Stamp stamp = Stamp::none;
    size_t count = 0;
    std::shared_ptr<const Laden> laden;
  };

  std::shared_ptr<const Laden> put_in(const bpa::Scene& scene) const;

  std::vector<Item> items_;
  std::vector<bpa_guest> guests_;
  size_t enough_;
  // The newest first. A planner asks of the world and of the robot, and of a second world at times.
  std::array<Use, 3> uses_;
};

}  // namespace bpa_moveit
