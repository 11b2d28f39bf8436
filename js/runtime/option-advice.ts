// What to tell a caller about an option that is ignored.
import { type Problem, quote } from './errors.js';
import type { IgnoredKey } from './schema.js';

/** Returns the fewest letters to insert, delete or replace to turn one word into the other. */
function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, j) => j);
  for (let i = 0; i < from.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < to.length; j++) {
      row.push(Math.min(above[j + 1] + 1, row[j] + 1, above[j] + (from[i] === to[j] ? 0 : 1)));
    }
    above = row;
  }
  return above[to.length];
}

/** The known key that is spelt most like `key`, unless it differs in more than half its letters. */
function nearestKey(key: string, knownKeys: readonly string[]): string | undefined {
  const unlikeness = (known: string): number =>
    editDistance(key.toLowerCase(), known.toLowerCase()) / Math.max(key.length, known.length);
  return knownKeys.filter((known) => unlikeness(known) <= 0.5).sort((a, b) => unlikeness(a) - unlikeness(b))[0];
}

function describeKey(key: string, knownKeys: readonly string[], path: string): string {
  const named = (name: string): string => quote(path ? `${path}.${name}` : name);
  if (knownKeys.includes(key)) {
    return `The option ${named(key)} was ignored: it must be an object, such as { splats: 1000000 }.`;
  }
  if (key === 'invert' && /(^|\.)crop$/.test(path)) {
    return `The option ${named(key)} is not known, and was ignored. To drop what lies inside, use "erase" in place of "crop".`;
  }
  const nearest = nearestKey(key, knownKeys);
  const hint = nearest ? `Did you mean ${named(nearest)}?` : `Those that apply here are ${knownKeys.join(', ')}.`;
  return `The option ${named(key)} is not known, and was ignored. ${hint}`;
}

/** Gives `warn` one warning for each key, however many items of a list have that key. */
export function adviseOn(ignored: IgnoredKey[], warn: ((warning: Problem) => void) | undefined): void {
  for (const message of new Set(ignored.map((key) => describeKey(...key))))
    warn?.({ code: 'unknown-option', path: '', message });
}
