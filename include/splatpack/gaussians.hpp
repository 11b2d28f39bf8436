#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace splatpack {

/// A scene's metadata: its axes, how it was trained, and its comments.
struct Traits {
  /// Where +X, +Y and +Z point: Right or Left, Up or Down, Forward or Back. Most PLY files are "RDF".
  std::string axes = "RUB";
  /// Whether the scene was trained with antialiasing.
  bool antialiased = false;
  /// Whether colours are linear light. Otherwise they are sRGB.
  bool linear_color = false;
  /// The file's comments, in UTF-8.
  std::vector<std::string> comments{};
  /// The text of a JSON value, or empty.
  std::string extras{};
};

/// Splats at full precision, with an array for each attribute.
struct Gaussians {
  Traits traits{};
  size_t count = 0;
  /// The degree of the spherical harmonics (SH), which make colour depend on the view.
  int sh_degree = 0;
  /// x, y, z.
  std::vector<float> positions{};
  /// Quaternions x, y, z, w.
  std::vector<float> rotations{};
  /// Three standard deviations, one for each local axis.
  std::vector<float> scales{};
  /// The base colour r, g, b, not clamped.
  std::vector<float> colors{};
  std::vector<float> opacities{};
  /// `3·d·(d + 2)` values a splat at degree d: coefficient by coefficient, with r, g, b within each.
  std::vector<float> sh{};
};

}  // namespace splatpack
