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
