// The edits of `convert`: steps in the order of the line, each for one input or for the whole.
import type { ColumnFilter, Edit, EditRegion, Vec3 } from '../node/index.js';
import { FlagValues, SWITCH, TEXT, type Token, toNumber, UsageError } from './arguments.js';

export const EDIT_FLAGS = {
  crop: TEXT,
  'crop-sphere': TEXT,
  erase: TEXT,
  'erase-sphere': TEXT,
  filter: TEXT,
  'drop-invisible': SWITCH,
  'min-opacity': TEXT,
  scale: TEXT,
  rotate: TEXT,
  translate: TEXT,
  // These two start a step.
  for: TEXT,
  // biome-ignore lint/suspicious/noThenProperty: it is the name of a flag, and no function
  then: SWITCH,
};

type Flag = keyof typeof EDIT_FLAGS;
type FlagToken = Extract<Token, { flag: string }>;

export const isEditToken = (token: Token): token is FlagToken =>
  'flag' in token && Object.hasOwn(EDIT_FLAGS, token.flag);

/** About X, then Y, then Z, which stay where they are. */
function quaternionOf(degrees: number[]): Edit['rotate'] {
  const [[sx, cx], [sy, cy], [sz, cz]] = degrees.map((d) => [
    Math.sin((d * Math.PI) / 360),
    Math.cos((d * Math.PI) / 360),
  ]);
  return [
    sx * cy * cz - cx * sy * sz,
    cx * sy * cz + sx * cy * sz,
    cx * cy * sz - sx * sy * cz,
    cx * cy * cz + sx * sy * sz,
  ];
}

/** `size=..0.5`, `opacity=0.1..0.9`, `segment_id=3` or `segment_id!=3`. */
function filterOf(text: string): ColumnFilter {
  const [, column, not, range = ''] = /^(.+?)(!?)=(.+)$/.exec(text) ?? [];
  const [least, greatest = least, ...more] = range.split('..');
  const [min, max] = [least || '-inf', greatest || 'inf'].map(toNumber);
  if (column && more.length === 0 && min <= max) return { column, min, max, invert: not === '!' };
  throw new UsageError(
    `--filter takes COLUMN=MIN..MAX, COLUMN=VALUE or COLUMN!=VALUE, as in size=..0.5, not "${text}".`,
  );
}

function regionOf(flags: FlagValues<Flag>, name: 'crop' | 'erase'): EditRegion | undefined {
  const [box, sphere] = [flags.numbers(name, 6), flags.numbers(`${name}-sphere`, 4)];
  if (box && sphere) throw new UsageError(`Put --then between --${name} and --${name}-sphere.`);
  if (sphere) return { center: sphere.slice(0, 3) as Vec3, radius: sphere[3] };
  return box && { min: box.slice(0, 3) as Vec3, max: box.slice(3) as Vec3 };
}

function editOf(tokens: FlagToken[]): Edit {
  const filters = tokens.filter(({ flag }) => flag === 'filter');
  const others = tokens.filter(({ flag }) => flag !== 'filter');
  const flags = new FlagValues<Flag>(others, ' in a step. Start another with --then');
  const rotate = flags.numbers('rotate', 3, 4);
  return {
    crop: regionOf(flags, 'crop'),
    erase: regionOf(flags, 'erase'),
    filter: filters.map(({ value = '' }) => filterOf(value)),
    dropInvisible: flags.number('min-opacity') ?? flags.has('drop-invisible'),
    scale: flags.number('scale'),
    rotate: rotate?.length === 3 ? quaternionOf(rotate) : (rotate as Edit['rotate']),
    translate: flags.numbers('translate', 3) as Vec3 | undefined,
  };
}

/** By its name on the line, or by its place among the inputs, from 1. */
function findInput(name: string, inputs: readonly string[]): number {
  const index = inputs.indexOf(name);
  if (index !== inputs.lastIndexOf(name)) {
    throw new UsageError(`"${name}" is given twice. Name it by its place, as in --for ${index + 1}.`);
  }
  if (index >= 0) return index;
  if (/^[1-9]\d*$/.test(name) && Number(name) <= inputs.length) return Number(name) - 1;
  throw new UsageError(`--for takes one of the inputs, or its place from 1 to ${inputs.length}, not "${name}".`);
}

/** The edits of each input, and those of the whole. */
export function editsOf(line: readonly Token[], inputs: readonly string[]): { own: Edit[][]; whole: Edit[] } {
  const steps: { input: number | undefined; tokens: FlagToken[] }[] = [{ input: undefined, tokens: [] }];
  for (const token of line.filter(isEditToken)) {
    if (token.flag === 'for') steps.push({ input: findInput(token.value ?? '', inputs), tokens: [] });
    else if (token.flag === 'then') steps.push({ input: undefined, tokens: [] });
    else steps[steps.length - 1].tokens.push(token);
  }
  const own = inputs.map((): Edit[] => []);
  const whole: Edit[] = [];
  for (const { input, tokens } of steps) {
    if (input !== undefined && tokens.length === 0)
      throw new UsageError('--for must be followed by the edits of that input.');
    if (input !== undefined && whole.length > 0) {
      throw new UsageError('An input is edited before it is merged, so put --for before the edits of the whole.');
    }
    if (tokens.length > 0) (input === undefined ? whole : own[input]).push(editOf(tokens));
  }
  return { own, whole };
}

/** An edit of the whole that stands between two inputs, where other tools would take it to be for one of them. */
export function editAmongInputs(line: readonly Token[]): string | undefined {
  const inputs = [...line.keys()].filter((i) => 'file' in line[i]).slice(0, -1);
  if (line.some((token) => isEditToken(token) && token.flag === 'for')) return undefined;
  return line.slice(inputs[0], inputs.at(-1)).find(isEditToken)?.flag;
}
