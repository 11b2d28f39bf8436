#include <vector>

#include "common.hpp"
#include "sort/depth_sorter.hpp"

namespace {

using namespace splatpack;
using bindings::marshal;
using bindings::RawProblem;

/// Each call that takes an array reads it from the window, which the caller has sized and filled.
class Sorter {
 public:
  RawProblem reserveWindow(uint32_t words) {
    return words <= window_.size() ? RawProblem{} : marshal(window_.allocate(words));
  }
  uint32_t window() const { return bindings::addressOf(window_.data()); }

  /// Ids are small and used again. A count of zero frees the source.
  RawProblem resizeSource(uint32_t id, uint32_t count) {
    if (id >= sources_.size()) sources_.resize(id + 1);
    return marshal(sources_[id].allocate(count));
  }

  RawProblem setCentres(uint32_t id, uint32_t first, uint32_t count, bool tight) {
    return marshal(sources_[id].set(first, window_.span().first(size_t{count} * 4), tight));
  }

  /// The window holds the runs, then the transforms.
  RawProblem sort(uint32_t run_count, uint32_t transform_count, bool radial) {
    const auto* runs = reinterpret_cast<const SortRun*>(window_.data());
    const auto* transforms = reinterpret_cast<const ViewTransform*>(runs + run_count);
    return marshal(sorter_.sort(sources_, {runs, run_count}, {transforms, transform_count}, radial));
  }

  uint32_t order() const { return bindings::addressOf(sorter_.order().data()); }
  uint32_t count() const { return sorter_.order().size(); }

 private:
  Buffer<uint32_t> window_;
  std::vector<Centres> sources_;
  DepthSorter sorter_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(sort) {
  bindings::bindProblem();
  emscripten::class_<Sorter>("Sorter")
      .constructor<>()
      .function("reserveWindow", &Sorter::reserveWindow)
      .function("window", &Sorter::window)
      .function("resizeSource", &Sorter::resizeSource)
      .function("setCentres", &Sorter::setCentres)
      .function("sort", &Sorter::sort)
      .function("order", &Sorter::order)
      .function("count", &Sorter::count);
}
