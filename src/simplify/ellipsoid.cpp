#include "simplify/ellipsoid.hpp"

namespace splatpack::simplifier {
namespace {

/// Each sweep squares the error, and after these it is under a float's.
constexpr int kSweeps = 5;

/// Turns the axes about axis `r`, by the angle with this cosine and sine.
void rotateAbout(size_t r, Float4 cosine, Float4 sine, Symmetric3& m, std::array<Float4, 4>& rotation) {
  const size_t p = (r + 1) % 3;
  const size_t q = (r + 2) % 3;
  const Float4 pp = m[p][p], pq = m[p][q], qq = m[q][q], pr = m[p][r], qr = m[q][r];
  m[p][p] = cosine * cosine * pp + 2.0F * cosine * sine * pq + sine * sine * qq;
  m[q][q] = sine * sine * pp - 2.0F * cosine * sine * pq + cosine * cosine * qq;
  m[p][q] = m[q][p] = (cosine * cosine - sine * sine) * pq + cosine * sine * (qq - pp);
  m[p][r] = m[r][p] = cosine * pr + sine * qr;
  m[q][r] = m[r][q] = cosine * qr - sine * pr;

  std::array<Float4, 3> axis{0.0F, 0.0F, 0.0F};
  axis[r] = sine;
  rotation = rotateLocally(rotation.data(), Vector3::load(axis.data()), 1.0F + cosine);
}

}  // namespace

// Jacobi's method, with the turns gathered in a quaternion.
Ellipsoids ellipsoidsOf(Symmetric3 covariance) {
  Symmetric3& m = covariance;
  const Float4 trace = max(m[0][0] + m[1][1] + m[2][2], 1e-36F);
  for (auto& row : m) {
    for (Float4& value : row) value = value / trace;
  }

  std::array<Float4, 4> rotation{0.0F, 0.0F, 0.0F, 1.0F};
  for (int iteration = 0; iteration < 3 * kSweeps; ++iteration) {
    const size_t r = iteration % 3;
    const Float4 gap = 0.5F * (m[(r + 1) % 3][(r + 1) % 3] - m[(r + 2) % 3][(r + 2) % 3]);
    const Float4 across = m[(r + 1) % 3][(r + 2) % 3];
    const Int4 matters = abs(across) > 1e-10F;
    if (!any(matters)) continue;
    const Float4 root = sqrt(gap * gap + across * across);
    const Float4 tangent = select(matters, flipSign(across / (abs(gap) + root), signOf(gap)), 0.0F);
    const Float4 cosine = 1.0F / sqrt(1.0F + tangent * tangent);
    rotateAbout(r, cosine, tangent * cosine, m, rotation);
  }
  // A quarter turn about one of the first two axes swaps the other with the last.
  for (const size_t other : {0, 1}) {
    const Int4 swaps = m[other][other] < m[2][2];
    rotateAbout(1 - other, select(swaps, Float4(0.0F), 1.0F), select(swaps, Float4(1.0F), 0.0F), m, rotation);
  }

  // What is left of a thinner axis is rounding.
  const auto scale = [&](size_t axis) { return sqrt(max(m[axis][axis], 1e-8F)) * sqrt(trace); };
  return {rotation, {scale(0), scale(1), scale(2)}};
}

}  // namespace splatpack::simplifier
