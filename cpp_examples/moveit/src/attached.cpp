#include "attached.hpp"

#include <algorithm>
#include <array>

namespace bpa_moveit {
namespace {

// A planner asks of a padded and an unpadded robot in turn, with an object or two.
constexpr size_t kRemembered = 4;

// All of an attached body that places its geometry. It owns the shapes, because MoveIt resizes one
// in place if it has no other owner.
struct Source {
  const moveit::core::LinkModel* link;
  std::vector<shapes::ShapeConstPtr> shapes;
  EigenSTL::vector_Isometry3d poses;

  explicit Source(const moveit::core::AttachedBody& body)
      : link(body.getAttachedLink()),
        shapes(body.getShapes()),
        poses(body.getShapePosesInLinkFrame()) {}

  bool is(const moveit::core::AttachedBody& body) const {
    return link == body.getAttachedLink() && shapes == body.getShapes() &&
           are_equal(poses, body.getShapePosesInLinkFrame());
  }
};

struct Known {
  Stamp robot;
  std::vector<Source> sources;
  Holding holding;

  bool is(const AttachedBodies& bodies, const Robot& other) const {
    return robot == other.stamp() &&
           std::equal(sources.begin(), sources.end(), bodies.begin(), bodies.end(),
                      [](const Source& source, const auto* body) { return source.is(*body); });
  }
};

std::shared_ptr<Known> read(const AttachedBodies& bodies, const Robot& robot) {
  std::vector<Source> sources;
  std::vector<Load::Item> items;
  std::vector<size_t> owners;
  for (const auto* body : bodies) try {
      const Source& source = sources.emplace_back(*body);
      const size_t link = source.link->getLinkIndex();
      for (size_t index = 0; index < source.shapes.size(); ++index) {
        auto shape = robot_shape(source.shapes[index], robot.recipe(link));
        if (!shape) continue;
        items.push_back({robot.skeleton().frame_of(link), {std::move(shape), source.poses[index]}});
        owners.push_back(sources.size() - 1);
      }
    } catch (const std::exception& error) {
      throw std::runtime_error("attached body \"" + body->getName() + "\": " + error.what());
    }
  return std::make_shared<Known>(
      Known{robot.stamp(), std::move(sources), {Load(std::move(items)), std::move(owners)}});
}

}  // namespace

bool are_equal(const EigenSTL::vector_Isometry3d& a, const EigenSTL::vector_Isometry3d& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& one, const auto& other) {
    return one.matrix() == other.matrix();
  });
}

std::shared_ptr<Holding> holding_of(const AttachedBodies& bodies, const Robot& robot) {
  // The newest first.
  thread_local std::array<std::shared_ptr<Known>, kRemembered> known;
  auto found = std::find_if(known.begin(), known.end(),
                            [&](const auto& it) { return it && it->is(bodies, robot); });
  if (found == known.end()) *--found = read(bodies, robot);
  std::rotate(known.begin(), found, found + 1);
  return {known[0], &known[0]->holding};
}

}  // namespace bpa_moveit
