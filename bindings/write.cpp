// Edits, and the writers of every splat file type. js/splat/edit/scene.ts and js/splat/write/ drive them.
#include "common.hpp"
#include "edit/editor.hpp"
#include "formats/glb/writer.hpp"
#include "formats/ksplat/writer.hpp"
#include "formats/ply/compressed_writer.hpp"
#include "formats/ply/plain_writer.hpp"
#include "formats/sog/tree_writer.hpp"
#include "formats/sog/writer.hpp"
#include "formats/splat/writer.hpp"
#include "formats/spz/writer.hpp"

namespace splatpack::bindings {
namespace {

using sog::ImageWriter;

/// One scene on its way through: the editor's windows, and a window for the bytes that a batch becomes.
/// A method that takes a `count` works on that many splats of the editor's output, and returns the size of its bytes.
class Workbench {
 public:
  RawProblem open(int sh_degree) {
    if (Status opened = editor_.open(sh_degree); !opened) return marshal(opened);
    // No type has longer rows than PLY.
    return marshal(bytes_.allocate(kArrayRoom * (18 + shValues(sh_degree)) * sizeof(float)));
  }

  void crop(float x0, float y0, float z0, float x1, float y1, float z1) { next_.crop = {{x0, y0, z0}, {x1, y1, z1}}; }
  void dropBelow(float opacity) { next_.min_opacity = opacity; }
  /// The matrix is given row by row.
  void move(double a, double b, double c, double d, double e, double f, double g, double h, double i, double scale,
            float x, float y, float z) {
    next_.transform = Similarity({{{a, b, c}, {d, e, f}, {g, h, i}}}, scale, {x, y, z});
    next_.scale = static_cast<float>(scale);
  }
  /// Starts an input with the edits that were named since the last.
  RawProblem startInput(int sh_degree) { return marshal(editor_.startInput(sh_degree, std::exchange(next_, {}))); }
  uint32_t inputAddress(size_t plane) { return addressOf(editor_.input().at(0)[plane]); }
  size_t edit(size_t count) { return editor_.apply(count); }
  uint32_t planeAddress(size_t plane) { return addressOf(editor_.output().at(0)[plane]); }
  size_t planeStride(size_t plane) { return editor_.output().stride(plane); }

  void survey(size_t count) {
    editor_.readBlocks(count, [&](const Block& block) {
      growBounds(block, nullptr, bounds_);
      peak_opacity_ =
          std::max(peak_opacity_, *std::max_element(block.opacity.values, block.opacity.values + block.count));
    });
  }
  uint32_t boundsAddress() const { return addressOf(&bounds_); }
  float peakOpacity() const { return peak_opacity_; }
  double clamped(size_t attribute) const { return static_cast<double>(clamps_.counts[attribute]); }
  size_t invalidCount() const { return invalid_; }
  uint32_t bytesAddress() const { return addressOf(bytes_.data()); }

  size_t plyRows(size_t count, bool linear_opacity) {
    return rows(count,
                [&](const Block& block, uint8_t* out) { return ply::writeRows(block, linear_opacity, clamps_, out); });
  }
  size_t glbRows(size_t count, bool is_linear) {
    return rows(count,
                [&](const Block& block, uint8_t* out) { return glb::writeRows(block, is_linear, clamps_, out); });
  }
  size_t splatRows(size_t count) {
    return rows(count, [&](const Block& block, uint8_t* out) { return dot_splat::writeRows(block, clamps_, out); });
  }
  size_t ksplatRows(size_t count) {
    return rows(count, [&](const Block& block, uint8_t* out) { return ksplat::writeRows(block, clamps_, out); });
  }

