#include "ops/rate_control.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "core/decimal.hpp"
#include "ops/scene_views.hpp"
#include "ops/simplify.hpp"
#include "rate/price_search.hpp"

namespace splatpack {
namespace {

using rate::Bound;
using rate::PriceSearch;
using rate::WeighedSplats;

/// A splat is pruned if its removal costs fewer bits than this. It takes about 40 bits, but neighbours that are removed
/// together leave a larger gap than each would alone. A refit repairs much of that.
constexpr float kMinBitsBeforeRefit = 24;
constexpr float kMinBitsWithoutRefit = 9;
/// The first round of pruning knows only an estimate of the price, and so uses this share of it.
constexpr float kFirstPriceShare = 0.4F;
/// If more than this share of the splats can stay, a refit gains next to nothing for most of the time that the job
/// takes.
constexpr double kMaxKeptShare = 0.65;
/// Merging leaves this many times the splats that will be kept, for the pruning to choose from.
constexpr double kMergedForKept = 1.35;
/// A splat whose removal costs fewer bits than this is dropped before the merging.
constexpr float kMinBitsToMerge = 0.2F;
/// Merging is done only if it removes at least a tenth of the other splats.
constexpr double kMaxMergedShare = 0.9;
/// Finer rounding cannot undo the merging, so that may cause only this share of the error that is allowed.
constexpr double kMaxMergingErrorShare = 0.7;
/// Thinning is repeated if it causes over the first share of the allowed error, and then aims at the second.
constexpr double kMaxThinningErrorShare = 0.9;
constexpr double kRetryErrorShare = 0.55;
constexpr int kMaxThinningAttempts = 4;
/// On real captures, bytes and errors are about this many times what `PriceSearch` estimates.
constexpr double kTypicalBytesCorrection = 1.2;
constexpr double kTypicalErrorCorrection = 2;
/// Two pictures of bytes that differ at all differ by more than this.
constexpr double kMinError = 1e-10;

double psnrOf(double error) { return -10 * std::log10(std::max(error, kMinError)); }

/// The price for another attempt, after pruning at `price` caused `share` of the allowed error.
float retryPrice(float price, double share) {
  // On real captures, the price grows as about this power of the error.
  constexpr double kExponent = 1.25;
  return static_cast<float>(price * std::pow(kRetryErrorShare / std::max(share, kMinError), kExponent));
}

Bound boundOf(const WriteOptions& options) {
  if (!options.min_psnr) return {Bound::kBytes, static_cast<double>(*options.max_bytes), 0.02};
  return {Bound::kError, std::pow(10.0, -*options.min_psnr / 10), 0.1};
}

/// A file that was tried, with its mean squared error if that was measured.
struct Trial {
  EncodedScene encoded;
  std::optional<ViewError> error;
  bool meets_bound = false;
};

class RateControl {
 public:
  RateControl(Context& context, RateRequest request)
      : context_(context),
        request_(std::move(request)),
        bound_(boundOf(request_.options)),
        views_(context, request_.traits) {}

  Task<RateResult> run(RowStore& store, Progress progress) {
    co_await views_.choose(store);
    original_.splats = co_await store.takeTable();
    co_await views_.setReference(original_.splats, progress.part(0.02));
    co_await views_.weigh(original_, progress.part(0.13));

    correction_ = bound_.measure == Bound::kBytes ? kTypicalBytesCorrection : kTypicalErrorCorrection;
    co_await thin(progress.part(0.65));

    Trial best = co_await search(current(), progress.part(0.18));
    // What was pruned can put a high PSNR out of reach.
    if (!best.meets_bound && thinned_ && bound_.measure == Bound::kError) {
      thinned_.reset();
      best = co_await search(original_, Progress());
    }
    if (!best.error) best.error = co_await views_.measureError(best.encoded.decoded, progress.part(0.02));
    const raster::SplatTable& decoded = best.encoded.decoded;
    const EncodedReport report{totalSize(best.encoded.files), psnrOf(best.error->mean), decoded.count(),
                               decoded.shDegree()};
    if (const std::optional<Error> miss = describeMiss(report)) co_await fail(*miss);
    co_return RateResult{std::move(best.encoded.files), best.encoded.drift, report};
  }

 private:
  const WeighedSplats& current() const { return thinned_ ? *thinned_ : original_; }

