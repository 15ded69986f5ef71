// Checks whose failure makes an answer unknown. Header only.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>

namespace monitor {

inline void require(bool condition, const char* fault) {
  if (!condition) throw std::runtime_error(fault);
}

// A stamp from the future is as useless as an old one: the clocks disagree.
inline void require_fresh(const char* what, double stamp, double now, double max_age) {
  if (std::abs(now - stamp) <= max_age) return;
  throw std::runtime_error(std::string(what) + " is stamped " +
                           std::to_string(std::abs(now - stamp)) +
                           (stamp > now ? " s ahead" : " s ago"));
}

}  // namespace monitor
