// The pairs of links that a robot was built to leave out, and whether a matrix allows them all.
//
// A matrix may be edited in place and has no version, so each query reads it again. One pass along
// its sorted maps does that many times as quickly as a look-up for each pair.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bpa_moveit {

class AllowedPairs {
 public:
  using IsAllowed = std::function<bool(const std::string&, const std::string&)>;

  AllowedPairs(std::vector<std::string> names, const IsAllowed& is_allowed) {
    std::sort(names.begin(), names.end());
    for (std::string& name : names) {
      Row row{std::move(name), {}};
      for (size_t earlier = 0; earlier < rows_.size(); ++earlier) {
        if (is_allowed(rows_[earlier].name, row.name)) row.partners.push_back(earlier);
      }
      rows_.push_back(std::move(row));
    }
  }

  // `entries` is symmetric. A pair with no entry is allowed if it has a default, and no default
  // but `always`.
  template <class Type>
  bool are_allowed_by(const std::map<std::string, std::map<std::string, Type>>& entries,
                      const std::map<std::string, Type>& defaults, Type always) const {
    // For each row, 1 if its default is `always`, -1 if it is another, and 0 if it has none.
    std::vector<signed char> votes(defaults.empty() ? 0 : rows_.size());
    Cursor default_of(defaults);
    for (size_t index = 0; index < votes.size(); ++index) {
      if (const Type* type = default_of(rows_[index].name)) votes[index] = *type == always ? 1 : -1;
    }
    const std::map<std::string, Type> no_entries;
    Cursor entries_of(entries);
    for (size_t index = 0; index < rows_.size(); ++index) {
      const auto* row = entries_of(rows_[index].name);
      Cursor entry_with(row ? *row : no_entries);
      for (const size_t partner : rows_[index].partners) {
        const Type* type = entry_with(rows_[partner].name);
        if (type ? *type != always : votes.empty() || votes[index] + votes[partner] <= 0) {
          return false;
        }
      }
    }
    return true;
  }

 private:
  struct Row {
    std::string name;
    // Earlier rows, in order.
    std::vector<size_t> partners;
  };

  // Finds keys that are asked for in order.
  template <class Value>
  class Cursor {
   public:
    explicit Cursor(const std::map<std::string, Value>& map)
        : next_(map.begin()), end_(map.end()) {}

    const Value* operator()(const std::string& key) {
      for (; next_ != end_; ++next_) {
        const int order = next_->first.compare(key);
        if (order == 0) return &(next_++)->second;
        if (order > 0) break;
      }
      return nullptr;
    }

   private:
    typename std::map<std::string, Value>::const_iterator next_, end_;
  };

  std::vector<Row> rows_;
};

}  // namespace bpa_moveit
