#pragma once

#include "scene/inputs.hpp"
#include "splat/axes.hpp"

namespace splatpack {

/// What an operation may keep in memory before its splats go to disk.
inline constexpr uint64_t kMaxHeldBytes = 512 << 20;

/// A millimetre, in a scene that is measured in metres.
inline constexpr double kNoticeableDistance = 0.001;

/// A warning, if some rounding has moved splats far. `cause` starts its message. A move beyond `noticeable` is always
/// worth one, however large the splats are.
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
  /// The splats of the inputs.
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
  /// Splats of a higher opacity get this one, and are widened to make up for it.
  float max_opacity = kInfinity;
  /// What to say if no splat is left.
  Error empty_error;

  SourcePtr main;
  /// Of a streamed SOG, or null. It is read after `main`.
  SourcePtr environment;

  /// Runs the operations that need the whole scene. It comes before all that follows.
  Task<> start();

  /// Where edits leave splats out, this is not known until a whole pass has been made.
  std::optional<uint64_t> count() const { return count_; }
  uint64_t maxCount() const { return main->max_count + (environment ? environment->max_count : 0); }

  /// What has been subtracted from its positions, in its own axes and in the upright space.
  const std::array<double, 3>& shift() const { return main->shift; }
  std::array<double, 3> uprightShift() const { return multiply(uprightMatrix(traits.axes), shift()); }

  /// Leaves the next splats, at least one, in `batch()`. False at the end.
  Task<bool> next();
  Batch& batch() { return *batch_; }
  bool isInEnvironment() const { return is_in_environment_; }

  /// Calls `on_batch` on each batch before the first `next`, for a header that depends on the content. Inputs that can
  /// be opened again are, and others are stored. Where `count` is known and a file is read, `enough` splats suffice.
  Task<> prepass(std::function<void()> on_batch, uint64_t enough = UINT64_MAX);

  /// Reads all of a source, of which this scene is made, into a store.
  Task<> hold(Source& source, RowStore& store);

  /// The error of a type of file that needs at least one splat.
  Error cannotBeEmpty(std::string_view type) const;

  /// For a loss that a picture would show. It is an error, unless the user allows it, and then it is this warning.
  Task<> refuseLoss(Error warning);

  /// Of the splats so far, before any was brought down to `max_opacity`.
  float peakOpacity() const { return peak_opacity_; }
  /// How many of the last pass were.
  uint64_t limitedCount() const { return limited_count_; }
  /// How many invalid splats the last pass made invisible.
  uint64_t invalidCount() const { return invalid_count_; }
  /// Warns of what the last pass found.
  void warnAfterPass();

 private:
  Task<> startPass();
  Task<bool> nextFromSources();
  Task<bool> nextUnlimited();
  void warnOfRounding(const Drift& rounding);

  std::unique_ptr<Batch> batch_;
  std::optional<uint64_t> count_;
  uint64_t passed_ = 0;
  bool is_in_environment_ = false;
  bool is_at_end_ = false;
  uint64_t invalid_count_ = 0;
  uint64_t limited_count_ = 0;
  float peak_opacity_ = 0;
  Drift rounding_;
  /// What a survey took from a pass that cannot be repeated.
  std::optional<RowStore> prepass_rows_;
  std::optional<RowReader> replay_;
};

}  // namespace splatpack
