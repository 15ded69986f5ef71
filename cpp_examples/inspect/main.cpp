// Shows how a robot or a mesh was understood, and what hits.
#include <cstdio>
#include <map>

#include "inspect/srdf.hpp"
#include "support/picture.hpp"
#include "support/user_input.hpp"

namespace inspect {
namespace {

using support::Picture;

constexpr char kUsage[] = R"(Usage: bpa_inspect FILE [OPTION VALUE]...
Prints the bodies of a URDF or a mesh (STL, OBJ, PLY, COLLADA or glTF), and the pairs that hit.

  --srdf FILE         the robot's allowed pairs
  --package-path DIR  a folder to look for package:// in (repeatable)
  --joints LIST       a value for each joint, with commas; by default 0, or the nearest limit
  --joint NAME=VALUE  the value of one (repeatable)
  --obstacle MESH     a fixed mesh (repeatable)
  --room MESH         the same, but hollow even where closed
  --at POSE           x,y,z or x,y,z,qx,qy,qz,qw of the last obstacle or room, or else of FILE
  --margin N          pairs this near count as hits, default 0
  --glb FILE          writes the scene for a 3D viewer: hits in red, with their contacts marked
  --png FILE          writes a picture of the same
  --heading DEGREES   turns the picture's camera about z, default 40
  --write-srdf FILE   writes the pairs of links that need no test. "Never" is proved.
  --effort N          the most boxes of joint values for one proof, default 20000

The exit status is 0 if all is clear, 1 for a hit and 2 for an error.
)";

struct Placed {
  std::string path;
  uint32_t flags = 0;
  bpa::Pose pose{};
};

struct Arguments {
  // The file itself, and then the obstacles.
  std::vector<Placed> files{{}};
  std::vector<std::string> package_paths, named_values;
  std::map<std::string, std::string> others{
      {"--srdf", ""}, {"--joints", ""},    {"--margin", "0"},    {"--glb", ""},
      {"--png", ""},  {"--heading", "40"}, {"--write-srdf", ""}, {"--effort", "20000"}};

  const std::string& text(const std::string& option) const { return others.at(option); }
  double number(const std::string& option) const {
    return support::parse_number<double>(option, text(option));
  }
};

Arguments parse(const std::vector<std::string>& words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].rfind("--", 0) != 0) {
      if (!arguments.files[0].path.empty()) {
        throw std::runtime_error(words[i] + " is a second FILE; put --obstacle before a mesh");
      }
      arguments.files[0].path = words[i];
      continue;
    }
    const size_t equals = words[i].find('=');
    const std::string option = words[i].substr(0, equals);
    if (equals == std::string::npos && i + 1 == words.size()) {
      throw std::runtime_error(option + " is unknown or lacks its value; see --help");
    }
    const std::string value =
        equals == std::string::npos ? words[++i] : words[i].substr(equals + 1);
    if (option == "--obstacle" || option == "--room") {
      arguments.files.push_back({value, option == "--room" ? BPA_MESH_SURFACE : 0U});
    } else if (option == "--at") {
      const auto at = support::pose_values(option, support::parse_list(option, value));
      arguments.files.back().pose = {at[0], at[1], at[2], at[3], at[4], at[5], at[6]};
    } else if (option == "--package-path") {
      arguments.package_paths.push_back(value);
    } else if (option == "--joint") {
      arguments.named_values.push_back(value);
    } else if (arguments.others.count(option) > 0) {
      arguments.others[option] = value;
    } else {
      throw std::runtime_error("unknown option " + option + "; see --help");
    }
  }
  if (arguments.files[0].path.empty())
    throw std::runtime_error("give a URDF or a mesh; see --help");
  return arguments;
}

bool is_urdf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension == ".urdf" || extension == ".xml" || extension == ".xacro";
}

