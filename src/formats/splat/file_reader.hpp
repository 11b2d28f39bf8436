#pragma once

#include "read/file_reader.hpp"

namespace splatpack::dot_splat {

/// Reads a .splat, which has records of 32 bytes and no header.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::dot_splat
