import { IDENTITY } from '../../math/matrix.js';
import { expectArgument } from '../../runtime/errors.js';
import { finiteNumbers } from '../../runtime/values.js';
import { layoutOf } from '../../splat/layouts.js';
import type { Vec3 } from '../../splat/types.js';
import type { LodOptions } from '../../stream/types.js';
import type { Modifier, Region, UniformValue } from './edit-types.js';
import type { PlacementSettings, RendererSettings } from './types.js';

/** For each setting: its default, and a function that checks a value and returns the value to store. */
type Rules<S> = {
  [Name in keyof S]: [fallback: S[Name], accept: (value: S[Name], name: string, old: S[Name]) => S[Name]];
};

const within =
  (min: number, max = Number.POSITIVE_INFINITY) =>
  (value: number, name: string): number => {
    expectArgument(
      typeof value === 'number' && value >= min && value <= max,
      `${name} must be a number from ${min} to ${max}.`,
    );
    return value;
  };

function flag(value: boolean, name: string): boolean {
  expectArgument(typeof value === 'boolean', `${name} must be true or false.`);
  return value;
}

function callback<F>(value: F, name: string): F {
  expectArgument(value === null || typeof value === 'function', `${name} must be a function or null.`);
  return value;
}

function corner(given: ArrayLike<number>): Readonly<Vec3> {
  const values = Array.from(given ?? []);
  // An infinite side leaves the box open there.
  const valid = values.length === 3 && values.every((value) => typeof value === 'number' && !Number.isNaN(value));
  expectArgument(valid, 'clipBox must be null, or { min, max } with three numbers each.');
  return Object.freeze(values as Vec3);
}

export const MAX_REGIONS = 64;
export const SHAPES = ['sphere', 'box', 'plane'];

export function readRegion(region: Region): Required<Region> {
  expectArgument(SHAPES.includes(region?.shape), "shape must be 'sphere', 'box' or 'plane'.");
  const { shape, matrix = IDENTITY, invert = false, softness = 0, tint = [1, 1, 1], opacity = 1 } = region;
  return Object.freeze({
    shape,
    matrix: finiteNumbers(matrix, 16, 'matrix'),
    invert: flag(invert, 'invert'),
    softness: within(0)(softness, 'softness'),
    tint: finiteNumbers(tint, 3, 'tint') as Vec3,
    opacity: within(0, 1)(opacity, 'opacity'),
  });
}

/** How many numbers a uniform has: none for a texture. */
export const lengthOf = (value: UniformValue): number =>
  typeof value === 'number' ? 1 : ((value as ArrayLike<number>)?.length ?? 0);

export function readUniform(value: UniformValue, name: string, length = lengthOf(value)): UniformValue {
  if ([2, 3, 4, 16].includes(length)) return Object.freeze(finiteNumbers(value as ArrayLike<number>, length, name));
  const isValid = length === 1 ? Number.isFinite(value) : /Texture/.test(String(value));
  expectArgument(isValid, `${name} must be, and stay, a number, or 2, 3, 4 or 16 numbers, or a texture.`);
  return value;
}

function readModifier(modifier: Modifier | null): Modifier | null {
  if (modifier === null) return null;
  const { uniforms = {}, glsl, wgsl } = Object(modifier) as Modifier;
  expectArgument(typeof (glsl ?? wgsl) === 'string', 'modifier must be null, or { uniforms, glsl, wgsl }.');
  const values = Object.entries(uniforms).map(([name, value]) => [name, readUniform(value, name)]);
  return { uniforms: Object.freeze(Object.fromEntries(values)), glsl, wgsl };
}

export const rendererRules = (): Rules<RendererSettings> => ({
  dataFormat: [
    'compact',
    (format) => {
      layoutOf(format);
      return format;
    },
  ],
  shDegree: [3, (degree, name) => Math.floor(within(0, 3)(degree, name))],
  shUpdateAngle: [1, within(0, 180)],
  blur: [0.3, within(0, 100)],
  antialiasedBlur: [0.1, within(0, 100)],
  minPixelSize: [0, within(0)],
  alphaCutoff: [1 / 255, within(0, 1)],
  motionCutoff: [0.04, within(0, 1)],
  radialSort: [false, flag],
  depthWrite: [false, flag],
  splatBudget: [3_000_000, within(0)],
  onFrameNeeded: [null, callback],
  onWarning: [null, callback],
  onError: [null, callback],
});

export const LOD_KEYS = ['level', 'detail', 'colorByLevel', 'cacheBytes'] satisfies (keyof LodOptions)[];

export const placementRules = (): Rules<PlacementSettings> => ({
  matrix: [IDENTITY, (matrix, name) => finiteNumbers(matrix, 16, name)],
  visible: [true, flag],
  standby: [false, flag],
  opacity: [1, within(0, 1)],
  tint: [[1, 1, 1], (tint, name) => finiteNumbers(tint, 3, name) as Vec3],
  clipBox: [null, (box) => (box === null ? null : { min: corner(box?.min), max: corner(box?.max) })],
  modifier: [null, readModifier],
  regions: [
    [],
    (regions) => {
      expectArgument(regions?.length <= MAX_REGIONS, `regions must be an array of at most ${MAX_REGIONS}.`);
      return Array.from(regions, readRegion);
    },
  ],
  highlight: [[1, 0.8, 0, 0.6], (color, name) => finiteNumbers(color, 4, name) as [...Vec3, number]],
  lod: [
    {},
    (options, name, old) => {
      expectArgument(typeof options === 'object' && options !== null, `${name} must be an object.`);
      const { level = null, detail = 1, colorByLevel = false, cacheBytes = 0 } = options;
      const isLevel = level === null || (Number.isInteger(level) && level >= 0);
      expectArgument(isLevel, 'lod.level must be null, or a whole number from 0.');
      within(0)(detail, 'lod.detail');
      within(0)(cacheBytes, 'lod.cacheBytes');
      flag(colorByLevel, 'lod.colorByLevel');
      return { ...old, ...options };
    },
  ],
});

/** Arrays and plain objects are the same if their parts are. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameValue(item, b[i]));
  const [left, right] = [a, b] as Record<string, unknown>[];
  if (left?.constructor !== Object || right?.constructor !== Object) return false;
  return Object.keys({ ...left, ...right }).every((key) => sameValue(left[key], right[key]));
}

/**
 * Defines a checked property on `target` for each rule, and returns the plain object that stores their values.
 * Assigning a property's current value triggers no callback.
 */
export function defineSettings<S extends object>(
  target: object,
  rules: Rules<S>,
  given: Partial<S>,
  changed: (name: keyof S) => void,
): Readonly<S> {
  expectArgument(typeof given === 'object' && given !== null, 'Options must be an object.');
  const values = {} as S;
  for (const name of Object.keys(rules) as (keyof S & string)[]) {
    const [fallback, accept] = rules[name];
    values[name] = accept(given[name] === undefined ? fallback : given[name], name, fallback);
    Object.defineProperty(target, name, {
      enumerable: true,
      // The value is frozen, so that changing it in place throws instead of going unnoticed.
      get: () => (typeof values[name] === 'object' ? Object.freeze(values[name]) : values[name]),
      set(next) {
        const accepted = accept(next, name, values[name]);
        if (sameValue(accepted, values[name])) return;
        values[name] = accepted;
        changed(name);
      },
    });
  }
  return values;
}
