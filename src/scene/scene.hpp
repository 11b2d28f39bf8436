#pragma once

#include "scene/inputs.hpp"
#include "splat/axes.hpp"
#include "splat/clamp_error.hpp"

namespace splatpack {

/// What an operation may keep in memory before its splats go to disk.
inline constexpr uint64_t kMaxHeldBytes = 512 << 20;

/// A millimetre, in a scene that is measured in metres.
inline constexpr double kNoticeableDistance = 0.001;

/// Returns a warning if rounding has moved splats far relative to their size. `cause` starts its message. A move longer
/// than `noticeable` always gives a warning, however large the splats are.
std::optional<Error> describeDrift(const Drift& drift, std::string_view cause, double noticeable);

/// Whether some rounding has moved splats so far that a picture would show it.
bool isVisibleDrift(const Drift& drift);

/// The end of a job's chain of sources: the merged and edited splats, as their consumer reads them. `openScene` in
/// ops/open_scene.hpp makes one.
class Scene {
 public:
  explicit Scene(Context& job) : context(job), inputs(job) {}

  Context& context;
  Inputs inputs;
  Traits traits;
  BatchFormat format;
  /// How operations store these splats.
  RowLayout layout;
  /// The SH degree before it was cut to what the consumer holds.
  int source_sh_degree = 0;
  /// The total number of splats in the inputs.
  uint64_t read_count = 0;
  /// Whether splats with a NaN or an infinity stay as they are.
  bool keeps_invalid = false;
  /// False where the inputs and the steps rule out an opacity above 1.
  bool may_exceed_full_opacity = false;
  /// Whether a mark in a file, or the user, has said which way is up.
  bool has_settled_axes = false;
  /// Whether its inputs are the levels of one streamed SOG.
  bool has_unfolded_levels = false;
  /// Whether every input is a PLY of discs.
  bool has_two_scales = false;
  /// Whether its consumer writes the doubles of its inputs, with `shift()` added back.
  bool keeps_doubles = false;
  bool allows_loss = false;
  /// Higher opacities are clamped to this, and those splats are enlarged to compensate.
  float max_opacity = kInfinity;
  /// A consumer that clamps colours sets this, and `next` adds each batch to it.
  std::optional<ClampError> clamp_error;
  /// The error or warning to give if no splats are left.
  Error empty_error;

  SourcePtr main;
  /// The environment of a streamed SOG, or null. It is read after `main`.
  SourcePtr environment;

  /// Runs the operations that need the whole scene. Call it before any of the methods below.
  Task<> start();

  /// The number of splats. If edits drop splats, it is unknown until a whole pass has been made.
  std::optional<uint64_t> count() const { return count_; }
  uint64_t maxCount() const { return main->max_count + (environment ? environment->max_count : 0); }

  /// What has been subtracted from its positions, in its own axes and in the upright space.
  const std::array<double, 3>& shift() const { return main->shift; }
  std::array<double, 3> uprightShift() const { return multiply(uprightMatrix(traits.axes), shift()); }

  /// Reads the next splats, at least one, into `batch()`. Returns false at the end.
  Task<bool> next();
  Batch& batch() { return *batch_; }
  bool isInEnvironment() const { return is_in_environment_; }

  /// Makes a first pass for a header that depends on the content, and calls `on_batch` for each batch. Call it before
  /// the first `next`. Inputs are reopened afterwards if they can be, and are stored otherwise. If `count` is known and
  /// the input is a file, the pass stops after `enough` splats.
  Task<> prepass(std::function<void()> on_batch, uint64_t enough = UINT64_MAX);

  /// Reads all of one of this scene's sources into a store.
  Task<> hold(Source& source, RowStore& store);

  /// The error of a type of file that needs at least one splat.
  Error cannotBeEmpty(std::string_view type) const;

  /// Reports a loss that would be visible in a picture. It fails, unless the user allows losses, and then it gives the
  /// warning.
  Task<> refuseLoss(Error warning);

  /// The highest opacity so far, before clamping to `max_opacity`.
  float peakOpacity() const { return peak_opacity_; }
  /// How many splats the last pass clamped to `max_opacity`.
  uint64_t limitedCount() const { return limited_count_; }
  /// How many invalid splats the last pass made invisible.
  uint64_t invalidCount() const { return invalid_count_; }
  /// Warns of what the last pass found, or refuses a loss that would show.
  Task<> reportPass();

 private:
  Task<> startPass();
  Task<bool> nextFromSources();
  Task<bool> nextUnlimited();
  Task<> reportRounding(const Drift& rounding);

  std::unique_ptr<Batch> batch_;
  std::optional<uint64_t> count_;
  uint64_t passed_ = 0;
  bool is_in_environment_ = false;
  bool is_at_end_ = false;
  uint64_t invalid_count_ = 0;
  uint64_t limited_count_ = 0;
  float peak_opacity_ = 0;
  Drift rounding_;
  /// The rows that `prepass` stored because the source cannot be read twice.
  std::optional<RowStore> prepass_rows_;
  std::optional<RowReader> replay_;
};

}  // namespace splatpack
