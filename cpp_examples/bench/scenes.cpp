// Ten moving meshes among many at rest, and the cost of bpa.hpp.
#include <thread>

#include "bench/bodies.hpp"

namespace bench {
namespace {

constexpr size_t kMovers = 10;

// The crowd is equally dense at every size, so that about half of the states hit.
class Crowd {
 public:
  Crowd(const Couple& meshes, size_t bodies, size_t states)
      : resting_(meshes.a()), mover_(meshes.b()) {
    const double reach = resting_.bounds.diagonal() + mover_.bounds.diagonal();
    const double half = 0.54 * reach * std::cbrt(static_cast<double>(bodies));
    support::Random random(7);
    for (size_t i = 0; i < bodies; ++i) places.push_back(random.pose(half));
    for (size_t i = 0; i < states * kMovers; ++i) tries.push_back(random.pose(half));
    for (const Pose& pose : places) our_places.push_back(peers::to_bpa(pose));
    for (const Pose& pose : tries) our_tries.push_back(peers::to_bpa(pose));
    scene = make_scene();
  }

  bpa::Scene make_scene() {
    bpa::Scene made;
    resting.clear();
    movers.clear();
    for (const bpa_pose& pose : our_places) resting.push_back(made.add("", resting_.tree, pose));
    for (size_t i = 0; i < kMovers; ++i) movers.push_back(made.add("", mover_.tree, our_tries[i]));
    return made;
  }

  bpa_state state(size_t i) const {
    return {movers.data(), &our_tries[i * kMovers], kMovers, nullptr, nullptr, 0};
  }

  bool query(size_t i) const {
    const bpa_state tried = state(i);
    return hit(bpa_scene_query(scene.get(), &tried, nullptr, nullptr));
  }

  // Whether a state has a hit that the peers cannot see.
  bool has_containment(size_t i) const {
    const bpa::State tried = state(i);
    const auto surface = [&](uint32_t body) {
      return (scene.body(body).tree == resting_.tree ? resting_ : mover_).surface();
    };
    bool found = false;
    scene.pairs(tried, {}, [&](const bpa_pair& pair) {
      found |= !bpa::query(surface(pair.body_a), scene.body(pair.body_a, tried).pose,
                           surface(pair.body_b), scene.body(pair.body_b, tried).pose);
    });
    return found;
  }

  // Each peer, answering with `ask(manager, body, tries, i)`.
  template <class Ask>
  std::vector<Contender> ask_peers(const Peers& all, Ask ask) const {
    std::vector<Contender> rivals;
    for (const peers::Peer* peer : all) {
      const std::shared_ptr<peers::Manager> manager = peer->manager();
      const peers::Shape shape = resting_.shape(*peer);
      for (const Pose& pose : places) manager->add(shape, peer->transform(pose));
      for (size_t i = 0; i < kMovers; ++i) manager->add_mover(mover_.shape(*peer));
      manager->rebuild();
      std::vector<peers::Transform> poses;
      for (const Pose& pose : tries) poses.push_back(peer->transform(pose));
      rivals.emplace_back(peer->name(),
                          [=](size_t i) { return ask(*manager, shape, &poses[i * kMovers], i); });
    }
    return rivals;
  }

  std::vector<Pose> places, tries;
  std::vector<bpa_pose> our_places, our_tries;
  std::vector<uint32_t> resting, movers;
  bpa::Scene scene;

