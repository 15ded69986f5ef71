// The world's objects, in a scene with the robot. Copies share all until one of them changes, and
// changes wait for the next query.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "shape.hpp"
#include "stamp.hpp"

namespace bpa_moveit {

struct Object {
  std::string name;
  std::vector<PlacedShape> shapes;
  // Why its shapes could not be built, if so.
  std::string fault;
};

// The scene at one time.
class Surroundings {
 public:
  explicit Surroundings(bpa::Scene robot) : scene_(std::move(robot)) {}

  // Null removes the object.
  void set(const std::string& name, std::shared_ptr<const Object> object);
  bool holds(const std::string& name) const { return entries_.count(name) != 0; }

  // Throws while any object is at fault, as nothing is then known to be clear.
  const bpa::Scene& scene() const;
  Stamp stamp() const { return stamp_; }
  const Object& object_of(uint32_t body) const { return *owners_.at(body); }
  // Those with a plane or an octree. The scene holds only their other shapes.
  const std::map<std::string, const Object*>& unbounded() const { return unbounded_; }

 private:
  struct Entry {
    std::shared_ptr<const Object> object;
    std::vector<uint32_t> bodies;
  };

  size_t place(Entry& entry);

  bpa::Scene scene_;
  Stamp stamp_ = new_stamp();
  std::map<std::string, Entry> entries_;
  std::unordered_map<uint32_t, const Object*> owners_;
  std::map<std::string, const Object*> unbounded_;
  std::map<std::string, std::string> faults_;
};

// Its const calls, and copying it, may run on many threads at once.
class Obstacles {
 public:
  Obstacles();

  // Null removes the object.
  void set(const std::string& name, std::shared_ptr<const Object> object);

  // Every call, on this and on its copies, must give the same robot. Valid until the next `set`.
  const Surroundings& around(const bpa::Scene& robot) const;

 private:
  struct Version;
  std::shared_ptr<Version> version_;
};

}  // namespace bpa_moveit
