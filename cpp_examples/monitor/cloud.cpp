#include "monitor/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace monitor {
namespace {

// The bytes of one coordinate in a point.
struct Slot {
  uint64_t offset, size;

  bool overlaps(Slot other) const {
    return offset < other.offset + other.size && other.offset < offset + size;
  }
  // A float is read only where every slot holds one.
  template <class Scalar>
  Scalar read(const uint8_t* point) const {
    return size == sizeof(float) || sizeof(Scalar) == sizeof(float) ? load<float>(point)
                                                                    : load<Scalar>(point);
  }
  template <class Scalar>
  Scalar load(const uint8_t* point) const {
    Scalar value;
    std::memcpy(&value, point + offset, sizeof value);
    return value;
  }
};

Slot find_slot(const Cloud& cloud, const std::string& name) {
  const auto field = std::find_if(cloud.fields.begin(), cloud.fields.end(),
                                  [&](const Field& each) { return each.name == name; });
  if (field == cloud.fields.end()) throw std::runtime_error("it has no field " + name);
  if (field->datatype != Field::kFloat32 && field->datatype != Field::kFloat64) {
    throw std::runtime_error("field " + name + " is neither FLOAT32 nor FLOAT64");
  }
  const Slot slot{field->offset,
                  field->datatype == Field::kFloat32 ? sizeof(float) : sizeof(double)};
  if (slot.offset + slot.size > cloud.point_step) {
    throw std::runtime_error("field " + name + " ends past point_step");
  }
  return slot;
}

void count_not_finite(double x, double y, double z, Readings& readings) {
  constexpr double kInfinity = bpa::unlimited;
  if (z == kInfinity) {
    // A camera's x and y are multiples of its depth, so they may be -Inf here.
    ++readings.measured;
  } else if (x == -kInfinity || y == -kInfinity || z == -kInfinity) {
    ++readings.too_close;
  } else {
    readings.measured += x == kInfinity || y == kInfinity;
  }
}

template <class Scalar>
Scan read_as(const Cloud& cloud, Slot of_x, Slot of_y, Slot of_z) {
  Readings readings{size_t{cloud.width} * cloud.height};
  std::vector<Scalar> xyz(3 * readings.points);
  Scalar* out = xyz.data();
  for (const uint8_t* row = cloud.data.begin(); row != cloud.data.end(); row += cloud.row_step) {
    const uint8_t* const end = row + size_t{cloud.width} * cloud.point_step;
    for (const uint8_t* point = row; point != end; point += cloud.point_step) {
      const Scalar x = of_x.read<Scalar>(point), y = of_y.read<Scalar>(point),
                   z = of_z.read<Scalar>(point);
      if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) {
        count_not_finite(x, y, z, readings);
        continue;
      }
      // Many drivers put a pixel with no return at the sensor itself.
      readings.measured += z != 0 || y != 0 || x != 0;
      *out++ = x, *out++ = y, *out++ = z;
    }
  }
  xyz.resize(out - xyz.data());
  return {std::move(xyz), readings};
}

}  // namespace

Scan read_scan(const Cloud& cloud) {
  if (cloud.big_endian) throw std::runtime_error("it is big-endian");
  const uint64_t row_bytes = uint64_t{cloud.width} * cloud.point_step;
  if (row_bytes > cloud.row_step || (row_bytes == 0 && cloud.data.size > 0)) {
    throw std::runtime_error("width, point_step and row_step do not agree");
  }
  if (uint64_t{cloud.height} * cloud.row_step != cloud.data.size) {
    throw std::runtime_error("its " + std::to_string(cloud.data.size) +
                             " bytes are not height times row_step");
  }
  // An empty cloud often comes with no fields.
  if (cloud.data.size == 0) return {};
  const Slot x = find_slot(cloud, "x"), y = find_slot(cloud, "y"), z = find_slot(cloud, "z");
  if (x.overlaps(y) || y.overlaps(z) || z.overlaps(x)) {
    throw std::runtime_error("fields x, y and z overlap");
  }
  const bool has_double = std::max({x.size, y.size, z.size}) == sizeof(double);
  return has_double ? read_as<double>(cloud, x, y, z) : read_as<float>(cloud, x, y, z);
}

}  // namespace monitor
