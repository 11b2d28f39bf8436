#pragma once

#include "write/writing.hpp"

namespace splatpack::dot_splat {

FileFormat fileFormat(const WriteOptions& options);

}  // namespace splatpack::dot_splat
