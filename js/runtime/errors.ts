import type { ProblemCode } from './codes.js';

/** Something wrong with an input, and where. Warnings have this shape, and so does `AssetError`. */
export interface Problem {
  code: ProblemCode;
  /** A JSON pointer (`/accessors/7/sparse`), `line 4`, `byte 1024`, or `''` for the asset as a whole. */
  path: string;
  message: string;
}

/**
 * The one error that input can cause.
 *
 * @example
 * try { await loadSplats(url); } catch (error) { if (error instanceof AssetError) show(error.code, error.message); }
 */
export class AssetError extends Error implements Problem {
  override readonly name = 'AssetError';
  readonly code: ProblemCode;
  readonly path: string;

  constructor(code: ProblemCode, path: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.path = path;
  }
}

/** The text of whatever was thrown. */
export function describe(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Quotes a file's text for a message: short, on one line, and with nothing that a terminal would obey. */
export function quote(text: string): string {
  const short = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  return `"${short.replace(/[\p{Cc}\p{Bidi_C}]/gu, '\ufffd')}"`;
}

/** Throws the `TypeError` that a wrong argument gets. */
export function expectArgument(holds: boolean, message: string): asserts holds {
  if (!holds) throw new TypeError(message);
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
