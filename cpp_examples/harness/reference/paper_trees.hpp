// The three binary trees of the experiment in Yang Fan, "Collision Detection Algorithm of AABB
// Bounding Box Based on B+ Tree". They share splits, descent and tests: only the nodes differ.
#pragma once

#include <cstddef>
#include <vector>

#include "harness/reference/part.hpp"

namespace reference {

// The three minima, then the three maxima.
using Bounds = std::array<float, 6>;

// Where a descent stands: at a node, or at a triangle.
struct Place {
  Bounds bounds;
  uint32_t index;
  bool leaf;
};

struct BoxNode {
  Bounds bounds;
  std::array<uint32_t, 2> children;
};

// Each layout turns a pair of siblings into their parent (`join`) and back (`open`).

// A box and two indices for every node and every leaf.
class ClassicNodes {
 public:
  Place leaf(const Place& triangle);
  Place join(const Bounds& bounds, const Place& left, const Place& right);
  std::array<Place, 2> open(const Place& parent) const;
  uint32_t triangle(const Place& leaf) const { return nodes_[leaf.index].children[0]; }
  size_t bytes() const { return nodes_.size() * sizeof(BoxNode); }

 private:
  std::vector<BoxNode> nodes_;
};

// Leaves are folded into their parents, and so have no box of their own.
class CompressedNodes {
 public:
  static Place leaf(const Place& triangle) { return triangle; }
  Place join(const Bounds& bounds, const Place& left, const Place& right);
  std::array<Place, 2> open(const Place& parent) const;
  static uint32_t triangle(const Place& leaf) { return leaf.index; }
  size_t bytes() const { return nodes_.size() * sizeof(BoxNode); }

 private:
  std::vector<BoxNode> nodes_;
};

// The paper's own. One of two siblings has each of the parent's bounds, so a node stores the other
// six and a byte of flags. The paper's one-byte indices are widened to four.
class FlagByteNodes {
 public:
  static Place leaf(const Place& triangle) { return triangle; }
  Place join(const Bounds& bounds, const Place& left, const Place& right);
  std::array<Place, 2> open(const Place& parent) const;
  static uint32_t triangle(const Place& leaf) { return leaf.index; }
  size_t bytes() const { return nodes_.size() * sizeof(Node); }

 private:
#pragma pack(push, 1)
  struct Node {
    float fresh[6];
    uint32_t children[2];
    // Bits 0 to 5: the left child has the parent's bound. Bits 6 and 7: a child is a leaf.
    uint8_t flags;
  };
#pragma pack(pop)
  std::vector<Node> nodes_;
};

template <class Nodes>
class PaperTree {
 public:
  // Vertices are rounded to f32.
  explicit PaperTree(const std::vector<Triangle>& triangles);

  // Whether the surfaces cross, with `other` at `pose` in this tree's frame.
  bool hits(const PaperTree& other, const Pose& pose) const;
  size_t node_bytes() const { return nodes_.bytes(); }

 private:
  using Corners = std::array<std::array<float, 3>, 3>;
  struct Frame;

  Place build(size_t first, size_t end);
  bool descend(const Place& here, const PaperTree& other, const Place& there,
               const Frame& frame) const;

  std::vector<Corners> triangles_;
  Nodes nodes_;
  Place root_{};
};

}  // namespace reference
