#pragma once

#include <cstddef>
#include <cstdint>

// The glTF constants that the GLB reader and writer share.
namespace splatpack::glb {

inline constexpr size_t kHeaderBytes = 12;
inline constexpr size_t kChunkHeaderBytes = 8;
/// The bytes "glTF", "JSON" and "BIN".
inline constexpr uint32_t kMagic = 0x46546C67;
inline constexpr uint32_t kJsonChunk = 0x4E4F534A;
inline constexpr uint32_t kBinaryChunk = 0x004E4942;

inline constexpr int kUnsignedByte = 5121;
inline constexpr int kFloat = 5126;

inline constexpr const char* kExtension = "KHR_gaussian_splatting";
inline constexpr const char* kSrgbSpace = "srgb_rec709_display";
inline constexpr const char* kLinearSpace = "lin_rec709_display";

}  // namespace splatpack::glb
