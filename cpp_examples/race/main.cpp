// Races libbpa against VAMP's checker, on the same inputs and in the same planner.
#include <getopt.h>
#include <sys/resource.h>

#include <cstdlib>
#include <iostream>

#include "race/race.hpp"

namespace {

constexpr const char* kUsage = R"(Usage: race [OPTION]... [DATA]
Prints Markdown tables. DATA holds panda/ and ur5/; the default is the copy in VAMP's source.

  --robot NAME   panda or ur5 (both)
  --rows REGEX   of: state uniform, state near the goal, edge 1 rad, edge recorded,
                 edge clear for both, cloud, mesh, plan, paths
  --problems N   the first N of MotionBenchMaker's, from each family in turn (700)
  --cases N      random states or edges in each problem (100)
  --passes N     each problem's least time in N passes counts (3)

The exit status is 1 if one of libbpa's paths collides or is missing.
)";

constexpr const char* kLegend = R"(# libbpa beside VAMP

libbpa proves each edge on the meshes; VAMP samples it on spheres. The ratio is VAMP's time over
libbpa's. Recorded edges are those that bpa/plan.hpp asks of libbpa. A plan includes its shortcuts.
)";

// VAMP's tree of a cloud grows much faster than the cloud, and must not take the machine down.
constexpr rlim_t kMostBytes = rlim_t{4} << 30;

// False if the usage should be shown.
bool parse(int count, char** arguments, race::Options& options, std::vector<std::string>& robots) {
  const option known[] = {
      {"robot", required_argument, nullptr, 'r'},    {"rows", required_argument, nullptr, 'o'},
      {"problems", required_argument, nullptr, 'n'}, {"cases", required_argument, nullptr, 'c'},
      {"passes", required_argument, nullptr, 'p'},   {}};
  for (int code; (code = getopt_long(count, arguments, "", known, nullptr)) != -1;) {
    if (code == '?') return false;
    if (code == 'r') robots = {optarg};
    if (code == 'o') options.rows = optarg;
    if (code == 'n') options.problems = std::max(0, std::atoi(optarg));
    if (code == 'c') options.cases = std::max(0, std::atoi(optarg));
    if (code == 'p') options.passes = std::max(0, std::atoi(optarg));
  }
  if (optind < count) options.data_folder = arguments[optind++];
  return optind == count && options.problems > 0 && options.cases > 0 && options.passes > 0 &&
         (robots[0] == "panda" || robots[0] == "ur5");
}

}  // namespace

int main(int count, char** arguments) try {
  if (count == 2 && std::string(arguments[1]) == "--help") {
    std::cout << kUsage;
    return 0;
  }
  race::Options options{BPA_VAMP_RESOURCES};
  std::vector<std::string> robots{"panda", "ur5"};
  if (!parse(count, arguments, options, robots)) {
    std::cerr << kUsage;
    return 2;
  }
  // This fails only where the limit is lower already.
  const rlimit memory{kMostBytes, kMostBytes};
  setrlimit(RLIMIT_DATA, &memory);
  std::cout << kLegend;
  bool sound = true;
  for (const std::string& robot : robots) sound &= race::run(robot, options);
  return sound ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "race: " << error.what() << '\n';
  return 2;
}
