// Height fields, against Coal's.
#include "bench/bodies.hpp"

namespace bench {
namespace {

using support::Field;

// Hills with 5 mm of gravel, in cells of 2 cm, as a legged robot's elevation map has them.
Field terrain(size_t side) {
  Field field{std::vector<double>(side * side), side, 0.02, 0.02, -1};
  support::Random random(6);
  for (size_t i = 0; i < field.heights.size(); ++i) {
    const Vec3 at = field.top(i % side, i / side);
    field.heights[i] = 0.3 * std::sin(at.x) * std::cos(1.3 * at.y) + 0.005 * random.uniform();
  }
  return field;
}

bpa::Tree build(const Field& field) {
  return bpa::Tree::height_field(field.heights, field.columns, field.step_x, field.step_y,
                                 field.floor);
}

Row build_row(const Field& field, bool use_peers) {
  const auto shared = std::make_shared<Field>(field);
  Row row{1, {"bpa", [=](size_t) { return !build(*shared).get(); }}};
  if (use_peers) {
    row.rivals.emplace_back("Coal", [=](size_t) { return !peers::coal_height_field(*shared); });
  }
  return row;
}

// The foot is tilted a little, and within 1 cm of touching down.
Row foot_row(const Run& run, const Field& field, const Body& foot) {
  const auto ground = std::make_shared<bpa::Tree>(build(field));
  const Vec3 far = field.top(field.columns - 1, field.rows() - 1);
  const auto hits = [ground, tree = foot.tree.get()](const bpa_pose& pose) {
    return bpa::query(*ground, {}, tree, pose);
  };
  static const auto coal = peers::coal();
  support::Random random(7);
  std::vector<bpa_pose> ours;
  std::vector<peers::Transform> theirs;
  while (ours.size() < run.cases) {
    const Vec3 place{random.uniform(0.1, 0.9) * far.x, random.uniform(0.1, 0.9) * far.y, -0.5};
    const Pose low{place, support::about({0, 0, 1}, random.uniform(0, 7)) *
                              support::about(random.direction(), 0.2)};
    const Pose touching =
        support::bisect_contact(low, shifted(low, {0, 0, 2}), 16,
                                [&](const Pose& pose) { return hits(peers::to_bpa(pose)); });
    const Pose pose = shifted(touching, {0, 0, random.uniform(-0.01, 0.01)});
    ours.push_back(peers::to_bpa(pose));
    theirs.push_back(coal->transform(pose));
  }
  Row row{ours.size(), {"bpa", [=](size_t i) { return hits(ours[i]); }}};
  if (!run.use_peers) return row;
  const std::shared_ptr<peers::Pair> pair =
      coal->pair(peers::coal_height_field(field), foot.shape(*coal));
  const peers::Transform middle = coal->transform(Pose{{far.x / 2, far.y / 2, 0}});
  row.rivals.emplace_back("Coal", [=](size_t i) { return pair->collide(middle, theirs[i]); });
  row.judge = [=](size_t i, double our, double their) {
    if (our == their) return Verdict::same;
    // The ground is nowhere steep, so a small lift or drop crosses any tie.
    bpa_pose nudged = ours[i];
    nudged.position[2] += our > 0 ? 1e-5 : -1e-5;
    return hits(nudged) == (their > 0) ? Verdict::excused : Verdict::differs;
  };
  return row;
}

}  // namespace

void bench_terrain(Run& run) {
  const size_t side = run.quick ? 100 : 2000;
  const std::string size = std::to_string(side) + " x " + std::to_string(side);
  Table(run, "field-build", "Building a height field.").add(size, [&] {
    return build_row(terrain(side), run.use_peers);
  });
  Table table(run, "field-query",
              "`bpa_query` for a foot within 1 cm of a height field of 2 cm cells. An excused pose "
              "is within 10 um of touching.",
              {{10}}, is_positive);
  const Body sole(peers::Primitive::box, {0.22, 0.12, 0.04}),
      ball(peers::Primitive::sphere, {0.03});
  for (const size_t across : {side / 10, side}) {
    const std::string on = " on " + std::to_string(across) + " x " + std::to_string(across);
    table.add("box" + on, [&] { return foot_row(run, terrain(across), sole); });
    table.add("ball" + on, [&] { return foot_row(run, terrain(across), ball); });
  }
}

}  // namespace bench
