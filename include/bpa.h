/* libbpa: collision detection for motion planners. MIT OR Apache-2.0.
 * Generated from src/ffi by cbindgen. To update it: BPA_WRITE_HEADER=1 cargo build
 *
 * RULES FOR EVERY CALL
 *
 * Status. BPA_OK and BPA_CLEAR are 0, BPA_HIT is 1 and errors are negative, so
 * `if (bpa_query(...))` takes a failure for a collision. No failure looks like "clear": a failed
 * call leaves distances, times and poses at 0, handles NULL, ids BPA_NONE and scenes as they were.
 * bpa_last_error() names the cause.
 *
 * Checks. NULL, index ranges, non-finite numbers, negative sizes and margins, unknown flags and
 * unknown ids are errors in every build. So is running out of memory in a build. Pointers that are
 * not NULL must be valid, and aligned for their type unless a comment says otherwise.
 *
 * Sizes. A struct that starts with its size can grow. Input fields past the caller's size count as
 * zero, and those past the library's must be zero. An output gets the fields that fit, then zeros.
 *
 * Threads. Calls on const handles may run on any number of threads at once; a call that changes a
 * scene needs it alone. Queries (query, distance, contacts, pairs, sweep and their batches) take no
 * lock, start no thread and use at most 256 KiB of stack, or 384 KiB if a pair has a negative margin.
 * They allocate nothing with up to 256 moving bodies and guests, so a control loop may call them. A
 * robot counts whole if any of it moves: its root and each joint that is not fixed, or each link once
 * a fixed one is posed or tested by itself.
 *
 * Units are the caller's. Coordinates, sizes and margins are at most 1e15. Outputs are in the
 * world frame and in argument order.
 *
 * Touching is a hit. With true distance d, d <= margin is always BPA_HIT, and d > margin +
 * tolerance is always BPA_CLEAR. The tolerance is 1e-6 of the smaller finite body's diagonal plus
 * 1e-14 of the largest coordinate. f64 decides, on the caller's own vertices. Every x86 SIMD level
 * gives a pair or a state the same hit or clear. A sweep's may differ within its own tolerance.
 *
 * Solids. The space that a mesh's triangles enclose is solid: a body wholly inside it hits it. They
 * need not share vertices, and may overlap, form inner walls, mix their winding or come twice. A
 * hole or a crack under half as wide as the hollow behind it counts as closed. A shell with an
 * opening as wide as its hollow, such as a bin or a pipe, is a surface. Air between closed solids
 * is clear, and so is a nested shell that is wound against its host. Every connected piece of
 * either body, and every point of a cloud, can be the one inside.
 *
 * Callbacks must not throw or change the scene. Returning non-zero from `visit` stops the walk.
 * Their order is unspecified.
 */

#ifndef BPA_H
#define BPA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Define BPA_STATIC when linking the static library on Windows. */
#if defined(_WIN32) && !defined(BPA_STATIC)
#define BPA_API __declspec(dllimport)
#else
#define BPA_API
#endif

/* An initialiser: bpa_pose pose = BPA_POSE_IDENTITY; */
#define BPA_POSE_IDENTITY {{0.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 1.0}}

/* No body. */
#define BPA_NONE 0xffffffffu

/* A guest is reported as BPA_GUEST | its index. */
#define BPA_GUEST 0x80000000u

/**
 * This header's version: major * 10000 + minor * 100 + patch.
 */
#define BPA_VERSION 200

#define BPA_OK 0

#define BPA_CLEAR 0

#define BPA_HIT 1

/**
 * An argument breaks a rule.
 */
#define BPA_ERROR_ARGUMENT -1

#define BPA_ERROR_MEMORY -2

/**
 * A file is missing, unreadable or malformed.
 */
#define BPA_ERROR_FILE -3

/**
 * The input, or the work that it needs, is past a stated limit.
 */
#define BPA_ERROR_LIMIT -4

/**
 * A fault in the library. Please report it.
 */
#define BPA_ERROR_INTERNAL -5

/**
 * A hit's distance is minus its depth.
 */
#define BPA_SIGNED 1

/**
 * The ray starts in a solid.
 */
#define BPA_RAY_INSIDE 1

/**
 * The ray enters a solid mesh by a hole or a crack that counts as closed.
 */
#define BPA_RAY_HOLE 2

#define BPA_FIXED 0

/**
 * As BPA_FIXED, but it is quicker for a state to give the link a pose.
 */
#define BPA_FLOATING 4

#define BPA_REVOLUTE 1

#define BPA_CONTINUOUS 2

#define BPA_PRISMATIC 3

/**
 * No rule names the pair, so it is tested.
 */
#define BPA_REASON_NONE 0

/**
 * disable_collisions, enable_collisions or a link's default.
 */
#define BPA_REASON_SRDF 1

/**
 * With no SRDF: the links are neighbours.
 */
#define BPA_REASON_ADJACENT 2

/**
 * Only fixed joints lie between the links.
 */
#define BPA_REASON_RIGID 3

/**
 * With no SRDF: the links touched in every state that was tried.
 */
#define BPA_REASON_ALWAYS_TOUCHING 4

