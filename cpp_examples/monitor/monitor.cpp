#include "monitor/monitor.hpp"

#include <algorithm>

#include "monitor/require.hpp"
#include "support/bpa_pose.hpp"

namespace monitor {
namespace {

using support::from_bpa;

// A stamp in seconds since 1970 has lost the last digits of its nanoseconds, and may
// come out later than the transform that has the same one.
constexpr double kSameStamp = 1e-6;
// tf's own limit on the depth of its tree, which ends a loop.
constexpr int kMostAncestors = 1000;

// The cloud less the points that are the robot's own.
template <class Scalar>
bpa::Tree without_robot(std::vector<Scalar>& xyz, const bpa::Scene& scene, const bpa::State& state,
                        const support::Pose& pose, double padding) {
  const size_t count = xyz.size() / 3;
  const auto own = std::make_unique<bool[]>(count);
  scene.mask_cloud(state, bpa::cloud(xyz, 0), to_bpa(pose), padding, own.get());
  const std::string_view flags(reinterpret_cast<const char*>(own.get()), count);
  for (size_t i = flags.find(true); i != flags.npos; i = flags.find(true, i + 1)) {
    xyz[3 * i] = NAN;  // which the build skips
  }
  return bpa::Tree(bpa::cloud(xyz, 0));
}

}  // namespace

void check(const Settings& settings) {
  require(settings.filter_padding >= 0 && settings.self_margin >= 0,
          "filter_padding and self_margin must not be negative");
  require(
      settings.margin > settings.filter_padding,
      "margin must exceed filter_padding, or the filter removes every point that would collide");
  require(
      settings.max_joint_age > 0 && settings.max_cloud_age > 0 && settings.max_tracking_error > 0,
      "max_joint_age, max_cloud_age and max_tracking_error must be positive");
  require(settings.max_too_close >= 0 && settings.max_too_close <= 1,
          "max_too_close must be a share, from 0 to 1");
}

Monitor::Monitor(Settings settings, const Frames& frames)
    : settings_(std::move(settings)),
      frames_(frames),
      root_(scene_.add_robot(settings_.urdf, settings_.srdf, settings_.package_paths)),
      links_(read_links(scene_, root_, settings_.urdf, settings_.srdf)),
      is_watched_(links_.size()),
      histories_(links_.size()),
      obstacles_(std::make_shared<Obstacles>(Obstacles{"no cloud yet", {}})) {
  check(settings_);
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    if (link.motion == Link::Motion::floats && link.shapes == links_[0].shapes) base_ = i;
    if (link.has_value()) by_joint_[link.joint] = i;
  }
  moving_ = moving_links(base_);
  for (size_t link : moving_) {
    is_watched_[link] = true;
    while (links_[link].mimic) is_watched_[link = links_[link].mimic->source] = true;
  }
  for (const std::string& link : settings_.ignored_links) {
    ignored_links_.push_back(scene_.find(link));
  }
}

bool Monitor::hangs_from_base(size_t link) const {
  while (link > base_) link = links_[link].parent;
  return link == base_;
}

