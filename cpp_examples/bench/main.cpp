// Times libbpa beside FCL and Coal on one core, and compares their answers.
#include <getopt.h>

#include <cstdlib>
#include <iostream>

#include "bench/headlines.hpp"
#include "bench/report.hpp"

namespace bench {
namespace {

constexpr const char* kUsage = R"(Usage: bench [OPTION]... [DATA]
Prints Markdown tables. Without DATA (or BPA_DATA_DIR), it times generated meshes only.

  --robots FOLDER  where example-robot-data is (or BPA_ROBOT_DATA_DIR): more meshes and robots
  --only REGEX     the rows whose TABLE/ROW matches, such as 'query-near/(slivers|z1)'
  --skip REGEX     leave these rows out
  --peers REGEX    the peers whose name matches, such as 'FCL OBBRSS$'
  --no-peers       time libbpa alone
  --seconds S      how long one pass over a row may take (0.05)
  --cases N        distinct poses in a row (2000)
  --quick          small inputs and few cases: checks the answers, but times nothing well
  --plot FILE      draw the headline ratios as SVG
  --race FILE      what `race` printed, which gives the plot its bars for VAMP

The exit status is 1 if an answer is disputed.
)";

constexpr const char* kLegend = R"(# libbpa beside its peers

Times are libbpa's, a call. The ratio is to the fastest peer and setting, on the first cases that it
had time for (Compared). Where answers differ they are Excused, for the checked reason that the table
gives, or Disputed.
)";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

enum class Parsed { run, help, wrong };

Parsed parse(int count, char** arguments, Run& run, Plot& plot) {
  const option options[] = {
      {"robots", required_argument, nullptr, 'r'}, {"only", required_argument, nullptr, 'o'},
      {"skip", required_argument, nullptr, 'x'},   {"peers", required_argument, nullptr, 'e'},
      {"no-peers", no_argument, nullptr, 'n'},     {"seconds", required_argument, nullptr, 's'},
      {"cases", required_argument, nullptr, 'c'},  {"quick", no_argument, nullptr, 'q'},
      {"plot", required_argument, nullptr, 'p'},   {"race", required_argument, nullptr, 'v'},
      {"help", no_argument, nullptr, 'h'},         {}};
  run.data_folder = environment("BPA_DATA_DIR");
  run.robot_folder = environment("BPA_ROBOT_DATA_DIR");
  for (int code; (code = getopt_long(count, arguments, "", options, nullptr)) != -1;) {
    if (code == '?') return Parsed::wrong;
    if (code == 'h') return Parsed::help;
    if (code == 'r') run.robot_folder = optarg;
    if (code == 'o') run.only = optarg;
    if (code == 'x') run.skip.emplace(optarg);
    if (code == 'e') run.peer_names = optarg;
    if (code == 'n') run.use_peers = false;
    if (code == 's') run.seconds = std::atof(optarg);
    if (code == 'c') run.cases = std::max(0, std::atoi(optarg));
    if (code == 'p') plot.path = optarg;
    if (code == 'v') plot.race = optarg;
    if (code == 'q') std::tie(run.quick, run.cases, run.seconds) = std::tuple(true, 60, 0.004);
  }
  if (optind < count) run.data_folder = arguments[optind++];
  return optind == count && run.cases > 0 && run.seconds > 0 ? Parsed::run : Parsed::wrong;
}

void print_summary(const Run& run) {
  if (run.summaries.size() < 2) return;
  std::cout << "\n## Summary\n\n| Table | Geometric mean | Lowest | In | Targets |\n"
               "|---|--:|--:|---|---|\n";
  for (const Summary& table : run.summaries) {
    std::cout << "| " << table.table << " | " << format_number(table.mean) << "x | "
              << format_number(table.worst) << "x | " << table.worst_row << " | " << table.targets
              << " |\n";
  }
}

int run_all(int count, char** arguments) try {
  Run run;
  Plot plot;
  if (const Parsed parsed = parse(count, arguments, run, plot); parsed != Parsed::run) {
    (parsed == Parsed::help ? std::cout : std::cerr) << kUsage;
    return parsed == Parsed::help ? 0 : 2;
  }
  std::cout << kLegend;
#ifndef BPA_BENCH_COAL
  std::cout << "\nCoal was not found at build time, so the only peer is FCL.\n";
#endif
  bench_meshes(run);
#ifdef BPA_BENCH_COAL
  bench_convex(run);
  bench_terrain(run);
#endif
#ifdef BPA_BENCH_EMBREE
  bench_rays(run);
#endif
  for (const auto section : {bench_builds, bench_shapes, bench_motions, bench_scenes, bench_robots,
                             bench_signed_pairs, bench_cliffs, bench_gaps, bench_curves}) {
    section(run);
  }
  if (run.rows == 0) throw std::runtime_error("no row matches");
  print_summary(run);
  if (!plot.path.empty()) draw(run, plot);
  if (run.disputed > 0) std::cerr << "bench: " << run.disputed << " answers are disputed\n";
  return run.disputed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 2;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  const int status = bench::run_all(count, arguments);
  // FCL and Coal each load an OctoMap, and at a normal exit both would free the same globals.
  std::cout.flush();
  std::_Exit(status);
}