/**
 * bpa_scene_allow, or a pair given to bpa_robot_build.
 */
#define BPA_REASON_CALLER 5

/**
 * Leave out self pairs: two bodies of one robot, which are its links and all that hangs from them,
 * other robots too. Two bodies outside any robot are a self pair if they hang from one root.
 */
#define BPA_NO_SELF 2

/**
 * Leave out all other pairs.
 */
#define BPA_NO_WORLD 4

#define BPA_VERTEX_F32 1

#define BPA_VERTEX_F64 2

/**
 * No inside, even where closed, as for a room. This is what a mesh means to FCL.
 */
#define BPA_MESH_SURFACE 1

#define BPA_CLOUD_SPHERES 1

/**
 * Cubes along the cloud's own axes.
 */
#define BPA_CLOUD_CUBES 2

/**
 * Posed trees, and robots made of them. A body is a tree, or a bare frame, at a pose, with a unique
 * name or none. Ids are never reused. A scene holds at most 10 million bodies.
 */
typedef struct bpa_scene bpa_scene;

/**
 * Immutable geometry.
 */
typedef struct bpa_tree bpa_tree;

/**
 * The layout of ROS's geometry_msgs/Pose. The quaternion is normalised; a zero or non-finite one,
 * or a NULL pose, is an error.
 */
typedef struct bpa_pose {
  double position[3];
  /**
   * x, y, z, w
   */
  double orientation[4];
} bpa_pose;

/**
 * World poses and joint values to try. Children follow, and the unlisted stay as stored. Joint
 * values never wrap, and limits are not enforced. Listing a body or a joint twice is an error.
 *
 * Only pairs with a moved body or a guest are tested; a NULL or empty state tests every pair,
 * except two that each are or hold a half-space.
 */
typedef struct bpa_state {
  const uint32_t *bodies;
  const struct bpa_pose *poses;
  size_t body_count;
  const uint32_t *joints;
  const double *values;
  size_t joint_count;
} bpa_state;

/**
 * A body for one call, such as a held object or the newest cloud. It takes its parent's padding,
 * never hits its parent, and is reported as BPA_GUEST | its index.
 */
typedef struct bpa_guest {
  const struct bpa_tree *tree;
  /**
   * In the parent's frame, or with the parent BPA_NONE, in the world.
   */
  struct bpa_pose offset;
  uint32_t parent;
  /**
   * 0.
   */
  uint32_t flags;
} bpa_guest;

/**
 * A guest that may touch a body or another guest. Both are ids, so the first is BPA_GUEST | its index.
 */
typedef struct bpa_touch {
  uint32_t guest;
  uint32_t other;
} bpa_touch;

/**
 * NULL options, like all zeros after size, are the defaults.
 */
typedef struct bpa_options {
  /**
   * sizeof(bpa_options).
   */
  uint32_t size;
  /**
   * Any of BPA_NO_SELF, BPA_NO_WORLD and BPA_SIGNED.
   */
  uint32_t flags;
  /**
   * For pairs that are not self pairs. Both bodies' paddings add to it.
   */
  double margin;
  double self_margin;
  const struct bpa_guest *guests;
  size_t guest_count;
  /**
   * True leaves a pair out. It is asked only of pairs that are near, the lesser id first, and
   * maybe more than once.
   */
  bool (*skip)(void *user, uint32_t body_a, uint32_t body_b);
  void *user;
  /**
   * Pairs that are not tested in this call, such as a held guest and the fingers.
   */
  const struct bpa_touch *touches;
  size_t touch_count;
} bpa_options;

typedef struct bpa_robot_source {
  /**
   * sizeof(bpa_robot_source).
   */
  uint32_t size;
  /**
   * 0.
   */
  uint32_t flags;
  /**
   * XML text, as in ROS's robot_description; not a file name.
   */
  const char *urdf;
  /**
   * XML text. NULL or "" means none.
   */
  const char *srdf;
  /**
   * Goes before each link's name, but not a joint's. May be NULL.
   */
  const char *prefix;
  /**
   * Folders that hold meshes or packages.
   */
  const char *const *search_paths;
  size_t search_path_count;
} bpa_robot_source;

/**
 * Two points and the way between them: point_b = point_a + distance * normal.
 */
typedef struct bpa_contact {
  double distance;
  double point_a[3];
  double point_b[3];
  /**
   * Of unit length, from a to b. At distance 0 it is a face's normal or a guess; BPA_SIGNED gives
   * one that parts the bodies.
   */
  double normal[3];
  /**
   * The index in a group, else 0.
   */
  uint32_t shape_a;
  uint32_t shape_b;
  /**
   * The caller's triangle or point index. It is 0 for a primitive, and for a solid that holds the
   * other body.
   */
  uint32_t part_a;
  uint32_t part_b;
} bpa_contact;

/**
 * Two bodies, the lesser id first. The contact is between their padded surfaces. With no pair to
 * report, both ids are BPA_NONE and the distance is INFINITY.
 */
typedef struct bpa_pair {
  uint32_t body_a;
  uint32_t body_b;
  struct bpa_contact contact;
} bpa_pair;

