#include "harness/reference/paper_trees.hpp"

namespace reference {
namespace {

constexpr uint32_t kLeaf = 0x80000000;

Vec3 widen(const float* xyz) { return {xyz[0], xyz[1], xyz[2]}; }
Vec3 centre(const Bounds& bounds) { return (widen(&bounds[0]) + widen(&bounds[3])) / 2; }
Vec3 half_sides(const Bounds& bounds) { return (widen(&bounds[3]) - widen(&bounds[0])) / 2; }
Vec3 magnitudes(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }

template <class Node>
Place push(std::vector<Node>& nodes, const Node& node, const Bounds& bounds, bool leaf) {
  nodes.push_back(node);
  return {bounds, static_cast<uint32_t>(nodes.size() - 1), leaf};
}

// Whether an edge of `b` passes through `a`.
bool pierces(const Triangle& a, const Triangle& b) {
  const Vec3 normal = cross(a[1] - a[0], a[2] - a[0]);
  const Vec3 heights{dot(b[0] - a[0], normal), dot(b[1] - a[0], normal), dot(b[2] - a[0], normal)};
  for (int i = 0; i < 3; ++i) {
    const int next = (i + 1) % 3;
    if ((heights[i] > 0) == (heights[next] > 0)) continue;
    const Vec3 edge = b[next] - b[i], p = a[0] - b[i], q = a[1] - b[i], r = a[2] - b[i];
    const bool side = dot(edge, cross(p, q)) > 0;
    if (side == (dot(edge, cross(q, r)) > 0) && side == (dot(edge, cross(r, p)) > 0)) return true;
  }
  return false;
}

}  // namespace

Place ClassicNodes::leaf(const Place& triangle) {
  return push(nodes_, {triangle.bounds, {triangle.index, kLeaf}}, triangle.bounds, true);
}

Place ClassicNodes::join(const Bounds& bounds, const Place& left, const Place& right) {
  return push(nodes_, {bounds, {left.index, right.index}}, bounds, false);
}

std::array<Place, 2> ClassicNodes::open(const Place& parent) const {
  const auto place = [&](uint32_t child) {
    return Place{nodes_[child].bounds, child, nodes_[child].children[1] == kLeaf};
  };
  return {place(nodes_[parent.index].children[0]), place(nodes_[parent.index].children[1])};
}

Place CompressedNodes::join(const Bounds& bounds, const Place& left, const Place& right) {
  const auto tagged = [](const Place& child) { return child.index | (child.leaf ? kLeaf : 0); };
  return push(nodes_, {bounds, {tagged(left), tagged(right)}}, bounds, false);
}

std::array<Place, 2> CompressedNodes::open(const Place& parent) const {
  const auto place = [&](uint32_t child) {
    return (child & kLeaf) != 0 ? Place{parent.bounds, child & ~kLeaf, true}
                                : Place{nodes_[child].bounds, child, false};
  };
  return {place(nodes_[parent.index].children[0]), place(nodes_[parent.index].children[1])};
}

Place FlagByteNodes::join(const Bounds& bounds, const Place& left, const Place& right) {
  Node node{{}, {left.index, right.index}, static_cast<uint8_t>(left.leaf << 6 | right.leaf << 7)};
  for (int i = 0; i < 6; ++i) {
    const bool left_inherits = left.bounds[i] == bounds[i];
    node.fresh[i] = (left_inherits ? right : left).bounds[i];
    node.flags |= left_inherits << i;
  }
  return push(nodes_, node, bounds, false);
}

std::array<Place, 2> FlagByteNodes::open(const Place& parent) const {
  const Node& node = nodes_[parent.index];
  std::array children{Place{parent.bounds, node.children[0], (node.flags & 64) != 0},
                      Place{parent.bounds, node.children[1], (node.flags & 128) != 0}};
  for (int i = 0; i < 6; ++i) children[node.flags >> i & 1].bounds[i] = node.fresh[i];
  return children;
}

// The other tree's axes and origin.
template <class Nodes>
struct PaperTree<Nodes>::Frame {
  std::array<Vec3, 3> axes, spans;
  Vec3 origin;

