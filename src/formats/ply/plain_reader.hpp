#pragma once

#include "core/buffer.hpp"
#include "formats/ply/row_decoder.hpp"
#include "formats/ply/row_walker.hpp"
#include "splat/sink.hpp"

namespace splatpack::ply {

/// Reads the body of a 3DGS or point-cloud PLY through a fixed window, up to the last row of `vertex`.
///
/// The caller copies up to `inputSpace()` bytes there and calls `read`, collecting the sink each time, until `done()`.
class PlainReader {
 public:
  /// `header` must outlive the reader.
  Status open(const Header& header);

  uint64_t count() const { return vertex_->count; }
  int shDegree() const { return fields_.sh_degree; }
  /// The fewest bytes in which the rows up to the last splat could lie.
  uint64_t minBodyBytes() const;
  /// Whether rows of other elements follow the splats.
  bool hasLaterRows() const;

  /// The size of a splat's row, where any run of rows can be read apart from the others; otherwise 0.
  size_t separateRowBytes() const;
  /// Takes what comes next for the last `rows` splats of a file that has `separateRowBytes`.
  void startRun(uint64_t rows);

  MutableBytes inputSpace() { return window_.span().subspan(filled_, capacity_ - filled_); }
  /// Takes `added` new bytes from `inputSpace()`, and commits what splats it can. `is_last` says that no more will
  /// come.
  Status read(size_t added, bool is_last, SplatSink& sink);
  bool done() const { return element_ > vertex_; }
  /// Without `scale_2`, splats are discs, and a comment that calls them antialiased does not hold.
  bool isFlat() const { return !fields_.is_point_cloud && fields_.sources[kScale + 2] == nullptr; }
  /// What the window holds past the last splat, once done.
  Bytes leftover() const { return window_.span().first(filled_); }

  /// Says whether the file has sizes and opacities themselves, in place of their logarithms and logits. Without this,
  /// its first rows decide.
  void setLinear(bool is_linear);
  /// What they showed. If that is doubtful, the caller must refuse the file.
  ValueKind valueKind() const { return value_kind_; }
  /// Whether the first row could be of such a file. It is asked of one that has `separateRowBytes`.
  bool rowSeemsLinear(Bytes row) const { return row.size() == vertex_->row_bytes && decoder_.seemsLinear(row.data()); }

  bool isPointCloud() const { return fields_.is_point_cloud; }
  /// Gives the points of a cloud their size, which point_size.hpp finds. Call it before `read`.
  void setPointLogScale(float log_scale) { fields_.point_log_scale = log_scale; }

  /// The most that rounding a position to f32 has moved it.
  float positionError() const { return position_error_; }
  /// How many splats that has moved by more than about a fifth of their size.
  size_t displacedCount() const { return displaced_count_; }

 private:
  // Each consumes rows of the current element from `input`.
  void readRowsInPlace(Bytes& input, SplatSink& sink);
  Status walkRows(Bytes& input, bool is_last, SplatSink& sink);
  void stageRow();
  void decode(uint8_t* rows, Block& block);
  void commitStaged(SplatSink& sink);

  const Header* header_ = nullptr;
  const Element* vertex_ = nullptr;
  Fields fields_;
  RowDecoder decoder_;
  RowWalker walker_;
  /// How many rows are yet to be judged together.
  size_t rows_to_inspect_ = 0;
  ValueKind value_kind_ = ValueKind::kStandard;
  /// Whether every field is a little-endian f32 in rows of one size, so that the decoder can read the window itself.
  bool reads_in_place_ = false;

  Buffer<uint8_t> window_;
  size_t capacity_ = 0;
  size_t filled_ = 0;
  const Element* element_ = nullptr;
  uint64_t row_ = 0;

  // Other files are rewritten to such rows first.
  Buffer<double> values_;
  Buffer<float> staged_rows_;
  size_t staged_ = 0;
  /// How far rounding has moved each staged splat.
  Column staged_errors_{};
  float position_error_ = 0;
  size_t displaced_count_ = 0;
};

}  // namespace splatpack::ply
