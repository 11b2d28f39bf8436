#include "native/output_files.hpp"

#include "core/unicode.hpp"
#include "native/scratch_file.hpp"
#include "read/input_file.hpp"

namespace splatpack {
namespace {

namespace fs = std::filesystem;

Error cannotWrite(const fs::path& path, std::string_view reason) {
  Error error = makeError("write-failed", "Could not write the file: ", reason, ".");
  error.file = toUtf8(path);
  return error;
}

std::string lastSystemError() { return std::generic_category().message(errno); }

}  // namespace

OutputFiles::~OutputFiles() {
  stream_.close();
  std::error_code ignored;
  for (const File& file : files_) fs::remove(file.temporary, ignored);
  // Removing a folder fails if it holds a file, so only empty folders are removed.
  while (!made_folders_.empty()) {
    fs::remove(made_folders_.back(), ignored);
    made_folders_.pop_back();
  }
}

Task<> OutputFiles::check(fs::path path) const {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) co_return;
  if (!fs::is_regular_file(path, error)) co_await fail(cannotWrite(path, "the path exists and is not a regular file"));
  for (const fs::path& input : inputs_) {
    if (fs::equivalent(input, path, error)) co_await fail(cannotWrite(path, "it is one of the inputs"));
  }
  if (!overwrites_)
    co_await fail(withHint(cannotWrite(path, "it exists"), "overwrite", "Set overwrite to replace it."));
}

Task<> OutputFiles::start(fs::path path) {
  co_await endFile();
  co_await check(path);
  std::error_code error;
  // If the path is a symbolic link, keep the link and replace the file that it points to.
  const fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
  fs::path folder;
  for (const fs::path& step : place.parent_path()) {
    if (fs::create_directory(folder /= step, error)) made_folders_.push_back(folder);
  }
  files_.push_back({place, folder / ("." + uniqueName() + ".tmp")});
  stream_.open(files_.back().temporary, std::ios::binary);
  if (!stream_) co_await fail(cannotWrite(path, lastSystemError()));
  if (fs::exists(place, error)) fs::permissions(files_.back().temporary, fs::status(place, error).permissions(), error);
}

Task<> OutputFiles::endFile() {
  if (!stream_.is_open()) co_return;
  stream_.close();
  if (!stream_) co_await fail(cannotWrite(files_.back().path, lastSystemError()));
}

Task<> OutputFiles::write(std::string name, Blobs bytes) {
  // A SOG's writer names its main file in lower case, whatever was asked for.
  const bool is_main = name.empty() || name == lowerCase(toUtf8(main_.filename()));
  if (!name.empty() || files_.empty()) co_await start(is_main ? main_ : main_.parent_path() / name);
  window_.resize(1 << 18);
  for (const BlobPtr& blob : bytes) {
    for (size_t at = 0; at < blob->size(); at += window_.size()) {
      const size_t size = std::min(window_.size(), blob->size() - at);
      co_await blob->read(at, std::span(window_).first(size));
      stream_.write(reinterpret_cast<const char*>(window_.data()), static_cast<std::streamsize>(size));
    }
    bytes_ += blob->size();
  }
  if (!stream_) co_await fail(cannotWrite(files_.back().path, lastSystemError()));
}

Task<uint64_t> OutputFiles::commit() {
  co_await endFile();
  for (const File& file : files_) {
    std::error_code error;
    fs::rename(file.temporary, file.path, error);
    if (error) co_await fail(cannotWrite(file.path, error.message()));
  }
  co_return bytes_;
}

}  // namespace splatpack
