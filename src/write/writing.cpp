#include "write/writing.hpp"

#include "core/decimal.hpp"
#include "core/unicode.hpp"
#include "scene/comments.hpp"

namespace splatpack {

Task<> Writing::run(bool strict) {
  warnOfLostTraits();
  scene.max_opacity = format.max_opacity;
  if (format.color_range != ColorRange{}) scene.clamp_error.emplace(format.color_range);
  co_await scene.start();
  co_await encoder.open(scene.batch());
  co_await format.write(*this);

  if (scene.invalidCount() > 0) {
    const Error invalid = invalidSplats(scene.invalidCount(), *scene.count());
    if (strict) co_await fail(invalid);
    context.host.warn(invalid);
  }
  if (const std::optional<Error> drift = describeDrift(encoder.drift(), format.needs.name, format.noticeable_drift)) {
    const Error warning = withHint(*drift, format.drift_hint.option, format.drift_hint.text);
    if (isVisibleDrift(encoder.drift())) {
      co_await scene.refuseLoss(warning);
    } else {
      context.host.warn(warning);
    }
  }
  co_await refuseVisibleClamps();
  encoder.clamps().counts[Clamps::kOpacity] += scene.limitedCount();
  warnOfClamps();
}

void Writing::warnOfLostTraits() {
  const std::string& name = format.needs.name;
  const Traits& traits = scene.traits;
  if (scene.format.sh_degree < scene.source_sh_degree) {
    context.warn(code::kShDropped, name, " holds SH up to degree ", scene.format.sh_degree,
                 ", and the scene has degree ", scene.source_sh_degree, ". The rest was dropped.");
  }
  if (traits.axes != format.needs.axes && !format.records_axes(traits.axes)) {
    context.warn(code::kPrecisionLost, name, " cannot record the axes ", traits.axes,
                 ", so readers will take them for ", *format.needs.axes, ".");
  }
  const std::vector<std::string> comments = freeComments(traits);
  if (!comments.empty() && !format.records_comments) {
    context.warn(code::kDataDropped, name, " cannot store the comments ", listNames(comments), ".");
  }
  if (!traits.extras.empty() && !format.records_extras) {
    context.warn(code::kDataDropped, name, " cannot store the scene's extras. Write SOG or GLB to keep them.");
  }
}

Task<> Writing::refuseVisibleClamps() {
  // Most captures have some colours outside 0 to 1. Clamping those of real scenes gave errors of up to 0.022.
  constexpr double kMaxMeanError = 1.0 / 16;
  const double error = scene.clamp_error ? scene.clamp_error->mean() : 0;
  if (error <= kMaxMeanError || scene.allows_loss) co_return;
  const Error loss = makeError(code::kValuesClamped, format.needs.name,
                               " cannot hold this scene's range of colours. Clamping would change them by ",
                               toDecimal(error, 2), " on average, where white is 1.");
  co_await scene.refuseLoss(withHint(loss, "", "Write SOG, PLY or GLB."));
}

void Writing::warnOfClamps() {
  constexpr const char* kNames[Clamps::kAttributeCount] = {"position", "scale", "colour", "opacity", "SH"};
  const auto& counts = encoder.clamps().counts;
  uint64_t total = 0;
  std::string list;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) list += text({total > 0 ? ", " : "", counts[i], " ", kNames[i]});
    total += counts[i];
  }
  if (total == 0) return;
  const auto [option, hint] = counts[Clamps::kOpacity] > 0 ? format.opacity_hint : FileFormat::Hint{};
  context.host.warn(withHint(makeError(code::kValuesClamped, total, total == 1 ? " value was" : " values were",
                                       " clamped to fit ", format.needs.name, ": ", list, "."),
                             option, hint));
}

Task<> Writing::appendBatches(std::function<size_t(const EditBlock&, Clamps&, uint8_t*)> encode) {
  while (true) {
    const bool has_more = co_await scene.next();
    if (!has_more) break;
    const Bytes bytes(encoder.bytes(), encoder.encode(encode));
    co_await append(bytes);
  }
}

Task<> Writing::hold(SplatStore::FormatLimits limits, const char* name, std::function<void(Batch&)> on_batch) {
  // Of a WASM heap's 4 GiB, the rest is for what does not grow with the scene. Natively, a splat's id has 32 bits.
  constexpr uint64_t kWasmHeldBytes = uint64_t{7} << 29;
  encoder.holdAs(limits);
  const uint64_t max_count = sizeof(void*) == 4 ? kWasmHeldBytes / encoder.store().peakBytesPerSplat() : UINT32_MAX;
  while (true) {
    if (scene.count().value_or(encoder.store().count()) > max_count) {
      const std::string actual = scene.count() ? text({*scene.count()}) : "more";
      const Error error =
          makeError(code::kLimitExceeded, name, " is sorted in memory, which holds at most ", max_count,
                    " splats at SH degree ", scene.format.sh_degree, ", and the scene has ", actual, ".");
      co_await fail(withHint(error, "maxShDegree", "Lower maxShDegree, crop the scene, or write PLY or SPZ."));
    }
    const bool has_more = co_await scene.next();
    if (!has_more) break;
    if (on_batch) on_batch(scene.batch());
    co_await encoder.hold();
  }
  progress.set(0.0);
}

Task<> Writing::appendHeld(Progress part, std::function<size_t(size_t, size_t, uint8_t*)> encode) {
  const size_t count = encoder.store().count();
  for (size_t first = 0; first < count; first += Batch::kCapacity) {
    const size_t size = std::min(Batch::kCapacity, count - first);
    const Bytes bytes(encoder.bytes(), encode(first, size, encoder.bytes()));
    co_await append(bytes);
    part.set(first + size, count);
    co_await context.host.pause();
  }
}

Expected<uint64_t> Writing::nonZeroCount() const {
  if (*scene.count() == 0) return scene.cannotBeEmpty(format.needs.name);
  return *scene.count();
}

std::optional<Error> describeCoarseBytes(double range, const char* what, FileFormat::Hint hint) {
  // Eight of the 255 levels of a display.
  constexpr double kNoticeableError = 1.0 / 32;
  const double error = range / 255 / 2;
  if (error <= kNoticeableError) return std::nullopt;
  return withHint(makeError(code::kPrecisionLost, what, " in 8 bits, and the values span ", toDecimal(range, 2),
                            ", so they are off by up to ", toDecimal(error, 2), "."),
                  hint.option, hint.text);
}

}  // namespace splatpack
