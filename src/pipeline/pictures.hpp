#pragma once

#include "ops/open_scene.hpp"
#include "splatpack/picture.hpp"

// The jobs that draw: source → operations → the CPU rasteriser.
namespace splatpack {

struct RenderRequest {
  SceneRequest scene{};
  AnyCamera camera{};
  Canvas canvas{};
  PictureEncoding encoding = PictureEncoding::kPixels;
};

/// Writes a picture as the host's main file. Gives the camera, with all that was left open filled in.
Task<AnyCamera> renderScene(Context& context, RenderRequest request);

struct CompareRequest {
  /// Cameras frame the first.
  std::array<SceneRequest, 2> scenes{};
  /// At least one.
  std::vector<AnyCamera> cameras{};
  Canvas canvas{};
};

Task<Comparison> compareScenes(Context& context, CompareRequest request);

/// The tasks of the `picture` module.
TaskTable pictureTasks();

}  // namespace splatpack
