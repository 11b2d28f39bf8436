#include "formats/sog/site_writer.hpp"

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

/// Merging has already changed a coarser level by far more than these steps do.
Rounding roundingOf(const Part& part) {
  constexpr Rounding kFinest{.position = 1.0F / 24, .log_scale = 3, .dc = 2};
  constexpr Rounding kHalf{.position = 1.0F / 8, .log_scale = 8, .dc = 3, .rotation = 2, .alpha = 4};
  constexpr Rounding kCoarser{.position = 1.0F / 4, .log_scale = 12, .dc = 4, .rotation = 6, .alpha = 8};
  return part.level == 0 ? kFinest : part.level == 1 ? kHalf : kCoarser;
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

/// Writes a file whose name holds its hash, and gives that.
Task<std::string> writeHashed(Host& host, std::string prefix, const char* ending, Blobs file) {
  const std::string hash = co_await hashOf(file);
  co_await host.write(text({"scene/", prefix, "-", hash, ending}), std::move(file));
  co_return hash;
}

}  // namespace

Task<> writeSite(Writing& writing, const LevelTree& tree, Progress progress) {
  Context& context = writing.context;
  const std::vector<std::vector<uint64_t>> counts = countLeaves(tree);
  uint64_t count = 0;
  for (const uint64_t leaf : counts[0]) count += leaf;
  const uint64_t piece_splats = std::min<uint64_t>(pieceSplats(count), writing.options.file_splats);
  SiteIndex index(counts, piece_splats);
  JsonObject data;

  const auto settings = [&](const Part& part) {
    const uint64_t finest_entries = std::clamp(piece_splats / 16, kMinFinestEntries / 8, kMinFinestEntries);
    SogSettings chosen = settingsFor(writing, part.count, true, minEntriesOf(part, finest_entries));
    chosen.rounding = roundingOf(part);
    return chosen;
  };
  const auto write = [&](const Part& part, std::span<const Bounds> bounds, Blobs file) -> Task<> {
    // A host that serves only the types that it knows has .bin among them, but not .sog.
    const std::string prefix = part.isEnvironment() ? part.name : text({part.level});
    std::string hash = co_await writeHashed(context.host, prefix, ".bin", std::move(file));
    if (part.isEnvironment()) {
      data.add("environment", hash);
    } else {
      index.add(part, std::move(hash), bounds);
    }
  };
  const PartHandler handler{settings, write};
  co_await encodeParts(writing, tree, index.parts(), handler, progress);

  std::vector<std::string> branch_hashes;
  for (const std::string& branch : index.describeBranches()) {
    Blobs file;
    co_await context.append(file, asBytes(branch));
    const std::string prefix = text({"branch", branch_hashes.size()});
    branch_hashes.push_back(co_await writeHashed(context.host, prefix, ".json", std::move(file)));
  }
  data.addMembers(traitMembers(writing.scene.traits)).addMembers(index.describeRoot(branch_hashes));
  const JsonText json(JsonObject().add("splatpack", kSiteVersion).add("data", data));
  co_await context.write("scene.json", asBytes(json.str()));
}

}  // namespace splatpack::sog
