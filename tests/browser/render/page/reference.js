// A float rasteriser written from the equations of 3DGS. It shares no code with the renderer.
const C1 = Math.sqrt(3 / (4 * Math.PI));
const root = (numerator, denominator) => Math.sqrt(numerator / (denominator * Math.PI));

function shBasis([x, y, z]) {
  const [xx, yy, zz] = [x * x, y * y, z * z];
  return [
    -C1 * y,
    C1 * z,
    -C1 * x,
    root(15, 4) * x * y,
    -root(15, 4) * y * z,
    root(5, 16) * (3 * zz - 1),
    -root(15, 4) * x * z,
    root(15, 16) * (xx - yy),
    -root(35, 32) * y * (3 * xx - yy),
    root(105, 4) * x * y * z,
    -root(21, 32) * y * (5 * zz - 1),
    root(7, 16) * z * (5 * zz - 3),
    -root(21, 32) * x * (5 * zz - 1),
    root(105, 16) * z * (xx - yy),
    -root(35, 32) * x * (xx - 3 * yy),
  ];
}

/** The colour of splat `i` seen along a unit direction, before any clamp. */
export function colorOf({ colors, sh, count }, i, direction, degree = 3) {
  const coefficients = sh ? sh.length / count / 3 : 0;
  const basis = shBasis(direction).slice(0, Math.min(coefficients, degree * (degree + 2)));
  return [0, 1, 2].map((c) =>
    basis.reduce((sum, y, k) => sum + y * sh[(i * coefficients + k) * 3 + c], colors[i * 3 + c]),
  );
}

const matrixOf = (values) => new DOMMatrix(Array.from(values));
/** WebKit's `transformPoint` ignores `w` where the matrix only translates. */
function apply(matrix, [x, y, z], w) {
  const m = matrix.toFloat64Array();
  return [0, 1, 2].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i] * w);
}

/** The three half axes of splat `i`: the columns of R·S. */
export function halfAxes({ rotations, scales }, i) {
  const [x, y, z, w] = rotations.subarray(i * 4, i * 4 + 4);
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)],
    [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)],
    [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)],
  ].map((axis, k) => axis.map((value) => value * scales[i * 3 + k]));
}

/** Σ v·vᵀ over some vectors, row by row. */
export const covarianceOf = (vectors) =>
  vectors[0].flatMap((_, i) => vectors[0].map((__, j) => vectors.reduce((sum, v) => sum + v[i] * v[j], 0)));

function projectScene({ gaussians, matrix = new DOMMatrix().toFloat64Array() }, camera, options, out) {
  const { radialSort, shDegree } = options;
  // Section 3.8 of the SOG specification gives both.
  const blur = gaussians.antialiased ? (options.antialiasedBlur ?? 0.1) : (options.blur ?? 0.3);
  const { projection, width, height } = camera;
  const upright = new DOMMatrix().rotate(gaussians.axes === 'RDF' ? 180 : 0, 0, 0);
  const toView = matrixOf(camera.view).multiply(matrixOf(matrix)).multiply(upright);
  const toScene = toView.inverse();
  const flat = projection[11] === 0;
  const [fx, fy] = [(projection[0] * width) / 2, (projection[5] * height) / 2];
  for (let i = 0; i < gaussians.count; i++) {
    const [x, y, z] = apply(toView, gaussians.positions.subarray(i * 3, i * 3 + 3), 1);
    if (z > -0.05) continue;
    const depth = flat ? 1 : -z;
    const lean = (value, zoom) => (flat ? 0 : Math.max(-1.3 / zoom, Math.min(1.3 / zoom, value / depth)));
    const [leanX, leanY] = [lean(x, projection[0]), lean(y, projection[5])];
    const onScreen = halfAxes(gaussians, i)
      .map((axis) => apply(toView, axis, 0))
      .map(([dx, dy, dz]) => [(fx * (dx + leanX * dz)) / depth, (-fy * (dy + leanY * dz)) / depth]);
    const [xx, xy, , yy] = covarianceOf(onScreen);
    const determinant = (xx + blur) * (yy + blur) - xy * xy;
    const toward = apply(toScene, flat ? [0, 0, -1] : [x, y, z], 0);
    const direction = toward.map((value) => value / Math.hypot(...toward));
    out.push({
      depth: -z,
      key: radialSort ? Math.hypot(x, y, z) : -z,
      center: [width / 2 + (fx * x) / depth, height / 2 - (fy * y) / depth],
      extent: [3 * Math.sqrt(xx + blur), 3 * Math.sqrt(yy + blur)],
      conic: [(yy + blur) / determinant, (-2 * xy) / determinant, (xx + blur) / determinant],
      alpha:
        gaussians.opacities[i] * (gaussians.antialiased ? Math.sqrt(Math.max(0, xx * yy - xy * xy) / determinant) : 1),
      color: [...colorOf(gaussians, i, direction, shDegree).map((value) => Math.max(0, value)), 1],
    });
  }
}

/** Calls `visit(pixel, weight, splat)` for each fragment of scenes, each `{ gaussians, matrix }`, from back to front. */
function eachFragment(scenes, camera, options, visit) {
  const { width, height } = camera;
  const { alphaCutoff = 1 / 255, squaredReach = 9 } = options;
  const splats = [];
  for (const scene of scenes) projectScene(scene, camera, options, splats);
  for (const splat of splats.sort((a, b) => b.key - a.key)) {
    const { center, extent, conic, alpha } = splat;
    for (let y = Math.max(0, Math.floor(center[1] - extent[1])); y < Math.min(height, center[1] + extent[1]); y++) {
      for (let x = Math.max(0, Math.floor(center[0] - extent[0])); x < Math.min(width, center[0] + extent[0]); x++) {
        const dx = x + 0.5 - center[0];
        const dy = y + 0.5 - center[1];
        const r2 = conic[0] * dx * dx + conic[1] * dx * dy + conic[2] * dy * dy;
        const weight = Math.min(1, alpha * Math.exp(-r2 / 2));
        if (r2 <= squaredReach && weight >= alphaCutoff) visit(y * width + x, weight, splat);
      }
    }
  }
}

/** Draws scenes through a camera of tests/support/camera.js. */
export function rasterise(scenes, camera, options = {}) {
  const { width, height } = camera;
  const data = new Float32Array(width * height * 4);
  eachFragment(scenes, camera, options, (pixel, weight, { color }) => {
    for (let c = 0; c < 4; c++) data[4 * pixel + c] += weight * (color[c] - data[4 * pixel + c]);
  });
  return { width, height, data };
}

/** For each of `opacities`, each pixel's distance along the camera's axis at which its opacity passes that. */
export function crossings(scenes, camera, opacities) {
  const fragments = Array.from({ length: camera.width * camera.height }, () => []);
  eachFragment(scenes, camera, {}, (pixel, weight, { depth }) => fragments[pixel].push([weight, depth]));
  return opacities.map((opacity) =>
    fragments.map((list) => {
      let light = 1;
      for (const [weight, depth] of list.toReversed()) {
        light *= 1 - weight;
        if (1 - light > opacity) return depth;
      }
      return Number.POSITIVE_INFINITY;
    }),
  );
}
