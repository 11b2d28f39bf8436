#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gltf/document.hpp"
#include "gltf/small_code.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::gltf {

/// Collects the problems of one document.
struct Report {
  std::vector<Finding>& findings;
  size_t errors = 0;
  size_t warnings = 0;
};

/// A position in the JSON, which may have no value. Reading it as the wrong type reports an error at that position, and
/// returns the fallback. It points to its parent in order to build its path, so it must not outlive the parent.
class Json {
 public:
  /// A simdjson element, kept opaque so that only json.cpp pays for compiling that header.
  using Element = std::array<uintptr_t, 2>;

  Json(Report& report, Element element) : report_(&report), element_(element) {}

  /// Whether there is a value here. A null counts as none.
  explicit operator bool() const { return element_[0] != 0; }
  /// The last member of that name, as JSON.parse would keep it.
  Json operator[](const char* name) const;
  /// As `[]`, and reports a member that is missing from an object.
  Json required(const char* name) const;
  std::string_view key() const { return key_; }
  size_t index() const { return index_; }

  /// A whole number from 0 to 2⁵³, however it is spelled.
  int64_t integer(int64_t fallback = kNone) const;
  /// An index into a table of `size` rows, or kNone.
  int64_t reference(size_t size) const;
  bool boolean() const;
  std::string_view string() const;
  /// The position of this string among space-separated `choices`, or kNone. Reports only a value that is no string.
  int64_t choice(std::string_view choices) const;
  /// How many numbers this array holds, or kNone if it is anything else. Reports nothing.
  int64_t countNumbers() const;
  /// How many items this array holds. Reports nothing.
  size_t size() const;

  template <typename Visit>
  void forEachItem(const Visit& visit) const {
    visitChildren(false, &visit, call<Visit>);
  }
  template <typename Visit>
  void forEachMember(const Visit& visit) const {
    visitChildren(true, &visit, call<Visit>);
  }

  /// Reports a problem. The message is this value's path followed by `format`, in which `a` and `b` replace the "%"
  /// signs and this value replaces "$".
  void error(const char* code, const char* format, int64_t a = 0, int64_t b = 0) const;
  void warn(const char* code, const char* format, int64_t a = 0, int64_t b = 0) const;
  size_t errorCount() const { return report_->errors; }

 private:
  using Visitor = void (*)(const void*, const Json&);

  template <typename Visit>
  static void call(const void* visit, const Json& child) {
    (*static_cast<const Visit*>(visit))(child);
  }
  void visitChildren(bool members, const void* visit, Visitor visitor) const;
  Json child(Element element, std::string_view key, size_t index) const;
  void appendPath(std::string& path) const;
  void add(bool is_error, const char* code, const char* format, int64_t a, int64_t b) const;

  Report* report_;
  Element element_;
  const Json* parent_ = nullptr;
  std::string_view key_;
  size_t index_ = 0;
};

/// Parses `text`, and calls `read` while the values are alive. `text` must be followed by a `Buffer`'s slack bytes.
Status withJson(Bytes text, uint32_t max_depth, Report& report, void* state, Status (*read)(void*, const Json&));

}  // namespace splatpack::gltf

SPLATPACK_SMALL_CODE_END