  /// Each of SPZ's six arrays has a part of the window. Positions stay floats until their bounds are known.
  uint32_t spzArrayAddress(size_t array) { return addressOf(spzArray(array)); }
  void spzArrays(size_t count, int first_degree_bits, int higher_degree_bits) {
    size_t at = 0;
    invalid_ += editor_.readBlocks(count, [&](const Block& block) {
      growBounds(block, nullptr, bounds_);
      spz::writeAttributes(block, {first_degree_bits, higher_degree_bits}, clamps_,
                           {spzArray(0) + 12 * at, spzArray(1) + at, spzArray(2) + 3 * at, spzArray(3) + 3 * at,
                            spzArray(4) + 4 * at, spzArray(5) + shValues(block.sh_degree) * at});
      at += block.count;
    });
  }
  /// Turns the floats at the start of the window into fixed point, in place.
  void spzPositions(size_t floats, int fractional_bits) {
    spz::writePositions(bytes_.data(), floats, fractional_bits, clamps_, bytes_.data());
  }

  void holdForCompressedPly() { store_ = {editor_.shDegree(), ply::kCompressedForm}; }
  void holdForKsplat() { store_ = {editor_.shDegree(), ksplat::kBucketForm}; }
  void holdForSog(int version) { store_ = {editor_.shDegree(), ImageWriter::storeForm(version)}; }
  RawProblem hold(size_t count) {
    Status status;
    invalid_ += editor_.readBlocks(count, [&](const Block& block) {
      if (status) status = store_.add(block, clamps_);
    });
    return marshal(status);
  }

  const SplatStore& store() const { return store_; }
  uint8_t* bytes() { return bytes_.data(); }

 private:
  /// Rows in the window, with those that a writer may spill into.
  static constexpr size_t kArrayRoom = PlaneWindow::kCapacity + 16;

  uint8_t* spzArray(size_t array) {
    constexpr size_t kBytesBefore[] = {0, 12, 13, 16, 19, 23};
    return bytes_.data() + kBytesBefore[array] * kArrayRoom;
  }

  template <typename Write>
  size_t rows(size_t count, const Write& write) {
    size_t size = 0;
    invalid_ += editor_.readBlocks(count, [&](const Block& block) { size += write(block, bytes_.data() + size); });
    return size;
  }

  Editor editor_;
  Edits next_;
  Buffer<uint8_t> bytes_;
  Bounds bounds_;
  float peak_opacity_ = 0;
  Clamps clamps_;
  size_t invalid_ = 0;
  SplatStore store_{0, {}};
};

/// The order of the splats in a SOG, or in all the files of a streamed one.
class SogOrder {
 public:
  RawProblem single(const Workbench& bench) { return marshal(spatialIds(bench.store(), ImageWriter::kOrderRun, ids_)); }
  void endLevel(uint32_t end) { level_ends_.push_back(end); }
  RawProblem tree(const Workbench& bench, int depth) { return marshal(tree_.open(bench.store(), level_ends_, depth)); }
  size_t leafCount(size_t leaf, size_t level) const { return tree_.count(leaf, level); }
  uint32_t leafBoundsAddress(size_t leaf) const { return addressOf(&tree_.bounds(leaf)); }
  std::span<const uint32_t> ids() const { return level_ends_.empty() ? ids_.span() : tree_.ids(); }

 private:
  Buffer<uint32_t> ids_;
  std::vector<uint32_t> level_ends_;
  sog::TreeWriter tree_;
};

class SogImages {
 public:
  /// Starts on `count` splats of the order, from `first`, and lets go of any before.
  RawProblem open(const Workbench& bench, const SogOrder& order, size_t first, size_t count, int version,
                  size_t palette_size) {
    writer_ = {};
    return marshal(writer_.open(bench.store(), order.ids().subspan(first, count), version, palette_size));
  }
  RawProblem step() {
    const Result<bool> more = writer_.step();
    is_ready_ = !*more;
    return marshal(more);
  }
  bool isReady() const { return is_ready_; }
  uint32_t meanBoundsAddress() const { return addressOf(&writer_.meanBounds()); }
  float peakOpacity() const { return writer_.peakOpacity(); }
  size_t paletteSize() const { return writer_.paletteSize(); }
  uint32_t codebookAddress(int image) const { return addressOf(&writer_.codebook(imageOf(image)).values()); }
  size_t width(int image) const { return writer_.width(imageOf(image)); }
  size_t height(int image) const { return writer_.height(imageOf(image)); }
  RawProblem draw(int image) { return marshal(writer_.draw(imageOf(image))); }
  uint32_t pixelsAddress() const { return addressOf(writer_.pixels().data()); }

