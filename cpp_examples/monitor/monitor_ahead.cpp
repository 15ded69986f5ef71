// The calls of Monitor that LookAhead uses.
#include <algorithm>

#include "monitor/monitor.hpp"
#include "monitor/require.hpp"

namespace monitor {
namespace {

// A joint's velocity is its mean over this long: enough to even out an encoder's steps.
constexpr double kVelocitySpan = 0.03;

}  // namespace

void Monitor::require_drivable(const std::vector<std::string>& joints) const {
  for (const std::string& name : joints) {
    const auto joint = by_joint_.find(name);
    if (joint == by_joint_.end() || !hangs_from_base(joint->second)) {
      throw std::runtime_error("the robot has no joint " + name + " that turns or slides");
    }
    if (links_[joint->second].mimic) throw std::runtime_error(name + " is a mimic");
  }
}

std::vector<JointValue> Monitor::joint_values(const std::vector<std::string>& joints,
                                              double now) const {
  std::vector<JointValue> values;
  const std::lock_guard lock(mutex_);
  for (const std::string& name : joints) {
    const size_t link = by_joint_.at(name);
    double stamp = now;
    JointValue value{value_at(link, now, Pick::kNewest, stamp), 0,
                     scene_.joint(links_[link].body).type == BPA_CONTINUOUS};
    const auto& history = histories_[link];
    const auto before = std::find_if(history.rbegin(), history.rend(), [&](const Sample& sample) {
      return sample.stamp <= history.back().stamp - kVelocitySpan;
    });
    if (before != history.rend()) {
      const double moved = value.position - before->position;
      value.velocity = (value.is_continuous ? std::remainder(moved, 2 * support::kPi) : moved) /
                       (history.back().stamp - before->stamp);
    }
    values.push_back(value);
  }
  return values;
}

// The robot as it stands, with the `driven` joints and their mimics free to move.
bpa::Scene Monitor::scene_for(const std::vector<std::string>& driven, double now) const {
  const Posture posture = posture_at(moving_, now, Pick::kNewest);
  std::map<uint32_t, double> values;
  const std::vector<JointValue> of_driven = joint_values(driven, now);
  for (size_t i = 0; i < driven.size(); ++i) {
    values[links_[by_joint_.at(driven[i])].body] = of_driven[i].position;
  }
  std::vector<uint32_t> bodies{posture.bodies[0]}, joints;
  std::vector<bpa_pose> poses{posture.poses[0]};
  std::vector<double> positions;
  for (size_t i = 0; i < moving_.size(); ++i) {
    const Link& link = links_[moving_[i]];
    const double value = posture.values[moving_[i]];
    if (link.has_value() && !link.mimic) {
      joints.push_back(link.body), positions.push_back(value);
      continue;
    }
    const bpa_joint_info joint = link.mimic ? scene_.joint(link.body) : bpa_joint_info{};
    const auto leader = link.mimic ? values.find(joint.leader) : values.end();
    if (leader == values.end()) {
      bodies.push_back(link.body), poses.push_back(posture.poses[i + 1]);
    } else if (!(std::abs(leader->second * joint.multiplier + joint.offset - value) <=
                 settings_.max_tracking_error)) {
      throw std::runtime_error(link.joint + " does not follow the joint that it mimics");
    }
  }
  // A driven joint with no geometry of its own may still lead some.
  for (const auto& [joint, position] : values) {
    if (std::count(joints.begin(), joints.end(), joint) > 0) continue;
    joints.push_back(joint), positions.push_back(position);
  }
  bpa::Scene scene = scene_;
  // One state cannot both pose a mimic and give its leader a value.
  scene.move({joints, positions});
  scene.move({bodies, poses});
  return scene;
}

Monitor::Sweep Monitor::sweep(const std::vector<std::string>& joints,
                              const std::vector<Waypoint>& points, double now,
                              const std::function<double()>& clock) const {
  const bpa::Scene scene = scene_for(joints, now);
  std::vector<uint32_t> ids;
  for (const std::string& name : joints) ids.push_back(links_[by_joint_.at(name)].body);
  bpa::Options options = this->options();
  const View cloud = settings_.use_cloud ? view(now) : View{};
  if (cloud.obstacles) options.guests = {&cloud.guest, 1};
  if (const auto hit = monitor::sweep(scene, ids, points, options)) {
    return {collision_status(hit->pair), hit->time};
  }
  if (cloud.obstacles) {
    require_fresh("the cloud", cloud.obstacles->stamp, clock(), settings_.max_cloud_age);
  }
  return {"clear", bpa::unlimited};
}

}  // namespace monitor