// Whether a path in the URDF ends in this file's name, however it is escaped. Going by the name
// also covers visual meshes and textures, which the library never looks for.
bool is_named_in(const std::string& urdf, const std::filesystem::path& file) {
  std::string pattern = R"([/\\"']\s?)";
  for (const unsigned char byte : file.filename().string()) {
    char spellings[32];
    std::snprintf(spellings, sizeof spellings, R"((?:\x%02x|%%%02x|&#?\w{1,7};))", byte, byte);
    pattern += spellings;
  }
  return std::regex_search(urdf, std::regex(pattern + R"(\s?["'])", std::regex::icase));
}

// An output that is also an input would destroy it. A written SRDF, for one, has no groups. A path
// that cannot do is refused before the long proofs, and not after them.
void check_outputs(const Arguments& arguments) {
  namespace fs = std::filesystem;
  std::vector<std::string> inputs{arguments.text("--srdf")};
  for (const Placed& file : arguments.files) inputs.push_back(file.path);
  std::set<fs::path> outputs;
  for (const std::string option : {"--glb", "--png", "--write-srdf"}) {
    const std::string& path = arguments.text(option);
    if (path.empty()) continue;
    for (const std::string& input : inputs) {
      if (std::error_code absent; fs::equivalent(input, path, absent)) {
        throw std::runtime_error(option + " would replace an input; name another file");
      }
    }
    if (fs::is_regular_file(path) && is_urdf(arguments.files[0].path)) {
      const std::string urdf = support::read_text(arguments.files[0].path);
      if (is_named_in(urdf, path) || is_named_in(urdf, fs::canonical(path))) {
        throw std::runtime_error(
            option + " would replace a file whose name is in the URDF; name another file");
      }
    }
    const fs::path full = fs::absolute(path).lexically_normal();
    if (!outputs.insert(full).second) {
      throw std::runtime_error(option + " would replace another output; name another file");
    }
    if (!fs::is_directory(fs::absolute(path).parent_path())) {
      throw std::runtime_error("cannot write " + path + ", whose folder does not exist");
    }
  }
}

// With control characters spelt out, so that a name cannot steer a terminal or start a line.
std::string printable(const std::string& text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t place) { return static_cast<unsigned char>(text[place]); };
    const bool is_wide_control = byte(i) == 0xc2 && (byte(i + 1) & 0xe0) == 0x80;
    i += is_wide_control;
    char spelt[8];
    std::snprintf(spelt, sizeof spelt, "\\x%02x", byte(i));
    out += is_wide_control || byte(i) < ' ' || byte(i) == 0x7f ? spelt : text.substr(i, 1);
  }
  return out;
}

void set_joints(bpa::Scene& scene, uint32_t root, const Arguments& arguments) {
  const bpa::Span<bpa_joint> joints = scene.joints(root);
  std::vector<uint32_t> ids;
  std::vector<double> values;
  std::string names;
  for (const bpa_joint& joint : joints) {
    ids.push_back(joint.id);
    values.push_back(std::min(std::max(0.0, joint.lower), joint.upper));
    names += std::string(" ") + joint.name;
  }
  if (const std::string& list = arguments.text("--joints"); !list.empty()) {
    values = support::parse_list("--joints", list);
    if (values.size() != ids.size()) {
      throw std::runtime_error("--joints needs " + std::to_string(ids.size()) + " values:" + names);
    }
  }
  for (const std::string& named : arguments.named_values) {
    const size_t cut = named.rfind('=');
    const bpa_joint* joint = std::find_if(joints.begin(), joints.end(), [&](const bpa_joint& each) {
      return each.name == named.substr(0, cut);
    });
    if (cut == std::string::npos || joint == joints.end()) {
      throw std::runtime_error("--joint needs NAME=VALUE, with one of these names:" + names);
    }
    values[joint - joints.begin()] =
        support::parse_number<double>("--joint", named.substr(cut + 1));
  }
  scene.move({ids, values});
  if (!ids.empty()) std::printf("%10s %10s %10s  Joint\n", "Value", "Lower", "Upper");
  for (size_t i = 0; i < ids.size(); ++i) {
    const bool is_within = joints[i].lower <= values[i] && values[i] <= joints[i].upper;
    std::printf("%10.5g %10.5g %10.5g  %s%s\n", values[i], joints[i].lower, joints[i].upper,
                printable(joints[i].name).c_str(), is_within ? "" : " (past its limit)");
  }
  if (!ids.empty()) std::puts("");
}

void add_mesh(bpa::Scene& scene, const Placed& file) {
  std::string name = file.path;
  for (const bpa_body& body : scene.bodies()) {
    if (name == body.name) name += " (" + std::to_string(scene.bodies().size()) + ')';
  }
  scene.add(name, bpa::Tree::load(file.path, 1, file.flags), file.pose);
}

bpa_info info_of(const bpa_tree* tree) {
  bpa_info info{};
  info.size = sizeof info;
  bpa::check(bpa_tree_info(tree, &info));
  return info;
}

void print_bodies(const bpa::Scene& scene) {
  std::printf("Triangles Shapes Solid  Convex %-26s Body\n", "Size");
  for (const bpa_body& body : scene.bodies()) {
    if (!body.tree) continue;
    const bpa_info info = info_of(body.tree);
    const bool has_solid = info.solid_shells > 0 || info.convex_shapes > 0;
    const char* solid = !has_solid ? "no" : info.open_shells > 0 ? "partly" : "yes";
    const char* convex = info.convex_shapes == 0            ? "no"
                         : info.convex_shapes < info.shapes ? "some"
                         : info.shapes > 1                  ? "each"
                                                            : "yes";
    char size[64];
    std::snprintf(size, sizeof size, "%.3g x %.3g x %.3g", info.max[0] - info.min[0],
                  info.max[1] - info.min[1], info.max[2] - info.min[2]);
    std::printf("%9zu %6zu %-6s %-6s %-26s %s\n", info.triangles, info.shapes, solid, convex, size,
                printable(body.name).c_str());
  }
}

