// A robot of any number of links.
#pragma once

#include "bpa.hpp"

namespace limits {

// Links `pitch` apart along z, that bend about x and y in turn, on a bare root at the origin.
// Neighbours are allowed. Returns the joints, whose ids are those of their links.
inline std::vector<uint32_t> add_snake(bpa::Scene& scene, const std::vector<const bpa_tree*>& trees,
                                       double pitch) {
  std::vector<bpa_link> links(trees.size() + 1);
  std::vector<uint32_t> allowed, joints;
  links[0].origin = bpa::Pose();
  for (uint32_t i = 1; i < links.size(); ++i) {
    links[i].tree = trees[i - 1];
    links[i].origin = bpa::Pose(0, 0, pitch);
    links[i].axis[i % 2] = 1;
    links[i].parent = i - 1;
    links[i].type = BPA_CONTINUOUS;
    allowed.insert(allowed.end(), {i - 1, i});
  }
  const uint32_t root = scene.build_robot(links, allowed);
  for (const bpa_joint& joint : scene.joints(root)) joints.push_back(joint.id);
  return joints;
}

}  // namespace limits
