// Generated objects and places whose ground is at y = 0, and files of them that do not say which way is up.
import { editGaussians, writeSplats } from 'splatpack';
import { ball, sceneOf } from '../../support/places.js';

/** Discs on a rectangle. One side of `size` is zero. */
export function panel(corner, size, step, color) {
  const flat = size.indexOf(0);
  const [u, v] = [0, 1, 2].filter((axis) => axis !== flat);
  const [across, along] = [u, v].map((axis) => Math.ceil(size[axis] / step));
  return Array.from({ length: across * along }, (_, i) => {
    const position = [...corner];
    position[u] += (((i % across) + 0.5) * size[u]) / across;
    position[v] += ((Math.floor(i / across) + 0.5) * size[v]) / along;
    return { position, scale: size.map((side) => (side ? 0.7 : 0.05) * step), color, opacity: 0.9 };
  });
}

/** The four walls of a box, and its top. */
export function block([x, y, z], [width, height, depth], step, color, topColor = color) {
  return [
    ...[x, x + width].flatMap((at) => panel([at, y, z], [0, height, depth], step, color)),
    ...[z, z + depth].flatMap((at) => panel([x, y, at], [width, height, 0], step, color)),
    ...panel([x, y + height, z], [width, 0, depth], step, topColor),
  ];
}

const [GREY, WHITE, BROWN, RED, GREEN] = [
  [0.6, 0.6, 0.6],
  [0.9, 0.9, 0.9],
  [0.4, 0.3, 0.2],
  [0.9, 0.1, 0.1],
  [0.2, 0.5, 0.2],
];

/** A hut on a lawn of 4 by 4, with a ball on its roof. It is 1.8 high. */
export const hut = () => [
  ...panel([-2, 0, -2], [4, 0, 4], 0.06, GREEN),
  ...block([-0.6, 0, -0.6], [1.2, 1.2, 1.2], 0.06, RED),
  ...ball(500, { centre: [0, 1.5, 0], radius: 0.3, colorAt: () => WHITE }),
];

/** From -3 to 3 along X and from -4 to 4 along Z, and 2.7 high. */
export const emptyRoom = () => [
  ...panel([-3, 0, -4], [6, 0, 8], 0.12, BROWN),
  ...block([-3, 0, -4], [6, 2.7, 8], 0.12, GREY, WHITE),
];

/** With a red sofa at its -Z end, and a pillar in its very middle. */
export const furnishedRoom = () => [
  ...emptyRoom(),
  ...block([-2.6, 0, -3.7], [2, 0.8, 0.9], 0.12, RED),
  ...block([-0.4, 0, -0.4], [0.8, 2.7, 0.8], 0.12, GREY),
];

/** A road along Z that is 10 wide, between two rows of houses that are 8 high. */
export const street = (length, step) => [
  ...panel([-15, 0, 0], [30, 0, length], step, GREY),
  ...Array.from({ length: length / 20 }, (_, i) =>
    [-13, 5].flatMap((x) => block([x, 0, 20 * i + 1], [8, 8, 18], step, RED, WHITE)),
  ).flat(),
];

/** A file that has the numbers of `axes`, and is read with those of its type. */
export async function unmarked(splats, type, axes) {
  const rotated = await editGaussians(sceneOf(splats), { axes });
  return writeSplats({ ...rotated, axes: type === 'spz' ? 'RUB' : 'RDF' }, { type });
}
