#pragma once

#include "ops/open_scene.hpp"
#include "splatpack/write_options.hpp"

// The jobs that a host can start: source → operations → a file, or arrays.
namespace splatpack {

struct ConvertRequest {
  SceneRequest scene{};
  FileType type = FileType::kPly;
  WriteOptions options{};
  /// Whether invalid splats are an error.
  bool strict = false;
  /// Whether a SOG's work is shared among workers, as that of simplifying and of making levels always is.
  bool shares_sog = false;
};

struct JobSummary {
  uint64_t read = 0;
  uint64_t written = 0;
  /// What was subtracted from every position, in the upright space.
  Point3 upright_shift{};
  std::optional<EncodedReport> encoded{};
};

Task<JobSummary> convertScene(Context& context, ConvertRequest request);

/// Receives the splats of `collectScene`, as the arrays of `Gaussians`.
class PlaneReceiver {
 public:
  virtual ~PlaneReceiver() = default;
  virtual Status begin(const Traits& traits, uint64_t count, int sh_degree, PlaneWindow& planes) = 0;
  /// Receives the window's first `count` splats. `first` is the number of splats that were received before.
  virtual void receive(uint64_t first, size_t count, PlaneWindow& planes) = 0;
};

/// Reads a scene into arrays. Values that no step changes keep their exact bits, even in invalid splats.
Task<JobSummary> collectScene(Context& context, SceneRequest request, PlaneReceiver& receiver);

}  // namespace splatpack
