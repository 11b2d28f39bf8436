import type { ProblemCode } from './codes.js';

/** What a program may want to know of a problem without reading its message. Each is absent where it does not apply. */
export interface ProblemFacts {
  /** The input that it is about, if that has a name: a path, a `File`'s name, or a URL without its query and credentials. */
  file?: string | undefined;
  /** The HTTP status with which a server refused a request. */
  status?: number | undefined;
  /** The option, or else the function, that `hint` advises using. */
  option?: string | undefined;
  /** A sentence of advice, which is also the end of `message`. It contains no text from the user or the file. */
  hint?: string | undefined;
}

/** Something wrong with an input, and where. Warnings have this shape, and so does `AssetError`. */
export interface Problem extends ProblemFacts {
  code: ProblemCode;
  /** A JSON pointer (`/accessors/7/sparse`), `line 4`, `byte 1024`, or `''` for the asset as a whole. */
  path: string;
  message: string;
}

/**
 * Returns a problem as plain data, without absent facts. The hint is appended to the message unless it is there
 * already. `input` becomes the `file` of a problem that has none.
 */
export function plainProblem({ code, path, message, file, status, option, hint }: Problem, input?: string): Problem {
  const facts = Object.entries({ file: file ?? input, status, option, hint }).filter(([, value]) => value);
  return {
    code,
    path,
    message: !hint || message.endsWith(hint) ? message : `${message} ${hint}`,
    ...Object.fromEntries(facts),
  };
}

/**
 * The only error that bad input can cause.
 *
 * @example
 * try { await loadSplats(url); } catch (error) { if (error instanceof AssetError) show(error.code, error.message); }
 */
export class AssetError extends Error implements Problem {
  override readonly name = 'AssetError';
  declare readonly code: ProblemCode;
  declare readonly path: string;
  declare file?: string;
  declare readonly status?: number;
  declare readonly option?: string;
  declare readonly hint?: string;

  /** Another problem may be given as `options`, and passes on its facts and its cause. */
  constructor(code: ProblemCode, path: string, message: string, options?: ErrorOptions | ProblemFacts) {
    const problem = plainProblem({ ...options, code, path, message });
    super(problem.message, options as ErrorOptions);
    Object.assign(this, problem);
  }
}

export const errorOf = (problem: Problem): AssetError =>
  new AssetError(problem.code, problem.path, problem.message, problem);

/** The facts of a `limit-exceeded` error that say which of `limits` to raise. */
export const adviceOnLimit = (name: string): ProblemFacts => ({
  option: `limits.${name}`,
  hint: `Raise limits.${name} if you trust the file.`,
});

/** Rethrows an error that was caught while reading an input. An `AssetError` gets that input's name as its `file`. */
export function rethrowFor(file: string | undefined, thrown: unknown): never {
  if (file && thrown instanceof AssetError) thrown.file = file;
  throw thrown;
}

/** The `TypeError` for a wrong argument, as opposed to one that a bug in splatpack causes. */
export class ArgumentError extends TypeError {
  /** The wrong option, such as `'simplify.ratio'`. */
  declare readonly option: string | undefined;
  /** A second option, which conflicts with the first. */
  declare conflict?: string;

  constructor(message: string, option?: string) {
    super(message);
    this.option = option;
  }
}

/** The text of whatever was thrown. */
export function describe(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Quotes a file's text for a message: shortened, on one line, and without terminal control characters. */
export function quote(text: string): string {
  const short = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return `"${short.replace(/[\p{Cc}\p{Bidi_C}]/gu, '\ufffd')}"`;
}

export function expectArgument(holds: boolean, message: string, option?: string): asserts holds {
  if (!holds) throw new ArgumentError(message, option);
}

/** A zeroed typed array, or an `AssetError` where the engine would throw a `RangeError`. */
export function allocate<T>(type: new (length: number) => T, length: number): T {
  try {
    return new type(length);
  } catch (cause) {
    throw new AssetError('out-of-memory', '', `There is no memory for a ${type.name} of ${length} elements.`, {
      cause,
    });
  }
}