// The deepest comes first.
std::vector<bpa_pair> print_hits(const bpa::Scene& scene, const bpa::Options& options) {
  std::vector<bpa_pair> pairs;
  scene.pairs({}, options, [&](const bpa_pair& pair) { pairs.push_back(pair); });
  std::sort(pairs.begin(), pairs.end(), [](const bpa_pair& a, const bpa_pair& b) {
    return a.contact.distance < b.contact.distance;
  });
  const auto names = [&](const bpa_pair& pair) {
    return printable(scene.body(pair.body_a).name) + " and " +
           printable(scene.body(pair.body_b).name);
  };
  std::puts("");
  for (const bpa_pair& pair : pairs) {
    const auto& [x, y, z] = pair.contact.point_a;
    std::printf("Hit: %s, %.4g %s at %.4g, %.4g, %.4g\n", names(pair).c_str(),
                std::abs(pair.contact.distance), pair.contact.distance > 0 ? "apart" : "deep", x, y,
                z);
  }
  if (!pairs.empty()) return pairs;
  const bpa_pair nearest = scene.distance({}, options);
  if (nearest.body_a == BPA_NONE) {
    std::puts("Clear: there is no pair to test.");
  } else {
    std::printf("Clear. The nearest are %s, %.4g apart.\n", names(nearest).c_str(),
                nearest.contact.distance);
  }
  return pairs;
}

support::Image draw(const bpa::Scene& scene, uint32_t own_count, const std::vector<bpa_pair>& pairs,
                    double heading) {
  constexpr support::Vec3 kBlue{120, 160, 215}, kRed{235, 40, 35}, kYellow{255, 215, 0};
  constexpr double kMarkShare = 0.008, kLongSide = 1000;
  Picture picture(heading);
  support::Box bounds;
  std::set<uint32_t> hitting;
  for (const bpa_pair& pair : pairs) hitting.insert({pair.body_a, pair.body_b});
  for (const bpa_body& body : scene.bodies()) {
    if (!body.tree) continue;
    const bool is_own = body.id < own_count;
    picture.add(is_own ? Picture::kOpaque : Picture::kGlass, body.tree, body.pose,
                hitting.count(body.id) > 0 ? kRed
                : is_own                   ? kBlue
                                           : Picture::kGrey);
    add_corners(bounds, body.tree, body.pose);
  }
  const bpa::Tree mark = bpa::Tree::sphere(kMarkShare * bounds.diagonal());
  for (const bpa_pair& pair : pairs) {
    for (const double* at : {pair.contact.point_a, pair.contact.point_b}) {
      picture.add(Picture::kMarks, mark, {at[0], at[1], at[2]}, kYellow);
    }
  }
  return picture.image(kLongSide);
}

// True for a hit.
bool run(const Arguments& arguments) {
  check_outputs(arguments);
  const Placed& own = arguments.files[0];
  const double margin = arguments.number("--margin"), effort = arguments.number("--effort");
  const double heading = arguments.number("--heading") * support::kPi / 180;
  if (effort < 1 || effort > 1e9) throw std::runtime_error("--effort must be from 1 to 1e9");
  bpa::Scene scene;
  if (is_urdf(own.path)) {
    const uint32_t root =
        support::add_robot(scene, own.path, arguments.text("--srdf"), arguments.package_paths);
    scene.move({root, own.pose});
    set_joints(scene, root, arguments);
  } else if (!(arguments.text("--srdf") + arguments.text("--joints") +
               arguments.text("--write-srdf"))
                  .empty() ||
             !arguments.named_values.empty()) {
    throw std::runtime_error("joints and SRDFs need a robot, whose file ends in .urdf");
  } else {
    add_mesh(scene, own);
  }
  const auto own_count = static_cast<uint32_t>(scene.bodies().size());
  std::for_each(arguments.files.begin() + 1, arguments.files.end(),
                [&](const Placed& file) { add_mesh(scene, file); });
  print_bodies(scene);

  // Obstacles may touch each other.
  const bpa::Options options{BPA_SIGNED, margin, margin, {}, [&](uint32_t lesser, uint32_t) {
                               return lesser >= own_count;
                             }};
  const std::vector<bpa_pair> pairs = print_hits(scene, options);
  std::fflush(stdout);
  if (const std::string& path = arguments.text("--glb"); !path.empty())
    scene.export_glb(path, {}, options);
  if (const std::string& path = arguments.text("--png"); !path.empty()) {
    support::write_file(path, support::encode_png(draw(scene, own_count, pairs, heading)));
  }
  if (const std::string& path = arguments.text("--write-srdf"); !path.empty()) {
    const Allowed allowed = allowed_pairs(scene, own_count, support::read_text(own.path), margin,
                                          static_cast<size_t>(effort));
    support::write_file(path, allowed.srdf);
    std::printf("%s: %s.\n", printable(path).c_str(), allowed.summary.c_str());
  }
  return !pairs.empty();
}

}  // namespace
}  // namespace inspect

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const auto is_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (std::any_of(words.begin(), words.end(), is_help)) {
    std::fputs(inspect::kUsage, stdout);
    return 0;
  }
  return inspect::run(inspect::parse(words)) ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bpa_inspect: %s\n", inspect::printable(error.what()).c_str());
  return 2;
}
