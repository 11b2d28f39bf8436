// The options of the functions that read and pack splats.
import { BOOLEAN, LOAD_SCHEMA, oneOf, rule, type Schema } from '../runtime/schema.js';
import { isAxes } from './axes.js';
import { layoutOf } from './layouts.js';
import type { LoadSplatsOptions, ReadOptions } from './types.js';

/** Infinity counts as whole: as `maxShDegree` it keeps every degree. */
const WHOLE = rule('number', 'a whole number, zero or more', (n: number) => n >= 0 && Math.floor(n) === n);
const AXES = rule('string', 'three axes, such as RDF or RUB', isAxes);

/** The options of `streamGaussians`, and of everything else that reads a splat file. */
export const READ_SCHEMA: Schema<Omit<ReadOptions, 'worker'>> = {
  ...LOAD_SCHEMA,
  maxShDegree: WHOLE,
  axes: AXES,
  type: oneOf('ply', 'compressed-ply', 'spz', 'splat', 'ksplat', 'sog', 'glb'),
  sourceAxes: AXES,
  lod: WHOLE,
  environment: BOOLEAN,
  gltfScale: oneOf('linear', 'log'),
  plyValues: oneOf('standard', 'linear'),
  allowLoss: BOOLEAN,
};

export const LOAD_SPLATS_SCHEMA: Schema<LoadSplatsOptions> = {
  ...READ_SCHEMA,
  worker: BOOLEAN,
  format: { kind: 'string', check: layoutOf },
  origin: rule(
    'object',
    'three finite numbers',
    (origin: number[] | null) => origin?.length === 3 && Array.from(origin, Math.fround).every(Number.isFinite),
  ),
};

// For the renderer and the engines, which pass some of their options on to a load.

export const READ_KEYS = /* @__PURE__ */ Object.keys(READ_SCHEMA) as (keyof typeof READ_SCHEMA)[];
export const LOAD_SPLATS_KEYS = /* @__PURE__ */ Object.keys(LOAD_SPLATS_SCHEMA) as (keyof typeof LOAD_SPLATS_SCHEMA)[];
