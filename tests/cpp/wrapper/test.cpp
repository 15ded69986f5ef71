// Tests bpa.hpp.
#include <Eigen/Geometry>
#include <array>
#include <fstream>

#include "bpa.hpp"
#include "support/expect.hpp"
#include "support/random.hpp"

namespace {

static_assert(sizeof(bpa::Tree) == sizeof(void*) && sizeof(bpa::Scene) == sizeof(void*));
static_assert(sizeof(bpa::Pose) == sizeof(bpa_pose) && sizeof(bpa::State) == sizeof(bpa_state));
static_assert(!std::is_copy_constructible_v<bpa::Tree>);
static_assert(std::is_nothrow_move_constructible_v<bpa::Tree>);

const std::vector<double> kCorners{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
const std::vector<uint32_t> kFaces{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
constexpr char kCart[] = R"(<robot name="r"><link name="rail"/>
    <link name="cart"><collision><geometry><sphere radius="1"/></geometry></collision></link>
    <joint name="slide" type="prismatic"><parent link="rail"/><child link="cart"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="10"/></joint></robot>)";

// How far below z = 10 the tree ends.
double headroom(const bpa::Tree& tree) {
  return bpa::distance(tree, {}, bpa::Tree::halfspace(), {0, 0, 10, 1, 0, 0, 0}).distance;
}

void every_shape_is_built() {
  EXPECT_NEAR(headroom(bpa::Tree::sphere(1)), 9, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::box(1, 2, 6)), 7, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::capsule(1, 6)), 6, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::cylinder(1, 6)), 7, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::cone(1, 4)), 8, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::ellipsoid(1, 2, 3)), 7, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::height_field(kCorners, 4, 1, 1, -1)), 9, 1e-5);
  EXPECT_THROWS("whole rows", bpa::Tree::height_field(kCorners, 5, 1, 1, -1));
  EXPECT_NEAR(headroom(bpa::Tree(bpa::cloud(std::array{0.F, 0.F, 2.F}, 0.5))), 7.5, 1e-5);

  const bpa::Tree tetrahedron(bpa::mesh(kCorners, kFaces));
  EXPECT(tetrahedron.info().parts == 4);
  EXPECT_NEAR(headroom(tetrahedron), 9, 1e-5);
  std::vector<double> taller = kCorners;
  taller.back() = 3;
  EXPECT_NEAR(headroom(tetrahedron.deform(bpa::mesh(taller, kFaces))), 7, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::group({tetrahedron, tetrahedron}, {{}, {0, 0, 4}})), 5, 1e-5);

  std::ofstream("triangle.obj") << "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n";
  EXPECT_NEAR(headroom(bpa::Tree::load("triangle.obj", 2)), 8, 1e-5);
  EXPECT_NEAR(headroom(bpa::Tree::load("triangle.obj", {1, 2, 3})), 7, 1e-5);
}

void pairs_are_queried() {
  const bpa::Tree cube = bpa::Tree::box(1, 1, 1);
  EXPECT(!bpa::query(cube, {}, cube, {1.3, 0, 0}, 0.2));
  EXPECT(bpa::query(cube, {}, cube, {1.3, 0, 0}, 0.5));
  EXPECT(std::isinf(bpa::distance(cube, {}, cube, {3, 0, 0}, 1).distance));
  EXPECT_NEAR(bpa::distance(cube, {}, cube, {0.75, 0, 0}, 1, BPA_SIGNED).distance, -0.25, 1e-5);
  double time = 0;
  EXPECT(bpa::sweep(cube, {-3, 0, 0}, {3, 0, 0}, cube, {3, 0, 0}, {-3, 0, 0}, 0, 0, &time));
  EXPECT_NEAR(time, 5.0 / 12, 1e-4);
  EXPECT(!bpa::sweep(cube, {-3, 2, 0}, {3, 2, 0}, cube, {}, {}));

  const std::vector<bpa_ray> rays{{{0, 0, 0}, {1, 0, 0}, 9}, {{0, 0, 0}, {0, 1, 0}, 9}};
  std::vector<bpa_ray_hit> hits;
  EXPECT(bpa::cast_rays(cube, {3, 0, 0}, rays, hits) && std::isinf(hits[1].distance));
  EXPECT_NEAR(hits[0].distance, 2.5, 1e-9);
  bpa::Scene scene;
  const uint32_t body = scene.add("", cube);
  EXPECT(scene.cast_rays({body, bpa::Pose(0, 3, 0)}, rays, hits) && hits[1].body == body);
  bpa::Options throwing;
  throwing.skip = [](uint32_t, uint32_t) -> bool { throw std::runtime_error("planted"); };
  EXPECT_THROWS("planted", scene.cast_rays({}, rays, hits, throwing));
  EXPECT(hits[0].distance == 0 && hits[1].distance == 0);
}

