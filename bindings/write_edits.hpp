#pragma once

#include "common.hpp"
#include "edit/editor.hpp"
#include "formats/ply/further_reader.hpp"

// The part of the `write` module that js/splat/edit/ drives.
namespace splatpack::bindings {

inline stages::Keep keepOf(bool inverted) { return inverted ? stages::Keep::kFailing : stages::Keep::kPassing; }

/// Each method adds a stage.
inline void bindEdits() {
  using emscripten::optional_override;
  emscripten::class_<Edits>("Edits")
      .constructor<>()
      // The matrix is given row by row.
      .function("move", optional_override([](Edits& edits, double a, double b, double c, double d, double e, double f,
                                             double g, double h, double i, double scale, double x, double y, double z) {
                  edits.push_back(stages::move({{{a, b, c}, {d, e, f}, {g, h, i}}}, scale, {x, y, z}));
                }))
      .function("box", optional_override([](Edits& edits, double x0, double y0, double z0, double x1, double y1,
                                            double z1, bool inverted) {
                  edits.push_back(stages::box({x0, y0, z0}, {x1, y1, z1}, keepOf(inverted)));
                }))
      .function("sphere",
                optional_override([](Edits& edits, double x, double y, double z, double radius, bool inverted) {
                  edits.push_back(stages::sphere({x, y, z}, radius, keepOf(inverted)));
                }))
      .function("visible",
                optional_override([](Edits& edits, float opacity) { edits.push_back(stages::visible(opacity)); }))
      .function("range", optional_override(
                             [](Edits& edits, int measure, size_t component, double min, double max, bool inverted) {
                               edits.push_back(stages::range(static_cast<stages::Measure>(measure), component, min, max,
                                                             keepOf(inverted)));
                             }))
      .function("listed", optional_override([](Edits& edits, std::string bits, bool inverted) {
                  edits.push_back(stages::listed(std::move(bits), keepOf(inverted)));
                }))
      .function("skip", optional_override([](Edits& edits, size_t count) { edits.push_back(stages::skip(count)); }));
  emscripten::constant("maxTurnedShDegree", kMaxRotatedShDegree);
}

inline void bindEditor() {
  using emscripten::optional_override;
  emscripten::class_<Editor>("Editor")
      .constructor<>()
      .function("open", optional_override([](Editor& editor, int degree, size_t further_count) {
                  return marshal(editor.open(degree, further_count));
                }))
      .function("packedAddress", optional_override([](Editor& editor) { return addressOf(editor.packed()); }))
      .function("unpack", &Editor::unpack)
      .function("openArrays", optional_override([](Editor& editor, int degree, int kept_degree) {
                  return marshal(editor.openArrays(degree, kept_degree));
                }))
      .function("arrayAddress",
                optional_override([](Editor& editor, size_t plane) { return addressOf(editor.arrays().at(0)[plane]); }))
      .function("takeArrays", &Editor::takeArrays)
      .function("apply", &Editor::apply)
      .function("finish", &Editor::finish)
      .function("save", optional_override([](Editor& editor) { return marshal(editor.save()); }))
      .function("savedAddress", optional_override([](Editor& editor) { return addressOf(editor.saved().data()); }))
      .function("savedBytes", optional_override([](Editor& editor) { return editor.saved().size(); }))
      .function("restore", &Editor::restore)
      .function("openResult", optional_override([](Editor& editor) { return marshal(editor.openResult()); }))
      .function("resultAddress",
                optional_override([](Editor& editor, size_t plane) { return addressOf(editor.result().at(0)[plane]); }))
      .function("resultStride",
                optional_override([](Editor& editor, size_t plane) { return editor.result().stride(plane); }))
      .function("giveArrays", &Editor::giveArrays)
      .function("startPass", &Editor::startPass)
      .function("invalidCount", &Editor::invalidCount)
      .function("roundingAddress", optional_override([](Editor& editor) { return addressOf(&editor.rounding()); }));
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
}

inline void bindFurtherReader() {
  using emscripten::optional_override;
  using ply::FurtherReader;
  emscripten::class_<FurtherReader>("FurtherReader")
      .constructor<>()
      .function("open", optional_override([](FurtherReader& reader, const std::string& header) {
                  return marshal(reader.open(header));
                }))
      .function("hasLogits", &FurtherReader::hasLogits)
      .function("unreadCount", optional_override([](FurtherReader& reader) { return reader.unread().size(); }))
      .function("unreadLine",
                optional_override([](FurtherReader& reader, size_t index) { return reader.unread()[index]->line; }))
      // `Type::kNone` for a list.
      .function("unreadType", optional_override([](FurtherReader& reader, size_t index) {
                  const ply::Property& property = *reader.unread()[index];
                  return static_cast<int>(property.length_type == ply::Type::kNone ? property.type : ply::Type::kNone);
                }))
      .function("carry", &FurtherReader::carry)
      .function("isWide", &FurtherReader::isWide)
      .function("hasNormals", &FurtherReader::hasNormals)
      .function("wantsBytes", &FurtherReader::wantsBytes)
      .function("roomAddress",
                optional_override([](FurtherReader& reader, size_t bytes) { return addressOf(reader.room(bytes)); }))
      .function("read", &FurtherReader::read)
      .function("fill", optional_override([](FurtherReader& reader, Editor& editor) {
                  for (EditBlock& block : editor.blocks()) {
                    if (const Status filled = reader.fill(block); !filled) return marshal(filled);
                  }
                  return RawProblem{};
                }));
}

}  // namespace splatpack::bindings
