// A run's settings, and the Markdown tables that it prints.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "bench/measure.hpp"
#include "support/peers/peers.hpp"

namespace bench {

using Peers = std::vector<const peers::Peer*>;

// A least ratio: of the geometric mean, or of each row whose name contains `rows`.
struct Target {
  double ratio;
  const char* rows = nullptr;
};
constexpr const char* kEachRow = "";

struct Summary {
  std::string table, worst_row, targets;
  double mean = 0, worst = 0;
};

struct Run {
  bool wants(const std::string& table, const std::string& row) const;
  // Those that the options ask for.
  Peers chosen(const Peers& all) const;
  // The settings worth trying for a yes or no, and for a distance. None without peers.
  Peers colliders(bool with_primitives = false) const;
  Peers measurers(bool with_primitives = false) const;

  std::string data_folder, robot_folder;
  std::regex only{""}, peer_names{""};
  std::optional<std::regex> skip;
  bool use_peers = true, quick = false;
  size_t cases = 2000;
  double seconds = 0.05;

  std::vector<Summary> summaries;
  size_t rows = 0, disputed = 0;
};

Peers without(Peers all, const std::string& part_of_name);
// The peer that settles who is right, whether or not peers are timed.
const peers::Peer& arbiter();

std::string format_time(double seconds);
std::string format_number(double value);

// Prints each row as it is measured, and its summary when it goes out of scope.
class Table {
 public:
  // `is_hit` fills the column of hits.
  Table(Run& run, std::string name, std::string title, std::vector<Target> targets = {},
        bool (*is_hit)(double answer) = nullptr);
  Table(const Table&) = delete;
  ~Table();

  // Calls `make` only if the row is wanted. Returns our mean time a call, or else 0.
  double add(const std::string& name, const std::function<Row()>& make);
  const Run& run() const { return run_; }

 private:
  Run& run_;
  std::string name_, title_;
  std::vector<Target> targets_;
  bool (*is_hit_)(double);
  std::vector<double> means_;
  std::map<std::string, double> ratios_;
};

inline bool is_positive(double answer) { return answer > 0; }
inline bool is_no_gap(double answer) { return answer <= 0; }

// The sections, in the order of the report.
void bench_meshes(Run& run);
void bench_convex(Run& run);   // needs Coal
void bench_terrain(Run& run);  // needs Coal
void bench_rays(Run& run);     // needs Embree
void bench_builds(Run& run);
void bench_shapes(Run& run);
void bench_motions(Run& run);
void bench_scenes(Run& run);
void bench_robots(Run& run);
void bench_signed_pairs(Run& run);
void bench_cliffs(Run& run);
void bench_gaps(Run& run);
void bench_curves(Run& run);

}  // namespace bench
