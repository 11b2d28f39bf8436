// From the arguments of a public function to a request. This runs on the caller's thread.

import { asEdited, isGaussians } from '../../convert/schema.js';
import { LoadContext } from '../../runtime/context.js';
import { expectArgument } from '../../runtime/errors.js';
import { nameOf } from '../../runtime/source.js';
import { openGaussians } from '../arrays.js';
import { MAX_LEVELS } from '../formats/lod-index.js';
import type { SceneHeader } from '../reader.js';
import { floatTarget } from '../target.js';
import type { GaussiansInput } from '../types.js';
import type { ConvertSplatsOptions, StreamedSogOptions } from '../write/types.js';
import type { Product, Request, SceneInput, Settings } from './request.js';
import { EDIT_KEYS, type NoteKeys, stepsOf } from './steps.js';
import type { EditedSource, SceneSource } from './types.js';

/** Those of any of the public functions. */
export type Options = Partial<Omit<ConvertSplatsOptions & Omit<StreamedSogOptions, 'environment'>, 'environment'>> & {
  environment?: boolean | StreamedSogOptions['environment'];
  runs?: number[];
};

/** These stay with the caller. */
const CALLER_KEYS = ['signal', 'onProgress', 'onWarning', 'worker', 'dropFloaters', 'simplify', ...EDIT_KEYS] as const;
const OPENING_KEYS = ['fetch', 'resolve', 'root'] as const;

const COMMON_KEYS = [...CALLER_KEYS, 'limits', 'strict', 'axes', 'maxShDegree'] as const;
const OWN_READING_KEYS = ['sourceType', 'sourceAxes', 'lod'] as const;
const READING_KEYS = [...OPENING_KEYS, ...OWN_READING_KEYS, 'environment', 'gltfScale', 'plyValues'] as const;
const SOG_KEYS = ['version', 'paletteSize'] as const;
const FILE_KEYS = [
  'type',
  ...SOG_KEYS,
  'linearOpacity',
  'inriaLayout',
  'plyAxes',
  'shBits',
  'compressionLevel',
] as const;

const KEYS = {
  gaussians: COMMON_KEYS,
  scene: [...COMMON_KEYS, ...READING_KEYS],
  'whole-file': [...COMMON_KEYS, ...FILE_KEYS],
  file: [...COMMON_KEYS, ...READING_KEYS, ...FILE_KEYS],
  'sog-folder': [...COMMON_KEYS, ...READING_KEYS, ...SOG_KEYS],
  'streamed-sog': [
    ...COMMON_KEYS,
    ...READING_KEYS,
    ...SOG_KEYS,
    'leafSplats',
    'fileSplats',
    'levels',
    'quality',
    'maxOpacity',
  ],
  'sog-runs': [...COMMON_KEYS, ...READING_KEYS, 'version'],
  'sog-part': [...COMMON_KEYS, ...SOG_KEYS, 'runs'],
} as const;

const pick = (options: object, keys: readonly string[]): Settings =>
  Object.fromEntries(keys.map((key) => [key, Reflect.get(options, key)]).filter(([, value]) => value !== undefined));

/** Those of a call's options that one of its steps takes. */
export const optionsFor = (product: Product, options: Options): Options => pick(options, KEYS[product]) as Options;

/** For the step that follows the one that has made the edits. */
export const withoutEdits = (options: Options): Options =>
  Object.fromEntries(Object.entries(options).filter(([key]) => !(EDIT_KEYS as readonly string[]).includes(key)));

/** A decoder checks the arrays against their count. */
async function headerOf(gaussians: GaussiansInput, { limits, signal }: Options): Promise<SceneHeader> {
  const decoder = await openGaussians(gaussians, floatTarget({}), { limits, signal });
  decoder.close();
  return decoder.header;
}

/** The environment of a streamed SOG follows its levels, and takes the place of any that they have. */
function withEnvironment<Input>(levels: readonly Input[], { environment }: Options, settings: Settings) {
  expectArgument(Array.isArray(levels) && levels.length > 0, 'levels must be an array of scenes, finest first.');
  expectArgument(levels.length <= MAX_LEVELS, `A streamed SOG has at most ${MAX_LEVELS} levels.`);
  settings.environment = environment === undefined;
  return environment === undefined || environment === false ? levels : [...levels, environment as Input];
}

/** Checks the edits and the options that all products share. Gives the source of each number in the request too. */
export async function makeRequest<Wanted extends Product>(
  product: Wanted,
  given: readonly (SceneSource | EditedSource)[],
  options: Options,
): Promise<{ request: Request<Wanted>; sources: SceneSource[] }> {
  const context = new LoadContext(options);
  const note: NoteKeys = () => {};

  const staying: readonly string[] = [...CALLER_KEYS, ...OPENING_KEYS];
  const plainKeys = KEYS[product].filter((key) => !staying.includes(key));
  const settings = { ...pick(options, plainKeys), limits: context.limits };
  const all = product === 'streamed-sog' ? withEnvironment(given, options, settings) : given;
  expectArgument(Array.isArray(all) && all.length > 0, 'There must be an array of at least one scene.');
  const steps = stepsOf(options, note);

  const edited = all.map(asEdited);
  const inputs: SceneInput[] = [];
  for (const [source, own] of edited.entries()) {
    note(own, ['source', ...EDIT_KEYS, ...(isGaussians(own.source) ? [] : OWN_READING_KEYS)], '');
    inputs.push({
      source,
      file: nameOf(own.source),
      header: isGaussians(own.source) ? await headerOf(own.source, options) : undefined,
      reading: { ...settings, ...pick(own, OWN_READING_KEYS) },
      steps: stepsOf(own, note, options.upright),
      skip: 0,
      isEnvironment: source >= given.length,
    });
  }
  return { request: { product, inputs, steps, settings }, sources: edited.map(({ source }) => source) };
}
