/** The quads in one draw instance. A single quad would leave most of a GPU's lanes idle. */
export const QUADS_AN_INSTANCE = 256;

/**
 * A splat whose two radii in pixels multiply to less than this is drawn as one triangle, and its quad's other triangle
 * is left empty. That covers more pixels than the quad. But a small splat's cost is in its triangles, and in the pixel
 * blocks that are shaded twice along their shared edge. One side is horizontal, so that the triangle touches few rows
 * of blocks.
 */
export const SMALL_SPLAT = '300.0';

/** The triangle's sides are at most this many standard deviations out. The slivers between there and 3 weigh 0.1%. */
export const TRIANGLE_REACH = '2.85';

/** Two triangles for each quad of an instance. A vertex's index holds its quad and, in the low two bits, its corner. */
export const quadIndices = (): Uint16Array<ArrayBuffer> =>
  Uint16Array.from({ length: QUADS_AN_INSTANCE * 6 }, (_, i) => Math.floor(i / 6) * 4 + [0, 1, 2, 2, 1, 3][i % 6]);
