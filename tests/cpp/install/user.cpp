// A user's C++ program: exits with 0 if a query, a callback and an error all arrive.
#include <bpa.hpp>

int main() {
  const bpa::Tree ball = bpa::Tree::sphere(1);
  double gap = 0;
  bpa::contacts(ball, {}, ball, {3, 0, 0}, 2, [&](const bpa_contact& c) { gap = c.distance; });
  try {
    bpa::Tree::sphere(-1);
  } catch (const bpa::Error&) {
    return std::abs(gap - 1) < 1e-5 ? 0 : 1;
  }
  return 1;
}
