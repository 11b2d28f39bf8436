#include "edit/stages.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/bytes.hpp"
#include "core/srgb.hpp"
#include "splat/sanitize.hpp"
#include "splat/similarity.hpp"

namespace splatpack::stages {
namespace {

/// Makes a stage that calls `passes(block, splat)` once for each splat, in order.
template <typename Passes>
Stage selecting(Keep keep, Passes passes) {
  return [keep, passes = std::move(passes)](EditBlock& block) mutable {
    uint8_t kept[kBlockSplats];
    size_t count = 0;
    for (size_t splat = 0; splat < block.count; ++splat) {
      kept[count] = static_cast<uint8_t>(splat);
      count += passes(std::as_const(block), splat) == (keep == Keep::kPassing) ? 1 : 0;
    }
    block.keepOnly({kept, count});
  };
}

/// The limits are rounded to the value's own type, so that the float 0.1 passes a maximum of 0.1.
template <typename Number>
bool isWithin(Number value, double min, double max) {
  return value >= static_cast<Number>(min) && value <= static_cast<Number>(max);
}

void moveCentres(const Matrix3& rotation, double scale, const Point3& shift, EditBlock& block) {
  auto& exact = block.exact_position;
  for (size_t i = 0; i < block.count; ++i) {
    const Point3 p{exact[0][i], exact[1][i], exact[2][i]};
    for (size_t axis = 0; axis < 3; ++axis) {
      exact[axis][i] =
          scale * (rotation[axis][0] * p[0] + rotation[axis][1] * p[1] + rotation[axis][2] * p[2]) + shift[axis];
      block.position[axis][i] = static_cast<float>(exact[axis][i]);
    }
  }
}

void resize(float factor, EditBlock& block) {
  const Float4 log_factor = log(Float4(factor));
  for (size_t axis = 0; axis < 3; ++axis) {
    for (size_t i = 0; i < block.count; i += 4) {
      block.log_scale[axis].store(i, block.log_scale[axis].load(i) + log_factor);
      if (block.has_scale) block.scale[axis].store(i, block.scale[axis].load(i) * factor);
    }
  }
}

bool isValid(const EditBlock& block, size_t splat) {
  bool valid = std::isfinite(block.opacity[splat]) && std::isfinite(block.sh_peak[splat]);
  for (size_t axis = 0; axis < 3; ++axis) {
    valid = valid && std::isfinite(block.position[axis][splat]) && std::isfinite(block.color[axis][splat]) &&
            block.log_scale[axis][splat] < kInfinity;
  }
  return valid && std::ranges::all_of(block.rotation, [=](const Column& part) { return std::isfinite(part[splat]); });
}

float sizeOf(const EditBlock& block, size_t splat) {
  const auto largest = [=](const Columns<3>& v) { return std::max({v[0][splat], v[1][splat], v[2][splat]}); };
  return block.has_scale ? largest(block.scale) : exp(Float4(largest(block.log_scale))).lane<0>();
}

float measureOf(const EditBlock& block, size_t splat, Measure measure, size_t component) {
  switch (measure) {
    case Measure::kSize:
      return sizeOf(block, splat);
    case Measure::kOpacity:
      return block.opacity[splat];
    case Measure::kColor:
      return block.color[component][splat];
    case Measure::kLogScale:
      return block.log_scale[component][splat];
    case Measure::kRotation:
      return block.rotation[component][splat];
    default:
      return load<float>(block.shRow(splat) + component * sizeof(float));
  }
}

}  // namespace

Stage move(const Matrix3& rotation, double scale, const Point3& shift) {
  std::optional<Similarity> similarity;
  if (rotation != kIdentity) similarity.emplace(rotation, 1, Vec3{});
  return [=](EditBlock& block) {
    block.widenPositions();
    if (similarity) {
      replaceZeroRotations(block);
      similarity->apply(block);
    }
    if (scale != 1) resize(static_cast<float>(scale), block);
    moveCentres(rotation, scale, shift, block);
    block.is_sanitized = false;
  };
}

Stage box(const Point3& min, const Point3& max, Keep keep) {
  return selecting(keep, [=](const EditBlock& block, size_t splat) {
    bool inside = true;
    for (size_t axis = 0; axis < 3; ++axis) {
      inside &= block.has_double_positions ? isWithin(block.exact_position[axis][splat], min[axis], max[axis])
                                           : isWithin(block.position[axis][splat], min[axis], max[axis]);
    }
    return inside;
  });
}

Stage sphere(const Point3& centre, double radius, Keep keep) {
  return selecting(keep, [=](const EditBlock& block, size_t splat) {
    double squared = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      const double at = block.has_exact_position ? block.exact_position[axis][splat] : block.position[axis][splat];
      squared += (at - centre[axis]) * (at - centre[axis]);
    }
    return squared <= radius * radius;
  });
}

Stage visible(float min_opacity) {
  return selecting(Keep::kPassing, [=](const EditBlock& block, size_t splat) {
    return block.opacity[splat] >= min_opacity && (block.is_sanitized || isValid(block, splat));
  });
}

Stage range(Measure measure, size_t component, double min, double max, Keep keep) {
  return selecting(keep, [=](const EditBlock& block, size_t splat) {
    return measure == Measure::kExtra ? isWithin(block.extraRow(splat)[component], min, max)
                                      : isWithin(measureOf(block, splat, measure, component), min, max);
  });
}

Stage listed(std::vector<uint8_t> bits, Keep keep) {
  return selecting(keep, [bits = std::move(bits), seen = size_t{0}](const EditBlock&, size_t) mutable {
    const size_t n = seen++;
    return n / 8 < bits.size() && (bits[n / 8] >> n % 8 & 1) != 0;
  });
}

Stage encodeSrgb() {
  return [](EditBlock& block) {
    const size_t coefficients = shCoefficients(block.sh_degree);
    for (size_t channel = 0; channel < 3; ++channel) {
      for (size_t i = 0; i < block.count; i += 4) {
        const Float4 linear = block.color[channel].load(i);
        block.color[channel].store(i, toSrgb(linear));
        // The slope is a finite difference, because near black the derivative is far steeper than the curve is over the
        // range of the SH.
        constexpr float kStep = 0.02F;
        float slopes[4];
        ((toSrgb(max(linear, kStep) + kStep) - toSrgb(max(linear, kStep) - kStep)) * (0.5F / kStep)).store(slopes);
        for (size_t splat = i; splat < std::min(i + 4, block.count); ++splat) {
          uint8_t* values = block.shRow(splat) + channel * coefficients * sizeof(float);
          for (size_t at = 0; at < coefficients * sizeof(float); at += sizeof(float)) {
            store(values + at, load<float>(values + at) * slopes[splat - i]);
          }
        }
      }
    }
    measureSh(block);
  };
}

Stage unshift(const Point3& shift) {
  return [=](EditBlock& block) {
    block.widenPositions();
    moveCentres(kIdentity, 1, shift, block);
    block.has_double_positions = true;
  };
}

Stage skip(uint64_t count) {
  return selecting(Keep::kPassing,
                   [=, seen = uint64_t{0}](const EditBlock&, size_t) mutable { return seen++ >= count; });
}

}  // namespace splatpack::stages
