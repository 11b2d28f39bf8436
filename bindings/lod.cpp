#include <algorithm>

#include "common.hpp"
#include "lod/chooser.hpp"
#include "splat/layouts.hpp"

namespace {

using namespace splatpack;
using bindings::addressOf;
using bindings::marshal;
using bindings::RawProblem;

/// Each call that takes an array reads it from the window, which the caller has sized and filled.
class Chooser {
 public:
  RawProblem resizeWindow(uint32_t words) { return marshal(window_.allocate(words)); }
  uint32_t window() const { return addressOf(window_.data()); }

  RawProblem addTree(uint16_t id, uint32_t leaves, uint32_t levels, uint32_t files, int sibling) {
    return marshal(chooser_.addTree(id, {leaves, levels, files}, sibling));
  }
  /// The window holds the bounds, files, offsets and counts of the leaves from `first` on.
  void setLeaves(uint16_t id, uint32_t first, uint32_t leaves, uint32_t levels) {
    const size_t slots = size_t{leaves} * levels;
    const size_t corners = size_t{leaves} * 6;
    const uint32_t* runs = window_.data() + corners;
    chooser_.tree(id).setLeaves(first, {{reinterpret_cast<const float*>(window_.data()), corners},
                                        {reinterpret_cast<const int32_t*>(runs), slots},
                                        {runs + slots, slots},
                                        {runs + 2 * slots, slots}});
  }
  void removeTree(uint16_t id) { chooser_.removeTree(id); }

  void forgetGrid(uint16_t id, uint32_t leaf) { chooser_.tree(id).occupancy().forget(leaf); }
  bool beginGrid(uint16_t id, uint32_t leaf, uint32_t splats) {
    return chooser_.tree(id).occupancy().begin(leaf, splats);
  }
  /// The window holds an origin, and then `color`, `transformA` and `transformB` of at most a block of splats. Each is
  /// `stride` words after the one before.
  void addToGrid(uint16_t id, int layout, uint32_t splats, uint32_t stride) {
    const auto at = [&](size_t array) { return reinterpret_cast<uint8_t*>(window_.data() + array * stride); };
    const PlanePointers planes{at(1), at(2), at(3)};
    block_.count = splats;
    if (static_cast<Layout>(layout) == Layout::kCompact)
      decodeCompact(planes, block_);
    else if (static_cast<Layout>(layout) == Layout::kLarge)
      decodeLarge(planes, block_);
    else
      decodeTight(planes, *reinterpret_cast<const Vec3*>(at(0)), block_);
    chooser_.tree(id).occupancy().add(block_);
  }
  void finishGrid(uint16_t id) { chooser_.tree(id).occupancy().finish(); }

  /// The window holds the eyes.
  void setCameras(uint16_t id, uint32_t eyes, int level, bool is_solid) {
    chooser_.tree(id).setCameras({reinterpret_cast<const lod::Eye*>(window_.data()), eyes}, level, is_solid);
  }
  void choose(double budget) { chooser_.choose(static_cast<uint64_t>(std::clamp(budget, 0.0, 0x1p53))); }

  uint32_t fileStates(uint16_t id) { return addressOf(chooser_.tree(id).fileStates().data()); }
  uint32_t fileUses(uint16_t id) { return addressOf(chooser_.tree(id).fileUses().data()); }
  uint32_t runs(uint16_t id) { return addressOf(chooser_.tree(id).runs().data()); }
  uint32_t runCount(uint16_t id) { return chooser_.tree(id).runs().size(); }
  bool runsChanged(uint16_t id) { return chooser_.tree(id).runsChanged(); }

 private:
  Buffer<uint32_t> window_;
  lod::Chooser chooser_;
  Block block_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(lod) {
  bindings::bindProblem();
  emscripten::class_<Chooser>("Chooser")
      .constructor<>()
      .function("resizeWindow", &Chooser::resizeWindow)
      .function("window", &Chooser::window)
      .function("addTree", &Chooser::addTree)
      .function("setLeaves", &Chooser::setLeaves)
      .function("forgetGrid", &Chooser::forgetGrid)
      .function("removeTree", &Chooser::removeTree)
      .function("beginGrid", &Chooser::beginGrid)
      .function("addToGrid", &Chooser::addToGrid)
      .function("finishGrid", &Chooser::finishGrid)
      .function("setCameras", &Chooser::setCameras)
      .function("choose", &Chooser::choose)
      .function("fileStates", &Chooser::fileStates)
      .function("fileUses", &Chooser::fileUses)
      .function("runs", &Chooser::runs)
      .function("runCount", &Chooser::runCount)
      .function("runsChanged", &Chooser::runsChanged);
}
