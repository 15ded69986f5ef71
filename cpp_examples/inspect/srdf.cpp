#include "inspect/srdf.hpp"

#include <chrono>
#include <cstdio>
#include <map>

namespace inspect {
namespace {

// Within an attribute's double quotes.
std::string escaped(const std::string& text) {
  std::string out;
  for (const unsigned char byte : text) {
    const bool is_plain = byte >= ' ' && byte != '"' && byte != '&' && byte != '<' && byte != '>';
    out += is_plain ? std::string(1, static_cast<char>(byte)) : "&#" + std::to_string(byte) + ';';
  }
  return out;
}

// The robot's name with its quotes, as the URDF writes it. MoveIt wants the same in the SRDF.
std::string quoted_name(const std::string& urdf) {
  size_t at = urdf.find('<');
  while (at != std::string::npos && urdf.compare(at, 6, "<robot") != 0) {
    at = urdf.find('<', urdf.compare(at, 4, "<!--") == 0 ? urdf.find("-->", at) : at + 1);
  }
  for (size_t open;
       (open = urdf.find_first_of("\"'>", at)) != std::string::npos && urdf[open] != '>';) {
    const size_t key_end = urdf.find_last_not_of("= \t\r\n", open - 1) + 1;
    const size_t key = urdf.find_last_of(" \t\r\n", key_end - 1) + 1;
    at = urdf.find(urdf[open], open + 1);
    if (at++ == std::string::npos) break;
    if (urdf.substr(key, key_end - key) == "name") return urdf.substr(open, at - open);
  }
  return "\"robot\"";
}

// Whether the SRDF allows the pair, and the word for it. The reasons are MoveIt's.
std::pair<bool, const char*> judge(const bpa::Scene& scene, uint32_t a, uint32_t b, double margin,
                                   size_t effort) {
  const bpa_rule rule = scene.rule(a, b);
  if (rule.reason == BPA_REASON_ADJACENT || rule.reason == BPA_REASON_RIGID)
    return {true, "Adjacent"};
  if (rule.reason == BPA_REASON_ALWAYS_TOUCHING) return {true, "Always"};
  if (rule.reason == BPA_REASON_SRDF && !rule.allowed) return {false, "enabled by the SRDF"};
  const int32_t status = bpa_robot_may_touch(scene.get(), a, b, margin, effort);
  if (status != BPA_ERROR_LIMIT && !bpa::check(status)) return {true, "Never"};
  if (rule.allowed) return {true, "User"};
  return {false, status == BPA_HIT ? "can touch" : "not settled"};
}

}  // namespace

Allowed allowed_pairs(const bpa::Scene& scene, uint32_t link_count, const std::string& urdf,
                      double margin, size_t effort) {
  std::vector<bpa_body> links;
  for (const bpa_body& body : scene.bodies()) {
    if (body.id < link_count && body.tree) links.push_back(body);
  }
  Allowed result{"<?xml version=\"1.0\"?>\n<robot name=" + quoted_name(urdf) + ">\n", ""};
  std::map<std::string, size_t> counts;
  auto shown = std::chrono::steady_clock::now();
  size_t done = 0;
  for (auto a = links.begin(); a != links.end(); ++a) {
    for (auto b = a + 1; b != links.end(); ++b, ++done) {
      if (const auto now = std::chrono::steady_clock::now();
          now - shown > std::chrono::seconds(2)) {
        std::fprintf(stderr, "Proving pairs: %zu of %zu\n", done,
                     links.size() * (links.size() - 1) / 2);
        shown = now;
      }
      const auto [is_allowed, word] = judge(scene, a->id, b->id, margin, effort);
      ++counts[word];
      if (!is_allowed) continue;
      result.srdf += "  <disable_collisions link1=\"" + escaped(a->name) + "\" link2=\"" +
                     escaped(b->name) + "\" reason=\"" + word + "\"/>\n";
    }
  }
  result.srdf += "</robot>\n";
  result.summary = std::to_string(done) + " pairs";
  for (const auto& [word, count] : counts)
    result.summary += ", " + std::to_string(count) + ' ' + word;
  return result;
}

}  // namespace inspect