 private:
  const Body &resting_, &mover_;
};

using CrowdRow = std::function<Row(const std::shared_ptr<Crowd>&)>;

void for_crowds(Table&& table, const CrowdRow& make) {
  const Run& run = table.run();
  for (const size_t bodies : {10, 1000, 100'000}) {
    if (run.quick && bodies > 1000) break;
    table.add(std::to_string(bodies) + " bodies",
              [&] { return make(std::make_shared<Crowd>(link_couple(run), bodies, run.cases)); });
  }
}

Judge judge_in(const std::shared_ptr<Crowd>& crowd, double tolerance) {
  return [=](size_t i, double ours, double theirs) {
    if (std::abs(ours - theirs) <= tolerance) return Verdict::same;
    return crowd->has_containment(i) ? Verdict::excused : Verdict::differs;
  };
}

void bench_queries(Run& run) {
  for_crowds({run,
              "scene-query",
              "`bpa_scene_query` of 10 moving meshes, against a dynamic AABB tree.",
              {{10, kEachRow}},
              is_positive},
             [&](const auto& crowd) {
               const auto ask = [](auto& manager, auto&, auto* poses, size_t) {
                 return manager.collide(poses);
               };
               return Row{run.cases,
                          {"bpa", [crowd](size_t i) { return crowd->query(i); }},
                          crowd->ask_peers(run.colliders(), ask),
                          judge_in(crowd, 0)};
             });
  for_crowds(
      {run,
       "scene-pairs",
       "`bpa_scene_pairs`, with a contact for each pair. The peers only count the pairs.",
       {{1, kEachRow}},
       is_positive},
      [&](const auto& crowd) {
        const auto ours = [crowd](size_t i) {
          size_t count = 0;
          crowd->scene.pairs(crowd->state(i), {}, [&](const bpa_pair&) { ++count; });
          return count;
        };
        const auto ask = [](auto& manager, auto&, auto* poses, size_t) {
          return manager.count_pairs(poses);
        };
        return Row{
            run.cases, {"bpa", ours}, crowd->ask_peers(run.colliders(), ask), judge_in(crowd, 0)};
      });
  for_crowds({run, "scene-distance", "`bpa_scene_distance`.", {{1, kEachRow}}, is_no_gap},
             [&](const auto& crowd) {
               const auto ours = [crowd](size_t i) {
                 const bpa_state state = crowd->state(i);
                 bpa_pair nearest;
                 hit(bpa_scene_distance(crowd->scene.get(), &state, nullptr, INFINITY, &nearest));
                 return nearest.contact.distance;
               };
               const auto ask = [](auto& manager, auto&, auto* poses, size_t) {
                 return manager.distance(poses);
               };
               return Row{run.cases,
                          {"bpa", ours},
                          crowd->ask_peers(run.measurers(), ask),
                          judge_in(crowd, 1e-6)};
             });
}

// Sends a body somewhere else. Each pass differs, or all but the first would move nothing.
Contender our_move(const std::shared_ptr<Crowd>& crowd) {
  return {"bpa", [crowd, turn = size_t{0}](size_t i) mutable {
            const uint32_t body = crowd->resting[i % crowd->resting.size()];
            const bpa::State state(body, crowd->our_tries[++turn % crowd->our_tries.size()]);
            return hit(bpa_scene_move(crowd->scene.get(), &state));
          }};
}

void bench_changes(Run& run) {
  for_crowds({run, "scene-move", "`bpa_scene_move` of one body to anywhere.", {{1, kEachRow}}},
             [&](const auto& crowd) {
               const auto ask = [bodies = crowd->places.size(), turn = std::make_shared<size_t>(),
                                 cases = run.cases](auto& manager, auto&, auto* poses, size_t i) {
                 manager.move(i % bodies, poses[++*turn / cases % kMovers]);
                 return 0;
               };
               return Row{run.cases, our_move(crowd), crowd->ask_peers(run.colliders(), ask)};
             });
  for_crowds(
      {run, "scene-add", "`bpa_scene_add` and `bpa_scene_remove` of one body.", {{1, kEachRow}}},
      [&](const auto& crowd) {
        const auto ours = [crowd, tree = link_couple(run).a().tree.get()](size_t i) {
          uint32_t body = BPA_NONE;
          bpa_scene* scene = crowd->scene.get();
          hit(bpa_scene_add(scene, nullptr, tree, &crowd->our_tries[i * kMovers], &body));
          return hit(bpa_scene_remove(scene, body));
        };
        const auto ask = [](auto& manager, auto& shape, auto* poses, size_t) {
          manager.remove(manager.add(shape, *poses));
          return 0;
        };
        return Row{run.cases, {"bpa", ours}, crowd->ask_peers(run.colliders(), ask)};
      });
  for_crowds(
      {run, "scene-rebuild", "Moving one body against making the scene again.", {{1, kEachRow}}},
      [&](const auto& crowd) {
        const auto again = [crowd](size_t) { return !crowd->make_scene().get(); };
        return Row{run.cases, our_move(crowd), {{"bpa, a new scene", again}}};
      });
}

Row threads_row(const std::shared_ptr<Crowd>& crowd, size_t cases) {
  const auto share = [=] {
    for (int round = 0; round < 5; ++round) {
      for (size_t i = 0; i < cases; ++i) crowd->query(i);
    }
  };
  const auto together = [=](size_t) {
    std::thread other(share);
    share();
    other.join();
    return 0;
  };
  const auto in_turn = [=](size_t) {
    share();
    share();
    return 0;
  };
  Row row{1, {"bpa", together}, {{"bpa, one thread", in_turn}}};
  row.ours.uses_threads = row.rivals[0].uses_threads = true;
  return row;
}

void bench_wrapper(Run& run) {
  Table table(run, "wrapper", "`bpa.hpp` against the C calls.", {{0.95, kEachRow}}, is_positive);
  const Judge equal = [](size_t, double ours, double theirs) {
    return ours == theirs ? Verdict::same : Verdict::differs;
  };
  table.add("query", [&] {
    const Poses poses = Poses::spread(link_couple(run), run.cases);
    const auto wrapped = [a = bpa::Pose(poses.ours_a), &first = poses.a.tree,
                          &second = poses.b.tree,
                          b = std::vector<bpa::Pose>(poses.ours_b.begin(), poses.ours_b.end())](
                             size_t i) { return bpa::query(first, a, second, b[i]); };
    return Row{run.cases, {"bpa.hpp", wrapped}, {our_query(poses)}, equal};
  });
  table.add("scene query", [&] {
    const auto crowd = std::make_shared<Crowd>(link_couple(run), 10, run.cases);
    return Row{run.cases,
               {"bpa.hpp", [crowd](size_t i) { return crowd->scene.query(crowd->state(i)); }},
               {{"bpa", [crowd](size_t i) { return crowd->query(i); }}},
               equal};
  });
}

}  // namespace

void bench_scenes(Run& run) {
  bench_queries(run);
  bench_changes(run);
  for_crowds({run,
              "threads",
              "Two threads on one scene, each with the same batch of queries.",
              {{1.9, kEachRow}}},
             [&](const auto& crowd) { return threads_row(crowd, run.cases); });
  bench_wrapper(run);
}

}  // namespace bench
