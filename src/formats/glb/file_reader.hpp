#pragma once

#include "read/file_reader.hpp"

namespace splatpack::glb {

/// The splats of a GLB's scene, with the nodes' transforms applied. It refuses compressed and sparse attributes.
std::unique_ptr<FileReader> makeFileReader(FileRequest request);

}  // namespace splatpack::glb
