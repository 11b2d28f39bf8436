#pragma once

#include "read/file_reader.hpp"

namespace splatpack::ksplat {

/// Reads a .ksplat, which has its headers first, and then sections of buckets and records.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::ksplat
