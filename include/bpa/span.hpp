// How arrays are passed. Part of bpa.hpp.
#ifndef BPA_SPAN_HPP
#define BPA_SPAN_HPP

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace bpa {

/// A view of a vector or an array, which must outlive it.
template <class T>
struct Span {
  const T* data = nullptr;
  size_t size = 0;

  Span() = default;
  Span(const T* first, size_t count) : data(first), size(count) {}
  template <
      class Range,
      class Item = std::remove_pointer_t<decltype(std::data(std::declval<const Range&>()))>,
      class = std::enable_if_t<std::is_convertible_v<Item*, const T*> && sizeof(Item) == sizeof(T)>>
  Span(const Range& range) : data(std::data(range)), size(std::size(range)) {}

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  const T& operator[](size_t index) const { return data[index]; }
};

}  // namespace bpa

#endif
