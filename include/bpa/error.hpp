// Exceptions on both sides of a C call. Part of bpa.hpp.
#ifndef BPA_ERROR_HPP
#define BPA_ERROR_HPP

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <type_traits>

#include "../bpa.h"

namespace bpa {

/// A failed call, with the library's message and its BPA_ERROR_* code.
class Error : public std::runtime_error {
 public:
  Error(int32_t code, const char* message) : std::runtime_error(message), code_(code) {}
  int32_t code() const noexcept { return code_; }

 private:
  int32_t code_;
};

/// Turns a C status into true for a hit and false for clear, or throws.
inline bool check(int32_t status) {
  if (status < 0) throw Error(status, bpa_last_error());
  return status != BPA_CLEAR;
}

namespace detail {

inline void require(bool condition, const char* message) {
  if (!condition) throw Error(BPA_ERROR_ARGUMENT, message);
}

template <class T>
T created(int32_t status, const T& out) {
  check(status);
  return out;
}

// Keeps a callback's exception out of the C frames, and throws it again once they have returned.
template <class Function>
struct Callback {
  Function& function;
  std::exception_ptr thrown{};

  // True, which stops a walk or skips a pair, for everything after a throw.
  template <class... Arguments>
  static bool call(void* user, Arguments... arguments) noexcept {
    auto& self = *static_cast<Callback*>(user);
    if (self.thrown) return true;
    try {
      if constexpr (std::is_void_v<decltype(self.function(arguments...))>) {
        self.function(arguments...);
        return false;
      } else {
        return static_cast<bool>(self.function(arguments...));
      }
    } catch (...) {
      self.thrown = std::current_exception();
      return true;
    }
  }

  template <class Item>
  static int32_t visit(void* user, const Item* item) noexcept {
    return call<const Item&>(user, *item);
  }

  int32_t finish(int32_t status) const {
    if (thrown) std::rethrow_exception(thrown);
    return status;
  }
};

}  // namespace detail

}  // namespace bpa

#endif
