// A sensor_msgs/PointCloud2 without its ROS type.
#pragma once

#include <cstdint>
#include <string>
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

// Packed x y z. Throws, naming the cause, if the layout does not describe the data.
std::vector<float> read_points(const Cloud& cloud);

}  // namespace monitor
