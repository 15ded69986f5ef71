// Holds the library against the reference and FCL on seeded cases. See docs/testing.md.
#include <atomic>
#include <iomanip>
#include <iostream>
#include <mutex>
#include <optional>
#include <thread>

#include "harness/case.hpp"

namespace harness {
namespace {

constexpr const char* kUsage =
    "usage: harness SUITE [--cases COUNT] [--seed NUMBER] [--case NUMBER]\n"
    "       harness files [the same options] MESH_FILE...\n"
    "suites: meshes shapes extremes deform sweeps scenes threads";
constexpr size_t kMostShown = 5;

struct Suite {
  std::string_view name;
  void (*run)(Case&);
  size_t cases;
};

constexpr Suite kSuites[] = {{"meshes", meshes_case, 38000},    {"shapes", shapes_case, 12000},
                             {"extremes", extremes_case, 8000}, {"deform", deform_case, 500},
                             {"sweeps", sweeps_case, 10010},    {"scenes", scenes_case, 400},
                             {"threads", threads_case, 20},     {"files", files_case, 300}};

struct Request {
  Suite suite{};
  uint64_t seed = 1;
  size_t first = 0;
  std::vector<std::string> files;
};

Request parse(const std::vector<std::string>& words) {
  Request request;
  for (const Suite& suite : kSuites) {
    if (!words.empty() && words[0] == suite.name) request.suite = suite;
  }
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word != "--cases" && word != "--seed" && word != "--case") {
      request.files.push_back(word);
      continue;
    }
    require(++i < words.size() && !words[i].empty() &&
                words[i].find_first_not_of("0123456789") == std::string::npos,
            word, " needs a whole number");
    const uint64_t value = std::stoull(words[i]);
    if (word == "--seed") request.seed = value;
    if (word == "--cases") request.suite.cases = value;
    if (word == "--case") request.first = value, request.suite.cases = 1;
  }
  require(request.suite.cases > 0 && request.files.empty() != (request.suite.name == "files"),
          kUsage);
  return request;
}

std::string replay_command(const Request& request, size_t number) {
  std::string command =
      text("harness ", request.suite.name, " --seed ", request.seed, " --case ", number);
  for (const std::string& file : request.files) {
    command += " '";
    for (const char letter : file) command += letter == '\'' ? "'\\''" : std::string(1, letter);
    command += '\'';
  }
  return command;
}

// Returns the number of cases that failed.
size_t run(const Request& request, Counts& totals) {
  std::atomic<size_t> next{0};
  std::mutex reporting;
  size_t failures = 0;
  const auto work = [&] {
    Counts counts;
    for (size_t i = next++; i < request.suite.cases; i = next++) {
      const size_t number = request.first + i;
      Case test{Random(Random(Random(request.seed).next() + number).next()), number, counts};
      try {
        request.suite.run(test);
      } catch (const std::exception& failure) {
        const std::lock_guard lock(reporting);
        const std::string_view complaint = failure.what();
        // Later failures get one line each.
        const size_t shown = ++failures <= kMostShown ? complaint.size() : complaint.find('\n');
        std::cout << replay_command(request, number) << ": " << complaint.substr(0, shown)
                  << std::endl;
      }
    }
    const std::lock_guard lock(reporting);
    for (const auto& [event, count] : counts) totals[event] += count;
  };
  std::vector<std::thread> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  return failures;
}

}  // namespace
}  // namespace harness

int main(int count, char** words) try {
  const harness::Request request = harness::parse({words + 1, words + count});
  harness::use_files(request.files);
  harness::Counts totals;
  const size_t failures = run(request, totals);
  for (const auto& [event, times] : totals)
    std::cout << std::setw(10) << times << "  " << event << '\n';
  std::cout << failures << " of " << request.suite.cases << " cases failed\n";
  // FCL is the outside witness: a mistake that the library and the reference shared would show
  // here.
  const long disputed = totals["FCL gives a false hit"] + totals["FCL misses an overlap"];
  harness::require(disputed <= 10 + totals["FCL asked"] / 50, "FCL disputes too many answers");
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
