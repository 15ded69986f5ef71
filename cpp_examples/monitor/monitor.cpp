#include "monitor/monitor.hpp"

#include <algorithm>

namespace monitor {
namespace {

void require(bool condition, const char* fault) {
  if (!condition) throw std::runtime_error(fault);
}

// A stamp from the future is as useless as an old one: the clocks disagree.
void require_fresh(const char* what, double stamp, double now, double max_age) {
  if (std::abs(now - stamp) <= max_age) return;
  throw std::runtime_error(std::string(what) + " is stamped " +
                           std::to_string(std::abs(now - stamp)) +
                           (stamp > now ? " s ahead" : " s ago"));
}

}  // namespace

Monitor::Monitor(Settings settings)
    : settings_(std::move(settings)),
      root_(scene_.add_robot(settings_.urdf, settings_.srdf, settings_.package_paths)),
      obstacles_(std::make_shared<Obstacles>(Obstacles{"no cloud yet", {}, {}})) {
  require(settings_.filter_padding >= 0 && settings_.self_margin >= 0,
          "filter_padding and self_margin must not be negative");
  require(
      settings_.margin > settings_.filter_padding,
      "margin must exceed filter_padding, or the filter removes every point that would collide");
  require(settings_.max_joint_age > 0 && settings_.max_cloud_age > 0,
          "max_joint_age and max_cloud_age must be positive");
  for (const bpa_joint& joint : scene_.joints(root_)) {
    joints_[joint.name].index = joint_ids_.size();
    joint_ids_.push_back(joint.id);
  }
  for (const std::string& link : settings_.ignored_links) {
    ignored_links_.push_back(scene_.find(link));
  }
}

void Monitor::take_joints(const std::vector<std::string>& names,
                          const std::vector<double>& positions, double stamp, double now) {
  // A message may carry velocities or efforts alone.
  if (positions.empty()) return;
  const std::lock_guard lock(mutex_);
  try {
    require(names.size() == positions.size(),
            "a joint state's names and positions differ in count");
    for (size_t i = 0; i < names.size(); ++i) {
      const auto joint = joints_.find(names[i]);
      if (joint == joints_.end()) continue;
      require_fresh("a joint state", stamp, now, settings_.max_joint_age);
      if (!std::isfinite(positions[i])) throw std::runtime_error(names[i] + " is not finite");
      if (std::count(names.begin(), names.end(), names[i]) > 1) {
        throw std::runtime_error(names[i] + " is named twice in a joint state");
      }
      auto& history = joint->second.history;
      // The clock went back, as when a recording starts again.
      if (!history.empty() && history.back().stamp > now + settings_.max_joint_age) history.clear();
      if (!history.empty() && history.back().stamp > stamp) continue;
      if (!history.empty() && history.back().stamp == stamp) history.pop_back();
      history.push_back({stamp, positions[i]});
      const double kept = settings_.max_cloud_age + settings_.max_joint_age;
      while (history.front().stamp < stamp - kept) history.pop_front();
    }
  } catch (const std::exception& error) {
    joint_fault_ = error.what();
    joint_fault_time_ = now;
  }
}

Monitor::Positions Monitor::positions_at(double time, Pick pick) const {
  const std::lock_guard lock(mutex_);
  Positions positions{std::vector<double>(joints_.size()), time};
  for (const auto& [name, joint] : joints_) {
    const auto& history = joint.history;
    if (history.empty()) throw std::runtime_error("no position yet for " + name);
    auto sample = history.end() - 1;
    while (pick == Pick::kNearest && sample != history.begin() &&
           time - sample[-1].stamp < sample->stamp - time) {
      --sample;
    }
    require_fresh(name.c_str(), sample->stamp, time, settings_.max_joint_age);
    positions.values[joint.index] = sample->position;
    positions.oldest_stamp = std::min(positions.oldest_stamp, sample->stamp);
  }
  return positions;
}

Monitor::Obstacles Monitor::filter(const Cloud& cloud, const Locate& locate) const {
  std::vector<float> points = read_points(cloud);
  // The robot as it stood when the sensor saw it.
  const Positions positions = positions_at(cloud.stamp, Pick::kNearest);
  const bpa::State state(joint_ids_, positions.values);
  uint32_t link = BPA_NONE;
  const bool on_robot = bpa_scene_find(scene_.get(), cloud.frame.c_str(), &link) == BPA_OK;
  const bpa::Pose pose = on_robot ? scene_.body(link, state).pose : locate();

  const size_t count = points.size() / 3;
  const auto own = std::make_unique<bool[]>(count);
  scene_.mask_cloud(state, bpa::cloud(points, 0), pose, settings_.filter_padding, own.get());
  for (size_t i = 0; i < count; ++i) {
    if (own[i]) points[3 * i] = NAN;  // which the build skips
  }
  return {"", bpa::Tree(bpa::cloud(points, 0)), pose, cloud.stamp};
}

void Monitor::take_cloud(const Cloud& cloud, const Locate& locate, double now) {
  auto obstacles = std::make_shared<Obstacles>();
  try {
    require_fresh("it", cloud.stamp, now, settings_.max_cloud_age);
    *obstacles = filter(cloud, locate);
  } catch (const std::exception& error) {
    obstacles->fault = std::string("the cloud was refused: ") + error.what();
  }
  std::shared_ptr<const Obstacles> replaced = std::move(obstacles);
  const std::lock_guard lock(mutex_);
  obstacles_.swap(replaced);
}

void Monitor::judge(Report& report, double now) const {
  std::shared_ptr<const Obstacles> obstacles;
  {
    const std::lock_guard lock(mutex_);
    // By then every joint has been heard again, or is stale.
    require(std::abs(now - joint_fault_time_) > settings_.max_joint_age, joint_fault_.c_str());
    obstacles = obstacles_;
  }
  const Positions positions = positions_at(now, Pick::kNewest);
  report.joint_stamp = positions.oldest_stamp;
  // With the root listed, links that no joint moves are tested too.
  const bpa::Pose origin;
  const bpa::State state({&root_, 1}, {&origin, 1}, joint_ids_, positions.values);

  bpa::Options options;
  options.self_margin = settings_.self_margin;
  bpa_pair pair;
  if (scene_.query(state, options, &pair)) {
    report.status = std::string("collision: ") + scene_.body(pair.body_a).name + " and " +
                    scene_.body(pair.body_b).name;
    return;
  }

  double clearance = bpa::unlimited;
  if (settings_.use_cloud) {
    require(obstacles->fault.empty(), obstacles->fault.c_str());
    require_fresh("the cloud", obstacles->stamp, now, settings_.max_cloud_age);
    const bpa_guest guest{obstacles->tree, obstacles->pose, BPA_NONE, 0};
    options.flags = BPA_NO_SELF;
    options.guests = {&guest, 1};
    options.skip = [this](uint32_t a, uint32_t b) {
      // A guest's id is above every link's.
      return std::count(ignored_links_.begin(), ignored_links_.end(), std::min(a, b)) > 0;
    };
    pair = scene_.distance(state, options);
    clearance = pair.contact.distance;
    report.cloud_stamp = obstacles->stamp;
    report.has_points = std::isfinite(clearance);
    report.nearest = pair.contact;
  }
  const bool clear = clearance > settings_.margin;
  report.status = clear
                      ? "clear"
                      : std::string("collision: ") +
                            scene_.body(std::min(pair.body_a, pair.body_b)).name + " and the cloud";
  report.clearance = clearance;
  report.clear = clear;
}

Report Monitor::report(double now) const {
  Report report;
  try {
    judge(report, now);
  } catch (const std::exception& error) {
    report = {};
    report.status = std::string("unknown: ") + error.what();
  }
  return report;
}

}  // namespace monitor
