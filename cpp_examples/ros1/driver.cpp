// Plays the robot and its depth camera for the node: `test` checks answers, `time` measures
// latency.
#include <ros/ros.h>
#include <sensor_msgs/JointState.h>
#include <sensor_msgs/TimeReference.h>
#include <sensor_msgs/point_cloud2_iterator.h>
#include <std_msgs/Bool.h>
#include <std_msgs/Float64.h>
#include <tf2_ros/static_transform_broadcaster.h>
#include <tf2_ros/transform_broadcaster.h>
#include <trajectory_msgs/JointTrajectory.h>
#include <visualization_msgs/MarkerArray.h>

#include "monitor/latency.hpp"
#include "support/read_text.hpp"

namespace {

using support::read_text;

// Keeps the newest message of one of the node's topics.
template <class Message>
struct Latest {
  Message message;
  ros::Subscriber subscriber;

  explicit Latest(const std::string& topic)
      : subscriber(ros::NodeHandle("bpa_monitor").subscribe(topic, 1, &Latest::keep, this)) {}
  void keep(const Message& newest) { message = newest; }
};

struct Sensors {
  ros::NodeHandle handle;
  ros::Publisher joints = handle.advertise<sensor_msgs::JointState>("joint_states", 100);
  ros::Publisher clouds = handle.advertise<sensor_msgs::PointCloud2>("points", 1);
  tf2_ros::StaticTransformBroadcaster transforms;

