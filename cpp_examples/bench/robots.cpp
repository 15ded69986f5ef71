// Whole robots, kinematics included.
#include "bench/bodies.hpp"
#include "robots/peer_robot.hpp"

namespace bench {
namespace {

using robots::PeerScene;
using robots::State;

constexpr size_t kProblems = 35;
// A planner stays in one scene; a short run of cases must still visit several.
constexpr size_t kCasesInARow = 4;

class Subject {
 public:
  Subject(const std::string& folder, const std::string& name, size_t problems)
      : workload(robots::load(folder, name, problems)) {
    for (const auto& problem : workload.problems) {
      scenes.push_back(workload.robot.among(problem.obstacles));
    }
  }

  size_t problem_of(size_t i) const { return i / kCasesInARow % scenes.size(); }
  const bpa_scene* scene(size_t i) const { return scenes[problem_of(i)].get(); }

  bpa_state state(const State& values) const {
    return {nullptr, nullptr, 0, workload.robot.joint_ids.data(), values.data(), values.size()};
  }

  bool hits(size_t i, const State& values) const {
    const bpa_state tried = state(values);
    return hit(bpa_scene_query(scene(i), &tried, nullptr, nullptr));
  }

  State sample(size_t i, bool near_goal, support::Random& random) const {
    const robots::Robot& robot = workload.robot;
    return near_goal ? robot.state_near(workload.problems[problem_of(i)].goal, 0.1, random)
                     : robot.uniform_state(random);
  }

  std::vector<PeerScene>& peer_scenes(const peers::Peer& peer) {
    auto& [robot, made] = peers_[&peer];
    if (robot) return made;
    robot.emplace(peer, workload.robot.description, workload.robot.joint_names);
    for (const auto& problem : workload.problems) made.emplace_back(*robot, problem.obstacles);
    return made;
  }

  PeerScene& arbiter_scene(size_t i) { return peer_scenes(arbiter())[problem_of(i)]; }

  // Each peer, answering with `ask(scene, i)`.
  template <class Ask>
  std::vector<Contender> ask_peers(const Peers& all, Ask ask) {
    std::vector<Contender> rivals;
    for (const peers::Peer* peer : all) {
      rivals.emplace_back(peer->name(), [this, ask, &theirs = peer_scenes(*peer)](size_t i) {
        return ask(theirs[problem_of(i)], i);
      });
    }
    return rivals;
  }

  Verdict judge_hit(size_t i, const State& values) {
    PeerScene& fcl = arbiter_scene(i);
    return fcl.enclosure(values) > 0.5 || fcl.clearance(values) < 1e-5 ? Verdict::excused
                                                                       : Verdict::differs;
  }

  robots::Workload workload;
  std::vector<bpa::Scene> scenes;

