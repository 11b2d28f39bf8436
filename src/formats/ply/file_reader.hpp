#pragma once

#include "read/file_reader.hpp"

namespace splatpack::ply {

/// Plain and compressed PLY, which only their headers tell apart.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::ply
