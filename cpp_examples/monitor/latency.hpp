// What the ROS 1 and ROS 2 programs that time the monitor share. Header only.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <thread>

#include "bpa.hpp"
#include "support/expect.hpp"

namespace monitor {

// A camera 3 m above `root` that looks down, known only to tf.
template <class TransformStamped>
TransformStamped camera_mount(const std::string& root) {
  TransformStamped mount;
  mount.header.frame_id = root;
  mount.child_frame_id = "overhead";
  mount.transform.translation.z = 3;
  mount.transform.rotation.x = 1;
  mount.transform.rotation.w = 0;
  return mount;
}

// That camera's rows of x y z rgb, 32 bytes a point, as depth cameras' drivers send.
template <class PointCloud2, class Modifier>
PointCloud2 make_cloud(const std::vector<float>& xyz, uint32_t rows) {
  PointCloud2 cloud;
  cloud.header.frame_id = "overhead";
  cloud.height = rows;
  cloud.width = static_cast<uint32_t>(xyz.size() / 3 / rows);
  Modifier(cloud).setPointCloud2FieldsByString(2, "xyz", "rgb");
  for (size_t i = 0; i < xyz.size() / 3; ++i) {
    std::memcpy(&cloud.data[i * cloud.point_step], &xyz[3 * i], 3 * sizeof(float));
  }
  return cloud;
}

// A robot in the middle of its joints' ranges, and what the camera sees: a rippled floor 20 cm
// under the root, and the robot where it hides that.
struct Rig {
  static constexpr int kColumns = 640, kRows = 480;

  Rig(const std::string& urdf, const std::string& srdf) {
    bpa::Scene scene;
    const uint32_t robot = scene.add_robot(urdf, srdf);
    root = scene.body(robot).name;
    std::vector<uint32_t> ids;
    for (const bpa_joint& joint : scene.joints(robot)) {
      joints.emplace_back(joint.name);
      positions.push_back(std::isinf(joint.upper) ? 0 : (joint.lower + joint.upper) / 2);
      ids.push_back(joint.id);
    }
    scene.move({ids, positions});
    const uint32_t ray = scene.add("", bpa::Tree::sphere(0));
    for (int pixel = 0; pixel < kColumns * kRows; ++pixel) {
      const int column = pixel % kColumns - kColumns / 2, row = pixel / kColumns - kRows / 2;
      const double x = column / 200.0, y = row / 200.0;
      const double depth = 3.2 + 0.01 * std::sin(x * 90) * std::cos(y * 70);
      const bpa::Pose lens(0, 0, 2.9), ground(x, -y, 3 - depth);
      double time = 0;
      (void)scene.sweep({ray, lens}, {ray, ground}, {}, 1e-3, &time);
      for (double value : {x * time, y * time, 0.1 + (depth - 0.1) * time}) {
        xyz.push_back(static_cast<float>(value));
      }
    }
  }

  std::string root;
  std::vector<std::string> joints;
  std::vector<double> positions;
  std::vector<float> xyz;
};

// From each message's stamp to the arrival of the first answer that rests on it.
class Latencies {
 public:
  // Stamps and answers are both by this clock, which is also ROS's.
  static double now() {
    const auto time = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration<double>(time).count();
  }

  // For one thread.
  void take_answer(const std::string& status, double joint_stamp, double cloud_stamp) {
    const double time = now();
    if (is_timed(time)) ++statuses_[status.substr(0, 24)];
    for (const auto& [stream, stamp] :
         {std::pair(&joints_, joint_stamp), {&clouds_, cloud_stamp}}) {
      if (stamp <= stream->newest || !is_timed(stamp)) continue;
      stream->seconds.push_back(time - stamp);
      stream->newest = stamp;
    }
  }

  // Each function sends a message with the stamp that it is given.
  template <class SendJoints, class SendCloud>
  void run(SendJoints send_joints, SendCloud send_cloud) {
    std::thread camera([&] { repeat(send_cloud, 30, clouds_); });
    repeat(send_joints, 500, joints_);
    camera.join();
  }

  void print() const {
    for (const auto& [status, count] : statuses_) std::printf("%6d %s\n", count, status.c_str());
    print("joint states", joints_);
    print("clouds", clouds_);
  }

 private:
  static constexpr double kWarmUp = 2, kTimed = 10, kLastAnswers = 0.3;

  struct Stream {
    size_t sent = 0;
    double newest = 0;
    std::vector<double> seconds;
  };

  bool is_timed(double time) const { return time > start_ && time <= start_ + kTimed; }

  template <class Send>
  void repeat(Send send, double hertz, Stream& stream) const {
    for (double due = now(); now() < start_ + kTimed + kLastAnswers; due += 1 / hertz) {
      std::this_thread::sleep_for(std::chrono::duration<double>(due - now()));
      const double stamp = now();
      stream.sent += is_timed(stamp);
      send(stamp);
    }
  }

  static void print(const char* what, Stream stream) {
    std::vector<double>& seconds = stream.seconds;
    EXPECT(!seconds.empty());
    std::sort(seconds.begin(), seconds.end());
    std::printf("%s: %zu of %zu answered; latency in ms: median %.2f, 99th %.2f, worst %.2f\n",
                what, seconds.size(), stream.sent, 1e3 * seconds[seconds.size() / 2],
                1e3 * seconds[seconds.size() * 99 / 100], 1e3 * seconds.back());
  }

  const double start_ = now() + kWarmUp;
  Stream joints_, clouds_;
  std::map<std::string, int> statuses_;
};

}  // namespace monitor
