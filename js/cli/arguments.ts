// Parses a command's arguments according to its flags, which flags.ts lists.
import { parseArgs } from 'node:util';
import { ArgumentError, describe, expectArgument } from '../runtime/errors.js';
import type { Rule } from '../runtime/schema.js';

export interface Flag {
  name: string;
  short?: string;
  /** The placeholder for the flag's value in the help. A switch has none. */
  placeholder?: string;
  help: string;
  /** The library option that the flag sets, such as `'camera.fov'`. A switch sets it to true, or `--no-…` to false. */
  option?: string;
  /** Checks the flag's value. Without a `parse`, the rule's kind also decides how the text is parsed. */
  rule?: Rule;
  parse?(text: string): unknown;
  /** Completes "--crop takes …", for a flag whose text does not look like the option's value. */
  takes?: string;
  /** Whether the flag may be given several times, which makes its value a list. */
  repeats?: boolean;
  /** `needs` names a flag that must be given with this one, and `excludes` a flag that must not. */
  needs?: string;
  excludes?: string;
}

/** Flags that the help lists under one title. */
export interface FlagGroup {
  title: string;
  flags: Flag[];
}

/** A flag as it was given. `position` counts flags and files from the start of the line. */
export interface GivenFlag {
  flag: Flag;
  value: unknown;
  position: number;
}

export const toNumber = (text: string): number => Number(text.trim().replace(/inf(inity)?$/i, 'Infinity') || 'NaN');
export const toNumbers = (text: string): number[] => text.split(',').map(toNumber);

/** Returns the possible values of a flag's text, the likeliest first. Names are accepted in any letter case. */
function candidatesFor({ parse, rule }: Flag, text: string): unknown[] {
  if (parse) return [parse(text)];
  if (rule?.kind === 'number') return [toNumber(text)];
  return rule?.kind === 'object' ? [toNumbers(text)] : [text, text.toLowerCase(), text.toUpperCase()];
}

function parseValue(flag: Flag, text: string | undefined): unknown {
  if (text === undefined) return !flag.name.startsWith('no-');
  let problem = '';
  for (const value of candidatesFor(flag, text)) {
    try {
      flag.rule?.check(value, `--${flag.name}`, []);
      return value;
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error;
      problem = flag.takes ? `--${flag.name} takes ${flag.takes}` : error.message.slice(0, -1);
    }
  }
  throw new ArgumentError(`${problem}, not "${text}".`, flag.option);
}

function tokenize(line: string[], flags: Flag[]) {
  // parseArgs would take the value in "--translate -1,0,0" for a flag.
  const args: string[] = [];
  for (const arg of line) {
    const takesValue = flags.some(({ name, placeholder }) => placeholder && args.at(-1) === `--${name}`);
    args.push(takesValue && /^-([\d.]|inf)/i.test(arg) ? `${args.pop()}=${arg}` : arg);
  }
  const options = Object.fromEntries(
    flags.map(({ name, short, placeholder }) => [
      name,
      { type: placeholder ? 'string' : 'boolean', ...(short && { short }) } as const,
    ]),
  );
  try {
    return parseArgs({ args, options, allowPositionals: true, tokens: true }).tokens;
  } catch (cause) {
    throw new ArgumentError(describe(cause).replace(/\.?(\. To specify|\n).*/s, '.'));
  }
}

/**
 * Converts flags to library options. A flag with a value overrides a switch for the same option, as --min-opacity
 * overrides --drop-invisible. Any other two flags for one option are an error, whose message ends with `advice`.
 */
export function optionsOf<Options>(given: readonly GivenFlag[], advice = ''): Options {
  const options: Record<string, unknown> = {};
  const isSwitch = ({ flag }: GivenFlag): boolean => !flag.placeholder;
  for (const one of [...given.filter(isSwitch), ...given.filter((other) => !isSwitch(other))]) {
    const { flag, value } = one;
    const sameKind = given.filter((other) => other !== one && isSwitch(other) === isSwitch(one));
    const conflicting = sameKind.find(
      (other) => other.flag !== flag && flag.option && other.flag.option === flag.option,
    );
    expectArgument(!conflicting, `--${flag.name} and --${conflicting?.flag.name} contradict each other${advice}.`);
    const isRepeated = !isSwitch(one) && !flag.repeats && sameKind.some((other) => other.flag === flag);
    expectArgument(!isRepeated, `--${flag.name} can be given only once${advice}.`);
    if (!flag.option) continue;
    const [key, inner] = flag.option.split('.');
    if (inner) options[key] = { ...Object(options[key]), [inner]: value };
    else options[key] = flag.repeats ? [...((options[key] ?? []) as unknown[]), value] : value;
  }
  return options as Options;
}

/** A command's parsed arguments. Each flag's value has been checked on its own. */
export class Arguments {
  /** All the flags that the command accepts. */
  readonly flags: Flag[];
  readonly given: GivenFlag[] = [];
  readonly files: string[] = [];
  readonly filePositions: number[] = [];

  constructor(line: string[], groups: readonly FlagGroup[]) {
    this.flags = groups.flatMap(({ flags }) => flags);
    for (const [position, token] of tokenize(line, this.flags).entries()) {
      if (token.kind === 'positional') {
        this.files.push(token.value);
        this.filePositions.push(position);
      } else if (token.kind === 'option') {
        const flag = this.flags.find(({ name }) => name === token.name) as Flag;
        this.given.push({ flag, value: parseValue(flag, token.value), position });
      }
    }
    for (const { name, needs, excludes } of this.given.map(({ flag }) => flag)) {
      expectArgument(!needs || this.has(needs), `--${name} needs --${needs}.`);
      expectArgument(!excludes || !this.has(excludes), `--${name} and --${excludes} contradict each other.`);
    }
  }

  has(name: string): boolean {
    return this.given.some(({ flag }) => flag.name === name);
  }

  /** Returns the value of a flag that sets no library option. */
  value<Value>(name: string): Value | undefined {
    const given = this.given.filter(({ flag }) => flag.name === name);
    expectArgument(given.length <= 1, `--${name} can be given only once.`);
    return given[0]?.value as Value | undefined;
  }

  /** Returns the given flags that belong to these groups, in command-line order. */
  givenIn(...groups: FlagGroup[]): GivenFlag[] {
    return this.given.filter(({ flag }) => groups.some(({ flags }) => flags.includes(flag)));
  }

  options<Options>(...groups: FlagGroup[]): Options {
    return optionsOf(this.givenIn(...groups));
  }

  onlyFile(): string {
    expectArgument(this.files.length === 1, `Name one file, not ${this.files.length}.`);
    return this.files[0];
  }
}
