#pragma once

#include "read/file_reader.hpp"

namespace splatpack::dot_splat {

/// Records of 32 bytes, and no header.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::dot_splat
