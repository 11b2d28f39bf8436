#pragma once

#include <array>
#include <string>

namespace splatpack::survey {
struct Sample;
}

namespace splatpack::simplifier {

/// Where people look at a scene from, in its own numbers. Every cell of the scene gets the same.
struct Viewpoints {
  static constexpr size_t kEyes = 128;

  std::array<std::array<float, 3>, kEyes> eyes{};
  /// An eye stands for all the places within about this distance of it. Zero if the scene has not been surveyed.
  float spacing = 0;
  /// Whether the eyes are inside the scene, and so are nearly all the places that it is seen from. Otherwise they are
  /// close to an object, which is also seen from far away on every side.
  bool is_place = false;

  bool isKnown() const { return spacing > 0; }

  /// How large a thing at some distance from an eye looks, as an area, up to 1.
  template <typename Value>
  Value nearness(Value squared_distance) const {
    return 1.0F / (1.0F + squared_distance * (1 / (spacing * spacing)));
  }
};

/// Surveys a scene that is read with these axes, whichever way is really up.
Viewpoints findViewpoints(const survey::Sample& sample, const std::string& axes);

}  // namespace splatpack::simplifier
