// Prints a wrong answer, with enough digits to ask again.
#pragma once

#include <cstdio>

#include "robots/robot.hpp"

namespace robots {

// `to` is empty for a state.
inline void report_fault(const std::string& scene, const std::string& what, const State& from,
                         const State& to) {
  std::printf("FAULT in %s: %s", scene.c_str(), what.c_str());
  for (const State& shown : {from, to}) {
    if (!shown.empty()) std::printf("\n  at");
    for (const double value : shown) std::printf(" %.17g", value);
  }
  std::printf("\n");
}

}  // namespace robots