std::vector<size_t> Monitor::moving_links(size_t sensor) const {
  std::vector<size_t> moving;
  for (size_t i = links_.size() - 1; i > base_; --i) {
    if (links_[i].motion != Link::Motion::fixed && (links_[i].shapes > 0 || i == sensor)) {
      moving.push_back(i);
    }
    if (i == sensor) sensor = links_[i].parent;
  }
  return {moving.rbegin(), moving.rend()};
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
      const auto joint = by_joint_.find(names[i]);
      if (joint == by_joint_.end()) continue;
      try {
        require_fresh("a joint state", stamp, now, settings_.max_joint_age);
        if (!std::isfinite(positions[i])) throw std::runtime_error(names[i] + " is not finite");
        if (std::count(names.begin(), names.end(), names[i]) > 1) {
          throw std::runtime_error(names[i] + " is named twice in a joint state");
        }
      } catch (const std::runtime_error&) {
        if (is_watched_[joint->second]) throw;
        continue;
      }
      auto& history = histories_[joint->second];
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

// The caller holds the lock.
double Monitor::value_at(size_t link, double time, Pick pick, double& oldest_stamp) const {
  const auto& history = histories_[link];
  const Link& own = links_[link];
  if (history.empty() && own.mimic) {
    return value_at(own.mimic->source, time, pick, oldest_stamp) * own.mimic->multiplier +
           own.mimic->offset;
  }
  // A sensor that rides on a joint is never placed by a guess.
  if (history.empty() && own.rest && is_watched_[link]) return *own.rest;
  if (history.empty()) throw std::runtime_error("no position yet for " + own.joint);
  auto sample = history.end() - 1;
  while (pick == Pick::kNearest && sample != history.begin() &&
         time - sample[-1].stamp < sample->stamp - time) {
    --sample;
  }
  require_fresh(own.joint.c_str(), sample->stamp, time, settings_.max_joint_age);
  oldest_stamp = std::min(oldest_stamp, sample->stamp);
  return sample->position;
}

support::Pose Monitor::locate(const std::string& target, const std::string& source, double time,
                              Pick pick) const {
  if (target == source) return {};
  const std::string what = "the pose of " + source + " in " + target;
  Frames::Stamped newest;
  try {
    newest = frames_.newest(target, source);
  } catch (const std::exception& error) {
    // tf may name only the frame that is not at fault.
    throw std::runtime_error(what + " is not in tf: " + error.what());
  }
  const auto& [pose, stamp] = newest;
  if (stamp == 0 || std::abs(stamp - time) < kSameStamp) return from_bpa(pose);
  if (pick == Pick::kNearest) {
    return from_bpa(frames_.at(target, source, time - kSameStamp, settings_.max_joint_age));
  }
  // Some publishers stamp their transforms ahead.
  if (stamp > time) return from_bpa(frames_.at(target, source, time, 0));
  require_fresh(what.c_str(), stamp, time, settings_.max_joint_age);
  return from_bpa(pose);
}

// A scene takes no value for a mimic or a floating joint, so every moving link is posed.
Monitor::Posture Monitor::posture_at(const std::vector<size_t>& moving, double time,
                                     Pick pick) const {
  // With the base listed, links that no joint moves are tested too.
  Posture posture{{links_[base_].body}, {bpa::Pose()}, time};
  posture.values.resize(links_.size());
  std::vector<support::Pose> poses;
  for (const Link& link : links_) poses.push_back(link.origin);
  {
    const std::lock_guard lock(mutex_);
    for (const size_t i : moving) {
      if (!links_[i].has_value()) continue;
      posture.values[i] = value_at(i, time, pick, posture.oldest_stamp);
      poses[i] = links_[i].in_parent(posture.values[i]);
    }
  }
  for (const size_t i : moving) {
    if (links_[i].motion != Link::Motion::floats) continue;
    poses[i] = locate(links_[links_[i].parent].name, links_[i].name, time, pick);
  }
  poses[base_] = {};
  for (size_t i = base_ + 1; i < links_.size(); ++i) poses[i] = poses[links_[i].parent] * poses[i];
  for (const size_t i : moving) {
    posture.bodies.push_back(links_[i].body);
    posture.poses.push_back(to_bpa(poses[i]));
  }
  return posture;
}

// REP 105's odom, which never jumps as a map may; or else the top of the base's tree.
std::string Monitor::fixed_frame() const {
  if (!settings_.fixed_frame.empty()) return settings_.fixed_frame;
  std::string frame = base_frame();
  for (int i = 0; i < kMostAncestors && frame.substr(frame.rfind('/') + 1) != "odom"; ++i) {
    std::string parent = frames_.parent(frame);
    if (parent.empty()) break;
    frame = std::move(parent);
  }
  if (base_ != 0 && frame == base_frame()) {
    throw std::runtime_error(frame + " floats, but tf has no frame above it");
  }
  return frame;
}

void Monitor::require_sight(const Readings& readings) const {
  if (readings.too_close > settings_.max_too_close * readings.points) {
    throw std::runtime_error(std::to_string(readings.too_close) +
                             " of its points are too close to measure");
  }
  require(readings.measured > 0 || settings_.expect_empty_clouds, "it has no valid point");
}

Monitor::Obstacles Monitor::filter(const Cloud& cloud) const {
  Scan scan = read_scan(cloud);
  require_sight(scan.readings);
  // The robot as it stood when the sensor saw it.
  const auto is_sensor = [&](const Link& link) { return link.name == cloud.frame; };
  const size_t sensor = std::find_if(links_.begin(), links_.end(), is_sensor) - links_.begin();
  const bool on_robot = sensor < links_.size() && hangs_from_base(sensor);
  const Posture posture =
      posture_at(moving_links(on_robot ? sensor : base_), cloud.stamp, Pick::kNearest);
  const bpa::State state = posture.state();
  const support::Pose pose = on_robot
                                 ? from_bpa(scene_.body(links_[sensor].body, state).pose)
                                 : locate(base_frame(), cloud.frame, cloud.stamp, Pick::kNearest);
  const std::string fixed = fixed_frame();
  const support::Pose base = locate(fixed, base_frame(), cloud.stamp, Pick::kNearest);

  const auto build = [&](auto& xyz) {
    return without_robot(xyz, scene_, state, pose, settings_.filter_padding);
  };
  return {"", std::visit(build, scan.xyz), fixed, base * pose, cloud.stamp};
}

void Monitor::take_cloud(const Cloud& cloud, double now) {
  auto obstacles = std::make_shared<Obstacles>();
  try {
    require_fresh("it", cloud.stamp, now, settings_.max_cloud_age);
    *obstacles = filter(cloud);
  } catch (const std::exception& error) {
    obstacles->fault = std::string("the cloud was refused: ") + error.what();
  }
  std::shared_ptr<const Obstacles> replaced = std::move(obstacles);
  const std::lock_guard lock(mutex_);
  obstacles_.swap(replaced);
}

// By the time that a fault is forgotten, every joint has been heard again, or is stale.
void Monitor::require_good_joints(double now) const {
  const std::lock_guard lock(mutex_);
  require(std::abs(now - joint_fault_time_) > settings_.max_joint_age, joint_fault_.c_str());
}

Monitor::View Monitor::view(double now) const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Obstacles> obstacles = obstacles_;
  lock.unlock();
  require(obstacles->fault.empty(), obstacles->fault.c_str());
  require_fresh("the cloud", obstacles->stamp, now, settings_.max_cloud_age);
  const support::Pose base = locate(obstacles->frame, base_frame(), now, Pick::kNewest);
  return {obstacles, {obstacles->tree, to_bpa(inverse(base) * obstacles->pose), BPA_NONE, 0}};
}