void links_are_proved_apart() {
  bpa::Scene scene;
  const uint32_t rail = scene.add_robot(kCart), cart = scene.find("cart");
  scene.set_tree(rail, bpa::Tree::group({bpa::Tree::sphere(1)}, {{13, 0, 0}}));
  EXPECT(!scene.may_touch(rail, cart, 0.9) && scene.may_touch(rail, cart, 1.1));
  EXPECT(scene.may_touch(rail, cart, 0.9, 0));
  EXPECT_THROWS("two links", scene.may_touch(rail, rail));
}

void failures_throw() {
  EXPECT_THROWS("radius", bpa::Tree::sphere(-1));
  EXPECT_THROWS("absent.stl", bpa::Tree::load("absent.stl"));
  EXPECT_THROWS("three coordinates", bpa::mesh(std::vector<float>(4), kFaces));
  EXPECT_THROWS("three indices", bpa::mesh(kCorners, std::vector<uint32_t>(4)));
  EXPECT_THROWS("one pose for each tree", bpa::Tree::group({}, {bpa::Pose()}));
  EXPECT_THROWS("one value for each joint", bpa::State(kFaces, std::vector<double>(1)));
  int32_t code = 0;
  try {
    (void)bpa::query(bpa::Tree(), {}, bpa::Tree::sphere(1), {});
  } catch (const bpa::Error& error) {
    code = error.code();
  }
  EXPECT(code == BPA_ERROR_ARGUMENT);
}

void callbacks_stop_and_throw() {
  const bpa::Tree tree(bpa::mesh(kCorners, kFaces));
  int calls = 0;
  const auto calls_of = [&](auto visit) {
    calls = 0;
    EXPECT(bpa::contacts(tree, {}, tree, {}, 0, visit));
    return calls;
  };
  EXPECT(calls_of([&](const bpa_contact&) { ++calls; }) >= 16);
  EXPECT(calls_of([&](const bpa_contact&) { return ++calls == 2; }) == 2);
  const auto fail = [&](auto&&...) -> bool { throw std::logic_error(std::to_string(++calls)); };
  EXPECT_THROWS("1", calls_of(fail));
  EXPECT(calls == 1);

  bpa::Scene scene;
  for (int i = 0; i < 3; ++i) scene.add("", tree);
  calls = 0;
  EXPECT(scene.pairs({}, {}, [&](const bpa_pair&) { ++calls; }) && calls == 3);
  EXPECT_THROWS("4", scene.pairs({}, {}, fail));
  // A skip that throws must not leave the scene looking clear.
  bpa::Options options;
  options.skip = fail;
  EXPECT_THROWS("5", scene.query({}, options));
  EXPECT_THROWS("6", scene.distance({}, options));
  EXPECT_THROWS("7", scene.pairs({}, options, [](const bpa_pair&) {}));
  const std::vector<uint32_t> first{0};
  const std::vector<bpa::Pose> from{{-9, 0, 0}}, to{{9, 0, 0}};
  double time = 1;
  bpa_pair any{}, hit{};
  bpa::Gradients gradients;
  EXPECT(scene.gradients({}, {}, 1, gradients) && !gradients.pairs.empty());
  EXPECT_THROWS("8", scene.query({}, options, &any));
  EXPECT_THROWS("9", scene.sweep({first, from}, {first, to}, options, 0, &time, &hit));
  EXPECT_THROWS("10", scene.gradients({}, options, 1, gradients));
  EXPECT(time == 0 && any.contact.distance == 0 && hit.contact.distance == 0);
  EXPECT(gradients.pairs.empty());
  options.skip = [](uint32_t, uint32_t) { return true; };
  EXPECT(!scene.query({}, options));
}

