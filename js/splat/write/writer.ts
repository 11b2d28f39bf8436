// What a file type implements to be written, and the steps that types share.
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { Scene, type SceneOptions, withScene } from '../edit/scene.js';
import type { SceneSource } from '../edit/types.js';
import { traitOfComment } from '../formats/ply-comments.js';
import type { Axes, SceneTraits } from '../types.js';
import type { FileOptions } from './types.js';

export type Chunk = Uint8Array<ArrayBuffer>;

/** What a file type holds, with the settings that the caller chose. */
export interface Form {
  /** For messages. */
  name: string;
  axes: Axes;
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

function warnBefore({ context, shDegree, sourceShDegree, traits }: Scene, { name, forgets = [] }: Form): void {
  if (shDegree < sourceShDegree) {
    const message = `${name} holds SH up to degree ${shDegree}, and the scene has degree ${sourceShDegree}. The rest was dropped.`;
    context.notify({ code: 'sh-dropped', path: '', message });
  }
  for (const trait of forgets) {
    if (trait === 'linear' ? traits.colorSpace !== 'linear' : !traits.antialiased) continue;
    const what = trait === 'linear' ? 'has linear colours' : 'was trained with antialiasing';
    context.notify({ code: 'precision-lost', path: '', message: `${name} cannot record that the scene ${what}.` });
  }
}

function warnAfter({ context, bench, count }: Scene, { name, opacityCure }: Form): void {
  const invalid = bench.invalidCount();
  if (invalid > 0) {
    const message = `${invalid} of ${count} splats have a NaN or an infinite value, and were made invisible.`;
    context.warn({ code: 'invalid-splats', path: '', message });
  }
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

/** A copy of the first `size` bytes of the workbench's window. */
export function takeBytes({ job, bench }: Scene, size: number): Chunk {
  return new Uint8Array(job.copy(bench.bytesAddress(), size));
}

/** Each batch as the bytes that `encode` makes of it. */
export async function* streamRows(scene: Scene, encode: (count: number) => number): AsyncGenerator<Chunk> {
  for await (const count of scene.batches()) yield takeBytes(scene, encode(count));
}

/** Moves the whole scene into the workbench's store. */
export async function holdScene(scene: Scene): Promise<void> {
  for await (const count of scene.batches()) check(scene.bench.hold(count));
}

/** A scene that is held, batch by batch, as the bytes that `encode` makes of it. */
export async function* heldRows(scene: Scene, encode: (first: number, count: number) => number): AsyncGenerator<Chunk> {
  const { count = 0, job } = scene;
  for (let first = 0; first < count; first += job.api.batchSplats) {
    yield takeBytes(scene, encode(first, Math.min(job.api.batchSplats, count - first)));
    await scene.breathe();
  }
}

/** Little-endian fields at their offsets, in zeros. Each is a `u32` unless it names another type. */
export function packFields(
  size: number,
  fields: [offset: number, value: number, type?: 'Uint8' | 'Uint16' | 'Float32'][],
): Chunk {
  const view = new DataView(new ArrayBuffer(size));
  for (const [offset, value, type = 'Uint32'] of fields) view[`set${type}` as 'setUint32'](offset, value, true);
  return new Uint8Array(view.buffer);
}

export const encodeText = (text: string): Chunk => new TextEncoder().encode(text) as Chunk;

/** The scene's comments, each on one line, without those that described the file that it came from. */
export function freeComments({ antialiased, metadata }: SceneTraits): string[] {
  // That splats are flat discs stays true through every edit.
  const staysTrue = (line: string): boolean => !antialiased && /^SplatRenderMode:\s*2dgs$/i.test(line);
  return metadata.comments
    .map((comment) =>
      String(comment)
        .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
        .trim(),
    )
    .filter((line) => line !== '' && (staysTrue(line) || !(traitOfComment(line) || /^SH degree:/i.test(line))));
}

/** Those, then the ones that tell our readers what differs from the habits of PLY. */
export function markedComments(traits: SceneTraits): string[] {
  return [
    ...freeComments(traits),
    ...(traits.axes === 'RDF' ? [] : [`splatpack axes ${traits.axes}`]),
    ...(traits.colorSpace === 'linear' ? ['splatpack color-space linear'] : []),
  ];
}
