/* Compiled as C99 and as C++11. The header needs nothing before it, and may be included twice. */
#include <bpa.h>

#include "bpa.h"

int32_t touches_itself(const bpa_tree* tree) {
  const bpa_pose pose = BPA_POSE_IDENTITY;
  return bpa_version() == BPA_VERSION ? bpa_query(tree, &pose, tree, &pose, 0) : BPA_ERROR_ARGUMENT;
}
