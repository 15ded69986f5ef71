#include "attached.hpp"

#include <algorithm>
#include <array>

namespace bpa_moveit {
namespace {

// A planner asks of a padded and an unpadded robot in turn, with an object or two.
constexpr size_t kRemembered = 4;

struct Load {
  std::vector<std::pair<shapes::ShapeConstPtr, Recipe>> sources;
  AttachedShapes shapes;
};

const Recipe& recipe_of(const moveit::core::AttachedBody& body, const Robot& robot) {
  return robot.recipe(body.getAttachedLink()->getLinkIndex());
}

bool holds(const Load& load, const AttachedBodies& bodies, const Robot& robot) {
  auto known = load.sources.begin();
  for (const auto* body : bodies) {
    for (const shapes::ShapeConstPtr& source : body->getShapes()) {
      if (known == load.sources.end() || known->first != source ||
          !(known->second == recipe_of(*body, robot))) {
        return false;
      }
      ++known;
    }
  }
  return known == load.sources.end();
}

std::shared_ptr<const Load> load_of(const AttachedBodies& bodies, const Robot& robot) {
  auto load = std::make_shared<Load>();
  for (const auto* body : bodies) try {
      for (const shapes::ShapeConstPtr& source : body->getShapes()) {
        load->sources.emplace_back(source, recipe_of(*body, robot));
        load->shapes.push_back(robot_shape(source, recipe_of(*body, robot)));
      }
    } catch (const std::exception& error) {
      throw std::runtime_error("attached body \"" + body->getName() + "\": " + error.what());
    }
  return load;
}

}  // namespace

std::shared_ptr<const AttachedShapes> shapes_of(const AttachedBodies& bodies, const Robot& robot) {
  // The newest first.
  thread_local std::array<std::shared_ptr<const Load>, kRemembered> loads;
  auto found = std::find_if(loads.begin(), loads.end(),
                            [&](const auto& load) { return load && holds(*load, bodies, robot); });
  if (found == loads.end()) *--found = load_of(bodies, robot);
  std::rotate(loads.begin(), found, found + 1);
  return {loads[0], &loads[0]->shapes};
}

}  // namespace bpa_moveit