typedef struct bpa_ray {
  double origin[3];
  /**
   * Of any length but 0; it is normalised.
   */
  double direction[3];
  /**
   * How far to look. It may be INFINITY.
   */
  double limit;
} bpa_ray;

typedef struct bpa_ray_hit {
  /**
   * INFINITY for a miss, whose body is BPA_NONE and whose other fields are 0.
   */
  double distance;
  /**
   * The surface's, of unit length and facing the ray. In a solid it points back along the ray.
   */
  double normal[3];
  /**
   * A scene's body or guest, else BPA_NONE.
   */
  uint32_t body;
  /**
   * As in bpa_contact.
   */
  uint32_t shape;
  uint32_t part;
  /**
   * 0, BPA_RAY_INSIDE or BPA_RAY_HOLE.
   */
  uint32_t flags;
} bpa_ray_hit;

/**
 * A link, and the joint that it hangs by. All zeros but for the origin's quaternion make a bare frame
 * that is fixed to the root.
 */
typedef struct bpa_link {
  /**
   * UTF-8. Each may be NULL or "", for none.
   */
  const char *name;
  const char *joint_name;
  /**
   * NULL for a bare frame. The scene shares it.
   */
  const struct bpa_tree *tree;
  /**
   * In the parent's frame, with the joint at 0. The root's is in the world.
   */
  struct bpa_pose origin;
  /**
   * In the link's frame, and normalised. This and the next four are read only for a joint that moves.
   */
  double axis[3];
  /**
   * They may be infinite, and are not read for BPA_CONTINUOUS.
   */
  double lower;
  double upper;
  /**
   * With a leader, the joint's value is multiplier times the leader's, plus offset.
   */
  double multiplier;
  double offset;
  /**
   * The index of an earlier link. It is not read for the root.
   */
  uint32_t parent;
  /**
   * BPA_FIXED, as the root's must be, BPA_REVOLUTE, BPA_CONTINUOUS, BPA_PRISMATIC or BPA_FLOATING.
   */
  uint32_t type;
  /**
   * The index of a link whose joint moves and has no leader, or 0 for none.
   */
  uint32_t leader;
  /**
   * 0.
   */
  uint32_t flags;
} bpa_link;

typedef struct bpa_joint {
  const char *name;
  double lower;
  double upper;
  /**
   * For bpa_state's joints.
   */
  uint32_t id;
  /**
   * BPA_REVOLUTE, BPA_CONTINUOUS or BPA_PRISMATIC.
   */
  uint32_t type;
} bpa_joint;

typedef struct bpa_cloud {
  /**
   * x, y and z of each point, at any alignment: a PointCloud2 buffer fits as it is.
   */
  const void *points;
  /**
   * At most 100 million.
   */
  size_t point_count;
  /**
   * In bytes; 0 means packed.
   */
  size_t point_stride;
  /**
   * One for each point, or NULL for `radius` alone. A cube's is half its side.
   */
  const double *radii;
  double radius;
  /**
   * BPA_VERTEX_F32 or BPA_VERTEX_F64.
   */
  uint32_t vertex_type;
  /**
   * BPA_CLOUD_SPHERES or BPA_CLOUD_CUBES.
   */
  uint32_t shape;
} bpa_cloud;

/**
 * The name and the tree are as bpa_scene_body gives them.
 */
typedef struct bpa_body {
  const char *name;
  const struct bpa_tree *tree;
  /**
   * In the world.
   */
  struct bpa_pose pose;
  /**
   * With what it inherits.
   */
  double padding;
  uint32_t id;
  /**
   * BPA_NONE if it hangs from nothing.
   */
  uint32_t parent;
} bpa_body;

typedef struct bpa_joint_info {
  /**
   * Set this to sizeof(bpa_joint_info) before the call.
   */
  uint32_t size;
  /**
   * BPA_REVOLUTE, BPA_CONTINUOUS or BPA_PRISMATIC.
   */
  uint32_t type;
  /**
   * The link that it moves, which has the joint's own id, and the link that it is mounted on.
   */
  uint32_t link;
  uint32_t parent;
  /**
   * Of unit length, in the frame of link. It passes through that frame's origin.
   */
  double axis[3];
  double lower;
  double upper;
  /**
   * Its value is multiplier times that of the joint leader, plus offset. With a joint that mimics
   * no other they are 1, 0 and BPA_NONE.
   */
  double multiplier;
  double offset;
  uint32_t leader;
  /**
   * 0.
   */
  uint32_t flags;
} bpa_joint_info;

typedef struct bpa_rule {
  /**
   * One of BPA_REASON_*.
   */
  uint32_t reason;
  /**
   * Whether no query tests the pair.
   */
  bool allowed;
  /**
   * Whether it is a self pair.
   */
  bool is_self;
} bpa_rule;

/**
 * trajectory_msgs/JointTrajectory as ros2_control's joint trajectory controller follows it: straight
 * pieces from positions alone, cubics with velocities, and quintics with accelerations too. Each array
 * but times has point_count rows of joint_count. Values never wrap, and limits are not enforced.
 *
 * The controller reaches the first point by one more such piece, from where the robot then is. To
 * prove that too, list it as a point. If the controller is set to work out velocities of its own
 * (positions_upsampling), give those.
 */
