#pragma once

#include "splat/windowed_reader.hpp"

namespace splatpack::glb {

/// What a primitive's attributes hold, which has changed from draft to draft of KHR_gaussian_splatting.
struct AttributeEncoding {
  int sh_degree = 0;
  bool has_log_scale = false;
  /// False where the colour window has COLOR_0: the base colour itself.
  bool has_dc = true;
  /// 3 or 4.
  size_t color_components = 3;
  /// False where opacity is the colour's fourth component, or else 1.
  bool has_opacity = true;
  /// The stride, where all attributes are interleaved in one window; otherwise 0.
  size_t row_bytes = 0;
  /// Of each attribute within such a row.
  std::vector<uint8_t> offsets{};
};

/// Turns a primitive's attributes, as floats, into splats.
class Reader : public WindowedReader {
 public:
  /// Unless they are interleaved, each has a window, as does each SH coefficient from `kFirstSh` on. That of opacity is
  /// empty without the attribute.
  enum Attribute { kPosition, kRotation, kScale, kColor, kOpacity, kFirstSh };

  Status open(const AttributeEncoding& encoding);

  /// Of the first `count` splats in the window. Only a logarithm can be.
  bool hasNegativeScale(size_t count) const;

 private:
  struct Rows {
    const uint8_t* first;
    size_t stride;

    const uint8_t* operator[](size_t splat) const { return first + splat * stride; }
  };

  Rows rowsOf(size_t attribute, size_t first) const;
  void decode(size_t first, Block& block) const override;
  void decodeSh(size_t first, Block& block) const;

  AttributeEncoding encoding_;
};

}  // namespace splatpack::glb
