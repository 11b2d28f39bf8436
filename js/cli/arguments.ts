import { type ParseArgsConfig, parseArgs } from 'node:util';
import type { Axes, SourceOptions, SplatFileType } from '../node/index.js';
import { describe } from '../runtime/errors.js';

/** The command was wrong, as opposed to its files. */
export class UsageError extends Error {}

type Flags = NonNullable<ParseArgsConfig['options']>;

export const TEXT = { type: 'string' } as const;
export const SWITCH = { type: 'boolean' } as const;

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

function parse(args: string[], options: Flags) {
  try {
    return parseArgs({ args, options, allowPositionals: true, tokens: true });
  } catch (cause) {
    throw new UsageError(describe(cause).replace(/\.?(\. To specify|\n).*/s, '.'));
  }
}

/** A command's arguments. Each getter gives `undefined` for a flag that is absent. */
export class Arguments<Name extends string> {
  readonly files: string[];
  readonly #values: Record<string, unknown>;

  constructor(args: string[], flags: Record<Name, Flags[string]>) {
    // parseArgs would take the value in "--translate -1,0,0" for a flag.
    const joined: string[] = [];
    for (const arg of args) {
      const takesValue = flags[joined.at(-1)?.replace(/^--|.*/, '') as Name]?.type === 'string';
      joined.push(takesValue && /^-([\d.]|inf)/i.test(arg) ? `${joined.pop()}=${arg}` : arg);
    }
    const { values, positionals, tokens } = parse(joined, flags);
    // Some tools apply each --translate or --rotate in turn. Keeping only the last would silently do something else.
    const given = tokens.flatMap((token) => (token.kind === 'option' && token.value !== undefined ? token.name : []));
    const repeated = given.find((name, i) => given.indexOf(name) < i);
    if (repeated) throw new UsageError(`--${repeated} can be given only once.`);
    this.files = positionals;
    this.#values = values;
  }

  has(name: Name): true | undefined {
    return name in this.#values || undefined;
  }

  text(name: Name): string | undefined {
    return this.#values[name] as string | undefined;
  }

  /** Numbers with commas between them, as many as one of `lengths`. */
  numbers(name: Name, ...lengths: number[]): number[] | undefined {
    const text = this.text(name);
    const numbers = text?.split(',').map((part) => Number(part.trim().replace(/inf(inity)?$/i, 'Infinity') || 'NaN'));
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