typedef struct bpa_trajectory {
  /**
   * sizeof(bpa_trajectory).
   */
  uint32_t size;
  /**
   * 0.
   */
  uint32_t flags;
  /**
   * As in a bpa_state.
   */
  const uint32_t *joints;
  size_t joint_count;
  /**
   * They rise strictly, from any start and in any unit.
   */
  const double *times;
  const double *positions;
  /**
   * May be NULL, if accelerations is too.
   */
  const double *velocities;
  /**
   * May be NULL.
   */
  const double *accelerations;
  /**
   * At least 1. A lone point is tested as a state.
   */
  size_t point_count;
} bpa_trajectory;

typedef struct bpa_mesh {
  /**
   * x, y and z of each vertex, at any alignment.
   */
  const void *vertices;
  size_t vertex_count;
  /**
   * In bytes; 0 means packed.
   */
  size_t vertex_stride;
  /**
   * Three for each triangle. With NULL, each three vertices are a triangle.
   */
  const uint32_t *indices;
  /**
   * At most 100 million.
   */
  size_t triangle_count;
  /**
   * BPA_VERTEX_F32 or BPA_VERTEX_F64.
   */
  uint32_t vertex_type;
  /**
   * 0 or BPA_MESH_SURFACE.
   */
  uint32_t flags;
} bpa_mesh;

typedef struct bpa_info {
  /**
   * Set this to sizeof(bpa_info) before the call.
   */
  uint32_t size;
  /**
   * Levels, counting the leaves.
   */
  uint32_t depth;
  /**
   * Triangles, finite points and primitives.
   */
  size_t parts;
  /**
   * All of the tree's memory, and the inner nodes' share of it.
   */
  size_t bytes;
  size_t node_bytes;
  size_t solid_shells;
  size_t open_shells;
  /**
   * Bounds in the tree's frame: all 0 if it is empty, and infinite with a half-space.
   */
  double min[3];
  double max[3];
  /**
   * Those of the parts that are triangles.
   */
  size_t triangles;
  /**
   * 1, or the number in a group; and how many are primitives, or meshes that are noticed to be convex.
   */
  size_t shapes;
  size_t convex_shapes;
} bpa_info;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * BPA_CLEAR proves that two links of one robot are more than margin apart at all joint values within
 * the limits, whatever their rule and paddings. BPA_HIT means that some values bring them within it,
 * or within five tolerances of that; or that nothing bounds them, as across a floating joint, a
 * slide with no limits, or a link whose own pose was stored. A joint that goes round more than twice
 * is taken to turn by itself, even if it is a mimic. If effort boxes of joint values settle nothing,
 * the result is BPA_ERROR_LIMIT. Each costs about a distance query. This call allocates.
 * Limits that leave no room count as none.
 */
BPA_API
int32_t bpa_robot_may_touch(const struct bpa_scene *scene,
                            uint32_t link_a,
                            uint32_t link_b,
                            double margin,
                            size_t effort);

/**
 * bpa_scene_query for count states that list the same bodies and joints. states, which may not be
 * NULL, is one bpa_state: its values hold count rows of joint_count, and its poses count rows of
 * body_count. Each of the count results is what the single call gives, and the call's own is BPA_HIT
 * if any is. After an error, every result is its code, and the message names any row at fault.
 */
BPA_API
int32_t bpa_scene_query_many(const struct bpa_scene *scene,
                             const struct bpa_state *states,
                             size_t count,
                             const struct bpa_options *options,
                             int8_t *results);

/**
 * As bpa_scene_query_many, but bpa_scene_sweep from each row of from to the same row of to.
 */
BPA_API
int32_t bpa_scene_sweep_many(const struct bpa_scene *scene,
                             const struct bpa_state *from,
                             const struct bpa_state *to,
                             size_t count,
                             const struct bpa_options *options,
                             double tolerance,
                             int8_t *results);

/**
 * Builds the tree of an STL, OBJ, COLLADA, PLY, glTF or GLB file, as its extension says. COLLADA
 * comes out in metres. glTF is turned from Y up to Z up, as in RViz and Drake but not Assimp: its
 * (x, y, z) becomes (x, -z, y). On Windows the path is UTF-8. scale is NULL, or three factors for
 * the resulting x, y and z, none of them 0; a negative one mirrors. flags is 0 or
 * BPA_MESH_SURFACE. A file may have up to 4 GiB and 50 million triangles. This call and
 * bpa_robot_add need the cargo feature `files`, a default.
 */
BPA_API
int32_t bpa_load(const char *path,
                 const double *scale,
                 uint32_t flags,
                 struct bpa_tree **out);

