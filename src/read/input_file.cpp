#include "read/input_file.hpp"

#include <charconv>

#include "core/unicode.hpp"

namespace splatpack {
namespace {

namespace fs = std::filesystem;

/// Exporters leave a bare "%" unescaped, so only what is valid percent-encoding is decoded.
fs::path decodeUri(std::string_view uri) {
  std::u8string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = 0;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ptr == &uri[i + 2] + 1;
    path += is_escape ? byte : uri[i] == '\\' ? '/' : uri[i];
    if (is_escape) i += 2;
  }
  return path;
}

}  // namespace

std::string toUtf8(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

Error truncated(const char* what) {
  return withHint(makeError(code::kTruncated, "The file ends within ", what, "."), "", "It may be cut short.");
}

Task<InputFile> InputFile::open(fs::path path) {
  InputFile file;
  std::error_code error;
  file.size_ = fs::file_size(path, error);
  if (!error) file.stream_.open(path, std::ios::binary);
  if (!error && !file.stream_) error.assign(errno, std::generic_category());
  if (error) co_await fail(code::kReadFailed, "Could not read ", quoteName(toUtf8(path)), ": ", error.message(), ".");
  file.path_ = std::move(path);
  co_return file;
}

Task<size_t> InputFile::read(MutableBytes out) {
  const auto count = static_cast<size_t>(std::min<uint64_t>(out.size(), left()));
  if (!stream_.read(reinterpret_cast<char*>(out.data()), static_cast<std::streamsize>(count))) {
    co_await fail(code::kReadFailed, "Could not read ", quoteName(toUtf8(path_)), " past byte ", offset_, ".");
  }
  offset_ += count;
  co_return count;
}

Task<Buffer<uint8_t>> InputFile::take(uint64_t count, const char* what) {
  if (count > left()) co_await fail(truncated(what));
  Buffer<uint8_t> bytes;
  co_await bytes.allocate(count);
  co_await read(bytes.span());
  co_return bytes;
}

Task<Buffer<uint8_t>> InputFile::peek(size_t max_count) {
  Buffer<uint8_t> bytes = co_await take(std::min<uint64_t>(max_count, left()), "its start");
  offset_ -= bytes.size();
  stream_.seekg(static_cast<std::streamoff>(offset_));
  co_return bytes;
}

Task<InputFile> InputFile::companion(std::string uri) const {
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(fs::absolute(path_, error).parent_path(), error);
  const fs::path target = fs::weakly_canonical(folder / decodeUri(uri), error);
  const fs::path way = target.lexically_relative(folder);
  if (way.empty() || *way.begin() == "..") {
    co_await fail(code::kUriForbidden, quoteName(uri), " lies outside the folder of the file that names it.");
  }
  co_return co_await open(target);
}

Expected<Bytes> takeBytes(Bytes& bytes, uint64_t count, const char* what) {
  if (count > bytes.size()) return truncated(what);
  const Bytes taken = bytes.first(static_cast<size_t>(count));
  bytes = bytes.subspan(taken.size());
  return taken;
}

}  // namespace splatpack
