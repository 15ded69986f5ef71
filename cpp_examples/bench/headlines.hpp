// The plot of the headline ratios.
#pragma once

#include <string>

#include "bench/report.hpp"

namespace bench {

struct Plot {
  std::string path;
  // A file that holds what `race` printed, or empty.
  std::string race;
};

void draw(const Run& run, const Plot& plot);

}  // namespace bench
