// One mesh moving past another.
#include "bench/bodies.hpp"
#include "robots/peer_robot.hpp"

namespace bench {
namespace {

constexpr double kTurn = 0.5, kNoContact = 2;

// Edges as a planner asks them: between clear poses, half the moving body long, and close to a.
struct Edges {
  Edges(const Couple& couple, size_t count) : from(couple.a(), couple.b()), to(from) {
    const Poses middles = Poses::at({-0.1, 0.2}, couple, count);
    const double diagonal = from.b.bounds.diagonal();
    support::Random random(6);
    const auto hits = [&](const Pose& pose) {
      return bpa::query(from.a.tree, from.ours_a, from.b.tree, peers::to_bpa(pose));
    };
    while (from.count() < count) {
      const Pose& middle = middles.poses_b[random.below(count)];
      const Vec3 shift = random.direction() * (diagonal / 4);
      const support::Rotation turn = about(random.direction(), kTurn / 2);
      const Pose start{middle.position - shift, inverse(turn) * middle.rotation};
      const Pose end{middle.position + shift, turn * middle.rotation};
      if (hits(start) || hits(end)) continue;
      from.add(start);
      to.add(end);
    }
    double radius = 0;
    for (const Vec3 vertex : from.b.mesh.vertices) radius = std::max(radius, length(vertex));
    travel = diagonal / 2 + kTurn * radius;
    samples = static_cast<size_t>(std::ceil(travel / (0.01 * diagonal)));
  }

  Pose at(size_t i, double time) const { return interpolate(from.poses_b[i], to.poses_b[i], time); }

  double sweep(size_t i, double* time) const {
    return hit(bpa_sweep(from.a.tree, &from.ours_a, &from.ours_a, from.b.tree, &from.ours_b[i],
                         &to.ours_b[i], 0, 0, time));
  }

  double first_contact(size_t i) const {
    double time = 0;
    return sweep(i, &time) ? time : kNoContact;
  }

  // By FCL's distance, at one instant.
  bool within(size_t i, double time, double margin) const {
    const peers::Peer& fcl = arbiter();
    return fcl.pair(from.a.shape(fcl), from.b.shape(fcl))
        ->within(fcl.transform(from.pose_a), fcl.transform(at(i, time)), margin);
  }

  bool confirms_contact(size_t i, double time) const {
    return time != kNoContact && within(i, time, 1.1e-4 * from.size);
  }

  Poses from, to;
  double travel;   // the farthest that a point can go
  size_t samples;  // so that none goes over 1% of the body between two
};

Row edge_row(const std::shared_ptr<const Edges>& edges, const Peers& rivals) {
  Row row{edges->from.count(), {"bpa", [edges](size_t i) { return edges->sweep(i, nullptr); }}};
  for (const peers::Peer* peer : rivals) {
    const Poses& poses = edges->from;
    const std::shared_ptr<peers::Pair> pair =
        peer->pair(poses.a.shape(*peer), poses.b.shape(*peer));
    const size_t samples = edges->samples;
    std::vector<peers::Transform> steps;
    for (size_t i = 0; i < row.cases; ++i) {
      for (size_t step = 0; step < samples; ++step) {
        const double time = static_cast<double>(step) / static_cast<double>(samples);
        steps.push_back(peer->transform(edges->at(i, time)));
      }
    }
    row.rivals.emplace_back(
        peer->name(), [=, a = peer->transform(poses.pose_a), steps = std::move(steps)](size_t i) {
          // Both ends are known to be clear.
          return robots::any_coarse_to_fine(samples, [&](size_t step) {
            return step < samples && pair->collide(a, steps[i * samples + step]);
          });
        });
  }
  row.judge = [edges](size_t i, double ours, double theirs) {
    if (ours == theirs) return Verdict::same;
    if (ours == 0) return Verdict::differs;
    // With no time asked for, a pass within the tolerance may count as a hit or not.
    double time = 0;
    const Poses &from = edges->from, &to = edges->to;
    const bool grazes = hit(bpa_sweep(from.a.tree, &from.ours_a, &from.ours_a, from.b.tree,
                                      &from.ours_b[i], &to.ours_b[i], 1e-4 * from.size, 0, &time));
    return grazes && edges->within(i, time, 2.1e-4 * from.size) ? Verdict::excused
                                                                : Verdict::differs;
  };
  return row;
}

Row first_contact_row(const std::shared_ptr<const Edges>& edges, bool use_peers) {
  Row row{edges->from.count(), {"bpa", [edges](size_t i) { return edges->first_contact(i); }}};
  if (!use_peers) return row;
  const peers::Peer& fcl = arbiter();
  std::vector<peers::Transform> from, to;
  for (size_t i = 0; i < row.cases; ++i) {
    from.push_back(fcl.transform(edges->from.poses_b[i]));
    to.push_back(fcl.transform(edges->to.poses_b[i]));
  }
  row.rivals.emplace_back(
      fcl.name(), [=, a = edges->from.a.shape(fcl), b = edges->from.b.shape(fcl),
                   still = fcl.transform(edges->from.pose_a)](size_t i) {
        return peers::fcl_first_contact(a, still, still, b, from[i], to[i]).value_or(kNoContact);
      });
  row.judge = [edges](size_t i, double ours, double theirs) {
    if (std::abs(ours - theirs) * edges->travel <= 0.01 * edges->from.size) return Verdict::same;
    const bool fcl_is_wrong =
        ours < theirs ? edges->confirms_contact(i, ours) : !edges->within(i, theirs, 0);
    return fcl_is_wrong ? Verdict::excused : Verdict::differs;
  };
  return row;
}

}  // namespace

void bench_motions(Run& run) {
  const auto edges = [&](const Couple& couple) {
    return std::make_shared<Edges>(couple, run.cases);
  };
  for_meshes({run,
              "edge",
              "`bpa_sweep`, yes or no, against sampling coarse to fine at 1% of the moving body. "
              "Excused are the contacts that sampling missed.",
              {{20}},
              is_positive},
             [&](const Couple& couple) { return edge_row(edges(couple), run.colliders()); });
  for_meshes({run,
              "first-contact",
              "`bpa_sweep` with its time, against conservative advancement at its fastest. Excused "
              "are FCL's "
              "answers that are over 1% of the body out, by its own distance.",
              {{10}},
              [](double time) { return time != kNoContact; }},
             [&](const Couple& couple) { return first_contact_row(edges(couple), run.use_peers); });
}

}  // namespace bench
