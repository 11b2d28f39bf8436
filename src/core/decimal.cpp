#include "core/decimal.hpp"

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "core/text.hpp"

namespace splatpack {
namespace {

/// Rounds once for powers up to 22, since those are exact in a double.
double timesPowerOfTen(double value, int power) {
  constexpr int kMaxExactPower = 22;
  for (; power > kMaxExactPower; power -= kMaxExactPower) value *= 1e22;
  for (; power < -kMaxExactPower; power += kMaxExactPower) value /= 1e22;
  double factor = 1;
  for (int i = 0; i < std::abs(power); ++i) factor *= 10;
  return power < 0 ? value / factor : value * factor;
}

/// `significand·10^exponent`.
struct Decimal {
  uint64_t significand;
  int exponent;
};

Decimal roundToDigits(double magnitude, int digits) {
  int exponent = static_cast<int>(std::floor(std::ilogb(magnitude) * 0.30103)) - digits;
  while (timesPowerOfTen(magnitude, -exponent) >= timesPowerOfTen(1, digits)) ++exponent;
  auto significand = static_cast<uint64_t>(std::round(timesPowerOfTen(magnitude, -exponent)));
  for (; significand % 10 == 0; significand /= 10) ++exponent;
  return {significand, exponent};
}

}  // namespace

std::string toDecimal(double value, int digits) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return "Infinity";
  const auto [significand, exponent] = roundToDigits(std::fabs(value), digits);
  std::string result = text({significand});
  const int point = static_cast<int>(result.size()) + exponent;
  if (point < -5 || point > 21) {
    if (result.size() > 1) result.insert(1, ".");
    result += text({point > 0 ? "e+" : "e", point - 1});
  } else if (exponent >= 0) {
    result.append(exponent, '0');
  } else if (point > 0) {
    result.insert(point, ".");
  } else {
    result = "0." + std::string(-point, '0') + result;
  }
  return value < 0 ? '-' + result : result;
}

std::string toDecimal(float value) {
  constexpr int kEnoughDigits = 9;
  const double magnitude = std::fabs(value);
  int digits = 6;
  for (; digits < kEnoughDigits && magnitude > 0 && std::isfinite(value); ++digits) {
    const auto [significand, exponent] = roundToDigits(magnitude, digits);
    const double read_back = timesPowerOfTen(static_cast<double>(significand), exponent);
    if (read_back <= __FLT_MAX__ && static_cast<float>(read_back) == std::fabs(value)) break;
  }
  return toDecimal(static_cast<double>(value), digits);
}

}  // namespace splatpack
