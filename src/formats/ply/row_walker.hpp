#pragma once

#include <span>

#include "core/bytes.hpp"
#include "formats/ply/header.hpp"

namespace splatpack::ply {

/// Walks rows value by value, in any encoding and with any lists. It can stop and go on anywhere between two values,
/// so a row need not fit in the window.
class RowWalker {
 public:
  /// The longest that one ASCII value may be.
  static constexpr size_t kMaxWordBytes = 1024;

  RowWalker() = default;
  explicit RowWalker(const Header& header) : encoding_(header.encoding), line_(header.lines + 1) {}

  /// Consumes `input` up to the end of the current row, and says whether it got there. The value of each property that
  /// is not a list goes to `values`, by the property's index. `is_last` says that no bytes follow the input.
  Result<bool> walk(const Element& element, Bytes& input, bool is_last, std::span<double> values);

 private:
  /// False if the input ran out first.
  Result<bool> readWord(const Element& element, Bytes& input, bool is_last, double& value);
  Result<bool> endLine(const Element& element, Bytes& input, bool is_last);
  Problem fault(const Element& element, std::string_view what) const;

  Encoding encoding_ = Encoding::kLittleEndian;
  size_t property_ = 0;
  /// What remains of the list that is being skipped: bytes, or ASCII values.
  uint64_t list_left_ = 0;
  uint64_t line_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace splatpack::ply
