#include "ops/straighten.hpp"

#include "edit/stages.hpp"
#include "ops/survey.hpp"

namespace splatpack {
namespace {

using Move = Straightenings::Move;
using AxesLetters = std::array<char, 3>;

AxesLetters lettersOf(const std::string& axes) {
  AxesLetters letters{};
  axes.copy(letters.data(), letters.size());
  return letters;
}

std::string axesOf(const AxesLetters& letters) { return {letters.data(), letters[0] == 0 ? 0 : letters.size()}; }

struct Arguments {
  AxesLetters axes{};
  survey::OtherAxes other_axes{};
  step::Straighten step;
};

struct Results {
  Move move;
  AxesLetters axes{};
  AxesLetters suspected_axes{};
};

class StraightenedSource final : public Source {
 public:
  StraightenedSource(Scene& scene, SourcePtr source, const step::Straighten& step,
                     std::shared_ptr<std::optional<Move>> move)
      : scene_(scene),
        source_(std::move(source)),
        step_(step),
        move_(std::move(move)),
        other_axes_(otherAxesOf(scene)) {
    axes = source_->axes;
    max_count = source_->max_count;
  }

  std::optional<uint64_t> count() const override { return source_->count(); }
  bool canRepeat() const override { return source_->canRepeat(); }
  bool isInMemory() const override { return source_->isInMemory(); }
  void expectSecondPass() override { source_->expectSecondPass(); }

  Task<> start() override {
    if (!*move_) *move_ = co_await findMove();
    const Move& move = **move_;
    Point3 offset = move.shift;
    for (size_t row = 0; row < 3; ++row) {
      for (size_t i = 0; i < 3; ++i)
        offset[row] += move.scale * move.rotation[row][i] * (source_->shift[i] - move.source_shift[i]);
    }
    stage_ = stages::move(move.rotation, move.scale, offset);
    co_await source_->start();
  }

  Task<bool> next(Batch& batch) override {
    const bool has_more = co_await source_->next(batch);
    for (EditBlock& block : batch.blocks().first(has_more ? batch.blocks().size() : 0)) stage_(block);
    co_return has_more;
  }

 private:
  Task<survey::Sample> takeSample() {
    const auto batch = std::make_unique<Batch>();
    co_await batch->open(scene_.format.sh_degree, scene_.format.columns.size());
    co_await source_->start();
    source_->expectSecondPass();
    survey::Sampler sampler;
    while (true) {
      co_await scene_.context.host.pause();
      const bool has_more = co_await source_->next(*batch);
      if (!has_more) break;
      for (const Block& block : batch->blocks()) sampler.add(block);
    }
    co_return std::move(sampler).finish();
  }

  Task<Move> findMove() {
    Context& context = scene_.context;
    const survey::Sample sample = co_await takeSample();
    const Arguments given{lettersOf(axes), other_axes_, step_};
    Blobs arguments = co_await context.message(given);
    co_await appendSample(context, sample, arguments);
    Blobs blobs = co_await context.host.runTask("picture.straighten", std::move(arguments), false, Progress());
    Results results = co_await takeValue<Results>(blobs);
    warnOfAxes(context, axes, {axesOf(results.axes), axesOf(results.suspected_axes)});
    results.move.source_shift = source_->shift;
    co_return results.move;
  }

  Scene& scene_;
  SourcePtr source_;
  step::Straighten step_;
  std::shared_ptr<std::optional<Move>> move_;
  survey::OtherAxes other_axes_;
  stages::Stage stage_;
};

}  // namespace

SourcePtr Straightenings::add(Scene& scene, SourcePtr source, const step::Straighten& step) {
  if (isFirstSource()) moves_.push_back(std::make_shared<std::optional<Move>>());
  return std::make_unique<StraightenedSource>(scene, std::move(source), step, moves_[next_++]);
}

Task<Blobs> straightenTask(Context& context, Blobs arguments, Progress /*progress*/) {
  using namespace survey;
  const Arguments given = co_await takeValue<Arguments>(arguments);
  const Sample sample = co_await takeSample(arguments);
  const Survey found(sample, {axesOf(given.axes), given.other_axes});
  const Box& box = found.levelBounds();
  // A flat scene has no height, so it is not scaled.
  const bool scales = given.step.height && box.size()[1] > 1e-4 * box.longestSide();
  const double scale = scales ? *given.step.height / box.size()[1] : 1;
  const Matrix3 to_own = transposed(uprightMatrix(axesOf(given.axes)));
  const Point3 origin{box.centre()[0], box.min[1], box.centre()[2]};
  const Move move{multiply(to_own, multiply(found.levelling(), found.upright())), scale,
                  multiply(to_own, origin * -scale)};
  co_return co_await context.message(Results{move, lettersOf(found.axes()), lettersOf(found.suspectedAxes())});
}

}  // namespace splatpack
