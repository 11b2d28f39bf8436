#pragma once

#include "ops/open_scene.hpp"
#include "values.hpp"

// Converts the requests of js/convert/request.ts, which TypeScript has already checked.
namespace splatpack::bindings {

inline MergeOptions toMergeOptions(const val& given) {
  MergeOptions options;
  if (as<bool>(given["refits"])) options.quality = Quality::kBest;
  read(given["maxOpacity"], options.max_opacity);
  return options;
}

inline Step toStep(const val& given) {
  const auto kind = as<std::string>(given["kind"]);
  const bool invert = as<bool>(given["invert"]);
  const bool upright = as<bool>(given["upright"]);
  if (kind == "select") {
    const auto bits = as<std::string>(given["bits"]);
    return step::Select{{bits.begin(), bits.end()}, invert};
  }
  if (kind == "box") {
    step::Crop box{.invert = invert, .upright = upright};
    read(given["min"], box.min);
    read(given["max"], box.max);
    return box;
  }
  if (kind == "sphere") {
    step::CropSphere sphere{.radius = as<double>(given["radius"]), .invert = invert, .upright = upright};
    read(given["center"], sphere.center);
    return sphere;
  }
  if (kind == "filter") {
    step::Filter filter{.column = as<std::string>(given["column"]), .invert = invert, .upright = upright};
    read(given["min"], filter.min);
    read(given["max"], filter.max);
    return filter;
  }
  if (kind == "dropInvisible") {
    step::DropInvisible invisible;
    read(given["minOpacity"], invisible.min_opacity);
    return invisible;
  }
  if (kind == "straighten") {
    step::Straighten straighten;
    read(given["height"], straighten.height);
    return straighten;
  }
  if (kind == "dropFloaters") {
    step::DropFloaters floaters;
    read(given["strength"], floaters.strength);
    return floaters;
  }
  if (kind == "simplify") {
    step::Simplify simplify{.merge = toMergeOptions(given)};
    read(given["ratio"], simplify.ratio);
    read(given["count"], simplify.count);
    return simplify;
  }
  step::Transform transform{.upright = upright};
  read(given["scale"], transform.scale);
  read(given["rotate"], transform.rotate);
  read(given["translate"], transform.translate);
  return transform;
}

inline InputRequest toInputRequest(const val& given) {
  return {as<size_t>(given["number"]), mapItems(given["steps"], toStep)};
}

inline SceneRequest toSceneRequest(const val& given) {
  SceneRequest request{.inputs = mapItems(given["inputs"], toInputRequest), .steps = mapItems(given["steps"], toStep)};
  if (!given["environment"].isUndefined()) request.environment = toInputRequest(given["environment"]);
  read(given["axes"], request.axes);
  read(given["maxShDegree"], request.max_sh_degree);
  read(given["allowLoss"], request.allows_loss);
  read(given["maxSplats"], request.max_splats);
  read(given["keepsOnlyWhatShows"], request.keeps_only_what_shows);
  return request;
}

}  // namespace splatpack::bindings
