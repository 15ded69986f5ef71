#include "bench/measure.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace bench {
namespace {

// Too few for a fair mean, so worth some more patience.
constexpr size_t kFewCases = 20;

// The default clock stands still while other programs have the core, but is slow to read.
class Stopwatch {
 public:
  explicit Stopwatch(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) : clock_(clock), start_(now()) {}
  double seconds() const { return 1e-9 * static_cast<double>(now() - start_); }

 private:
  int64_t now() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec;
  }

  clockid_t clock_;
  int64_t start_;
};

double cost_of_reading(clockid_t clock) {
  double least = INFINITY;
  for (int i = 0; i < 1000; ++i) least = std::min(least, Stopwatch(clock).seconds());
  return least;
}

// The places where a slow rival may stop. Reading the clock only there costs nothing a call.
std::vector<size_t> checkpoints(size_t cases) {
  std::vector<size_t> ends{1};
  while (ends.back() < cases) ends.push_back(std::min(cases, ends.back() * 3 / 2 + 1));
  return ends;
}

// A contender's passes over the cases.
class Runner {
 public:
  Runner(const Contender& runs, std::vector<size_t> stops)
      : contender(&runs),
        ends(std::move(stops)),
        least(ends.size(), INFINITY),
        answers(ends.back()) {}

  // Gives up the remaining cases at the first checkpoint after `patience`.
  void pass(double patience = INFINITY) {
    static const double reading = cost_of_reading(CLOCK_THREAD_CPUTIME_ID);
    const Stopwatch start(contender->uses_threads ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < ends.size(); ++i) {
      contender->run(i == 0 ? 0 : ends[i - 1], ends[i], answers.data());
      const double taken = start.seconds();
      least[i] =
          std::min(least[i], std::max(taken / 2, taken - reading * static_cast<double>(i + 1)));
      if (least[i] > patience * (ends[i] < kFewCases ? 4 : 1)) ends.resize(i + 1);
    }
    answers.resize(ends.back());
  }

  double time() const { return least[ends.size() - 1]; }
  double mean() const { return time() / static_cast<double>(ends.back()); }
  // The ratio of the two times, on the cases that both ran.
  double over(const Runner& other) const {
    const size_t last = std::min(ends.size(), other.ends.size()) - 1;
    return least[last] / other.least[last];
  }

  const Contender* contender;
  std::vector<size_t> ends;
  std::vector<double> least;  // the least time in which it reached each end
  std::vector<double> answers;
};

// Passes of the runners in turn, so that a change in the machine's speed falls on all alike.
void race(const std::vector<Runner*>& runners, double seconds) {
  const Stopwatch began;
  for (int round = 0; round < 30 && began.seconds() < seconds; ++round) {
    for (Runner* runner : runners) {
      // The second pass finds the caches its own.
      const Stopwatch start;
      runner->pass();
      if (start.seconds() < seconds / 8) runner->pass();
    }
  }
}

// A short trial of each rival, the fastest first.
std::vector<Runner> rank(const std::vector<Contender>& rivals, const std::vector<size_t>& ends,
                         double seconds) {
  std::vector<Runner> trials;
  std::vector<Runner*> close;
  for (const Contender& rival : rivals) {
    trials.emplace_back(rival, ends).pass(seconds / 6);
    if (trials.back().over(trials.front()) < 1) std::swap(trials.front(), trials.back());
  }
  for (Runner& trial : trials) {
    if (trial.over(trials.front()) < 1.5 && trial.time() < 4 * seconds) close.push_back(&trial);
  }
  if (close.size() > 1) race(close, seconds);
  for (Runner& trial : trials) {
    if (trial.over(trials.front()) < 1) std::swap(trials.front(), trial);
  }
  return trials;
}

// Each case's least time in up to three passes, so that the worst is the input's doing and not an
// interrupt's.
std::vector<double> time_calls(const Contender& contender, double seconds,
                               std::vector<double>& answers) {
  const double overhead = cost_of_reading(CLOCK_MONOTONIC);
  std::vector<double> times(answers.size(), INFINITY);
  const Stopwatch began;
  for (int pass = 0; pass < 3 && (pass < 2 || began.seconds() < seconds); ++pass) {
    for (size_t i = 0; i < times.size(); ++i) {
      const Stopwatch start(CLOCK_MONOTONIC);
      contender.run(i, i + 1, answers.data());
      times[i] = std::min(times[i], std::max(0.0, start.seconds() - overhead));
    }
  }
  std::sort(times.begin(), times.end());
  return times;
}

void compare(const Judge& judge, const std::vector<Runner>& rivals, Result& result) {
  for (size_t i = 0; i < result.answers.size(); ++i) {
    bool opposed = false, borne_out = false;
    for (const Runner& rival : rivals) {
      if (borne_out || i >= rival.answers.size()) continue;
      const Verdict verdict = judge(i, result.answers[i], rival.answers[i]);
      (verdict == Verdict::differs ? opposed : borne_out) = true;
      result.excused += verdict == Verdict::excused;
    }
    // The other rivals may have stopped short of this case.
    for (size_t j = 1; opposed && !borne_out && j < rivals.size(); ++j) {
      std::vector<double> answers(i + 1);
      rivals[j].contender->run(i, i + 1, answers.data());
      borne_out = judge(i, result.answers[i], answers[i]) != Verdict::differs;
    }
    if (opposed && !borne_out) result.disputed.push_back(i);
  }
}

}  // namespace

Result measure(const Row& row, double seconds) {
  Runner ours(row.ours, checkpoints(row.cases));
  ours.pass(2 * seconds);
  std::vector<Runner> rivals = rank(row.rivals, ours.ends, seconds);
  Result result;
  if (rivals.empty()) {
    race({&ours}, seconds);
  } else {
    Runner& best = rivals.front();
    if (best.ends.size() < ours.ends.size()) {
      best = Runner(*best.contender, ours.ends);
      best.pass(1.5 * seconds);
    }
    race({&ours, &best}, 3 * seconds);
    result.rival = best.contender->name;
    result.compared = best.ends.back();
    result.rival_mean = best.mean();
    result.ratio = best.over(ours);
  }
  result.answers = ours.answers;
  result.mean = ours.mean();
  const size_t cases = result.answers.size();
  const auto times =
      cases == 1 ? std::vector{result.mean} : time_calls(row.ours, seconds, result.answers);
  result.median = times[cases / 2];
  result.percentile_99 = times[cases * 99 / 100];
  result.worst = times.back();
  if (row.judge) compare(row.judge, rivals, result);
  return result;
}

}  // namespace bench
