// The suites that MoveIt runs on its own detectors.
#include <bpa_moveit/allocator.hpp>
#include <moveit/collision_detection/test_collision_common_panda.hpp>
#include <moveit/collision_detection/test_collision_common_pr2.hpp>
#include <rclcpp/logging.hpp>

// The suites make their allocator with no arguments.
struct Allocator {
  template <class... Arguments>
  collision_detection::CollisionEnvPtr allocateEnv(const Arguments&... arguments) const {
    return bpa_moveit::make_allocator()->allocateEnv(arguments...);
  }
};

INSTANTIATE_TYPED_TEST_SUITE_P(Bpa, CollisionDetectorPandaTest, Allocator);
INSTANTIATE_TYPED_TEST_SUITE_P(Bpa, DistanceCheckPandaTest, Allocator);
INSTANTIATE_TYPED_TEST_SUITE_P(Bpa, DistanceFullPandaTest, Allocator);
INSTANTIATE_TYPED_TEST_SUITE_P(Bpa, CollisionDetectorTest, Allocator);
