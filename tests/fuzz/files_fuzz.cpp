// The native readers of whole files, through the C++ API.
#include <fstream>

#include "native/scratch_file.hpp"
#include "splatpack/splatpack.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::string name = splatpack::uniqueName();
  const bool may_be_ksplat = size > 1 && data[0] == 0;
  const auto path = std::filesystem::temp_directory_path() / (name + (may_be_ksplat ? ".ksplat" : ".ply"));
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  const auto scene = splatpack::read({path}, {.max_splats = 20000, .threads = 1});
  if (scene && scene->opacities.size() != scene->count) std::abort();
  std::filesystem::remove(path);
  return 0;
}
