#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/scalar_type.hpp"
#include "core/task.hpp"
#include "edit/batch.hpp"
#include "splatpack/gaussians.hpp"
#include "splatpack/write_options.hpp"

namespace splatpack {

/// A column that a file has beside the attributes of its Gaussians, such as `segment_id`.
struct ExtraColumn {
  std::string name;
  ScalarType type = ScalarType::kNone;
};

/// The SH degree and the extra columns of every batch of one job.
struct BatchFormat {
  int sh_degree = 0;
  /// SH above this degree is not read, and is zero.
  int read_sh_degree = 0;
  std::vector<ExtraColumn> columns;
};

/// Which part of a streamed SOG to read, where that differs from what the user's options say.
struct LevelChoice {
  std::optional<int> lod;
  std::optional<bool> environment;
};

/// All that is known of an input before its splats are read.
struct InputInfo {
  /// The input's name, for messages. Empty if it has none.
  std::string name;
  Traits traits;
  /// For a SOG, an SPZ or a .ksplat: its type, and its version or compression level.
  std::optional<FileType> type;
  int variant = 0;
  /// Whether the user, the file type or a record in the file specifies the axes. Comments are not considered here.
  bool has_stated_axes = false;
  uint64_t count = 0;
  int sh_degree = 0;
  /// False for a stream or a pipe.
  bool can_reopen = true;
  bool is_in_memory = false;
  /// Whether its format rules out an opacity above 1.
  bool has_only_logits = false;
  /// Whether it is a PLY with the property `opacity_linear`.
  bool has_linear_opacity = false;
  /// Whether its positions have more digits than f32.
  bool has_double_positions = false;
  /// Whether it is a PLY of discs, with no third scale.
  bool has_two_scales = false;
  std::vector<ExtraColumn> columns;

  // These four list the input's data that a conversion cannot keep.
  bool has_meshes = false;
  /// Such as "cameras".
  std::vector<std::string> other_gltf_parts;
  std::vector<std::string> unusable_columns;
  std::vector<std::string> other_elements;

  // For a streamed SOG: the splat count of each level, finest first, without the environment.
  std::vector<uint64_t> level_counts;
  /// The level that the user asked for, if any.
  std::optional<int> chosen_level;
  /// Whether it has an environment that the user has not turned off.
  bool has_environment = false;
};

inline Error tooManySplats(uint64_t count, uint64_t limit) {
  return withHint(makeError(code::kLimitExceeded, "The splat count is ", count, ", past the limit of ", limit, "."),
                  "limits.splats", "Raise limits.splats if you trust the file.");
}

inline Error invalidSplats(uint64_t invalid, uint64_t count) {
  return makeError(code::kInvalidSplats, invalid, " of ", count,
                   " splats have a NaN or an infinite value, and were made invisible.");
}

/// One pass over one input.
class Reader {
 public:
  virtual ~Reader() = default;

  const InputInfo& info() const { return info_; }

  /// Replaces the batch with the next splats, which may be none. False at the end. `format` is the same in every call.
  virtual Task<bool> next(const BatchFormat& format, Batch& batch) = 0;

  /// Whether a PLY has normals that are not zero. Known once its first splats have been read.
  virtual bool hasNormals() const { return false; }

 protected:
  InputInfo info_;
};

}  // namespace splatpack
