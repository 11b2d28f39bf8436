#include "formats/sog/site_writer.hpp"

#include <cmath>

#include "core/json_text.hpp"
#include "formats/sog/site_index.hpp"

namespace splatpack::sog {
namespace {

constexpr int kSiteVersion = 1;

/// A view of a large scene draws a little of each level, so small pieces waste fewer bytes. A small scene is drawn
/// whole, and large pieces take fewer requests and have better palettes.
uint64_t pieceSplats(uint64_t count) {
  constexpr uint64_t kMinPieceSplats = 8192;
  constexpr uint64_t kLargeScene = 1 << 22;
  return std::max(kMinPieceSplats, kMinPieceSplats * kLargeScene / std::max<uint64_t>(1, count));
}

/// Ten digits of base 32, from the FNV-1a hash of a file.
Result<std::string> hashOf(const Blobs& file) {
  uint64_t hash = 0xCBF29CE484222325;
  std::vector<uint8_t> bytes;
  for (const BlobPtr& blob : file) {
    bytes.resize(blob->size());
    SPLATPACK_TRY(blob->read(0, bytes));
    for (const uint8_t byte : bytes) hash = (hash ^ byte) * 0x100000001B3;
  }
  // The last bytes have not reached the high bits.
  hash ^= hash >> 32;
  std::string digits(10, '0');
  for (char& digit : digits) {
    digit = "0123456789abcdefghijklmnopqrstuv"[hash % 32];
    hash /= 32;
  }
  return digits;
}

/// Takes a file of a site, with its path.
using FileWriter = std::function<Task<>(std::string, Blobs)>;

/// Writes a file whose name holds its hash, and gives that.
Task<std::string> writeHashed(const FileWriter& write, std::string prefix, const char* ending, Blobs file) {
  const std::string hash = co_await hashOf(file);
  co_await write(text({"scene/", prefix, "-", hash, ending}), std::move(file));
  co_return hash;
}

Task<> encodeSite(Writing& writing, const LevelTree& tree, double decibels_less, FileWriter write, Progress progress) {
  Context& context = writing.context;
  SiteIndex index(countLeaves(tree), std::min<uint64_t>(pieceSplats(tree.countAt(0)), writing.options.file_splats));
  JsonObject data;
  const auto write_piece = [&](const Part& part, std::span<const Bounds> bounds, Blobs file) -> Task<> {
    // A host that serves only the types that it knows has .bin among them, but not .sog.
    const std::string prefix = part.isEnvironment() ? part.name : text({part.level});
    std::string hash = co_await writeHashed(write, prefix, ".bin", std::move(file));
    if (part.isEnvironment()) {
      data.add("environment", hash);
    } else {
      index.add(part, std::move(hash), bounds);
    }
  };
  co_await encodeParts(writing, tree, index.parts(), decibels_less, write_piece, progress);

  std::vector<std::string> branch_hashes;
  for (const std::string& branch : index.describeBranches()) {
    Blobs file;
    co_await context.append(file, asBytes(branch));
    const std::string prefix = text({"branch", branch_hashes.size()});
    branch_hashes.push_back(co_await writeHashed(write, prefix, ".json", std::move(file)));
  }
  data.addMembers(traitMembers(writing.scene.traits)).addMembers(index.describeRoot(branch_hashes));
  const JsonText json(JsonObject().add("splatpack", kSiteVersion).add("data", data));
  Blobs root;
  co_await context.append(root, asBytes(json.str()));
  co_await write("scene.json", std::move(root));
}

/// Rounds a site more and more coarsely until it fits. If even the coarsest does not, that is written, and the caller
/// reports its size.
Task<> writeSiteWithin(Writing& writing, const LevelTree& tree, uint64_t max_bytes, Progress progress) {
  constexpr double kMaxDecibelsLess = 24;
  // One decibel is worth about this share of the bytes.
  constexpr double kShareForDecibel = 0.035;
  std::vector<std::pair<std::string, Blobs>> files;
  for (double decibels_less = 0;;) {
    uint64_t bytes = 0;
    files.clear();
    const auto keep = [&](std::string path, Blobs file) -> Task<> {
      bytes += totalSize(file);
      files.emplace_back(std::move(path), std::move(file));
      co_return;
    };
    progress = progress.part(0.5);
    co_await encodeSite(writing, tree, decibels_less, keep, progress);
    if (bytes <= max_bytes || decibels_less == kMaxDecibelsLess) break;
    const double excess = std::log(static_cast<double>(bytes) / static_cast<double>(max_bytes));
    decibels_less = std::min(kMaxDecibelsLess, decibels_less + 0.4 + excess / kShareForDecibel);
  }
  for (auto& [path, file] : files) co_await writing.context.host.write(path, std::move(file));
}

}  // namespace

uint64_t affordableSiteSplats(uint64_t max_bytes) {
  // At the default precision, a splat takes about this much, with its share of the coarser levels.
  constexpr uint64_t kBytesForSplat = 11;
  return std::max<uint64_t>(1, max_bytes / kBytesForSplat);
}

Task<> writeSite(Writing& writing, const LevelTree& tree, Progress progress) {
  if (writing.options.max_bytes) return writeSiteWithin(writing, tree, *writing.options.max_bytes, progress);
  Host& host = writing.context.host;
  const auto write = [&host](std::string path, Blobs file) { return host.write(std::move(path), std::move(file)); };
  return encodeSite(writing, tree, 0, write, progress);
}

}  // namespace splatpack::sog
