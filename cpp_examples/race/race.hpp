// One robot's rows of the race against VAMP.
#pragma once

#include <regex>
#include <string>

namespace race {

struct Options {
  std::string data_folder;
  std::regex rows{""};
  size_t problems = 700, cases = 100, passes = 3;
};

// Prints a Markdown table. False if one of libbpa's paths collides, or is missing.
bool run(const std::string& robot, const Options& options);

}  // namespace race
