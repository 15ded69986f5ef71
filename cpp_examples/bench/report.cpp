#include "bench/report.hpp"

#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

using peers::Solver;
using peers::Volume;

// One instance a setting, so that a body is built once for each.
const peers::Peer* fcl_with(Volume volume, Solver solver = Solver::libccd) {
  static std::map<std::pair<Volume, Solver>, std::unique_ptr<peers::Peer>> made;
  return made.try_emplace({volume, solver}, peers::fcl(volume, solver)).first->second.get();
}

Peers settings(Volume lean, bool with_primitives) {
  Peers all{fcl_with(Volume::obbrss), fcl_with(lean)};
  if (with_primitives) all.push_back(fcl_with(lean, Solver::own));
#ifdef BPA_BENCH_COAL
  static std::map<Volume, std::unique_ptr<peers::Peer>> coal;
  for (const Volume volume : {Volume::obbrss, lean}) {
    all.push_back(coal.try_emplace(volume, peers::coal(volume)).first->second.get());
  }
#endif
  return all;
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

// A finished row shows progress by itself, unless the report goes to a file.
void show_progress(size_t number, const std::string& row) {
  if (!isatty(STDOUT_FILENO) && isatty(STDERR_FILENO)) std::cerr << number << ' ' << row << '\n';
}

}  // namespace

const peers::Peer& arbiter() { return *fcl_with(Volume::obbrss); }

bool Run::wants(const std::string& table, const std::string& row) const {
  const std::string name = table + "/" + row;
  return std::regex_search(name, only) && !(skip && std::regex_search(name, *skip));
}

Peers Run::chosen(const Peers& all) const {
  Peers some;
  for (const peers::Peer* peer : all) {
    if (use_peers && std::regex_search(peer->name(), peer_names)) some.push_back(peer);
  }
  return some;
}

Peers Run::colliders(bool with_primitives) const {
  return chosen(settings(Volume::obb, with_primitives));
}

Peers Run::measurers(bool with_primitives) const {
  return chosen(settings(Volume::rss, with_primitives));
}

Peers without(Peers all, const std::string& part_of_name) {
  const auto named = [&](const peers::Peer* peer) {
    return peer->name().find(part_of_name) != std::string::npos;
  };
  all.erase(std::remove_if(all.begin(), all.end(), named), all.end());
  return all;
}

std::string format_number(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(value < 10 ? 2 : value < 100 ? 1 : 0) << value;
  return text.str();
}

std::string format_time(double seconds) {
  if (seconds < 1e-6) return format_number(seconds * 1e9) + " ns";
  if (seconds < 1e-3) return format_number(seconds * 1e6) + " us";
  if (seconds < 1) return format_number(seconds * 1e3) + " ms";
  return format_number(seconds) + " s";
}

Table::Table(Run& run, std::string name, std::string title, std::vector<Target> targets,
             bool (*is_hit)(double))
    : run_(run),
      name_(std::move(name)),
      title_(std::move(title)),
      targets_(std::move(targets)),
      is_hit_(is_hit) {}

double Table::add(const std::string& name, const std::function<Row()>& make) {
  if (!run_.wants(name_, name)) return 0;
  show_progress(++run_.rows, name_ + "/" + name);
  const Result result = measure(make(), run_.seconds);
  if (means_.empty()) {
    std::cout << "\n## " << name_ << "\n\n"
              << title_ << "\n\n"
              << "| Row | Cases | Hits | Mean | Median | 99% | Worst | Against | Its mean "
                 "| Compared | Excused | Disputed | Ratio |\n"
              << "|---|--:|--:|--:|--:|--:|--:|---|--:|--:|--:|--:|--:|\n";
  }
  means_.push_back(result.mean);
  const auto& answers = result.answers;
  std::cout << "| " << name << " | " << answers.size() << " | ";
  if (is_hit_) {
    std::cout << 100 * std::count_if(answers.begin(), answers.end(), is_hit_) / answers.size()
              << '%';
  }
  for (const double time : {result.mean, result.median, result.percentile_99, result.worst}) {
    std::cout << " | " << format_time(time);
  }
  if (result.rival.empty()) {
    std::cout << " | | | | | | |" << std::endl;
    return result.mean;
  }
  std::cout << " | " << result.rival << " | " << format_time(result.rival_mean) << " | "
            << result.compared << " | " << result.excused << " | " << result.disputed.size()
            << " | " << format_number(result.ratio) << "x |" << std::endl;
  ratios_[name] = result.ratio;
  run_.disputed += result.disputed.size();
  if (!result.disputed.empty()) {
    const size_t first = result.disputed[0];
    std::cerr << name_ << '/' << name << ": nothing bears out the answer " << answers[first]
              << " to case " << first << '\n';
  }
  return result.mean;
}

Table::~Table() {
  if (means_.empty()) return;
  std::cout << "\nGeometric mean: " << format_time(geometric_mean(means_));
  if (ratios_.empty()) {
    std::cout << ".\n";
    return;
  }
  Summary summary{name_, "", "", 0, INFINITY};
  std::vector<double> ratios;
  for (const auto& [row, ratio] : ratios_) {
    ratios.push_back(ratio);
    if (ratio < summary.worst) std::tie(summary.worst_row, summary.worst) = std::tie(row, ratio);
  }
  summary.mean = geometric_mean(ratios);
  for (const auto& [least, rows] : targets_) {
    double reached = rows ? INFINITY : summary.mean;
    for (const auto& [row, ratio] : ratios_) {
      if (rows && row.find(rows) != std::string::npos) reached = std::min(reached, ratio);
    }
    if (std::isinf(reached)) continue;
    std::ostringstream text;
    text << (summary.targets.empty() ? "" : "; ")
         << (!rows   ? "mean"
             : *rows ? rows
                     : "each")
         << ' ' << least << "x " << (reached >= least ? "met" : "**missed**");
    summary.targets += text.str();
  }
  std::cout << ", " << format_number(summary.mean) << "x. " << summary.targets << '\n';
  run_.summaries.push_back(summary);
}

}  // namespace bench
