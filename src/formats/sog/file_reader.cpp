#include "formats/sog/file_reader.hpp"

#include "core/unicode.hpp"
#include "formats/sog/meta_reader.hpp"
#include "read/decompress.hpp"
#include "read/zip_archive.hpp"

namespace splatpack::sog {
namespace {

constexpr uint64_t kMaxJsonBytes = 1 << 29;

/// The JSON of a SOG or of a streamed SOG, and the files beside it: in its folder, or in its archive.
class Folder {
 public:
  static Task<Folder> open(InputFile file) {
    Folder folder;
    Buffer<uint8_t> bytes = co_await file.rest();
    folder.file_ = std::move(file);
    if (asText(bytes.span()).starts_with("PK")) {
      folder.archive_ = std::make_shared<ZipArchive>(co_await ZipArchive::open(std::move(bytes)));
      std::optional<std::string> main = folder.archive_->findOutermost("lod-meta.json");
      if (!main) main = folder.archive_->findOutermost("meta.json");
      if (!main) co_await fail(code::kUnknownType, "The file is a ZIP archive without a meta.json, so not a SOG.");
      bytes = co_await folder.archive_->read(*main, kMaxJsonBytes);
      folder.prefix_ = main->substr(0, main->rfind('/') + 1);
    }
    folder.json = co_await JsonValue::parse(bytes.span());
    co_return folder;
  }

  /// Opens one of the SOGs that this streamed SOG's index names.
  Task<Folder> openPart(std::string name) const {
    if (!archive_) co_return co_await open(co_await file_.companion(name));
    Folder part;
    const Buffer<uint8_t> bytes = co_await read(name, kMaxJsonBytes);
    if (asText(bytes.span()).starts_with("PK")) {
      co_await fail(withHint(
          makeError(code::kUnsupportedFeature, "The archive contains other archives, which cannot be read in place."),
          "", "Unpack it first."));
    }
    part.json = co_await JsonValue::parse(bytes.span());
    part.archive_ = archive_;
    part.prefix_ = prefix_ + name.substr(0, name.rfind('/') + 1);
    co_return part;
  }

  Task<WebpImage> readImage(std::string name, uint64_t max_pixels) const {
    // Allow twice the size of the raw pixels, plus 1 MiB for metadata.
    const Buffer<uint8_t> bytes = co_await read(name, 2 * kPixelBytes * max_pixels + (1 << 20));
    co_return co_await decodeWebp(bytes.span(), name, max_pixels);
  }

  Task<Buffer<uint8_t>> read(std::string name, uint64_t max_bytes) const {
    if (archive_) co_return co_await archive_->read(prefix_ + name.substr(name.starts_with("./") ? 2 : 0), max_bytes);
    InputFile file = co_await file_.companion(name);
    co_return co_await file.rest();
  }

  JsonValue json;

 private:
  InputFile file_;
  std::shared_ptr<ZipArchive> archive_;
  std::string prefix_;
};

class SogFile final : public SectionedReader {
 public:
  using SectionedReader::SectionedReader;

  Task<bool> next(const BatchFormat& format, Batch& batch) override {
    if (!std::exchange(has_started_, true)) {
      blind_.carry(format.columns);
      if (blind_.isCarried()) co_await readBlindImages();
    }
    const bool has_more = co_await FileReader::next(format, batch);
    co_await blind_.fill(batch, [&](size_t image, size_t offset, MutableBytes out) {
      std::copy_n(&blind_images_[image][offset], out.size(), out.data());
      return Status();
    });
    co_return has_more;
  }

 private:
  /// One SOG, and the ranges of splats to read from it. It is reopened when its images are needed, so that few files
  /// are open at a time.
  struct PartToRead {
    /// Empty for the main file.
    std::string name;
    Extents extents;
  };