  Task<> setThinned(raster::SplatTable splats, Progress progress) {
    thinned_.emplace().splats = std::move(splats);
    return views_.weigh(*thinned_, progress);
  }

  /// Merges, prunes and refits, if the target calls for far fewer splats. If that alone causes too much error, it
  /// starts again from the original at a lower price.
  Task<> thin(Progress progress) {
    float estimate = PriceSearch(original_.sensitivities.span(), kMinBitsBeforeRefit, bound_, correction_).price();
    bool has_pruned_twice = false;
    const double left_for_retries = bound_.measure == Bound::kError ? 0.4 : 0;
    for (int attempt = 0; attempt < kMaxThinningAttempts; ++attempt) {
      Buffer<uint32_t> kept;
      co_await rate::listKept(original_.sensitivities.span(), estimate, kMinBitsBeforeRefit, kept);
      if (attempt == 0 &&
          static_cast<double>(kept.size()) > kMaxKeptShare * static_cast<double>(original_.splats.count())) {
        co_return progress.set(1.0);
      }
      const Progress own = progress.part(1 - left_for_retries);
      progress = progress.part(left_for_retries);
      co_await merge(estimate, kept.size(), own.part(0.1));
      const float first_price = kFirstPriceShare * estimate;
      double share = co_await prune(first_price, 0, own.part(0.4));
      float retry_price = retryPrice(first_price, share);
      if (share <= kMaxThinningErrorShare && !std::exchange(has_pruned_twice, true)) {
        const float price = co_await refinePrice(own.part(0.1));
        share = co_await prune(price, 1, own.part(0.4));
        retry_price = std::min(retry_price, retryPrice(price, share));
      }
      if (share <= kMaxThinningErrorShare) co_return progress.set(1.0);
      thinned_.reset();
      estimate = retry_price / kFirstPriceShare;
    }
  }

  /// Where few splats can be kept, pruning alone would leave holes. So the splats that show are first merged into
  /// fewer and larger ones.
  Task<> merge(float price, size_t kept, Progress progress) {
    Buffer<uint32_t> showing;
    co_await rate::listKept(original_.sensitivities.span(), price, kMinBitsToMerge, showing);
    const auto count = static_cast<uint64_t>(kMergedForKept * static_cast<double>(kept));
    if (static_cast<double>(count) > kMaxMergedShare * static_cast<double>(showing.size())) co_return progress.set(1.0);
    RowStore store(context_, {.sh_degree = original_.splats.shDegree()});
    {
      raster::SplatTable splats;
      co_await splats.copyFrom(original_.splats, showing.span(), original_.splats.shDegree());
      co_await store.add(splats);
      co_await store.flush();
    }
    const step::Simplify amount{.count = count, .merge = {.max_opacity = request_.max_opacity}};
    const auto simplify =
        makeSimplify(context_, amount, request_.traits.axes, request_.traits.antialiased, progress.part(0.5));
    co_await simplify->run(store);
    raster::SplatTable merged = co_await store.takeTable();
    if (bound_.measure == Bound::kError) {
      const ViewError error = co_await views_.measureError(merged, Progress());
      if (error.cautious > kMaxMergingErrorShare * bound_.limit) co_return progress.part(0.5).set(1.0);
    }
    co_await setThinned(std::move(merged), progress.part(0.5));
  }

  /// Drops the splats that are not worth their bits, and refits the others. Returns the share of the allowed error
  /// that they have before any rounding, which is 0 for a bound on bytes.
  Task<double> prune(float price, size_t round, Progress progress) {
    Buffer<uint32_t> ids;
    co_await rate::listKept(current().sensitivities.span(), price, kMinBitsBeforeRefit, ids);
    WeighedSplats pruned;
    co_await pruned.copyFrom(current(), ids.span());
    thinned_.reset();
    raster::SplatTable fitted =
        co_await views_.refit({original_.splats, pruned, price, request_.max_opacity, round, 2}, progress.part(0.7));
    pruned = {};
    co_await setThinned(std::move(fitted), progress.part(0.3));
    if (bound_.measure == Bound::kBytes) co_return 0;
    const ViewError error = co_await views_.measureError(thinned_->splats, Progress());
    co_return error.cautious / bound_.limit;
  }

  /// What the trials of one search have in common.
  struct TrialSettings {
    const WeighedSplats& weighed;
    RateEncoder& encoder;
    float min_bits;
    std::optional<int> sh_degree{};
  };

