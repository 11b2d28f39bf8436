// The flags that thin a scene, or make its levels.
import type { EditOptions, MergeOptions, SimplifyOptions, StreamedSogOptions } from '../node/index.js';
import { type Arguments, SWITCH, TEXT, UsageError } from './arguments.js';

export const SIMPLIFY_FLAGS = {
  'drop-floaters': SWITCH,
  'floater-strength': TEXT,
  simplify: TEXT,
  quality: TEXT,
  'max-opacity': TEXT,
};

type Flags = Pick<Arguments<keyof typeof SIMPLIFY_FLAGS>, 'has' | 'text' | 'number'>;

export function mergeOptions(args: Flags, makesLevels: boolean): MergeOptions {
  const given = (['quality', 'max-opacity'] as const).find((flag) => args.has(flag));
  if (given && !args.has('simplify') && !makesLevels)
    throw new UsageError(`--${given} applies only with --simplify or --levels auto.`);
  const quality = args.text('quality')?.toLowerCase() ?? 'fast';
  if (quality === 'fast' || quality === 'best') return { quality, maxOpacity: args.number('max-opacity') };
  throw new UsageError(`--quality takes fast or best, not "${quality}".`);
}

/** From a value such as 25% or 50000. */
function amountOf(text: string): SimplifyOptions {
  const percentage = Number(/^([\d.]+)%$/.exec(text)?.[1]);
  if (percentage > 0 && percentage <= 100) return { ratio: percentage / 100 };
  if (/^\d+$/.test(text) && Number(text) > 0) return { count: Number(text) };
  throw new UsageError(`--simplify takes a percentage such as 25%, or a count such as 50000, not "${text}".`);
}

export function simplifyOptions(args: Flags, makesLevels: boolean): Pick<EditOptions, 'dropFloaters' | 'simplify'> {
  const [amount, strength] = [args.text('simplify'), args.number('floater-strength')];
  const merging = mergeOptions(args, makesLevels);
  return {
    dropFloaters: strength === undefined ? args.has('drop-floaters') : { strength },
    simplify: amount === undefined ? undefined : { ...amountOf(amount), ...merging },
  };
}

export function levelOptions(
  args: Flags & Pick<Arguments<'levels'>, 'text'>,
): Pick<StreamedSogOptions, 'levels'> & MergeOptions {
  const levels = args.text('levels')?.toLowerCase();
  if (levels !== undefined && levels !== 'auto') throw new UsageError(`--levels takes auto, not "${levels}".`);
  return { levels, ...mergeOptions(args, levels === 'auto') };
}
