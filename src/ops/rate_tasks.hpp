#pragma once

#include "rate/views.hpp"
#include "scene/context.hpp"

// The tasks of rate control that draw. They belong to the `simplify` module.
//
//   chooseViews    `ViewArguments`; a survey's sample           Whether it is a place; the lists of `rate::Views`
//   weighInViews   A table; views                               A `Sensitivity` for each splat, summed over the views
//   weighCell      An `Appearance`; a table                     The same, from all round
//   refitInViews   An opacity limit; two tables; paces; views   The second table, refitted to look like the first
//   draw           A table; views                               The pixels of each view
namespace splatpack {

struct ViewArguments {
  uint64_t splats = 0;
  std::array<char, 3> axes{};
  rate::Appearance appearance;
};

/// `appendTable` adds a table to some blobs, and `takeTable` removes it from their front.
Status appendTable(Context& context, const raster::SplatTable& table, Blobs& blobs);
Result<raster::SplatTable> takeTable(Blobs& blobs);

Result<std::vector<raster::View>> takeViews(Blobs& blobs);

Task<Blobs> chooseViewsTask(Context& context, Blobs arguments, Progress progress);
Task<Blobs> weighInViewsTask(Context& context, Blobs arguments, Progress progress);
Task<Blobs> weighCellTask(Context& context, Blobs arguments, Progress progress);
Task<Blobs> refitInViewsTask(Context& context, Blobs arguments, Progress progress);
Task<Blobs> drawTask(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack
