#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

namespace splatpack {

struct ProgressReport {
  /// The progress of the whole job. It never decreases, and reaches 1 only at the end.
  double fraction = 0;
  /// The progress of the work that follows the reading, once that work has begun.
  std::optional<double> encoded;
};

class ProgressTree;

/// One part of a job's progress. Either call `set` on it, or divide it with `part` and call `set` on those.
class Progress {
 public:
  Progress() = default;
  Progress(ProgressTree* tree, double weight, bool is_reading)
      : tree_(tree), weight_(weight), is_reading_(is_reading) {}

  Progress part(double share) const { return {tree_, weight_ * share, is_reading_}; }
  /// Returns the part that corresponds to `count` items out of `total`.
  Progress part(uint64_t count, uint64_t total) const { return part(ratio(count, total)); }

  /// Sets how much of this part is done, from 0 to 1. A value below the previous one is ignored.
  void set(double done);
  void set(uint64_t count, uint64_t total) { set(ratio(count, total)); }

 private:
  static double ratio(uint64_t count, uint64_t total) {
    return total > 0 ? static_cast<double>(count) / static_cast<double>(total) : 1;
  }

  ProgressTree* tree_ = nullptr;
  double weight_ = 0;
  bool is_reading_ = false;
  double done_ = 0;
};

/// Adds up the parts of a job, and reports each time the total advances by a thousandth. Add all parts before any of
/// them advances.
class ProgressTree {
 public:
  explicit ProgressTree(std::function<void(const ProgressReport&)> report) : report_(std::move(report)) {}

  /// `weight` is the work's duration, relative to that of reading the inputs.
  Progress addWork(double weight) {
    work_.total += weight;
    return {this, weight, false};
  }
  Progress addReading() {
    reading_.total += 1;
    return {this, 1, true};
  }

  void advance(double weight, bool is_reading) {
    (is_reading ? reading_ : work_).done += weight;
    const bool starts_work = !is_reading && !std::exchange(has_begun_work_, true);
    const int steps = toSteps(reading_.done + work_.done, reading_.total + work_.total);
    if (std::exchange(steps_, steps) != steps || starts_work) reportSteps(steps, toSteps(work_.done, work_.total));
  }

  void finish() { reportSteps(kSteps, kSteps); }

 private:
  static constexpr int kSteps = 1000;

  struct Sum {
    double done = 0;
    double total = 0;
  };

  static int toSteps(double done, double total) {
    return total > 0 ? std::min(kSteps - 1, static_cast<int>(kSteps * done / total)) : 0;
  }

  void reportSteps(double whole, double work) {
    report_({whole / kSteps, has_begun_work_ ? std::optional(work / kSteps) : std::nullopt});
  }

  std::function<void(const ProgressReport&)> report_;
  Sum reading_;
  Sum work_;
  bool has_begun_work_ = false;
  int steps_ = 0;
};

inline void Progress::set(double done) {
  const double gain = std::max(0.0, std::min(done, 1.0) - done_);
  done_ += gain;
  if (weight_ > 0) tree_->advance(weight_ * gain, is_reading_);
}

}  // namespace splatpack
