#include "nearby.hpp"

#include <octomap/OcTree.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace bpa_moveit {
namespace {

using Eigen::AlignedBox3d;

// In metres. It is far more than the rounding of poses on Earth, and than the error of a distance.
constexpr double kSlack = 1e-5;
// A square of a plane is this many times as wide as the robot, so that the shortest way out of it
// is never past its edge.
constexpr double kSquareWidths = 4;
constexpr unsigned kChildren = 8;
// The levels between a cube as wide as the robot and a voxel.
constexpr size_t kUsualDepth = 6;

struct Cube {
  const octomap::OcTreeNode* node;
  Vector3d centre;
  double half;
};

// A volume's bounds, in another frame.
class Box {
 public:
  Box(const Volume& volume, const Isometry3d& from_world)
      : shape(*volume.shape),
        pose(times(from_world, volume.pose)),
        reach(volume.reach),
        centre_(pose.linear() * shape.bounds.center() + pose.translation()),
        halves_(shape.bounds.sizes() / 2),
        spread_(pose.linear().cwiseAbs().colwise().sum()) {}

  // At most the square of the distance between the two.
  double squared_gap(const Cube& cube) const {
    const Vector3d offset = cube.centre - centre_;
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double along = std::abs(pose.linear().col(axis).dot(offset));
      const double gap = along - halves_[axis] - cube.half * spread_[axis];
      // Twice its positive part, with no branch.
      sum += (gap + std::abs(gap)) * (gap + std::abs(gap));
    }
    return sum / 4;
  }
  bool reaches(const Cube& cube) const {
    return squared_gap(cube) <= (reach + kSlack) * (reach + kSlack);
  }

  AlignedBox3d bounds() const {
    const Vector3d halves = (pose.linear().cwiseAbs() * halves_).array() + reach + kSlack;
    return {centre_ - halves, centre_ + halves};
  }

  const Shape& shape;
  Isometry3d pose;
  double reach;

 private:
  Vector3d centre_, halves_;
  // How far a cube of half side 1 extends along each axis.
  Vector3d spread_;
};

// As in every query of OctoMap's, an inner node is taken to be as occupied as its fullest child.
class Octree {
 public:
  explicit Octree(const octomap::OcTree& tree) : tree_(tree) {}

  // Nothing if no voxel is occupied.
  std::optional<Cube> root() const {
    const octomap::OcTreeNode* node = tree_.getRoot();
    if (!node || !tree_.isNodeOccupied(node)) return {};
    return Cube{node, Vector3d::Zero(), tree_.getNodeSize(0) / 2};
  }

  bool is_leaf(const Cube& cube) const { return !tree_.nodeHasChildren(cube.node); }

  // Visits the occupied children among those with a bit in `wanted`.
  template <class Visit>
  void open(const Cube& cube, unsigned wanted, Visit visit) const {
    for (unsigned index = 0; index < kChildren; ++index) {
      if (!(wanted >> index & 1) || !tree_.nodeChildExists(cube.node, index)) continue;
      const octomap::OcTreeNode* child = tree_.getNodeChild(cube.node, index);
      if (!tree_.isNodeOccupied(child)) continue;
      const double half = cube.half / 2;
      const auto step = [&](unsigned bit) { return index & bit ? half : -half; };
      visit(Cube{child, cube.centre + Vector3d(step(1), step(2), step(4)), half});
    }
  }

 private:
  const octomap::OcTree& tree_;
};

constexpr unsigned kAllChildren = 0xff;

// A bit for each child of the cube on the sides of its centre that the bounds reach.
unsigned children_towards(const Cube& cube, const AlignedBox3d& bounds) {
  constexpr unsigned kUpper[] = {0xaa, 0xcc, 0xf0};
  unsigned children = kAllChildren;
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.min()[axis] > cube.centre[axis]) children &= kUpper[axis];
    if (bounds.max()[axis] < cube.centre[axis]) children &= ~kUpper[axis];
  }
  return children;
}

class Voxels {
 public:
  void add(const Vector3d& centre, double half) {
    centres_.insert(centres_.end(), {centre.x(), centre.y(), centre.z()});
    halves_.push_back(half);
  }
  bool empty() const { return halves_.empty(); }

  bpa::Tree tree() const {
    bpa_cloud cloud = bpa::cloud(centres_, 0, BPA_CLOUD_CUBES);
    cloud.radii = halves_.data();
    return bpa::Tree(cloud);
  }

 private:
  std::vector<double> centres_, halves_;
};

// Finds the voxels that any box reaches.
class Gatherer {
 public:
  Gatherer(const Octree& octree, const std::vector<Box>& boxes) : octree_(octree) {
    live_.reserve(kUsualDepth * boxes.size());
    for (const Box& box : boxes) {
      bounds_.extend(box.bounds());
      live_.push_back(&box);
    }
    size_ = bounds_.sizes().maxCoeff();
  }

  // The boxes that reached the cube's parent are those of `live_` from `first` on.
  void gather(const Cube& cube, size_t first) {
    const auto reaches = [&](const Box* box) { return box->reaches(cube); };
    if (octree_.is_leaf(cube)) {
      if (std::any_of(live_.begin() + first, live_.end(), reaches))
        voxels.add(cube.centre, cube.half);
      return;
    }
    const size_t end = live_.size();
    // A cube that is wider than the robot would part few of its boxes.
    if (2 * cube.half < size_) {
      for (size_t index = first; index < end; ++index) {
        if (const Box* box = live_[index]; reaches(box)) live_.push_back(box);
      }
      first = end;
    }
    if (first == live_.size()) return;
    octree_.open(cube, children_towards(cube, bounds_),
                 [&](const Cube& child) { gather(child, first); });
    live_.resize(end);
  }

