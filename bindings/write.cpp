// Edits, and the writers of every splat file type. js/splat/edit/ and js/splat/write/ drive them.
#include "formats/glb/writer.hpp"
#include "formats/ksplat/writer.hpp"
#include "formats/ply/compressed_writer.hpp"
#include "formats/ply/plain_writer.hpp"
#include "formats/splat/writer.hpp"
#include "formats/spz/writer.hpp"
#include "write_edits.hpp"
#include "write_sog.hpp"

namespace splatpack::bindings {
namespace {

using emscripten::optional_override;

void bindEncoder() {
  emscripten::class_<Encoder>("Encoder")
      .constructor<>()
      .function("open",
                optional_override([](Encoder& encoder, Editor& editor) { return marshal(encoder.open(editor)); }))
      .function("bytesAddress", optional_override([](Encoder& encoder) { return addressOf(encoder.bytes()); }))
      .function("survey", &Encoder::survey)
      .function("boundsAddress", optional_override([](Encoder& encoder) { return addressOf(&encoder.bounds()); }))
      .function("peakOpacity", &Encoder::peakOpacity)
      .function("clamped", optional_override([](Encoder& encoder, size_t attribute) {
                  return static_cast<double>(encoder.clamps().counts[attribute]);
                }))
      .function("driftAddress", optional_override([](Encoder& encoder) { return addressOf(&encoder.drift()); }))
      .function("hold", optional_override([](Encoder& encoder) { return marshal(encoder.hold()); }))
      .function("heldBytes", optional_override([](Encoder& encoder) { return encoder.store().peakBytesPerSplat(); }));
}

/// Each leaves the batch in the encoder's window, and returns its size in bytes.
void bindRowWriters() {
  emscripten::class_<ply::RowWriter>("PlyRows")
      .constructor<bool>()
      .function("addColumn",
                optional_override([](ply::RowWriter& rows, int type) { rows.addColumn(static_cast<ply::Type>(type)); }))
      .function("write", optional_override([](ply::RowWriter& rows, Encoder& encoder) {
                  return encoder.encode([&](const EditBlock& block, Clamps& clamps, uint8_t* out) {
                    return rows.write(block, clamps, out);
                  });
                }));
  emscripten::function("glbRows", optional_override([](Encoder& encoder, bool is_linear) {
                         return encoder.encode([=](const Block& block, Clamps& clamps, uint8_t* out) {
                           return glb::writeRows(block, is_linear, clamps, out);
                         });
                       }));
  emscripten::function("splatRows",
                       optional_override([](Encoder& encoder) { return encoder.encode(dot_splat::writeRows); }));
  emscripten::function("ksplatRows",
                       optional_override([](Encoder& encoder) { return encoder.encode(ksplat::writeRows); }));
}

void bindSpz() {
  emscripten::function("spzArrays", &spz::writeBatch);
  emscripten::function("spzArrayAddress", optional_override([](Encoder& encoder, size_t array) {
                         return addressOf(spz::arrayIn(encoder, array));
                       }));
  emscripten::function("spzFractionalBits", &spz::chooseFractionalBits);
  emscripten::function("spzPositions", &spz::fixPositions);
}

void bindCompressedPly() {
  using ply::CompressedWriter;
  emscripten::function("holdForCompressedPly",
                       optional_override([](Encoder& encoder) { encoder.holdAs(ply::kCompressedForm); }));
  emscripten::class_<CompressedWriter>("CompressedPlyWriter")
      .constructor<>()
      .function("open", optional_override([](CompressedWriter& writer, const Encoder& encoder) {
                  return marshal(writer.open(encoder.store()));
                }))
      .function("colorRange", &CompressedWriter::colorRange)
      .function("write", optional_override(
                             [](CompressedWriter& writer, Encoder& encoder, int table, size_t first, size_t count) {
                               return writer.write(static_cast<CompressedWriter::Table>(table), first, count,
                                                   encoder.drift(), encoder.bytes());
                             }));
}

void bindKsplatBuckets() {
  using ksplat::BucketWriter;
  emscripten::function("holdForKsplat",
                       optional_override([](Encoder& encoder) { encoder.holdAs(ksplat::kBucketForm); }));
  emscripten::class_<BucketWriter>("KsplatWriter")
      .constructor<>()
      .function("open", optional_override([](BucketWriter& writer, const Encoder& encoder, int level) {
                  return marshal(writer.open(encoder.store(), level));
                }))
      .function("fullBuckets", &BucketWriter::fullBuckets)
      .function("partialBuckets", &BucketWriter::partialBuckets)
      .function("shRange", &BucketWriter::shRange)
      .function("tablesAddress",
                optional_override([](BucketWriter& writer) { return addressOf(writer.bucketTables().data()); }))
      .function("write", optional_override([](BucketWriter& writer, Encoder& encoder, size_t first, size_t count) {
                  return writer.write(first, count, encoder.drift(), encoder.bytes());
                }));
  emscripten::constant("ksplatBucketSplats", BucketWriter::kBucketSplats);
  emscripten::constant("ksplatCubeSide", BucketWriter::kCubeSide);
  emscripten::constant("ksplatOffsetRange", BucketWriter::kOffsetRange);
}

}  // namespace

EMSCRIPTEN_BINDINGS(write) {
  bindProblem();
  bindEdits();
  bindEditor();
  bindFurtherReader();
  bindEncoder();
  bindRowWriters();
  bindSpz();
  bindCompressedPly();
  bindKsplatBuckets();
  bindSogTree();
  bindSogImages();
  bindSogChores();
}

}  // namespace splatpack::bindings
