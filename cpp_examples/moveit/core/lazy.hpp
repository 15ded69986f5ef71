// A value that the first thread to need it makes. After that, reading it takes no lock.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace bpa_moveit {

template <class T>
class Lazy {
 public:
  // If `make` throws, the next call tries again.
  template <class Make>
  const T& get(Make make) const {
    if (!is_made_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (!value_) value_.emplace(make());
      is_made_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::atomic<bool> is_made_{false};
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace bpa_moveit