 private:
  static ImageWriter::Image imageOf(int image) { return static_cast<ImageWriter::Image>(image); }

  ImageWriter writer_;
  bool is_ready_ = false;
};

void bindWorkbench() {
  emscripten::class_<Workbench>("Workbench")
      .constructor<>()
      .function("open", &Workbench::open)
      .function("crop", &Workbench::crop)
      .function("dropBelow", &Workbench::dropBelow)
      .function("move", &Workbench::move)
      .function("startInput", &Workbench::startInput)
      .function("inputAddress", &Workbench::inputAddress)
      .function("edit", &Workbench::edit)
      .function("planeAddress", &Workbench::planeAddress)
      .function("planeStride", &Workbench::planeStride)
      .function("survey", &Workbench::survey)
      .function("boundsAddress", &Workbench::boundsAddress)
      .function("peakOpacity", &Workbench::peakOpacity)
      .function("clamped", &Workbench::clamped)
      .function("invalidCount", &Workbench::invalidCount)
      .function("bytesAddress", &Workbench::bytesAddress)
      .function("plyRows", &Workbench::plyRows)
      .function("glbRows", &Workbench::glbRows)
      .function("splatRows", &Workbench::splatRows)
      .function("ksplatRows", &Workbench::ksplatRows)
      .function("spzArrayAddress", &Workbench::spzArrayAddress)
      .function("spzArrays", &Workbench::spzArrays)
      .function("spzPositions", &Workbench::spzPositions)
      .function("holdForCompressedPly", &Workbench::holdForCompressedPly)
      .function("holdForKsplat", &Workbench::holdForKsplat)
      .function("holdForSog", &Workbench::holdForSog)
      .function("hold", &Workbench::hold);
  emscripten::function("spzFractionalBits", &spz::chooseFractionalBits);
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
}

void bindReorderingWriters() {
  using emscripten::optional_override;
  using ksplat::BucketWriter;
  using ply::CompressedWriter;
  emscripten::class_<CompressedWriter>("CompressedPlyWriter")
      .constructor<>()
      .function("open", optional_override([](CompressedWriter& writer, const Workbench& bench) {
                  return marshal(writer.open(bench.store()));
                }))
      .function("write", optional_override([](CompressedWriter& writer, Workbench& bench, int table, size_t first,
                                              size_t count) {
                  return writer.write(static_cast<CompressedWriter::Table>(table), first, count, bench.bytes());
                }));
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

  emscripten::class_<SogOrder>("SogOrder")
      .constructor<>()
      .function("single", &SogOrder::single)
      .function("endLevel", &SogOrder::endLevel)
      .function("tree", &SogOrder::tree)
      .function("leafCount", &SogOrder::leafCount)
      .function("leafBoundsAddress", &SogOrder::leafBoundsAddress);
  emscripten::class_<SogImages>("SogImages")
      .constructor<>()
      .function("open", &SogImages::open)
      .function("step", &SogImages::step)
      .function("isReady", &SogImages::isReady)
      .function("meanBoundsAddress", &SogImages::meanBoundsAddress)
      .function("peakOpacity", &SogImages::peakOpacity)
      .function("paletteSize", &SogImages::paletteSize)
      .function("codebookAddress", &SogImages::codebookAddress)
      .function("width", &SogImages::width)
      .function("height", &SogImages::height)
      .function("draw", &SogImages::draw)
      .function("pixelsAddress", &SogImages::pixelsAddress);
}

}  // namespace

EMSCRIPTEN_BINDINGS(write) {
  bindProblem();
  bindWorkbench();
  bindReorderingWriters();
}

}  // namespace splatpack::bindings
