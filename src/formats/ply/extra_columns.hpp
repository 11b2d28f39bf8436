#pragma once

#include <deque>

#include "formats/ply/row_walker.hpp"
#include "scene/reader.hpp"

namespace splatpack::ply {

/// Reads what a conversion keeps of a PLY and a load does not: extra columns, and positions that are wider than f32.
///
/// It is shown the same bytes as the reader of the splats, before that one is, and its rows wait here for their blocks.
/// It leaves every fault of the file for that reader to report.
class ExtraColumnReader {
 public:
  /// Fills in what `info` says of columns, elements, positions and opacities. `parsed` is what the text says.
  Status open(std::string_view header, Header parsed, InputInfo& info);

  /// Says which extra columns the blocks have, before any of the body is shown.
  void carry(std::span<const ExtraColumn> columns);

  /// Whether any of the first rows has a normal that is not zero.
  bool hasNormals() const { return has_normals_; }

  /// Whether it has any use for the next bytes of the body.
  bool wantsBytes() const;
  /// Room for that many bytes, which `read` then takes. `is_last` says that no more will come.
  uint8_t* appendInput(size_t bytes);
  void read(bool is_last);

  /// Gives the next splats of the file their extra columns and exact positions.
  Status fill(Batch& batch);

 private:
  struct Carried {
    const Property* property;
    size_t column;
  };

  /// `unread` are the properties of `vertex` that are no part of a Gaussian.
  void listColumns(std::string_view header, std::span<const Property* const> unread, InputInfo& info);
  Status fill(EditBlock& block);
  bool keepsRows() const { return has_double_positions_ || !carried_.empty(); }
  /// Consumes one row of the current element, if all of it is there.
  bool readRow(Bytes& input, bool is_last);
  template <typename ValueOf>
  void keepRow(const ValueOf& value_of);

  Header header_;
  const Element* vertex_ = nullptr;
  std::array<const Property*, 3> position_{};
  std::vector<const Property*> normals_;
  /// The columns that can follow their splats, by the names that they are written with.
  std::vector<std::pair<std::string, const Property*>> usable_;
  std::vector<Carried> carried_;
  bool has_double_positions_ = false;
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
