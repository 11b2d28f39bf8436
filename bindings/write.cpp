// Edits, and the writers of every splat file type. js/splat/edit/scene.ts and js/splat/write/ drive them.
#include "common.hpp"
#include "formats/glb/writer.hpp"
#include "formats/ksplat/writer.hpp"
#include "formats/ply/compressed_writer.hpp"
#include "formats/ply/plain_writer.hpp"
#include "formats/sog/tree_writer.hpp"
#include "formats/sog/writer.hpp"
#include "formats/splat/writer.hpp"
#include "formats/spz/writer.hpp"
#include "write/workbench.hpp"

namespace splatpack::bindings {
namespace {

using emscripten::optional_override;
using sog::ImageWriter;

void bindEdits() {
  emscripten::class_<Edits>("Edits")
      .constructor<>()
      .function("crop", optional_override([](Edits& edits, float x0, float y0, float z0, float x1, float y1, float z1) {
                  edits.crop = {{x0, y0, z0}, {x1, y1, z1}};
                }))
      .function("dropBelow", optional_override([](Edits& edits, float opacity) { edits.min_opacity = opacity; }))
      // The matrix is given row by row.
      .function("move", optional_override([](Edits& edits, double a, double b, double c, double d, double e, double f,
                                             double g, double h, double i, double scale, float x, float y, float z) {
                  edits.transform = Similarity({{{a, b, c}, {d, e, f}, {g, h, i}}}, scale, {x, y, z});
                  edits.scale = static_cast<float>(scale);
                }));
}

void bindWorkbench() {
  emscripten::class_<Workbench>("Workbench")
      .constructor<>()
      .function("open", optional_override([](Workbench& bench, int degree) { return marshal(bench.open(degree)); }))
      .function("startInput", optional_override([](Workbench& bench, int degree, const Edits& edits) {
                  return marshal(bench.editor().startInput(degree, edits));
                }))
      .function("inputAddress", optional_override([](Workbench& bench, size_t plane) {
                  return addressOf(bench.editor().input().at(0)[plane]);
                }))
      .function("edit", optional_override([](Workbench& bench, size_t count) { return bench.editor().apply(count); }))
      .function("planeAddress", optional_override([](Workbench& bench, size_t plane) {
                  return addressOf(bench.editor().output().at(0)[plane]);
                }))
      .function("planeStride",
                optional_override([](Workbench& bench, size_t plane) { return bench.editor().output().stride(plane); }))
      .function("bytesAddress", optional_override([](Workbench& bench) { return addressOf(bench.bytes()); }))
      .function("survey", &Workbench::survey)
      .function("boundsAddress", optional_override([](Workbench& bench) { return addressOf(&bench.bounds()); }))
      .function("peakOpacity", &Workbench::peakOpacity)
      .function("clamped", optional_override([](Workbench& bench, size_t attribute) {
                  return static_cast<double>(bench.clamps().counts[attribute]);
                }))
      .function("invalidCount", &Workbench::invalidCount)
      .function("hold", optional_override([](Workbench& bench, size_t count) { return marshal(bench.hold(count)); }))
      .function("heldBytes", optional_override([](Workbench& bench) { return bench.store().peakBytesPerSplat(); }));
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
}

/// Each leaves a batch in the workbench's window, and returns its size in bytes.
void bindRowWriters() {
  emscripten::function("plyRows", optional_override([](Workbench& bench, size_t count, bool linear_opacity) {
                         return bench.encode(count, [=](const Block& block, Clamps& clamps, uint8_t* out) {
                           return ply::writeRows(block, linear_opacity, clamps, out);
                         });
                       }));
  emscripten::function("glbRows", optional_override([](Workbench& bench, size_t count, bool is_linear) {
                         return bench.encode(count, [=](const Block& block, Clamps& clamps, uint8_t* out) {
                           return glb::writeRows(block, is_linear, clamps, out);
                         });
                       }));
  emscripten::function("splatRows", optional_override([](Workbench& bench, size_t count) {
                         return bench.encode(count, dot_splat::writeRows);
                       }));
  emscripten::function("ksplatRows", optional_override([](Workbench& bench, size_t count) {
                         return bench.encode(count, ksplat::writeRows);
                       }));
}

void bindSpz() {
  emscripten::function("spzArrays", &spz::writeBatch);
  emscripten::function("spzArrayAddress", optional_override([](Workbench& bench, size_t array) {
                         return addressOf(spz::arrayIn(bench, array));
                       }));
  emscripten::function("spzFractionalBits", &spz::chooseFractionalBits);
  emscripten::function("spzPositions", &spz::fixPositions);
}

void bindCompressedPly() {
  using ply::CompressedWriter;
  emscripten::function("holdForCompressedPly",
                       optional_override([](Workbench& bench) { bench.holdAs(ply::kCompressedForm); }));
  emscripten::class_<CompressedWriter>("CompressedPlyWriter")
      .constructor<>()
      .function("open", optional_override([](CompressedWriter& writer, const Workbench& bench) {
                  return marshal(writer.open(bench.store()));
                }))
      .function("write", optional_override([](CompressedWriter& writer, Workbench& bench, int table, size_t first,
                                              size_t count) {
                  return writer.write(static_cast<CompressedWriter::Table>(table), first, count, bench.bytes());
                }));
}

void bindKsplatBuckets() {
  using ksplat::BucketWriter;
  emscripten::function("holdForKsplat", optional_override([](Workbench& bench) { bench.holdAs(ksplat::kBucketForm); }));
  emscripten::class_<BucketWriter>("KsplatWriter")
      .constructor<>()
      .function("open", optional_override([](BucketWriter& writer, const Workbench& bench, int level) {
                  return marshal(writer.open(bench.store(), level));
                }))
      .function("fullBuckets", &BucketWriter::fullBuckets)
      .function("partialBuckets", &BucketWriter::partialBuckets)
      .function("shRange", &BucketWriter::shRange)
      .function("tablesAddress",
                optional_override([](BucketWriter& writer) { return addressOf(writer.bucketTables().data()); }))
      .function("write", optional_override([](BucketWriter& writer, Workbench& bench, size_t first, size_t count) {
                  return writer.write(first, count, bench.bytes());
                }));
  emscripten::constant("ksplatBucketSplats", BucketWriter::kBucketSplats);
  emscripten::constant("ksplatCubeSide", BucketWriter::kCubeSide);
  emscripten::constant("ksplatOffsetRange", BucketWriter::kOffsetRange);
}

ImageWriter::Image imageOf(int image) { return static_cast<ImageWriter::Image>(image); }

void bindSog() {
  using sog::TreeWriter;
  emscripten::function("holdForSog", optional_override([](Workbench& bench, int version) {
                         bench.holdAs(ImageWriter::storeForm(version));
                       }));
  emscripten::class_<TreeWriter>("SogTree")
      .constructor<>()
      .function("endLevel", &TreeWriter::endLevel)
      .function("open", optional_override([](TreeWriter& tree, const Workbench& bench, int depth) {
                  return marshal(tree.open(bench.store(), depth));
                }))
      .function("leafCount", &TreeWriter::count)
      .function("leafBoundsAddress",
                optional_override([](TreeWriter& tree, size_t leaf) { return addressOf(&tree.bounds(leaf)); }));
  emscripten::class_<ImageWriter>("SogImages")
      .constructor<>()
      .function("open", optional_override([](ImageWriter& images, const Workbench& bench, const TreeWriter& tree,
                                             size_t first, size_t count, int version, size_t palette_size) {
                  return marshal(images.open(bench.store(), tree.ids().subspan(first, count), version, palette_size));
                }))
      .function("step", optional_override([](ImageWriter& images) { return marshal(images.step()); }))
      .function("isReady", &ImageWriter::isReady)
      .function("meanBoundsAddress",
                optional_override([](ImageWriter& images) { return addressOf(&images.meanBounds()); }))
      .function("peakOpacity", &ImageWriter::peakOpacity)
      .function("paletteSize", &ImageWriter::paletteSize)
      .function("codebookAddress", optional_override([](ImageWriter& images, int image) {
                  return addressOf(&images.codebook(imageOf(image)).values());
                }))
      .function("width", optional_override([](ImageWriter& images, int image) { return images.width(imageOf(image)); }))
      .function("height",
                optional_override([](ImageWriter& images, int image) { return images.height(imageOf(image)); }))
      .function("draw",
                optional_override([](ImageWriter& images, int image) { return marshal(images.draw(imageOf(image))); }))
      .function("pixelsAddress",
                optional_override([](ImageWriter& images) { return addressOf(images.pixels().data()); }));
}

}  // namespace

EMSCRIPTEN_BINDINGS(write) {
  bindProblem();
  bindEdits();
  bindWorkbench();
  bindRowWriters();
  bindSpz();
  bindCompressedPly();
  bindKsplatBuckets();
  bindSog();
}

}  // namespace splatpack::bindings
