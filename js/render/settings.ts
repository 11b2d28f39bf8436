import { expectArgument } from '../runtime/errors.js';
import { expectFormat } from '../splat/target.js';
import type { Vec3 } from '../splat/types.js';
import { numbers, translation } from './matrix.js';
import type { PlacementSettings, RendererSettings } from './types.js';

/** For each setting: its default, and a function that checks a value and gives what to keep. */
type Rules<S> = {
  [Name in keyof S]: [usual: S[Name], accept: (value: S[Name], name: string, old: S[Name]) => S[Name]];
};

const within =
  (least: number, most = Number.POSITIVE_INFINITY) =>
  (value: number, name: string): number => {
    expectArgument(
      typeof value === 'number' && value >= least && value <= most,
      `${name} must be a number from ${least} to ${most}.`,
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

export const rendererRules = (): Rules<RendererSettings> => ({
  dataFormat: [
    'compact',
    (format) => {
      expectFormat(format);
      return format;
    },
  ],
  shDegree: [3, (degree, name) => Math.floor(within(0, 3)(degree, name))],
  shUpdateAngle: [1, within(0, 180)],
  blur: [0.3, within(0, 100)],
  minPixelSize: [0, within(0)],
  alphaCutoff: [1 / 255, within(0, 1)],
  radialSort: [false, flag],
  splatBudget: [3_000_000, within(0)],
  onFrameNeeded: [null, callback],
  onWarning: [null, callback],
  onError: [null, callback],
});

// What is kept is frozen, so that changing it in place fails aloud instead of going unnoticed.
export const placementRules = (): Rules<PlacementSettings> => ({
  matrix: [translation(), (matrix, name) => Object.freeze(numbers(matrix, 16, name))],
  visible: [true, flag],
  opacity: [1, within(0, 1)],
  tint: [[1, 1, 1], (tint, name) => Object.freeze(numbers(tint, 3, name) as Vec3)],
  clipBox: [null, (box) => (box === null ? null : Object.freeze({ min: corner(box?.min), max: corner(box?.max) }))],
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
      return Object.freeze({ ...old, ...options });
    },
  ],
});

/** JSON alone would write both infinities as null. */
const textOf = (value: unknown): string => JSON.stringify(value, (_, part) => (part === -Infinity ? '-' : part));

/** Gives `target` a checked property for each rule. Assigning the value that it has already calls nothing. */
export function defineSettings<T extends object, S extends object>(
  target: T,
  rules: Rules<S>,
  given: Partial<S>,
  changed: (name: keyof S) => void,
): T & S {
  expectArgument(typeof given === 'object' && given !== null, 'Options must be an object.');
  for (const name of Object.keys(rules) as (keyof S & string)[]) {
    const [usual, accept] = rules[name];
    let value = accept(given[name] === undefined ? usual : given[name], name, usual);
    Object.defineProperty(target, name, {
      enumerable: true,
      get: () => value,
      set(next) {
        const accepted = accept(next, name, value);
        if (typeof accepted === 'object' ? textOf(accepted) === textOf(value) : accepted === value) return;
        value = accepted;
        changed(name);
      },
    });
  }
  return target as T & S;
}
