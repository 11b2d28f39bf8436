#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>

#include "core/checked.hpp"
#include "core/result.hpp"
#include "core/text.hpp"

namespace splatpack {

/// An array whose size comes from a file, so that allocating it can fail. A failed `new` would abort the module.
template <typename T>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  /// Zeroed bytes past the end, so that a vector load or store may start at any element.
  static constexpr size_t kSlackBytes = 64;

  /// Replaces the content with `count` zeroed elements.
  Status allocate(uint64_t count) {
    data_.reset();
    size_ = 0;
    const uint64_t bytes = checkedAdd(checkedMultiply(count, sizeof(T)), kSlackBytes);
    if (bytes <= PTRDIFF_MAX) data_.reset(static_cast<T*>(std::calloc(static_cast<size_t>(bytes), 1)));
    if (!data_) return Problem{code::kOutOfMemory, "", text({"There is no memory for ", bytes, " bytes."})};
    size_ = static_cast<size_t>(count);
    return {};
  }

  /// Drops the elements from `count` on, without freeing their memory.
  void shorten(size_t count) { size_ = count; }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  size_t size() const { return size_; }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  std::span<T> span() { return {data(), size_}; }
  std::span<const T> span() const { return {data(), size_}; }

 private:
  struct Free {
    void operator()(T* pointer) const { std::free(pointer); }
  };

  std::unique_ptr<T, Free> data_;
  size_t size_ = 0;
};

}  // namespace splatpack
