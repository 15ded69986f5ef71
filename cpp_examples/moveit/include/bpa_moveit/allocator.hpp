// libbpa as MoveIt's collision detector, for programs that do not load it by name:
//   scene->allocateCollisionDetector(bpa_moveit::make_allocator());
#pragma once

#include <moveit/collision_detection/collision_detector_allocator.hpp>

namespace bpa_moveit {

// Which closed meshes have an inside. The rest are surfaces, as all are to FCL.
enum class Solids {
  none,   // The plugin "bpa_surfaces".
  robot,  // The plugin "bpa": links and attached bodies.
  all,    // The plugin "bpa_solid".
};

collision_detection::CollisionDetectorAllocatorPtr make_allocator(Solids solids = Solids::robot);

}  // namespace bpa_moveit
