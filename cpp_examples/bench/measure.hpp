// Times libbpa and its rivals on the same cases, and compares their answers.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

// One way to answer a row's cases. An answer is any number: a hit as 1, a distance, a time.
class Contender {
 public:
  template <class Answer>
  Contender(std::string label, Answer answer)
      : name(std::move(label)), run([answer](size_t begin, size_t end, double* answers) mutable {
          for (size_t i = begin; i < end; ++i) answers[i] = static_cast<double>(answer(i));
        }) {}

  std::string name;
  std::function<void(size_t begin, size_t end, double* answers)> run;
  bool uses_threads = false;
};

// Excused: the answers differ for a reason that was checked, such as containment.
enum class Verdict { same, excused, differs };
using Judge = std::function<Verdict(size_t index, double ours, double theirs)>;

struct Row {
  size_t cases;
  Contender ours;
  std::vector<Contender> rivals{};
  Judge judge{};  // none if the answers are not comparable
};

// Times are in seconds a call.
struct Result {
  double mean = 0, median = 0, percentile_99 = 0, worst = 0;
  std::vector<double> answers;
  // Of the fastest rival, on the first cases that it had time for.
  std::string rival;
  size_t compared = 0, excused = 0;
  double rival_mean = 0, ratio = 0;
  // The cases on which no rival bears us out.
  std::vector<size_t> disputed;
};

// A pass over the cases is cut short after about `seconds`. The fastest of several counts.
Result measure(const Row& row, double seconds);

}  // namespace bench
