#pragma once

#include <cstdint>
#include <optional>

#include "splatpack/steps.hpp"

namespace splatpack {

enum class FileType {
  kPly,
  kCompressedPly,
  kSpz,
  kSplat,
  kKsplat,
  kSog,
  kGlb,
  /// A SOG as loose files, whose main file is `meta.json`.
  kSogFolder,
  /// Levels of detail, whose main file is `lod-meta.json`.
  kStreamedSog,
};

/// The settings of each type of file. docs/writing.md gives their ranges and defaults.
struct WriteOptions {
  /// SPZ: 3 or 4. SOG: 2 or 3.
  std::optional<int> version{};
  /// SPZ version 4: zstd's level, 1 to 22. .ksplat: 0, 1 or 2.
  std::optional<int> compression_level{};

  /// PLY: whether to add `opacity_linear`, which holds opacities above 1. By default, if the scene has any.
  std::optional<bool> linear_opacity{};
  /// PLY: writes exactly the 62 floats of the original INRIA trainer, and nothing else.
  bool inria_layout = false;

  /// SPZ: the bits kept of each SH value, 1 to 8.
  std::optional<int> sh_bits{};
  /// SPZ: writes the coordinates that a PLY would have, and does not record their axes.
  bool ply_axes = false;

  /// SOG: the maximum number of entries in the SH palette.
  std::optional<uint32_t> palette_size{};

  /// SOG and SPZ: the most bytes that the file may have. The encoder prunes, merges and rounds what shows least.
  std::optional<uint64_t> max_bytes{};
  /// SOG and SPZ: the encoder writes the smallest file that keeps this PSNR, in decibels, in close views.
  std::optional<double> min_psnr{};
  /// SOG: keeps every value as exact as the format allows, even where that would not show.
  bool full_precision = false;

  /// Streamed SOG: makes the levels from one scene. Without it, each input is a level, finest first.
  std::optional<MergeOptions> make_levels{};
  /// Streamed SOG: whether far splats become the environment when levels are made and no environment is given.
  bool finds_environment = true;
  /// Streamed SOG: how many splats go in one leaf of the tree, and in one file.
  std::optional<uint32_t> leaf_splats{};
  uint32_t file_splats = 262144;
  /// Streamed SOG: writes the `scene.json` and the pieces of a published site instead, which only splatpack reads.
  bool is_site = false;

  bool hasTarget() const { return max_bytes || min_psnr; }
};

/// What the encoder made of a scene that had `max_bytes` or `min_psnr`.
struct EncodedReport {
  uint64_t bytes = 0;
  /// Against the scene as it reached the encoder, in close views that the file was not fitted to.
  double psnr = 0;
  uint64_t count = 0;
  int sh_degree = 0;
};

}  // namespace splatpack
