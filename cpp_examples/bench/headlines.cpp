#include "bench/headlines.hpp"

#include <fstream>

#include "support/plot.hpp"

namespace bench {
namespace {

using Bars = std::vector<support::Bar>;

Bars against_fcl_and_coal(const Run& run) {
  const std::map<std::string, std::string> headlines{
      {"query-near", "Mesh query near contact"},   {"distance-apart", "Mesh distance"},
      {"convex-distance", "Convex link distance"}, {"build", "Building a mesh"},
      {"edge", "Proved edge of a mesh"},           {"robot-state", "Robot state"},
      {"robot-clearance", "Robot clearance"},      {"robot-edge", "Proved edge of a robot"}};
  Bars bars;
  for (const Summary& table : run.summaries) {
    const auto headline = headlines.find(table.table);
    if (headline != headlines.end())
      bars.push_back({headline->second + ", over FCL and Coal", table.mean});
  }
  return bars;
}

void add_vamp(const std::string& path, Bars& bars) {
  const std::map<std::string, std::string> robots{{"## panda", "Panda"}, {"## ur5", "UR5"}};
  const std::map<std::string, std::string> headlines{{"state uniform", "state"},
                                                     {"edge recorded", "planner's edge"},
                                                     {"plan, median", "median plan"}};
  const std::regex row(R"(\| ([^|]+) \|.* ([0-9.]+)x \|)");
  std::ifstream file(path);
  const size_t before = bars.size();
  std::string robot;
  for (std::string line; std::getline(file, line);) {
    if (robots.count(line)) robot = robots.at(line);
    std::smatch cells;
    if (std::regex_match(line, cells, row) && headlines.count(cells[1])) {
      bars.push_back({robot + ", " + headlines.at(cells[1]) + ", over VAMP", std::stod(cells[2])});
    }
  }
  if (bars.size() == before) throw std::runtime_error(path + " holds none of race's rows");
}

}  // namespace

void draw(const Run& run, const Plot& plot) {
  Bars bars = against_fcl_and_coal(run);
  if (bars.empty()) throw std::runtime_error("no headline table was run with peers, so no plot");
  if (!plot.race.empty()) add_vamp(plot.race, bars);
  support::write_bar_plot(plot.path, "libbpa against its peers, on one core",
                          {"Times as fast. Under 1, the peer is faster.", true}, bars, "x");
}

}  // namespace bench