/**
 * Adds a robot at base, with its joints at 0. Its links, up to 2048, become bodies named prefix +
 * link name, with consecutive ids from the root's, which is the robot's id. root may be NULL. Move
 * the root for a mobile base. The child of a floating or planar joint stays at the joint's origin
 * until a state gives it a pose.
 *
 * Links with only fixed joints between them are allowed, and so are the SRDF's disable_collisions
 * pairs. Its disable_default_collisions allows a link against every body and guest, but for
 * enable_collisions pairs. With no SRDF, links are allowed that are next to each other, or that
 * touch at zero and in each of 1024 seeded states; never across a floating or planar joint.
 * A missing mesh, or a robot with no collision geometry, is an error.
 *
 * package://NAME/REST and model://NAME/REST are REST in the first package called NAME: under the
 * search paths and then ROS_PACKAGE_PATH, as rospkg finds it, and then in AMENT_PREFIX_PATH. A
 * plain folder called NAME, at a path or right under it, will do. Relative names use the search
 * paths; absolute ones and file:// work. A joint's limits are the tighter of its <limit> and its
 * <safety_controller>.
 */
BPA_API
int32_t bpa_robot_add(struct bpa_scene *scene,
                      const struct bpa_robot_source *source,
                      const struct bpa_pose *base,
                      uint32_t *root);

/**
 * Writes a scene in a state, with its guests, as binary glTF for any viewer. Each body is a node of
 * its name. Those that bpa_scene_pairs reports are red glass, and balls mark the two deepest points
 * of each pair. BPA_HIT if there was any. Curved sides are drawn as triangles, paddings are not
 * drawn, and z up becomes y up, which bpa_load undoes. A file at path is replaced. This call
 * allocates, and needs the cargo feature `files`.
 */
BPA_API
int32_t bpa_scene_export_glb(const struct bpa_scene *scene,
                             const struct bpa_state *state,
                             const struct bpa_options *options,
                             const char *path);

/**
 * For each pair of bodies within its margin, up to per_pair contacts, next to each other: the
 * nearest or deepest, then other local minima and the corners of a flat contact. Distances are
 * signed with or without BPA_SIGNED. BPA_HIT if there was any contact.
 *
 * Row k is the derivative of pairs[k]'s distance by the state: one number for each listed joint
 * (mimics included, in their leader's), then six for each listed body (world translation, then world
 * rotation about its origin). pairs has room for capacity, and rows for capacity rows of
 * joint_count + 6 * body_count. An array of no length may be NULL.
 *
 * *count is the number found. If that is over capacity the result is BPA_ERROR_LIMIT; after any
 * other failure it is 0. It is a query: it takes no lock and allocates nothing.
 *
 * Contacts past a pair's first cost a further search. It finds up to 8 minima, and up to 8 corners of
 * each where the surfaces are within 10 degrees of flat on each other. A minimum is left out if
 * neither body stands out there, past the planes of a nearer one, by 2% of the smaller body.
 */
BPA_API
int32_t bpa_scene_gradients(const struct bpa_scene *scene,
                            const struct bpa_state *state,
                            const struct bpa_options *options,
                            uint32_t per_pair,
                            struct bpa_pair *pairs,
                            double *rows,
                            size_t capacity,
                            size_t *count);

/**
 * The library's version, to compare with BPA_VERSION.
 */
BPA_API uint32_t bpa_version(void);

/**
 * The message of this thread's last failure, or "". It is valid until the thread's next failure.
 */
BPA_API const char *bpa_last_error(void);

/**
 * BPA_HIT if the bodies are within margin of each other, else BPA_CLEAR. This and the calls below
 * take every kind of tree on either side.
 */
BPA_API
int32_t bpa_query(const struct bpa_tree *a,
                  const struct bpa_pose *pose_a,
                  const struct bpa_tree *b,
                  const struct bpa_pose *pose_b,
                  double margin);

/**
 * BPA_CLEAR with the nearest points; or, if they are farther apart than limit (which may be
 * INFINITY), with distance INFINITY and the rest 0. BPA_HIT with distance 0 and a common point.
 *
 * With the flag BPA_SIGNED, a hit's distance is minus the depth: moving b along normal by a little
 * more than the depth parts the whole bodies. That move is the least for convex pairs. For a ball
 * or a point in any solid it is a local least, and a search with limited work rules out any that is
 * shorter by 0.1%. Otherwise it is the shortest that a search found, checked to part them. The search
 * finds tight fits, gives the same at every SIMD level, and comes within 10% of the least in 99% of the
 * poses tried. It takes milliseconds for two open shapes, such as knots, that are deep in each other.
 */
BPA_API
int32_t bpa_distance(const struct bpa_tree *a,
                     const struct bpa_pose *pose_a,
                     const struct bpa_tree *b,
                     const struct bpa_pose *pose_b,
                     double limit,
                     uint32_t flags,
                     struct bpa_contact *out);

/**
 * Visits each pair of parts within margin, and each piece that lies inside a solid. Parts that
 * meet have distance 0 and a common point. BPA_HIT if there was any.
 */
BPA_API
int32_t bpa_contacts(const struct bpa_tree *a,
                     const struct bpa_pose *pose_a,
                     const struct bpa_tree *b,
                     const struct bpa_pose *pose_b,
                     double margin,
                     int32_t (*visit)(void *user, const struct bpa_contact *contact),
                     void *user);

