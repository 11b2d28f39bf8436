#pragma once

#include "common.hpp"
#include "formats/sog/tree_writer.hpp"
#include "formats/sog/writer.hpp"
#include "write/bisect.hpp"
#include "write/centre_index.hpp"
#include "write/encoder.hpp"

// The part of the `write` module that js/splat/write/sog/ drives.
namespace splatpack::bindings {

/// The window of bytes, which the allocator has aligned, as an array.
template <typename T>
T* windowOf(Encoder& encoder) {
  return reinterpret_cast<T*>(encoder.bytes());
}

inline void bindSogTree() {
  using emscripten::optional_override;
  using sog::TreeWriter;
  emscripten::function("holdForSog", optional_override([](Encoder& encoder, int version) {
                         encoder.holdAs(sog::ImageWriter::storeForm(version));
                       }));
  emscripten::class_<TreeWriter>("SogTree")
      .constructor<>()
      .function("endLevel", &TreeWriter::endLevel)
      .function("open", optional_override([](TreeWriter& tree, const Encoder& encoder, int depth) {
                  return marshal(tree.open(encoder.store(), depth));
                }))
      .function("measure", optional_override([](TreeWriter& tree, const Encoder& encoder, size_t first, size_t count) {
                  return addressOf(&tree.measure(encoder.store(), first, count));
                }))
      .function("leafCount", &TreeWriter::count)
      .function("leafBoundsAddress",
                optional_override([](TreeWriter& tree, size_t leaf) { return addressOf(&tree.bounds(leaf)); }));
}

/// A method that takes an encoder leaves a batch in its window.
inline void bindSogImages() {
  using emscripten::optional_override;
  using Images = sog::ImageWriter;
  emscripten::class_<Images>("SogImages")
      .constructor<>()
      .function("open", optional_override([](Images& images, const Encoder& encoder, const sog::TreeWriter& tree,
                                             size_t first, size_t count, int version) {
                  return marshal(images.open(encoder.store(), tree.ids().subspan(first, count), version));
                }))
      .function("survey", &Images::survey)
      .function("fit", &Images::fit)
      .function("listPoints", optional_override([](Images& images, Encoder& encoder, size_t first, size_t count) {
                  images.listPoints(first, count, windowOf<Point>(encoder));
                }))
      .function("orderAddress", optional_override([](Images& images) { return addressOf(images.order().data()); }))
      .function("drawSplats", optional_override([](Images& images, Encoder& encoder, size_t first, size_t count) {
                  images.drawSplats(first, count, PlaneWindow::kCapacity, encoder.drift(), windowOf<uint32_t>(encoder));
                }))
      .function("drawLabels", optional_override([](Images& images, Encoder& encoder, size_t first, size_t count) {
                  images.drawLabels(first, count, windowOf<uint32_t>(encoder));
                }))
      .function("drawCentroids", optional_override([](Images& images, Encoder& encoder, size_t first, size_t count) {
                  images.drawCentroids(first, count, windowOf<uint32_t>(encoder));
                }))
      .function("meanBoundsAddress", optional_override([](Images& images) { return addressOf(&images.meanBounds()); }))
      .function("peakOpacity", &Images::peakOpacity)
      .function("scalesAddress", optional_override([](Images& images) { return addressOf(&images.scales().values()); }))
      .function("colorsAddress", optional_override([](Images& images) { return addressOf(&images.colors().values()); }))
      .function("shAddress", optional_override([](Images& images) { return addressOf(&images.sh().values()); }))
      // The palette.
      .function("openPalette",
                optional_override([](Images& images, size_t entries) { return marshal(images.openPalette(entries)); }))
      .function("vectorWidth", optional_override([](Images& images) { return images.palette().sample().width(); }))
      .function("sampleCount", optional_override([](Images& images) { return images.palette().sample().count(); }))
      .function("sampleAddress", optional_override([](Images& images, size_t row) {
                  return addressOf(images.palette().sample().row(row));
                }))
      .function("sampleLabelsAddress",
                optional_override([](Images& images) { return addressOf(images.palette().sampleLabels().data()); }))
      .function("openCentres", optional_override([](Images& images, size_t count) {
                  return marshal(images.palette().centres().allocate(count, images.palette().sample().width()));
                }))
      .function("centresAddress",
                optional_override([](Images& images) { return addressOf(images.palette().centres().row(0)); }))
      .function("moveCentres",
                optional_override([](Images& images) { return marshal(images.palette().moveCentres()); }))
      .function("startLabels",
                optional_override([](Images& images) { return marshal(images.palette().startLabels()); }))
      .function("quantize", optional_override([](Images& images, Encoder& encoder, size_t first, size_t count) {
                  images.palette().quantize(first, count, windowOf<int16_t>(encoder));
                }))
      .function("labelsAddress",
                optional_override([](Images& images) { return addressOf(images.palette().labels().data()); }))
      .function("dropUnused", optional_override([](Images& images) { return marshal(images.palette().dropUnused()); }))
      .function("average", optional_override([](Images& images, size_t first, size_t count) {
                  images.palette().average(first, count);
                }))
      .function("fitPalette", optional_override([](Images& images) { return marshal(images.fitPalette()); }))
      .function("paletteSize", optional_override([](Images& images) { return images.palette().size(); }));
}

/// Points to be put in a SOG's order, on any thread.
class PointOrder {
 public:
  RawProblem open(size_t count) { return marshal(points_.allocate(count)); }
  uint32_t address() const { return addressOf(points_.data()); }
  void order(size_t first, size_t count) {
    orderSpatially(points_.span().subspan(first, count), sog::ImageWriter::kOrderRun);
  }

 private:
  Buffer<Point> points_;
};

/// The searches of a palette, on any thread.
class Clusters {
 public:
  RawProblem openPoints(size_t count, size_t width) {
    const Status points = points_.allocate(count, width);
    return marshal(points ? labels_.allocate(count) : points);
  }
  uint32_t pointsAddress() { return addressOf(points_.row(0)); }
  uint32_t labelsAddress() const { return addressOf(labels_.data()); }

  RawProblem openCentres(size_t count) { return marshal(centres_.allocate(count, points_.width())); }
  uint32_t centresAddress() { return addressOf(centres_.row(0)); }
  size_t centreCount() const { return centres_.count(); }

  RawProblem seed(size_t most) { return marshal(bisect(points_, most, SplitOrder::kByError, labels_, centres_)); }
  RawProblem buildIndex() { return marshal(index_.build(centres_)); }
  RawProblem improve(size_t count) { return marshal(index_.improve(points_, 0, labels_.span().first(count))); }

 private:
  Vectors points_;
  Buffer<uint32_t> labels_;
  Vectors centres_;
  CentreIndex index_;
};

inline void bindSogChores() {
  emscripten::class_<PointOrder>("PointOrder")
      .constructor<>()
      .function("open", &PointOrder::open)
      .function("address", &PointOrder::address)
      .function("order", &PointOrder::order);
  emscripten::class_<Clusters>("Clusters")
      .constructor<>()
      .function("openPoints", &Clusters::openPoints)
      .function("pointsAddress", &Clusters::pointsAddress)
      .function("labelsAddress", &Clusters::labelsAddress)
      .function("openCentres", &Clusters::openCentres)
      .function("centresAddress", &Clusters::centresAddress)
      .function("centreCount", &Clusters::centreCount)
      .function("seed", &Clusters::seed)
      .function("buildIndex", &Clusters::buildIndex)
      .function("improve", &Clusters::improve);
}

}  // namespace splatpack::bindings
