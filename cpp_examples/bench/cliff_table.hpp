// A table of how much slower one input is than a plain one.
#pragma once

#include <cmath>
#include <iostream>

#include "bench/report.hpp"

namespace bench {

// Whether the two inputs must give the same answers.
enum class Answers { same, may_differ };

struct Cliff {
  size_t cases;
  Contender plain, hard;
  Answers answers = Answers::same;
  // How much more work the hard input rightly is.
  double work = 1;
};

class CliffTable {
 public:
  CliffTable(Run& run, std::string name, std::string title)
      : run_(run), name_(std::move(name)), title_(std::move(title)) {}

  void add(const std::string& row, const std::function<Cliff()>& make) {
    if (!run_.wants(name_, row)) return;
    ++run_.rows;
    const Cliff cliff = make();
    const Judge judge = [&](size_t, double plain, double hard) {
      return cliff.answers == Answers::may_differ || std::abs(plain - hard) < 1e-6
                 ? Verdict::same
                 : Verdict::differs;
    };
    const Result result = measure({cliff.cases, cliff.plain, {cliff.hard}, judge}, run_.seconds);
    if (rows_++ == 0) {
      std::cout << "\n## " << name_ << "\n\n"
                << title_ << "\n\n| Row | Compared | Plain | This | Disputed | Slower by |\n"
                << "|---|--:|--:|--:|--:|--:|\n";
    }
    std::cout << "| " << row << " | " << result.compared << " | "
              << format_time(result.rival_mean / result.ratio) << " | "
              << format_time(result.rival_mean) << " | " << result.disputed.size() << " | "
              << format_number(result.ratio / cliff.work) << "x |" << std::endl;
    run_.disputed += result.disputed.size();
  }

 private:
  Run& run_;
  std::string name_, title_;
  size_t rows_ = 0;
};

}  // namespace bench
