// Reads MotionBenchMaker's problems: MoveIt's planning scenes and requests, as YAML in an archive.
#include <archive.h>
#include <archive_entry.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <map>
#include <regex>

#include "robots/robot.hpp"

namespace robots {
namespace {

using Numbers = std::vector<double>;

std::map<std::string, std::string> read_archive(const std::string& path) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  const auto check = [&](la_ssize_t status) {
    if (status < 0) throw std::runtime_error(path + ": " + archive_error_string(reader.get()));
    return status;
  };
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_format_tar(reader.get());
  check(archive_read_open_filename(reader.get(), path.c_str(), 1 << 16));
  std::map<std::string, std::string> files;
  archive_entry* entry = nullptr;
  while (check(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
    std::string& text = files[archive_entry_pathname(entry)];
    text.resize(archive_entry_size(entry));
    check(archive_read_data(reader.get(), text.data(), text.size()));
  }
  return files;
}

support::Pose read_pose(const YAML::Node& node) {
  const auto position = node["position"].as<std::array<double, 3>>();
  const auto [x, y, z, w] = node["orientation"].as<std::array<double, 4>>();
  const double norm = std::sqrt(x * x + y * y + z * z + w * w);
  return {support::to_vec3(position.data()), {x / norm, y / norm, z / norm, w / norm}};
}

std::vector<Obstacle> read_obstacles(const YAML::Node& scene) {
  std::vector<Obstacle> obstacles;
  for (const YAML::Node& object : scene["world"]["collision_objects"]) {
    const support::Pose frame = object["pose"] ? read_pose(object["pose"]) : support::Pose{};
    for (size_t i = 0; i < object["primitives"].size(); ++i) {
      const auto type = object["primitives"][i]["type"].as<std::string>();
      const auto sizes = object["primitives"][i]["dimensions"].as<Numbers>();
      const support::Pose pose = frame * read_pose(object["primitive_poses"][i]);
      if (type == "box") {
        obstacles.push_back({peers::Primitive::box, {sizes.at(0), sizes.at(1), sizes.at(2)}, pose});
      } else if (type == "cylinder") {
        // shape_msgs puts the height first.
        obstacles.push_back({peers::Primitive::cylinder, {sizes.at(1), sizes.at(0)}, pose});
      } else {
        throw std::runtime_error("an obstacle has the unexpected type " + type);
      }
    }
  }
  return obstacles;
}

void read_request(const YAML::Node& request, const Robot& robot, Problem& problem) {
  std::map<std::string, double> start, goal;
  const YAML::Node joints = request["start_state"]["joint_state"];
  for (size_t i = 0; i < joints["name"].size(); ++i) {
    start[joints["name"][i].as<std::string>()] = joints["position"][i].as<double>();
  }
  for (const YAML::Node& joint : request["goal_constraints"][0]["joint_constraints"]) {
    goal[joint["joint_name"].as<std::string>()] = joint["position"].as<double>();
  }
  for (const std::string& name : robot.joint_names) {
    problem.start.push_back(start.at(name));
    problem.goal.push_back(goal.at(name));
  }
}

}  // namespace

Workload motion_bench_maker(const std::string& data_folder, const std::string& name, size_t count) {
  const std::string folder = data_folder + "/" + name;
  Description description = read_description(folder, name + ".urdf", name + ".srdf");
  // The problems were made within the hard limits, and some lie past the soft ones.
  description.urdf =
      std::regex_replace(description.urdf, std::regex("<safety_controller[^>]*/>"), "");
  Workload workload{name, Robot(std::move(description)), {}};
  const auto files = read_archive(folder + "/problems.tar.bz2");

  // Sorted by number and then by family, so that any first few are a fair sample.
  const std::string scene = "scene";
  std::multimap<std::string, std::filesystem::path> scenes;
  for (const auto& file : files) {
    const std::filesystem::path path = file.first;
    const std::string leaf = path.filename();
    if (leaf.rfind(scene, 0) == 0) scenes.emplace(leaf.substr(scene.size()), path.parent_path());
  }
  for (const auto& [number, family] : scenes) {
    if (workload.problems.size() == count) break;
    Problem& problem = workload.problems.emplace_back();
    const std::string family_and_robot = family.filename();
    problem.family = family_and_robot.substr(0, family_and_robot.rfind('_'));
    problem.name = family / (scene + number);
    problem.obstacles = read_obstacles(YAML::Load(files.at(problem.name)));
    read_request(YAML::Load(files.at(family / ("request" + number))), workload.robot, problem);
  }
  if (workload.problems.empty()) throw std::runtime_error(folder + " has no problems");
  return workload;
}

}  // namespace robots
