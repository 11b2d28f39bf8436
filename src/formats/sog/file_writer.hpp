#pragma once

#include "write/writing.hpp"

namespace splatpack::sog {

/// One ZIP archive.
FileFormat bundleFormat(const WriteOptions& options);
/// Loose images, and `meta.json` last.
FileFormat folderFormat(const WriteOptions& options);
/// A SOG for each run of leaves of each level, and `lod-meta.json` last.
FileFormat streamedFormat(const WriteOptions& options);

}  // namespace splatpack::sog
