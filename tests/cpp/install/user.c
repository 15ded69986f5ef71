/* A user's C program: exits with 0 if the library answers rightly. */
#include <bpa.h>

int main(void) {
  const bpa_pose here = BPA_POSE_IDENTITY, there = {{3, 0, 0}, {0, 0, 0, 1}};
  bpa_tree* ball;
  if (bpa_version() != BPA_VERSION || bpa_build_sphere(1, &ball) != BPA_OK) return 1;
  const bool right = bpa_query(ball, &here, ball, &there, 0.9) == BPA_CLEAR &&
                     bpa_query(ball, &here, ball, &there, 1.1) == BPA_HIT;
  bpa_free(ball);
  return right ? 0 : 1;
}
