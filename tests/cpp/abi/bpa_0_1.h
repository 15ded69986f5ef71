/* The declarations of release 0.1.0. They are never edited. */
#ifndef BPA_H
#define BPA_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define BPA_POSE_IDENTITY                   \
  {                                         \
    {0.0, 0.0, 0.0}, { 0.0, 0.0, 0.0, 1.0 } \
  }
#define BPA_NONE 0xffffffffu
#define BPA_GUEST 0x80000000u
#define BPA_VERSION 100
#define BPA_OK 0
#define BPA_CLEAR 0
#define BPA_HIT 1
#define BPA_ERROR_ARGUMENT -1
#define BPA_ERROR_MEMORY -2
#define BPA_ERROR_FILE -3
#define BPA_ERROR_LIMIT -4
#define BPA_ERROR_INTERNAL -5
#define BPA_SIGNED 1
#define BPA_REVOLUTE 1
#define BPA_CONTINUOUS 2
#define BPA_PRISMATIC 3
#define BPA_NO_SELF 2
#define BPA_NO_WORLD 4
#define BPA_VERTEX_F32 1
#define BPA_VERTEX_F64 2
#define BPA_MESH_SURFACE 1
#define BPA_CLOUD_SPHERES 1
#define BPA_CLOUD_CUBES 2
typedef struct bpa_scene bpa_scene;
typedef struct bpa_tree bpa_tree;
typedef struct bpa_robot_source {
  uint32_t size;
  uint32_t flags;
  const char* urdf;
  const char* srdf;
  const char* prefix;
  const char* const* search_paths;
  size_t search_path_count;
} bpa_robot_source;
typedef struct bpa_pose {
  double position[3];
  double orientation[4];
} bpa_pose;
typedef struct bpa_contact {
  double distance;
  double point_a[3];
  double point_b[3];
  double normal[3];
  uint32_t shape_a;
  uint32_t shape_b;
  uint32_t part_a;
  uint32_t part_b;
} bpa_contact;
typedef struct bpa_state {
  const uint32_t* bodies;
  const struct bpa_pose* poses;
  size_t body_count;
  const uint32_t* joints;
  const double* values;
  size_t joint_count;
} bpa_state;
typedef struct bpa_joint {
  const char* name;
  double lower;
  double upper;
  uint32_t id;
  uint32_t type;
} bpa_joint;
typedef struct bpa_guest {
  const struct bpa_tree* tree;
  struct bpa_pose offset;
  uint32_t parent;
  uint32_t flags;
} bpa_guest;
typedef struct bpa_options {
  uint32_t size;
  uint32_t flags;
  double margin;
  double self_margin;
  const struct bpa_guest* guests;
  size_t guest_count;
  bool (*skip)(void* user, uint32_t body_a, uint32_t body_b);
  void* user;
} bpa_options;
typedef struct bpa_pair {
  uint32_t body_a;
  uint32_t body_b;
  struct bpa_contact contact;
} bpa_pair;
typedef struct bpa_cloud {
  const void* points;
  size_t point_count;
  size_t point_stride;
  const double* radii;
  double radius;
  uint32_t vertex_type;
  uint32_t shape;
} bpa_cloud;
typedef struct bpa_mesh {
  const void* vertices;
  size_t vertex_count;
  size_t vertex_stride;
  const uint32_t* indices;
  size_t triangle_count;
  uint32_t vertex_type;
  uint32_t flags;
} bpa_mesh;
typedef struct bpa_info {
  uint32_t size;
  uint32_t depth;
  size_t parts;
  size_t bytes;
  size_t node_bytes;
  size_t solid_shells;
  size_t open_shells;
  double min[3];
  double max[3];
} bpa_info;
int32_t bpa_load(const char* path, const double* scale, uint32_t flags, struct bpa_tree** out);
int32_t bpa_robot_add(struct bpa_scene* scene, const struct bpa_robot_source* source,
                      const struct bpa_pose* base, uint32_t* root);
uint32_t bpa_version(void);
const char* bpa_last_error(void);
int32_t bpa_query(const struct bpa_tree* a, const struct bpa_pose* pose_a, const struct bpa_tree* b,
                  const struct bpa_pose* pose_b, double margin);
