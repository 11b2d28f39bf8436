#pragma once

#include "write/writing.hpp"

namespace splatpack::spz {

FileFormat fileFormat(const WriteOptions& options);

}  // namespace splatpack::spz
