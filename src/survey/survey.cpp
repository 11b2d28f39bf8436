#include "survey/survey.hpp"

#include <numbers>

#include "survey/density_grid.hpp"
#include "survey/ground.hpp"

namespace splatpack::survey {
namespace {

constexpr double kInsideFov = 65;
/// Radians above the horizon, for views of an object: the first of a tall one and of a flat one, and the lowest and
/// highest of a set.
constexpr double kFrontPitch = 0.25;
constexpr double kFlatFrontPitch = 0.75;
constexpr double kLowestPitch = -0.35;
constexpr double kHighestPitch = 0.95;
constexpr double kGoldenAngle = 2 * std::numbers::pi * (2 - std::numbers::phi);

Point3 directionOf(double yaw, double pitch) {
  return {std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
}

/// The solid voxels of a sample within a box, as fine as the sample can fill.
VoxelGrid voxelise(const Sample& sample, const Box& box, const Matrix3& frame) {
  constexpr double kMaxVoxels = 1e6;
  constexpr double kMaxSide = 768;
  // The coverage that each drawn splat brings. With much smaller voxels than that, surfaces would be full of holes.
  std::vector<double> grains;
  for (const Splat& splat : sample.by_size) grains.push_back((splat.weight - 1) * splat.coverage());
  std::vector<double> sizes;
  for (const Splat& splat : sample.by_count) sizes.push_back(splat.sortedScale()[1]);
  const Point3 size = box.grown(0.02 * box.longestSide()).size();
  const double voxel_size = std::max({std::cbrt(size[0] * size[1] * size[2] / kMaxVoxels), box.longestSide() / kMaxSide,
                                      std::sqrt(0.4 * quantile(grains, 0.7)), quantile(sizes, 0.5)});
  Box padded = box.grown(4 * voxel_size);
  padded.max[1] += 8 * voxel_size;
  DensityGrid density(GridShape::covering(padded, voxel_size), frame);
  for (const Splat& splat : sample.by_size) density.add(splat);
  return density.solidVoxels();
}

/// Puts the standpoint with the best view first. Its height is then taken from the splats of the ground under it,
/// since voxels can be as large as a visitor.
void moveBestToFront(Interior& interior, std::span<const Splat> splats, const Matrix3& frame) {
  const auto best_interest = [](const Standpoint& point) { return std::ranges::max(point.interest); };
  std::swap(interior.standpoints.front(), *std::ranges::max_element(interior.standpoints, {}, best_interest));
  Point3& eye = interior.standpoints.front().eye;
  const Point3 feet = eye - Point3{0, interior.eye_height, 0};
  const Box near = Box{feet, feet}.grown(std::max(1.5 * interior.voxel_size, 0.2 * interior.eye_height));
  std::vector<double> heights;
  for (const Splat& splat : splats) {
    const Point3 centre = multiply(frame, splat.centre());
    if (near.contains(centre)) heights.push_back(centre[1]);
  }
  if (!heights.empty()) eye[1] = quantile(heights, 0.5) + interior.eye_height;
}

/// From the side of an object that shows most, and from higher up the flatter it is.
Point3 directionOfStart(std::span<const Splat> subject, const Matrix3& upright, const Framing& framing) {
  const Point3 size = framing.bounds().size();
  const double flatness = std::clamp(1.5 - 3 * size[1] / std::max(std::min(size[0], size[2]), 1e-300), 0.0, 1.0);
  const Point3 front = directionOf(0, std::lerp(kFrontPitch, kFlatFrontPitch, flatness));
  const auto [x, y, z] = front;
  const std::array<Point3, 4> sides{{front, {z, y, x}, {x, y, -z}, {-z, y, x}}};
  return sides[findFront(subject, upright, framing, sides)];
}

}  // namespace

Survey::Survey(const Sample& sample, const SurveyOptions& options) {
  constexpr double kStrays = 0.002;
  const std::vector<Splat> subject = subjectOf(sample.by_count);
  up_ = findUp(subject, options.axes, options.other_axes);
  const Matrix3 to_upright = upright();
  if (const std::optional<Layer> layer = findLayer(subject, to_upright[1])) {
    levelling_ = survey::levelling(multiply(to_upright, layer->normal));
  }
  const Matrix3 frame = multiply(levelling_, to_upright);

  // A room may have one detailed thing in it, so it is looked for beyond the subject first.
  std::span<const Splat> shown = subject;
  const bool has_backdrop = 10 * subject.size() < 9 * sample.by_count.size();
  for (const std::span<const Splat> splats : {std::span(sample.by_count), std::span(subject)}) {
    const bool is_subject = splats.data() == subject.data();
    const Box box = boxOf(splats, frame, kStrays);
    if ((!is_subject && !has_backdrop) || options.is_place == false || box.longestSide() == 0) continue;
    const VoxelGrid grid = voxelise(sample, box, frame);
    interior_ = findInterior(grid, splats, frame, is_subject && options.is_place == true);
    surface_area_ = static_cast<double>(grid.runCount()) * grid.shape().voxel_size * grid.shape().voxel_size;
    if (is_subject || !interior_.is_place || !interior_.is_indoors) continue;
    shown = splats;
    break;
  }
  if (!interior_.standpoints.empty()) moveBestToFront(interior_, sample.by_size, frame);
  is_place_ = options.is_place.value_or(interior_.is_place);
  fov_ = options.fov.value_or(is_place_ ? kInsideFov : Camera().fov);
  framing_ = Framing(shown, to_upright, fov_);
  if (!is_place_) front_ = directionOfStart(shown, to_upright, framing_);
  level_bounds_ = boxOf(shown, frame, kStrays);
  level_bounds_.min[1] = findGroundHeight(shown, frame[1]);
}

/// `heading` is near the standpoint's direction with this number.
Camera Survey::lookingFrom(const Standpoint& point, size_t direction, const Point3& heading) const {
  const Matrix3 to_upright = transposed(levelling_);
  const double distance = std::min(point.depth[direction], 4 * interior_.eye_height);
  return {.position = multiply(to_upright, point.eye),
          .target = multiply(to_upright, point.eye + heading * distance),
          .fov = fov_};
}

Camera Survey::start(double aspect) const {
  if (!is_place_) return framing_.from(front_, aspect);
  if (interior_.standpoints.empty()) {
    const Point3 middle = bounds().centre();
    return {.position = middle, .target = middle - Point3{0, 0, framing_.radius()}, .fov = fov_};
  }
  const Standpoint& best = interior_.standpoints.front();
  const size_t direction = std::ranges::max_element(best.interest) - best.interest.begin();
  Camera camera = lookingFrom(best, direction, Standpoint::direction(static_cast<double>(direction)));
  // A scan that is nearly level is taken to be so.
  if (levelling_[1][1] > 0.995) (*camera.target)[1] = camera.position[1];
  return camera;
}

Camera Survey::insideView(uint32_t seed, uint32_t index) const {
  // The best of a few views is seldom of a blank wall, and any view that is worth a look can still be drawn.
  constexpr uint32_t kDraws = 3;
  uint32_t drawn = 16 * index;
  const auto random = [&] { return randomUnit(seed, drawn++); };
  const auto random_index = [&](size_t count) { return static_cast<size_t>(random() * static_cast<double>(count)); };
  if (interior_.standpoints.empty()) {
    const Point3 heading = directionOf(2 * std::numbers::pi * random(), 0) * framing_.radius();
    return {.position = bounds().centre(), .target = bounds().centre() + heading, .fov = fov_};
  }
  const Standpoint* point = nullptr;
  size_t direction = 0;
  for (uint32_t i = 0; i < kDraws; ++i) {
    const Standpoint& other = interior_.standpoints[random_index(interior_.standpoints.size())];
    const size_t other_direction = random_index(Standpoint::kDirections);
    if (point != nullptr && other.interest[other_direction] <= point->interest[direction]) continue;
    point = &other;
    direction = other_direction;
  }
  Point3 heading = Standpoint::direction(static_cast<double>(direction) + random() - 0.5);
  heading[1] = std::lerp(-0.5, 0.2, random());
  return lookingFrom(*point, direction, normalized(heading));
}

std::vector<Camera> Survey::viewpoints(size_t count, uint32_t seed) const {
  std::vector<Camera> cameras;
  for (uint32_t i = 0; i < count; ++i) {
    if (is_place_) {
      cameras.push_back(insideView(seed, i));
      continue;
    }
    // Any run of consecutive views is spread evenly round the object.
    const double yaw = 2 * std::numbers::pi * randomUnit(seed, 0) + i * kGoldenAngle;
    const double rise = std::fmod(randomUnit(seed, 1) + i * std::numbers::sqrt2, 1);
    const Point3 direction = directionOf(yaw, std::lerp(kLowestPitch, kHighestPitch, rise));
    const Point3 middle = bounds().centre();
    cameras.push_back(i % 2 == 0
                          ? framing_.from(direction, 1)
                          : Camera{.position = middle + direction * framing_.radius(), .target = middle, .fov = fov_});
  }
  return cameras;
}

GridShape Survey::collisionGrid(std::optional<double> voxel_size) const {
  // 4 cm for a person, and about so many voxels of surface where that would be more.
  constexpr double kVoxelsToEye = 40;
  constexpr double kMaxSurfaceVoxels = 1e6;
  constexpr double kVoxelsAcrossObject = 160;
  const double eye = eyeHeight();
  if (eye == 0) {
    const Box box = bounds().grown(0.1 * framing_.radius());
    return GridShape::covering(box, voxel_size.value_or(box.longestSide() / kVoxelsAcrossObject));
  }
  const double fitting = std::max(eye / kVoxelsToEye, std::sqrt(surface_area_ / kMaxSurfaceVoxels));
  Box box = bounds().grown(eye / 2);
  box.max[1] += eye;
  return GridShape::covering(box, voxel_size.value_or(fitting));
}

AnyCamera Survey::complete(const AnyCamera& camera, double aspect) const {
  if (const auto* given = std::get_if<Camera>(&camera)) {
    Camera aimed = *given;
    aimed.target = given->target.value_or(bounds().centre());
    return aimed;
  }
  const auto* wanted = std::get_if<AutoCamera>(&camera);
  if (wanted == nullptr) return camera;
  if (wanted->count == 1) return start(aspect);
  return viewpoints(wanted->index + 1, 0).back();
}

}  // namespace splatpack::survey
