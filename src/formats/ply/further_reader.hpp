#pragma once

#include <deque>

#include "edit/edit_block.hpp"
#include "formats/ply/row_walker.hpp"

namespace splatpack::ply {

/// Reads what a conversion keeps of a PLY and a load does not: further columns, and positions that are wider than f32.
///
/// It is shown the same bytes as the reader of the splats, before that one is, and its rows wait here for their blocks.
/// It leaves every fault of the file for that reader to report.
class FurtherReader {
 public:
  Status open(std::string_view header);

  /// The properties of `vertex` that are no part of a Gaussian, normals aside.
  std::span<const Property* const> unread() const { return unread_; }
  /// Has one of those, which is no list, fill a further column of the blocks. Not for a compressed PLY.
  void carry(size_t unread, size_t column) { carried_.push_back({unread_[unread], column}); }

  bool isWide() const { return is_wide_; }
  /// Whether its opacities are stored as logits, none of which stands for more than 1.
  bool hasLogits() const { return has_logits_; }
  /// Whether any of the first rows has a normal that is not zero.
  bool hasNormals() const { return has_normals_; }

  /// Whether it has any use for the next bytes of the body.
  bool wantsBytes() const;
  /// Room for that many bytes, which `read` then takes. `is_last` says that no more will come.
  uint8_t* room(size_t bytes);
  void read(bool is_last);

  /// Gives the next block of the file its further columns and exact positions.
  Status fill(EditBlock& block);

 private:
  struct Carried {
    const Property* property;
    size_t column;
  };

  bool keepsRows() const { return is_wide_ || !carried_.empty(); }
  /// Consumes one row of the current element, if all of it is there.
  bool readRow(Bytes& input, bool is_last);
  template <typename ValueOf>
  void keepRow(const ValueOf& value_of);

  Header header_;
  const Element* vertex_ = nullptr;
  std::array<const Property*, 3> position_{};
  std::vector<const Property*> normals_;
  std::vector<const Property*> unread_;
  std::vector<Carried> carried_;
  bool is_wide_ = false;
  bool has_logits_ = false;
  bool has_normals_ = false;

  RowWalker walker_;
  std::vector<uint8_t> pending_;
  std::vector<double> values_;
  const Element* element_ = nullptr;
  uint64_t row_ = 0;
  /// For each row: its position if that is wide, then the values that are carried.
  std::deque<double> waiting_;
};

}  // namespace splatpack::ply