void scenes_change_and_copy() {
  bpa::Scene scene;
  const uint32_t post = scene.add("post", bpa::Tree::sphere(1), {5, 0, 0});
  const uint32_t root = scene.add_robot(kCart, "", {}, {}, "left_");
  EXPECT(scene.joints(root).size == 1 && scene.joints(root)[0].upper == 10);
  const uint32_t cart = scene.find("left_cart"), ids[] = {scene.joints(root)[0].id};
  const double near[] = {1}, beyond[] = {10};
  EXPECT(scene.body(cart, {ids, near}).pose.position[0] == 1);
  EXPECT_NEAR(scene.distance({ids, near}).contact.distance, 2, 1e-5);
  double time = 0;
  EXPECT(scene.sweep({ids, near}, {ids, beyond}, {}, 0, &time));
  EXPECT_NEAR(time, 2.0 / 9, 1e-3);
  EXPECT(scene.query({post, bpa::Pose()}) && !scene.query());

  bool touched[2];
  EXPECT(scene.mask_cloud({}, bpa::cloud(std::array{0., 0., 0., 0., 3., 0.}, 0), {}, 0, touched));
  EXPECT(touched[0] && !touched[1]);

  bpa::Scene copy = scene;
  copy.pad(post, 4);
  EXPECT(copy.query() && !scene.query());
  copy.allow(post, cart);
  EXPECT(!copy.query());
  copy = scene;
  copy.attach(post, cart);
  copy.move({ids, beyond});
  EXPECT_NEAR(copy.body(post).pose.position[0], 15, 1e-12);
  copy.remove(root);
  EXPECT_THROWS("post", copy.find("post"));
  EXPECT(scene.find("post") == post);
}

void scenes_are_read_and_edited() {
  bpa::Scene scene;
  EXPECT(scene.bodies().empty());
  const uint32_t post = scene.add("post", bpa::Tree::sphere(1), {5, 0, 0});
  const uint32_t root = scene.add_robot(kCart), cart = scene.find("cart"), ids[] = {cart};
  const double stored[] = {1}, tried[] = {2};
  scene.move({ids, stored});
  EXPECT(scene.joint_values(ids) == std::vector<double>{1});
  const std::vector<bpa_body> bodies = scene.bodies({ids, tried});
  EXPECT(bodies.size() == 3 && bodies[0].name == std::string("post"));
  EXPECT(bodies[2].id == cart && bodies[2].parent == root && bodies[2].pose.position[0] == 2);
  const bpa_joint_info slide = scene.joint(cart);
  EXPECT(slide.type == BPA_PRISMATIC && slide.parent == root && slide.axis[0] == 1);
  EXPECT(scene.rule(root, cart).reason == BPA_REASON_ADJACENT && !scene.rule(post, cart).allowed);

  scene.set_tree(cart, bpa::Tree::sphere(2));
  EXPECT_NEAR(scene.distance().contact.distance, 1, 1e-5);
  scene.set_tree(post, nullptr);
  EXPECT(!scene.body(post).tree);
  EXPECT_THROWS("77", scene.set_tree(77, nullptr));
  EXPECT_THROWS("77", scene.rule(post, 77));
  EXPECT_THROWS("joint", scene.joint(post));
  EXPECT_THROWS("joint", scene.joint_values({&post, 1}));
}