  explicit Frame(const Pose& pose) : origin(pose.position) {
    for (int i = 0; i < 3; ++i) {
      axes[i][i] = 1;
      axes[i] = pose.rotation * axes[i];
      spans[i] = magnitudes(axes[i]);
    }
  }
  Vec3 place(Vec3 v) const { return origin + axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }

  // Stops at the first of the six face axes that parts the boxes.
  bool parts(const Bounds& here, const Bounds& there) const {
    const Vec3 between = place(centre(there)) - centre(here);
    const Vec3 near = half_sides(here), far = half_sides(there);
    const Vec3 reach = near + spans[0] * far.x + spans[1] * far.y + spans[2] * far.z;
    const auto along = [&](int i) {
      return std::abs(dot(between, axes[i])) > far[i] + dot(near, spans[i]);
    };
    return std::abs(between.x) > reach.x || std::abs(between.y) > reach.y ||
           std::abs(between.z) > reach.z || along(0) || along(1) || along(2);
  }
};

template <class Nodes>
PaperTree<Nodes>::PaperTree(const std::vector<Triangle>& triangles) : triangles_(triangles.size()) {
  for (size_t i = 0; i < triangles.size(); ++i) {
    for (int j = 0; j < 9; ++j) {
      triangles_[i][j / 3][j % 3] = static_cast<float>(triangles[i][j / 3][j % 3]);
    }
  }
  root_ = build(0, triangles_.size());
}

// Cuts the longest axis at its midpoint, as the paper does.
template <class Nodes>
Place PaperTree<Nodes>::build(size_t first, size_t end) {
  const auto begin = triangles_.begin();
  support::Box box;
  std::for_each(begin + first, begin + end, [&](const Corners& corners) {
    for (const auto& corner : corners) box.add(widen(corner.data()));
  });
  Bounds bounds;
  for (int i = 0; i < 6; ++i) bounds[i] = static_cast<float>((i < 3 ? box.min : box.max)[i % 3]);
  if (end - first == 1) return nodes_.leaf({bounds, static_cast<uint32_t>(first), true});

  const Vec3 sides = box.max - box.min;
  const int axis = sides.x > std::max(sides.y, sides.z) ? 0 : sides.y > sides.z ? 1 : 2;
  const auto is_low = [&](const Corners& corners) {
    return corners[0][axis] + corners[1][axis] + corners[2][axis] < 3 * box.centre()[axis];
  };
  size_t middle = std::partition(begin + first, begin + end, is_low) - begin;
  if (middle == first || middle == end) middle = (first + end) / 2;
  const Place left = build(first, middle), right = build(middle, end);
  return nodes_.join(bounds, left, right);
}

template <class Nodes>
bool PaperTree<Nodes>::hits(const PaperTree& other, const Pose& pose) const {
  return descend(root_, other, other.root_, Frame(pose));
}

template <class Nodes>
bool PaperTree<Nodes>::descend(const Place& here, const PaperTree& other, const Place& there,
                               const Frame& frame) const {
  if (frame.parts(here.bounds, there.bounds)) return false;
  if (here.leaf && there.leaf) {
    Triangle a, b;
    for (int i = 0; i < 3; ++i) {
      a[i] = widen(triangles_[nodes_.triangle(here)][i].data());
      b[i] = frame.place(widen(other.triangles_[other.nodes_.triangle(there)][i].data()));
    }
    return pierces(a, b) || pierces(b, a);
  }
  const Vec3 near = half_sides(here.bounds), far = half_sides(there.bounds);
  if (there.leaf || (!here.leaf && dot(near, near) > dot(far, far))) {
    const auto [left, right] = nodes_.open(here);
    return descend(left, other, there, frame) || descend(right, other, there, frame);
  }
  const auto [left, right] = other.nodes_.open(there);
  return descend(here, other, left, frame) || descend(here, other, right, frame);
}

template class PaperTree<ClassicNodes>;
template class PaperTree<CompressedNodes>;
template class PaperTree<FlagByteNodes>;

}  // namespace reference
