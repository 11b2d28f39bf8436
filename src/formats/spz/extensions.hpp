#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace splatpack::spz {

/// Bits of the header's flags.
inline constexpr uint8_t kAntialiased = 1;
inline constexpr uint8_t kHasExtensions = 2;

inline constexpr uint32_t kAxesExtension = 0xADBE0003;
/// By that extension's number, from 1 on.
inline constexpr std::array<std::string_view, 16> kNamedAxes{"LDB", "RDB", "LUB", "RUB", "LDF", "RDF", "LUF", "RUF",
                                                             "LFD", "RFD", "LFU", "RFU", "LBD", "RBD", "LBU", "RBU"};

}  // namespace splatpack::spz
