import { type ParseArgsConfig, parseArgs } from 'node:util';
import type { Axes, SourceOptions, SplatFileType } from '../node/index.js';
import { describe } from '../runtime/errors.js';

/** The command was wrong, as opposed to its files. */
export class UsageError extends Error {}

type Flags = NonNullable<ParseArgsConfig['options']>;

export const TEXT = { type: 'string' } as const;
export const SWITCH = { type: 'boolean' } as const;

export const FORCE_FLAG = { force: { ...SWITCH, short: 'f' } } as const;

export const READING_FLAGS = {
  'source-type': TEXT,
  'source-axes': TEXT,
  'gltf-scale': TEXT,
  'ply-values': TEXT,
  lod: TEXT,
  'no-environment': SWITCH,
  root: TEXT,
  'max-splats': TEXT,
  strict: SWITCH,
  quiet: { ...SWITCH, short: 'q' },
} as const;

export const toNumber = (text: string): number => Number(text.trim().replace(/inf(inity)?$/i, 'Infinity') || 'NaN');

function tokenize(args: string[], options: Flags): Token[] {
  // parseArgs would take the value in "--translate -1,0,0" for a flag.
  const joined: string[] = [];
  for (const arg of args) {
    const takesValue = options[joined.at(-1)?.replace(/^--|.*/, '') ?? '']?.type === 'string';
    joined.push(takesValue && /^-([\d.]|inf)/i.test(arg) ? `${joined.pop()}=${arg}` : arg);
  }
  try {
    return parseArgs({ args: joined, options, allowPositionals: true, tokens: true }).tokens.flatMap(
      (token): Token[] => {
        if (token.kind === 'option') return [{ flag: token.name, value: token.value }];
        return token.kind === 'positional' ? [{ file: token.value }] : [];
      },
    );
  } catch (cause) {
    throw new UsageError(describe(cause).replace(/\.?(\. To specify|\n).*/s, '.'));
  }
}

/** A flag or a file, in its place on the line. */
export type Token = { flag: string; value: string | undefined } | { file: string };

/** Some flags and their values. Each getter gives `undefined` for a flag that is absent. */
export class FlagValues<Name extends string> {
  readonly #values = new Map<string, string | undefined>();

  /** `cure` ends the message for a flag that is given twice: to keep only the last would silently do something else. */
  constructor(tokens: readonly Token[], cure = '') {
    for (const token of tokens) {
      if ('file' in token) continue;
      const isRepeated = token.value !== undefined && this.#values.has(token.flag);
      if (isRepeated) throw new UsageError(`--${token.flag} can be given only once${cure}.`);
      this.#values.set(token.flag, token.value);
    }
  }

  has(name: Name): true | undefined {
    return this.#values.has(name) || undefined;
  }

  text(name: Name): string | undefined {
    return this.#values.get(name);
  }

  /** Numbers with commas between them, as many as one of `lengths`. */
  numbers(name: Name, ...lengths: number[]): number[] | undefined {
    const text = this.text(name);
    const numbers = text?.split(',').map(toNumber);
    if (!numbers || (lengths.includes(numbers.length) && !numbers.some(Number.isNaN))) return numbers;
    const wanted = lengths[0] === 1 ? 'a number' : `${lengths.join(' or ')} numbers with commas between them`;
    throw new UsageError(`--${name} takes ${wanted}, not "${text}".`);
  }

  number(name: Name): number | undefined {
    return this.numbers(name, 1)?.[0];
  }

  axes(name: Name): Axes | undefined {
    return this.text(name)?.toUpperCase() as Axes | undefined;
  }
}

/** A command's arguments. */
export class Arguments<Name extends string> extends FlagValues<Name> {
  readonly files: string[];
  readonly tokens: Token[];

  /** The flags of `ordered` mean something by their place, and are found only in `tokens`. */
  constructor(args: string[], flags: Record<Name, Flags[string]>, ordered: Flags = {}) {
    const tokens = tokenize(args, { ...flags, ...ordered });
    super(tokens.filter((token) => 'flag' in token && !Object.hasOwn(ordered, token.flag)));
    this.files = tokens.flatMap((token) => ('file' in token ? token.file : []));
    this.tokens = tokens;
  }

  onlyFile(): string {
    if (this.files.length === 1) return this.files[0];
    throw new UsageError(`Name one file, not ${this.files.length}.`);
  }
}

export function readingOptions(args: Arguments<keyof typeof READING_FLAGS>): SourceOptions {
  return {
    sourceType: args.text('source-type') as SplatFileType | undefined,
    sourceAxes: args.axes('source-axes'),
    gltfScale: args.text('gltf-scale') as SourceOptions['gltfScale'],
    plyValues: args.text('ply-values') as SourceOptions['plyValues'],
    lod: args.number('lod'),
    environment: args.has('no-environment') && false,
    strict: args.has('strict'),
    root: args.text('root'),
    limits: { splats: args.number('max-splats') },
  };
}
