#pragma once

#include "read/file_reader.hpp"

namespace splatpack::ksplat {

/// Headers, then sections of buckets and records.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::ksplat
