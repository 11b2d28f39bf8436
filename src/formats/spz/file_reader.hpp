#pragma once

#include "read/file_reader.hpp"

namespace splatpack::spz {

/// Six arrays, one after another in a gzip stream, or from version 4 on each in a zstd stream of its own.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::spz