  explicit Sensors(const std::string& root) {
    transforms.sendTransform(monitor::camera_mount<geometry_msgs::TransformStamped>(root));
  }
};

constexpr auto make_cloud =
    monitor::make_cloud<sensor_msgs::PointCloud2, sensor_msgs::PointCloud2Modifier>;

// For the crane of ../monitor.
void test() {
  Sensors sensors("mast");
  Latest<std_msgs::Bool> collision("collision");
  Latest<std_msgs::Float64> clearance("clearance");
  Latest<sensor_msgs::TimeReference> status("status");
  Latest<visualization_msgs::MarkerArray> markers("markers");
  Latest<std_msgs::Float64> time_to_collision("time_to_collision");
  Latest<sensor_msgs::TimeReference> forecast("trajectory_status");
  const auto trajectories = sensors.handle.advertise<trajectory_msgs::JointTrajectory>(
      "joint_trajectory", 1, /*latch=*/true);
  sensor_msgs::JointState joints;
  joints.name = {"slide", "swing"};
  joints.position = {1, 0};
  // The top of the ball, and the floor under it.
  const sensor_msgs::PointCloud2 good_cloud = make_cloud({1, 0, 1.9F, 1, 0, 3}, 1);
  sensor_msgs::PointCloud2 cloud = good_cloud;
  tf2_ros::TransformBroadcaster transforms;
  geometry_msgs::TransformStamped odometry;
  odometry.header.frame_id = "odom";
  odometry.child_frame_id = "mast";
  odometry.transform.translation.x = 3;
  odometry.transform.rotation.w = 1;
  bool send_joints = true, send_clouds = false, send_odometry = false;

  // The script's time limit fails a wait that never ends.
  const auto send_until = [&](const std::string& what, auto is_done) {
    std::printf("Waiting for \"%s\"\n", what.c_str());
    std::fflush(stdout);
    while (!is_done()) {
      EXPECT(ros::ok());
      joints.header.stamp = cloud.header.stamp = odometry.header.stamp = ros::Time::now();
      if (send_odometry) transforms.sendTransform(odometry);
      if (send_joints) sensors.joints.publish(joints);
      if (send_clouds) sensors.clouds.publish(cloud);
      ros::WallDuration(0.01).sleep();
      ros::spinOnce();
    }
  };
  const auto await = [&](const std::string& part, double distance) {
    const auto drawn = [&] {
      if (markers.message.markers.empty()) return -1.0;
      const auto& points = markers.message.markers[0].points;
      return points.empty() ? 0 : std::abs(points[0].z - points[1].z);
    };
    send_until(part, [&] {
      return status.message.source.find(part) != std::string::npos &&
             collision.message.data != (part == "clear") &&
             std::abs(clearance.message.data - distance) + std::abs(drawn() - distance) <= 1e-4;
    });
  };
  const auto await_forecast = [&](const std::string& part, double least, double most) {
    send_until(part, [&] {
      const double time = time_to_collision.message.data;
      return forecast.message.source.find(part) != std::string::npos && least <= time &&
             time <= most;
    });
  };
  await("unknown: no cloud yet", 0);
  send_clouds = true;
  await("clear", 0.9);

  // The ball slides 1 m in 1000 s, and comes within the margin of a point after 0.86 m.
  await_forecast("unknown: no trajectory yet", 0, 0);
  trajectory_msgs::JointTrajectory trajectory;
  trajectory.joint_names = {"slide"};
  trajectory.points.resize(1);
  trajectory.points[0].positions = {2};
  trajectory.points[0].time_from_start.sec = 1000;
  trajectories.publish(trajectory);
  await_forecast("clear", INFINITY, INFINITY);
  cloud = make_cloud({2, 0, 2}, 1);
  await_forecast("collision: ball and the cloud", 740, 860);
  EXPECT_NEAR((forecast.message.time_ref - forecast.message.header.stamp).toSec(), 860, 1);
  trajectory.points.clear();
  trajectories.publish(trajectory);
  await_forecast("it is empty", 0, 0);

  cloud = make_cloud({1, 0, 1.87F}, 1);
  await("collision: ball and the cloud", 0.03);
  cloud.data.pop_back();
  await("bytes are not", 0);
  cloud = good_cloud;
  cloud.header.frame_id = "nowhere";
  await("nowhere", 0);
  cloud.header.frame_id = "/camera";
  await("clear", 0.9);
  joints.position = {1};
  await("differ in count", 0);
  joints.position = {1, 0};
  await("clear", 0.9);
  cloud = make_cloud({NAN, NAN, NAN}, 1);
  await("no valid point", 0);
  cloud = make_cloud({1, 0, 3, 0, 0, -INFINITY}, 1);
  await("too close", 0);

  // The base stands 3 m from odom. Then it rises to a point that is no longer being sent.
  send_odometry = true;
  cloud = make_cloud({4, 0, 1.6F}, 1);
  cloud.header.frame_id = "odom";
  const auto rise = [&] {
    odometry.transform.translation.z = 0;
    send_clouds = true;
    await("clear", 0.5);
    send_clouds = false;
    odometry.transform.translation.z = 0.47;
  };
  rise();
  await("collision: ball and the cloud", 0.03);
  rise();
  send_odometry = false;
  await("unknown: the pose of mast in odom is stamped", 0);
  await("unknown: the cloud is stamped", 0);
  send_joints = false;
  await("unknown: swing is stamped", 0);
}

void measure(const std::string& urdf, const std::string& srdf) {
  const monitor::Rig rig(urdf, srdf);
  Sensors sensors(rig.root);
  sensor_msgs::JointState joints;
  joints.name = rig.joints;
  joints.position = rig.positions;
  sensor_msgs::PointCloud2 cloud = make_cloud(rig.xyz, monitor::Rig::kRows);

  while (sensors.clouds.getNumSubscribers() == 0) ros::WallDuration(0.1).sleep();
  monitor::Latencies latencies;
  const ros::Subscriber answers = sensors.handle.subscribe<sensor_msgs::TimeReference>(
      "bpa_monitor/status", 1000,
      [&](const sensor_msgs::TimeReference::ConstPtr& answer) {
        latencies.take_answer(answer->source, answer->header.stamp.toSec(),
                              answer->time_ref.toSec());
      },
      nullptr, ros::TransportHints().tcpNoDelay());
  ros::AsyncSpinner spinner(1);
  spinner.start();
  const auto sender = [](const ros::Publisher& publisher, auto& message) {
    return [&](double stamp) {
      message.header.stamp.fromSec(stamp);
      publisher.publish(message);
    };
  };
  latencies.run(sender(sensors.joints, joints), sender(sensors.clouds, cloud));
  spinner.stop();
  latencies.print();
}

}  // namespace

int main(int count, char** arguments) {
  ros::init(count, arguments, "driver");
  const ros::NodeHandle handle;
  EXPECT(count >= 3);
  const std::string urdf = read_text(arguments[2]), srdf = count > 3 ? read_text(arguments[3]) : "";
  EXPECT(!urdf.empty());
  // Long enough for a busy machine to show the steps that follow the last cloud.
  if (std::string(arguments[1]) == "test") handle.setParam("bpa_monitor/max_cloud_age", 2.0);
  handle.setParam("robot_description_semantic", srdf);
  handle.setParam("robot_description", urdf);
  if (std::string(arguments[1]) == "time") {
    measure(urdf, srdf);
  } else {
    test();
  }
}
