// Queries on collision voxels.
#include "collision/paths.hpp"
#include "collision/rays.hpp"
#include "common.hpp"

namespace {

using namespace splatpack;
using namespace splatpack::collision;
using bindings::addressOf;
using bindings::marshal;
using bindings::RawProblem;

/// A query takes its points from the window, `a` and then `b`, and leaves its result there.
class Collider {
 public:
  uint32_t window() const { return addressOf(&window_); }

  /// On entry, the window holds the grid's bounds as the file gives them. On return, it holds them in upright axes.
  RawProblem open(double voxel_size, uint32_t depth, uint32_t nodes, uint32_t leaf_data, bool has_ply_axes) {
    const Status status = octree_.open({{window_.a, window_.b}, voxel_size, depth, nodes, leaf_data, has_ply_axes});
    window_ = {octree_.bounds().min, octree_.bounds().max};
    return marshal(status);
  }
  uint32_t words() { return addressOf(octree_.words().data()); }
  RawProblem validate() const { return marshal(octree_.validate()); }
  void setOutsideSolid(bool is_solid) { octree_.is_outside_solid = is_solid; }

  bool isSolid() const { return collision::isSolid(octree_, window_.a); }
  bool raycast(double far) { return setResult(collision::raycast(octree_, window_.a, window_.b, far)); }
  bool groundBelow(double radius, double far) {
    return setResult(collision::groundBelow(octree_, window_.a, radius, far));
  }
  bool pushOut(double radius) { return setResult(collision::pushOut(octree_, {window_.a, window_.b, radius})); }
  void slideSphere(double radius) { window_.a = collision::slideSphere(octree_, window_.a, window_.b, radius); }
  void walk(double eye_height) { window_.a = Walker(octree_, eye_height).walk(window_.a, window_.b); }
  bool findStandingPlace(double eye_height) {
    return setResult(collision::findStandingPlace({octree_, eye_height}, window_.a));
  }
  bool findPath(double eye_height, double max_length) {
    path_ = collision::findPath({octree_, eye_height}, window_.a, window_.b, max_length);
    return path_.arrives;
  }
  uint32_t pathPoints() const { return addressOf(path_.points.data()); }
  uint32_t pathPointCount() const { return path_.points.size(); }

 private:
  bool setResult(const std::optional<Hit>& hit) {
    if (hit) window_ = {hit->point, hit->normal, hit->distance};
    return hit.has_value();
  }
  bool setResult(const std::optional<Vector>& vector) {
    if (vector) window_.a = *vector;
    return vector.has_value();
  }

  struct {
    Vector a, b;
    double distance = 0;
  } window_;
  Octree octree_;
  Path path_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(collision) {
  bindings::bindProblem();
  emscripten::class_<Collider>("Collider")
      .constructor<>()
      .function("window", &Collider::window)
      .function("open", &Collider::open)
      .function("words", &Collider::words)
      .function("validate", &Collider::validate)
      .function("setOutsideSolid", &Collider::setOutsideSolid)
      .function("isSolid", &Collider::isSolid)
      .function("raycast", &Collider::raycast)
      .function("groundBelow", &Collider::groundBelow)
      .function("pushOut", &Collider::pushOut)
      .function("slideSphere", &Collider::slideSphere)
      .function("walk", &Collider::walk)
      .function("findStandingPlace", &Collider::findStandingPlace)
      .function("findPath", &Collider::findPath)
      .function("pathPoints", &Collider::pathPoints)
      .function("pathPointCount", &Collider::pathPointCount);
}
