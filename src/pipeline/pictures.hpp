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

/// Writes a picture as the host's main file. Returns the camera that was used, with its automatic values filled in.
Task<AnyCamera> renderScene(Context& context, RenderRequest request);

struct CompareRequest {
  /// Automatic cameras are placed in the first scene.
  std::array<SceneRequest, 2> scenes{};
  /// There is at least one camera.
  std::vector<AnyCamera> cameras{};
  Canvas canvas{};
  /// Writes the PNG that `Comparison::side_by_side` describes as the host's main file.
  bool side_by_side = false;
};

Task<Comparison> compareScenes(Context& context, CompareRequest request);

/// The tasks of the `picture` module.
TaskTable pictureTasks();

}  // namespace splatpack
