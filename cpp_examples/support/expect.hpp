// Checks for test programs. A failed one prints its place and ends the program. Header only.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

namespace support {

inline void expect(bool holds, const std::string& what, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: expected %s\n", file, line, what.c_str());
  std::exit(EXIT_FAILURE);
}

inline void expect_near(double value, double wanted, double tolerance, const char* file, int line) {
  char what[96];
  std::snprintf(what, sizeof what, "%.12g within %g, got %.12g", wanted, tolerance, value);
  expect(std::abs(value - wanted) <= tolerance, what, file, line);
}

inline void expect_contains(const std::string& text, const std::string& part, const char* file,
                            int line) {
  expect(text.find(part) != std::string::npos, '"' + part + "\" in \"" + text + '"', file, line);
}

template <class Action>
std::string thrown_by(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "(nothing thrown)";
}

}  // namespace support

#define EXPECT(...) \
  support::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define EXPECT_NEAR(...) support::expect_near(__VA_ARGS__, __FILE__, __LINE__)
#define EXPECT_CONTAINS(...) support::expect_contains(__VA_ARGS__, __FILE__, __LINE__)
#define EXPECT_THROWS(part, ...) \
  EXPECT_CONTAINS(support::thrown_by([&] { (void)(__VA_ARGS__); }), part)
