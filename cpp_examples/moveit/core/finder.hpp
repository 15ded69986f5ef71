// Finds one key, again and again, in maps that seldom change.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>

namespace bpa_moveit {

#if defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG)

// It remembers the turns down the tree that last led to the key, and so compares one string where a
// search compares many. They are only a guess: each call starts at the root of the map as it is
// now. Many threads may call it at once.
class Finder {
 public:
  explicit Finder(std::string key) : key_(std::move(key)) {}
  Finder(const Finder& other) : key_(other.key_) {}
  Finder& operator=(const Finder&) = delete;
  ~Finder() = default;

  // Null if the map lacks the key.
  template <class Value>
  const Value* operator()(const std::map<std::string, Value>& map) const {
    using Place = typename std::map<std::string, Value>::const_iterator;
    auto* node = map.end()._M_node->_M_parent;
    for (uint64_t turns = turns_.load(std::memory_order_relaxed); node && turns > 1; turns /= 2) {
      node = turns % 2 ? node->_M_right : node->_M_left;
    }
    if (node && is_key(Place(node)->first)) return &Place(node)->second;
    const Place found = map.find(key_);
    if (found == map.end()) return nullptr;
    uint64_t turns = 1;
    for (auto* below = found._M_node; below->_M_parent != map.end()._M_node;
         below = below->_M_parent) {
      turns = 2 * turns + (below == below->_M_parent->_M_right);
    }
    turns_.store(turns, std::memory_order_relaxed);
    return &found->second;
  }

 private:
  // A call of memcmp takes longer than this does for a whole name.
  bool is_key(const std::string& name) const {
    constexpr size_t kWord = 8;
    if (name.size() != key_.size() || key_.size() < kWord) return name == key_;
    const auto agree = [&](size_t at) { return std::memcmp(&name[at], &key_[at], kWord) == 0; };
    const size_t last = key_.size() - kWord;
    for (size_t at = 0; at < last; at += kWord) {
      if (!agree(at)) return false;
    }
    return agree(last);
  }

  std::string key_;
  // From the lowest bit on, 1 for right and 0 for left. The highest 1 ends them.
  mutable std::atomic<uint64_t> turns_{1};
};

#else

// Other libraries do not show their trees.
class Finder {
 public:
  explicit Finder(std::string key) : key_(std::move(key)) {}

  template <class Value>
  const Value* operator()(const std::map<std::string, Value>& map) const {
    const auto found = map.find(key_);
    return found == map.end() ? nullptr : &found->second;
  }

 private:
  std::string key_;
};

#endif

}  // namespace bpa_moveit
