#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <variant>

#include "splatpack/error.hpp"
#include "splatpack/gaussians.hpp"
#include "splatpack/picture.hpp"
#include "splatpack/read_options.hpp"
#include "splatpack/steps.hpp"
#include "splatpack/survey.hpp"
#include "splatpack/write_options.hpp"

#ifndef SPLATPACK_API
#ifdef _WIN32
#define SPLATPACK_API __declspec(dllimport)
#else
#define SPLATPACK_API __attribute__((visibility("default")))
#endif
#endif

// The C++ API. Each function returns when its work is done, and several may run at once. docs/cpp.md has examples.
namespace splatpack {

/// A splat file, or Gaussians in memory. The Gaussians must outlive the call, and must not change during it.
struct Input {
  Input(std::filesystem::path file, ReadOptions options = {}) : source(std::move(file)), reading(std::move(options)) {}
  Input(const char* file) : source(std::filesystem::path(file)) {}
  Input(const std::string& file) : source(std::filesystem::path(file)) {}
  Input(const Gaussians& gaussians) : source(&gaussians) {}

  std::variant<std::filesystem::path, const Gaussians*> source;
  ReadOptions reading{};
  /// Steps that apply to this input alone, in its own axes, before it is merged with the other inputs.
  std::vector<Step> steps{};
};

/// The options that every function takes.
struct JobOptions {
  /// Steps that apply to the merged scene, in this order and in the first input's axes.
  std::vector<Step> steps{};
  /// Drops SH above this degree.
  std::optional<int> max_sh_degree{};
  /// The axes of the result. By default they are those of the type that is written, or else of the first input.
  std::optional<std::string> axes{};
  /// A scene with more splats is refused. The default is 2^26, or 2^30 when writing a streamed SOG, which is built on
  /// disk.
  std::optional<uint64_t> max_splats{};
  /// If the result would look different from the inputs, gives a warning instead of the error "visible-loss".
  bool allow_loss = false;
  /// How many threads may work at once. 0 means one for each core. The result does not depend on it.
  unsigned threads = 0;
  /// Both callbacks are called on the caller's thread, and must not throw. `fraction` covers the whole job, from 0 to
  /// 1.
  std::function<void(double fraction)> on_progress{};
  std::function<void(const Error& warning)> on_warning{};
  /// If any thread sets this flag, the job ends with the error "cancelled".
  const std::atomic<bool>* cancel = nullptr;
};

struct ConvertOptions {
  JobOptions job{};
  /// The type to write. By default it follows from the output's name.
  std::optional<FileType> type{};
  WriteOptions write{};
  /// Streamed SOG: a scene that is drawn at every level.
  std::optional<Input> environment{};
  /// Whether to replace files that exist. An input file is never replaced.
  bool overwrite = false;
};

struct VoxelOptions {
  JobOptions job{};
  /// The side of a voxel, in the scene's units. By default it is chosen to suit the scene.
  std::optional<double> voxel_size{};
  /// Whether files that exist are replaced.
  bool overwrite = false;
};

struct Written {
  uint64_t splats_read = 0;
  uint64_t splats_written = 0;
  /// The total size of all files.
  uint64_t bytes = 0;
  /// Only for a conversion with `max_bytes` or `min_psnr`.
  std::optional<EncodedReport> encoded{};
};

struct RenderOptions {
  JobOptions job{};
  AnyCamera camera{};
  Canvas canvas{};
  PictureEncoding encoding = PictureEncoding::kPixels;
};

struct CompareOptions {
  JobOptions job{};
  /// The views to compare. The default is twelve automatic cameras that are placed in the first scene.
  std::vector<AnyCamera> cameras{};
  Canvas canvas{768, 768};
  /// Whether to fill in `Comparison::side_by_side`.
  bool side_by_side = false;
};

/// The type that a name stands for: an ending such as ".spz", or the name "meta.json" or "lod-meta.json".
SPLATPACK_API std::optional<FileType> fileTypeOf(const std::filesystem::path& path);

/// Reads the inputs, merges them into one scene, and applies the steps.
SPLATPACK_API Expected<Gaussians> read(const std::vector<Input>& inputs, const JobOptions& options = {});

/// Does what `read` does, and writes the scene. Files get their final names only when all are complete, so a failure
/// leaves no file behind.
SPLATPACK_API Expected<Written> convert(const std::vector<Input>& inputs, const std::filesystem::path& output,
                                        const ConvertOptions& options = {});

/// Reads a scene, and replaces its splats with fewer that look like them.
SPLATPACK_API Expected<Gaussians> simplify(const Input& input, const step::Simplify& amount, JobOptions options = {});

/// Makes levels of detail of one scene, and writes them into a folder as a streamed SOG.
SPLATPACK_API Expected<Written> buildLevels(const std::vector<Input>& inputs, const std::filesystem::path& folder,
                                            const MergeOptions& merge = {}, ConvertOptions options = {});

/// Finds which way is up, whether a scene is an object or a place, and a good first view.
SPLATPACK_API Expected<SurveyReport> surveySplats(const Input& input, const JobOptions& options = {});

/// Writes PlayCanvas's collision voxels: `output`, whose name ends in ".voxel.json", and a ".voxel.bin" beside it.
SPLATPACK_API Expected<Written> writeVoxels(const std::vector<Input>& inputs, const std::filesystem::path& output,
                                            const VoxelOptions& options = {});

/// Draws a scene on the CPU, and gives the pixels or the bytes of a file.
SPLATPACK_API Expected<std::vector<uint8_t>> render(const Input& input, const RenderOptions& options = {});

/// Scores pictures of `b` against pictures of `a`.
SPLATPACK_API Expected<Comparison> compare(const Input& a, const Input& b, const CompareOptions& options = {});

}  // namespace splatpack
