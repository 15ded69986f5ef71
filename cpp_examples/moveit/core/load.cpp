#include "load.hpp"

#include <algorithm>

namespace bpa_moveit {
namespace {

// Attaching takes as long as guests lose in about this many queries, and one more for each part.
constexpr size_t kQueriesToRepay = 1000;

}  // namespace

Load::Load(std::vector<Item> items) : items_(std::move(items)), enough_(kQueriesToRepay) {
  for (const auto& [frame, placed] : items_) {
    guests_.push_back({placed.shape->tree, bpa::Pose(placed.pose), frame, 0});
    enough_ += info_of(placed.shape->tree).parts;
  }
}

std::shared_ptr<const Load::Laden> Load::laden(const bpa::Scene& scene, Stamp stamp) {
  auto use = std::find_if(uses_.begin(), uses_.end(),
                          [&](const Use& it) { return it.scene == &scene && it.stamp == stamp; });
  if (use == uses_.end()) *--use = {&scene, stamp, 0, nullptr};
  std::rotate(uses_.begin(), use, use + 1);
  if (++uses_[0].count == enough_) uses_[0].laden = put_in(scene);
  return uses_[0].laden;
}

std::shared_ptr<const Load::Laden> Load::put_in(const bpa::Scene& scene) const {
  Laden laden{scene, {}};
  for (const bpa_guest& guest : guests_) {
    const bpa::Pose pose = isometry_of(scene.body(guest.parent).pose) * isometry_of(guest.offset);
    laden.bodies.push_back(laden.scene.add({}, guest.tree, pose));
    laden.scene.attach(laden.bodies.back(), guest.parent);
  }
  return std::make_shared<const Laden>(std::move(laden));
}

}  // namespace bpa_moveit