 private:
  std::map<const peers::Peer*, std::pair<std::optional<robots::PeerRobot>, std::vector<PeerScene>>>
      peers_;
};

std::vector<State> sample_states(const Subject& subject, bool near_goal, size_t count) {
  support::Random random(8);
  std::vector<State> states;
  for (size_t i = 0; i < count; ++i) states.push_back(subject.sample(i, near_goal, random));
  return states;
}

Row state_row(const Run& run, Subject& subject, bool near_goal) {
  const auto states = sample_states(subject, near_goal, run.cases);
  return {
      run.cases,
      {"bpa", [&subject, states](size_t i) { return subject.hits(i, states[i]); }},
      subject.ask_peers(run.colliders(true),
                        [states](PeerScene& scene, size_t i) { return scene.collides(states[i]); }),
      [&subject, states](size_t i, double ours, double theirs) {
        if (ours == theirs) return Verdict::same;
        return ours > 0 ? subject.judge_hit(i, states[i]) : Verdict::differs;
      }};
}

Row clearance_row(const Run& run, Subject& subject, bool near_goal) {
  const auto states = sample_states(subject, near_goal, run.cases);
  const auto ours = [&subject, states](size_t i) {
    const bpa_state state = subject.state(states[i]);
    bpa_pair nearest;
    hit(bpa_scene_distance(subject.scene(i), &state, nullptr, INFINITY, &nearest));
    return nearest.contact.distance;
  };
  // The peers' RSS trees are too slow at the yes or no that comes first.
  return {run.cases,
          {"bpa", ours},
          subject.ask_peers(
              without(run.measurers(), " RSS"),
              [states](PeerScene& scene, size_t i) { return scene.clearance(states[i]); }),
          [&subject, states](size_t i, double mine, double theirs) {
            if (std::abs(mine - theirs) <= 1e-4) return Verdict::same;
            return mine <= 0 ? subject.judge_hit(i, states[i]) : Verdict::differs;
          }};
}

Row edge_row(const Run& run, Subject& subject, bool near_goal) {
  support::Random random(9);
  std::vector<State> from, to;
  for (size_t i = 0; i < run.cases; ++i) {
    State start;
    // A goal may be blocked, and a humanoid is seldom clear at random.
    for (int tries = 0; tries == 0 || subject.hits(i, start); ++tries) {
      start = tries < 300
                  ? subject.sample(i, near_goal, random)
                  : subject.workload.robot.state_near(
                        subject.workload.problems[subject.problem_of(i)].start, 0.3, random);
    }
    from.push_back(start);
    to.push_back(robots::step_from(start, 1, random));
  }
  const auto sweep = [&subject, from, to](size_t i, const bpa_options* options, double* time) {
    const bpa_state start = subject.state(from[i]), end = subject.state(to[i]);
    return hit(bpa_scene_sweep(subject.scene(i), &start, &end, options, 0, time, nullptr));
  };
  const auto ask = [=](PeerScene& scene, size_t i) {
    return scene.edge_collides(from[i], to[i], 32);
  };
  const auto judge = [=, &subject](size_t i, double ours, double theirs) {
    if (ours == theirs) return Verdict::same;
    // A margin as wide as the tolerance finds the time of any pass that may count as a hit.
    const double graze = 2e-4;
    const bpa_options wider{sizeof wider, 0,       graze,   graze, nullptr, 0,
                            nullptr,      nullptr, nullptr, 0};
    double time = 0;
    if (ours == 0 || !sweep(i, &wider, &time)) return Verdict::differs;
    State contact;
    robots::interpolate(from[i], to[i], time, contact);
    return subject.arbiter_scene(i).clearance(contact) <= 2 * graze ? Verdict::excused
                                                                    : Verdict::differs;
  };
  return {run.cases,
          {"bpa", [sweep](size_t i) { return sweep(i, nullptr, nullptr); }},
          subject.ask_peers(run.colliders(true), ask),
          judge};
}

Row load_row(const Run& run, const robots::Robot& robot) {
  const auto ours = [&source = robot.description](size_t) {
    return bpa::Scene().add_robot(source.urdf, source.srdf, {source.search_path});
  };
  Row row{3, {"bpa", ours}};
  for (const peers::Peer* peer : run.colliders()) {
    row.rivals.emplace_back(peer->name(), [peer, &robot](size_t) {
      return robots::PeerRobot(*peer, robot.description, robot.joint_names).parts.size();
    });
  }
  return row;
}

}  // namespace

void bench_robots(Run& run) {
  std::vector<std::string> names;
  if (!run.data_folder.empty()) names = {"panda", "ur5"};
  if (!run.robot_folder.empty()) {
    names.insert(names.end(), {"baxter", "talos", "xarm7", "kinova", "pr2", "romeo"});
  }
  if (run.quick && !names.empty()) names.resize(1);
  std::map<std::string, Subject> subjects;
  const auto subject = [&](const std::string& name) -> Subject& {
    const auto& folder = robots::has_motion_bench_maker(name) ? run.data_folder : run.robot_folder;
    return subjects.try_emplace(name, folder, name, run.quick ? 7 : kProblems).first->second;
  };
  const auto fill = [&](Table&& table, Row (*make)(const Run&, Subject&, bool)) {
    for (const std::string& name : names) {
      table.add(name + " uniform", [&] { return make(run, subject(name), false); });
      table.add(name + " near the goal", [&] { return make(run, subject(name), true); });
    }
  };
  fill({run,
        "robot-state",
        "`bpa_scene_query`, self and world. The peers have a fixed list of pairs and test boxes "
        "first. Containment is excused.",
        {{16}},
        is_positive},
       state_row);
  fill({run,
        "robot-clearance",
        "`bpa_scene_distance`. The peers look for a hit, then take the nearest boxes first and "
        "stop at the least distance so far.",
        {{60}},
        is_no_gap},
       clearance_row);
  fill({run,
        "robot-edge",
        "`bpa_scene_sweep` over 1 rad from a clear state, against 32 samples coarse to fine. "
        "Excused are the contacts that sampling missed.",
        {{43}},
        is_positive},
       edge_row);
  Table table(run, "robot-load", "`bpa_robot_add` against urdfdom, Assimp and the peers' trees.",
              {{5}});
  for (const std::string& name : names) {
    table.add(name, [&] { return load_row(run, subject(name).workload.robot); });
  }
}

}  // namespace bench
