#include "matrix.hpp"

namespace bpa_moveit {
namespace {

namespace Allowed = collision_detection::AllowedCollision;
using Row = std::map<std::string, Allowed::Type>;
using Rows = std::map<std::string, Row>;

// A matrix offers no way to walk its entries, and a look-up for each pair would cost more than the
// collision check. An explicit instantiation may name private members, so one hands them out here.
// If MoveIt renames them or changes their types, this stops compiling.
const Rows& entries_of(const Matrix& matrix);
const Row& defaults_of(const Matrix& matrix);

template <Rows Matrix::*kEntries, Row Matrix::*kDefaults>
struct Reader {
  friend const Rows& entries_of(const Matrix& matrix) { return matrix.*kEntries; }
  friend const Row& defaults_of(const Matrix& matrix) { return matrix.*kDefaults; }
};
template struct Reader<&Matrix::entries_, &Matrix::default_entries_>;

}  // namespace

Rule rule_in(const Matrix* matrix, const std::string& a, const std::string& b) {
  Allowed::Type type;
  if (!matrix || !matrix->getAllowedCollision(a, b, type) || type == Allowed::NEVER) {
    return Rule::tested;
  }
  return type == Allowed::ALWAYS ? Rule::allowed : Rule::conditional;
}

bool allows_all(const Matrix* matrix, const AllowedPairs& pairs) {
  if (!matrix) return pairs.are_allowed_by(Rows{}, Row{}, Allowed::ALWAYS);
  return pairs.are_allowed_by(entries_of(*matrix), defaults_of(*matrix), Allowed::ALWAYS);
}

}  // namespace bpa_moveit