  Task<> readHeader() override {
    root_ = co_await Folder::open(co_await InputFile::open(request_.file.path()));
    if (root_.json["lodLevels"] || root_.json["tree"] || root_.json["splatpack"]) {
      co_await readLevel();
    } else if (root_.json["means"]) {
      co_await addPart("", std::nullopt);
      info_.type = FileType::kSog;
      info_.variant = meta_.version;
    } else {
      const Error error = makeError(code::kUnknownType, "The JSON is not that of a SOG.");
      co_await fail(withHint(error, "", "If it is a glTF, pack it as a GLB first."));
    }
    if (!blind_differs_) blind_.open(blind_layout_, info_);
    for (size_t i = 0; blind_differs_ && i < blind_layout_.size(); ++i) {
      for (const BlindField& field : blind_layout_[i]) info_.unusable_columns.push_back(field.name);
    }
  }

  /// A part that has no blind data gives zeros.
  Task<> readBlindImages() {
    blind_images_.resize(blind_layout_.size());
    for (Buffer<uint8_t>& joined : blind_images_) co_await joined.allocate(kPixelBytes * info_.count);
    uint64_t first = 0;
    for (const PartToRead& part : parts_) {
      co_await openPart(part.name);
      for (size_t i = 0; i < std::min(meta_.blind_images.size(), blind_images_.size()); ++i) {
        const WebpImage image = co_await readPerSplat(meta_.blind_images[i], meta_.count);
        uint8_t* to = blind_images_[i].data() + kPixelBytes * first;
        for (const Extent& run : part.extents) {
          to = std::copy_n(image.pixels.data() + kPixelBytes * run.first, kPixelBytes * run.count, to);
        }
      }
      first += countIn(part.extents);
    }
  }

  Task<> readLevel() {
    const bool is_site = static_cast<bool>(root_.json["splatpack"]);
    const auto read_branch = [this](std::string name) -> Task<JsonValue> {
      const Buffer<uint8_t> bytes = co_await root_.read(name, kMaxJsonBytes);
      co_return co_await JsonValue::parse(bytes.span());
    };
    const Task<LodIndex> reading = is_site ? readSiteIndex(root_.json, read_branch) : readIndex(root_.json);
    const LodIndex index = co_await reading;
    const ReadOptions& options = request_.options;
    for (const std::vector<Extents>& files : index.extents) {
      uint64_t& count = info_.level_counts.emplace_back();
      for (const Extents& extents : files) count += countIn(extents);
    }
    const auto finest = std::ranges::find_if(info_.level_counts, [](uint64_t count) { return count > 0; });
    const size_t level =
        options.lod.value_or(finest == info_.level_counts.end() ? 0 : finest - info_.level_counts.begin());
    if (level >= index.extents.size()) {
      co_await fail(code::kInvalidReference, "There is no level ", level, ": the scene has ", index.extents.size(),
                    ", from 0.");
    }
    info_.chosen_level = options.lod;
    info_.has_environment = options.environment && !index.environment.empty();
    info_.traits.axes = "RDF";
    for (size_t file = 0; file < index.files.size(); ++file) {
      if (!index.extents[level][file].empty()) co_await addPart(index.files[file], index.extents[level][file]);
    }
    if (info_.has_environment) co_await addPart(index.environment, std::nullopt);
    info_.variant = meta_.version;
    applyIndexTraits(is_site ? root_.json["data"] : root_.json, info_.traits);
  }

  /// Without `extents`, all of it is read.
  Task<> addPart(std::string name, std::optional<Extents> extents) {
    co_await openPart(name);
    if (!extents) extents.emplace(1, Extent{0, meta_.count});
    for (const Extent& extent : *extents) {
      if (extent.first + extent.count <= meta_.count) continue;
      co_await fail(code::kInvalidReference, "The index refers to splats past the end of ", quoteName(name),
                    ", which has ", meta_.count, ".");
    }
    if (parts_.empty()) info_.traits = meta_.traits;
    if (blind_layout_.empty()) blind_layout_ = meta_.blind;
    blind_differs_ |= !meta_.blind.empty() && meta_.blind != blind_layout_;
    co_await checkDensity();
    info_.count += countIn(*extents);
    info_.sh_degree = std::max(info_.sh_degree, *meta_.sh_degree);
    if (meta_.count > 0) parts_.push_back({std::move(name), std::move(*extents)});
  }

  const Folder& folder() const { return part_ ? *part_ : root_; }

