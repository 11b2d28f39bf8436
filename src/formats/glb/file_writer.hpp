#pragma once

#include "write/writing.hpp"

namespace splatpack::glb {

FileFormat fileFormat(const WriteOptions& options);

}  // namespace splatpack::glb
