// A scene as a plain list of bodies, kept in step with the library's through random changes.
#pragma once

#include <set>

#include "harness/specimen.hpp"

namespace harness {

// What one scene call is asked. It owns the arrays that the C structs point to.
struct Question {
  std::vector<uint32_t> bodies;
  std::vector<Pose> poses;
  struct Guest {
    const Specimen* specimen;
    Pose offset;
    uint32_t parent;
  };
  std::vector<Guest> guests;
  uint32_t flags = 0;
  double margin = 0, self_margin = 0;
  // The callback skips pairs whose ids add up to a multiple of this. 0 means no callback.
  uint32_t skip_every = 0;

  bool skips(uint32_t a, uint32_t b) const { return skip_every != 0 && (a + b) % skip_every == 0; }
  bpa_state state();
  bpa_options options();

 private:
  std::vector<bpa_pose> c_poses_;
  std::vector<bpa_guest> c_guests_;
};

class Model {
 public:
  struct Body {
    uint32_t id;
    const Specimen* specimen;
    Pose pose;
    uint32_t parent = BPA_NONE;
    double padding = 0;
    std::string name{};
    bool moved = false;
  };
  struct Pair {
    Body a, b;
    double padding, margin;
  };

  // Starts with `count` bodies, spread so that a few of them meet.
  Model(size_t count, Random& random);

  const bpa_scene* scene() const { return scene_.get(); }
  // Makes one change to both scenes, or has the library refuse one.
  void change(Case& test);
  // Checks that the library knows each body's name and pose in the question's state.
  void check_bodies(Question& question) const;
  Question random_question(Random& random) const;
  // The pairs that the question covers.
  std::vector<Pair> pairs(const Question& question) const;

 private:
  using Bodies = std::map<uint32_t, Body>;

  void add(Random& random);
  void refuse(Random& random);
  uint32_t random_body(Random& random) const;
  bool hangs_from(uint32_t body, uint32_t ancestor) const;
  uint32_t root(const Body& body) const;
  Bodies posed(const Question& question) const;

  double spread_;
  Specimen floor_;
  std::vector<Specimen> specimens_;
  std::shared_ptr<bpa_scene> scene_;
  Bodies bodies_;
  std::set<std::pair<uint32_t, uint32_t>> allowed_;
  std::set<uint32_t> removed_;
};

}  // namespace harness
