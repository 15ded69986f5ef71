#include "nearness.hpp"

namespace bpa_moveit {
namespace {

constexpr size_t kStates = 64;
// Meeting a near pair costs libbpa about as much as reading this many entries of a matrix.
constexpr size_t kReadsToAMeeting = 8;

}  // namespace

Nearness::Nearness(const RobotModel& model, const Skeleton& skeleton) {
  std::vector<Vector3d> centres;
  for (const Link& link : skeleton.links()) {
    Eigen::AlignedBox3d bounds;
    for (const auto& [shape, pose] : link.shapes) bounds.extend(bounds_at(shape->bounds, pose));
    if (bounds.isEmpty()) bounds.extend(Vector3d::Zero());
    centres.emplace_back(bounds.center());
    balls_.push_back({bounds.diagonal().norm() / 2, {}});
  }
  // A state wants a shared pointer, and this one owns nothing.
  RobotState state({std::shared_ptr<void>(), &model});
  random_numbers::RandomNumberGenerator random(1);
  std::vector<double> values;
  for (size_t count = 0; count < kStates; ++count) {
    model.getVariableRandomPositions(random, values);
    state.setVariablePositions(values.data());
    for (const auto* link : model.getLinkModels()) {
      const size_t index = link->getLinkIndex();
      balls_[index].centres.emplace_back(state.getGlobalLinkTransform(link) * centres[index]);
    }
  }
}

// Two links with no joint between them count as near, as libbpa moves them as one if they are no
// pair.
bool Nearness::are_often_near(const moveit::core::LinkModel& a,
                              const moveit::core::LinkModel& b) const {
  const auto top = [](const moveit::core::LinkModel* link) {
    while (link->parentJointIsFixed() && link->getParentLinkModel())
      link = link->getParentLinkModel();
    return link;
  };
  if (top(&a) == top(&b)) return true;
  const Ball &one = balls_[a.getLinkIndex()], &other = balls_[b.getLinkIndex()];
  const double reach = one.radius + other.radius;
  size_t near = 0;
  for (size_t state = 0; state < kStates; ++state) {
    near += (one.centres[state] - other.centres[state]).squaredNorm() <= reach * reach;
  }
  return near * kReadsToAMeeting >= kStates;
}

}  // namespace bpa_moveit
