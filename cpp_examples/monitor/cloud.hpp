// A sensor_msgs/PointCloud2 without its ROS type.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "bpa.hpp"

namespace monitor {

struct Field {
  // PointField's values.
  static constexpr uint8_t kFloat32 = 7, kFloat64 = 8;

  std::string name;
  uint32_t offset;
  uint8_t datatype;
};

struct Cloud {
  double stamp;
  std::string frame;
  std::vector<Field> fields;
  uint32_t width, height, point_step, row_step;
  bool big_endian;
  bpa::Span<uint8_t> data;
};

// How many of a cloud's points say something, in the terms of REP 117.
struct Readings {
  size_t points = 0;
  size_t measured = 0;  // a place, or +Inf for nothing in range
  size_t too_close = 0;
};

struct Scan {
  // Packed x y z of the finite points: floats unless the cloud has a FLOAT64 coordinate.
  std::variant<std::vector<float>, std::vector<double>> xyz;
  Readings readings;
};

// Throws, naming the cause, if the layout does not describe the data.
Scan read_scan(const Cloud& cloud);

}  // namespace monitor
