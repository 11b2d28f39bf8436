#include "formats/spz/file_writer.hpp"

#include <algorithm>

#include "core/byte_string.hpp"
#include "core/decimal.hpp"
#include "formats/spz/rate_rounding.hpp"
#include "formats/spz/reader.hpp"
#include "formats/spz/writer.hpp"
#include "write/target.hpp"

namespace splatpack::spz {
namespace {

/// The file's arrays, each in pieces, and the fractional bits of its positions.
struct EncodedArrays {
  std::vector<Blobs> arrays{};
  uint64_t count = 0;
  int sh_degree = 0;
  int fractional_bits = 0;
};

/// The splats of a file. `next` refills the batch of `encoder`, and gives false at the end.
struct BatchSource {
  Encoder& encoder;
  const Batch& batch;
  std::function<Task<bool>()> next;
  std::optional<int> sh_bits;
};

/// The host keeps the arrays until the last splat has been seen.
Task<EncodedArrays> encodeArrays(Context& context, const BatchSource& content) {
  // A position takes 16 bytes until the scene's bounds are known, and 9 bytes in the file.
  constexpr size_t kCentreBytes = 16;
  constexpr size_t kPositionBytes = 9;
  Encoder& encoder = content.encoder;
  const int degree = content.batch.shDegree();
  const std::optional<int> sh_bits = content.sh_bits;
  const size_t strides[] = {kCentreBytes, 1, 3, 3, 4, shValues(degree)};
  EncodedArrays encoded{.sh_degree = degree};
  Bounds visible;
  encoded.arrays.resize(degree > 0 ? 6 : 5);
  while (true) {
    const bool has_more = co_await content.next();
    if (!has_more) break;
    encoded.count += content.batch.count();
    writeBatch(encoder, sh_bits.value_or(5), sh_bits.value_or(4), visible);
    for (size_t i = 0; i < encoded.arrays.size(); ++i) {
      const Bytes bytes(arrayIn(encoder, i), content.batch.count() * strides[i]);
      co_await context.append(encoded.arrays[i], bytes);
    }
  }

  float largest = 0;
  for (size_t axis = 0; axis < 3; ++axis) largest = std::max({largest, -visible.min[axis], visible.max[axis]});
  encoded.fractional_bits = chooseFractionalBits(largest);
  for (BlobPtr& piece : encoded.arrays[0]) {
    const size_t count = piece->size() / kCentreBytes;
    co_await piece->read(0, MutableBytes(encoder.bytes(), piece->size()));
    fixPositions(encoder, count, encoded.fractional_bits);
    piece = co_await context.host.keep(Bytes(encoder.bytes(), count * kPositionBytes));
  }
  co_return encoded;
}

Task<> refuseSizesOutOfRange(Writing& writing) {
  const Drift& drift = writing.encoder.drift();
  // SPZ can store scales only from e^-10 to 379.
  const double size = drift.count > 0 ? drift.typicalSize() : 1;
  if (size < 2 * std::exp(-10.0) || size > 100) {
    const Error error =
        makeError(code::kPrecisionLost, "SPZ holds sizes from 0.000045 to 379, and this scene's splats measure about ",
                  toDecimal(size, 2), ".");
    co_await writing.scene.refuseLoss(withHint(error, "", "Scale the scene to metres, or write SOG or PLY."));
  }
}

/// A file in the default axes has no record, since readers older than the extension may refuse one.
ByteString extensionRecords(const Writing& writing) {
  const auto named = std::ranges::find(kNamedAxes, writing.scene.traits.axes);
  ByteString records;
  if (writing.options.ply_axes || named == kNamedAxes.end() || *named == "RUB") return records;
  return records.u32(kAxesExtension).u32(4).u32(named - kNamedAxes.begin() + 1);
}

Task<Blobs> packArrays(Writing& writing, EncodedArrays encoded, Progress progress) {
  // The reference writer uses level 12, which saves a tenth of the bytes but takes many times as long.
  constexpr int kDefaultZstdLevel = 3;
  Context& context = writing.context;
  const int version = writing.options.version.value_or(4);
  const ByteString records = extensionRecords(writing);
  const int flags = (writing.scene.traits.antialiased ? kAntialiased : 0) | (records.size() > 0 ? kHasExtensions : 0);
  ByteString header;
  header.u32(kMagic).u32(version).u32(encoded.count).u8(encoded.sh_degree);
  header.u8(encoded.fractional_bits).u8(flags).u8(version == 3 ? 0 : encoded.arrays.size());

  Blobs file;
  if (version == 3) {
    Blobs content;
    co_await context.append(content, header.bytes());
    for (Blobs& array : encoded.arrays) moveAll(std::move(array), content);
    co_await context.append(content, records.bytes());
    file = co_await context.host.compress(Codec(Codec::kGzip), std::move(content), progress);
  } else {
    header.u32(kHeaderBytes + records.size()).padTo(kHeaderBytes).append(records.bytes());
    const Codec codec(Codec::kZstd, writing.options.compression_level.value_or(kDefaultZstdLevel));
    uint64_t total = 0;
    for (const Blobs& array : encoded.arrays) total += totalSize(array);
    Blobs streams;
    for (Blobs& array : encoded.arrays) {
      const uint64_t size = totalSize(array);
      Blobs frames = co_await context.host.compress(codec, std::move(array), progress.part(size, total));
      header.u64(totalSize(frames)).u64(size);
      moveAll(std::move(frames), streams);
    }
    co_await context.append(file, header.bytes());
    moveAll(std::move(streams), file);
  }
  co_return file;
}

Task<> writeSpz(Writing& writing) {
  Scene& scene = writing.scene;
  const BatchSource content{writing.encoder, scene.batch(), [&] { return scene.next(); }, writing.options.sh_bits};
  EncodedArrays encoded = co_await encodeArrays(writing.context, content);
  co_await writing.nonZeroCount();
  co_await refuseSizesOutOfRange(writing);
  writing.progress.set(0.0);
  Blobs file = co_await packArrays(writing, std::move(encoded), writing.progress);
  co_await writing.context.host.write("", std::move(file));
}

/// Rounds values to multiples of the format's steps, which its compression then stores in fewer bits.
class SpzRateEncoder final : public RateEncoder {
 public:
  SpzRateEncoder(Writing& writing, const rate::WeighedSplats& weighed) : writing_(writing), weighed_(weighed) {}

