// A scene's answers from pair calls alone, with kinematics and motion bounds of its own.
#pragma once

#include "robots/robot.hpp"

namespace robots {

class PlainScene {
 public:
  // Reads the scene's bodies, joints and rules. States must keep within the robot's limits.
  PlainScene(const bpa::Scene& scene, const Robot& robot, const bpa::Options& options);

  // Whether some pair is within its margin, by more than the tolerance.
  bool surely_hits(const State& state);
  // Whether some pair is within its margin plus `slack` and the tolerance.
  bool may_hit(const State& state, double slack = 0);

  // Undecided is a pass within about the tolerance of the margin.
  enum class Verdict { clear, undecided, hit };
  Verdict sweep(const State& from, const State& to);

 private:
  struct Body {
    const bpa_tree* tree = nullptr;
    int parent = -1;
    // In the parent's frame, with the joint at 0.
    support::Pose origin;
    // The joint's value is multiplier * state[column] + offset. No joint has the column -1.
    int column = -1;
    bool slides = false;
    support::Vec3 axis;
    double multiplier = 1, offset = 0;
    // The farthest that its origin gets from its parent's.
    double length = 0;
    // In its own frame: a ball around it, and the farthest that a point is from its origin.
    support::Vec3 centre;
    double radius = 0, reach = 0;
    // In the world, if nothing moves it.
    std::optional<support::Box> box;
  };
  struct Placed {
    support::Pose pose;
    support::Vec3 centre;
  };
  using Placement = std::vector<Placed>;
  // A joint between two bodies, and the most that a unit of the state moves a point of the second.
  struct Lever {
    int column;
    double turn, travel;
  };
  struct Pair {
    int a, b;
    double margin, tolerance;
    std::vector<Lever> levers;
  };
  // Bounds on the motion of b's points as a sees them, over a whole edge.
  struct MovingPair {
    const Pair* pair;
    double speed, acceleration;
  };

  void read_body(const bpa::Scene& scene, const Robot& robot, const bpa_body& source, int parent);
  std::vector<Lever> levers_between(int a, int b) const;
  void place(const State& state, Placement& out) const;
  double least_gap(const Pair& pair, const Placement& placement) const;
  bool within(const Pair& pair, const Placement& placement, double margin) const;
  bool is_sure_hit(const Pair& pair, const Placement& placement) const;
  bool is_proved(const MovingPair& moving, const Placement& start, const Placement& end,
                 double duration) const;
  Verdict sweep_interval(const State& from, const State& to, double start_time, int halvings,
                         const Placement& start, const Placement& end);

  std::vector<Body> bodies_;
  std::vector<Pair> pairs_;
  // Room for the work. There is a placement and a list of unproved pairs for each halving.
  Placement stored_, start_, end_;
  std::vector<Placement> middles_;
  std::vector<std::vector<MovingPair>> unproved_;
  State between_;
};

}  // namespace robots