  Task<Trial> tryPrice(TrialSettings settings, float price, Progress progress) {
    Buffer<uint32_t> ids;
    co_await rate::listKept(settings.weighed.sensitivities.span(), price, settings.min_bits, ids);
    Trial trial{co_await settings.encoder.encode(ids.span(), price, settings.sh_degree), {}};
    if (bound_.measure == Bound::kError) trial.error = co_await views_.measureError(trial.encoded.decoded, progress);
    progress.set(1.0);
    co_return trial;
  }

  static double measureOf(const Trial& trial) {
    return trial.error ? trial.error->cautious : static_cast<double>(totalSize(trial.encoded.files));
  }

  /// Makes one trial, and gives the price that it suggests.
  Task<float> refinePrice(Progress progress) {
    // The next refit will repair most of the pruning, so a trial of the error prunes little.
    const float min_bits = bound_.measure == Bound::kError ? kMinBitsWithoutRefit : kMinBitsBeforeRefit;
    PriceSearch search(current().sensitivities.span(), min_bits, bound_, correction_);
    const std::unique_ptr<RateEncoder> encoder = request_.make_encoder(current());
    const Trial trial = co_await tryPrice({current(), *encoder, min_bits}, search.price(), progress);
    search.record(measureOf(trial));
    correction_ = search.correction();
    co_return search.price();
  }

  Task<Trial> search(TrialSettings settings, Progress progress) {
    PriceSearch prices(settings.weighed.sensitivities.span(), settings.min_bits, bound_, correction_);
    Trial best;
    std::set<int> degrees;
    while (!prices.isDone()) {
      progress = progress.part(0.5);
      Trial trial = co_await tryPrice(settings, prices.price(), progress);
      degrees.insert(trial.encoded.decoded.shDegree());
      if (prices.record(measureOf(trial))) best = std::move(trial);
    }
    best.meets_bound = prices.hasMetBound();
    if (prices.isGood() || !best.meets_bound || degrees.size() == 1 || settings.sh_degree) co_return best;

    // The size and the error jump where the SH degree changes, and the target may lie within that jump.
    settings.sh_degree = *degrees.rbegin();
    Trial other = co_await search(settings, progress);
    co_return std::move(other.meets_bound && measureOf(other) > measureOf(best) ? other : best);
  }

  Task<Trial> search(const WeighedSplats& weighed, Progress progress) {
    const std::unique_ptr<RateEncoder> encoder = request_.make_encoder(weighed);
    co_return co_await search({weighed, *encoder, kMinBitsWithoutRefit}, progress);
  }

  /// A search for another target takes another path, so the nearest that it names leaves a little room.
  std::optional<Error> describeMiss(const EncodedReport& report) const {
    const WriteOptions& options = request_.options;
    if (report.psnr < options.min_psnr.value_or(0)) {
      const std::string nearest = toDecimal(std::floor(10 * report.psnr - 1) / 10, 3);
      return withHint(
          makeError(code::kTargetUnreachable, "This type of file cannot hold the scene at ",
                    toDecimal(*options.min_psnr, 4), " dB. The nearest target that it can meet is ", nearest, " dB."),
          "minPsnr", "Lower minPsnr, or write PLY.");
    }
    if (report.bytes <= options.max_bytes.value_or(UINT64_MAX)) return std::nullopt;
    const uint64_t nearest = options.min_psnr ? report.bytes : roundUp<uint64_t>(report.bytes + report.bytes / 5, 100);
    const std::string at = options.min_psnr ? text({" at ", toDecimal(*options.min_psnr, 4), " dB"}) : "";
    return withHint(makeError(code::kTargetUnreachable, "The scene does not fit in ", *options.max_bytes, " bytes", at,
                              ". The nearest target that can be met is ", nearest, " bytes."),
                    "maxBytes", "Raise maxBytes.");
  }

  Context& context_;
  RateRequest request_;
  Bound bound_;
  SceneViews views_;
  WeighedSplats original_;
  /// The splats after merging, pruning and refitting, once any of those has been done.
  std::optional<WeighedSplats> thinned_;
  /// What `PriceSearch` has learnt of its own estimates.
  double correction_ = 1;
};

}  // namespace

Task<RateResult> controlRate(Context& context, RowStore& store, RateRequest request, Progress progress) {
  RateControl control(context, std::move(request));
  co_return co_await control.run(store, progress);
}

}  // namespace splatpack