int32_t bpa_distance(const struct bpa_tree* a, const struct bpa_pose* pose_a,
                     const struct bpa_tree* b, const struct bpa_pose* pose_b, double limit,
                     uint32_t flags, struct bpa_contact* out);
int32_t bpa_contacts(const struct bpa_tree* a, const struct bpa_pose* pose_a,
                     const struct bpa_tree* b, const struct bpa_pose* pose_b, double margin,
                     int32_t (*visit)(void* user, const struct bpa_contact* contact), void* user);
int32_t bpa_sweep(const struct bpa_tree* a, const struct bpa_pose* from_a,
                  const struct bpa_pose* to_a, const struct bpa_tree* b,
                  const struct bpa_pose* from_b, const struct bpa_pose* to_b, double margin,
                  double tolerance, double* time);
int32_t bpa_scene_new(struct bpa_scene** out);
int32_t bpa_scene_clone(const struct bpa_scene* scene, struct bpa_scene** out);
void bpa_scene_free(struct bpa_scene* scene);
int32_t bpa_scene_add(struct bpa_scene* scene, const char* name, const struct bpa_tree* tree,
                      const struct bpa_pose* pose, uint32_t* body);
int32_t bpa_scene_remove(struct bpa_scene* scene, uint32_t body);
int32_t bpa_scene_attach(struct bpa_scene* scene, uint32_t body, uint32_t parent);
int32_t bpa_scene_pad(struct bpa_scene* scene, uint32_t body, double padding);
int32_t bpa_scene_allow(struct bpa_scene* scene, uint32_t body_a, uint32_t body_b, bool allowed);
int32_t bpa_scene_find(const struct bpa_scene* scene, const char* name, uint32_t* body);
int32_t bpa_scene_move(struct bpa_scene* scene, const struct bpa_state* state);
int32_t bpa_scene_body(const struct bpa_scene* scene, const struct bpa_state* state, uint32_t body,
                       const char** name, const struct bpa_tree** tree, struct bpa_pose* pose);
int32_t bpa_robot_joints(const struct bpa_scene* scene, uint32_t root,
                         const struct bpa_joint** joints, size_t* count);
int32_t bpa_scene_query(const struct bpa_scene* scene, const struct bpa_state* state,
                        const struct bpa_options* options, struct bpa_pair* any);
int32_t bpa_scene_distance(const struct bpa_scene* scene, const struct bpa_state* state,
                           const struct bpa_options* options, double limit,
                           struct bpa_pair* nearest);
int32_t bpa_scene_pairs(const struct bpa_scene* scene, const struct bpa_state* state,
                        const struct bpa_options* options,
                        int32_t (*visit)(void* user, const struct bpa_pair* pair), void* user);
int32_t bpa_scene_sweep(const struct bpa_scene* scene, const struct bpa_state* from,
                        const struct bpa_state* to, const struct bpa_options* options,
                        double tolerance, double* time, struct bpa_pair* first);
int32_t bpa_scene_mask_cloud(const struct bpa_scene* scene, const struct bpa_state* state,
                             const struct bpa_cloud* cloud, const struct bpa_pose* pose,
                             double margin, bool* touched);
int32_t bpa_build(const struct bpa_mesh* mesh, struct bpa_tree** out);
void bpa_free(struct bpa_tree* tree);
int32_t bpa_build_sphere(double radius, struct bpa_tree** out);
int32_t bpa_build_box(double x, double y, double z, struct bpa_tree** out);
int32_t bpa_build_capsule(double radius, double length, struct bpa_tree** out);
int32_t bpa_build_cylinder(double radius, double length, struct bpa_tree** out);
int32_t bpa_build_cone(double radius, double length, struct bpa_tree** out);
int32_t bpa_build_halfspace(struct bpa_tree** out);
int32_t bpa_build_cloud(const struct bpa_cloud* cloud, struct bpa_tree** out);
int32_t bpa_build_group(const struct bpa_tree* const* trees, const struct bpa_pose* poses,
                        size_t count, struct bpa_tree** out);
int32_t bpa_deform(const struct bpa_tree* tree, const struct bpa_mesh* moved,
                   struct bpa_tree** out);
int32_t bpa_tree_info(const struct bpa_tree* tree, struct bpa_info* out);
#endif