  Voxels voxels;

 private:
  const Octree& octree_;
  AlignedBox3d bounds_;
  double size_;
  std::vector<const Box*> live_;
};

// Finds a voxel that is nearest to a box, if any is within its reach.
class Seeker {
 public:
  Seeker(const Octree& octree, const Box& box)
      : octree_(octree), box_(box), least_(box.reach * box.reach) {}

  void seek(const Cube& cube) {
    if (octree_.is_leaf(cube)) {
      least_ = box_.squared_gap(cube);
      nearest = cube;
      return;
    }
    std::array<std::pair<double, Cube>, kChildren> children;
    size_t count = 0;
    octree_.open(cube, kAllChildren, [&](const Cube& child) {
      const double gap = box_.squared_gap(child);
      if (gap >= least_) return;
      size_t place = count++;
      for (; place > 0 && children[place - 1].first > gap; --place)
        children[place] = children[place - 1];
      children[place] = {gap, child};
    });
    for (size_t i = 0; i < count && children[i].first < least_; ++i) seek(children[i].second);
  }

  std::optional<Cube> nearest;

 private:
  const Octree& octree_;
  const Box& box_;
  double least_;
};

// The nearest voxel is no farther from a tree than the voxel that is nearest to its box.
void shorten_reaches(const Octree& octree, const Cube& root, Need need, std::vector<Box>& boxes) {
  // Far links are the likeliest to be near something.
  for (size_t index = boxes.size(); index-- > 0;) {
    Seeker seeker(octree, boxes[index]);
    seeker.seek(root);
    if (!seeker.nearest) continue;
    const auto& [node, centre, half] = *seeker.nearest;
    const double distance = bpa::distance(boxes[index].shape.tree, boxes[index].pose,
                                          bpa::Tree::box(2 * half, 2 * half, 2 * half),
                                          {centre.x(), centre.y(), centre.z()})
                                .distance;
    for (Box& box : boxes) {
      if (need == Need::nearest_to_any || &box == &boxes[index]) {
        box.reach = std::min(box.reach, distance);
      }
    }
  }
}

PlacedTree nearby_voxels(const PlacedShape& placed, const std::vector<Volume>& volumes, Need need) {
  const Octree octree(*placed.shape->octree);
  const std::optional<Cube> root = octree.root();
  if (!root) return {};
  const Isometry3d from_world = placed.pose.inverse();
  std::vector<Box> boxes;
  boxes.reserve(volumes.size());
  for (const Volume& volume : volumes) boxes.emplace_back(volume, from_world);
  if (need != Need::all) shorten_reaches(octree, *root, need, boxes);
  Gatherer gatherer(octree, boxes);
  gatherer.gather(*root, 0);
  if (gatherer.voxels.empty()) return {};
  return {gatherer.voxels.tree(), placed.pose};
}

PlacedTree nearby_square(const PlacedShape& placed, const std::vector<Volume>& volumes, Need need) {
  AlignedBox3d bounds;
  for (Volume volume : volumes) {
    // The nearest point lies straight below, however far.
    if (need != Need::all) volume.reach = 0;
    bounds.extend(Box(volume, Isometry3d::Identity()).bounds());
  }
  Eigen::Hyperplane<double, 3> plane = *placed.shape->plane;
  plane.transform(placed.pose.linear(), Eigen::Isometry);
  plane.offset() -= plane.normal().dot(placed.pose.translation());
  return square_of(plane, bounds.center(), kSquareWidths * bounds.diagonal().norm());
}

}  // namespace

PlacedTree nearby_part(const PlacedShape& unbounded, const std::vector<Volume>& volumes,
                       Need need) {
  if (volumes.empty()) return {};
  if (!unbounded.pose.translation().allFinite()) {
    throw std::invalid_argument("the position of a plane or an octomap is not finite");
  }
  return unbounded.shape->plane ? nearby_square(unbounded, volumes, need)
                                : nearby_voxels(unbounded, volumes, need);
}

bpa::Tree voxels_of(const octomap::OcTree& tree) {
  const Octree octree(tree);
  Voxels voxels;
  std::vector<Cube> waiting;
  if (const std::optional<Cube> root = octree.root()) waiting.push_back(*root);
  while (!waiting.empty()) {
    const Cube cube = waiting.back();
    waiting.pop_back();
    if (octree.is_leaf(cube)) voxels.add(cube.centre, cube.half);
    octree.open(cube, kAllChildren, [&](const Cube& child) { waiting.push_back(child); });
  }
  return voxels.tree();
}

PlacedTree square_of(const Eigen::Hyperplane<double, 3>& plane, const Vector3d& centre,
                     double side) {
  const Vector3d& normal = plane.normal();
  const Vector3d along = normal.unitOrthogonal();
  Isometry3d pose = Isometry3d::Identity();
  pose.linear() << along, normal.cross(along), normal;
  pose.translation() = plane.projection(centre);
  return {bpa::Tree::box(side, side, 0), pose};
}

}  // namespace bpa_moveit
