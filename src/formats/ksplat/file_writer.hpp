#pragma once

#include "write/writing.hpp"

namespace splatpack::ksplat {

FileFormat fileFormat(const WriteOptions& options);

}  // namespace splatpack::ksplat
