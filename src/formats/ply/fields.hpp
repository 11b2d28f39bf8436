#pragma once

#include <vector>

#include "formats/ply/header.hpp"

namespace splatpack::ply {

/// What a property of `vertex` can mean. Value `i` of the file's SH is field `kFirstSh + i`.
enum Field : int {
  kUnused = -1,
  kPosition = 0,
  kRotation = 3,
  kScale = 7,
  kColor = 10,
  kOpacity = 13,
  kFilter,
  kFirstSh
};

/// How a plain PLY's vertex properties make up Gaussians.
struct Fields {
  /// The property that holds each field, or null.
  std::vector<const Property*> sources;
  int sh_degree = 0;
  /// Base colour is `stored·color_scale + color_offset`.
  float color_scale = 1;
  float color_offset = 0;
  bool scale_is_log = true;
  bool opacity_is_logit = false;
  /// Of an opacity that is not a logit.
  float opacity_scale = 1;
  /// No sizes, rotations or opacities: each point gets a round Gaussian of `point_log_scale`.
  bool is_point_cloud = false;
  float point_log_scale = 0;
};

/// The result points into `vertex`.
Result<Fields> findFields(const Element& vertex);

/// The `f_rest_` properties of an element in numeric order, if they make up a whole SH degree.
Result<std::vector<const Property*>> findShProperties(const Element& element);

Problem missingProperty(const Element& element, std::string_view name);

}  // namespace splatpack::ply
