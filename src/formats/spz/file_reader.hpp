#pragma once

#include "read/file_reader.hpp"

namespace splatpack::spz {

/// Reads an SPZ, which has six arrays. They share one gzip stream, or from version 4 on, each has its own zstd stream.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::spz
