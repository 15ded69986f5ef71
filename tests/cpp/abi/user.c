/* A program of release 0.1.0: it makes each of that release's calls, with that release's structs.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bpa_0_1.h"

#define EXPECT(holds) expect(holds, #holds)

static void expect(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "expected %s; the last error is \"%s\"\n", what, bpa_last_error());
  exit(EXIT_FAILURE);
}

static bool is_near(double value, double wanted) { return fabs(value - wanted) < 1e-3; }

static int32_t keep_contact(void* out, const bpa_contact* contact) {
  *(bpa_contact*)out = *contact;
  return 0;
}

static int32_t keep_pair(void* out, const bpa_pair* pair) {
  *(bpa_pair*)out = *pair;
  return 0;
}

static const bpa_pose origin = BPA_POSE_IDENTITY, above = {{0, 0, 5}, {0, 0, 0, 1}};
static const double corners[] = {0, 0, 1, 1, 0, 1, 0, 1, 1};
static const bpa_cloud cloud = {corners, 3, 0, NULL, 0, BPA_VERTEX_F64, BPA_CLOUD_SPHERES};

/* Each shape's top is at z = 1 but the half-space's. */
static void use_trees(const bpa_tree* ball, const char* mesh_file) {
  const bpa_mesh mesh = {corners, 3, 0, NULL, 1, BPA_VERTEX_F64, 0};
  bpa_tree* trees[9];
  EXPECT(!bpa_build_halfspace(&trees[0]) && !bpa_build(&mesh, &trees[1]) &&
         !bpa_deform(trees[1], &mesh, &trees[2]) && !bpa_build_cloud(&cloud, &trees[3]) &&
         !bpa_build_box(1, 1, 2, &trees[4]) && !bpa_build_capsule(0.5, 1, &trees[5]) &&
         !bpa_build_cylinder(1, 2, &trees[6]) && !bpa_build_cone(1, 2, &trees[7]) &&
         !bpa_build_group(&ball, &origin, 1, &trees[8]));
  for (int i = 0; i < 9; ++i) {
    const double gap = i == 0 ? 4 : 3;
    bpa_contact nearest, visited;
    double time;
    EXPECT(bpa_query(trees[i], &origin, ball, &above, gap + 0.1) == BPA_HIT);
    EXPECT(!bpa_distance(trees[i], &origin, ball, &above, INFINITY, BPA_SIGNED, &nearest));
    EXPECT(bpa_contacts(trees[i], &origin, ball, &above, gap + 0.1, keep_contact, &visited) ==
           BPA_HIT);
    EXPECT(bpa_sweep(trees[i], &origin, &origin, ball, &above, &origin, 0, 0, &time) == BPA_HIT);
    EXPECT(is_near(nearest.distance, gap) && is_near(visited.distance, gap) &&
           is_near(time, gap / 5));
    bpa_free(trees[i]);
  }

  /* The struct has grown since, and nothing may be written past the old one. */
  bpa_info infos[2] = {{.size = sizeof(bpa_info)}, {.size = 77, .parts = 77}};
  EXPECT(!bpa_load(mesh_file, NULL, 0, &trees[0]) && !bpa_tree_info(trees[0], &infos[0]));
  EXPECT(infos[0].parts == 4 && infos[1].size == 77 && infos[1].parts == 77);
  bpa_free(trees[0]);
}

static void use_scene(const bpa_tree* ball) {
  const char* urdf =
      "<robot name='lift'><link name='base'/><link name='car'><collision><geometry>"
      "<sphere radius='1'/></geometry></collision></link><joint name='rise' type='prismatic'>"
      "<parent link='base'/><child link='car'/><axis xyz='0 0 1'/><limit lower='0' upper='5'/>"
      "</joint></robot>";
  const bpa_robot_source source = {.size = sizeof source, .urdf = urdf};
  bpa_scene *first = NULL, *scene = NULL;
  uint32_t root, car, roof = BPA_NONE;
  const bpa_joint* joints = NULL;
  size_t count;
  EXPECT(!bpa_scene_new(&first) && !bpa_robot_add(first, &source, &origin, &root) &&
         !bpa_scene_add(first, "roof", ball, &above, &roof) && !bpa_scene_clone(first, &scene));
  bpa_scene_free(first);
  EXPECT(!bpa_scene_find(scene, "car", &car) && !bpa_scene_pad(scene, roof, 0.5) &&
         !bpa_robot_joints(scene, root, &joints, &count) && count == 1);
  const uint32_t joint = joints[0].id;
  const double heights[] = {0, 5};
  const bpa_state low = {NULL, NULL, 0, &joint, &heights[0], 1};
  const bpa_state high = {NULL, NULL, 0, &joint, &heights[1], 1};

  /* Likewise, nothing may be read past the old options. */
  bpa_options options[2];
  memset(options, 0xff, sizeof options);
  options[0] = (bpa_options){.size = sizeof(bpa_options), .margin = 0.5};
  bpa_pair pair;
  double time;
  bool touched[3];
  EXPECT(bpa_scene_query(scene, &low, options, NULL) == BPA_CLEAR);
  EXPECT(!bpa_scene_distance(scene, &low, options, 9, &pair) &&
         is_near(pair.contact.distance, 2.5));
  EXPECT(bpa_scene_pairs(scene, &high, options, keep_pair, &pair) == BPA_HIT &&
         pair.body_b == roof);
  EXPECT(bpa_scene_sweep(scene, &low, &high, options, 0, &time, &pair) == BPA_HIT &&
         is_near(time, 0.4));
  EXPECT(bpa_scene_mask_cloud(scene, &low, &cloud, &origin, 0.1, touched) == BPA_HIT);
  EXPECT(touched[0] && !touched[1]);

  bpa_pose pose;
  EXPECT(!bpa_scene_attach(scene, roof, car) && !bpa_scene_allow(scene, roof, car, true) &&
         !bpa_scene_move(scene, &high) && !bpa_scene_body(scene, NULL, roof, NULL, NULL, &pose));
  EXPECT(is_near(pose.position[2], 10) && !bpa_scene_remove(scene, roof));
  bpa_scene_free(scene);
}

int main(int count, char** arguments) {
  bpa_tree* ball;
  EXPECT(count == 2 && bpa_version() >= BPA_VERSION);
  EXPECT(bpa_build_sphere(1, &ball) == BPA_OK);
  use_trees(ball, arguments[1]);
  use_scene(ball);
  bpa_free(ball);
  return 0;
}