/**
 * Each body moves along a straight line and the shorter slerp, as in OMPL's SE(3), over the times
 * 0 to 1. BPA_CLEAR proves the whole motion, and *time is 1. Half a turn goes the way that the sign
 * of the quaternions' dot product gives, which rounding may decide: sweep its two halves instead.
 *
 * On BPA_HIT, [0, *time] is proved clear and the gap at *time is at most margin + tolerance, or the
 * body is about to enter a solid by a hole; a start that hits gives 0. A clear start that moves away
 * is not a hit, down to gaps of about 1e-12 of the larger body. time may be NULL, which is faster.
 * A tolerance of 0 means 1e-4 of the smaller body's diagonal.
 *
 * Work is bounded, at 500,000 intervals or 8 million tests of parts. Past that the result is
 * BPA_ERROR_LIMIT, with the time proved.
 */
BPA_API
int32_t bpa_sweep(const struct bpa_tree *a,
                  const struct bpa_pose *from_a,
                  const struct bpa_pose *to_a,
                  const struct bpa_tree *b,
                  const struct bpa_pose *from_b,
                  const struct bpa_pose *to_b,
                  double margin,
                  double tolerance,
                  double *time);

/**
 * The first hit of each of count rays, within its limit. BPA_HIT if any ray hit. Both sides of a
 * triangle count, and so does touching: no ray slips between two triangles that share an edge, and
 * one that starts on a surface or in a solid has distance 0. It is a query, and allocates nothing.
 * After an error every distance is 0. Many rays in one call are quicker than one at a time.
 */
BPA_API
int32_t bpa_cast_rays(const struct bpa_tree *tree,
                      const struct bpa_pose *pose,
                      const struct bpa_ray *rays,
                      size_t count,
                      struct bpa_ray_hit *hits);

/**
 * bpa_cast_rays for every body and guest of a scene in a state, moved or not. Rays meet true
 * surfaces: margins, paddings and the rules for pairs play no part. BPA_NO_SELF leaves out robots
 * and all that hangs from them, and BPA_NO_WORLD the other bodies. skip is asked of bodies,
 * with BPA_NONE for the second id: use it to leave out a sensor's own housing.
 */
BPA_API
int32_t bpa_scene_cast_rays(const struct bpa_scene *scene,
                            const struct bpa_state *state,
                            const struct bpa_options *options,
                            const struct bpa_ray *rays,
                            size_t count,
                            struct bpa_ray_hit *hits);

/**
 * Adds a robot from a model that the caller has already loaded. It is as quick to query as one from
 * bpa_robot_add. Its links, up to 2048 and root first, become bodies with consecutive ids from the
 * root's. root may be NULL.
 *
 * allowed holds two indices of links for each of allowed_count pairs. Every other pair is tested,
 * even neighbours. Queries are slower if two links with only fixed joints between them are tested.
 */
BPA_API
int32_t bpa_robot_build(struct bpa_scene *scene,
                        const struct bpa_link *links,
                        size_t link_count,
                        const uint32_t *allowed,
                        size_t allowed_count,
                        uint32_t *root);

BPA_API int32_t bpa_scene_new(struct bpa_scene **out);

/**
 * A copy with the same ids. It shares the trees.
 */
BPA_API int32_t bpa_scene_clone(const struct bpa_scene *scene, struct bpa_scene **out);

/**
 * NULL is fine.
 */
BPA_API void bpa_scene_free(struct bpa_scene *scene);

/**
 * Adds a body. name (no name), tree (a bare frame) and body may each be NULL. The scene shares the
 * tree, so the caller may bpa_free it straight away.
 */
BPA_API
int32_t bpa_scene_add(struct bpa_scene *scene,
                      const char *name,
                      const struct bpa_tree *tree,
                      const struct bpa_pose *pose,
                      uint32_t *body);

/**
 * Removes a body and all that hangs from it.
 */
BPA_API int32_t bpa_scene_remove(struct bpa_scene *scene, uint32_t body);

/**
 * Hangs a body from parent, keeping its world pose; BPA_NONE detaches it. The two are still tested
 * against each other until they are allowed. Of a robot, only the root can be attached. A mesh's
 * first attachment to a robot fits balls to it, in a millisecond or two for 5,000 triangles.
 */
BPA_API int32_t bpa_scene_attach(struct bpa_scene *scene, uint32_t body, uint32_t parent);

/**
 * Sets a body's padding, which adds to the margin except in self pairs. An attached body, and each
 * link of an attached robot, takes the larger of its own and that of the body it is attached to.
 */
BPA_API int32_t bpa_scene_pad(struct bpa_scene *scene, uint32_t body, double padding);

/**
 * No query tests an allowed pair. This overrides whatever a robot's description says of the two.
 */
BPA_API
int32_t bpa_scene_allow(struct bpa_scene *scene,
                        uint32_t body_a,
                        uint32_t body_b,
                        bool allowed);

/**
 * Gives one pair a margin of its own, in place of the options' and of both paddings, in every scene
 * query. An allowed pair stays untested. bpa_scene_distance takes no margins, so it measures such a
 * pair with no paddings.
 *
 * With a margin of -d, the pair is clear only where a move of at most d parts it, so a body may
 * rest on another. A body that is squeezed between two sides of the other is a hit, and for
 * shapes that are not convex, so may be one whose only way out is hard to find.
 *
 * Along a sweep that move may change, even from one side of a wall to the other. So a body can
 * pass through a wall if the two together are thinner than 2 d, and in no other case. A sweep stops
 * where the depth is d, less at most the tolerance; first then gives a point that the two share.
 */
