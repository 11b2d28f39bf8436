// Cutting a scene into cells, simplifying each, and finding floaters. Tables that are given must outlive their users.
#include "simplify/cells.hpp"
#include "simplify/exposure.hpp"
#include "simplify/floaters.hpp"
#include "simplify/refit.hpp"
#include "table.hpp"

namespace {

using namespace splatpack;
using namespace splatpack::simplify;
using bindings::addressOf;
using bindings::at;
using bindings::marshal;
using bindings::RawProblem;

class Cutter {
 public:
  RawProblem cut(const SplatTable& splats, uint32_t most_splats) {
    Buffer<Point> storage;
    const auto points = visiblePoints(splats, storage);
    if (!points) return marshal(points);
    cells_ = cutIntoCells(*points, most_splats);
    const Status status = members_.allocate(points->size());
    for (size_t i = 0; i < members_.size(); ++i) members_[i] = (*points)[i].splat;
    return marshal(status);
  }
  uint32_t cellCount() const { return cells_.size(); }
  Cell cell(uint32_t index) const { return cells_[index]; }
  /// The splats of one cell after another.
  uint32_t members() const { return addressOf(members_.data()); }

 private:
  std::vector<Cell> cells_;
  Buffer<uint32_t> members_;
};

class Planner {
 public:
  RawProblem begin(const SplatTable& splats, float unit, bool antialiased) {
    Status status = exposure_.allocate(splats.count());
    if (status) status = measureExposure(splats, antialiased, exposure_.span());
    return marshal(status ? planner_.begin(splats, exposure_.span(), unit) : status);
  }
  void addLeaf(uint32_t count) { planner_.addLeaf(count); }
  uint32_t step() { return planner_.step(); }
  uint32_t exposure() const { return addressOf(exposure_.data()); }
  uint32_t merges() const { return addressOf(planner_.merges().data()); }

 private:
  Buffer<float> exposure_;
  MergePlanner planner_;
};

class Merger {
 public:
  RawProblem merge(const SplatTable& splats, uint32_t exposure, uint32_t merges, uint32_t merge_count, float unit,
                   float most_opacity) {
    const auto exposures = at<const float>(exposure, splats.count());
    return marshal(mergeSplats(splats, exposures, at<const Merge>(merges, merge_count), unit, most_opacity, merged_));
  }
  RawProblem beginRefit(const SplatTable& splats, bool antialiased, float most_opacity) {
    return marshal(refit_.emplace().begin(splats, merged_, antialiased, most_opacity));
  }
  /// How many merged splats the splats before this one have become. None of them may have been merged with a later one.
  uint32_t countBefore(uint32_t splat) const {
    return splat < merged_.owners.size() ? merged_.owners[splat] : merged_.splats.count();
  }
  uint32_t stepCount() const { return refit_->stepCount(); }
  RawProblem step() { return marshal(refit_->step()); }
  RawProblem copyResult(SplatTable& to) const {
    return marshal(to.copyFrom(refit_ ? refit_->result() : merged_.splats));
  }

 private:
  MergedCell merged_;
  std::optional<Refit> refit_;
};

class Floaters {
 public:
  RawProblem begin(const SplatTable& splats, float strength) { return marshal(finder_.begin(splats, strength)); }
  uint32_t step() { return finder_.step(); }
  RawProblem finish() {
    const auto kept = finder_.finish();
    kept_ = *kept;
    return marshal(kept);
  }
  uint32_t kept() const { return addressOf(kept_.data()); }
  uint32_t keptCount() const { return kept_.size(); }

 private:
  FloaterFinder finder_;
  std::span<const uint32_t> kept_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(simplify) {
  bindings::bindProblem();
  bindings::bindTable();
  bindings::bindSubject();
  emscripten::value_object<Cell>("Cell").field("end", &Cell::end).field("unit", &Cell::unit);
  emscripten::class_<Cutter>("Cutter")
      .constructor<>()
      .function("cut", &Cutter::cut)
      .function("cellCount", &Cutter::cellCount)
      .function("cell", &Cutter::cell)
      .function("members", &Cutter::members);
  emscripten::class_<Planner>("Planner")
      .constructor<>()
      .function("begin", &Planner::begin)
      .function("addLeaf", &Planner::addLeaf)
      .function("step", &Planner::step)
      .function("exposure", &Planner::exposure)
      .function("merges", &Planner::merges);
  emscripten::class_<Merger>("Merger")
      .constructor<>()
      .function("merge", &Merger::merge)
      .function("beginRefit", &Merger::beginRefit)
      .function("countBefore", &Merger::countBefore)
      .function("stepCount", &Merger::stepCount)
      .function("step", &Merger::step)
      .function("copyResult", &Merger::copyResult);
  emscripten::class_<Floaters>("Floaters")
      .constructor<>()
      .function("begin", &Floaters::begin)
      .function("step", &Floaters::step)
      .function("finish", &Floaters::finish)
      .function("kept", &Floaters::kept)
      .function("keptCount", &Floaters::keptCount);
}
