#include <filesystem>

#include "plan/built_in.hpp"
#include "plan/solve.hpp"
#include "support/expect.hpp"
#include "support/user_input.hpp"

namespace {

// Solves a problem whose straight way is blocked, and samples the path without bpa_scene_sweep.
plan::Path expect_solved(const plan::Problem& problem) {
  const plan::Path path = plan::solve(problem, 1, 600).path;
  EXPECT(path.size() > 2);
  EXPECT(problem.space.distance(path.front().data(), problem.start.data()) < 1e-7);
  EXPECT(problem.space.distance(path.back().data(), problem.goal.data()) < 1e-7);
  plan::Configuration at(problem.space.size());
  for (size_t i = 1; i < path.size(); ++i) {
    for (int step = 0; step <= 2000; ++step) {
      problem.space.interpolate(path[i - 1].data(), path[i].data(), step / 2000.0, at.data());
      EXPECT(!problem.scene.query(problem.space.state(at.data())));
    }
  }
  return path;
}

void horseshoe_goes_through_the_window() {
  const plan::Problem problem = plan::horseshoe_problem();
  // Were it to go round the wall, its centre would have to leave this box.
  for (const plan::Configuration& at : expect_solved(problem)) {
    EXPECT(std::abs(at[1]) < 0.7 && std::abs(at[2]) < 0.7);
  }
}

void users_files_are_planned_for() {
  std::filesystem::create_directories("arm/urdf");
  const std::string faces = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
  support::write_file("arm/tip.obj", "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\n" + faces);
  support::write_file("room.obj", "v -3 -3 -3\nv 20 -3 -3\nv -3 20 -3\nv -3 -3 20\n" + faces);
  support::write_file("pane.obj", "v .5 0 -.3\nv 2 0 -.3\nv 2 0 .3\nv .5 0 .3\nf 1 2 3 4\n");
  support::write_file("arm/urdf/arm.urdf", R"(<robot name="arm">
    <link name="base"/> <link name="turret"/>
    <link name="tip"><collision><geometry><mesh filename="package://arm/tip.obj"/></geometry>
      </collision></link>
    <joint name="turn" type="revolute"><parent link="base"/><child link="turret"/>
      <axis xyz="0 0 1"/><limit lower="-1.5" upper="1.5" effort="1" velocity="1"/></joint>
    <joint name="slide" type="prismatic"><parent link="turret"/><child link="tip"/>
      <axis xyz="1 0 0"/><limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>)");

  const plan::Files body{{"pane.obj"}, {}, "arm/tip.obj", "", "", ""};
  expect_solved(plan::user_problem(body, {1, -1, 0}, {1, 1, 0, 0, 0, 2, 0}));
  EXPECT_THROWS("pane.obj", plan::user_problem(body, {1, 0, 0}, {1, 1, 0}));
  EXPECT_THROWS("--goal needs x,y,z", plan::user_problem(body, {1, -1, 0}, {1, 1}));

  plan::Files robot{{"pane.obj"}, {}, "", "arm/urdf/arm.urdf", "", "room.obj"};
  expect_solved(plan::user_problem(robot, {-1, 0.9}, {1, 0.9}));
  EXPECT_THROWS("2 values: turn slide", plan::user_problem(robot, {0}, {1, 0.9}));
  EXPECT_THROWS("turn must stay", expect_solved(plan::user_problem(robot, {-2, 0.9}, {1, 0.9})));
  robot.srdf = "absent.srdf";
  EXPECT_THROWS("cannot read absent.srdf", plan::user_problem(robot, {-1, 0.9}, {1, 0.9}));
}

void meshes_are_found_near_the_urdf() {
  for (const char* folder : {"near/own/urdf", "near/beside", "near/old/stale"}) {
    std::filesystem::create_directories(folder);
    support::write_file(folder + std::string("/tip.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  }
  support::write_file("near/own/package.xml", "<package><name>renamed</name></package>");
  support::write_file("near/old/stale/package.xml", "<package><name>stale</name></package>");
  const auto links_with = [](const std::string& mesh) {
    support::write_file("near/own/urdf/a.urdf",
                        "<robot name='a'><link name='base'/><link name='tip'><collision><geometry>"
                        "<mesh filename='" +
                            mesh +
                            "'/></geometry></collision></link>"
                            "<joint name='turn' type='continuous'><parent link='base'/>"
                            "<child link='tip'/></joint></robot>");
    return plan::user_problem({{}, {}, "", "near/own/urdf/a.urdf", "", ""}, {0}, {1}).movers.size();
  };
  for (const char* mesh : {"tip.obj", "urdf/tip.obj", "../../beside/tip.obj",
                           "package://beside/tip.obj", "package://renamed/urdf/tip.obj"}) {
    EXPECT(links_with(mesh) == 1);
  }
  // Only a search of all that lies under the URDF's ancestors, up to the whole disk, finds this.
  EXPECT_THROWS("was not found", links_with("package://stale/tip.obj"));
}

}  // namespace

int main() {
  horseshoe_goes_through_the_window();
  expect_solved(plan::arm_problem());
  users_files_are_planned_for();
  meshes_are_found_near_the_urdf();
}
