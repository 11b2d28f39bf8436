#include "formats/ply/values.hpp"

#include "core/bytes.hpp"
#include "core/simd_math.hpp"

namespace splatpack::ply {

double readBinaryValue(const uint8_t* bytes, Type type, Encoding encoding) {
  // Every window has slack for this load. The casts below drop the bytes of the values that follow.
  auto bits = load<uint64_t>(bytes);
  if (encoding == Encoding::kBigEndian) bits = __builtin_bswap64(bits) >> (64 - 8 * sizeOf(type));
  switch (type) {
    case Type::kI8:
      return static_cast<int8_t>(bits);
    case Type::kU8:
      return static_cast<uint8_t>(bits);
    case Type::kI16:
      return static_cast<int16_t>(bits);
    case Type::kU16:
      return static_cast<uint16_t>(bits);
    case Type::kI32:
      return static_cast<int32_t>(bits);
    case Type::kU32:
      return static_cast<uint32_t>(bits);
    case Type::kI64:
      return static_cast<double>(static_cast<int64_t>(bits));
    case Type::kF16:
      return fromHalf(static_cast<int32_t>(bits)).lane<0>();
    case Type::kF32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Type::kF64:
      return std::bit_cast<double>(bits);
    default:
      return static_cast<double>(bits);
  }
}

}  // namespace splatpack::ply
