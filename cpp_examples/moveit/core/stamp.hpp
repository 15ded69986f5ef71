// A number that tells one value from every other, even from a later one at the same address.
#pragma once

#include <atomic>
#include <cstdint>

namespace bpa_moveit {

enum class Stamp : uint64_t { none };

inline Stamp new_stamp() {
  static std::atomic<uint64_t> last{0};
  return static_cast<Stamp>(++last);
}

}  // namespace bpa_moveit