  Task<EncodedScene> encode(std::span<const uint32_t> ids, float price, std::optional<int> sh_degree) override {
    Context& context = writing_.context;
    EncodedScene encoded;
    co_await roundSplats(weighed_, ids, price, sh_degree, encoded.decoded, encoded.drift);
    RowStore rows(context, RowLayout{encoded.decoded.shDegree()});
    co_await rows.add(encoded.decoded);
    co_await rows.flush();
    RowReader reader(rows, true);
    const auto batch = std::make_unique<Batch>();
    co_await batch->open(encoded.decoded.shDegree(), 0);
    Encoder encoder;
    co_await encoder.open(*batch);
    const auto next = [&]() -> Task<bool> {
      co_await context.host.pause();
      const bool has_more = co_await reader.next(*batch);
      Drift no_rounding;
      if (has_more) batch->finish(no_rounding);
      co_return has_more;
    };
    const BatchSource content{encoder, *batch, next, 8};
    EncodedArrays arrays = co_await encodeArrays(context, content);
    encoded.files = co_await packArrays(writing_, std::move(arrays), Progress());
    co_return encoded;
  }

 private:
  Writing& writing_;
  const rate::WeighedSplats& weighed_;
};

Task<> writeSpzToTarget(Writing& writing) {
  const auto make_encoder = [&](const rate::WeighedSplats& weighed) {
    return std::make_unique<SpzRateEncoder>(writing, weighed);
  };
  Blobs file = co_await encodeToTarget(writing, make_encoder);
  co_await refuseSizesOutOfRange(writing);
  co_await writing.context.host.write("", std::move(file));
}

}  // namespace

FileFormat fileFormat(const WriteOptions& options) {
  FileFormat format{{.name = "SPZ",
                     .axes = options.ply_axes ? "RDF" : "RUB",
                     .max_sh_degree = kMaxDegree,
                     .keeps_linear_color = false},
                    options.hasTarget() ? writeSpzToTarget : writeSpz,
                    options.hasTarget()    ? kTargetWeight
                    : options.version == 3 ? 6.0
                                           : 1.0};
  format.records_axes = [](std::string_view axes) { return std::ranges::count(kNamedAxes, axes) > 0; };
  format.drift_hint.text =
      "SPZ rounds positions more coarsely the farther a scene extends from its origin. Crop distant splats, translate "
      "the scene, or write "
      "SOG or PLY.";
  format.color_range = {-0.44F, 1.44F, 1};
  format.noticeable_drift = kNoticeableDistance;
  return format;
}

}  // namespace splatpack::spz
