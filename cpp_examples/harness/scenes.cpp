// The suites for scenes: each call against a plain loop of pair calls, and from many threads.
#include <future>

#include "harness/model.hpp"
#include "harness/trial.hpp"

namespace harness {
namespace {

using Pair = Model::Pair;
using support::to_vec3;

// The model composes poses in another order than the library, so gaps this near a margin are moot.
double slack(const Pair& pair) {
  return 1e-6 * smaller_size(*pair.a.specimen, *pair.b.specimen) + 1e-9;
}

double gap(const Pair& pair, double limit = INFINITY, uint32_t flags = 0) {
  const bpa_pose a = to_bpa(pair.a.pose), b = to_bpa(pair.b.pose);
  bpa_contact contact;
  checked(bpa_distance(pair.a.specimen->tree.get(), &a, pair.b.specimen->tree.get(), &b, limit,
                       flags, &contact));
  return contact.distance;
}

bool may_hit(const Pair& pair, double more = 0) {
  return std::isfinite(gap(pair, pair.margin + more + 2 * slack(pair)));
}

bool must_hit(const Pair& pair) {
  return std::isfinite(gap(pair, std::max(0.0, pair.margin - 2 * slack(pair))));
}

// Both the model and the library put the lesser id first.
Pair named(const std::vector<Pair>& pairs, const bpa_pair& report, const char* call) {
  for (const Pair& pair : pairs) {
    if (pair.a.id == report.body_a && pair.b.id == report.body_b) return pair;
  }
  throw std::runtime_error(text(call, " reports bodies ", report.body_a, " and ", report.body_b,
                                ", a pair that it should not test"));
}

void check_points(const Pair& pair, const bpa_contact& contact, const char* call) {
  for (const auto& [body, point] :
       {std::pair(pair.a, to_vec3(contact.point_a)), std::pair(pair.b, to_vec3(contact.point_b))}) {
    const double away = distance(body.specimen->body, inverse(body.pose) * point);
    require(away <= pair.padding + slack(pair), call, " gives a point ", away, " from body ",
            body.id);
  }
}

std::vector<bpa_pair> list_pairs(const Model& model, const bpa_state& state,
                                 const bpa_options& options) {
  std::vector<bpa_pair> reports;
  const auto collect = [](void* list, const bpa_pair* pair) -> int32_t {
    static_cast<decltype(reports)*>(list)->push_back(*pair);
    return 0;
  };
  const bool hit = checked(bpa_scene_pairs(model.scene(), &state, &options, collect, &reports));
  require(hit != reports.empty(), "bpa_scene_pairs gives status ", hit, " with ", reports.size());
  return reports;
}

void check_hits(const Model& model, Question& question, Case& test) {
  const std::vector<Pair> pairs = model.pairs(question);
  const bpa_state state = question.state();
  const bpa_options options = question.options();
  std::set<std::pair<uint32_t, uint32_t>> listed;
  for (const bpa_pair& report : list_pairs(model, state, options)) {
    const Pair pair = named(pairs, report, "bpa_scene_pairs");
    require(listed.insert(std::minmax(pair.a.id, pair.b.id)).second, "a pair is listed twice");
    const double padded = std::max(0.0, gap(pair) - pair.padding);
    require(may_hit(pair) && std::abs(report.contact.distance - padded) <= 2 * slack(pair),
            "bpa_scene_pairs gives ", report.contact.distance, " for bodies ", pair.a.id, " and ",
            pair.b.id, ", which are ", gap(pair), " apart with margin ", pair.margin);
    check_points(pair, report.contact, "bpa_scene_pairs");
  }
  bpa_pair any;
  const bool hit = checked(bpa_scene_query(model.scene(), &state, &options, &any));
  require(!hit || may_hit(named(pairs, any, "bpa_scene_query")), "bpa_scene_query: a false hit");
  require(hit == checked(bpa_scene_query(model.scene(), &state, &options, nullptr)),
          "bpa_scene_query answers otherwise when no pair is wanted");
  for (const Pair& pair : pairs) {
    if (!must_hit(pair)) continue;
    require(hit && listed.count({pair.a.id, pair.b.id}) > 0,
            hit ? "bpa_scene_pairs" : "bpa_scene_query", " MISSES bodies ", pair.a.id, " and ",
            pair.b.id, ", ", gap(pair), " apart with margin ", pair.margin);
  }
  test.count("states");
  test.count("states that hit", hit);
  test.count("pairs", static_cast<long>(pairs.size()));
}

void check_nearest(const Model& model, Question question, Random& random) {
  const std::vector<Pair> pairs = model.pairs(question);
  // The library's depth of bodies that are not convex may turn on the order of its arguments.
  const bool convex = std::all_of(pairs.begin(), pairs.end(), [](const Pair& pair) {
    return (pair.a.specimen->convex && pair.b.specimen->convex) || gap(pair, 1e-3) > 1e-3;
  });
  const uint32_t flags = convex && random.chance(0.5) ? BPA_SIGNED : 0;
  question.flags |= flags;
  const double limit = random.chance(0.5) ? INFINITY : random.log_uniform(0.01, 3);
  double least = INFINITY;
  for (const Pair& pair : pairs) {
    const double bound = std::max(0.0, least + pair.padding);
    least = std::min(least, gap(pair, bound, flags) - pair.padding);
  }
  const bpa_state state = question.state();
  const bpa_options options = question.options();
  bpa_pair nearest;
  const bool hit = checked(bpa_scene_distance(model.scene(), &state, &options, limit, &nearest));
  const double found = nearest.contact.distance;
  constexpr double kSlack = 1e-4;
  require(std::abs(least) < kSlack || hit == (least < 0), "bpa_scene_distance gives status ", hit,
          " at ", least);
  if (found == INFINITY) {
    return require(least > limit - kSlack || least == found, "bpa_scene_distance MISSES ", least,
                   " within ", limit);
  }
  // Unsigned, any pair that hits will do.
  const auto seen = [&](double distance) {
    return flags != 0 ? distance : std::max(0.0, distance);
  };
  const Pair pair = named(pairs, nearest, "bpa_scene_distance");
  const double own = gap(pair, INFINITY, flags) - pair.padding;
  require(found <= limit + kSlack && std::abs(seen(found) - seen(least)) <= kSlack &&
              std::abs(seen(found) - seen(own)) <= kSlack,
          "bpa_scene_distance gives ", found, " for bodies ", pair.a.id, " and ", pair.b.id,
          ", which have ", own, "; the least is ", least, ", flags ", question.flags);
  if (found > 0) check_points(pair, nearest.contact, "bpa_scene_distance");
}

void check_sweep(const Model& model, Question from, Case& test) {
  constexpr int kSamples = 24;
  constexpr double kTolerance = 1e-3;
  Question to = from;
  for (Pose& pose : to.poses) pose = pose * test.random.pose(test.random.log_uniform(0.3, 6));
  const auto pairs_at = [&](double time) {
    Question between = from;
    for (size_t i = 0; i < to.poses.size(); ++i) {
      between.poses[i] = interpolate(from.poses[i], to.poses[i], time);
    }
    return model.pairs(between);
  };
  const bpa_state start = from.state(), end = to.state();
  const bpa_options options = from.options();
  double time = NAN;
  bpa_pair first;
  const bool hit =
      checked(bpa_scene_sweep(model.scene(), &start, &end, &options, kTolerance, &time, &first));
  const bool quick =
      checked(bpa_scene_sweep(model.scene(), &start, &end, &options, kTolerance, nullptr, nullptr));
  if (hit) {
    const Pair pair = named(pairs_at(time), first, "bpa_scene_sweep");
    require(may_hit(pair, kTolerance), "bpa_scene_sweep stops at ", time, " with a gap of ",
            gap(pair));
  } else if (quick) {
    bpa_options wider = options;
    wider.margin += 2 * kTolerance;
    wider.self_margin += 2 * kTolerance;
    require(
        checked(bpa_scene_sweep(model.scene(), &start, &end, &wider, kTolerance, &time, nullptr)),
        "bpa_scene_sweep gives a false hit when no time is wanted");
  }
  const double proved = hit && quick ? time : 1;
  for (int i = 0; i < kSamples && proved > 0; ++i) {
    const double sample = proved * i / (kSamples - 1) * (1 - 1e-4);
    for (const Pair& pair : pairs_at(sample)) {
      require(!must_hit(pair), "bpa_scene_sweep proves up to ", proved, " and MISSES bodies ",
              pair.a.id, " and ", pair.b.id, " at ", sample);
    }
  }
  test.count("motions");
  test.count("motions proved clear", !hit);
  test.count("motions that hit on the way", hit && time > 0);
}

}  // namespace

void scenes_case(Case& test) {
  Random& random = test.random;
  // A few scenes have more bodies than a query keeps on its stack.
  const bool large = test.number % 100 == 99;
  Model model(large ? 400 : static_cast<size_t>(random.log_uniform(2, 60)), random);
  for (int round = 0; round < (large ? 8 : 30); ++round) {
    for (size_t i = random.below(large ? 200 : 8); i > 0; --i) model.change(test);
    Question question = model.random_question(random);
    model.check_bodies(question);
    check_hits(model, question, test);
    check_nearest(model, question, random);
    if (!question.bodies.empty()) check_sweep(model, question, test);
  }
}

// Threads share a scene and its trees from their first query on, and clone and build as they go.
void threads_case(Case& test) {
  Model model(40, test.random);
  for (int i = 0; i < 40; ++i) model.change(test);
  const auto answers = [&model, seed = test.random.next()] {
    Random random(seed);
    std::vector<double> found;
    for (int round = 0; round < 30; ++round) {
      Question question = model.random_question(random), later = question;
      for (Pose& pose : later.poses) pose = pose * random.pose(1);
      const bpa_state state = question.state(), end = later.state();
      const bpa_options options = question.options();
      bpa_pair nearest;
      double time = 0;
      found.push_back(bpa_scene_query(model.scene(), &state, &options, nullptr));
      checked(bpa_scene_distance(model.scene(), &state, &options, INFINITY, &nearest));
      checked(bpa_scene_sweep(model.scene(), &state, &end, &options, 0, &time, nullptr));
      found.insert(found.end(), {nearest.contact.distance, time});
      found.push_back(static_cast<double>(list_pairs(model, state, options).size()));
      for (const Pair& pair : model.pairs(question)) {
        if (random.chance(0.05)) found.push_back(gap(pair, 1, BPA_SIGNED));
      }
      bpa_scene* clone = nullptr;
      checked(bpa_scene_clone(model.scene(), &clone));
      found.push_back(bpa_scene_remove(clone, static_cast<uint32_t>(random.below(100))));
      bpa_scene_free(clone);
      random_specimen(Shape::kGroup, 1, random);
    }
    return found;
  };
  std::vector<std::future<std::vector<double>>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, answers);
  const std::vector<double> first = threads.back().get();
  threads.pop_back();
  for (auto& thread : threads) require(thread.get() == first, "two threads differ");
  require(answers() == first, "the threads differ from one thread alone");
  test.count("answers", static_cast<long>(8 * first.size()));
}

}  // namespace harness
