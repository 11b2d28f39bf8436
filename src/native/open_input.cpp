#include "native/open_input.hpp"

#include "core/unicode.hpp"
#include "formats/glb/file_reader.hpp"
#include "formats/ksplat/file_reader.hpp"
#include "formats/ply/file_reader.hpp"
#include "formats/sog/file_reader.hpp"
#include "formats/splat/file_reader.hpp"
#include "formats/spz/file_reader.hpp"

namespace splatpack {
namespace {

class ArrayReader final : public Reader {
 public:
  explicit ArrayReader(const Gaussians& gaussians) : gaussians_(gaussians) {
    info_.traits = gaussians.traits;
    info_.count = gaussians.count;
    info_.sh_degree = gaussians.sh_degree;
    info_.is_in_memory = true;
    info_.has_stated_axes = true;
  }

  Task<bool> next(const BatchFormat& format, Batch& batch) override {
    if (done_ == 0) co_await planes_.allocate(Layout::kFloats, info_.sh_degree);
    const size_t count = std::min(Batch::kCapacity, gaussians_.count - done_);
    for (size_t i = 0; i < kMaxPlanes; ++i) {
      const Bytes array = asBytes(std::span(gaussians_.*kGaussianArrays[i]));
      std::ranges::copy(array.subspan(done_ * planes_.stride(i), count * planes_.stride(i)), planes_.at(0)[i]);
    }
    batch.takePlanes(planes_, count, info_.sh_degree, std::min(info_.sh_degree, format.read_sh_degree));
    done_ += count;
    co_return count > 0;
  }

 private:
  const Gaussians& gaussians_;
  PlaneWindow planes_;
  size_t done_ = 0;
};

/// Returns the result of a task that never suspends, and adds the file's name to its error.
template <typename T>
Expected<T> withFileName(const std::string& file, Task<T> task) {
  if (!task.error()) return task.take();
  Error error = *task.error();
  error.file = file;
  return error;
}

class NamedReader final : public Reader {
 public:
  explicit NamedReader(std::unique_ptr<FileReader> reader) : reader_(std::move(reader)) { info_ = reader_->info(); }

  Task<bool> next(const BatchFormat& format, Batch& batch) override {
    co_return co_await withFileName(info_.name, reader_->next(format, batch));
  }
  bool hasNormals() const override { return reader_->hasNormals(); }

 private:
  std::unique_ptr<FileReader> reader_;
};

using MakeReader = std::unique_ptr<FileReader> (*)(FileRequest);

/// Returns the reader for a file, or null for an unknown type. A .splat and a .ksplat have no magic number, so only
/// `named` can identify those.
MakeReader chooseReader(std::string_view start, std::optional<FileType> named) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  const std::string first_line = lowerCase(start.substr(0, start.find_first_of("\r\n")));
  if (trim(first_line) == "ply") return ply::makeFileReader;
  if (named == FileType::kSplat) return dot_splat::makeFileReader;
  if (named == FileType::kKsplat) return ksplat::makeFileReader;
  if (start.starts_with("NGSP") || start.starts_with("\x1F\x8B")) return spz::makeFileReader;
  if (start.starts_with("PK\x03\x04") || trim(start).starts_with('{')) return sog::makeFileReader;
  return start.starts_with("glTF") ? glb::makeFileReader : nullptr;
}

Task<std::unique_ptr<FileReader>> openFile(std::filesystem::path path, FileRequest request) {
  request.file = co_await InputFile::open(path);
  const Buffer<uint8_t> start = co_await request.file.peek(256);
  const std::optional<FileType> named = request.options.type ? request.options.type : fileTypeOf(path);
  const MakeReader make = chooseReader(asText(start.span()), named);
  if (make == nullptr)
    co_await fail(code::kUnknownType, "The file is not a splat file of any type that splatpack reads.");
  if (make == ply::makeFileReader && (named == FileType::kSplat || named == FileType::kKsplat)) {
    request.warn(makeError(code::kWrongType,
                           "The file is named as another type, but starts as PLY does, and was read as that."));
  }
  std::unique_ptr<FileReader> reader = make(std::move(request));
  co_await reader->open();
  co_return reader;
}

}  // namespace

std::optional<FileType> fileTypeOf(const std::filesystem::path& path) {
  constexpr std::pair<std::string_view, FileType> kEndings[] = {{".compressed.ply", FileType::kCompressedPly},
                                                                {".ply", FileType::kPly},
                                                                {".spz", FileType::kSpz},
                                                                {".splat", FileType::kSplat},
                                                                {".ksplat", FileType::kKsplat},
                                                                {".sog", FileType::kSog},
                                                                {".glb", FileType::kGlb},
                                                                {"/meta.json", FileType::kSogFolder},
                                                                {"/lod-meta.json", FileType::kStreamedSog}};
  const std::string name = '/' + lowerCase(toUtf8(path.filename()));
  for (const auto& [ending, type] : kEndings) {
    if (name.ends_with(ending)) return type;
  }
  return std::nullopt;
}

Task<std::unique_ptr<Reader>> openInput(const Input& input, LevelChoice level, uint64_t max_splats,
                                        std::function<void(Error)> warn) {
  const auto* path = std::get_if<std::filesystem::path>(&input.source);
  if (path == nullptr) co_return std::make_unique<ArrayReader>(*std::get<const Gaussians*>(input.source));
  const std::string name = toUtf8(*path);
  FileRequest request{InputFile(), input.reading, max_splats, [name, warn = std::move(warn)](Error warning) {
                        warning.file = name;
                        warn(std::move(warning));
                      }};
  if (level.lod) request.options.lod = level.lod;
  request.options.environment = level.environment.value_or(request.options.environment);
  co_return std::make_unique<NamedReader>(co_await withFileName(name, openFile(*path, std::move(request))));
}

}  // namespace splatpack
