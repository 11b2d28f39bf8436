// What a file type implements to be written, and the checks and warnings that types share.
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { warnOfInvalid } from '../decoder.js';
import { Scene, type SceneOptions, withScene } from '../edit/scene.js';
import type { SceneSource } from '../edit/types.js';
import type { Axes } from '../types.js';
import type { Chunk } from './bytes.js';
import type { FileOptions } from './types.js';

/** What a file type holds, with the settings that the caller chose. */
export interface Form {
  /** For messages. */
  name: string;
  axes: Axes;
  /** The other axes that it can record. Default: all. */
  otherAxes?: readonly string[];
  maxShDegree: number;
  /** The traits that it has no place for. */
  forgets?: readonly ('antialiased' | 'linear')[];
  /** What to add to a warning that counts clamped opacities. */
  opacityCure?: string;
}

export interface Writer<Output = Chunk> extends Form {
  write(scene: Scene): AsyncIterable<Output>;
}

/** Checks a type's own settings, and gives its writer. */
export type MakeWriter = (options: FileOptions) => Writer;

/** In the order of C++'s `Clamps::Attribute`. */
const ATTRIBUTES = ['position', 'scale', 'colour', 'opacity', 'SH'];

function warnBefore({ context, shDegree, sourceShDegree, traits }: Scene, form: Form): void {
  const { name, axes, otherAxes, forgets = [] } = form;
  if (shDegree < sourceShDegree) {
    const message = `${name} holds SH up to degree ${shDegree}, and the scene has degree ${sourceShDegree}. The rest was dropped.`;
    context.notify({ code: 'sh-dropped', path: '', message });
  }
  if (traits.axes !== axes && otherAxes?.includes(traits.axes) === false) {
    const message = `${name} cannot record the axes ${traits.axes}, so readers will take them for ${axes}.`;
    context.notify({ code: 'precision-lost', path: '', message });
  }
  for (const trait of forgets) {
    if (trait === 'linear' ? traits.colorSpace !== 'linear' : !traits.antialiased) continue;
    const what = trait === 'linear' ? 'has linear colours' : 'was trained with antialiasing';
    context.notify({ code: 'precision-lost', path: '', message: `${name} cannot record that the scene ${what}.` });
  }
}

function warnAfter({ context, bench, count }: Scene, { name, opacityCure }: Form): void {
  warnOfInvalid(context, bench.invalidCount(), count);
  const clamped = ATTRIBUTES.map((attribute, i) => ({ attribute, values: bench.clamped(i) })).filter((c) => c.values);
  if (clamped.length === 0) return;
  const total = clamped.reduce((sum, { values }) => sum + values, 0);
  const list = clamped.map(({ attribute, values }) => `${values} ${attribute}`).join(', ');
  const cure = opacityCure && clamped.some(({ attribute }) => attribute === 'opacity') ? ` ${opacityCure}` : '';
  const subject = total === 1 ? '1 value was' : `${total} values were`;
  context.notify({ code: 'values-clamped', path: '', message: `${subject} clamped to fit ${name}: ${list}.${cure}` });
}

export function runWriter<Output>(
  sources: readonly SceneSource[],
  options: SceneOptions,
  writer: Writer<Output>,
): AsyncGenerator<Output> {
  return withScene(Scene.open(sources, options, writer), async function* (scene) {
    warnBefore(scene, writer);
    yield* writer.write(scene);
    warnAfter(scene, writer);
  });
}

export function expectWhole(value: number | undefined, name: string, least: number, most: number): void {
  const holds = value === undefined || (Number.isInteger(value) && value >= least && value <= most);
  expectArgument(holds, `${name} must be a whole number from ${least} to ${most}, not ${String(value)}.`);
}

/** The scene's count, after a survey or a whole pass, for a type whose readers refuse a file with no splats. */
export function nonZeroCount({ count }: Scene, name: string): number {
  if (count) return count;
  throw new AssetError('invalid-data', '', `There are no splats to write, and ${name} needs at least one.`);
}
