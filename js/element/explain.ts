// The library's messages are for programmers. This file rewrites them to say what a visitor can do.
import type { ProblemCode } from '../runtime/codes.js';
import { describe, type Problem } from '../runtime/errors.js';

const TOO_LARGE = 'The scene is too large for this device. Try a smaller one, or close other tabs.';
const PART_MISSING = 'Part of the viewer could not be loaded. Check the connection, and reload the page.';

/** A browser does not say which of the two causes it was. */
const UNREACHABLE = 'its server is out of reach, or does not let other sites read it.';

/** These texts replace the message. */
const REPLACEMENTS: Partial<Record<ProblemCode, string>> = {
  'device-limit': TOO_LARGE,
  'out-of-memory': TOO_LARGE,
  'device-lost': 'The graphics device keeps failing. Reload the page, or try another browser.',
  'module-unavailable': PART_MISSING,
  'worker-failed': PART_MISSING,
};

/** These texts follow the message. They must be true on any page, and most pages do not let a visitor open files. */
const HINTS: Partial<Record<ProblemCode, string>> = {
  'companion-unavailable': 'Open them together, or open their folder.',
};

/** Matches code in a message: a call, an options object, the name of a limit or a loader, or a browser's API error. */
const CODE = /\w\((uri)?\)|\{ \w+:|\blimits\.\w|\bPass \w|\bload(Splats|Gltf)\b|Failed to execute/;

/** Full stops in quotes belong to the file's own text. */
const sentencesOf = (text: string): string[] => text.match(/("[^"]*"|.)+?(\.(\s+|$)|$)/gs) ?? [];

/**
 * An error or a warning of splatpack as text for a visitor: what happened, and what to do.
 *
 * @example
 * loadGltf(file).catch((error) => { status.textContent = explain(error); });
 */
export function explain(problem: unknown): string {
  const { code, status = 0, message = describe(problem) } = Object(problem) as Partial<Problem>;
  if (typeof code !== 'string') return message;
  const plain = sentencesOf(message).filter((sentence) => !CODE.test(sentence.replace(/"[^"]*"/g, '')));
  const what = plain.join('').replace(/(Failed to fetch|Load failed|NetworkError.*)$/, UNREACHABLE);
  const hint = [401, 403, 404].includes(status) ? 'Check the address.' : HINTS[code];
  return REPLACEMENTS[code] ?? `${what.trim() || message} ${hint ?? ''}`.trim();
}
