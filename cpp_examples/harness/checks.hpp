// The header's promises for two bodies, each held against the reference.
#pragma once

#include "harness/trial.hpp"

namespace harness {

// At margin 0, and at the margins on either side of the distance that the tolerance just decides.
void check_query(const Trial& trial, Case& test);
// With and without a limit, and that the nearest points lie on the parts they name.
void check_distance(const Trial& trial);
// That a signed distance's move parts the bodies, and is the least where they are convex.
void check_depth(const Trial& trial, Case& test);
// That the depth of a slight overlap is slight.
void check_shallow_depth(const Trial& apart);
// Against the list of all pairs of parts.
void check_contacts(const Trial& trial, double margin, Case& test);

// Counts how FCL's answers compare. Where they differ from ours, the reference has decided.
void compare_with_fcl(const Trial& trial, Case& test);

}  // namespace harness
