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
  explicit Embree(const Mesh& mesh) : input_(mesh), scene_(of_mesh()) {}

  // An instance of the mesh at each pose.
  Embree(const Mesh& mesh, const std::vector<Pose>& poses)
      : input_(mesh), scene_(rtcNewScene(device_)) {
    RTCScene one = of_mesh();
    for (const Pose& pose : poses) {
      std::vector<float> columns;
      for (const Vec3& column : {pose.rotation * Vec3{1, 0, 0}, pose.rotation * Vec3{0, 1, 0},
                                 pose.rotation * Vec3{0, 0, 1}, pose.position}) {
        for (int axis = 0; axis < 3; ++axis) columns.push_back(static_cast<float>(column[axis]));
      }
      RTCGeometry instance = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(instance, one);
      rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
      attach(scene_, instance);
    }
    rtcReleaseScene(one);
    commit(scene_);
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
  static void attach(RTCScene scene, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
  }

  void commit(RTCScene scene) const {
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene);
    if (rtcGetDeviceError(device_) != RTC_ERROR_NONE) throw std::runtime_error("Embree failed");
  }

  RTCScene of_mesh() {
    // Embree reads the last vertex as four floats.
    input_.coordinates.push_back(0);
    RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               input_.coordinates.data(), 0, 12, input_.coordinates.size() / 3);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               input_.indices.data(), 0, 12, input_.indices.size() / 3);
    RTCScene scene = rtcNewScene(device_);
    attach(scene, geometry);
    commit(scene);
    return scene;
  }

  MeshInput input_;
  RTCDevice device_ = rtcNewDevice("threads=1");
  RTCScene scene_;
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

// A spinning lidar at the origin, ring by ring.
std::vector<bpa_ray> lidar(size_t count) {
  constexpr size_t kRings = 16;
  const size_t steps = count / kRings;
  std::vector<bpa_ray> rays;
  for (size_t ring = 0; ring < kRings; ++ring) {
    const double slope = static_cast<double>(ring) / kRings - 0.5;
    for (size_t step = 0; step < steps; ++step) {
      const double angle = 2 * M_PI * static_cast<double>(step) / static_cast<double>(steps);
      rays.push_back(ray_from({}, {std::cos(angle), std::sin(angle), slope}));
    }
  }
  return rays;
}

// `cast(rays, count, hits)` gets `batch` rays at a time.
template <class Cast>
Row our_row(const std::vector<bpa_ray>& rays, size_t batch, Cast cast) {
  Row row{rays.size(), {"bpa", [](size_t) { return 0; }}};
  row.ours.run = [=, hits = std::vector<bpa_ray_hit>(batch)](size_t begin, size_t end,
                                                             double* answers) mutable {
    for (; begin < end; begin += batch) {
      const size_t count = std::min(batch, end - begin);
      hit(cast(&rays[begin], count, hits.data()));
      for (size_t i = 0; i < count; ++i) answers[begin + i] = hits[i].distance;
    }
  };
  return row;
}

void add_rival(Row& row, const std::vector<bpa_ray>& rays, double size,
               const std::shared_ptr<Embree>& embree) {
  row.rivals.emplace_back("Embree", [=](size_t i) { return embree->cast(rays[i]); });
  row.judge = [=](size_t i, double ours, double theirs) {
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
}

Row mesh_row(const Body& body, const std::vector<bpa_ray>& rays, size_t batch, bool use_peers) {
  Row row = our_row(rays, batch,
                    [tree = body.surface(), pose = bpa::Pose()](const bpa_ray* some, size_t count,
                                                                bpa_ray_hit* hits) {
                      return bpa_cast_rays(tree, &pose, some, count, hits);
                    });
  if (use_peers) add_rival(row, rays, body.bounds.diagonal(), std::make_shared<Embree>(body.mesh));
  return row;
}

// Bodies all around the origin, equally dense at every count. The state places the first ten.
Row scene_row(const Run& run, const bpa_tree* tree, const Mesh& mesh, size_t bodies) {
  constexpr size_t kMovers = 10, kBatch = 1024;
  const double size = mesh.bounds().diagonal();
  const double half = size * std::cbrt(static_cast<double>(bodies));
  const auto scene = std::make_shared<bpa::Scene>();
  support::Random random(7);
  std::vector<Pose> poses;
  std::vector<uint32_t> ids;
  std::vector<bpa_pose> moved;
  while (poses.size() < bodies) {
    const Pose pose = random.pose(half);
    if (length(pose.position) < size) continue;
    poses.push_back(pose);
    if (ids.size() < kMovers) moved.push_back(peers::to_bpa(pose));
    ids.push_back(scene->add("", tree, ids.size() < kMovers ? bpa::Pose() : peers::to_bpa(pose)));
  }
  const std::vector<bpa_ray> rays = lidar(10 * run.cases);
  Row row = our_row(rays, kBatch, [=](const bpa_ray* some, size_t count, bpa_ray_hit* hits) {
    const bpa_state state{ids.data(), moved.data(), moved.size(), nullptr, nullptr, 0};
    return bpa_scene_cast_rays(scene->get(), &state, nullptr, some, count, hits);
  });
  if (run.use_peers) add_rival(row, rays, half, std::make_shared<Embree>(mesh, poses));
  return row;
}

bool is_met(double distance) { return std::isfinite(distance); }

}  // namespace

void bench_rays(Run& run) {
  const auto add = [&](const char* name, const std::string& title, auto make_rays, size_t batch) {
    for_meshes({run, name, title, {{1}}, is_met}, [&](const Couple& couple) {
      const Body& body = couple.a();
      return mesh_row(body, make_rays(body.bounds, 10 * run.cases), batch, run.use_peers);
    });
  };
  add("rays-scattered",
      "`bpa_cast_rays` from all around the first mesh, 64 a call, against Embree's robust single "
      "rays. Times are a ray's. An excused ray passes within 1e-6 of an outline.",
      scattered, 64);
  add("rays-camera", "The same, for a camera's pixels.", pixels, 64);
  add("rays-single", "The scattered rays, one a call.", scattered, 1);

  Table table(run, "rays-scene",
              "`bpa_scene_cast_rays` of a lidar, 1,024 rays a call, with ten bodies placed by the "
              "state. Embree has its instances in place already, and a mesh for a box.",
              {{1}}, is_met);
  const Vec3 sides{0.3, 0.2, 0.1};
  for (const size_t bodies : {20, 1000}) {
    table.add(std::to_string(bodies) + " meshes", [&] {
      const Body& body = link_couple(run).a();
      return scene_row(run, body.tree, body.mesh, bodies);
    });
    table.add(std::to_string(bodies) + " boxes", [&] {
      return scene_row(run, bpa::Tree::box(sides.x, sides.y, sides.z), support::make_box(sides),
                       bodies);
    });
  }
}

}  // namespace bench
