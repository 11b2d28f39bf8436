#include "formats/sog/rate_images.hpp"

#include "raster/sh_basis.hpp"

namespace splatpack::sog {
namespace {

using namespace rate;
using Three = std::array<float, 3>;

/// Green comes first, since the others may be predicted from it.
constexpr size_t kChannelOrder[] = {1, 0, 2};
constexpr size_t kAlpha = 3;
/// The finest grid of a byte has steps of at most 2 to this power.
constexpr int kMaxByteShift = 4;
constexpr uint32_t kOpaque = 0xFF000000;

float square(float value) { return value * value; }

float dcOf(float color) { return (color - 0.5F) / kShC0; }

/// Converts between a unit quaternion whose w is largest, and its three bytes as fractions.
struct RotationCodes {
  int version;

  Three encode(const Quaternion& q) const {
    if (version == 2) return {127.5F + kSteps * q[0], 127.5F + kSteps * q[1], 127.5F + kSteps * q[2]};
    const double sine = std::sqrt(square(q[0]) + square(q[1]) + square(q[2]));
    const auto factor = static_cast<float>(sine > 1e-12 ? std::atan2(sine, double{q[3]}) / sine / kHalfAngleStep : 0);
    return {128 + factor * q[0], 128 + factor * q[1], 128 + factor * q[2]};
  }

  Quaternion decode(const Three& codes) const {
    Quaternion q{};
    for (size_t i = 0; i < 3; ++i)
      q[i] = version == 2 ? (codes[i] - 127.5F) / kSteps : (codes[i] - 128) * kHalfAngleStep;
    const float squared_length = square(q[0]) + square(q[1]) + square(q[2]);
    if (version == 2) return {q[0], q[1], q[2], std::sqrt(std::max(0.0F, 1 - squared_length))};
    const double angle = std::max(std::sqrt(double{squared_length}), 1e-12);
    const auto factor = static_cast<float>(std::sin(angle) / angle);
    return {factor * q[0], factor * q[1], factor * q[2], static_cast<float>(std::cos(angle))};
  }

  static constexpr float kSteps = 255 / std::numbers::sqrt2_v<float>;
  static constexpr float kHalfAngleStep = std::numbers::pi_v<float> / 254;
};

/// The error in bits as a quadratic form in a rotation's three codes.
std::array<float, 6> rotationForm(const CanonicalSplat& splat, const RotationCodes& codec, const Three& codes) {
  // A large turn about an axis that does not matter is not linear in the codes, and would tilt the axes that do.
  constexpr float kMinShare = 0.01F;
  const Quaternion inverse{-splat.rotation[0], -splat.rotation[1], -splat.rotation[2], splat.rotation[3]};
  // The vector of each is half the turn about the splat's own axes that one more code makes.
  std::array<Quaternion, 3> rotations;
  for (size_t i = 0; i < 3; ++i) {
    Three next = codes;
    ++next[i];
    rotations[i] = product(inverse, codec.decode(next));
  }
  std::array<float, 6> form{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const float weight =
        4 * (splat.sensitivity.rotation[axis] + kMinShare * std::ranges::max(splat.sensitivity.rotation));
    for (size_t i = 0; i < 3; ++i) {
      form[i] += weight * rotations[i][axis] * rotations[i][axis];
      form[3 + i] += weight * rotations[i][axis] * rotations[(i + 1) % 3][axis];
    }
  }
  return form;
}

}  // namespace

class RateImages::Pixel {
 public:
  Pixel(RateImages& images, Image image, size_t at)
      : channels_(images.channels_[image]), pixel_(images.pixels_[image][at]), prediction_(predictionOf(image)) {
    const size_t distance = at % images.width() == 0 ? images.width() : 1;
    if (prediction_.uses_previous) previous_ = at > 0 ? images.pixels_[image][at - distance] : kOpaque;
    pixel_ = 0;
  }

  int predicted(size_t channel) const {
    const bool follows_green = prediction_.uses_green && (channel == 0 || channel == 2);
    return byteOf(previous_, channel) + (follows_green ? byteOf(pixel_, 1) - byteOf(previous_, 1) : 0);
  }
  const Channel& costs(size_t channel) const { return channels_[channel]; }

  void set(size_t channel, int code) {
    channels_[channel].count(code - predicted(channel));
    pixel_ |= static_cast<uint32_t>(code) << (8 * channel);
  }

  /// Returns the byte with the least `error(code)` and bits. It must then be set.
  template <typename Error>
  int choose(size_t channel, Wanted wanted, const Error& error) const {
    const int prediction = predicted(channel);
    return chooseCode(wanted, prediction, 255, kMaxByteShift,
                      [&](int code) { return error(code) + channels_[channel].bits(code - prediction); });
  }

