#pragma once

#include <algorithm>
#include <span>

#include "picture/camera.hpp"
#include "survey/sample.hpp"

namespace splatpack::survey {

using picture::cross;
using picture::dot;
using picture::length;
using picture::normalized;
// clang-format off
using picture::operator+;
using picture::operator-;
using picture::operator*;
// clang-format on

struct Box {
  Point3 min{};
  Point3 max{};

  Point3 centre() const { return (min + max) * 0.5; }
  Point3 size() const { return max - min; }
  double longestSide() const { return std::max({max[0] - min[0], max[1] - min[1], max[2] - min[2]}); }
  bool contains(const Point3& point) const;
  Box grown(double margin) const {
    return {min - Point3{margin, margin, margin}, max + Point3{margin, margin, margin}};
  }
};

/// The splats of a sample that belong to the scene's subject, and not to its sky or its strays.
std::vector<Splat> subjectOf(std::span<const Splat> by_count);

/// The box of some splats' centres, once `frame` has rotated them. It leaves out a share `tail` beyond each side.
Box boxOf(std::span<const Splat> splats, const Matrix3& frame, double tail);

/// Where splats are weighted by their coverage, none counts for more than this, so that a few blobs decide nothing.
double maxCountedCoverage(std::span<const Splat> splats);

}  // namespace splatpack::survey