void batches_are_queried() {
  using Results = std::vector<int8_t>;
  bpa::Scene scene;
  const uint32_t post[] = {scene.add("post", bpa::Tree::sphere(1), {5, 0, 0})};
  const uint32_t slide[] = {scene.joints(scene.add_robot(kCart))[0].id};
  const std::vector<double> from{0, 4, 8}, to{10, 4, 9}, none;
  const std::vector<bpa::Pose> poses{{1, 0, 0}, {9, 0, 0}, {9, 0, 0}};
  Results results;
  EXPECT(scene.query_many({slide, from}, results) && results == Results{0, 1, 0});
  EXPECT(scene.query_many({post, poses}, results) && results == Results{1, 0, 0});
  EXPECT(scene.query_many({post, poses, slide, from}, results) && results == Results{1, 0, 1});
  EXPECT(scene.sweep_many({slide, from}, {slide, to}, results) && results == Results{1, 1, 0});
  EXPECT(!scene.query_many({slide, none}, results) && results.empty());
  bpa::Options options;
  options.margin = 1.5;
  EXPECT(scene.query_many({slide, from}, results, options) && results == Results{0, 1, 1});

  const auto expect_failure = [&](const char* message, auto call) {
    results.assign(3, BPA_CLEAR);
    EXPECT_THROWS(message, call());
    EXPECT(results == Results(3, BPA_HIT));
  };
  const std::vector<double> broken{0, NAN, 0};
  expect_failure("row 1", [&] { return scene.query_many({slide, broken}, results); });
  expect_failure("rows", [&] { return scene.sweep_many({slide, from}, {slide, none}, results); });
  expect_failure("tolerance", [&] {
    return scene.sweep_many({slide, from}, {slide, to}, results, {}, -1);
  });
  options.skip = [](uint32_t, uint32_t) -> bool { throw std::logic_error("from skip"); };
  expect_failure("from skip", [&] { return scene.query_many({slide, from}, results, options); });
  EXPECT_THROWS("one value for each joint", bpa::States(kFaces, from));
  EXPECT_THROWS("one value for each joint", bpa::States(post, poses, slide, none));
  EXPECT_THROWS("one pose for each body", bpa::States(kFaces, poses));
  EXPECT_THROWS("a body or a joint", bpa::States({}, {}, {}, {}));
}

void gradients_grow_to_fit() {
  bpa::Scene scene;
  scene.add("floor", bpa::Tree::halfspace());
  const uint32_t crate = scene.add("crate", bpa::Tree::box(1, 1, 1));
  bpa::Gradients found;
  EXPECT(scene.gradients({crate, bpa::Pose(0, 0, 0.4)}, {}, 8, found));
  EXPECT(found.pairs.size() == 4 && found.rows.size() == 24);
  EXPECT_NEAR(found.pairs[3].contact.distance, -0.1, 1e-9);
  EXPECT_NEAR(found.row(3)[2], 1, 1e-9);
  EXPECT(!scene.gradients({crate, bpa::Pose(0, 0, 2)}, {}, 8, found) && found.pairs.empty());
  EXPECT_THROWS("per_pair", scene.gradients({}, {}, 0, found));
}

void expect_same(const bpa::Pose& pose, const Eigen::Isometry3d& transform, double tolerance) {
  const Eigen::Isometry3d back =
      Eigen::Translation3d(Eigen::Vector3d(pose.position)) * Eigen::Quaterniond(pose.orientation);
  EXPECT_NEAR((back.matrix() - transform.matrix()).norm(), 0, tolerance);
}

void poses_convert() {
  support::Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const support::Vec3 axis = random.direction();
    const double angle = i % 4 == 0 ? support::kPi : random.uniform(-4, 4);
    const Eigen::Isometry3d transform =
        Eigen::Translation3d(1, 2, 3) *
        Eigen::AngleAxisd(angle, Eigen::Vector3d(axis.x, axis.y, axis.z));
    expect_same(transform, transform, 1e-14);
    expect_same(transform.cast<float>(), transform, 1e-6);
  }
  EXPECT_THROWS("rotation", bpa::Pose(Eigen::Affine3d(Eigen::Scaling(1.0, 1.0, 2.0))));
  EXPECT_THROWS("rotation", bpa::Pose(Eigen::Affine3d(Eigen::Scaling(1.0, 1.0, -1.0))));

  // The members of geometry_msgs/Pose. The ROS test converts a real Transform.
  const struct {
    support::Vec3 position;
    support::Rotation orientation;
  } message{{1, 2, 3}, {0.6, 0, 0, 0.8}};
  expect_same(message, Eigen::Translation3d(1, 2, 3) * Eigen::Quaterniond(0.8, 0.6, 0, 0), 1e-14);
}

}  // namespace

int main() {
  every_shape_is_built();
  pairs_are_queried();
  links_are_proved_apart();
  failures_throw();
  callbacks_stop_and_throw();
  scenes_change_and_copy();
  scenes_are_read_and_edited();
  batches_are_queried();
  gradients_grow_to_fit();
  poses_convert();
}
