#pragma once

#include "splat/windowed_reader.hpp"

namespace splatpack::glb {

/// How a primitive's attributes are encoded. This differs between the drafts of KHR_gaussian_splatting.
struct AttributeEncoding {
  int sh_degree = 0;
  bool has_log_scale = false;
  /// True if the colour attribute is the degree-0 SH coefficient. False if it is COLOR_0, which is the base colour
  /// itself.
  bool has_dc = true;
  /// 3 or 4.
  size_t color_components = 3;
  /// Whether there is an opacity attribute. Without one, opacity is the colour's fourth component, or else 1.
  bool has_opacity = true;
  /// The stride, where all attributes are interleaved in one window; otherwise 0.
  size_t row_bytes = 0;
  /// The offset of each attribute within an interleaved row.
  std::vector<uint8_t> offsets{};
};

/// Turns a primitive's attributes, as floats, into splats.
class Reader : public WindowedReader {
 public:
  /// Unless the attributes are interleaved, each has its own window, and so does each SH coefficient from `kFirstSh`
  /// on. The opacity window is empty if there is no such attribute.
  enum Attribute { kPosition, kRotation, kScale, kColor, kOpacity, kFirstSh };

  Status open(const AttributeEncoding& encoding);

  /// Returns whether any of the window's first `count` splats has a negative scale, which means that scales are
  /// logarithms.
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
