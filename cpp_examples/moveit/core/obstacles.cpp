#include "obstacles.hpp"

#include <atomic>
#include <mutex>
#include <stdexcept>

namespace bpa_moveit {
namespace {

template <class T>
bool is_shared(const std::shared_ptr<T>& pointer) {
  // An owner that has just let go must have finished reading before this one writes. `use_count`
  // orders nothing, but dropping a copy does, and unlike a fence, ThreadSanitizer sees that.
  return std::shared_ptr<T>(pointer).use_count() > 2;
}

}  // namespace

void Surroundings::set(const std::string& name, std::shared_ptr<const Object> object) {
  stamp_ = new_stamp();
  Entry& entry = entries_[name];
  entry.object = std::move(object);
  unbounded_.erase(name);
  faults_.erase(name);
  size_t kept = 0;
  if (entry.object) {
    if (!entry.object->fault.empty()) faults_[name] = entry.object->fault;
    try {
      kept = place(entry);
    } catch (const bpa::Error& error) {
      faults_[name] = error.what();
    }
  }
  for (; entry.bodies.size() > kept; entry.bodies.pop_back()) {
    scene_.remove(entry.bodies.back());
    owners_.erase(entry.bodies.back());
  }
  if (!entry.object) entries_.erase(name);
}

// Reuses the object's bodies, and says how many it now needs.
size_t Surroundings::place(Entry& entry) {
  size_t count = 0;
  for (const auto& [shape, isometry] : entry.object->shapes) {
    const bpa::Pose pose = isometry;
    if (!shape->tree) {
      unbounded_[entry.object->name] = entry.object.get();
      continue;
    }
    if (count == entry.bodies.size()) {
      entry.bodies.push_back(scene_.add({}, shape->tree, pose));
    } else {
      scene_.set_tree(entry.bodies[count], shape->tree);
      scene_.move({entry.bodies[count], pose});
    }
    owners_[entry.bodies[count++]] = entry.object.get();
  }
  return count;
}

const bpa::Scene& Surroundings::scene() const {
  if (!faults_.empty()) {
    const auto& [name, fault] = *faults_.begin();
    throw std::runtime_error("object \"" + name + "\": " + fault);
  }
  return scene_;
}

struct Obstacles::Version {
  std::mutex mutex;
  std::atomic<bool> is_current{false};
  // Null before the first query.
  std::shared_ptr<Surroundings> surroundings;
  std::map<std::string, std::shared_ptr<const Object>> changes;
};

Obstacles::Obstacles() : version_(std::make_shared<Version>()) {}

void Obstacles::set(const std::string& name, std::shared_ptr<const Object> object) {
  if (is_shared(version_)) {
    auto own = std::make_shared<Version>();
    {
      const std::lock_guard lock(version_->mutex);
      own->surroundings = version_->surroundings;
      own->changes = version_->changes;
    }
    version_ = std::move(own);
  }
  Version& version = *version_;
  version.is_current = false;
  if (object || (version.surroundings && version.surroundings->holds(name))) {
    version.changes[name] = std::move(object);
  } else {
    version.changes.erase(name);
  }
}

const Surroundings& Obstacles::around(const bpa::Scene& robot) const {
  Version& version = *version_;
  auto& [mutex, is_current, surroundings, changes] = version;
  if (is_current.load(std::memory_order_acquire)) return *surroundings;
  const std::lock_guard lock(mutex);
  if (!surroundings) {
    surroundings = std::make_shared<Surroundings>(robot);
  } else if (!changes.empty() && is_shared(surroundings)) {
    surroundings = std::make_shared<Surroundings>(*surroundings);
  }
  for (auto change = changes.begin(); change != changes.end(); change = changes.erase(change)) {
    surroundings->set(change->first, change->second);
  }
  is_current.store(true, std::memory_order_release);
  return *surroundings;
}

}  // namespace bpa_moveit