  Task<> openPart(std::string name) {
    if (!name.empty()) part_ = co_await root_.openPart(name);
    meta_ = co_await readMeta(folder().json);
    co_await limitSplats(meta_.count);
    if (meta_.sh_degree) co_return;
    const WebpImage centroids = co_await readCentroids();
    meta_.sh_degree = std::max(1, shDegreeOf(3 * centroids.width / kEntriesPerRow));
  }

  /// Refuses a SOG that declares too many splats for its size. A real file takes over a byte for each splat's position
  /// alone.
  Task<> checkDensity() const {
    constexpr uint64_t kUncheckedSplats = 1 << 20;
    if (meta_.count <= kUncheckedSplats) co_return;
    const Buffer<uint8_t> positions = co_await folder().read(meta_.images[0], kMaxJsonBytes * 4);
    if (meta_.count / std::max<uint64_t>(1, request_.options.max_splats_per_byte) <= positions.size()) co_return;
    const Error error = makeError(code::kLimitExceeded, "The SOG declares ", meta_.count, " splats in ",
                                  positions.size(), " bytes of positions.");
    co_await fail(withHint(error, "limits.splatsPerByte", "Raise limits.splatsPerByte if you trust the file."));
  }

  /// An image of the part that is open, with at least `needed` pixels.
  Task<WebpImage> readPerSplat(std::string name, uint64_t needed) const {
    // The pixel limit allows both sides to be padded to a power of two.
    WebpImage image = co_await folder().readImage(name, 4 * meta_.count + (1 << 16));
    if (image.pixels.size() < kPixelBytes * needed)
      co_await fail(code::kInvalidData, quoteName(name), " has fewer pixels than the file has splats.");
    co_return image;
  }

  Task<WebpImage> readCentroids() const {
    return folder().readImage(meta_.centroids, meta_.maxPaletteSize() * shCoefficients(meta_.maxShDegree()));
  }

  Task<> readPalette() {
    const int degree = *meta_.sh_degree;
    WebpImage image;
    if (degree > 0) image = co_await readCentroids();
    const size_t held = image.height * kEntriesPerRow;
    const size_t entries = degree > 0 ? meta_.palette_size.value_or(held) : 0;
    if (image.width != kEntriesPerRow * shCoefficients(degree) || held < entries) {
      co_await fail(code::kInvalidData, quoteName(meta_.centroids), " does not have the size of the SH palette.");
    }
    co_await decoder_.open(meta_.version, degree, entries);
    decoder_.tables() = meta_.tables;
    const size_t entry_bytes = kPixelBytes * shCoefficients(degree);
    for (size_t first = 0; first < entries; first += sog::Reader::kPaletteBatch) {
      const size_t count = std::min(sog::Reader::kPaletteBatch, entries - first);
      std::copy_n(&image.pixels[first * entry_bytes], count * entry_bytes, decoder_.paletteWindow().data());
      decoder_.addToPalette(count);
    }
  }

  Task<Section> openSection(size_t index) override {
    Section section;
    if (index == parts_.size()) co_return section;
    co_await openPart(parts_[index].name);
    co_await readPalette();
    const Extent& last =
        *std::ranges::max_element(parts_[index].extents, {}, [](Extent e) { return e.first + e.count; });
    images_.clear();
    for (size_t i = 0; i < decoder_.windowCount(); ++i) {
      images_.push_back(co_await readPerSplat(meta_.images[i], last.first + last.count));
      section.arrays.push_back(images_.back().pixels.span());
    }
    section.reader = &decoder_;
    section.extents = parts_[index].extents;
    co_return section;
  }

  Folder root_;
  std::vector<PartToRead> parts_;
  /// The folder and the metadata of the part that was opened last.
  std::optional<Folder> part_;
  ParsedMeta meta_;
  std::vector<WebpImage> images_;
  sog::Reader decoder_;
  bool has_started_ = false;
  BlindReader blind_;
  /// The layout of the first part that has blind data, and whether any other part's layout differs from it.
  BlindLayout blind_layout_;
  bool blind_differs_ = false;
  /// The blind images of all parts, joined. Each has one pixel for every splat that is read.
  std::vector<Buffer<uint8_t>> blind_images_;
};

}  // namespace

std::unique_ptr<FileReader> makeFileReader(FileRequest request) {
  return std::make_unique<SogFile>(std::move(request));
}

}  // namespace splatpack::sog
