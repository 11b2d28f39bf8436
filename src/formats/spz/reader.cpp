#include "formats/spz/reader.hpp"

#include <algorithm>
#include <numbers>

#include "core/simd_math.hpp"
#include "splat/dequantize.hpp"
#include "splat/rows.hpp"

namespace splatpack::spz {
namespace {

constexpr int kMaxFractionalBits = 31;
/// A zstd block is at least 4 bytes, and decodes to at most 128 KiB.
constexpr uint64_t kMaxZstdRatio = 32768;
constexpr const char* kArrayNames[] = {"positions", "opacities", "colours", "scales", "rotations", "SH"};

Problem fault(const char* code, uint64_t offset, std::string message) {
  return {code, text({"byte ", offset}), std::move(message)};
}

/// Loads bytes 0, 3, 6 and 9, which are the same component of four triples.
Float4 everyThirdByte(const uint8_t* bytes) {
  const v128_t picks = wasm_i8x16_const(0, -1, -1, -1, 3, -1, -1, -1, 6, -1, -1, -1, 9, -1, -1, -1);
  return toFloat(Int4(wasm_i8x16_swizzle(wasm_v128_load(bytes), picks)));
}

void expandTriples(const uint8_t* bytes, size_t count, float step, float min_value, Columns<3>& columns) {
  for (size_t i = 0; i < count; i += 4, bytes += 12) {
    for (size_t c = 0; c < 3; ++c) columns[c].store(i, everyThirdByte(bytes + c) * step + min_value);
  }
}

/// Decodes the rotations of versions 1 and 2, which store x, y and z. The missing w is positive.
void expandFirstThree(const uint8_t* bytes, size_t count, Columns<4>& rotation) {
  for (size_t i = 0; i < count; i += 4, bytes += 12) {
    const auto component = [&](size_t c) { return (everyThirdByte(bytes + c) - 127.5F) * (1 / 127.5F); };
    rotation.store(i, expandSmallestThree(3, component(0), component(1), component(2)));
  }
}

void expandRotationWords(const uint8_t* bytes, size_t count, Columns<4>& rotation) {
  for (size_t i = 0; i < count; i += 4) {
    const Int4 words = Int4::load(bytes + 4 * i);
    // Nine bits of magnitude under a sign bit.
    const auto component = [&](int shift) {
      const Float4 magnitude = toFloat((words >> shift) & 511) * (1 / (511 * std::numbers::sqrt2_v<float>));
      return flipSign(magnitude, (words << (22 - shift)) & INT32_MIN);
    };
    rotation.store(i, expandSmallestThree(words >> 30, component(20), component(10), component(0)));
  }
}

/// From coefficient order to channel order. Each run of four spills into the next, which then overwrites it.
template <int kDegree>
void expandShRows(const uint8_t* bytes, size_t stride, size_t count, size_t row_coefficients, float* out) {
  constexpr size_t kKept = shCoefficients(kDegree);
  for (size_t i = 0; i < count; ++i, bytes += stride) {
#pragma GCC unroll 3
    for (size_t c = 0; c < 3; ++c, out += row_coefficients) {
#pragma GCC unroll 6
      for (size_t k = 0; k < kKept; k += 4) (everyThirdByte(bytes + 3 * k + c) * (1.0F / 128) - 1.0F).store(out + k);
      if (kKept % 4 != 0) out[kKept] = 0;
    }
  }
}

}  // namespace

Result<Header> parseHeader(Bytes bytes) {
  const auto cut_short = [&] { return fault(code::kTruncated, bytes.size(), "The file ends inside its SPZ header."); };
  if (bytes.size() < kOldHeaderBytes) return cut_short();
  if (load<uint32_t>(bytes.data()) != kMagic) return fault(code::kInvalidHeader, 0, "An SPZ must start with NGSP.");
  Header header{.version = load<uint32_t>(&bytes[4]),
                .count = load<uint32_t>(&bytes[8]),
                .sh_degree = bytes[12],
                .fractional_bits = bytes[13],
                .flags = bytes[14]};
  if (header.version < 1 || header.version > 4) {
    return fault(code::kUnsupportedVersion, 4,
                 text({"The file is SPZ version ", header.version, ", and splatpack reads versions 1 to 4."}));
  }
  if ((header.flags & kSparkLod) != 0) {
    return fault(code::kUnsupportedFeature, 14,
                 "Spark LOD trees (flag 0x80) are not supported. Load the file "
                 "that this one was built from.");
  }
  if (header.sh_degree > kMaxDegree) {
    return fault(code::kInvalidHeader, 12, text({"The SH degree is ", header.sh_degree, ", but SPZ's highest is 4."}));
  }
  if (header.version > 1 && header.fractional_bits > kMaxFractionalBits) {
    return fault(code::kInvalidHeader, 13,
                 text({"Positions cannot have ", header.fractional_bits, " fractional bits."}));
  }
  if (header.version < 4) return header;

  if (bytes.size() < kHeaderBytes) return cut_short();
  header.stream_count = bytes[15];
  header.table_offset = load<uint32_t>(&bytes[16]);
  // An empty array has no stream.
  const uint32_t arrays = header.count == 0 ? 0 : Reader::kSh + (header.sh_degree > 0 ? 1 : 0);
  if (header.stream_count != arrays) {
    return fault(code::kInvalidHeader, 15,
                 text({"The file has ", header.stream_count, " streams, but needs ", arrays, "."}));
  }
  if (header.table_offset < kHeaderBytes)
    return fault(code::kInvalidHeader, 16, "The stream table lies inside the header.");
  return header;
}

Status Reader::open(Bytes header) {
  const Result<Header> parsed = parseHeader(header);
  SPLATPACK_TRY(parsed);
  header_ = *parsed;
  const std::array<size_t, kSh + 1> strides{header_.version == 1 ? 6U : 9U, 1, 3, 3, header_.version < 3 ? 3U : 4U,
                                            shValues(header_.sh_degree)};
  return setWindows(std::span(strides).first(header_.sh_degree > 0 ? kSh + 1 : kSh));
}

Status Reader::checkStreams(Bytes table) const {
  if (table.size() < header_.stream_count * kStreamEntryBytes) {
    return fault(code::kTruncated, header_.table_offset, "The file ends inside its table of streams.");
  }
  for (size_t i = 0; i < header_.stream_count; ++i) {
    const auto packed = load<uint64_t>(&table[i * kStreamEntryBytes]);
    const auto size = load<uint64_t>(&table[i * kStreamEntryBytes + 8]);
    const uint64_t needed = checkedMultiply(header_.count, stride(i));
    if (size == needed && size <= checkedMultiply(packed, kMaxZstdRatio)) continue;
    return fault(code::kInvalidHeader, uint64_t{header_.table_offset} + i * kStreamEntryBytes,
                 text({"The ", kArrayNames[i], " of ", header_.count, " splats take ", needed,
                       " bytes, but their stream declares ", size, " packed into ", packed, "."}));
  }
  return {};
}

void Reader::decodePositions(const uint8_t* bytes, Block& block) const {
  const size_t count = block.count;
  if (header_.version == 1) {
    for (size_t i = 0; i < count; i += 4) {
      const auto words = loadRows<Int4>(bytes + 6 * i, 6);
      block.position.store(i, {fromHalf(words[0]), fromHalf(words[0] >> 16), fromHalf(words[1])});
    }
    return;
  }
  // Each 24-bit integer goes to the top of a word, so that it keeps its sign.
  const Float4 step = powerOfTwo(-8 - header_.fractional_bits);
  for (size_t i = 0; i < count; i += 4) {
    const auto [a, b, c, unused] = loadRows<Int4>(bytes + 9 * i, 9);
    const Int4 x = a << 8, y = ((a >> 16) & 0xFF00) | b << 16, z = ((b >> 8) & 0xFFFF00) | c << 24;
    block.position.store(i, {toFloat(x) * step, toFloat(y) * step, toFloat(z) * step});
  }
}

void Reader::decodeSh(const uint8_t* bytes, Block& block) const {
  constexpr std::array kByDegree{expandShRows<1>, expandShRows<2>, expandShRows<3>, expandShRows<4>};
  kByDegree[std::min(header_.sh_degree, block.sh_degree) - 1](bytes, stride(kSh), block.count,
                                                              shCoefficients(block.sh_degree), block.ownShRows());
}

void Reader::decode(size_t first, Block& block) const {
  const size_t count = block.count;
  decodePositions(at(kPositions, first), block);
  const uint8_t* alphas = at(kAlphas, first);
  for (size_t i = 0; i < count; i += 4) block.opacity.store(i, toFloat(Int4::loadBytes(alphas + i)) / 255.0F);
  constexpr float kColorSpan = kShC0 / kColorFactor;
  expandTriples(at(kColors, first), count, kColorSpan / 255, 0.5F - 0.5F * kColorSpan, block.color);
  expandTriples(at(kScales, first), count, 1.0F / 16, -10, block.log_scale);
  (header_.version < 3 ? expandFirstThree : expandRotationWords)(at(kRotations, first), count, block.rotation);
  paddedShRows(block, header_.sh_degree);
  if (header_.sh_degree > 0 && block.sh_degree > 0) decodeSh(at(kSh, first), block);
}

}  // namespace splatpack::spz
