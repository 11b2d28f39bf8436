#pragma once

#include "ops/open_scene.hpp"
#include "splatpack/write_options.hpp"
#include "write/encoder.hpp"

namespace splatpack {

class Writing;

/// What a file type holds, with the settings that the user chose, and the function that writes it.
struct FileFormat {
  SceneNeeds needs;
  Task<> (*write)(Writing& writing) = nullptr;
  /// How long its work takes once the scene has been read, where the reading takes 1.
  double weight = 0;

  float max_opacity = 1;
  ColorRange color_range{};

  // The traits that it has a place for, beside the axes of `needs`.
  bool (*records_axes)(std::string_view axes) = [](std::string_view) { return false; };
  bool records_comments = false;
  bool records_extras = false;

  /// Advice, and the option that it names.
  struct Hint {
    const char* option = "";
    const char* text = "";
  };
  /// For a warning that counts clamped opacities.
  Hint opacity_hint{};
  /// For a type that rounds positions: advice for a warning of that, and a distance that is always worth one.
  Hint drift_hint{};
  double noticeable_drift = std::numeric_limits<double>::infinity();

  /// For a type that keeps our comments, in which every trait but the extras can be stated.
  FileFormat& withMarkedComments() {
    records_axes = [](std::string_view) { return true; };
    records_comments = true;
    return *this;
  }
};

/// A scene on its way into a file, with the steps that several file types share.
class Writing {
 public:
  Writing(Scene& source, const FileFormat& type, const WriteOptions& settings, bool shares_sog)
      : context(source.context),
        scene(source),
        format(type),
        options(settings),
        uses_workers(shares_sog),
        progress(context.progress.addWork(type.weight)) {}

  Context& context;
  Scene& scene;
  const FileFormat& format;
  const WriteOptions& options;
  /// Whether the user wants a SOG's work shared among workers.
  bool uses_workers;
  Progress progress;
  Encoder encoder;
  /// Set by a writer that has met a target.
  std::optional<EncodedReport> encoded;

  /// Writes the file, and warns of all that it lacks. Under `strict`, invalid splats are an error.
  Task<> run(bool strict);

  /// Appends to the file.
  Task<> append(Bytes bytes) { return context.write("", bytes); }

  /// Appends each batch, as the bytes that `encode` makes of its blocks.
  Task<> appendBatches(std::function<size_t(const EditBlock&, Clamps&, uint8_t*)> encode);

  /// Moves the whole scene into the encoder's store. `name` starts the message for one that is too large.
  /// `on_batch` sees each batch.
  Task<> hold(SplatStore::FormatLimits limits, const char* name, std::function<void(Batch&)> on_batch = nullptr);

  /// Appends the splats that are held, as the bytes that `encode(first, count, out)` makes of each batch of them.
  Task<> appendHeld(Progress part, std::function<size_t(size_t, size_t, uint8_t*)> encode);

  /// The count, after a survey or a whole pass, for a type whose readers refuse a file with no splats.
  Expected<uint64_t> nonZeroCount() const;

 private:
  void warnOfLostTraits();
  Task<> refuseVisibleClamps();
  void warnOfClamps();
};

/// Returns a warning if colours or SH in a byte that has been stretched over `range` are noticeably coarse. `what`
/// starts its message.
std::optional<Error> describeCoarseBytes(double range, const char* what, FileFormat::Hint hint);

}  // namespace splatpack
