#include "native/scratch_file.hpp"

#include <random>
#include <utility>

#include "core/text.hpp"

namespace splatpack {

namespace fs = std::filesystem;

std::string uniqueName() {
  std::random_device random;
  return text({"splatpack-", random(), "-", random()});
}

void ScratchFile::open() {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error) / uniqueName();
  if (error || !fs::create_directory(folder, error)) return;
  folder_ = folder;
  fs::permissions(folder, fs::perms::owner_all, error);
  stream_.open(folder / "scratch", std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  // On systems that can delete an open file, delete it now. The system then frees it however the process ends.
  fs::remove_all(folder, error);
}

ScratchFile::~ScratchFile() {
  stream_.close();
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

Status ScratchFile::status() const {
  if (stream_.is_open() && stream_.good()) return {};
  return Problem{
      code::kScratchFailed, "",
      "Could not store the scene in the temporary folder. Free some space there, or set TMPDIR to another folder."};
}

Result<uint64_t> ScratchFile::append(Bytes bytes) {
  if (!stream_.is_open()) open();
  stream_.seekp(static_cast<std::streamoff>(size_));
  stream_.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  SPLATPACK_TRY(status());
  return std::exchange(size_, size_ + bytes.size());
}

Status ScratchFile::read(uint64_t offset, MutableBytes out) {
  stream_.seekg(static_cast<std::streamoff>(offset));
  stream_.read(reinterpret_cast<char*>(out.data()), static_cast<std::streamsize>(out.size()));
  return status();
}

}  // namespace splatpack
