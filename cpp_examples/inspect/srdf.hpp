// The pairs of a robot's links that need no test, as an SRDF.
#pragma once

#include <string>

#include "bpa.hpp"

namespace inspect {

struct Allowed {
  std::string srdf;
  // How many pairs of links with geometry came to what, in words.
  std::string summary;
};

// The robot's links are the bodies below `link_count`. It shows its progress on stderr.
Allowed allowed_pairs(const bpa::Scene& scene, uint32_t link_count, const std::string& urdf,
                      double margin, size_t effort);

}  // namespace inspect
