// The suites for two bodies at rest.
#include <map>

#include "harness/checks.hpp"
#include "support/read_mesh.hpp"

namespace harness {
namespace {

std::vector<Specimen> files;

// Millimetres to kilometres. Powers of two keep lattice points exact.
double random_unit(Random& random) {
  return random.chance(0.5) ? 1 : std::exp2(static_cast<double>(random.below(21)) - 10);
}

Placement nth_placement(size_t n) { return static_cast<Placement>(n % kPlacements); }

// Every call, on one pose of each placement.
void check_everything(const Specimen& a, const Specimen& b, Case& test, bool with_fcl) {
  const size_t chosen = test.random.below(kPlacements);
  for (size_t i = 0; i < kPlacements; ++i) {
    const Trial trial = random_trial(a, b, nth_placement(i), test);
    check_query(trial, test);
    check_distance(trial);
    if (with_fcl) compare_with_fcl(trial, test);
    if (i != chosen && !(a.convex && b.convex)) continue;
    check_depth(trial, test);
    const double margin = smaller_size(a, b) * test.random.log_uniform(1e-4, 0.1);
    check_contacts(trial, test.random.chance(0.5) ? 0 : margin, test);
    check_distance(trial.swapped());
    const Pose motion = test.random.pose(larger_size(a, b));
    check_distance({a, motion * trial.pose_a, b, motion * trial.pose_b});
  }
  check_shallow_depth(random_apart(a, b, test.random.chance(0.5), test.random));
}

// Walks the table of ordered pairs of shapes, less its last cell: two half-spaces.
void check_table_cell(Case& test, double size_a, double size_b, bool awkward) {
  const size_t cell = test.number % (kShapes * kShapes - 1);
  const Specimen a = random_specimen(Shape(cell / kShapes), size_a, test.random, awkward);
  const Specimen b = random_specimen(Shape(cell % kShapes), size_b, test.random, awkward);
  check_everything(a, b, test, !awkward);
}

// Whether every edge is met by one that runs the other way, as the reference needs of a solid.
bool is_watertight(const support::Mesh& mesh) {
  std::map<std::array<double, 6>, int> balance;
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto corners = mesh.corners(i);
    for (int j = 0; j < 3; ++j) {
      const Vec3 from = corners[j], to = corners[(j + 1) % 3];
      ++balance[{from.x, from.y, from.z, to.x, to.y, to.z}];
      --balance[{to.x, to.y, to.z, from.x, from.y, from.z}];
    }
  }
  return std::all_of(balance.begin(), balance.end(), [](auto& edge) { return edge.second == 0; });
}

}  // namespace

void meshes_case(Case& test) {
  Random& random = test.random;
  const double size = random_unit(random);
  const double other = size / std::exp2(random.chance(0.7) ? 0 : random.below(6));
  const auto form_a = Form(test.number % kForms), form_b = Form(test.number / kForms % kForms);
  const Specimen a = random_mesh(form_a, size, random), b = random_mesh(form_b, other, random);
  const bool degenerate = form_a > Form::kSoup || form_b > Form::kSoup;
  for (size_t i = 0; i < 4 * kPlacements; ++i) {
    const bool swap = random.chance(0.5);
    const Trial trial = random_trial(swap ? b : a, swap ? a : b, nth_placement(i), test);
    test.count("poses with degenerate triangles", degenerate);
    check_query(trial, test);
    if (i < kPlacements) check_distance(trial);
    compare_with_fcl(trial, test);
  }
}

void shapes_case(Case& test) {
  const double size = random_unit(test.random);
  check_table_cell(test, size, size * std::exp2(test.random.below(5)) / 4, false);
}

// What breaks GJK and EPA: sizes of zero, and size ratios up to a million.
void extremes_case(Case& test) {
  const double size = random_unit(test.random);
  const double small = size / std::exp2(10 * test.random.below(3));
  const bool swap = test.random.chance(0.5);
  check_table_cell(test, swap ? small : size, swap ? size : small, true);
}

void deform_case(Case& test) {
  Random& random = test.random;
  const auto form = Form(test.number % kForms);
  support::Mesh mesh = make_form(form, 1, random);
  if (random.chance(0.5)) mesh.round_to_f32();
  Specimen soft = mesh_specimen(text("form ", test.number % kForms), mesh, is_closed(form));
  for (int round = 0; round < 2; ++round) {
    // A stretch or mirror, a ripple and a move. None makes shells cross.
    const Vec3 stretch{random.uniform(0.3, 3) * (random.chance(0.2) ? -1 : 1), 1,
                       random.uniform(0.3, 3)};
    const double ripple = form == Form::kHollow ? 0 : random.uniform(0, 0.02);
    const Pose move = random.pose(3);
    for (Vec3& v : mesh.vertices) {
      v = move * Vec3{v.x * stretch.x, v.y + ripple * std::sin(5 * v.x), v.z * stretch.z};
    }
    if (random.chance(0.5)) mesh.round_to_f32();
    soft = deformed(soft, mesh);
    const Specimen other =
        random_specimen(Shape(random.below(kShapes)), random.log_uniform(0.03, 2), random);
    check_everything(soft, other, test, false);
  }
}

void use_files(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    const support::Mesh mesh = support::read_mesh(path);
    files.push_back(mesh_specimen(path, mesh, is_watertight(mesh)));
  }
}

void files_case(Case& test) {
  const Specimen& a = files[test.random.below(files.size())];
  const Specimen& b = files[test.random.below(files.size())];
  const Trial trial = random_trial(a, b, nth_placement(test.number), test);
  check_query(trial, test);
  check_distance(trial);
  compare_with_fcl(trial, test);
}

}  // namespace harness