bpa::Options Monitor::options() const {
  bpa::Options options;
  options.margin = settings_.margin;
  options.self_margin = settings_.self_margin;
  if (ignored_links_.empty()) return options;
  options.skip = [this](uint32_t a, uint32_t b) {
    // A guest's id is above every link's.
    return std::max(a, b) == BPA_GUEST &&
           std::count(ignored_links_.begin(), ignored_links_.end(), std::min(a, b)) > 0;
  };
  return options;
}

std::string Monitor::collision_status(const bpa_pair& pair) const {
  const auto [link, other] = std::minmax(pair.body_a, pair.body_b);
  return std::string("collision: ") + scene_.body(link).name + " and " +
         (other == BPA_GUEST ? "the cloud" : scene_.body(other).name);
}

void Monitor::judge(Report& report, double now) const {
  require_good_joints(now);
  const Posture posture = posture_at(moving_, now, Pick::kNewest);
  report.joint_stamp = posture.oldest_stamp;
  const bpa::State state = posture.state();

  bpa::Options options = this->options();
  bpa_pair pair;
  if (scene_.query(state, options, &pair)) {
    report.status = collision_status(pair);
    return;
  }

  double clearance = bpa::unlimited;
  if (settings_.use_cloud) {
    const View cloud = view(now);
    options.flags = BPA_NO_SELF;
    options.guests = {&cloud.guest, 1};
    pair = scene_.distance(state, options);
    clearance = pair.contact.distance;
    report.cloud_stamp = cloud.obstacles->stamp;
    report.has_points = std::isfinite(clearance);
    report.nearest = pair.contact;
  }
  const bool clear = clearance > settings_.margin;
  report.status = clear ? "clear" : collision_status(pair);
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