 private:
  static int byteOf(uint32_t pixel, size_t channel) { return static_cast<int>(pixel >> (8 * channel) & 255); }

  std::array<Channel, 4>& channels_;
  uint32_t& pixel_;
  webp::Prediction prediction_;
  uint32_t previous_ = 0;
};

webp::Prediction RateImages::predictionOf(Image image) {
  // Neighbours have similar places and colours. Their shapes differ by so much that prediction would add bits.
  return {.uses_previous = image == kMeansLow || image == kMeansHigh || image == kColors,
          .uses_green = image == kScales || image == kColors};
}

void RateImages::roundPosition(size_t at, CanonicalSplat& splat) {
  constexpr int kMaxShift = 12;
  const MeanGrid& grid = layout_.grid;
  Three codes, steps;
  for (size_t axis = 0; axis < 3; ++axis) {
    codes[axis] =
        static_cast<float>(std::clamp<double>(grid.codeOf(axis, splat.position[axis]), 0, MeanGrid::kLargestCode));
    steps[axis] = std::min(grid.stepAt(axis, splat.position[axis]) / splat.size(), 1e3F);
  }
  std::array<float, 6> form = splat.sensitivity.position;
  for (size_t i = 0; i < 3; ++i) {
    form[i] *= steps[i] * steps[i];
    form[3 + i] *= steps[i] * steps[(i + 1) % 3];
  }
  CoupledRounding rounding(codes, form);
  Pixel low(*this, kMeansLow, at), high(*this, kMeansHigh, at);
  for (size_t axis = 0; axis < 3; ++axis) {
    const Wanted wanted = rounding.wanted(axis);
    const int predicted = high.predicted(axis) << 8 | low.predicted(axis);
    const int code = chooseCode(wanted, predicted, MeanGrid::kLargestCode, kMaxShift, [&](int one) {
      return wanted.weight * square(static_cast<float>(one) - wanted.code) + low.costs(axis).bits(one - predicted) +
             high.costs(axis).bits((one >> 8) - (predicted >> 8));
    });
    rounding.choose(axis, code);
    low.set(axis, code & 255);
    high.set(axis, code >> 8);
    splat.position[axis] = grid.coordinateOf(axis, code);
  }
  low.set(kAlpha, 255);
  high.set(kAlpha, 255);
}

void RateImages::roundRotation(size_t at, CanonicalSplat& splat) {
  // Version 2 computes w from the other three, so they must leave room for it.
  constexpr float kMinW = 0.25F;
  const RotationCodes codec{version_};
  const Three exact = codec.encode(splat.rotation);
  CoupledRounding rounding(exact, rotationForm(splat, codec, exact));
  Pixel pixel(*this, kQuats, at);
  Three codes;
  for (size_t i = 0; i < 3; ++i) {
    const Wanted wanted = rounding.wanted(i);
    const int code =
        pixel.choose(i, wanted, [&](int one) { return wanted.weight * square(static_cast<float>(one) - wanted.code); });
    rounding.choose(i, code);
    codes[i] = static_cast<float>(code);
  }
  if (codec.decode(codes)[3] < kMinW) {
    for (size_t i = 0; i < 3; ++i) codes[i] = std::clamp(std::round(exact[i]), 0.0F, 255.0F);
  }
  for (size_t i = 0; i < 3; ++i) pixel.set(i, static_cast<int>(codes[i]));
  pixel.set(kAlpha, version_ == 2 ? kFirstRotationMode : 255);
  splat.rotation = codec.decode(codes);
}

void RateImages::roundScale(size_t at, CanonicalSplat& splat) {
  const auto logs = std::bit_cast<std::array<float, 4>>(log(Float4(splat.scale[0], splat.scale[1], splat.scale[2], 1)));
  const float inverse_size = 1 / splat.size();
  Pixel pixel(*this, kScales, at);
  Three rounded;
  for (const size_t axis : kChannelOrder) {
    const float variance = square(splat.scale[axis] * inverse_size);
    const auto error = [&](int code) {
      return splat.sensitivity.variance[axis] * square(square(scales_[code] * inverse_size) - variance);
    };
    // A flat splat stays flat.
    const bool is_flat = logs[axis] < kFlatLogScale + 0.01F;
    const int code =
        is_flat ? 0 : pixel.choose(axis, log_scales_.wanted(logs[axis], splat.logScaleWeight(axis)), error);
    pixel.set(axis, code);
    rounded[axis] = scales_[code];
  }
  pixel.set(kAlpha, 255);
  splat.scale = rounded;
}

Three RateImages::lostColor(uint32_t id) const {
  const Sensitivity& sensitivity = weighed_.sensitivities[id];
  const Vector3 sum = Vector3::broadcast(sensitivity.direction) * (1 / sensitivity.color);
  const float focus = std::min(sqrt(dot(sum, sum)).lane<0>(), 1.0F);
  if (weighed_.splats.shDegree() == 0 || !(focus > 0.01F)) return {};
  // Directions that are spread round their mean weaken degree l by about `focus` to the power l(l + 1)/2.
  const ShBasis basis(weighed_.splats.shDegree(), sum * (1 / focus));
  const float cube = focus * focus * focus;
  Three lost{};
  for (size_t k = 0; k < basis.size(); ++k) {
    const float mean = basis[k].lane<0>() * (k < 3 ? focus : k < 8 ? cube : cube * cube);
    for (size_t c = 0; c < 3; ++c) {
      lost[c] += mean * (weighed_.splats.at(id, field::kSh + 3 * k + c) - palette_.valueOf(id, 3 * k + c));
    }
  }
  return lost;
}

void RateImages::roundColor(size_t at, CanonicalSplat& splat) {
  // Repeating the last colour is cheapest, so on a plain wall whole patches would be off in the same way. Each colour
  // makes up for this share of the errors before it.
  constexpr float kRepaidShare = 0.3F;
  const float weight = splat.sensitivity.color * kShC0 * kShC0;
  const float step = std::min(bestStep(weight), 0.5F);
  const Three lost = lostColor(layout_.order[at]);
  Pixel pixel(*this, kColors, at);
  for (const size_t c : kChannelOrder) {
    const float exact = dcOf(splat.color[c] + lost[c]);
    const float aim = exact + kRepaidShare * step * color_debt_[c];
    const int code =
        pixel.choose(c, colors_.wanted(aim, weight), [&](int one) { return weight * square(colors_[one] - aim); });
    pixel.set(c, code);
    color_debt_[c] = std::clamp(color_debt_[c] + (exact - colors_[code]) / step, -2.0F, 2.0F);
    splat.color[c] = 0.5F + kShC0 * colors_[code];
  }

  const auto opacity_of = [&](int code) {
    return version_ == 2 ? static_cast<float>(code) / 255 : square(static_cast<float>(code) / kUnitAlphaCode);
  };
  const float root = std::sqrt(splat.opacity);
  const float opacity_weight = splat.sensitivity.removal / square(std::max(splat.opacity, 1e-3F));
  const Wanted wanted = version_ == 2
                            ? Wanted{255 * splat.opacity, opacity_weight / (255 * 255)}
                            : Wanted{kUnitAlphaCode * root, opacity_weight * square(2 * root / kUnitAlphaCode)};
  const int chosen =
      pixel.choose(kAlpha, wanted, [&](int one) { return opacity_weight * square(opacity_of(one) - splat.opacity); });
  // A splat that is kept stays visible, and one that was invisible stays so.
  const int faintest = version_ == 2 ? 1 : 13;
  const int opaque = version_ == 2 || splat.opacity > 1 ? 255 : static_cast<int>(kUnitAlphaCode);
  const int code = splat.opacity > kFaintestOpacity ? std::clamp(chosen, faintest, opaque) : 0;
  pixel.set(kAlpha, code);
  splat.opacity = opacity_of(code);
}

void RateImages::roundRow(size_t row, SplatTable* decoded) {
  for (size_t at = row * width(); at < std::min((row + 1) * width(), layout_.order.size()); ++at) {
    const uint32_t id = layout_.order[at];
    CanonicalSplat splat(weighed_, id, price_);
    roundPosition(at, splat);
    roundRotation(at, splat);
    roundScale(at, splat);
    roundColor(at, splat);
    if (decoded == nullptr) continue;
    if (palette_.sh_degree > 0) pixels_[kLabels][at] = palette_.labels[id] | kOpaque;
    peak_opacity_ = std::max(peak_opacity_, splat.opacity);
    splat.store(at, *decoded);
    for (size_t i = field::kSh; i < decoded->fields(); ++i) decoded->at(at, i) = palette_.valueOf(id, i - field::kSh);
  }
}

void RateImages::learnBand(size_t first_row, size_t end_row) {
  constexpr size_t kSampleSplats = 8192;
  constexpr size_t kPasses = 2;
  const size_t stride = std::max<size_t>(2, (end_row - first_row) * width() / kSampleSplats);
  channels_ = {};
  for (size_t pass = 0; pass < kPasses; ++pass) {
    for (size_t row = first_row + pass % stride; row < end_row; row += stride) roundRow(row, nullptr);
    for (auto& image : channels_) std::ranges::for_each(image, &Channel::learn);
  }
}

bool RateImages::roundRows(size_t splats, SplatTable& decoded) {
  const std::vector<uint32_t>& starts = layout_.band_starts;
  const size_t count = layout_.order.size();
  const size_t rows = roundUp(count, width()) / width();
  for (size_t done = 0; done < splats && next_row_ < rows; done += width(), ++next_row_) {
    if (next_row_ == 0 || std::ranges::count(starts, next_row_) > 0) {
      const auto next = std::ranges::upper_bound(starts, next_row_);
      learnBand(next_row_, next == starts.end() ? rows : *next);
    }
    roundRow(next_row_, &decoded);
  }
  if (next_row_ < rows) return true;
  for (Buffer<uint32_t>& image : pixels_) std::ranges::fill(image.span().subspan(count), image[count - 1]);
  return false;
}

RateImages::MinSteps RateImages::findMinSteps(std::span<const uint32_t> ids) const {
  constexpr size_t kStepSampleSize = 512;
  // Only this share of the splats could use finer steps.
  constexpr double kFinerShare = 0.02;
  const auto min_step = [&](const std::function<float(const CanonicalSplat&)>& step_of) {
    std::vector<float> steps;
    for (size_t i = 0; i < ids.size(); i += ids.size() / kStepSampleSize + 1)
      steps.push_back(step_of({weighed_, ids[i], price_}));
    return quantileOf(steps, kFinerShare);
  };
  MinSteps found;
  for (size_t axis = 0; axis < 3; ++axis) {
    found.position[axis] = min_step(
        [&](const CanonicalSplat& splat) { return splat.size() * bestStep(splat.sensitivity.position[axis]); });
  }
  // Whole hundredths have short decimals.
  const auto for_codebook = [](float step) { return std::min(0.2F, std::round(100 * step) / 100); };
  found.log_scale =
      for_codebook(min_step([](const CanonicalSplat& splat) { return bestStep(splat.logScaleWeight(0)); }));
  found.color = for_codebook(
      min_step([](const CanonicalSplat& splat) { return bestStep(splat.sensitivity.color * kShC0 * kShC0); }));
  return found;
}

void RateImages::chooseCodebooks(const MinSteps& min_steps) {
  constexpr size_t kSampleSize = 4096;
  // Few splats need a scale that is thinner than the small ones by more than e to this power.
  constexpr float kThinRange = 3;
  const SplatTable& splats = weighed_.splats;
  Float4 low = kInfinity, high = -kInfinity;
  for (const uint32_t id : layout_.order.span()) {
    for (size_t i = 0; i < 3; ++i) {
      const Float4 both(std::abs(splats.at(id, field::kScale + i)), dcOf(splats.at(id, field::kColor + i)), 1, 1);
      low = min(low, both);
      high = max(high, both);
    }
  }
  const auto log_of = [](float scale) { return std::max(log(Float4(scale)).lane<0>(), kFlatLogScale); };
  std::vector<float> sizes, colors;
  for (size_t at = 0; at < layout_.order.size(); at += layout_.order.size() / kSampleSize + 1) {
    const CanonicalSplat splat(weighed_, layout_.order[at], price_);
    sizes.push_back(log_of(splat.size()));
    for (const float color : splat.color) colors.push_back(dcOf(color));
  }
  const float thinnest = log_of(low.lane<0>());
  const float largest = log_of(high.lane<0>());
  log_scales_ = EvenCodebook(
      {thinnest, std::max(thinnest, quantileOf(sizes, 0.01) - kThinRange), largest, largest, min_steps.log_scale});
  for (size_t code = 0; code < scales_.size(); code += 4)
    exp(Float4::load(&log_scales_.values()[code])).store(&scales_[code]);
  colors_ = EvenCodebook(
      {low.lane<1>(), quantileOf(colors, 0.002), quantileOf(colors, 0.998), high.lane<1>(), min_steps.color});
}

Status RateImages::open(std::span<const uint32_t> ids, std::span<const uint32_t> runs, bool has_coarse_steps,
                        Drift& drift) {
  const MinSteps min_steps = has_coarse_steps ? findMinSteps(ids) : MinSteps();
  SPLATPACK_TRY(layout_.arrange(weighed_, ids, runs, min_steps.position, drift));
  for (Buffer<uint32_t>& image : pixels_) SPLATPACK_TRY(image.allocate(layout_.size.width * layout_.size.height));
  chooseCodebooks(min_steps);
  return {};
}

Meta RateImages::meta() const {
  return {layout_.order.size(), layout_.grid.bounds(), log_scales_.values(), colors_.values(),
          peak_opacity_,        palette_.sh_degree,    palette_.size,        palette_.codebook.values()};
}

}  // namespace splatpack::sog
