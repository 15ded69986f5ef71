#include <cstdio>
#include <sstream>

#include "plan/built_in.hpp"
#include "plan/picture.hpp"
#include "plan/solve.hpp"
#include "support/user_input.hpp"

namespace {

using support::parse_list;
using support::parse_number;

constexpr char kUsage[] =
    R"(Plans a path with proved edges. With no files, it threads a horseshoe through a window, and
then has an arm move a ring from shelf to shelf (NAME-arm.png and NAME-arm.txt).

  --body MESH         a free rigid body (STL, OBJ, PLY, COLLADA or glTF), or
  --urdf FILE         a robot, with
  --srdf FILE           its allowed pairs, and
  --package-path DIR    a folder to look for package:// in (repeatable)
  --obstacle MESH     a fixed mesh, in world coordinates (repeatable)
  --room MESH         the same, but hollow even where closed
  --start LIST        x,y,z or x,y,z,qx,qy,qz,qw for a body; joint values for a robot
  --goal LIST         likewise
  --seed N            default 1
  --seconds N         how long to search, default 60
  --output NAME       writes NAME.png and the waypoints to NAME.txt, default path
)";

struct Arguments {
  plan::Files files;
  plan::Configuration start, goal;
  bool built_in = true;
  uint64_t seed = 1;
  double seconds = 60;
  std::string output = "path";
};

void parse_problem_option(Arguments& arguments, const std::string& option,
                          const std::string& value) {
  arguments.built_in = false;
  if (option == "--body") {
    arguments.files.body = value;
  } else if (option == "--urdf") {
    arguments.files.urdf = value;
  } else if (option == "--srdf") {
    arguments.files.srdf = value;
  } else if (option == "--package-path") {
    arguments.files.package_paths.push_back(value);
  } else if (option == "--obstacle") {
    arguments.files.obstacles.push_back(value);
  } else if (option == "--room") {
    arguments.files.room = value;
  } else if (option == "--start") {
    arguments.start = parse_list(option, value);
  } else if (option == "--goal") {
    arguments.goal = parse_list(option, value);
  } else {
    throw std::runtime_error("unknown option " + option + "; see --help");
  }
}

Arguments parse(const std::vector<std::string>& words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::string& option = words[i];
    if (i + 1 == words.size()) throw std::runtime_error(option + " needs a value; see --help");
    if (option == "--seed") {
      arguments.seed = parse_number<uint64_t>(option, words[i + 1]);
    } else if (option == "--seconds") {
      arguments.seconds = parse_number<double>(option, words[i + 1]);
    } else if (option == "--output") {
      arguments.output = words[i + 1];
    } else {
      parse_problem_option(arguments, option, words[i + 1]);
    }
  }
  return arguments;
}

void print(const char* what, const plan::Tally& tally) {
  // A few calls time only cold caches.
  if (tally.calls < 100) return;
  std::printf("%9zu %s, %.0f per second\n", tally.calls, what,
              static_cast<double>(tally.calls) / tally.time.count());
}

std::string waypoints(const plan::Path& path) {
  std::ostringstream text;
  text.precision(17);
  for (const plan::Configuration& values : path) {
    for (size_t i = 0; i < values.size(); ++i) text << (i ? "," : "") << values[i];
    text << '\n';
  }
  return text.str();
}

void run(const plan::Problem& problem, const Arguments& arguments, const std::string& output) {
  const plan::Result result = plan::solve(problem, arguments.seed, arguments.seconds);
  print("state queries", result.states);
  print("edge queries", result.edges);
  if (result.path.empty()) throw std::runtime_error("no path found; --seconds searches longer");
  std::printf("Found a path in %.2f ms, and shortened it to %zu proved edges in %.2f ms.\n",
              1e3 * result.searching.count(), result.path.size() - 1,
              1e3 * result.shortening.count());
  support::write_file(output + ".txt", waypoints(result.path));
  plan::write_picture(output + ".png", problem, result.path);
  std::printf("Picture: %s.png\nWaypoints: %s.txt\n", output.c_str(), output.c_str());
}

void run(const Arguments& arguments) {
  if (!arguments.built_in) {
    run(plan::user_problem(arguments.files, arguments.start, arguments.goal), arguments,
        arguments.output);
    return;
  }
  std::puts("A horseshoe through a window");
  run(plan::horseshoe_problem(), arguments, arguments.output);
  std::puts("\nAn arm from shelf to shelf");
  run(plan::arm_problem(), arguments, arguments.output + "-arm");
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (std::find(words.begin(), words.end(), "--help") != words.end()) {
    std::fputs(kUsage, stdout);
  } else {
    run(parse(words));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "plan: %s\n", error.what());
  return 1;
}
