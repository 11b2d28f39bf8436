#pragma once

#include <array>
#include <string_view>

#include "splat/windowed_reader.hpp"

namespace splatpack::spz {

/// The bytes "NGSP".
inline constexpr uint32_t kMagic = 0x5053474E;
inline constexpr int kMaxDegree = 4;
inline constexpr size_t kOldHeaderBytes = 16;
/// From version 4 on.
inline constexpr size_t kHeaderBytes = 32;
/// Two u64: a stream's compressed size, and the size of its array.
inline constexpr size_t kStreamEntryBytes = 16;

/// Bits of the header's flags.
inline constexpr uint8_t kAntialiased = 1;
inline constexpr uint8_t kHasExtensions = 2;
inline constexpr uint8_t kSparkLod = 0x80;

inline constexpr uint32_t kAxesExtension = 0xADBE0003;
/// The axes that each value of that extension stands for, starting with the value 1.
inline constexpr std::array<std::string_view, 16> kNamedAxes{"LDB", "RDB", "LUB", "RUB", "LDF", "RDF", "LUF", "RUF",
                                                             "LFD", "RFD", "LFU", "RFU", "LBD", "RBD", "LBU", "RBU"};

/// A colour byte is `255·(kColorFactor·dc + 0.5)`.
inline constexpr float kColorFactor = 0.15F;

struct Header {
  uint32_t version = 0;
  uint32_t count = 0;
  int sh_degree = 0;
  int fractional_bits = 0;
  uint8_t flags = 0;
  /// Version 4 only.
  uint32_t stream_count = 0;
  uint32_t table_offset = 0;
};

/// `bytes` is the start of a file, inflated if it was gzip.
Result<Header> parseHeader(Bytes bytes);

/// Turns SPZ's arrays into splats. Its windows are in the arrays' order; there is none for SH at degree 0.
class Reader : public WindowedReader {
 public:
  enum Array { kPositions, kAlphas, kColors, kScales, kRotations, kSh };

  Status open(Bytes header);
  const Header& header() const { return header_; }

  /// Checks version 4's table of streams against the arrays that the header implies.
  Status checkStreams(Bytes table) const;

 private:
  void decode(size_t first, Block& block) const override;
  void decodePositions(const uint8_t* bytes, Block& block) const;
  void decodeSh(const uint8_t* bytes, Block& block) const;

  Header header_;
};

}  // namespace splatpack::spz
