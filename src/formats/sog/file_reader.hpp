#pragma once

#include "read/file_reader.hpp"

namespace splatpack::sog {

/// A SOG as an archive or as loose files, or one level of a streamed SOG.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::sog
