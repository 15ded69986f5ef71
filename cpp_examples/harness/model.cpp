#include "harness/model.hpp"

namespace harness {

bpa_state Question::state() {
  c_poses_.clear();
  for (const Pose& pose : poses) c_poses_.push_back(to_bpa(pose));
  return {bodies.data(), c_poses_.data(), bodies.size(), nullptr, nullptr, 0};
}

bpa_options Question::options() {
  c_guests_.clear();
  for (const Guest& guest : guests) {
    c_guests_.push_back({guest.specimen->tree.get(), to_bpa(guest.offset), guest.parent, 0});
  }
  const auto skip = [](void* question, uint32_t a, uint32_t b) {
    return static_cast<const Question*>(question)->skips(a, b);
  };
  return {sizeof(bpa_options),
          flags,
          margin,
          self_margin,
          c_guests_.data(),
          guests.size(),
          skip_every != 0 ? +skip : nullptr,
          this,
          nullptr,
          0};
}

Model::Model(size_t count, Random& random)
    : spread_(std::cbrt(static_cast<double>(count)) * random.uniform(0.4, 1.5)),
      floor_(random_specimen(Shape::kHalfSpace, 1, random)) {
  for (int i = 0; i < 12;) {
    const auto shape = Shape(random.below(kFiniteShapes));
    Specimen specimen = random_specimen(shape, random.log_uniform(0.2, 2), random);
    if (length(specimen.centre()) > 10) continue;
    specimens_.push_back(std::move(specimen));
    ++i;
  }
  bpa_scene* scene = nullptr;
  checked(bpa_scene_new(&scene));
  scene_ = {scene, bpa_scene_free};
  if (random.chance(0.3)) {
    const Pose pose{{0, 0, -spread_}};
    const bpa_pose c_pose = to_bpa(pose);
    uint32_t id = 0;
    checked(bpa_scene_add(scene, nullptr, floor_.tree.get(), &c_pose, &id));
    bodies_[id] = {id, &floor_, pose};
  }
  while (bodies_.size() < count) add(random);
}

void Model::add(Random& random) {
  const Specimen* specimen = &specimens_[random.below(specimens_.size())];
  if (random.chance(0.1)) specimen = nullptr;
  const std::string name = random.chance(0.5) ? text("body ", random.next()) : "";
  const Pose pose = random.pose(spread_);
  const bpa_pose c_pose = to_bpa(pose);
  uint32_t id = BPA_NONE;
  checked(bpa_scene_add(scene_.get(), name.empty() ? nullptr : name.c_str(),
                        specimen ? specimen->tree.get() : nullptr, &c_pose, &id));
  require(id < BPA_GUEST && bodies_.count(id) + removed_.count(id) == 0, "id ", id, " is not new");
  bodies_[id] = {id, specimen, pose, BPA_NONE, 0, name};
}

void Model::change(Case& test) {
  Random& random = test.random;
  bpa_scene* scene = scene_.get();
  const uint32_t body = random_body(random), other = random_body(random);
  test.count("changes");
  switch (random.below(10)) {
    case 0:
      return add(random);
    case 1: {
      checked(bpa_scene_remove(scene, body));
      for (const auto& entry : bodies_) {
        if (hangs_from(entry.first, body)) removed_.insert(entry.first);
      }
      for (const uint32_t id : removed_) bodies_.erase(id);
      while (bodies_.size() < 2) add(random);
      return;
    }
    case 2:
    case 3: {
      const uint32_t parent = random.chance(0.2) ? BPA_NONE : other;
      const int32_t status = bpa_scene_attach(scene, body, parent);
      if (hangs_from(parent, body)) return require(status < 0, "a body hangs from itself");
      checked(status);
      bodies_[body].parent = parent;
      return;
    }
    case 4:
      bodies_[body].padding = random.chance(0.2) ? 0 : random.log_uniform(0.01, 1);
      checked(bpa_scene_pad(scene, body, bodies_[body].padding));
      return;
    case 5: {
      if (body == other) return;
      const bool allow = allowed_.empty() || random.chance(0.7);
      const auto [a, b] = allow ? std::pair(body, other) : *allowed_.begin();
      if (removed_.count(a) + removed_.count(b) == 0) checked(bpa_scene_allow(scene, b, a, allow));
      allowed_.erase({a, b});
      if (allow) allowed_.emplace(std::min(a, b), std::max(a, b));
      return;
    }
    case 6:
      // The clone must outlive its original, and not see what happens to it.
      checked(bpa_scene_clone(scene_.get(), &scene));
      checked(bpa_scene_remove(scene_.get(), body));
      scene_ = {scene, bpa_scene_free};
      return;
    case 7:
      return refuse(random);
    default: {
      Question question = random_question(random);
      const bpa_state state = question.state();
      checked(bpa_scene_move(scene, &state));
      for (const auto& [id, moved] : posed(question)) bodies_[id].pose = moved.pose;
    }
  }
}

void Model::refuse(Random& random) {
  bpa_scene* scene = scene_.get();
  const Body& body = bodies_[random_body(random)];
  const uint32_t gone = removed_.empty() ? 1U << 30 : *removed_.begin();
  Question question;
  question.bodies = {body.id, random.chance(0.5) ? gone : random_body(random)};
  question.poses = {random.pose(spread_), {{question.bodies[1] == gone ? 0 : NAN}}};
  const bpa_state state = question.state();
  require(bpa_scene_move(scene, &state) < 0, "a bad move is accepted");
  require(bpa_scene_attach(scene, body.id, gone) < 0, "a missing parent is accepted");
  require(bpa_scene_pad(scene, body.id, -1) < 0, "a negative padding is accepted");
  require(bpa_scene_remove(scene, gone) < 0, "a missing body is removed");
  uint32_t id = 0;
  require(body.name.empty() || bpa_scene_add(scene, body.name.c_str(), specimens_[0].tree.get(),
                                             state.poses, &id) < 0,
          "a name is given twice");
}

uint32_t Model::random_body(Random& random) const {
  return std::next(bodies_.begin(), static_cast<long>(random.below(bodies_.size())))->first;
}

bool Model::hangs_from(uint32_t body, uint32_t ancestor) const {
  return body != BPA_NONE && (body == ancestor || hangs_from(bodies_.at(body).parent, ancestor));
}

uint32_t Model::root(const Body& body) const {
  return body.parent == BPA_NONE ? body.id : root(bodies_.at(body.parent));
}

// Each body follows the nearest listed body above it, and takes the largest padding above it.
Model::Bodies Model::posed(const Question& question) const {
  Bodies result = bodies_;
  for (auto& [id, body] : result) {
    body.moved = false;
    for (uint32_t above = id; above != BPA_NONE; above = bodies_.at(above).parent) {
      body.padding = std::max(body.padding, bodies_.at(above).padding);
    }
    for (uint32_t above = id; above != BPA_NONE && !body.moved; above = bodies_.at(above).parent) {
      const auto listed = std::find(question.bodies.begin(), question.bodies.end(), above);
      if (listed == question.bodies.end()) continue;
      const Pose offset = above == id ? Pose{} : inverse(bodies_.at(above).pose) * body.pose;
      body.pose = question.poses[listed - question.bodies.begin()] * offset;
      body.moved = true;
    }
  }
  return result;
}

void Model::check_bodies(Question& question) const {
  const bpa_state state = question.state();
  for (const auto& [id, body] : posed(question)) {
    const char* name = nullptr;
    const bpa_tree* tree = nullptr;
    bpa_pose pose;
    checked(bpa_scene_body(scene(), &state, id, &name, &tree, &pose));
    const auto [x, y, z, w] = pose.orientation;
    const Pose theirs{support::to_vec3(pose.position), {x, y, z, w}};
    for (const Vec3& probe : {Vec3{}, Vec3{1, 0, 0}, Vec3{0, 1, 0}}) {
      require(length(theirs * probe - body.pose * probe) < 1e-9, "body ", id, " is at ", theirs,
              ", not ", body.pose);
    }
    require((tree == nullptr) == (body.specimen == nullptr), "body ", id, " has the wrong tree");
    require(body.name == (name ? name : ""), "body ", id, " has the wrong name");
    uint32_t found = id;
    if (!body.name.empty()) checked(bpa_scene_find(scene(), body.name.c_str(), &found));
    require(found == id, body.name, " is found as body ", found, ", not ", id);
  }
}

Question Model::random_question(Random& random) const {
  Question question;
  std::set<uint32_t> listed;
  const size_t draws = random.chance(0.05) ? 2 * bodies_.size() : random.below(5);
  for (size_t i = 0; i < draws; ++i) {
    const uint32_t body = random_body(random);
    if (!listed.insert(body).second) continue;
    question.bodies.push_back(body);
    question.poses.push_back(random.pose(spread_));
  }
  while (random.chance(0.35)) {
    const uint32_t parent = random.chance(0.3) ? BPA_NONE : random_body(random);
    question.guests.push_back({&specimens_[random.below(specimens_.size())],
                               random.pose(parent == BPA_NONE ? spread_ : 1), parent});
  }
  question.flags =
      (random.chance(0.15) ? BPA_NO_SELF : 0) | (random.chance(0.15) ? BPA_NO_WORLD : 0);
  question.margin = random.chance(0.5) ? 0 : random.log_uniform(0.01, 1);
  question.self_margin = random.chance(0.5) ? 0 : random.log_uniform(0.01, 2);
  question.skip_every = random.chance(0.7) ? 0 : static_cast<uint32_t>(2 + random.below(3));
  return question;
}

std::vector<Model::Pair> Model::pairs(const Question& question) const {
  const Bodies moved = posed(question);
  std::vector<Body> all;
  for (const auto& entry : moved) {
    if (entry.second.specimen != nullptr) all.push_back(entry.second);
  }
  for (uint32_t i = 0; i < question.guests.size(); ++i) {
    const auto& [specimen, offset, parent] = question.guests[i];
    const Body host = parent == BPA_NONE ? Body{} : moved.at(parent);
    all.push_back({BPA_GUEST | i, specimen, host.pose * offset, parent, host.padding, "", true});
  }
  std::vector<Pair> pairs;
  for (auto b = all.begin(); b != all.end(); ++b) {
    for (auto a = all.begin(); a != b; ++a) {
      const bool self = root(*a) == root(*b);
      if (!(a->moved || b->moved || question.bodies.empty()) ||
          (question.flags & (self ? BPA_NO_SELF : BPA_NO_WORLD)) != 0 ||
          allowed_.count({a->id, b->id}) > 0 || question.skips(a->id, b->id) ||
          (b->id >= BPA_GUEST && b->parent == a->id)) {
        continue;
      }
      const double padding = self ? 0 : a->padding + b->padding;
      pairs.push_back({*a, *b, padding, self ? question.self_margin : question.margin + padding});
    }
  }
  return pairs;
}

}  // namespace harness
