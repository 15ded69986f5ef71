// Rays, against Embree's single ones in its robust mode.
#if BPA_BENCH_EMBREE == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

#include "bench/bodies.hpp"

namespace bench {
namespace {

class Embree {
 public:
  explicit Embree(const Mesh& mesh) : input_(mesh) {
    // Embree reads the last vertex as four floats.
    input_.coordinates.push_back(0);
    RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               input_.coordinates.data(), 0, 12, mesh.vertices.size());
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               input_.indices.data(), 0, 12, mesh.triangles.size());
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_, geometry);
    rtcReleaseGeometry(geometry);
    rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene_);
    if (rtcGetDeviceError(device_) != RTC_ERROR_NONE) throw std::runtime_error("Embree failed");
  }
  Embree(const Embree&) = delete;
  ~Embree() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
  }

  // The ray's direction has unit length.
  double cast(const bpa_ray& ray) const {
    RTCRayHit query;
    const auto narrow = [](double value) { return static_cast<float>(value); };
    query.ray = {narrow(ray.origin[0]),
                 narrow(ray.origin[1]),
                 narrow(ray.origin[2]),
                 0,
                 narrow(ray.direction[0]),
                 narrow(ray.direction[1]),
                 narrow(ray.direction[2]),
                 0,
                 INFINITY,
                 ~0U,
                 0,
                 0};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if BPA_BENCH_EMBREE == 3
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene_, &context, &query);
#else
    rtcIntersect1(scene_, &query);
#endif
    return query.ray.tfar;
  }

 private:
  MeshInput input_;
  RTCDevice device_ = rtcNewDevice("threads=1");
  RTCScene scene_ = rtcNewScene(device_);
};

bpa_ray ray_from(Vec3 origin, Vec3 way) {
  way = unit(way);
  return {{origin.x, origin.y, origin.z}, {way.x, way.y, way.z}, INFINITY};
}

// From all around, towards any point in the bounds.
std::vector<bpa_ray> scattered(const support::Box& bounds, size_t count) {
  support::Random random(4);
  std::vector<bpa_ray> rays;
  while (rays.size() < count) {
    const Vec3 origin = random.direction() * bounds.diagonal();
    Vec3 target;
    for (int axis = 0; axis < 3; ++axis) {
      target[axis] = random.uniform(bounds.min[axis], bounds.max[axis]);
    }
    rays.push_back(ray_from(origin, target - origin));
  }
  return rays;
}

// A camera's pixels, row by row, with the body filling the view.
std::vector<bpa_ray> pixels(const support::Box& bounds, size_t count) {
  const auto side = static_cast<size_t>(std::sqrt(count));
  const support::Rotation view = support::Random(4).rotation();
  const auto across = [&](size_t place) {
    return 0.5 * (static_cast<double>(place) / static_cast<double>(side) - 0.5);
  };
  std::vector<bpa_ray> rays;
  for (size_t row = 0; row < side; ++row) {
    for (size_t column = 0; column < side; ++column) {
      rays.push_back(ray_from(view * Vec3{0, 0, -bounds.diagonal()},
                              view * Vec3{across(column), across(row), 1}));
    }
  }
  return rays;
}

Row ray_row(const Body& body, const std::vector<bpa_ray>& rays, bool use_peers) {
  Row row{rays.size(), {"bpa", [](size_t) { return 0; }}};
  row.ours.run = [rays, tree = body.surface(), hits = std::vector<bpa_ray_hit>(64)](
                     size_t begin, size_t end, double* answers) mutable {
    const bpa::Pose pose;
    for (; begin < end; begin += hits.size()) {
      const size_t count = std::min(hits.size(), end - begin);
      hit(bpa_cast_rays(tree, &pose, &rays[begin], count, hits.data()));
      for (size_t i = 0; i < count; ++i) answers[begin + i] = hits[i].distance;
    }
  };
  if (!use_peers) return row;
  const auto embree = std::make_shared<Embree>(body.mesh);
  row.rivals.emplace_back("Embree", [=](size_t i) { return embree->cast(rays[i]); });
  row.judge = [=, size = body.bounds.diagonal()](size_t i, double ours, double theirs) {
    const auto agrees = [&](double other) {
      return ours == other || std::abs(ours - other) <= 1e-4 * size;
    };
    if (agrees(theirs)) return Verdict::same;
    // In f32 a ray may pass on the other side of an outline.
    for (int nudge = 0; nudge < 6; ++nudge) {
      bpa_ray ray = rays[i];
      ray.origin[nudge / 2] += (nudge % 2 == 0 ? 1e-6 : -1e-6) * size;
      if (agrees(embree->cast(ray))) return Verdict::excused;
    }
    return Verdict::differs;
  };
  return row;
}

}  // namespace

void bench_rays(Run& run) {
  const auto add = [&](const char* name, const std::string& title, auto make_rays) {
    for_meshes({run, name, title, {{1}}, [](double distance) { return std::isfinite(distance); }},
               [&](const Couple& couple) {
                 const Body& body = couple.a();
                 return ray_row(body, make_rays(body.bounds, 10 * run.cases), run.use_peers);
               });
  };
  add("rays-scattered",
      "`bpa_cast_rays` from all around the first mesh, 64 a call, against Embree's robust single "
      "rays. Times are a ray's. An excused ray passes within 1e-6 of an outline.",
      scattered);
  add("rays-camera", "The same, for a camera's pixels.", pixels);
}

}  // namespace bench