BPA_API
int32_t bpa_scene_pair_margin(struct bpa_scene *scene,
                              uint32_t body_a,
                              uint32_t body_b,
                              double margin);

/**
 * Gives a pair the options' margin and its paddings again.
 */
BPA_API
int32_t bpa_scene_reset_pair_margin(struct bpa_scene *scene,
                                    uint32_t body_a,
                                    uint32_t body_b);

/**
 * Gives a body another tree, or with NULL makes it a bare frame. It keeps its id, name, pose,
 * padding and rules. A link may be given one too, which takes about as long as loading that link.
 */
BPA_API
int32_t bpa_scene_set_tree(struct bpa_scene *scene,
                           uint32_t body,
                           const struct bpa_tree *tree);

/**
 * An unknown name is an error.
 */
BPA_API int32_t bpa_scene_find(const struct bpa_scene *scene, const char *name, uint32_t *body);

/**
 * Stores a state.
 */
BPA_API int32_t bpa_scene_move(struct bpa_scene *scene, const struct bpa_state *state);

/**
 * A body's name, tree and world pose in a state. Each output may be NULL. The name and the tree are
 * the scene's own, valid until the body is removed or given another tree, and NULL if it has none.
 */
BPA_API
int32_t bpa_scene_body(const struct bpa_scene *scene,
                       const struct bpa_state *state,
                       uint32_t body,
                       const char **name,
                       const struct bpa_tree **tree,
                       struct bpa_pose *pose);

/**
 * A robot's movable joints that mimic no other, root first. They are valid until the scene changes.
 */
BPA_API
int32_t bpa_robot_joints(const struct bpa_scene *scene,
                         uint32_t root,
                         const struct bpa_joint **joints,
                         size_t *count);

/**
 * BPA_HIT if any pair is within its margin. any may be NULL, which is faster.
 */
BPA_API
int32_t bpa_scene_query(const struct bpa_scene *scene,
                        const struct bpa_state *state,
                        const struct bpa_options *options,
                        struct bpa_pair *any);

/**
 * The pair with the least distance less paddings, which is what it reports, if that is within
 * limit. Margins play no part. BPA_HIT if it is 0 or less; without BPA_SIGNED it is then given as 0.
 */
BPA_API
int32_t bpa_scene_distance(const struct bpa_scene *scene,
                           const struct bpa_state *state,
                           const struct bpa_options *options,
                           double limit,
                           struct bpa_pair *nearest);

/**
 * Visits one contact, the nearest or with BPA_SIGNED the deepest, for each pair of bodies within
 * its margin. BPA_HIT if there was any.
 */
BPA_API
int32_t bpa_scene_pairs(const struct bpa_scene *scene,
                        const struct bpa_state *state,
                        const struct bpa_options *options,
                        int32_t (*visit)(void *user, const struct bpa_pair *pair),
                        void *user);

/**
 * bpa_sweep's proof for a scene, with joints moving in a straight line. Both states list the same
 * bodies and joints, in the same order. time and first may be NULL, which is faster. first gets
 * the nearest points at *time; with no time, it is some pair that hits, not always the earliest.
 */
BPA_API
int32_t bpa_scene_sweep(const struct bpa_scene *scene,
                        const struct bpa_state *from,
                        const struct bpa_state *to,
                        const struct bpa_options *options,
                        double tolerance,
                        double *time,
                        struct bpa_pair *first);

/**
 * A self-filter. touched[i] says whether point i of the cloud at pose, with its radius, is within
 * margin of a padded body or inside one. Non-finite points, and all after a failure, get false, so
 * that no obstacle is filtered out by mistake. BPA_HIT if any touched. This call may allocate.
 */
BPA_API
int32_t bpa_scene_mask_cloud(const struct bpa_scene *scene,
                             const struct bpa_state *state,
                             const struct bpa_cloud *cloud,
                             const struct bpa_pose *pose,
                             double margin,
                             bool *touched);

/**
 * Every body in a state, in the order of their ids. *count is the number in the scene. With bodies
 * NULL and capacity 0 it gives only that; any other capacity that is too small is BPA_ERROR_LIMIT.
 * After any other error *count is 0. A failure leaves the ids of all capacity entries at BPA_NONE.
 */
BPA_API
int32_t bpa_scene_bodies(const struct bpa_scene *scene,
                         const struct bpa_state *state,
                         struct bpa_body *bodies,
                         size_t capacity,
                         size_t *count);

/**
 * Describes a movable joint, which may be a mimic. Its id is that of its link.
 */
BPA_API
int32_t bpa_scene_joint(const struct bpa_scene *scene,
                        uint32_t joint,
                        struct bpa_joint_info *out);

/**
 * The stored values of count joints, which may be mimics. A joint whose link was last stored with a
 * pose of its own has no value, which is an error. After an error, every value is 0.
 */
