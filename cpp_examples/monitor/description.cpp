#include "monitor/description.hpp"

#include <tinyxml2.h>

#include <map>
#include <set>
#include <sstream>

#include "support/bpa_pose.hpp"

namespace monitor {
namespace {

using tinyxml2::XMLElement;

const XMLElement* parse(tinyxml2::XMLDocument& document, const std::string& text) {
  if (document.Parse(text.c_str()) != tinyxml2::XML_SUCCESS || !document.RootElement()) {
    throw std::runtime_error(std::string("the robot's description: ") + document.ErrorStr());
  }
  return document.RootElement();
}

std::vector<const XMLElement*> children(const XMLElement* parent, const char* tag) {
  std::vector<const XMLElement*> all;
  for (auto* child = parent->FirstChildElement(tag); child;
       child = child->NextSiblingElement(tag)) {
    all.push_back(child);
  }
  return all;
}

std::string text(const XMLElement* element, const char* attribute, const char* otherwise = "") {
  const char* value = element ? element->Attribute(attribute) : nullptr;
  return value ? value : otherwise;
}

std::string name(const XMLElement* element, const char* attribute = "name") {
  std::string value = text(element, attribute);
  const char* spaces = " \t\r\n";
  return value.erase(value.find_last_not_of(spaces) + 1).erase(0, value.find_first_not_of(spaces));
}

// Up to three numbers, which libbpa has already checked.
support::Vec3 numbers(const XMLElement* element, const char* attribute, const char* otherwise) {
  std::istringstream stream(text(element, attribute, otherwise));
  support::Vec3 values;
  stream >> values.x >> values.y >> values.z;
  return values;
}

Link::Motion motion(const std::string& type) {
  if (type == "revolute" || type == "continuous") return Link::Motion::turns;
  if (type == "prismatic") return Link::Motion::slides;
  return type == "fixed" ? Link::Motion::fixed : Link::Motion::floats;
}

// MoveIt's Setup Assistant writes them at the top, and also in groups.
std::set<std::string> passive_joints(const std::string& srdf) {
  if (srdf.empty()) return {};
  tinyxml2::XMLDocument document;
  std::vector<const XMLElement*> holders = children(parse(document, srdf), "group");
  holders.push_back(document.RootElement());
  std::set<std::string> names;
  for (const XMLElement* holder : holders) {
    for (const XMLElement* joint : children(holder, "passive_joint")) names.insert(name(joint));
  }
  return names;
}

// With the joints that mimic no other at 0.
double first_value(const std::vector<Link>& links, const Link& link) {
  if (!link.mimic) return 0;
  return first_value(links, links[link.mimic->source]) * link.mimic->multiplier +
         link.mimic->offset;
}

}  // namespace

std::vector<Link> read_links(const bpa::Scene& scene, uint32_t root, const std::string& urdf,
                             const std::string& srdf) {
  tinyxml2::XMLDocument document;
  std::multimap<std::string, const XMLElement*> joints_below;
  for (const XMLElement* joint : children(parse(document, urdf), "joint")) {
    joints_below.emplace(text(joint->FirstChildElement("parent"), "link"), joint);
  }

  std::vector<Link> links(1);
  links[0].name = scene.body(links[0].body = root).name;
  std::vector<const XMLElement*> mimics{nullptr};
  std::map<std::string, size_t> by_joint;
  for (size_t parent = 0; parent < links.size(); ++parent) {
    for (auto [at, end] = joints_below.equal_range(links[parent].name); at != end; ++at) {
      const XMLElement* joint = at->second;
      Link& link = links.emplace_back();
      link.name = text(joint->FirstChildElement("child"), "link");
      link.joint = text(joint, "name");
      link.body = scene.find(link.name);
      link.parent = parent;
      link.motion = motion(name(joint, "type"));
      link.axis = numbers(joint->FirstChildElement("axis"), "xyz", "1 0 0");
      mimics.push_back(joint->FirstChildElement("mimic"));
      if (link.has_value()) by_joint[link.joint] = links.size() - 1;
    }
  }
  // A joint that was not reached would stay at 0 whatever is published.
  if (links.size() != joints_below.size() + 1) {
    throw std::runtime_error("the robot's description has a joint that hangs from no link");
  }

  for (size_t i = links.size(); i-- > 0;) {
    Link& link = links[i];
    link.shapes += scene.body(link.body).tree != nullptr;
    if (i > 0) links[link.parent].shapes += link.shapes;
    const auto source = by_joint.find(text(mimics[i], "joint"));
    if (!mimics[i] || !link.has_value() || source == by_joint.end()) continue;
    link.mimic = {source->second, numbers(mimics[i], "multiplier", "1").x,
                  numbers(mimics[i], "offset", "0").x};
  }
  const auto pose = [&](const Link& link) { return support::from_bpa(scene.body(link.body).pose); };
  for (Link& link : links) {
    link.origin = inverse(pose(links[link.parent])) * pose(link);
    if (link.mimic) link.origin = link.in_parent(-first_value(links, link));
  }
  const std::set<std::string> passive = passive_joints(srdf);
  for (const bpa_joint& joint : scene.joints(root)) {
    if (passive.count(joint.name) == 0) continue;
    links[by_joint.at(joint.name)].rest = std::max(joint.lower, std::min(0.0, joint.upper));
  }
  return links;
}

}  // namespace monitor
