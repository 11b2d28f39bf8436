// Formats errors and warnings for the command line, and replaces the names of options with their flags.
import { ArgumentError, AssetError, describe, type Problem, plainProblem } from '../runtime/errors.js';
import type { Flag } from './arguments.js';
import { printable, printLine } from './terminal.js';

/** An output could not be written. */
export class WriteError extends Error {}

/** Why a command failed. A `Problem`, with two more codes and perhaps no path. */
export type Failure = Omit<Problem, 'code' | 'path'> & {
  code: Problem['code'] | 'invalid-option' | 'write-failed';
  path?: string;
};

function flagFor(option: string, flags: Flag[]): Flag | undefined {
  // Functions that only read call the input's type `type`. One flag sets both `quality` and `simplify.quality`.
  const aliases = [option, option === 'type' ? 'sourceType' : option.replace('simplify.', '')];
  return aliases.flatMap((alias) => flags.filter((flag) => flag.option === alias))[0];
}

/** Replaces the first use of an option's name with its flag. Returns `undefined` if the command has no such flag. */
function withFlag(text: string, option: string, flags: Flag[]): string | undefined {
  const flag = flagFor(option, flags);
  return flag && text.replace(new RegExp(`(?<=^| )${option}(?![\\w-])`), `--${flag.name}`);
}

/** Rewrites a problem's hint in terms of flags, or removes the hint if the command has no flag for it. */
export function forCommandLine(problem: Problem, flags: Flag[]): Problem {
  const { message, option, hint } = problem;
  if (!option || !hint) return plainProblem(problem);
  const own = withFlag(hint, option, flags);
  return plainProblem({
    ...plainProblem(problem),
    message: message.slice(0, -hint.length).trimEnd(),
    hint: own,
    option: own && option,
  });
}

export function failureOf(error: unknown, flags: Flag[]): Failure {
  if (error instanceof AssetError) return forCommandLine(error, flags);
  // A system error, such as a port that is in use, is not a bug in splatpack.
  if (error instanceof WriteError || 'syscall' in Object(error))
    return { code: 'write-failed', message: describe(error) };
  if (!(error instanceof ArgumentError))
    return { code: 'internal', message: `splatpack hit a bug of its own: ${describe(error)}` };
  let { message } = error;
  // A message from a flag's own check already names the flag. It also quotes the user's text, which must not change.
  for (const name of message.startsWith('--') ? [] : [error.option, error.conflict])
    message = (name && withFlag(message, name, flags)) ?? message;
  return { code: 'invalid-option', message, option: error.option };
}

export function formatProblem({ code, path, message, file }: Failure, severity: string): string {
  const where = file && !message.includes(`"${file}"`) ? `"${file}": ` : '';
  const detail = code === 'invalid-option' || code === 'write-failed' ? '' : ` (${code}${path ? ` at ${path}` : ''})`;
  return printable(`${severity}: ${where}${message}${detail}`);
}

/** Prints a warning, and returns it as it was printed. */
export function warn(warning: Problem, flags: Flag[]): Problem {
  const own = forCommandLine(warning, flags);
  printLine(formatProblem(own, 'warning'));
  return own;
}