BPA_API
int32_t bpa_scene_joint_values(const struct bpa_scene *scene,
                               const uint32_t *joints,
                               size_t count,
                               double *values);

/**
 * The rule that holds for two bodies, and why. After an error it says that they are tested.
 */
BPA_API
int32_t bpa_scene_rule(const struct bpa_scene *scene,
                       uint32_t body_a,
                       uint32_t body_b,
                       struct bpa_rule *out);

/**
 * bpa_scene_sweep's proof along a trajectory's curve, with the same tolerance, which is a length.
 * *time is in the trajectory's own times: on BPA_CLEAR the last, and on BPA_HIT the end of what is
 * proved clear, rounded down. Each piece may take the work of one sweep. Past that the result is
 * BPA_ERROR_LIMIT, with the time proved. Other errors leave the first time, or 0 if the trajectory
 * itself is at fault. All of it is checked before any is swept. time and first may be NULL.
 */
BPA_API
int32_t bpa_scene_sweep_trajectory(const struct bpa_scene *scene,
                                   const struct bpa_trajectory *trajectory,
                                   const struct bpa_options *options,
                                   double tolerance,
                                   double *time,
                                   struct bpa_pair *first);

/**
 * Builds a mesh's tree, copying its input. Degenerate triangles are kept as segments and points.
 * No triangles is an error. A solid that is convex, or nearly, is noticed and is quicker against
 * others and primitives. Its answers are still those of its triangles: no dent is filled.
 */
BPA_API int32_t bpa_build(const struct bpa_mesh *mesh, struct bpa_tree **out);

/**
 * Gives up a tree. Scenes and groups that hold it keep it. NULL is fine.
 */
BPA_API void bpa_free(struct bpa_tree *tree);

/**
 * Primitives are true shapes, not tessellations. They are solid, centred on the origin and along
 * z, as in URDF and shape_msgs. Any size may be 0.
 */
BPA_API int32_t bpa_build_sphere(double radius, struct bpa_tree **out);

/**
 * x, y and z are the full sides.
 */
BPA_API int32_t bpa_build_box(double x, double y, double z, struct bpa_tree **out);

/**
 * x, y and z are the radii.
 */
BPA_API int32_t bpa_build_ellipsoid(double x, double y, double z, struct bpa_tree **out);

/**
 * The length is between the centres of the caps.
 */
BPA_API int32_t bpa_build_capsule(double radius, double length, struct bpa_tree **out);

BPA_API int32_t bpa_build_cylinder(double radius, double length, struct bpa_tree **out);

/**
 * The tip is at z = length / 2.
 */
BPA_API int32_t bpa_build_cone(double radius, double length, struct bpa_tree **out);

/**
 * z <= 0. A query of one half-space against another is an error, but a scene leaves out
 * two that rest.
 */
BPA_API int32_t bpa_build_halfspace(struct bpa_tree **out);

/**
 * The solid from z = floor up to a grid of heights, which it copies. heights[row * columns + column]
 * is at x = column * step_x and y = row * step_y. There are at least 2 by 2 of them and at most 25
 * million, each finite and not below floor. Each cell is two triangles, cut from its least x and y
 * to its greatest. Its parts are 2 * (row * (columns - 1) + column), on the side of greater x, and
 * the next. The walls and the bottom follow those.
 */
BPA_API
int32_t bpa_build_height_field(const double *heights,
                               size_t columns,
                               size_t rows,
                               double step_x,
                               double step_y,
                               double floor,
                               struct bpa_tree **out);

/**
 * Builds a cloud's tree, copying its input. It skips non-finite points, which is how sensors say
 * "nothing here". A cloud may be empty, and is then infinitely far from everything.
 */
BPA_API int32_t bpa_build_cloud(const struct bpa_cloud *cloud, struct bpa_tree **out);

/**
 * Several posed trees as one. It shares them, so the caller may free them. Groups nest to any
 * depth, up to a million shapes in all; a contact's shape is the index in the outermost.
 */
BPA_API
int32_t bpa_build_group(const struct bpa_tree *const *trees,
                        const struct bpa_pose *poses,
                        size_t count,
                        struct bpa_tree **out);

/**
 * The solid convex hull of a mesh, of a cloud's points, or of a group of them, in the tree's frame.
 * It holds every vertex and point exactly. A cloud's radii are left out, so give queries a margin
 * for them. The hull is a mesh, whose part indices name its own triangles; flat input gives a flat
 * one. A primitive or an empty tree is an error.
 */
BPA_API int32_t bpa_build_hull(const struct bpa_tree *tree, struct bpa_tree **out);

/**
 * A new tree of a mesh's triangles, in the same order, at new vertices. It answers as a rebuilt one
 * would, and is a far quicker refit unless the surface tears or closes. The first call on a built
 * tree also finds its connectivity, which later calls on it and on its results share.
 */
BPA_API
int32_t bpa_deform(const struct bpa_tree *tree,
                   const struct bpa_mesh *moved,
                   struct bpa_tree **out);

BPA_API int32_t bpa_tree_info(const struct bpa_tree *tree, struct bpa_info *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BPA_H */
