// The pairs of links that a robot was built to leave out, and whether a matrix allows them all.
// A matrix may be edited in place and has no version, so each query reads these pairs again.
#pragma once

#include <functional>
#include <vector>

#include "finder.hpp"

namespace bpa_moveit {

class AllowedPairs {
 public:
  using IsAllowed = std::function<bool(const std::string&, const std::string&)>;

  AllowedPairs(const std::vector<std::string>& names, const IsAllowed& is_allowed) {
    for (size_t index = 0; index < names.size(); ++index) {
      Row row{Finder(names[index]), Finder(names[index]), {}};
      for (size_t earlier = 0; earlier < index; ++earlier) {
        if (is_allowed(names[earlier], names[index])) {
          row.partners.push_back({Finder(names[earlier]), earlier});
        }
      }
      rows_.push_back(std::move(row));
    }
  }

  // `entries` is symmetric. A pair with no entry is allowed if it has a default, and no default
  // but `always`.
  template <class Type>
  bool are_allowed_by(const std::map<std::string, std::map<std::string, Type>>& entries,
                      const std::map<std::string, Type>& defaults, Type always) const {
    const auto vote = [&](const Row& row) {
      const Type* type = row.find_default(defaults);
      return !type ? 0 : *type == always ? 1 : -1;
    };
    for (const Row& row : rows_) {
      const auto* own = row.partners.empty() ? nullptr : row.find_entries(entries);
      for (const Partner& partner : row.partners) {
        const Type* type = own ? partner.find_entry(*own) : nullptr;
        if (type ? *type != always : vote(row) + vote(rows_[partner.row]) <= 0) return false;
      }
    }
    return true;
  }

 private:
  struct Partner {
    Finder find_entry;
    size_t row;
  };
  struct Row {
    Finder find_entries, find_default;
    std::vector<Partner> partners;
  };

  std::vector<Row> rows_;
};

}  // namespace bpa_moveit
