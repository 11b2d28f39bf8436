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

struct SplatCounts {
  uint64_t read = 0;
  uint64_t written = 0;
};

Task<SplatCounts> convertScene(Context& context, ConvertRequest request);

/// Where `collectScene` leaves splats, as the arrays of `Gaussians`.
class PlaneReceiver {
 public:
  virtual ~PlaneReceiver() = default;
  virtual Status begin(const Traits& traits, uint64_t count, int sh_degree, PlaneWindow& planes) = 0;
  /// Takes the window's first `count` splats, which follow the `first` that it has.
  virtual void receive(uint64_t first, size_t count, PlaneWindow& planes) = 0;
};

/// Values that no step touches keep their bits, even in splats that are invalid.
Task<SplatCounts> collectScene(Context& context, SceneRequest request, PlaneReceiver& receiver);

}  // namespace splatpack
