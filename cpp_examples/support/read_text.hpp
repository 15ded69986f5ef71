// Header only.
#pragma once

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace support {

inline std::string read_text(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace support
