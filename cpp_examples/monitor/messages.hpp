// What the ROS 1 and ROS 2 nodes share, as their messages have the same members.
#pragma once

#include "monitor/look_ahead.hpp"

namespace monitor {

// How often a node draws its markers, looks ahead, and answers without a new joint state.
constexpr double kTickSeconds = 0.05;

// Calls `read(name, value)` for each parameter but the robot's description.
template <class Read>
void read_parameters(Settings& settings, Read read) {
  read("package_paths", settings.package_paths);
  read("ignored_links", settings.ignored_links);
  read("margin", settings.margin);
  read("self_margin", settings.self_margin);
  read("filter_padding", settings.filter_padding);
  read("max_joint_age", settings.max_joint_age);
  read("max_cloud_age", settings.max_cloud_age);
  read("max_tracking_error", settings.max_tracking_error);
  read("use_cloud", settings.use_cloud);
  read("expect_empty_clouds", settings.expect_empty_clouds);
  read("max_too_close", settings.max_too_close);
  read("fixed_frame", settings.fixed_frame);
}

template <class PointCloud2>
Cloud to_cloud(const PointCloud2& message, double stamp) {
  Cloud cloud{stamp,
              message.header.frame_id,
              {},
              message.width,
              message.height,
              message.point_step,
              message.row_step,
              static_cast<bool>(message.is_bigendian),
              message.data};
  // Older drivers write "/camera".
  cloud.frame.erase(0, cloud.frame.find_first_not_of('/'));
  for (const auto& field : message.fields) {
    cloud.fields.push_back({field.name, field.offset, field.datatype});
  }
  return cloud;
}

// `seconds` converts a stamp and a duration.
template <class JointTrajectory, class Seconds>
Trajectory to_trajectory(const JointTrajectory& message, Seconds seconds) {
  Trajectory trajectory{seconds(message.header.stamp), message.joint_names, {}};
  for (const auto& point : message.points) {
    trajectory.points.push_back(
        {seconds(point.time_from_start), point.positions, point.velocities, point.accelerations});
  }
  return trajectory;
}

// A sensor_msgs/TimeReference, which is the one standard message of two stamps and a text.
template <class TimeReference, class Time>
TimeReference to_status(const std::string& text, const Time& stamp, const Time& reference) {
  TimeReference status;
  status.header.stamp = stamp;
  status.time_ref = reference;
  status.source = text;
  return status;
}

template <class Message, class Value>
Message holding(const Value& value) {
  Message message;
  message.data = value;
  return message;
}

// The nearest points and the line between them: green when clear, else red.
template <class MarkerArray>
MarkerArray to_markers(const Report& report, const std::string& frame) {
  MarkerArray array;
  array.markers.resize(2);
  using Marker = typename decltype(array.markers)::value_type;
  for (int id = 0; id < 2; ++id) {
    Marker& marker = array.markers[id];
    marker.header.frame_id = frame;
    marker.ns = "nearest";
    marker.id = id;
    marker.pose.orientation.w = 1;
    marker.color.a = 1;
    (report.clear ? marker.color.g : marker.color.r) = 1;
    if (id == 0) {
      marker.type = Marker::SPHERE_LIST;
      marker.scale.x = marker.scale.y = marker.scale.z = 0.02;
    } else {
      marker.type = Marker::LINE_LIST;
      marker.scale.x = 0.005;
    }
    if (!report.has_points) {
      marker.action = Marker::DELETE;
      continue;
    }
    for (const double* xyz : {report.nearest.point_a, report.nearest.point_b}) {
      auto& point = marker.points.emplace_back();
      point.x = xyz[0], point.y = xyz[1], point.z = xyz[2];
    }
  }
  return array;
}

}  // namespace monitor
