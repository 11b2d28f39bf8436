// What a file type implements to be written, and the checks and warnings that types share.
import { AssetError, expectArgument } from '../../runtime/errors.js';
import { check } from '../../runtime/wasm.js';
import { Attribute } from '../../wasm/write/quantize.js';
import type { Encoder } from '../../wasm/write.js';
import { warnOfInvalid } from '../decoder.js';
import { figure, warnOfDrift } from '../edit/drift.js';
import { listNames } from '../edit/further-columns.js';
import { warnOfDropped } from '../edit/merge.js';
import type { Caller, Request, Settings } from '../edit/request.js';
import { type Needs, Scene, withScene } from '../edit/scene.js';
import type { Chunk } from './bytes.js';
import { freeComments } from './comments.js';

/** What a file type holds, with the settings that the caller chose. */
export interface Form extends Needs {
  /** The other axes that it can record. Default: all. */
  otherAxes?: readonly string[];
  maxShDegree: number;
  /** The traits that it has no place for. */
  forgets?: readonly ('antialiased' | 'linear' | 'comments' | 'extras')[];
  /** What to add to a warning that counts clamped opacities. */
  opacityCure?: string | undefined;
  /** For a type that rounds positions: what to add to a warning of that, and a distance that is always worth one. */
  driftCure?: string;
  noticeableDrift?: number;
}

/** A scene, and the encoder that takes its batches. */
export interface Writing {
  scene: Scene;
  encoder: Encoder;
}

export interface Writer<Output = Chunk> extends Form {
  write(writing: Writing): AsyncIterable<Output>;
}

/** Checks a type's own settings, and gives its writer. */
export type MakeWriter = (settings: Settings) => Writer;

/** For a type that holds nothing but splats. */
export const ALL_TRAITS = ['antialiased', 'linear', 'comments', 'extras'] as const;

const ATTRIBUTES = {
  position: Attribute.position,
  scale: Attribute.scale,
  colour: Attribute.color,
  opacity: Attribute.opacity,
  SH: Attribute.sh,
};

/** Eight of the 255 levels of a display. */
const NOTICEABLE_COLOR_ERROR = 1 / 32;

function warnBefore({ context, shDegree, sourceShDegree, traits }: Scene, form: Form): void {
  const { name, axes, otherAxes, forgets = [] } = form;
  const cannotRecord = (what: string): void =>
    context.notify({ code: 'precision-lost', path: '', message: `${name} cannot record ${what}.` });
  if (shDegree < sourceShDegree) {
    const message = `${name} holds SH up to degree ${shDegree}, and the scene has degree ${sourceShDegree}. The rest was dropped.`;
    context.notify({ code: 'sh-dropped', path: '', message });
  }
  if (traits.axes !== axes && otherAxes?.includes(traits.axes) === false) {
    cannotRecord(`the axes ${traits.axes}, so readers will take them for ${axes}`);
  }
  if (forgets.includes('antialiased') && traits.antialiased)
    cannotRecord('that the scene was trained with antialiasing');
  if (forgets.includes('linear') && traits.colorSpace === 'linear') cannotRecord('that the scene has linear colours');
  const comments = freeComments(traits);
  if (forgets.includes('comments') && comments.length > 0) {
    warnOfDropped(context, `${name} has no place for the comments ${listNames(comments)}.`);
  }
  if (forgets.includes('extras') && traits.metadata.extras !== undefined) {
    warnOfDropped(context, `${name} has no place for the scene's extras. SOG and GLB keep them.`);
  }
}

function warnOfClamps({ scene, encoder }: Writing, { name, opacityCure }: Form): void {
  const clamped = Object.entries(ATTRIBUTES)
    .map(([attribute, i]) => ({ attribute, values: encoder.clamped(i) }))
    .filter((c) => c.values);
  if (clamped.length === 0) return;
  const total = clamped.reduce((sum, { values }) => sum + values, 0);
  const list = clamped.map(({ attribute, values }) => `${values} ${attribute}`).join(', ');
  const cure = opacityCure && clamped.some(({ attribute }) => attribute === 'opacity') ? ` ${opacityCure}` : '';
  const subject = total === 1 ? '1 value was' : `${total} values were`;
  const message = `${subject} clamped to fit ${name}: ${list}.${cure}`;
  scene.context.notify({ code: 'values-clamped', path: '', message });
}

function warnAfter(writing: Writing, form: Form): void {
  const { job, context, editor, count } = writing.scene;
  const { name: cause, driftCure: cure, noticeableDrift: noticeable } = form;
  warnOfInvalid(context, editor.invalidCount(), count);
  warnOfClamps(writing, form);
  if (cure) warnOfDrift(job, writing.encoder.driftAddress(), { cause, cure, noticeable }, context);
}

/** For colours or SH in a byte that has been stretched over `range`. `what` starts the message. */
export function warnOfCoarseBytes({ context }: Scene, range: number, what: string, cure: string): void {
  const error = range / 255 / 2;
  if (error <= NOTICEABLE_COLOR_ERROR) return;
  const message = `${what} in 8 bits, and these span ${figure(range)}, so they are off by up to ${figure(error)}. ${cure}`;
  context.notify({ code: 'precision-lost', path: '', message });
}

export function runWriter<Output>(request: Request, caller: Caller, writer: Writer<Output>): AsyncGenerator<Output> {
  return withScene(Scene.open(request, caller, writer), async function* (scene) {
    const writing = { scene, encoder: scene.job.own(new scene.job.api.Encoder()) };
    check(writing.encoder.open(scene.editor));
    warnBefore(scene, writer);
    yield* writer.write(writing);
    warnAfter(writing, writer);
  });
}

export function expectWhole(value: number | undefined, name: string, least: number, most: number): void {
  const holds = value === undefined || (Number.isInteger(value) && value >= least && value <= most);
  expectArgument(holds, `${name} must be a whole number from ${least} to ${most}, not ${String(value)}.`);
}

export function expectBoolean(value: boolean | undefined, name: string): void {
  expectArgument(value === undefined || typeof value === 'boolean', `${name} must be a boolean.`);
}

/** The scene's count, after a survey or a whole pass, for a type whose readers refuse a file with no splats. */
export function nonZeroCount(scene: Scene, name: string): number {
  if (scene.count) return scene.count;
  throw new AssetError(
    'invalid-data',
    '',
    `There are no splats to write, and ${name} needs at least one. ${scene.whyEmpty()}`,
  );
}
