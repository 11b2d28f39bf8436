#pragma once

#include "raster/picture.hpp"
#include "rate/views.hpp"
#include "scene/row_store.hpp"
#include "splatpack/gaussians.hpp"

namespace splatpack {

/// The mean squared error of a scene in the scoring views.
struct ViewError {
  double mean = 0;
  /// What other views of the same kind are unlikely to exceed: the mean, plus a margin for how much the views differ.
  double cautious = 0;
};

/// What rate control learns of a scene by drawing it. The drawing is shared among tasks in a way that does not depend
/// on the number of workers.
class SceneViews {
 public:
  SceneViews(Context& context, const Traits& traits) : context_(context), traits_(traits) {}

  /// Surveys the scene, and leaves the store as it is.
  Task<> choose(RowStore& store);

  /// Fills the sensitivities, so that errors are means over the pixels of all views.
  Task<> weigh(rate::WeighedSplats& weighed, Progress progress);

  /// Gives `pruned`, refitted to look like `original`. `round` of `rounds` says which of the views to use.
  struct RefitRequest {
    const raster::SplatTable& original;
    const rate::WeighedSplats& pruned;
    float price;
    float max_opacity;
    size_t round, rounds;
  };
  Task<raster::SplatTable> refit(RefitRequest request, Progress progress);

  /// Draws the pictures that `measureError` compares with.
  Task<> setReference(const raster::SplatTable& original, Progress progress);
  Task<ViewError> measureError(const raster::SplatTable& splats, Progress progress);

 private:
  /// Runs a task on a table for each batch of some views.
  Task<> runOnBatches(const char* task, const raster::SplatTable& splats, std::span<const raster::View> views,
                      Progress progress, std::function<Task<>(size_t, Blobs)> finish);
  Task<std::vector<raster::Picture>> draw(const raster::SplatTable& splats, Progress progress);
  Task<> addAllRound(rate::WeighedSplats& weighed, Progress progress);

  Context& context_;
  const Traits& traits_;
  rate::Views views_;
  std::vector<raster::Picture> reference_;
};

}  // namespace splatpack
