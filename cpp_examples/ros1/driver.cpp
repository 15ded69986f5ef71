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
#include <visualization_msgs/MarkerArray.h>

#include <fstream>
#include <thread>

#include "bpa.hpp"
#include "support/expect.hpp"

namespace {

std::string read_text(const char* path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

// Keeps the newest message of one of the node's topics.
template <class Message>
struct Latest {
  Message message;
  ros::Subscriber subscriber;

  explicit Latest(const std::string& topic)
      : subscriber(ros::NodeHandle("bpa_monitor").subscribe(topic, 1, &Latest::keep, this)) {}
  void keep(const Message& newest) { message = newest; }
};

// A camera 3 m above the root link that looks down, known only to tf.
struct Sensors {
  ros::NodeHandle handle;
  ros::Publisher joints = handle.advertise<sensor_msgs::JointState>("joint_states", 100);
  ros::Publisher clouds = handle.advertise<sensor_msgs::PointCloud2>("points", 1);
  tf2_ros::StaticTransformBroadcaster transforms;

  explicit Sensors(const std::string& root) {
    geometry_msgs::TransformStamped mount;
    mount.header.frame_id = root;
    mount.child_frame_id = "overhead";
    mount.transform.translation.z = 3;
    mount.transform.rotation.x = 1;
    transforms.sendTransform(mount);
  }
};

// Rows of x y z rgb, 32 bytes a point, as depth cameras' drivers send.
sensor_msgs::PointCloud2 make_cloud(const std::vector<float>& xyz, uint32_t rows) {
  sensor_msgs::PointCloud2 cloud;
  cloud.header.frame_id = "overhead";
  cloud.height = rows;
  cloud.width = static_cast<uint32_t>(xyz.size() / 3 / rows);
  sensor_msgs::PointCloud2Modifier(cloud).setPointCloud2FieldsByString(2, "xyz", "rgb");
  for (size_t i = 0; i < xyz.size() / 3; ++i) {
    std::memcpy(&cloud.data[i * cloud.point_step], &xyz[3 * i], 3 * sizeof(float));
  }
  return cloud;
}

// For the crane of ../monitor.
void test() {
  Sensors sensors("mast");
  Latest<std_msgs::Bool> collision("collision");
  Latest<std_msgs::Float64> clearance("clearance");
  Latest<sensor_msgs::TimeReference> status("status");
  Latest<visualization_msgs::MarkerArray> markers("markers");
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

  // Sends until every topic gives the answer; the script's time limit fails a wait that never ends.
  const auto await = [&](const std::string& part, double distance) {
    std::printf("Waiting for \"%s\"\n", part.c_str());
    std::fflush(stdout);
    const auto drawn = [&] {
      if (markers.message.markers.empty()) return -1.0;
      const auto& points = markers.message.markers[0].points;
      return points.empty() ? 0 : std::abs(points[0].z - points[1].z);
    };
    while (status.message.source.find(part) == std::string::npos ||
           collision.message.data == (part == "clear") ||
           std::abs(clearance.message.data - distance) + std::abs(drawn() - distance) > 1e-4) {
      EXPECT(ros::ok());
      joints.header.stamp = cloud.header.stamp = odometry.header.stamp = ros::Time::now();
      if (send_odometry) transforms.sendTransform(odometry);
      if (send_joints) sensors.joints.publish(joints);
      if (send_clouds) sensors.clouds.publish(cloud);
      ros::WallDuration(0.01).sleep();
      ros::spinOnce();
    }
  };
  await("unknown: no cloud yet", 0);
  send_clouds = true;
  await("clear", 0.9);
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

void print_latency(const char* what, size_t sent, std::vector<double> seconds) {
  EXPECT(!seconds.empty());
  std::sort(seconds.begin(), seconds.end());
  std::printf("%s: %zu of %zu answered; latency in ms: median %.2f, 99th %.2f, worst %.2f\n", what,
              seconds.size(), sent, 1e3 * seconds[seconds.size() / 2],
              1e3 * seconds[seconds.size() * 99 / 100], 1e3 * seconds.back());
}

// 640 x 480 points of a rippled floor 20 cm under the root, and of the robot where it hides that.
sensor_msgs::PointCloud2 depth_frame(bpa::Scene scene) {
  const uint32_t ray = scene.add("", bpa::Tree::sphere(0));
  std::vector<float> xyz;
  for (int pixel = 0; pixel < 640 * 480; ++pixel) {
    const int row = pixel / 640;
    const double x = (pixel % 640 - 320) / 200.0, y = (row - 240) / 200.0;
    const double depth = 3.2 + 0.01 * std::sin(x * 90) * std::cos(y * 70);
    const bpa::Pose lens(0, 0, 2.9), ground(x, -y, 3 - depth);
    double time = 0;
    (void)scene.sweep({ray, lens}, {ray, ground}, {}, 1e-3, &time);
    for (double value : {x * time, y * time, 0.1 + (depth - 0.1) * time}) {
      xyz.push_back(static_cast<float>(value));
    }
  }
  return make_cloud(xyz, 480);
}

// From a message's stamp to the arrival of the first answer that rests on it.
void measure(const std::string& urdf, const std::string& srdf) {
  bpa::Scene scene;
  const uint32_t root = scene.add_robot(urdf, srdf);
  Sensors sensors(scene.body(root).name);
  sensor_msgs::JointState joints;
  std::vector<uint32_t> ids;
  for (const bpa_joint& joint : scene.joints(root)) {
    joints.name.emplace_back(joint.name);
    joints.position.push_back(std::isinf(joint.upper) ? 0 : (joint.lower + joint.upper) / 2);
    ids.push_back(joint.id);
  }
  scene.move({ids, joints.position});
  sensor_msgs::PointCloud2 cloud = depth_frame(scene);

  while (sensors.clouds.getNumSubscribers() == 0) ros::WallDuration(0.1).sleep();
  const ros::Time start = ros::Time::now() + ros::Duration(2), end = start + ros::Duration(10);
  std::vector<double> latencies[2];
  ros::Time newest[2] = {start, start};
  std::map<std::string, int> statuses;
  const ros::Subscriber answers = sensors.handle.subscribe<sensor_msgs::TimeReference>(
      "bpa_monitor/status", 1000,
      [&](const sensor_msgs::TimeReference::ConstPtr& answer) {
        const ros::Time now = ros::Time::now(), stamps[] = {answer->header.stamp, answer->time_ref};
        if (now > start && now < end) ++statuses[answer->source.substr(0, 24)];
        for (int i = 0; i < 2; ++i) {
          if (stamps[i] <= newest[i] || stamps[i] > end) continue;
          latencies[i].push_back((now - stamps[i]).toSec());
          newest[i] = stamps[i];
        }
      },
      nullptr, ros::TransportHints().tcpNoDelay());
  ros::AsyncSpinner spinner(1);
  spinner.start();

  const auto send = [&](const ros::Publisher& publisher, auto& message, double hertz) {
    size_t sent = 0;
    for (ros::Rate rate(hertz); ros::Time::now() < end + ros::Duration(0.3); rate.sleep()) {
      message.header.stamp = ros::Time::now();
      sent += message.header.stamp > start && message.header.stamp <= end;
      publisher.publish(message);
    }
    return sent;
  };
  size_t clouds_sent = 0;
  std::thread camera([&] { clouds_sent = send(sensors.clouds, cloud, 30); });
  const size_t joints_sent = send(sensors.joints, joints, 500);
  camera.join();
  spinner.stop();
  for (const auto& [status, count] : statuses) std::printf("%6d %s\n", count, status.c_str());
  print_latency("joint states", joints_sent, latencies[0]);
  print_latency("clouds", clouds_sent, latencies[1]);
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
