// What in today's declarations would break a program that was written against a release's. declarations.js has the terms.
import { ABSENT, OR } from './declarations.js';

/** Who makes a value: a program may be given less than before by us, or be asked for more than before. */
const [OURS, THEIRS, EITHER] = ['ours', 'theirs', 'either'];
const OPPOSITE = { [OURS]: THEIRS, [THEIRS]: OURS, [EITHER]: EITHER };

const NOTHING = ['null', 'undefined', ABSENT];
const isShape = (alternative) => alternative.startsWith('#');
const isParameter = (part) => /\(\d+\)$/.test(part);

/** Whether `wide` is a primitive that has `narrow` among its values. */
const includes = (wide, narrow) =>
  (wide === 'unknown' && !narrow.startsWith('(')) ||
  (wide === 'string' && narrow.startsWith("'")) ||
  (wide === 'number' && !Number.isNaN(Number(narrow)));

function makerOfPart(part, maker) {
  if (part.startsWith('value ')) return OURS;
  return isParameter(part) ? OPPOSITE[maker] : maker;
}

/** Gives a line for each break. Nothing may be dropped or narrowed; what is added must ask nothing of a program. */
export function findBreaks(released, today) {
  const compared = new Map();

  function* inType(before, now, maker) {
    const [old, current] = [before.split(OR), now.split(OR)];
    for (const alternative of old) {
      const shapes = current.filter(isShape);
      if (isShape(alternative) && shapes.length > 0) {
        const outcomes = shapes.map((shape) => inShape(alternative.slice(1), shape.slice(1), maker));
        yield* outcomes.reduce((best, outcome) => (outcome.length < best.length ? outcome : best));
      } else if (!current.some((one) => one === alternative || (maker !== OURS && includes(one, alternative)))) {
        yield `: lost ${alternative}`;
      }
    }
    if (maker !== OURS || old.includes('void')) return;
    for (const nothing of NOTHING) if (current.includes(nothing) && !old.includes(nothing)) yield `: may be ${nothing}`;
  }

  function* inParts(before, now, maker) {
    for (const [part, type] of Object.entries(before)) {
      if (!(part in now)) yield ` ${part}: is gone`;
      else for (const line of inType(type, now[part], makerOfPart(part, maker))) yield ` ${part}${line}`;
    }
    for (const [part, type] of Object.entries(now)) {
      const isAsked = !(part in before) && makerOfPart(part, maker) === THEIRS && !type.includes(ABSENT);
      if (isAsked) yield ` ${part}: is now required`;
    }
  }

  /** Programs do not make objects that have methods, such as a `Placement`; they only hand ours back. */
  function hasMethod(shape) {
    const isMethod = (type) => 'call()' in (released.shapes[type.slice(1)] ?? {});
    return Object.entries(shape).some(([part, type]) => part.startsWith('.') && isMethod(type));
  }

  function inShape(oldKey, newKey, maker) {
    const pair = [oldKey, newKey, maker].join();
    if (!compared.has(pair)) {
      const before = released.shapes[oldKey];
      // A shape may refer to itself.
      compared.set(pair, []);
      compared.set(pair, [...inParts(before, today.shapes[newKey] ?? {}, hasMethod(before) ? OURS : maker)]);
    }
    return compared.get(pair);
  }

  return released.entries.flatMap((entry) => inShape(entry, entry, EITHER).map((line) => entry + line));
}
