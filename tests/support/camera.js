// Cameras for tests and benchmarks, in Node or in a page.
const minus = (a, b) => a.map((value, i) => value - b[i]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => a.map((value) => value / Math.hypot(...a));

/** A camera with Y up. `fov` is vertical, in degrees; `halfHeight` makes it orthographic. */
export function makeCamera(eye, target = [0, 0, 0], lens = {}) {
  const { width, height, fov = 60, halfHeight, near = 0.05, far = 1000, depthRange = [-1, 1], ...rest } = lens;
  const back = unit(minus(eye, target));
  const right = unit(cross([0, 1, 0], back));
  const axes = [right, cross(back, right), back];
  const view = [
    ...[0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]),
    ...axes.map((axis) => -dot(axis, eye)),
    1,
  ];

  const [atNear, atFar] = depthRange;
  const zoom = 1 / (halfHeight ?? Math.tan((fov * Math.PI) / 360));
  const slope = (halfHeight ? atNear - atFar : atNear * near - atFar * far) / (far - near);
  const depthColumns = halfHeight
    ? [0, 0, slope, 0, 0, 0, atNear + slope * near, 1]
    : [0, 0, slope, -1, 0, 0, (atNear + slope) * near, 0];
  const projection = [(zoom * height) / width, 0, 0, 0, 0, zoom, 0, 0, ...depthColumns];
  return { view, projection, width, height, depthRange, ...rest };
}
