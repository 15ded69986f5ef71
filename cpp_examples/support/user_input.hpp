// A user's arguments and files, for the programs that take them. Header only.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>
#include <set>
#include <sstream>

#include "bpa.hpp"
#include "support/read_text.hpp"

namespace support {

template <class Number>
Number parse_number(const std::string& option, const std::string& text) {
  std::istringstream stream(text);
  Number value{};
  if (char rest = 0; !(stream >> value) || stream >> rest) {
    throw std::runtime_error(option + ": \"" + text + "\" is not a number");
  }
  return value;
}

inline std::vector<double> parse_list(const std::string& option, const std::string& text) {
  std::istringstream stream(text);
  std::vector<double> values;
  for (std::string item; std::getline(stream, item, ',');) {
    values.push_back(parse_number<double>(option, item));
  }
  return values;
}

// All seven of a pose.
inline std::vector<double> pose_values(const std::string& option, std::vector<double> values) {
  if (values.size() == 3) values.insert(values.end(), {0, 0, 0, 1});
  if (values.size() != 7) throw std::runtime_error(option + " needs x,y,z or x,y,z,qx,qy,qz,qw");
  return values;
}

inline void write_file(const std::string& path, const std::string& bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

// A URDF usually lies a few folders deep in the package that it names, or in one beside that. The
// library searches all below a path, so these are only the folders that hold what the URDF names.
inline std::vector<std::string> search_paths(const std::string& urdf_path, const std::string& urdf,
                                             std::vector<std::string> paths) {
  namespace fs = std::filesystem;
  std::set<std::string> packages, plain_names;
  const std::regex name(R"(filename\s*=\s*["'](?:\w+://([^/"']{1,255})|([^/"'][^"']{0,1023})))");
  for (std::sregex_iterator at(urdf.begin(), urdf.end(), name), end; at != end; ++at) {
    ((*at)[1].matched ? packages : plain_names).insert(at->str(1) + at->str(2));
  }
  for (fs::path folder = fs::absolute(urdf_path).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    const auto holds = [&](const std::string& entry) {
      std::error_code unreadable;
      return fs::exists(folder / entry, unreadable);
    };
    if (holds("package.xml") || std::any_of(plain_names.begin(), plain_names.end(), holds)) {
      paths.push_back(folder.string());
    }
    for (const std::string& package : packages) {
      if (holds(package)) paths.push_back((folder / package).string());
    }
  }
  return paths;
}

// With `srdf_path` empty there is none.
inline uint32_t add_robot(bpa::Scene& scene, const std::string& urdf_path,
                          const std::string& srdf_path,
                          const std::vector<std::string>& package_paths) {
  const std::string urdf = read_text(urdf_path);
  return scene.add_robot(urdf, srdf_path.empty() ? "" : read_text(srdf_path),
                         search_paths(urdf_path, urdf, package_paths));
}

}  // namespace support
