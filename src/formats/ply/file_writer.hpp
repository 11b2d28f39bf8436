#pragma once

#include "write/writing.hpp"

namespace splatpack::ply {

FileFormat plainFormat(const WriteOptions& options);
FileFormat compressedFormat(const WriteOptions& options);

}  // namespace splatpack::ply
